// A scene's materials and meshes on the GPU. A batch is the draws that differ only in their transforms and in
// their rows of one table of materials.

import { needed } from "../pack.js";
import { STATE } from "./gpu.js";
import { Mesh } from "./mesh.js";
import { GREY } from "./textures.js";

/** The steps of a material that tell a normal map from other textures. */
export const SHADE = { TEXTURE: 1, UNPACK: 5 };
const FLAT = [128, 128, 255, 128]; // For a split normal map too.

/** @typedef {{ materials: number[], columns: number[], rows: number }} Table */
/** @typedef {{ meta: any, start: number, words: number, bindings: import("./gpu.js").Binding[] }} Material */
/**
 * @typedef {object} Batch
 * @property {string} key What a pass lists its program by.
 * @property {Material} material
 * @property {Mesh} mesh
 * @property {boolean} isSorted Whether it is drawn far to near, after all that is opaque.
 * @property {number} state
 * @property {number} command Its first. It has one for each LOD, and then as many for its mirror images.
 */
/** @typedef {{ batch: Batch, lod: number, state: number }} Command */

export class Batches {
  /**
   * @param {import("./gpu.js").Gpu} gpu @param {import("../pack.js").Get} get
   * @param {import("../pack.js").Stored} scene
   * @param {any} graph @param {import("./textures.js").Textures} textures
   */
  constructor(gpu, get, scene, graph, textures) {
    this.gpu = gpu;
    this.get = get;
    this.scene = scene;
    this.streams = graph.streams;
    const MATERIAL = graph.layouts.Material;
    /** @type {string[]} */
    const keys = [].concat(...graph.passes.map((/** @type {any} */ pass) => Object.keys(pass.variants || {})));
    this.ranks = new Map([...new Set(keys)].map((key, rank) => [key, rank]));
    /** @type {(Mesh | undefined)[]} */
    this.meshes = [];
    /** By mesh and table, for the meshes that have arrived. @type {Map<number, Batch>} */
    this.batches = new Map();
    /** In the order that they are drawn. @type {Command[]} */
    this.commands = [];

    /** @type {import("../pack.js").Stored[]} */
    const materials = scene.meta.materials.map((/** @type {string} */ id) => needed(get, id));
    /** @type {Table[]} */
    const tables = graph.tables;
    /** The table of each material, and its row there. @type {{ table: number, row: number }[]} */
    const places = [];
    this.places = places;
    tables.forEach((each, table) => each.materials.forEach((number, row) => (places[number] = { table, row })));
    const parameters = scene.has("parameters") ? scene.rows("parameters") : [];
    const copies = new Map(parameters.map((each) => [each.material, each.copies]));
    /** Each mesh and table that are drawn together, as `pairOf` numbers them. @type {Set<number>} */
    this.pairs = new Set();
    this.tables = tables;
    for (const { mesh, material } of scene.rows("draws")) {
      for (let copy = copies.get(material) || 0; copy >= 0; copy--) this.pairs.add(this.pairOf(mesh, material + copy));
    }
    let end = 0;
    /** One for each table. @type {Material[]} */
    this.materials = tables.map(({ materials: [first], columns, rows }) => {
      const stored = materials[first];
      const [start, words] = [end, MATERIAL.size + stored.array("parameters").length + 4 * columns.length * rows];
      end += Math.ceil(words / gpu.alignment) * gpu.alignment;
      return { meta: stored.meta, start, words, bindings: bindingsOf(stored.meta, textures, graph.anisotropy) };
    });
    const blocks = new Float32Array(end || MATERIAL.size);
    this.materials.forEach(({ meta, start }, number) => {
      blocks[start + MATERIAL.cutoff] = meta.cutoff;
      blocks[start + MATERIAL.one_sided] = Number(!meta.double_sided);
      blocks.set(parametersOf(tables[number], materials), start + MATERIAL.size);
    });
    this.words = blocks;
    this.blocks = gpu.buffer(gpu.gl.UNIFORM_BUFFER, blocks);
    this.headWords = MATERIAL.size;
    /** The stage's parameters, and their version, when they were last sent. @type {object | null} */
    this.followed = null;
    this.version = -1;
    this.point = gpu.point("Material");
    this.refresh();
  }

