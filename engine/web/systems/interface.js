// Shows the quads that a scene's own code paints for its interface. It mirrors engine/runtime/systems/interface.py.

import { ONE } from "../logic/vm.js";

// As in engine/pack/sprites.py.
const PAINTED_WORDS = 11;
const ROUNDED_CELL = 1;
const CENTER = 4;

/** It paints when a frame is drawn, so a step that nobody sees lays nothing out. */
export class Presenter {
  /** @param {any} director @param {{ paint: string, count: number, quads: number }} meta */
  constructor({ stage, session }, meta) {
    this.session = session;
    this.compiled = session.compiled;
    this.meta = meta;
    this.cells = stage.scene.has("cells") ? stage.scene.rows("cells") : [];
    this.isStale = true;
    stage.interface = this;
  }

  apply() {
    this.isStale = true;
  }

  /** Returns how many quads there are. */
  paint() {
    const { session, meta } = this;
    if (session.compiled !== this.compiled) return 0;
    if (this.isStale) session.runEntry(meta.paint);
    this.isStale = false;
    return session.memory[meta.count];
  }

  /** @param {Float32Array} out @param {number} at @param {import("../render/inputs.js").Offsets} row */
  write(out, at, row) {
    const { memory } = this.session;
    const end = this.meta.quads + PAINTED_WORDS * this.paint();
    for (let from = this.meta.quads; from < end; from += PAINTED_WORDS, at += row.size) {
      const { rect, box, page, ink } = this.cells[memory[from]];
      const width = memory[from + 3] / ONE;
      const height = memory[from + 4] / ONE;
      out.fill(0, at, at + row.size);
      out[at + row.corner] = memory[from + 1] / ONE + width * box[0];
      out[at + row.corner + 1] = memory[from + 2] / ONE + height * box[1];
      out[at + row.across] = width * box[2];
      out[at + row.up + 1] = height * box[3];
      for (let part = 0; part < 4; part++) {
        const rounded = memory[from + (part < 2 ? 5 : 1) + part] / ONE; // Its radius and ring, and then its size.
        out[at + row.rect + part] = memory[from] === ROUNDED_CELL ? rounded : rect[part];
        out[at + row.color + part] = memory[from + 7 + part] / ONE;
      }
      out[at + row.anchor] = CENTER;
      out[at + row.page] = page;
      out[at + row.ink] = ink;
    }
  }
}
