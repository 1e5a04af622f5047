// Saved variables as values and as words. It mirrors engine/runtime/logic/saved.py.

import { ONE } from "./vm.js";

/** @typedef {Map<string, number | boolean>} Values */
/** @typedef {{ name: string | null, variables: { id: string, type: string, word: number }[] }} SaveForm */
/** @typedef {(form: SaveForm) => Map<string, number>} OpenSave Gives the words that saved variables start as. */

export const VERSION_ID = "the version";

/** @param {string} type @param {number} word */
export function asValue(type, word) {
  return type === "fixed" ? word / ONE : type === "bool" ? Boolean(word) : word;
}

/** With no prototype, since a variable may be named `__proto__`. @param {Iterable<[string, unknown]>} entries */
export function objectOf(entries) {
  const object = Object.create(null);
  for (const [id, value] of entries) object[id] = value;
  return object;
}

/** Null if the type cannot hold it. @param {string} type @param {number | boolean} value */
export function asWord(type, value) {
  const word = type === "fixed" ? Math.floor(+value * ONE + 0.5) : +value;
  return word === (word & (type === "bool" ? 1 : -1)) ? word : null;
}

/** Those that `words` lacks are as in a new game. @param {Map<string, number>} words @param {SaveForm} form */
export function valuesOf(words, form) {
  /** @type {Values} */
  const values = new Map();
  for (const { id, type, word } of form.variables) {
    values.set(id, asValue(type, words.has(id) ? Number(words.get(id)) : word));
  }
  return values;
}

/** @param {Values} values @param {SaveForm} form */
export function restored(values, form) {
  /** @type {Map<string, number>} */
  const words = new Map();
  for (const { id, type } of form.variables) {
    const value = values.get(id);
    const word = value === undefined ? null : asWord(type, value);
    if (word !== null) words.set(id, word);
  }
  return words;
}
