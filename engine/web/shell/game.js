// One run of a game: its logic, and the stage that shows the scene that it is in. It needs no GPU.

import { Stage } from "../stage/stage.js";
import { Orbit } from "./orbit.js";

/** What a package with no behaviour has in place of a session, so that it need not carry the VM. */
class Counter {
  /** @param {string} scene */
  constructor(scene) {
    this.scene = scene;
    this.steps = 0;
    this.inputs = {};
  }

  step() {
    this.steps += 1;
  }

  snapshot() {
    return { scene: this.scene, steps: this.steps, ended: false };
  }

  digest() {
    return null;
  }
}

export class Game {
  /**
   * @param {import("./library.js").Library} library @param {any} features @param {number} seed
   * @param {import("../host/host.js").Host | null} host Null in a package with no behaviour.
   */
  constructor(library, features, seed, host) {
    this.library = library;
    this.features = features;
    const { logic } = features;
    /** @type {any} */
    this.session = host
      ? new logic.Session(library.get, library.scene, seed, host.start(), features, host.openSave)
      : new Counter(library.scene);
    this.stage = new Stage(library.get, library.scene, features);
    this.director = this.directed();
    this.orbit = logic ? null : new Orbit(this.stage);
  }

  /** False until the scene that the next step enters is here. So a slow download delays a run, and cannot change it. */
  canStep() {
    const { wantedScene, scene } = this.session;
    if (wantedScene && wantedScene !== scene) return this.library.require(wantedScene);
    return !this.features.system_physics || this.features.system_physics.isReady(this.session);
  }

  /**
   * A restart keeps the stage, so it needs nothing new on the GPU.
   * @param {import("../logic/ports.js").Given} given
   */
  step(given) {
    const { session, library } = this;
    const { scene, visits } = session;
    session.step(given);
    if (session.visits === visits) {
      if (this.director) this.director.apply();
      if (!session.isPaused) this.stage.step();
      return;
    }
    library.enter(session.scene);
    if (session.scene === scene) this.stage.restart();
    else this.stage = new Stage(library.get, session.scene, this.features);
    this.director = this.directed();
  }

  /** Makes a stage that is at its start show the session. */
  directed() {
    const { logic } = this.features;
    const director = logic && new logic.Director(this.stage, this.session);
    if (director) director.apply();
    return director;
  }
}
