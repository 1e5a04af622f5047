// A compiled scene, running. It needs no GPU, and no mesh or texture.

import { needed } from "../pack.js";
import { copy } from "./affine.js";
import { Nodes, ROOT } from "./nodes.js";

export const RATE = 60;

/** @typedef {Record<string, any>} Features The exports of each optional module, by its key. */
/**
 * @typedef {object} Draw
 * @property {number} node
 * @property {number} mesh
 * @property {number} material
 * @property {number} joints Its first row of the scene's joints, if its mesh is skinned.
 * @property {number[]} jointNodes The entity that stands for each of those rows.
 */
/**
 * @typedef {object} Light
 * @property {number} node
 * @property {number} kind
 * @property {Float32Array} direction
 * @property {Float32Array} color
 * @property {number} range
 * @property {Float32Array} cone
 * @property {number} shadow
 * @property {Float32Array} position In the world.
 * @property {Float32Array} way Its direction in the world.
 */
/** @typedef {Record<"fov" | "height" | "near" | "far" | "min_aspect", number | null>} Lens */

export class Stage {
  /** @param {import("../pack.js").Get} get @param {string} sceneName @param {Features} features */
  constructor(get, sceneName, features = {}) {
    const scene = needed(get, `scene/${sceneName}`);
    this.fresh = () => new Stage(get, sceneName, features);
    this.scene = scene;
    this.steps = 0;
    /** What fills the `{id}` placeholders of texts. @type {Record<string, string>} */
    this.variables = {};
    /** What paints over all its sprites. @type {import("../systems/interface.js").Presenter | null} */
    this.interface = null;
    this.nodes = new Nodes(scene.rows("nodes"));
    /** It rises whenever a node comes, goes, hides or shows. */
    this.version = 0;
    /** By the row of each node that has a sprite or a text. @type {Map<number, number>} */
    this.frameCounts = new Map((scene.has("sprites") ? scene.rows("sprites") : []).map((s) => [s.node, s.frames]));
    /** @type {{ node: number, inverse_bind: Float32Array }[]} */
    this.joints = scene.has("joints") ? scene.rows("joints") : [];
    const jointNodes = this.joints.map((joint) => joint.node);
    /** @type {Draw[]} */
    this.draws = scene.rows("draws").map((draw) => ({ ...draw, jointNodes }));
    /** @type {Light[]} */
    this.lights = scene.rows("lights").map((light) => lightOn(light, light.node, light.shadow));
    /** @type {Lens} */
    this.lens = scene.meta.camera;
    /** @type {number} */
    this.eye = scene.meta.camera.node;
    this.camera = new Float32Array(12);
    /** Of each sprite or text whose colour has been set, by entity. @type {Map<number, number[]>} */
    this.colors = new Map();
    /** @type {import("./materials.js").Parameters | null} */
    this.parameters = scene.has("parameters") ? new (feature(features, "materials").Parameters)(get, scene) : null;
    this.animator = scene.has("bones") ? new (feature(features, "animation").Animator)(get, scene) : null;
    /** @type {import("./emitters.js").Emitters | null} */
    this.emitters = scene.has("emitters") ? new (feature(features, "emitters").Emitters)(scene) : null;
    this.animate();
  }

  /** Becomes as it was at its start. A renderer goes on drawing it. */
  restart() {
    Object.assign(this, this.fresh(), { version: this.version + 1 });
  }

  step() {
    this.emit();
    this.steps++;
    this.animate();
    this.emit();
  }

  /** Gives off the particles that are due. The first call makes up those of streams that ran before the start. */
  emit() {
    if (this.emitters) this.emitters.stream(this);
  }

  /** @param {number} entity @param {ArrayLike<number>} matrix Three rows of four, in its parent's space. */
  move(entity, matrix) {
    copy(this.nodes.locals, 12 * this.nodes.checked(entity), matrix, 0);
    this.nodes.touch(entity);
  }

  /** With all that stands in it. It goes on moving, and gives no light. @param {number} entity */
  hide(entity, hidden = true) {
    const nodes = this.nodes;
    if (nodes.hidden[nodes.checked(entity)] === Number(hidden)) return;
    nodes.hidden[entity] = Number(hidden);
    nodes.touch(entity);
    this.version++;
  }

