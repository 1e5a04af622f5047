// Takes a game's requests to its host, and keeps each reply for a later step. The game keeps the time limits.

/**
 * A `logic.service`'s attributes, and the value that it was asked with.
 * @typedef {object} Request
 * @property {string} id
 * @property {string} kind
 * @property {number} value
 * @property {Record<string, string>} settings
 */

/** @typedef {(request: Request) => unknown} Provider `true` or a whole number, or a promise of one, is a success. */
/** @typedef {(id: string, value: number, origin?: string) => void} Tell */

/** Of one service. A page that tells the game more than this between two steps loses the oldest. */
const MOST_WAITING = 256;

export class Services {
  /** @param {(tell: Tell) => Record<string, Provider>} connect Gives the host's own providers, by kind. */
  constructor(connect) {
    /** By id: a reply's words, and the origin of a page that told it. @type {Map<string, [number[], string?][]>} */
    this.replies = new Map();
    /** The latest of each service. A reply to any other is stale. @type {Map<string, Request>} */
    this.asked = new Map();
    /** @type {Tell} */
    this.tell = (id, value, origin = "") => {
      const waiting = this.replies.get(id) || [];
      this.replies.set(id, [...waiting.slice(1 - MOST_WAITING), [[1, value | 0], origin]]);
    };
    this.providers = connect(this.tell);
  }

  /** @param {Request} request */
  ask(request) {
    const { id, kind } = request;
    const answer = (/** @type {any} */ result) => {
      if (kind === "message" || this.asked.get(id) !== request) return;
      const isNumber = Number.isInteger(result);
      this.replies.set(id, [[[Number(isNumber || result === true), isNumber ? result | 0 : 0]]]);
    };
    this.asked.set(id, request);
    if (kind !== "message") this.replies.delete(id);
    const provider = this.providers[kind];
    new Promise((resolve) => resolve(provider && provider(request))).then(answer, () => answer(false));
  }

  /**
   * One reply of each service. What is told to the game waits for a scene that has that `message`.
   * @param {import("../logic/session.js").Session} session @param {Map<string, number[]>} given
   */
  deliver(session, given) {
    const driver = session.drivers.get("services");
    if (!driver || session.wantedScene) return;
    for (const { id, kind, settings } of driver.services) {
      const [words, origin] = (this.replies.get(id) || []).shift() || [];
      const isTold = origin !== undefined;
      if (words && isTold === (kind === "message") && (!origin || origin === settings.origin)) given.set(id, words);
    }
  }
}

/** What a `share` says. @param {Request} request */
export function textOf({ settings, value }) {
  return (settings.text || "").replace(/\{value\}/g, String(value));
}
