// What sprites and particles share: instances of one quad, which read the scene's atlas.

import { GrowingBuffer } from "./growing.js";
import { Attributes } from "./inputs.js";

const CLEAR = [0, 0, 0, 0]; // Until a page arrives. A grey one would show each sprite as a box.

export class Instances {
  /** @param {import("./context.js").Context} context @param {any} pass @param {import("./inputs.js").Stream} stream */
  constructor(context, pass, stream) {
    const { gl, gpu, stage, textures } = context;
    this.context = context;
    this.pass = pass;
    this.rows = new GrowingBuffer(gpu);
    this.pages = stage.scene.meta.sprites.pages.map((/** @type {string} */ texture, /** @type {number} */ number) =>
      textures.binding(`page${number}`, { texture, wrap: ["clamp", "clamp"], nearest: false }, CLEAR),
    );
    this.begin = context.beginning(pass);
    this.array = gpu.make("VertexArray");
    this.attributes = new Attributes(gl, stream);
    gl.bindVertexArray(this.array);
    this.attributes.enable();
    gl.bindVertexArray(null);
    /** @type {WebGLBuffer | null} */
    this.pointed = null;
  }

  /** The first so many of its rows. @param {number} count @param {number} state */
  draw(count, state) {
    if (!count) return;
    const { gl, gpu, programs } = this.context;
    this.begin();
    gpu.use(programs[this.pass.program]);
    gpu.setState(state);
    gpu.bind(this.pages);
    gl.bindVertexArray(this.array);
    if (this.pointed !== this.rows.buffer) this.attributes.point((this.pointed = this.rows.buffer));
    gl.drawArraysInstanced(gl.TRIANGLES, 0, 6, count);
    gpu.count(2 * count);
  }
}

/** @typedef {{ depth: number, rank: number }} Sorted */

/** Not every engine's sort is stable. @param {Sorted} a @param {Sorted} b */
export function farToNear(a, b) {
  return a.depth - b.depth || a.rank - b.rank;
}