  /** For its sprite or text. Frames wrap around. @param {number} entity @param {number} frame @param {number} alpha */
  paint(entity, frame, alpha) {
    const { nodes } = this;
    const count = this.frameCounts.get(nodes.origins[nodes.checked(entity)]) || 1;
    nodes.frames[entity] = ((frame % count) + count) % count;
    nodes.alphas[entity] = Math.min(Math.max(alpha, 0), 1);
  }

  /**
   * Of the light on a node.
   * @param {number} entity @param {number[]} color Times its intensity. @param {number} range 0 is no limit.
   */
  light(entity, color, range) {
    for (const light of this.lights) {
      if (light.node !== entity) continue;
      light.color = Float32Array.from(color);
      light.range = range;
      // A renderer writes a light anew when its node has moved.
      this.nodes.touch(entity);
      this.nodes.moved.add(entity);
    }
  }

  /** @param {number} entity @param {number} parent */
  attach(entity, parent) {
    this.nodes.attach(this.nodes.checked(entity), parent);
    this.version++;
  }

  /**
   * Copies a node and all that stands in it. The copy is shown even if the original is hidden.
   * @param {number} original @param {number | null} [parent]
   */
  spawn(original, parent) {
    return Number(this.spawnTwins(original, parent).get(original));
  }

  /**
   * As `spawn`, and gives the copy of each entity that was copied.
   * @param {number} original @param {number | null} [parent]
   */
  spawnTwins(original, parent) {
    const nodes = this.nodes;
    const home = typeof parent === "number" && parent !== ROOT ? nodes.checked(parent) : ROOT;
    /** @type {Map<number, number>} */
    const twins = new Map();
    const twin = (/** @type {number} */ entity) => (twins.has(entity) ? Number(twins.get(entity)) : entity);
    for (const entity of nodes.subtree(original)) {
      twins.set(entity, nodes.addCopy(entity, entity === original ? home : twin(nodes.parents[entity])));
    }
    nodes.hidden[twin(original)] = 0;
    if (this.animator) this.animator.copy(twins, nodes);
    if (this.emitters) this.emitters.copy(twins);
    const materials = this.parameters ? this.parameters.copied(twins) : new Map();
    const rigs = new Map();
    for (const draw of this.draws.filter((each) => twins.has(each.node))) {
      if (!rigs.has(draw.jointNodes)) rigs.set(draw.jointNodes, draw.jointNodes.map(twin));
      const material = materials.get(draw.material) || draw.material;
      this.draws.push({ ...draw, node: twin(draw.node), material, jointNodes: rigs.get(draw.jointNodes) });
    }
    for (const light of this.lights.filter((each) => twins.has(each.node))) {
      this.lights.push(lightOn(light, twin(light.node), -1)); // The compiler has given out every tile of the atlas.
    }
    this.version++;
    return twins;
  }

  /** Brings the nodes' world matrices, the camera and the lights up to date. A renderer calls it as a frame starts. */
  update() {
    if (this.animator) this.animator.poseSteered(this.nodes);
    if (!this.nodes.update()) return;
    const worlds = this.nodes.worlds;
    copy(this.camera, 0, worlds, 12 * this.eye);
    for (let index = 0; index < this.lights.length; index++) place(this.lights[index], worlds);
  }

  animate() {
    if (this.animator) this.animator.pose(this.steps, this.nodes);
  }
}

/** An optional module that a scene cannot do without. @param {Features} features @param {string} key */
export function feature(features, key) {
  if (!features[key]) throw new Error(`this player was built without its \`${key}\` feature, which the scene needs`);
  return features[key];
}

/** @param {any} light @param {number} node @param {number} shadow @returns {Light} */
function lightOn({ kind, direction, color, range, cone }, node, shadow) {
  const [position, way] = [new Float32Array(3), new Float32Array(3)];
  return { node, kind, direction, color, range, cone, shadow, position, way };
}

/** @param {Light} light @param {Float32Array} worlds */
function place({ node, direction, position, way }, worlds) {
  for (let axis = 0, at = 12 * node; axis < 3; axis++, at += 4) {
    way[axis] = worlds[at] * direction[0] + worlds[at + 1] * direction[1] + worlds[at + 2] * direction[2];
    position[axis] = worlds[at + 3];
  }
  const length = Math.sqrt(way[0] * way[0] + way[1] * way[1] + way[2] * way[2]);
  for (let axis = 0; axis < 3; axis++) way[axis] = length > 0 ? way[axis] / length : direction[axis];
}
