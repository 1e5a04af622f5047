// Draws all the sprites of the world, or all those of the screen, as instances of one quad.

import { STATE } from "./gpu.js";
import { Instances, farToNear } from "./quads.js";

// As in engine/pack/sprites.py.
const IN_WORLD = -1;
const UNSET = "0";
const SPACE = [-1, 0.25]; // For a character that the atlas lacks.

/** @typedef {{ cell: number, x: number, y: number }} Letter A cell, and the pen in ems. */
/** @typedef {{ entity: number, sprite: any, rank: number, depth: number }} Shown */

/** @type {Letter[]} */
const ALONE = [{ cell: 0, x: 0, y: 0 }];

/** @type {Record<string, import("./context.js").Op>} */
export const ops = {
  draw_sprites(context, pass) {
    const { frame, stage } = context;
    const inWorld = pass.space === "world";
    const instances = new Instances(context, pass, context.graph.streams.quads);
    const quilt = new Quilt(stage, instances.rows, inWorld, frame.layouts.Quad);
    if (inWorld) frame.placement.occupants.push(quilt);
    return () => {
      if (!inWorld) quilt.list();
      quilt.fill(frame.views[0].view, frame.hasChanged);
      instances.draw(quilt.count, STATE.blend | (inWorld ? STATE.depthTest | STATE.orEqual : 0));
    };
  },
};

/** The sprites and texts of one space, and their quads. */
class Quilt {
  /**
   * @param {import("../stage/stage.js").Stage} stage @param {import("./growing.js").GrowingBuffer} instances
   * @param {boolean} inWorld
   * @param {import("./inputs.js").Offsets} row A quad's.
   */
  constructor(stage, instances, inWorld, row) {
    this.row = row;
    const rows = stage.scene.rows("sprites").filter((row) => (row.anchor === IN_WORLD) === inWorld);
    this.stage = stage;
    this.instances = instances;
    this.inWorld = inWorld;
    /** By the row of the scene's nodes that each is on. */
    this.sprites = new Map(rows.map((row) => [row.node, row]));
    this.cells = stage.scene.rows("cells");
    /** @type {Lettering[]} */
    this.texts = stage.scene.meta.sprites.texts.map((/** @type {any} */ text) => new Lettering(text));
    /** @type {Shown[]} */
    this.shown = [];
    this.version = -1;
    this.count = 0;
    this.quad = new Float32Array(this.row.size);
  }

  /** Lists them anew if any node has come, gone or hidden. */
  list() {
    const { nodes, version } = this.stage;
    if (version === this.version) return;
    this.version = version;
    this.shown = [];
    for (let entity = 0; entity < nodes.count; entity++) {
      const sprite = nodes.shown[entity] && this.sprites.get(nodes.origins[entity]);
      if (sprite) this.shown.push({ entity, sprite, rank: this.shown.length, depth: 0 });
    }
  }

  /** @param {Float64Array} bounds A low corner and a high one. */
  widen(bounds) {
    this.list();
    const { quad, shown } = this;
    for (let index = 0; index < shown.length; index++) {
      const letters = this.lettersOf(shown[index].sprite);
      for (let letter = 0; letter < letters.length; letter++) {
        this.write(quad, 0, shown[index], letters[letter]);
        for (let axis = 0; axis < 3; axis++) {
          const across = quad[this.row.across + axis];
          const up = quad[this.row.up + axis];
          bounds[axis] = Math.min(bounds[axis], quad[axis] + Math.min(across, 0) + Math.min(up, 0));
          bounds[axis + 3] = Math.max(bounds[axis + 3], quad[axis] + Math.max(across, 0) + Math.max(up, 0));
        }
      }
    }
  }

