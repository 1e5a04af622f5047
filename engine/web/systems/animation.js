// Hands each rig that behaviour steers the times and weights that the VM has worked out for it.

export class Presenter {
  /** @param {import("../logic/directing.js").Director} director @param {{ rigs: number[][] }} meta */
  constructor(director, meta) {
    this.director = director;
    this.rigs = meta.rigs;
  }

  apply() {
    const { entities, session, stage } = this.director;
    for (let index = 0; index < this.rigs.length; index++) {
      const rig = this.rigs[index];
      const entity = entities.get(rig[0]);
      if (entity !== undefined && stage.animator) stage.animator.steer(entity, session.memory, rig[1], rig[2]);
    }
  }
}
