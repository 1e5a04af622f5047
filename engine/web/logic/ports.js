// What a step is given from outside. It mirrors engine/runtime/logic/ports.py.

/** @typedef {Iterable<string> | Map<string, number[]>} Given */
/** @typedef {{ name: string, address: number, length: number }} Port */

export const SCREEN = "the screen";
export const LANGUAGE = "the language";
export const HOVER = "the mouse";

/** @param {Given} given */
export function namesOf(given) {
  return new Set(given instanceof Map ? given.keys() : given);
}

/** The last words that each port was given. They last from scene to scene. */
export class Ports {
  constructor() {
    this.words = new Map([
      [SCREEN, [1280, 720]],
      [LANGUAGE, languageWords("en")],
    ]);
  }

  /** @param {Given} given */
  take(given) {
    if (given instanceof Map) for (const [name, words] of given) this.words.set(name, words);
  }

  /** @param {Port[]} ports @param {Int32Array} memory @param {Set<string>} now @param {Set<string>} before */
  write(ports, memory, now, before) {
    for (const { name, address, length } of ports) {
      const words = this.words.get(name) || [];
      memory[address] = +now.has(name) + 2 * +before.has(name);
      for (let at = 0; at < length; at++) memory[address + 1 + at] = words[at] || 0;
    }
  }
}

/** Its first three subtags, in lower case. Each is up to four letters, from the low byte. @param {string} tag */
export function languageWords(tag) {
  const subtags = tag.toLowerCase().split(/[-_]/, 3);
  return subtags.map((text) => [3, 2, 1, 0].reduce((word, at) => (word << 8) | (text.charCodeAt(at) & 127), 0));
}
