// One play of a game, step by step. It mirrors engine/runtime/logic/session.py.

import { needed, PackError } from "../pack.js";
import { malformed, readCompiled } from "./compiled.js";
import { namesOf, Ports } from "./ports.js";
import { asValue, VERSION_ID } from "./saved.js";
import { FUEL, Stop } from "./vm.js";

/** @typedef {ReturnType<typeof readCompiled>} Compiled */

export class Session {
  /**
   * @param {import("../pack.js").Get} get @param {string} scene @param {number} seed
   * @param {import("./ports.js").Given} given What is known before the first step, such as the screen.
   * @param {any} features @param {import("./saved.js").OpenSave} openSave
   */
  constructor(get, scene, seed = 0, given = [], features = {}, openSave = () => new Map()) {
    this.openSave = openSave;
    /** @type {string[]} */
    this.savedIds = [];
    /** Of services, from the last step. @type {import("../host/services.js").Request[]} */
    this.requests = [];
    this.features = features;
    /** By system. Each entry of a scene makes its own. @type {Map<string, any>} */
    this.drivers = new Map();
    this.get = get;
    this.scene = scene;
    this.steps = 0;
    this.visits = 0;
    this.ended = false;
    /** What the next step enters. @type {string | null} */
    this.wantedScene = null;
    /** @type {Compiled | null} */
    this.compiled = null;
    this.memory = new Int32Array(0);
    /** For sound, from the last step. They are no part of the state. @type {number[][]} */
    this.cues = [];
    this.random = seed | 0;
    /** @type {Map<string, { type: string, word: number }>} */
    this.kept = new Map();
    /** @type {Set<string>} */
    this.held = new Set();
    this.ports = new Ports();
    this.ports.take(given);
    this.enter(scene);
  }

  get inputs() {
    return this.compiled ? this.compiled.controls : {};
  }

  get isPaused() {
    return Boolean(this.compiled && this.compiled.pause !== null && this.memory[this.compiled.pause]);
  }

  /** @returns {import("./saved.js").Values} */
  get saved() {
    const kept = [...this.kept].filter(([id]) => this.savedIds.includes(id));
    return new Map(kept.map(([id, { type, word }]) => [id, asValue(type, word)]));
  }

  /** Once the game has ended, steps are only counted. @param {import("./ports.js").Given} given */
  step(given = []) {
    this.cues.length = 0;
    this.requests.length = 0;
    this.ports.take(given);
    if (this.wantedScene !== null) this.enter(this.wantedScene);
    this.steps++;
    const now = namesOf(given);
    if (this.compiled && !this.ended) {
      for (const { id, address } of this.compiled.inputs) this.memory[address] = +now.has(id) + 2 * +this.held.has(id);
      this.ports.write(this.compiled.ports, this.memory, now, this.held);
      this.call(this.compiled, this.compiled.stored.meta.step);
    }
    this.held = now;
  }

  /** For a presenter, between steps. @param {string} name */
  runEntry(name) {
    return this.compiled ? this.compiled.program.run(this.compiled.stored.meta.entries[name]) : 0;
  }

  snapshot() {
    /** @type {Record<string, string | number | boolean>} */
    const snapshot = { scene: this.scene, steps: this.steps, ended: this.ended };
    for (const [id, { type, word }] of this.kept) if (id !== VERSION_ID) snapshot[id] = asValue(type, word);
    return snapshot;
  }

  /** The CRC-32 and the Adler-32 of every word of the state. */
  digest() {
    let [crc, low, high] = [-1, 1, 0];
    const feed = (/** @type {number} */ word, bits = 32) => {
      for (let shift = 0; shift < bits; shift += 8) {
        const byte = (word >>> shift) & 255;
        crc ^= byte;
        for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
        low = (low + byte) % 65521;
        high = (high + low) % 65521;
      }
    };
    for (const word of [this.steps, this.visits, this.random]) feed(word);
    for (const { word } of this.kept.values()) feed(word);
    const { compiled } = this;
    if (compiled) for (const word of this.memory.subarray(0, compiled.stored.meta.state)) feed(word);
    for (let at = 0; at < this.scene.length; at++) feed(this.scene.charCodeAt(at), 16);
    return [~crc, (high << 16) | low].map((sum) => (sum >>> 0).toString(16).padStart(8, "0")).join("");
  }

