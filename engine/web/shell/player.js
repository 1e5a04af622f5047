// Loads a package and plays it, by the clock or as a test steps it.

import { Clock } from "./clock.js";
import { Controls } from "./controls.js";
import { Game } from "./game.js";
import { Library } from "./library.js";
import { Orbit } from "./orbit.js";
import { Screen } from "./screen.js";

/** @typedef {import("./platform.js").Platform} Platform */
/** @typedef {import("./platform.js").Contents} Contents */
/** @typedef {import("../logic/script.js").Line} Press */

class Player {
  /** @param {Platform} platform @param {any} features */
  constructor(platform, features) {
    this.platform = platform;
    this.features = features;
    this.isManual = "manual" in platform.query;
    this.clock = new Clock();
    this.controls = new Controls();
    /** Only in a game that has behaviour. @type {import("../host/host.js").Host | null} */
    this.host = features.logic ? new features.logic.Host(platform, this.controls, features) : null;
    this.isShown = true;
    this.wasWaiting = false;
    this.hadRenderer = false;
    /** @type {{ library: Library, screen: Screen, game: Game } | null} */
    this.running = null;
    /** @type {Library | null} */
    this.library = null;
    /** Only in a game that has sound. @type {import("../sound/audio.js").Audio | null} */
    this.audio = null;
    /** @type {unknown} */
    this.fault = null;
  }

  /** @param {Contents} contents */
  async start(contents) {
    const { platform, features } = this;
    const seed = platform.query.seed || "0";
    if (!/^[0-9]{1,15}$/.test(seed)) throw new Error(`the seed ${seed} is not a whole number of up to 15 digits`);
    const changed = () => {
      if (this.running) this.running.screen.hasNewEntries = true;
      this.tell();
    };
    const library = new Library(platform, contents, features, changed, () => this.tell());
    this.library = library;
    const screen = new Screen(platform, library.get, features, this.isManual);
    await library.until(() => library.canStart);
    const game = this.begin(library, screen);
    screen.show(game.stage, true);
    this.tell();
    if (this.isManual) return;
    this.listen(game);
    const frame = (/** @type {number} */ now) => {
      try {
        if (this.isShown) this.play(now);
        platform.onNextFrame(frame);
      } catch (error) {
        this.fail(error);
      }
    };
    platform.onNextFrame(frame);
  }

  /** @param {Library} library @param {Screen} screen */
  begin(library, screen) {
    const { platform, features, host } = this;
    const seed = Number(platform.query.seed || 0);
    const game = new Game(library, features, seed, host);
    if (platform.query.camera) (game.orbit || new Orbit(game.stage)).place(platform.query.camera);
    this.running = { library, screen, game };
    if (features.sound) this.audio = new features.sound.Audio(features.sound.openHost, seed, this.isManual);
    if (this.audio) this.audio.follow(game);
    if (host) host.follow(game.session);
    return game;
  }

  /** @param {Game} game */
  listen(game) {
    const { controls, clock, host } = this;
    const interrupt = () => {
      controls.interrupt();
      if (game.orbit) game.orbit.drag = null;
    };
    this.platform.listen({
      key: (name, isDown) => {
        controls.set(name, isDown ? [] : null);
        return Object.values(game.session.inputs).some(({ keys }) => keys.includes(name));
      },
      pointer: (id, at) => {
        const { width, height } = this.platform.canvas;
        if (game.orbit) game.orbit.point(id, at, width / height);
        controls.point(id, at);
      },
      hover: (at) => host && (host.hover = at),
      releaseAll: () => controls.releaseAll(),
      interrupt,
      shown: (isShown) => {
        this.isShown = isShown;
        if (this.audio) this.audio.show(isShown);
        if (!isShown) interrupt();
        if (host) host.leave();
        clock.pause();
      },
    });
  }

  /** Nobody can play what they cannot see, so the game stands still while the context is lost. @param {number} now */
  play(now) {
    const { game, screen } = this.started();
    const due = this.clock.stepsDue(now);
    if (this.host) this.host.poll();
    // A press that was made while the game could not answer is not meant for what comes after.
    if (this.wasWaiting) this.controls.dropPresses();
    let taken = 0;
    for (; taken < due && !screen.isLost && game.canStep(); taken++) this.step();
    if (this.audio) this.audio.fill();
    this.wasWaiting = screen.isLost || !game.canStep();
    this.show(taken > 0);
  }

  step() {
    const { host } = this;
    const { game } = this.started();
    game.step(host ? host.next(game.session) : []);
    if (host) host.follow(game.session);
    if (this.audio) this.audio.follow(game);
  }

