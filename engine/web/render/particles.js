// Draws all the particles that cover, or all those that add light, as instances of one quad.

import { STATE } from "./gpu.js";
import { Instances, farToNear } from "./quads.js";

/** @type {Record<string, import("./context.js").Op>} */
export const ops = {
  draw_particles(context, pass) {
    const { frame, stage } = context;
    const row = frame.layouts.Particle;
    const instances = new Instances(context, pass, context.graph.streams.particles);
    const state = STATE.blend | STATE.depthTest | STATE.orEqual | (pass.adds ? STATE.additive : 0);
    /** @type {import("../stage/emitters.js").Puff[]} */
    const shown = [];
    return () => {
      const { emitters, nodes } = stage;
      if (!emitters) return;
      const view = frame.views[0].view;
      let count = (shown.length = 0);
      for (const puff of emitters.puffs) {
        const { node, adds } = puff.emitter;
        if (Boolean(adds) !== pass.adds || !(puff.matrix || nodes.shown[node])) continue;
        const matrix = puff.matrix || nodes.worlds;
        const at = puff.matrix ? 0 : 12 * node;
        puff.depth = view[8] * matrix[at + 3] + view[9] * matrix[at + 7] + view[10] * matrix[at + 11];
        puff.rank = shown.push(puff);
        count += puff.count;
      }
      if (!pass.adds) shown.sort(farToNear);
      instances.rows.reserve(row.size * count);
      let at = 0;
      for (const puff of shown) at = emitters.write(stage, puff, instances.rows.floats, at, row);
      instances.rows.upload(at);
      instances.draw(count, state);
    };
  },
};
