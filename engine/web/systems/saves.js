// A game's save, in its host's storage. It mirrors engine/runtime/saves.py.

import { asWord, objectOf, restored, valuesOf, VERSION_ID } from "../logic/saved.js";

/** @typedef {import("../logic/saved.js").Values} Values */
/** @typedef {{ format: number, version?: number, values: object, former?: object }} Document */

const FORMAT = 1;
/** Steps between writes, since a variable may change in every one. */
const PAUSE = 60;

/** It never stops the game. What goes wrong is told to the console. */
export class Saves {
  /** @param {import("../shell/platform.js").Storage} storage */
  constructor(storage) {
    this.storage = storage;
    /** Empty until a save is open, and if it could not be read. */
    this.key = "";
    /** @type {Map<string, string>} */
    this.types = new Map();
    /** @type {Values} */
    this.written = new Map();
    this.wanted = this.written;
    this.wait = 0;
    this.hasFailed = false;
  }

  /** The words that saved variables start as. @param {import("../logic/saved.js").SaveForm} form */
  open(form) {
    this.flush();
    this.key = `magicengine:${form.name || this.storage.place}`;
    this.types = new Map(form.variables.map(({ id, type }) => [id, type]));
    try {
      const words = restored(valuesIn(this.read()), form);
      this.written = this.wanted = valuesOf(words, form);
      return words;
    } catch (error) {
      this.key = ""; // To write now might replace a good save with a new game's.
      console.warn(`This game will not be saved: ${error}`);
      return new Map();
    }
  }

  /** After each step. @param {Values} values */
  keep(values) {
    if (values.size) this.wanted = values;
    if (--this.wait <= 0) this.flush();
  }

  flush() {
    const changed = [...this.wanted].filter(([id, value]) => value !== this.written.get(id));
    if (!this.key || !changed.length) return;
    this.wait = PAUSE;
    try {
      this.write(this.merged(this.read(), changed));
      [this.written, this.hasFailed] = [this.wanted, false];
    } catch (error) {
      if (!this.hasFailed) console.warn(`The game was not saved: ${error}`);
      this.hasFailed = true;
    }
  }

  /**
   * It keeps what another tab has saved meanwhile, and what only another version of the game knows.
   * @param {Document} document @param {[string, number | boolean][]} changed @returns {Document}
   */
  merged(document, changed) {
    const [stored, former] = [valuesIn(document), Object.entries(document.former || {})];
    for (const [id] of changed) {
      const old = stored.get(id);
      if (old !== undefined && asWord(String(this.types.get(id)), old) === null) former.push([id, old]);
    }
    const values = new Map([...this.wanted, ...stored, ...changed]);
    const version = Number(values.get(VERSION_ID));
    values.delete(VERSION_ID);
    return { format: FORMAT, version, values: objectOf(values), former: objectOf(former) };
  }

  /** A damaged save is set aside, and its backup takes its place. @returns {Document} */
  read() {
    const { storage, key } = this;
    const [text, blank] = [storage.read(key), { format: FORMAT, values: {} }];
    const whole = text ? parsed(text) : blank;
    if (whole) return whole;
    let number = 1;
    while (storage.read(`${key}:damaged-${number}`)) number++;
    const backup = parsed(storage.read(`${key}:backup`));
    storage.write(`${key}:damaged-${number}`, String(text));
    this.write(backup || blank);
    const outcome = backup ? "its backup was opened" : "the game starts afresh";
    console.warn(`The save is damaged, so it is now ${key}:damaged-${number}, and ${outcome}.`);
    return backup || blank;
  }

  /** A kill in either write leaves the other copy whole. @param {Document} document */
  write(document) {
    for (const key of [this.key, `${this.key}:backup`]) this.storage.write(key, JSON.stringify(document));
  }
}

/** @param {Document} document @returns {Values} */
function valuesIn({ values, version }) {
  const all = new Map(Object.entries(values));
  return version === undefined ? all : all.set(VERSION_ID, version);
}

/** Null if it is damaged. @param {any} text @returns {Document | null} */
function parsed(text) {
  let document;
  try {
    document = JSON.parse(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  if (!document || !Number.isFinite(document.format)) return null;
  if (document.format > FORMAT) throw new Error("it was written by a newer MagicEngine");
  const isTable = (/** @type {any} */ table) => table && typeof table === "object" && !Array.isArray(table);
  const { values, former = {} } = document;
  if (!isTable(values) || !isTable(former)) return null;
  const all = [...valuesIn(document).values(), ...Object.values(former)];
  return all.every((value) => typeof value === "boolean" || Number.isFinite(value)) ? document : null;
}