  /** @param {number} steps @param {Press[]} script @param {Float32Array[] | null} tape For each step's sound. */
  async advance(steps, script, tape) {
    const { library, screen } = this.started();
    if (this.host && this.host.play(script) && !this.started().game.session.steps) this.begin(library, screen);
    const { game } = this.started();
    if (tape && !library.has(library.scene)) await library.until(() => library.has(library.scene));
    for (let step = 0; step < steps; step++) {
      if (!game.canStep()) await library.until(() => game.canStep());
      this.step();
      if (this.audio) await this.audio.pass(tape);
    }
    if (!library.has(library.scene)) await library.until(() => library.has(library.scene));
    this.show(true);
  }

  /** The library says when its own news changes, so most frames have none to tell. @param {boolean} hasMoved */
  show(hasMoved) {
    const { game, screen } = this.started();
    screen.show(game.stage, hasMoved);
    const hasRenderer = screen.renderer !== null;
    if (!hasRenderer || !this.hadRenderer) this.tell();
    this.hadRenderer = hasRenderer;
  }

  started() {
    if (!this.running) throw new Error("the game has not started: wait for `magicengine.ready`");
    return this.running;
  }

  tell() {
    if (this.fault) return;
    this.platform.showProgress(this.library && this.library.progress);
    const trouble = this.library && this.library.trouble;
    if (trouble) this.platform.say(`Still trying to load the game: ${trouble}.`);
    else if (this.running) this.platform.say(this.running.screen.isLost ? "Waiting for the graphics device…" : "");
  }

  /** @param {any} error */
  fail(error) {
    if (this.fault) return;
    this.fault = error;
    if (this.host) this.host.leave();
    if (this.library) this.library.close();
    if (this.audio) this.audio.show(false);
    this.platform.showProgress(null);
    this.platform.say(`The game cannot run: ${error.message}.`);
    console.error(error);
  }
}

/** What is wrong with a call of `advance`, if anything. @param {any} steps @param {any} script @param {any} logic */
function lackOf(steps, script, logic) {
  if (!Number.isInteger(steps) || steps < 0) return `a whole number of steps from 0, not ${steps}`;
  if (!Array.isArray(script)) return "a list of presses";
  const bad = script.filter((each) => logic && !logic.isLine(each));
  return bad.length ? `presses like {input: "n_jump", at: 10, hold: 30}, not ${JSON.stringify(bad[0])}` : "";
}

/**
 * Starts the game, and returns what docs/guides/web.md describes as `magicengine`.
 * @param {Platform} platform @param {Contents} contents @param {any} features @param {string} [obstacle] Why it cannot.
 */
export function play(platform, contents, features, obstacle) {
  const player = new Player(platform, features);
  const watched = (/** @type {Promise<void>} */ work) => {
    work.catch((error) => player.fail(error));
    return work;
  };
  const ready = watched(obstacle ? Promise.reject(new Error(obstacle)) : player.start(contents));
  let last = ready;
  /** @param {string} name @param {number} steps @param {Press[]} script @param {Float32Array[] | null} tape */
  const advance = (name, steps, script, tape) => {
    const lack = player.isManual ? lackOf(steps, script, features.logic) : "the game to be opened with `?manual`";
    if (lack) return Promise.reject(new Error(`\`${name}\` needs ${lack}`));
    return (last = watched(last.then(() => player.advance(steps, script, tape))));
  };
  return {
    player, // For a subpackage's script, and for watch.js.
    ready,
    get stats() {
      const { library, screen } = player.started();
      const { draws = 0, triangles = 0, bytes: gpuBytes = 0 } = screen.renderer ? screen.renderer.stats : {};
      return { draws, triangles, gpuBytes, frames: screen.frames, parts: library.loaded, packBytes: library.bytes };
    },
    get sound() {
      return player.audio && player.audio.stats;
    },
    snapshot: () => player.started().game.session.snapshot(),
    digest: () => player.started().game.session.digest(),
    script() {
      const recording = player.host && player.host.recording;
      if (!recording) throw new Error("`script` needs a game with behaviour to be opened with `?record`");
      return JSON.parse(JSON.stringify(recording.lines));
    },
    provide(/** @type {object} */ providers) {
      if (player.host && player.host.services) Object.assign(player.host.services.providers, providers);
    },
    tell(/** @type {string} */ id, value = 0) {
      if (player.host && player.host.services) player.host.services.tell(id, value);
    },
    advance: (steps = 1, /** @type {Press[]} */ script = []) => advance("advance", steps, script, null),
    record(steps = 1, /** @type {Press[]} */ script = []) {
      /** @type {Float32Array[]} */
      const tape = [];
      return advance("record", steps, script, tape).then(() => tape);
    },
  };
}
