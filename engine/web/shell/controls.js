// Keys and pointers, as the inputs that each step has down.

/** @typedef {Record<string, { keys: string[], touch?: number[] | null }>} Inputs */
/** @typedef {string | number} Source A key's name or a finger's number. */
/** @typedef {number[] | null} State Null is up. A pointer is down at its place, and a key at []. */

/** Changes of one source. If they come faster than steps, older presses are forgotten, two changes at a time. */
const MOST_WAITING = 5;
/** An input lists it among its keys, to be down in the step after the player was taken from the game. */
const INTERRUPTION = "interruption";

/** Changes reach the game in order, and an input changes at most once a step, so no press or release is lost. */
export class Controls {
  constructor() {
    /** What was down at the last step. @type {Map<Source, number[]>} */
    this.down = new Map();
    /** @type {{ source: Source, state: State }[]} */
    this.waiting = [];
    /** The host's id of each pointer that is down. @type {(number | null)[]} */
    this.fingers = [];
    this.isInterrupted = false;
  }

  /**
   * A pointer takes the lowest free number. By the host's ids, which may be new for each touch, taps would pile up.
   * @param {number} id @param {State} at
   */
  point(id, at) {
    const { fingers } = this;
    if (!at && !fingers.includes(id)) return;
    const finger = fingers.includes(id) ? fingers.indexOf(id) : [...fingers, null].indexOf(null);
    fingers[finger] = at ? id : null;
    this.set(finger, at);
  }

  /** @param {Source} source @param {State} state */
  set(source, state) {
    const own = this.waiting.filter((each) => each.source === source);
    const last = own[own.length - 1];
    if (last && !last.state === !state) {
      last.state = state;
      return;
    }
    this.waiting.push({ source, state });
    if (own.length === MOST_WAITING) this.waiting = this.waiting.filter((each) => each !== own[0] && each !== own[1]);
  }

  /** Forgets the presses that have already ended. What is still held stays down, and what was let go comes up. */
  dropPresses() {
    const last = new Map(this.waiting.map((each) => [each.source, each]));
    this.waiting = [...last.values()].filter(({ source, state }) => state || this.down.has(source));
  }

  releaseAll() {
    this.fingers = [];
    for (const source of [...this.down.keys(), ...this.waiting.map((each) => each.source)]) this.set(source, null);
  }

  /** Everything comes up in the very step that tells of it, so that a game can tell this from letting go. */
  interrupt() {
    this.down.clear();
    this.waiting = [];
    this.fingers = [];
    this.isInterrupted = true;
  }

  /** Moves on by one step. @param {Inputs} inputs */
  next(inputs) {
    if (this.isInterrupted) {
      this.isInterrupted = false;
      return heldBy(new Map([[INTERRUPTION, []]]), inputs);
    }
    let held = heldBy(this.down, inputs);
    /** @type {string[]} */
    const changed = [];
    for (; this.waiting.length; this.waiting.shift()) {
      const [{ source, state }] = this.waiting;
      const down = new Map(this.down);
      if (state) down.set(source, state);
      else down.delete(source);
      const then = heldBy(down, inputs);
      const changing = Object.keys(inputs).filter((id) => held.has(id) !== then.has(id));
      if (changing.some((id) => changed.includes(id))) break;
      changed.push(...changing);
      this.down = down;
      held = then;
    }
    return held;
  }
}

/** @param {Map<Source, number[]>} down @param {Inputs} inputs */
function heldBy(down, inputs) {
  /** @type {Set<string>} */
  const held = new Set();
  for (const [source, at] of down) {
    if (`pointer ${source}` in inputs && typeof source === "number") held.add(`pointer ${source}`);
    for (const [id, { keys, touch }] of Object.entries(inputs)) {
      if (typeof source === "string" ? keys.includes(source) : touch && covers(touch, at)) held.add(id);
    }
  }
  return held;
}

/** @param {number[]} area @param {number[]} point */
function covers([left, top, right, bottom], [x, y]) {
  return within(x, left, right) && within(y, top, bottom);
}

/** Areas that share an edge share no point, and the screen's far edge is still on it. */
function within(/** @type {number} */ value, /** @type {number} */ low, /** @type {number} */ high) {
  const inside = Math.min(Math.max(value, 0), 1 - 1e-9);
  return low <= inside && inside < high;
}
