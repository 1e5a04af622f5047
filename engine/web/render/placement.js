// Where each draw that is shown stands in the world. Only what has moved is measured again, and sent to the GPU.

import { copy, isMirrored, widen } from "../stage/affine.js";
import { IndexSet } from "../stage/index_set.js";
import { RowTexture } from "./growing.js";
import { Skins } from "./skins.js";

const NONE = -1;
const box = new Float64Array(6);

export class Placement {
  /** @param {import("./gpu.js").Gpu} gpu @param {import("../stage/stage.js").Stage} stage @param {any} graph */
  constructor(gpu, stage, graph) {
    /** An instance's. @type {import("./inputs.js").Offsets} */
    this.row = graph.layouts.Instance;
    this.stage = stage;
    this.skins = new Skins(gpu, stage);
    this.count = 0;
    /** @type {import("./batches.js").Batch[]} */
    this.batches = [];
    this.nodes = new Int32Array(0);
    /** An entity's draws are its first, and then the next of each. Skinned ones follow their joints instead. */
    this.firsts = new Int32Array(0);
    this.nexts = new Int32Array(0);
    this.transforms = new RowTexture(gpu, "transforms", false, 3 << graph.transform_bits);
    /** An instance for each. */
    this.words = new Uint32Array(0);
    /** A centre and a radius. */
    this.spheres = new Float32Array(0);
    /** No less than the most that each stretches anything, even with shear. */
    this.scales = new Float32Array(0);
    this.mirrored = new Uint8Array(0);
    /** The command that each belongs to in this frame. */
    this.commands = new Int32Array(0);
    /** A low corner and a high one around each, around them all, and around those and the `occupants`. */
    this.boxes = new Float64Array(0);
    this.extent = new Float64Array(6);
    this.bounds = new Float64Array(6);
    /**
     * What else stands in the world, and so in `bounds`, to which the camera's depth is fitted before any pass runs.
     * @type {{ widen(bounds: Float64Array): void }[]}
     */
    this.occupants = [];
    /** Those that look different in this frame: they have moved, bent or changed their LOD. */
    this.changed = new IndexSet();
    /** Whether they were listed anew for this frame, so that nothing kept by their numbers holds. */
    this.isNew = true;
  }

  /** Lists the draws anew, after any has come, gone or hidden. @param {import("./batches.js").Batches} batches */
  list(batches) {
    const { draws, nodes } = this.stage;
    if (draws.length > this.nodes.length) this.reserve(Math.max(draws.length, 2 * this.nodes.length));
    this.skins.clear();
    if (this.firsts.length < nodes.count) this.firsts = new Int32Array(nodes.parents.length);
    this.firsts.fill(NONE);
    this.count = 0;
    this.isNew = true;
    for (let index = 0; index < draws.length; index++) {
      const draw = draws[index];
      const batch = batches.batches.get(batches.pairOf(draw.mesh, draw.material));
      if (!batch || !nodes.shown[draw.node]) continue;
      const joints = batch.mesh.joints ? this.skins.add(draw, batch.mesh.joints, this.count) : 0;
      if (!batch.mesh.skin) {
        this.nexts[this.count] = this.firsts[draw.node];
        this.firsts[draw.node] = this.count;
      }
      this.changed.add(this.count);
      this.batches[this.count] = batch;
      this.nodes[this.count] = draw.node;
      const at = this.row.size * this.count;
      this.words[at + this.row.draw] = this.count++;
      this.words[at + this.row.joints] = joints;
      this.words[at + this.row.material] = batches.places[draw.material].row << 16;
    }
  }

  /** @param {number} count */
  reserve(count) {
    this.nodes = new Int32Array(count);
    this.nexts = new Int32Array(count);
    this.boxes = new Float64Array(6 * count);
    this.transforms.reserve(12 * count);
    this.words = new Uint32Array(this.row.size * count);
    this.spheres = new Float32Array(4 * count);
    this.scales = new Float32Array(count);
    this.mirrored = new Uint8Array(count);
    this.commands = new Int32Array(count);
  }

  update() {
    const { changed, firsts, nexts, bounds } = this;
    const { moved } = this.stage.nodes;
    for (let at = 0; at < moved.count; at++) {
      if (moved.items[at] >= firsts.length) continue; // It is newer than the list, and draws nothing.
      for (let index = firsts[moved.items[at]]; index !== NONE; index = nexts[index]) changed.add(index);
    }
    this.skins.update(changed, this.isNew);
    let mayShrink = this.isNew;
    for (let at = 0; at < changed.count; at++) {
      this.place(changed.items[at]);
      if (this.keepBox(changed.items[at])) mayShrink = true;
    }
    this.transforms.uploadMarked();
    if (mayShrink) this.fitExtent();
    bounds.set(this.extent);
    for (let index = 0; index < this.occupants.length; index++) this.occupants[index].widen(bounds);
    if (!(bounds[0] <= bounds[3])) bounds.fill(0);
  }

  /** When a frame has been drawn. */
  settle() {
    this.changed.clear();
    this.stage.nodes.moved.clear();
    this.isNew = false;
  }

