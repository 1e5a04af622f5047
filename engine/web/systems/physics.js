// Steps a scene's rigid bodies, by copying its table through the physics module. It mirrors engine/runtime/systems/.

import { needed, PackError } from "../pack.js";

const PHYSICS = "physics";
/** The exports of the module, for as long as its part is held. @type {WeakMap<object, any>} */
const modules = new WeakMap();

/**
 * Compiles the module, if it is among the entries of a part.
 * @param {Map<string, import("../pack.js").Stored>} entries @param {import("../shell/platform.js").Platform} platform
 */
export async function compile(entries, platform) {
  const stored = entries.get(PHYSICS);
  if (!stored) return;
  const { file } = stored.meta;
  const { instance } = await platform.instantiate(file ? stored.file.replace(/[^/]*$/, file) : stored.bytes("module"));
  stored.expanded.clear();
  modules.set(stored, instance.exports);
}

/** The first scene is drawn while its module is still on its way. @param {any} session */
export function isReady(session) {
  return !session.drivers.has(PHYSICS) || Boolean(session.get(PHYSICS));
}

export class Driver {
  /** @param {any} session @param {{ table: number, words: number, mark: number }} meta */
  constructor(session, meta) {
    this.session = session;
    this.meta = meta;
    /** @type {any} */
    this.module = null;
    this.table = 0;
  }

  /** @param {Driver} earlier Of the build before this one. */
  continueFrom({ module, table, meta }) {
    if (meta.mark === this.meta.mark) Object.assign(this, { module, table });
  }

  run() {
    const { session, meta } = this;
    if (!this.module) this.module = modules.get(needed(session.get, PHYSICS));
    try {
      if (!this.table) this.open();
      this.words(this.table, meta.words).set(session.memory.subarray(meta.table, meta.table + meta.words));
      this.module.step();
    } catch (error) {
      const when = `in step ${session.steps} of ${session.scene}`;
      throw new PackError("logic/physics", `the rigid bodies could not be simulated, ${when} (${error})`);
    }
    session.memory.set(this.words(this.table, meta.words), meta.table);
  }

  open() {
    const world = this.session.compiled.stored.array("world");
    this.words(this.module.room(world.length, this.meta.words), world.length).set(world);
    this.table = this.module.open();
  }

  /** A view lasts only until the module's memory grows. @param {number} address @param {number} count */
  words(address, count) {
    return new Int32Array(this.module.memory.buffer, address, count);
  }
}
