// Turns the lines of an input script into what each step is given, and back. It mirrors engine/runtime/logic/script.py.

import { HOVER, LANGUAGE, languageWords, SCREEN } from "./ports.js";
import { objectOf, restored, VERSION_ID } from "./saved.js";
import { ONE } from "./vm.js";

/** @typedef {Record<string, any>} Line */
/** @typedef {Map<string, number[]>} Readings */

const isCount = (/** @type {any} */ value) => Number.isInteger(value) && value >= 0;
const isId = (/** @type {any} */ value) => typeof value === "string";
const isList = (/** @type {any} */ list, length = 2) =>
  Array.isArray(list) && list.length === length && list.every(Number.isFinite);

/** Whether a line can be played. `me render` says more of what is wrong with one. @param {any} line */
export function isLine(line) {
  if (!line || typeof line !== "object") return false;
  const { at, hold, value, to = value, pointer = line.hover } = line;
  if (line.save) return Object.values(line.save).every((each) => each === Boolean(each) || Number.isFinite(each));
  if (isId(line.reply)) return isCount(at === undefined ? line.after : at) && Number.isInteger(value || 0);
  if (isId(line.language) || isList(line.screen)) return isCount(at || 0) && (!line.safe || isList(line.safe, 4));
  if (!isCount(at) || !isCount(hold)) return false;
  if (pointer) return isList(pointer) && isList(to || pointer);
  const isMove = [value, to].every((each) => Number.isFinite(each) || isList(each));
  return isId(line.input) || (isId(line.axis || line.stick) && isMove);
}

/** It stands in for the host's services and for the save too. */
export class Playback {
  /** @param {Line[]} lines @param {Map<string, Line>} owed Replies to requests that an earlier script heard. */
  constructor(lines, owed = new Map()) {
    /** What is known before the first step. @type {Readings} */
    this.start = new Map();
    /** @type {import("./saved.js").Values} */
    this.save = new Map();
    /** @type {Map<string, Line>} */
    this.answers = new Map();
    /** @type {Line[]} */
    this.active = [];
    this.owed = owed;
    for (const line of lines.filter((each) => !("at" in each))) {
      if ("after" in line) this.answers.set(line.reply, line);
      else if (!line.save) this.start.set(portOf(line), wordsOf(line, 0));
      else for (const [id, value] of Object.entries(line.save)) this.save.set(id, value);
      if (line.version) this.save.set(VERSION_ID, line.version);
    }
    this.coming = lines.filter((each) => "at" in each).sort((a, b) => a.at - b.at).reverse();
    /** @type {import("./saved.js").OpenSave} */
    this.openSave = (form) => restored(this.save, form);
  }

  /** Where lines overlap, the one that began last wins. @param {import("./session.js").Session} session */
  next({ steps, requests }) {
    const { coming, owed } = this;
    for (const { id } of requests) {
      const answer = this.answers.get(id);
      if (answer) owed.set(id, { ...answer, at: steps - 1 + answer.after });
    }
    while (coming.length && coming[coming.length - 1].at <= steps) this.active.push(...coming.splice(-1));
    this.active = this.active.filter(({ at, hold = 1 }) => steps < at + hold);
    const due = [...owed.values()].filter(({ at }) => at === steps);
    return new Map([...this.active, ...due].map((line) => [portOf(line), wordsOf(line, steps - line.at)]));
  }
}

/** @param {Line} line @returns {string} */
function portOf(line) {
  if (line.pointer) return `pointer ${line.finger || 0}`;
  if (line.stick) return `${line.stick} stick`;
  return line.hover ? HOVER : line.screen ? SCREEN : line.language ? LANGUAGE : line.input || line.axis || line.reply;
}

/** @param {Line} line @param {number} age @returns {number[]} */
function wordsOf(line, age) {
  if ("input" in line) return [];
  if (line.screen) return [...line.screen, ...(line.safe || [0, 0, 0, 0]), Number(Boolean(line.touch))];
  if (line.language) return languageWords(line.language);
  if ("reply" in line) return [Number(line.ok !== false), line.value || 0];
  const { pointer, hover, value = pointer || hover, to = value } = line;
  const [start, end] = [value, to].map((each) => (Array.isArray(each) ? each : [each, 0]).map(nearestWord));
  return start.map((word, axis) => word + Math.floor(((end[axis] - word) * age) / Math.max(line.hold - 1, 1)));
}

const nearestWord = (/** @type {number} */ number) => Math.floor(number * ONE + 0.5);

/** What one session was given by a player's devices, as the lines that play it again. */
export class Recording {
  /** @param {Readings} start */
  constructor(start) {
    this.lines = [...start].map(([port, words]) => lineOf(port, words));
    /** @type {Map<string, [string, Line]>} */
    this.last = new Map();
  }

  /** @param {number} step @param {Readings} given */
  add(step, given) {
    const before = this.last;
    this.last = new Map();
    for (const [port, words] of given) {
      const [old, held] = before.get(port) || ["", {}];
      /** @type {Line} */
      const line = held.hold && old === String(words) ? held : { ...lineOf(port, words), at: step };
      if (!(line.screen || line.language || line.reply)) line.hold = (line.hold || 0) + 1;
      if (line !== held) this.lines.push(line);
      this.last.set(port, [String(words), line]);
    }
  }

  /** @param {import("./saved.js").Values} values */
  addSave(values) {
    const save = objectOf([...values].filter(([id]) => id !== VERSION_ID));
    this.lines.unshift(values.has(VERSION_ID) ? { save, version: values.get(VERSION_ID) } : { save });
  }
}

/** @param {number} word @returns {string} */
function subtagOf(word) {
  return word ? String.fromCharCode(word & 255) + subtagOf(word >> 8) : "";
}

/** @param {string} port @param {number[]} words @returns {Line} */
function lineOf(port, words) {
  const [first, second] = port.split(" ");
  const point = words.map((word) => Number((word / ONE).toFixed(5))); // Five decimals tell any two words apart.
  if (!words.length) return { input: port };
  if (port === SCREEN) return { screen: words.slice(0, 2), safe: words.slice(2, 6), touch: Boolean(words[6]) };
  if (port === LANGUAGE) return { language: words.map(subtagOf).join("-") };
  if (port === HOVER) return { hover: point };
  if (second === "stick") return { stick: first, value: point };
  return second ? { pointer: point, finger: Number(second) } : { reply: port, ok: Boolean(words[0]), value: words[1] };
}
