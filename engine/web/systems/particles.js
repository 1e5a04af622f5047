// Sets off the bursts that a step has asked for, and switches streams. It mirrors engine/runtime/systems/particles.py.

import { ONE } from "../logic/vm.js";

const BURST_WORDS = 6;

export class Presenter {
  /**
   * @param {import("../logic/directing.js").Director} director
   * @param {{ tally: number, bursts: number, emitters: number[], switch: number | null }} meta
   */
  constructor(director, meta) {
    this.director = director;
    this.meta = meta;
    this.emitters = new Set(meta.emitters);
    /** By actor, as the stage has them. @type {Map<number, number>} */
    this.switches = new Map();
    /** The step whose bursts were last set off. */
    this.taken = -1;
  }

  apply() {
    const { stage, session, entities } = this.director;
    const { memory } = session;
    const { tally, bursts, emitters, switch: field } = this.meta;
    if (!stage.emitters) return;
    for (let index = 0; field && index < emitters.length; index++) {
      const actor = emitters[index];
      const at = actor + field;
      const entity = entities.get(actor);
      if (entity === undefined || memory[at] === this.switches.get(actor)) continue;
      this.switches.set(actor, memory[at]);
      stage.emitters.on(entity).emitting = memory[at];
    }
    if (memory[tally] === this.taken) return;
    this.taken = memory[tally];
    for (let at = bursts; at < bursts + BURST_WORDS * memory[tally + 1]; at += BURST_WORDS) {
      const entity = entities.get(memory[at]);
      if (entity === undefined || !this.emitters.has(memory[at])) continue;
      const point = [3, 4, 5].map((word) => memory[at + word] / ONE);
      const count = memory[at + 1] === -1 ? null : memory[at + 1];
      stage.emitters.burst(stage, entity, count, point, !memory[at + 2]);
    }
  }
}