  /** Takes in the meshes that have arrived. */
  refresh() {
    this.meshes = this.scene.meta.meshes.map((/** @type {string} */ id, /** @type {number} */ number) => {
      const stored = !this.meshes[number] && this.get(id);
      return stored ? new Mesh(this.gpu, stored, this.streams) : this.meshes[number];
    });
    const { batches, tables } = this;
    for (const pair of this.pairs) {
      const mesh = this.meshes[Math.floor(pair / tables.length)];
      if (mesh) batches.set(pair, this.batchOf(pair % tables.length, mesh));
    }
    const rank = (/** @type {Batch} */ batch) => Number(this.ranks.get(batch.key));
    this.commands = [];
    for (const [, batch] of [...batches].sort((a, b) => rank(a[1]) - rank(b[1]) || a[0] - b[0])) {
      batch.command = this.commands.length;
      for (const state of [batch.state, batch.state | STATE.clockwise]) {
        this.commands.push(...batch.mesh.lods.map((_, lod) => ({ batch, lod, state })));
      }
    }
  }

  /** @param {number} mesh @param {number} material */
  pairOf(mesh, material) {
    return mesh * this.tables.length + this.places[material].table;
  }

  /**
   * Sends the parameters that behaviour has changed, in one write.
   * @param {import("../stage/materials.js").Parameters} parameters
   * @returns {{ masks: boolean } | null} Null if there were none. `masks` cut holes in their shadows.
   */
  follow(parameters) {
    const since = parameters === this.followed ? this.version : -1;
    if (since === parameters.version) return null;
    const { words } = this;
    let [first, end, masks] = [words.length, 0, false];
    for (const [material, { numbers, version }] of parameters.values) {
      if (version <= since) continue;
      const { table, row } = this.places[material];
      const [{ columns }, { start, meta }] = [this.tables[table], this.materials[table]];
      const at = start + this.headWords + (columns.length ? numbers.length + 4 * columns.length * row : 0);
      if (!columns.length) words.set(numbers, at);
      columns.forEach((column, place) => words.set(numbers.subarray(4 * column, 4 * column + 4), at + 4 * place));
      [first, end] = [Math.min(first, at), Math.max(end, at + (4 * columns.length || numbers.length))];
      masks = masks || meta.alpha === "mask";
    }
    const { gl } = this.gpu;
    gl.bindBuffer(gl.UNIFORM_BUFFER, this.blocks);
    gl.bufferSubData(gl.UNIFORM_BUFFER, 4 * first, words, first, end - first);
    [this.followed, this.version] = [parameters, parameters.version];
    return { masks };
  }

  /** @param {number} number A table's. @param {Mesh} mesh @returns {Batch} */
  batchOf(number, mesh) {
    const material = this.materials[number];
    const isBlended = material.meta.alpha === "blend";
    const isSorted = isBlended || mesh.mode !== this.gpu.gl.TRIANGLES;
    const isSolid = !isSorted || material.meta.solid;
    const depth = STATE.depthTest | (isSorted ? STATE.orEqual : 0) | (isSolid ? STATE.depthWrite : 0);
    const state = depth | (material.meta.double_sided ? 0 : STATE.cull) | (isBlended ? STATE.blend : 0);
    return { key: `${number} ${mesh.format}`, material, mesh, isSorted, state, command: 0 };
  }

  /** @param {Material} material */
  bind({ start, words, bindings }) {
    this.gpu.bindBlock(this.point, this.blocks, 4 * start, 4 * words);
    this.gpu.bind(bindings);
  }
}

/**
 * Those of its first material, and then a row of the ones that differ for each material.
 * @param {Table} table @param {import("../pack.js").Stored[]} materials
 */
function parametersOf(table, materials) {
  const members = table.materials.map((number) => materials[number].array("parameters"));
  const numbers = [...members[0]];
  for (const own of members) for (const at of table.columns) numbers.push(...own.subarray(4 * at, 4 * at + 4));
  return numbers;
}

/**
 * @param {{ samplers: import("./textures.js").Use[], steps: number[][] }} meta A material's.
 * @param {import("./textures.js").Textures} textures @param {number} anisotropy
 */
function bindingsOf({ samplers, steps }, textures, anisotropy) {
  const unpacked = steps.filter(([op]) => op === SHADE.UNPACK).map(([, input]) => steps[input]);
  return samplers.map((use, slot) => {
    const isNormalMap = unpacked.some(([op, operand]) => op === SHADE.TEXTURE && operand === slot);
    return textures.binding(`texture${slot}`, { ...use, anisotropy }, isNormalMap ? FLAT : GREY);
  });
}