  /** Uploads the quads, from far to near. @param {Float64Array} view @param {boolean} hasMoved */
  fill(view, hasMoved) {
    const { shown, instances } = this;
    const { worlds } = this.stage.nodes;
    let count = 0;
    for (let index = 0; index < shown.length; index++) {
      const each = shown[index];
      const at = 12 * each.entity;
      const z = worlds[at + 11];
      each.depth = this.inWorld ? view[8] * worlds[at + 3] + view[9] * worlds[at + 7] + view[10] * z : z;
      count += this.lettersOf(each.sprite).length;
    }
    if (hasMoved) shown.sort(farToNear);
    const cover = this.inWorld ? null : this.stage.interface;
    this.count = count + (cover ? cover.paint() : 0);
    instances.reserve(this.row.size * this.count);
    for (let index = 0, at = 0; index < shown.length; index++) {
      const letters = this.lettersOf(shown[index].sprite);
      for (let letter = 0; letter < letters.length; letter++, at += this.row.size) {
        this.write(instances.floats, at, shown[index], letters[letter]);
      }
    }
    if (cover) cover.write(instances.floats, this.row.size * count, this.row);
    instances.upload(this.row.size * this.count);
  }

  /** @param {any} sprite */
  lettersOf(sprite) {
    return sprite.text < 0 ? ALONE : this.texts[sprite.text].letters(this.stage.variables);
  }

  /** @param {Float32Array} out @param {number} at @param {Shown} shown @param {Letter} letter */
  write(out, at, { entity, sprite }, letter) {
    const { worlds, frames, alphas } = this.stage.nodes;
    const { offset, size, color } = sprite;
    const frame = frames[entity] === -1 ? sprite.frame % sprite.frames : frames[entity];
    const { rect, box, page, ink } = this.cells[sprite.first + frame + letter.cell];
    const left = offset[0] + size[0] * (letter.x + box[0]);
    const bottom = offset[1] + size[1] * (letter.y + box[1]);
    for (let axis = 0, row = 12 * entity; axis < 3; axis++, row += 4) {
      out[at + this.row.corner + axis] = worlds[row + 3] + worlds[row] * left + worlds[row + 1] * bottom;
      out[at + this.row.across + axis] = worlds[row] * size[0] * box[2];
      out[at + this.row.up + axis] = worlds[row + 1] * size[1] * box[3];
    }
    for (let part = 0; part < 4; part++) {
      out[at + this.row.rect + part] = rect[part];
      out[at + this.row.color + part] = color[part];
    }
    const painted = this.stage.colors.size ? this.stage.colors.get(entity) : null;
    if (painted) out.set(painted, at + this.row.color);
    if (alphas[entity] >= 0) out[at + this.row.color + 3] *= alphas[entity];
    out[at + this.row.anchor] = sprite.anchor;
    out[at + this.row.page] = page;
    out[at + this.row.ink] = ink;
  }
}

/** Where each glyph of a text stands. It is worked out again only when a variable changes. */
class Lettering {
  /** @param {{ lines: (string | number[])[][], alphabet: Record<string, number[]>, align: number, baseline: number, leading: number }} text */
  constructor(text) {
    this.text = text;
    /** Of each variable, when it was last laid out. @type {Map<string, unknown>} */
    this.values = new Map();
    for (const line of text.lines) for (const each of line) if (typeof each === "string") this.values.set(each, null);
    this.ids = [...this.values.keys()];
    /** @type {Letter[] | null} */
    this.laidOut = null;
  }

  /** @param {Record<string, string>} variables */
  letters(variables) {
    for (let index = 0; index < this.ids.length; index++) {
      const id = this.ids[index];
      const value = typeof variables[id] === "string" ? variables[id] : UNSET;
      if (value === this.values.get(id)) continue;
      this.values.set(id, value);
      this.laidOut = null;
    }
    return this.laidOut || (this.laidOut = this.layOut());
  }

  layOut() {
    const { lines, alphabet, align, baseline, leading } = this.text;
    /** @type {Letter[]} */
    const letters = [];
    lines.forEach((line, number) => {
      /** @type {number[][]} */
      const steps = [];
      for (const each of line) {
        if (typeof each !== "string") steps.push(each);
        else for (const character of String(this.values.get(each))) steps.push(alphabet[character] || SPACE);
      }
      let x = -align * steps.reduce((width, [, advance]) => width + advance, 0);
      for (const [cell, advance] of steps) {
        if (cell >= 0) letters.push({ cell, x, y: baseline - number * leading });
        x += advance;
      }
    });
    return letters;
  }
}
