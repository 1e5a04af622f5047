// Runs a scene's behaviour, which the build wrote as JavaScript. engine/pack/arithmetic.py defines the arithmetic.

export const FUEL = 1000000;
export const ONE = 65536;
const MOST_CUES = 1024;
const MOST = 2 ** 31 - 1;
/** A double holds a product below this exactly, and a sum of three. Larger ones are worked out in two halves. */
const EXACT = 2 ** 51;

/** The code cannot go on: for a fault at a site, or with the site -1, for want of fuel. */
export class Stop extends Error {
  constructor(site = -1, value = 0) {
    super();
    this.site = site;
    this.value = value;
    /** Where each script's function was, from the innermost. @type {number[]} */
    this.sites = [];
  }
}

/** What compiler/web/programs.py writes. @typedef {(memory: Int32Array, machine: object) => Functions} Translated */
/** @typedef {Record<number, () => number>} Functions */

/** A scene's code, with a memory of its own. */
export class Program {
  /** @param {Translated} translated @param {number} size */
  constructor(translated, size) {
    this.memory = new Int32Array(size);
    /** @type {number[][]} */
    this.cues = [];
    /** @type {(system: number) => void} */
    this.host = () => {};
    const machine = {
      fuel: 0,
      ...INSTRUCTIONS,
      burn(/** @type {number} */ amount) {
        if ((machine.fuel -= amount) < 0) throw new Stop();
      },
      cue: (/** @type {number[]} */ ...words) => this.cues.length < MOST_CUES && this.cues.push(words),
      host: (/** @type {number} */ system) => this.host(system),
    };
    this.machine = machine;
    this.functions = translated(this.memory, machine);
  }

  /** Calls a function of no parameters, with full fuel. @param {number} number @param {number[][]} cues */
  run(number, cues = [], host = this.host) {
    this.cues = cues;
    this.host = host;
    this.machine.fuel = FUEL;
    return this.functions[number]();
  }
}

/** @type {Record<string, (...words: any[]) => unknown>} */
const INSTRUCTIONS = {
  mul: Math.imul,
  min: Math.min,
  max: Math.max,
  mod(a, b) {
    const rest = a % b | 0;
    return rest && (rest ^ b) < 0 ? rest + b : rest;
  },
  sqrt: (a) => (a > 0 ? root(a * ONE) : 0),
  fmul(a, b) {
    const product = a * b;
    return Math.abs(product) < EXACT ? (product / ONE) | 0 : wideDot(a, 0, 0, b, 0, 0);
  },
  dot(ax, ay, az, bx, by, bz) {
    const x = ax * bx;
    const y = ay * by;
    const z = az * bz;
    return Math.abs(x) + Math.abs(y) + Math.abs(z) < EXACT ? ((x + y + z) / ONE) | 0 : wideDot(ax, ay, az, bx, by, bz);
  },
  muldiv(a, b, c) {
    const product = a * b;
    return Math.abs(product) < EXACT ? (product / c) | 0 : wideQuotient(a, b, c);
  },
  length(x, y, z) {
    const square = x * x + y * y + z * z;
    return square < EXACT ? root(square) : wideLength(x, y, z);
  },
  index(index, length, site) {
    if (index < 0 || index >= length) throw new Stop(site, index);
    return index;
  },
  fault(site, value) {
    throw new Stop(site, value);
  },
  passing(error, site) {
    if (error instanceof Stop) error.sites.push(site);
    return error;
  },
};

/** Older engines do not promise that `Math.sqrt` is rounded correctly. @param {number} square */
function root(square) {
  const near = (Math.sqrt(square) + 0.5) | 0;
  return near * near > square ? near - 1 : near;
}

/** @type {(...words: number[]) => number} */
function wideDot(ax, ay, az, bx, by, bz) {
  const low = ax * (bx & 0xffff) + ay * (by & 0xffff) + az * (bz & 0xffff);
  const floor = ax * (bx >> 16) + ay * (by >> 16) + az * (bz >> 16) + Math.floor(low / ONE);
  return (floor < 0 && low % ONE ? floor + 1 : floor) | 0;
}

/** Long division, sixteen bits at a time. @type {(...words: number[]) => number} */
function wideQuotient(a, b, c) {
  const [x, y, by] = [Math.abs(a), Math.abs(b), Math.abs(c)];
  const high = x * (y >>> 16);
  const size = (Math.floor(high / by) << 16) + Math.floor(((high % by) * ONE + x * (y & 0xffff)) / by);
  return ((a ^ b ^ c) < 0 ? -size : size) | 0;
}

/** @type {(...words: number[]) => number} */
function wideLength(x, y, z) {
  const near = Math.min(Math.round(Math.sqrt(x * x + y * y + z * z)), MOST);
  const high = x * (x >> 16) + y * (y >> 16) + z * (z >> 16) - near * (near >> 16);
  const low = x * (x & 0xffff) + y * (y & 0xffff) + z * (z & 0xffff) - near * (near & 0xffff);
  return high * ONE + low < 0 ? near - 1 : near;
}
