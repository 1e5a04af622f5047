// The parameters of a stage's materials, as behaviour has set them. It mirrors engine/runtime/materials.py.

import { needed } from "../pack.js";

/** In place of an entity: the owner of a `material.parameter`. */
export const SCENE = -1;

export class Parameters {
  /** @param {import("../pack.js").Get} get @param {import("../pack.js").Stored} scene */
  constructor(get, scene) {
    /** By material: its parameters, and the `version` at which they last changed. */
    this.values = /** @type {Map<number, { numbers: Float32Array, version: number }>} */ (new Map());
    this.version = 0;
    /** By owner. @type {Map<number, { name: string, material: number, row: number }[]>} */
    this.rows = new Map();
    /** For each material, those like it that no copy has yet taken. @type {Map<number, number[]>} */
    this.spares = new Map();
    for (const { name, node, material: first, row, copies } of scene.rows("parameters")) {
      const alike = Array.from({ length: 1 + copies }, (_, copy) => first + copy);
      const spares = alike.slice(1).reverse();
      for (const material of alike) {
        const numbers = needed(get, scene.meta.materials[material]).array("parameters").slice();
        this.values.set(material, { numbers, version: 0 });
        this.spares.set(material, spares);
        if (node === SCENE || material === first) this.add(node, { name: scene.meta.parameters[name], material, row });
      }
    }
  }

  /** @param {number} owner @param {{ name: string, material: number, row: number }} row */
  add(owner, row) {
    const rows = this.rows.get(owner);
    if (rows) rows.push(row);
    else this.rows.set(owner, [row]);
  }

  /** @param {number} owner @param {string} name @param {number[]} color */
  set(owner, name, color) {
    for (const each of this.rows.get(owner) || []) {
      const value = each.name === name && this.values.get(each.material);
      if (!value) continue;
      value.numbers.set(color, 4 * each.row);
      value.version = ++this.version;
    }
  }

  /**
   * Gives copies materials of their own while any are spare, and says which replaces which.
   * @param {Map<number, number>} twins
   */
  copied(twins) {
    /** @type {Map<number, number>} */
    const taken = new Map();
    for (const [owner, twin] of twins) {
      for (const { name, material, row } of this.rows.get(owner) || []) {
        if (!taken.has(material)) taken.set(material, (this.spares.get(material) || []).pop() || material);
        this.add(twin, { name, material: Number(taken.get(material)), row });
      }
    }
    return taken;
  }
}