  /** It leaves what is around the draw in `box`. @param {number} index */
  place(index) {
    const { mesh } = this.batches[index];
    const matrices = this.transforms.data;
    box[0] = box[1] = box[2] = Infinity;
    box[3] = box[4] = box[5] = -Infinity;
    if (mesh.skin) this.placeSkinned(index, mesh.skin);
    else {
      copy(matrices, 12 * index, this.stage.nodes.worlds, 12 * this.nodes[index]);
      this.mirrored[index] = isMirrored(matrices, 12 * index) ? 1 : 0;
      widen(box, matrices, 12 * index, mesh.box);
    }
    this.measure(index);
    this.transforms.mark(12 * index, 12);
  }

  /** Takes `box` as a draw's, and says whether it has drawn back from the edge of them all. @param {number} index */
  keepBox(index) {
    const { boxes, extent } = this;
    let hasLeftEdge = false;
    for (let side = 0, at = 6 * index; side < 6; side++, at++) {
      if (side < 3 ? box[side] <= extent[side] : box[side] >= extent[side]) extent[side] = box[side];
      else if (boxes[at] === extent[side]) hasLeftEdge = true;
      boxes[at] = box[side];
    }
    return hasLeftEdge;
  }

  fitExtent() {
    const { boxes, extent } = this;
    extent.fill(Infinity, 0, 3).fill(-Infinity, 3);
    for (let at = 0; at < 6 * this.count; at += 6) {
      for (let axis = 0; axis < 3; axis++) {
        if (boxes[at + axis] < extent[axis]) extent[axis] = boxes[at + axis];
        if (boxes[at + axis + 3] > extent[axis + 3]) extent[axis + 3] = boxes[at + axis + 3];
      }
    }
  }

  /**
   * glTF ignores a skinned node's own transform. Its main joint tells its size and place.
   * @param {number} index @param {import("./skins.js").Influence} skin
   */
  placeSkinned(index, { heaviest, boxes }) {
    const joints = this.skins.texture.data;
    const first = this.words[this.row.size * index + this.row.joints];
    copy(this.transforms.data, 12 * index, joints, 12 * (first + heaviest));
    this.mirrored[index] = 0;
    for (let joint = 0; joint < boxes.length; joint++) {
      const reach = boxes[joint];
      if (reach) widen(box, joints, 12 * (first + joint), reach);
    }
  }

  /** @param {number} index */
  measure(index) {
    const { box: own, radius } = this.batches[index].mesh;
    const m = this.transforms.data;
    const at = 12 * index;
    let most = 0;
    for (let i = 0; i < 3; i++) {
      const row = at + 4 * i;
      this.spheres[4 * index + i] = m[row] * own[0] + m[row + 1] * own[1] + m[row + 2] * own[2] + m[row + 3];
      let sum = 0;
      for (let j = at; j < at + 3; j++)
        sum += Math.abs(m[at + i] * m[j] + m[at + 4 + i] * m[j + 4] + m[at + 8 + i] * m[j + 8]);
      if (sum > most) most = sum;
    }
    this.scales[index] = Math.sqrt(most);
    this.spheres[4 * index + 3] = radius * this.scales[index];
  }

  /**
   * Gives each the coarsest LOD whose error is under a pixel.
   * @param {import("./view.js").View} camera @param {number} height
   * @param {boolean} isAnew Whether the camera or the height has changed.
   */
  chooseCommands({ eye, projection }, height, isAnew) {
    const { spheres, changed } = this;
    const pixels = (projection[5] * height) / 2;
    for (let next = 0, count = isAnew ? this.count : changed.count; next < count; next++) {
      const index = isAnew ? next : changed.items[next];
      const at = 4 * index;
      const { mesh, command } = this.batches[index];
      let lod = 0;
      if (mesh.lods.length > 1) {
        const x = spheres[at] - eye[0];
        const y = spheres[at + 1] - eye[1];
        const z = spheres[at + 2] - eye[2];
        const gap = eye[3] ? Math.sqrt(x * x + y * y + z * z) - spheres[at + 3] : 1;
        const allowed = gap / Math.max(this.scales[index] * pixels, 1e-30);
        while (lod + 1 < mesh.lods.length && mesh.lods[lod + 1].error < allowed) lod++;
      }
      const chosen = command + this.mirrored[index] * mesh.lods.length + lod;
      if (chosen !== this.commands[index]) changed.add(index);
      this.commands[index] = chosen;
    }
  }

  /** A skinned mesh may be anywhere that its joints take it. @param {number} index @param {Float64Array} planes */
  isInside(index, planes) {
    const { boxes } = this;
    const low = 6 * index;
    for (let at = 0; at < planes.length; at += 4) {
      // The corner that is furthest inside.
      const x = boxes[planes[at] < 0 ? low : low + 3];
      const y = boxes[planes[at + 1] < 0 ? low + 1 : low + 4];
      const z = boxes[planes[at + 2] < 0 ? low + 2 : low + 5];
      const gap = planes[at] * x + planes[at + 1] * y + planes[at + 2] * z + planes[at + 3];
      if (gap < 0) return this.batches[index].mesh.skin !== null;
    }
    return true;
  }
}
