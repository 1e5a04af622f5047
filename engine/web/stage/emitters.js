// Which particles live, and where and when each was born. It mirrors engine/runtime/particles.py.

const RATE = 60;
const SEEDS = 1 << 24;
const SEEDS_APART = 1000003;

/**
 * Particles that left one place together. They are numbered from `first`, and a stream's are born by their numbers.
 * @typedef {object} Puff
 * @property {any} emitter
 * @property {number} first
 * @property {number} count
 * @property {number | null} step Of a burst.
 * @property {Float32Array | null} matrix None if it follows its node.
 * @property {number} rank
 * @property {number} depth
 */

/** The `particles` nodes of a stage, and their copies. */
export class Emitters {
  /** @param {import("../pack.js").Stored} scene */
  constructor(scene) {
    /** @type {any[]} */
    this.all = [];
    for (const row of scene.rows("emitters")) this.add(row, row.node);
    /** As they were made. @type {Puff[]} */
    this.puffs = [];
    /** Up to which they have streamed. @type {number | null} */
    this.step = null;
    /** It rises whenever the particles look different. */
    this.stamp = 0;
  }

  /** @param {any} row @param {number} node */
  add(row, node) {
    this.all.push({ ...row, node, salt: this.all.length * SEEDS_APART, fired: 0, alive: 0 });
  }

  /** @param {Map<number, number>} twins */
  copy(twins) {
    for (const each of this.all.filter(({ node }) => twins.has(node))) this.add(each, Number(twins.get(each.node)));
  }

  /** @param {number} entity */
  on(entity) {
    return this.all.find(({ node }) => node === entity);
  }

  /**
   * @param {import("./stage.js").Stage} stage @param {number} entity
   * @param {number | null} count @param {number[]} point @param {boolean} isOffset If not, a place in the world.
   */
  burst(stage, entity, count, point, isOffset) {
    const emitter = this.on(entity);
    if (!emitter) return;
    const made = Math.min(Math.max(count === null ? emitter.burst : count, 0), emitter.most);
    stage.update();
    const matrix = isOffset && emitter.follows ? null : matrixOf(stage, entity);
    for (let axis = 0; matrix && axis < 3; axis++) {
      matrix[4 * axis + 3] = point[axis] + (isOffset ? matrix[4 * axis + 3] : 0);
    }
    this.give(emitter, SEEDS / 2 + emitter.fired, made, stage.steps, matrix);
    emitter.fired += made;
    this.trim(stage.steps);
  }

  /** Gives off what is due, from where each node now stands. @param {import("./stage.js").Stage} stage */
  stream(stage) {
    const step = stage.steps;
    if (step === this.step) return;
    for (const emitter of this.all) {
      const since = this.step === null ? (emitter.prewarm ? -Infinity : 0) : this.step;
      const first = Math.floor((Math.max(since, step - emitter.life * RATE) * emitter.rate) / RATE);
      const last = Math.floor((step * emitter.rate) / RATE);
      const count = Math.min(last - first, emitter.most);
      if (count <= 0 || !emitter.emitting) continue;
      stage.update();
      if (!stage.nodes.shown[emitter.node]) continue;
      this.give(emitter, last + 1 - count, count, null, emitter.follows ? null : matrixOf(stage, emitter.node));
    }
    this.step = step;
    if (this.puffs.length) this.trim(step);
  }

  /**
   * @param {any} emitter @param {number} first @param {number} count
   * @param {number | null} step @param {Float32Array | null} matrix
   */
  give(emitter, first, count, step, matrix) {
    emitter.alive += count;
    this.puffs.push({ emitter, first, count, step, matrix, rank: 0, depth: 0 });
  }

  /** Drops the dead. Then an emitter with too many loses those that it made first. @param {number} step */
  trim(step) {
    const { puffs } = this;
    for (const puff of puffs) {
      while (puff.count && birthOf(puff, puff.first) + puff.emitter.life * RATE <= step) drop(puff, 1);
    }
    let kept = 0;
    for (const puff of puffs) {
      drop(puff, Math.min(Math.max(puff.emitter.alive - puff.emitter.most, 0), puff.count));
      if (puff.count) puffs[kept++] = puff;
    }
    puffs.length = kept;
    this.stamp++;
  }

  /**
   * Writes a row for each particle of a puff, and gives the word after the last.
   * @param {import("./stage.js").Stage} stage @param {Puff} puff
   * @param {Float32Array} out @param {number} at @param {import("../render/inputs.js").Offsets} row
   */
  write(stage, puff, out, at, row) {
    const { emitter } = puff;
    const matrix = puff.matrix || stage.nodes.worlds;
    const from = puff.matrix ? 0 : 12 * emitter.node;
    for (let number = puff.first; number < puff.first + puff.count; number++, at += row.size) {
      for (let word = 0; word < 12; word++) out[at + row.matrix + word] = matrix[from + word];
      out[at + row.age] = (stage.steps - birthOf(puff, number)) / RATE;
      out[at + row.seed] = (number + emitter.salt) & (SEEDS - 1);
      out[at + row.look] = emitter.look;
    }
    return at;
  }
}

/** @param {import("./stage.js").Stage} stage @param {number} entity */
function matrixOf(stage, entity) {
  return stage.nodes.worlds.slice(12 * entity, 12 * entity + 12);
}

/** In steps. @param {Puff} puff @param {number} number */
function birthOf(puff, number) {
  return puff.step === null ? (number * RATE) / puff.emitter.rate : puff.step;
}

/** @param {Puff} puff @param {number} count */
function drop(puff, count) {
  puff.first += count;
  puff.count -= count;
  puff.emitter.alive -= count;
}
