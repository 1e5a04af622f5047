// What all the passes of one frame share: its views, its lights, where each draw stands, and the blocks that say so.

import { feature } from "../stage/stage.js";
import { Placement } from "./placement.js";
import { CLUSTERS, LIGHT_KINDS, MOST_SUNS } from "./uniforms.js";
import { View, writeColumns } from "./view.js";

export const LAMPS_A_GROUP = 128;

export class Frame {
  /**
   * @param {import("./gpu.js").Gpu} gpu @param {import("../stage/stage.js").Stage} stage @param {any} graph
   * @param {import("../stage/stage.js").Features} features
   */
  constructor(gpu, stage, graph, features) {
    this.gpu = gpu;
    this.stage = stage;
    /** @type {Record<string, import("./inputs.js").Offsets>} */
    this.layouts = graph.layouts;
    this.width = this.height = 0;
    this.placement = new Placement(gpu, stage, graph);
    /** The camera's is the first, and each shadow tile's follows. */
    this.views = [new View()];
    /** The lights that are shown and are not among the first suns. @type {import("../stage/stage.js").Light[]} */
    this.lamps = [];
    /** Whether anything may differ from the last frame. Its views and its placement say what does. */
    this.hasChanged = true;
    /** Whether a light has moved, come or gone. */
    this.hasNewLights = true;
    /** The nodes', when they were last placed. */
    this.stamp = -1;
    /** The emitters', when they were last drawn. */
    this.emitted = -1;
    /** The stage's, when its draws were last listed. */
    this.version = -1;
    this.block = new Float32Array(this.layouts.Frame.size);
    const castsShadows = graph.passes.some((/** @type {any} */ pass) => pass.views === "shadows");
    this.shadows = castsShadows ? new (feature(features, "shadows").Shadows)(this, graph) : null;

    this.viewStride = Math.ceil(this.layouts.View.size / gpu.alignment) * gpu.alignment;
    this.viewBlocks = new Float32Array(this.viewStride * this.views.length);
    this.buffer = gpu.buffer(gpu.gl.UNIFORM_BUFFER, this.block.byteLength);
    this.viewBuffer = gpu.buffer(gpu.gl.UNIFORM_BUFFER, this.viewBlocks.byteLength);
    gpu.bindBlock(gpu.point("Frame"), this.buffer, 0, this.block.byteLength);
    this.viewPoint = gpu.point("View");
  }

  /** @param {number} width @param {number} height @param {import("./batches.js").Batches} batches */
  update(width, height, batches) {
    const { stage, placement } = this;
    const gl = this.gpu.gl;
    stage.emit();
    stage.update();
    if (stage.emitters && stage.emitters.stamp !== this.emitted) {
      this.emitted = stage.emitters.stamp;
      this.stamp = -1;
    }
    const repainted = stage.parameters && batches.follow(stage.parameters);
    if (repainted) this.stamp = -1;
    // Listing the draws anew has every shadow drawn again.
    if (this.version !== stage.version || (repainted && repainted.masks)) placement.list(batches);
    this.version = stage.version;
    const isResized = width !== this.width || height !== this.height;
    // A text or a sprite can change its size while no node moves.
    this.hasChanged =
      placement.isNew || this.stamp !== stage.nodes.stamp || isResized || placement.occupants.length > 0;
    if (!this.hasChanged) return;
    this.stamp = stage.nodes.stamp;
    this.width = width;
    this.height = height;
    placement.update();
    this.views[0].fromCamera(stage.camera, stage.lens, width / height, placement.bounds);
    placement.chooseCommands(this.views[0], height, isResized || this.views[0].hasChanged);
    for (let index = 0; index < stage.lights.length; index++) {
      if (stage.nodes.moved.has(stage.lights[index].node)) this.hasNewLights = true;
    }
    if (placement.isNew) this.hasNewLights = true;
    if (this.hasNewLights) this.writeLights();
    this.writeCamera();
    if (this.shadows) this.shadows.update();
    gl.bindBuffer(gl.UNIFORM_BUFFER, this.buffer);
    gl.bufferSubData(gl.UNIFORM_BUFFER, 0, this.block);
    for (let number = 0; number < this.views.length; number++) {
      const at = number * this.viewStride + this.layouts.View.world_to_clip;
      writeColumns(this.viewBlocks, at, this.views[number].matrix);
    }
    gl.bindBuffer(gl.UNIFORM_BUFFER, this.viewBuffer);
    gl.bufferSubData(gl.UNIFORM_BUFFER, 0, this.viewBlocks);
  }

  /** When it has been drawn. */
  settle() {
    this.placement.settle();
    this.hasNewLights = false;
    for (let number = 0; number < this.views.length; number++) this.views[number].hasChanged = false;
  }

  /** @param {number} number */
  bindView(number) {
    const size = 4 * this.viewStride;
    this.gpu.bindBlock(this.viewPoint, this.viewBuffer, number * size, size);
  }

  writeLights() {
    const { block, lamps } = this;
    const FRAME = this.layouts.Frame;
    const { lights, nodes } = this.stage;
    block.fill(0, FRAME.sun_color, FRAME.sun_color + 4 * MOST_SUNS);
    for (let at = FRAME.sun_direction; at < FRAME.sun_direction + 4 * MOST_SUNS; at += 4) {
      block[at + 1] = 1;
      block[at + 3] = -1;
    }
    let suns = 0;
    let others = 0;
    for (let index = 0; index < lights.length; index++) {
      const light = lights[index];
      if (!nodes.shown[light.node]) continue;
      if (light.kind !== LIGHT_KINDS.directional || suns === MOST_SUNS) lamps[others++] = light;
      else {
        for (let axis = 0; axis < 3; axis++) block[FRAME.sun_direction + 4 * suns + axis] = -light.way[axis];
        block[FRAME.sun_direction + 4 * suns + 3] = light.shadow;
        block.set(light.color, FRAME.sun_color + 4 * suns++);
      }
    }
    if (lamps.length > others) lamps.length = others;
  }

  writeCamera() {
    const { block } = this;
    const FRAME = this.layouts.Frame;
    const camera = this.views[0];
    writeColumns(block, FRAME.view, camera.view);
    writeColumns(block, FRAME.projection, camera.projection);
    block.set(camera.eye, FRAME.eye);
    block[FRAME.screen] = this.width;
    block[FRAME.screen + 1] = this.height;
    // Slices grow with distance, as what a pixel covers does.
    block[FRAME.slicing] = CLUSTERS[2] / Math.log2(Math.max(camera.far / camera.near, 1.001));
    block[FRAME.slicing + 1] = -block[FRAME.slicing] * Math.log2(camera.near);
    block[FRAME.slicing + 2] = Math.max(1, Math.ceil(this.lamps.length / LAMPS_A_GROUP));
    block[FRAME.slicing + 3] = this.lamps.length;
  }
}
