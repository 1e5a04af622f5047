// Notes each request that a step makes of a service. It mirrors engine/runtime/systems/services.py.

export class Driver {
  /** @param {import("../logic/session.js").Session} session @param {{ request: number, services: any[] }} meta */
  constructor(session, { request, services }) {
    this.session = session;
    this.request = request;
    this.services = services;
  }

  run() {
    const { memory, requests } = this.session;
    requests.push({ ...this.services[memory[this.request]], value: memory[this.request + 1] });
  }
}
