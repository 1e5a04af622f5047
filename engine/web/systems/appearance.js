// Shows what behaviour has set of lights, colours and materials, and what it has attached to something else.
// It mirrors engine/runtime/systems/appearance.py.

const ONE = 65536;
const NO_ENTITY = -1;

export class Presenter {
  /** @param {import("../logic/directing.js").Director} director @param {any} meta */
  constructor(director, meta) {
    this.director = director;
    /** @type {{ kind: string, actor: number, start: number, last: number[] }[]} */
    this.watched = meta.watched.map((/** @type {any} */ [kind, actor, start, last]) => {
      return { kind, actor, start, last: [...last] };
    });
    /** @type {number} */
    this.holderField = meta.holder;
    /** The address of each actor that can be attached, and its parent's. @type {number[][]} */
    this.movable = meta.movable;
    /** Of each of those, or 0. */
    this.holders = new Int32Array(this.movable.length);
  }

  apply() {
    const { entities, session } = this.director;
    for (let index = 0; index < this.watched.length; index++) {
      const { kind, actor, start, last } = this.watched[index];
      if (actor && !entities.has(actor)) continue;
      let hasChanged = false;
      for (let word = 0; word < last.length; word++) {
        if (last[word] !== session.memory[start + word]) hasChanged = true;
        last[word] = session.memory[start + word];
      }
      if (hasChanged) this.show(kind, actor, last);
    }
    if (this.holderField) this.attach();
  }

  /** @param {string} kind @param {number} actor @param {number[]} words */
  show(kind, actor, words) {
    const { stage } = this.director;
    const entity = this.entityOf(actor);
    const [red, green, blue, intensity, range] = words.map((word) => Math.max(word, 0) / ONE);
    if (actor && kind === "light") stage.light(entity, [red * intensity, green * intensity, blue * intensity], range);
    else if (actor && kind === "sprite") stage.colors.set(entity, [red, green, blue]);
    else if (stage.parameters) stage.parameters.set(entity, kind, [red, green, blue]);
  }

  attach() {
    const { holders, movable, holderField } = this;
    const { stage, session } = this.director;
    const { memory } = session;
    // All let go first, or two might hold each other on the way.
    for (let index = 0; index < movable.length; index++) {
      const actor = movable[index][0];
      if (holders[index] !== memory[actor + holderField]) stage.attach(this.entityOf(actor), NO_ENTITY);
    }
    for (let index = 0; index < movable.length; index++) {
      const actor = movable[index][0];
      const holder = memory[actor + holderField];
      if (holders[index] !== holder) stage.attach(this.entityOf(actor), this.entityOf(holder || movable[index][1]));
      if (holder || holders[index]) this.place(actor, holder ? 0 : 1 / ONE);
      holders[index] = holder;
    }
  }

  /** At its own position times a scale. @param {number} actor @param {number} scale */
  place(actor, scale) {
    const { stage, session } = this.director;
    const entity = this.entityOf(actor);
    const { locals } = stage.nodes;
    for (let axis = 0; axis < 3; axis++) locals[12 * entity + 4 * axis + 3] = session.memory[actor + axis] * scale;
    stage.nodes.touch(entity);
  }

  /** The scene itself has none, as a parent or as the owner of a parameter. @param {number} actor */
  entityOf(actor) {
    const entity = this.director.entities.get(actor);
    return entity === undefined ? NO_ENTITY : entity;
  }
}
