// Makes a stage show the state of a session. It mirrors engine/runtime/game.py.

import { SHOWN } from "./compiled.js";
import { ONE } from "./vm.js";

/** Words of an actor's record. Its position comes first. */
const [ROLL, YAW, SCALE, FRAME, ALPHA, IS_SHOWN, ALIVE] = [3, 4, 5, 8, 9, 10, 11];
/** `pitch` and the quaternion `turn`, further on in the records of a scene that uses them. */
const TILT_WORDS = 5;
const RADIANS = Math.PI / 180 / ONE;
const UNTURNED = [1, 0, 0, 0, 1, 0, 0, 0, 1];

/** One for each stage, which must be at its start, and of the session's scene. */
export class Director {
  /** @param {import("../stage/stage.js").Stage} stage @param {import("./session.js").Session} session */
  constructor(stage, session) {
    this.stage = stage;
    this.session = session;
    this.scene = session.scene;
    /** By address. A copy gets one when it first lives, and keeps it. @type {Map<number, number>} */
    this.entities = new Map();
    /** For each actor of a copy, that copy's entities by their rows. @type {Map<number, Map<number, number>>} */
    this.twins = new Map();
    const { compiled } = session;
    this.applied = compiled ? compiled.memory.slice(0, compiled.stored.meta.state) : new Int32Array(0);
    this.matrix = new Float32Array(12);
    for (const { address, row, isCopy } of session.compiled ? session.compiled.actors : []) {
      if (isCopy) continue;
      this.entities.set(address, row);
      this.applied[address + ALIVE] = 1;
    }
    this.tilt = session.compiled ? session.compiled.stored.meta.tilt : null;
    /** By system. */
    this.presenters = session.made("Presenter", this);
  }

  /** Does nothing while the session is in another scene. */
  apply() {
    const { stage, applied, entities, tilt } = this;
    const { compiled, memory, scene } = this.session;
    if (!compiled || scene !== this.scene) return;
    for (const { address: at, row, parent } of compiled.actors) {
      let entity = entities.get(at);
      const isNew = entity === undefined;
      if (entity === undefined) {
        if (!memory[at + ALIVE]) continue;
        // An actor inside a copy came with it.
        const twins = this.twins.get(parent) || stage.spawnTwins(row, entities.get(parent));
        this.twins.set(at, twins);
        entities.set(at, (entity = Number(twins.get(row))));
      }
      let changed = isNew ? -1 : 0; // A bit for each word.
      for (let word = 0; word < SHOWN; word++) {
        if (applied[at + word] !== memory[at + word]) changed |= 1 << word;
        applied[at + word] = memory[at + word];
      }
      for (let word = at + tilt; tilt && word < at + tilt + TILT_WORDS; word++) {
        if (applied[word] !== memory[word]) changed |= 1 << ROLL;
        applied[word] = memory[word];
      }
      if (changed & ((1 << FRAME) - 1)) stage.move(entity, this.posed(at, compiled.stored.meta.turns[row] || UNTURNED));
      if (changed & (3 << FRAME)) stage.paint(entity, memory[at + FRAME], memory[at + ALPHA] / ONE);
      if (changed >> IS_SHOWN) stage.hide(entity, !(memory[at + IS_SHOWN] && memory[at + ALIVE]));
    }
    for (const { id, type, address } of compiled.variables) stage.variables[id] = asText(type, memory[address]);
    for (const presenter of this.presenters.values()) presenter.apply();
    stage.emit();
  }

  /**
   * Scaled, turned as the node states, rolled about Z, pitched about X, yawed about Y, turned by `turn`, and moved.
   * @param {number} at @param {number[]} turn
   */
  posed(at, turn) {
    const { matrix, applied, tilt } = this;
    const pitch = tilt ? applied[at + tilt] * RADIANS : 0;
    const [cp, sp] = [Math.cos(pitch), Math.sin(pitch)];
    const [roll, yaw] = [applied[at + ROLL] * RADIANS, applied[at + YAW] * RADIANS];
    const [cr, sr, cy, sy] = [Math.cos(roll), Math.sin(roll), Math.cos(yaw), Math.sin(yaw)];
    for (let axis = 0; axis < 3; axis++) {
      const scale = applied[at + SCALE + axis] / ONE;
      const across = cr * turn[axis] - sr * turn[3 + axis];
      const raised = sr * turn[axis] + cr * turn[3 + axis];
      const deep = sp * raised + cp * turn[6 + axis];
      matrix[axis] = (cy * across + sy * deep) * scale;
      matrix[4 + axis] = (cp * raised - sp * turn[6 + axis]) * scale;
      matrix[8 + axis] = (cy * deep - sy * across) * scale;
      matrix[4 * axis + 3] = applied[at + axis] / ONE;
    }
    if (tilt) rotate(matrix, applied, at + tilt + 1);
    return matrix;
  }
}

/**
 * Turns the axes of a matrix by a quaternion of any length.
 * @param {Float32Array} matrix @param {Int32Array} words @param {number} at
 */
function rotate(matrix, words, at) {
  const [x, y, z, w] = [words[at], words[at + 1], words[at + 2], words[at + 3]];
  if (!(x || y || z)) return;
  const twice = 2 / (x * x + y * y + z * z + w * w);
  for (let axis = 0; axis < 3; axis++) {
    const [a, b, c] = [matrix[axis], matrix[4 + axis], matrix[8 + axis]];
    const [tx, ty, tz] = [twice * (y * c - z * b), twice * (z * a - x * c), twice * (x * b - y * a)];
    matrix[axis] = a + w * tx + y * tz - z * ty;
    matrix[4 + axis] = b + w * ty + z * tx - x * tz;
    matrix[8 + axis] = c + w * tz + x * ty - y * tx;
  }
}

/** A `fixed` has two decimals. @param {string} type @param {number} word */
export function asText(type, word) {
  if (type !== "fixed") return String(type === "int" ? word : Boolean(word));
  const hundredths = Math.floor((Math.abs(word) * 100 + ONE / 2) / ONE);
  const decimals = String(hundredths % 100).padStart(2, "0");
  return `${word < 0 && hundredths ? "-" : ""}${Math.floor(hundredths / 100)}.${decimals}`;
}
