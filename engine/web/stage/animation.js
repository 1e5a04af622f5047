// Plays a scene's animation graph. A pose depends on the time alone, or in a rig that behaviour steers, on its words.

import { needed } from "../pack.js";
import { blend, loadClip, sample, writeMatrix } from "./keyframes.js";
import { RATE } from "./stage.js";

const ONE = 65536;

/** @typedef {{ node: number, pose: number, part: number, rest: Float32Array }} Bone */
/** @typedef {{ bones: Bone[], words: Int32Array, isStale: boolean }} Rig One that behaviour steers. */

export class Animator {
  /** @param {import("../pack.js").Get} get @param {import("../pack.js").Stored} scene */
  constructor(get, scene) {
    /** @type {import("./keyframes.js").Clip[]} */
    this.clips = (scene.meta.clips || []).map((/** @type {string} */ id) => loadClip(needed(get, id)));
    this.poses = scene.rows("poses");
    /** Which of its rig's words each pose reads, or -1. @type {Int32Array} */
    this.wordOf = scene.has("pose_words") ? scene.array("pose_words") : new Int32Array(this.poses.length).fill(-1);
    /** Those that follow the scene's time. @type {Bone[]} */
    this.bones = [];
    /** By entity. @type {Map<number, Rig>} */
    this.rigs = new Map();
    const rigs = scene.has("bone_rigs") ? scene.array("bone_rigs") : [];
    scene.rows("bones").forEach((bone, row) => (rigs[row] >= 0 ? this.rig(rigs[row]) : this).bones.push(bone));
    this.clocks = new Float32Array(this.poses.length); // Rounded as keys are, to land on them.
    this.weights = Float64Array.from(this.poses, (pose) => pose.weight);
    /** One bone's position, rotation and scale in each pose. */
    this.cells = this.poses.map(() => new Float64Array(10));
    /** For each pose, the last bone that its cell was filled for, counted since the start. */
    this.filled = new Float64Array(this.poses.length);
    this.turn = 0;
  }

  /** @param {number} entity */
  rig(entity) {
    let rig = this.rigs.get(entity);
    if (!rig) {
      const words = new Int32Array(1 + this.wordOf.reduce((most, word) => Math.max(most, word)));
      this.rigs.set(entity, (rig = { bones: [], words, isStale: true }));
    }
    return rig;
  }

  /** The rigs that follow the scene's time. @param {number} steps @param {import("./nodes.js").Nodes} nodes */
  pose(steps, nodes) {
    for (let index = 0; index < this.poses.length; index++) {
      const { clip, offset, speed, loop } = this.poses[index];
      const duration = clip >= 0 && loop ? this.clips[clip].duration : 0;
      const clock = offset + (steps / RATE) * speed;
      this.clocks[index] = duration > 0 ? clock - Math.floor(clock / duration) * duration : clock;
    }
    this.move(this.bones, null, nodes);
  }

  /** @param {number} entity @param {Int32Array} memory @param {number} at @param {number} count */
  steer(entity, memory, at, count) {
    const rig = this.rig(entity);
    for (let word = 0; word < count && word < rig.words.length; word++) {
      if (rig.words[word] !== memory[at + word]) rig.isStale = true;
      rig.words[word] = memory[at + word];
    }
  }

  /** Those whose words have changed: once a frame, not once a step. @param {import("./nodes.js").Nodes} nodes */
  poseSteered(nodes) {
    for (const rig of this.rigs.values()) {
      if (rig.isStale) this.move(rig.bones, rig.words, nodes);
      rig.isStale = false;
    }
  }

  /** @param {Bone[]} bones @param {Int32Array | null} words @param {import("./nodes.js").Nodes} nodes */
  move(bones, words, nodes) {
    for (let index = 0; index < bones.length; index++) {
      const bone = bones[index];
      this.turn++;
      writeMatrix(nodes.locals, 12 * bone.node, this.cellOf(bone.pose, bone, words));
      nodes.touch(bone.node);
    }
  }

  /**
   * A clip that has no weight is not sampled.
   * @param {number} pose @param {Bone} bone @param {Int32Array | null} words @returns {Float64Array}
   */
  cellOf(pose, bone, words) {
    const { clip, inputs } = this.poses[pose];
    const cell = this.cells[pose];
    if (this.filled[pose] === this.turn) return cell;
    if (clip < 0) {
      const weight = words ? words[this.wordOf[pose]] / ONE : this.weights[pose];
      if (weight <= 0 || weight >= 1) return this.cellOf(inputs[weight <= 0 ? 0 : 1], bone, words);
      blend(cell, this.cellOf(inputs[0], bone, words), this.cellOf(inputs[1], bone, words), weight);
    } else {
      if (words) this.clocks[pose] = words[this.wordOf[pose]] / ONE / RATE;
      cell.set(bone.rest);
      const channels = this.clips[clip].channels.get(bone.part);
      for (let at = 0; channels && at < channels.length; at++) sample(cell, channels[at], this.clocks, pose);
    }
    this.filled[pose] = this.turn;
    return cell;
  }

  /**
   * Gives the copies their bones. A steered rig's morph weights are nodes outside it, which are copied here.
   * @param {Map<number, number>} twins The copy of each entity that has been copied. It gains those nodes.
   * @param {import("./nodes.js").Nodes} nodes
   */
  copy(twins, nodes) {
    for (const bone of this.bones.filter((each) => twins.has(each.node))) {
      this.bones.push({ ...bone, node: Number(twins.get(bone.node)) });
    }
    for (const [entity, twin] of [...twins]) {
      for (const bone of this.rigs.has(entity) ? this.rig(entity).bones : []) {
        if (!twins.has(bone.node)) twins.set(bone.node, nodes.addCopy(bone.node, nodes.parents[bone.node]));
        this.rig(twin).bones.push({ ...bone, node: Number(twins.get(bone.node)) });
      }
    }
  }
}