  /** If the scene cannot be read, nothing has changed. Only its own entry is held on to. @param {string} name */
  enter(name) {
    const id = needed(this.get, `scene/${name}`).meta.logic;
    const held = name === this.scene && this.compiled;
    const compiled = held || (id ? readCompiled(needed(this.get, id), this.features.programs) : null);
    this.scene = name;
    this.wantedScene = null;
    this.visits++;
    this.compiled = compiled;
    this.memory = compiled ? compiled.program.memory : new Int32Array(0);
    if (!compiled) return;
    this.memory.set(compiled.memory);
    for (const each of compiled.kept) if (!this.kept.has(each.id)) this.kept.set(each.id, each);
    if (compiled.save && !this.savedIds.length) {
      const words = this.openSave(compiled.save);
      this.savedIds = compiled.save.variables.map((/** @type {{ id: string }} */ each) => each.id);
      for (const { id, type } of compiled.save.variables) {
        if (words.has(id)) this.kept.set(id, { type, word: Number(words.get(id)) });
      }
    }
    for (const variable of compiled.variables) {
      const kept = variable.isKept && this.kept.get(variable.id);
      if (kept) this.memory[variable.address] = kept.word;
    }
    this.memory[compiled.stored.meta.cells.random] = this.random;
    this.ports.write(compiled.ports, this.memory, new Set(), new Set());
    this.drivers = this.made("Driver", this);
    this.call(compiled, compiled.stored.meta.start);
  }

  /** By system of this scene, one of its class. @param {"Driver" | "Presenter"} role @param {object} owner */
  made(role, owner) {
    const made = new Map();
    for (const [name, meta] of this.compiled ? this.compiled.systems : []) {
      const Class = (this.features[`system_${name}`] || {})[role];
      if (Class) made.set(name, new Class(owner, meta));
    }
    return made;
  }

  /** @param {Compiled} compiled @param {number} number */
  call({ stored, program, variables }, number) {
    const { cells, scenes, systems } = stored.meta;
    const { memory } = this;
    try {
      program.run(number, this.cues, (system) => this.drivers.get(systems[system][0]).run());
    } catch (error) {
      throw error instanceof Stop ? this.stopped(stored.meta, error) : error;
    }
    for (const { id, type, address, isKept } of variables) {
      if (isKept) this.kept.set(id, { type, word: memory[address] });
    }
    this.random = memory[cells.random];
    this.ended = Boolean(memory[cells.ended]);
    const go = memory[cells.go];
    if (go < 0 || go > scenes.length) throw malformed(stored, "a way to a scene that it does not list");
    this.wantedScene = go && !this.ended ? scenes[go - 1] : null;
  }

  /** It names the innermost line of a script, and the lines that led there. @param {any} meta @param {Stop} stop */
  stopped({ cells, nodes, sites }, { site, value, sites: passed }) {
    /** @type {[string, number, string][]} */
    const all = [site, ...passed].map((number) => sites[number]).filter(Boolean);
    const scripts = all.filter(([file]) => !file.startsWith("magicengine/"));
    const [first, ...others] = new Set(scripts.map(([file, line]) => `${file}:${line}`));
    const [place, callers] = [first ? `${first}: ` : "", others.map((line) => `, called from ${line}`).join("")];
    if (site >= 0) {
      const cause = all[0][2].split("{}").join(String(value));
      return new PackError("logic/fault", `${place}${cause}, in step ${this.steps} of ${this.scene}${callers}`);
    }
    const id = nodes[this.memory[cells.running]];
    const what = `${first ? "this line" : id ? `\`${id}\`` : "the motion of the actors"} in ${this.scene}`;
    const message = `${place}${what} had not ended step ${this.steps} after ${FUEL} turns of loops${callers}`;
    return new PackError("logic/endless", message);
  }
}
