// A tree of nodes as columns of numbers. An entity is a row of each.

import { compose, copy, isSame } from "./affine.js";
import { IndexSet } from "./index_set.js";

export const ROOT = -1;
const NONE = -1;
const COLUMNS = "parents origins locals worlds hidden shown frames alphas firstChildren siblings queue".split(" ");
const world = new Float32Array(12);

export class Nodes {
  /** @param {{ parent: number, matrix: Float32Array }[]} rows Parents come before their children. */
  constructor(rows) {
    const count = rows.length;
    this.parents = Int32Array.from(rows, (row) => row.parent);
    /** The row of the scene's nodes that each is, or is a copy of. */
    this.origins = Int32Array.from(rows, (_, row) => row);
    this.locals = new Float32Array(12 * count);
    this.worlds = new Float32Array(12 * count);
    this.hidden = new Uint8Array(count);
    /** Whether neither it nor anything above it is hidden. */
    this.shown = new Uint8Array(count);
    /** What `paint` has set, or -1. */
    this.frames = new Int32Array(count).fill(-1);
    this.alphas = new Float32Array(count).fill(-1);
    /** An entity's children are its first, and then each one's sibling. */
    this.firstChildren = new Int32Array(count);
    this.siblings = new Int32Array(count);
    this.queue = new Int32Array(count);
    /** Those that have changed since the last `update`. */
    this.touched = new IndexSet();
    /** Those whose place in the world has changed, until a renderer clears it. */
    this.moved = new IndexSet();
    /** The columns may have room for more. Each entity comes after the parent that it began with. */
    this.count = count;
    /** It rises with each `update` that finds a change. */
    this.stamp = 0;
    rows.forEach((row, entity) => {
      copy(this.locals, 12 * entity, row.matrix, 0);
      this.link(entity);
    });
  }

  /** @param {number} entity */
  checked(entity) {
    if (!(entity >= 0 && entity < this.count)) throw new RangeError(`the stage has no entity ${entity}`);
    return entity;
  }

  /** Says that its row of `locals` or `hidden` has changed. @param {number} entity */
  touch(entity) {
    this.touched.add(entity);
  }

  /** An entity and all that stands in it, parents first. @param {number} root */
  subtree(root) {
    const found = [this.checked(root)];
    for (const entity of found) {
      for (let child = this.firstChildren[entity]; child !== NONE; child = this.siblings[child]) found.push(child);
    }
    return found.sort((a, b) => a - b);
  }

  /** @param {number} original @param {number} parent */
  addCopy(original, parent) {
    const entity = this.count++;
    if (entity === this.parents.length) this.grow();
    for (const column of [this.origins, this.hidden, this.frames, this.alphas]) column[entity] = column[original];
    copy(this.locals, 12 * entity, this.locals, 12 * original);
    this.parents[entity] = parent;
    this.link(entity);
    return entity;
  }

  /** Brings `worlds` and `shown` up to date, and says whether anything had changed. What is still costs nothing. */
  update() {
    const { parents, touched } = this;
    if (!touched.count) return false;
    for (let index = 0; index < touched.count; index++) {
      let top = touched.items[index];
      if (!touched.has(top)) continue;
      for (let above = parents[top]; above !== ROOT; above = parents[above]) if (touched.has(above)) top = above;
      this.place(top);
    }
    touched.clear();
    this.stamp++;
    return true;
  }

  /** With all that stands in it. @param {number} top */
  place(top) {
    const { parents, locals, worlds, hidden, shown, firstChildren, siblings, queue } = this;
    queue[0] = top;
    for (let next = 0, end = 1; next < end; next++) {
      const entity = queue[next];
      const parent = parents[entity];
      shown[entity] = !hidden[entity] && (parent === ROOT || shown[parent]) ? 1 : 0;
      if (parent === ROOT) copy(world, 0, locals, 12 * entity);
      else compose(world, 0, worlds, 12 * parent, locals, 12 * entity);
      if (!isSame(worlds, 12 * entity, world)) {
        copy(worlds, 12 * entity, world, 0);
        this.moved.add(entity);
      }
      this.touched.tick(entity);
      for (let child = firstChildren[entity]; child !== NONE; child = siblings[child]) queue[end++] = child;
    }
  }

  /** Its transform is kept, and is now in that parent's space. @param {number} entity @param {number} parent */
  attach(entity, parent) {
    const { firstChildren, siblings } = this;
    const old = this.parents[entity];
    if (old !== ROOT && firstChildren[old] === entity) firstChildren[old] = siblings[entity];
    else if (old !== ROOT) {
      let before = firstChildren[old];
      while (siblings[before] !== entity) before = siblings[before];
      siblings[before] = siblings[entity];
    }
    const children = firstChildren[entity];
    this.parents[entity] = parent;
    this.link(entity);
    firstChildren[entity] = children;
  }

  /** Makes a new entity its parent's child. @param {number} entity */
  link(entity) {
    const parent = this.parents[entity];
    this.firstChildren[entity] = NONE;
    this.siblings[entity] = parent === ROOT ? NONE : this.firstChildren[parent];
    if (parent !== ROOT) this.firstChildren[parent] = entity;
    this.touch(entity);
  }

  grow() {
    const columns = /** @type {any} */ (this);
    for (const name of COLUMNS) {
      const old = columns[name];
      columns[name] = new old.constructor(2 * old.length);
      columns[name].set(old);
    }
  }
}
