// A WebGL2 context, the objects that one renderer has made on it, and the state that it last set.

/** Bits of `setState`. Blending is source over destination, by the source's straight alpha, unless it is `additive`. */
export const STATE = { cull: 1, clockwise: 2, depthTest: 4, depthWrite: 8, orEqual: 16, blend: 32, additive: 64 };

/**
 * @typedef {"Buffer" | "Texture" | "Renderbuffer" | "Framebuffer" | "Sampler" | "Shader" | "Program"
 *   | "VertexArray"} Kind
 */
/**
 * @typedef {{ wrap?: string[], magnify?: string, minify?: string, compare?: boolean, anisotropy?: number }} Sampling
 */
/** @typedef {{ slot: number, target: number, texture: WebGLTexture | null, sampler: WebGLSampler }} Binding */
/** @typedef {{ object: WebGLProgram, samplers: { name: string, slot: number, unit: number }[] }} Program */

const UNITS = 32; // All that WebGL2 promises. Unit 0 is kept for uploads.
const FARTHEST = Float32Array.of(1);

export class Gpu {
  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    /** `draws` and `triangles` are of the last frame. */
    this.stats = { draws: 0, triangles: 0, bytes: 0 };
    /** @type {Map<object, { kind: Kind, bytes: number }>} */
    this.held = new Map();
    /** @type {Map<string, WebGLSampler>} */
    this.samplers = new Map();
    /** The names of samplers, and what was last bound to each. A name's place here is its slot. @type {string[]} */
    this.slots = [];
    /** @type {(Binding | null)[]} */
    this.bindings = [];
    /** The names of uniform blocks, by binding point, and what each point has. @type {string[]} */
    this.points = [];
    /** @type {{ buffer: WebGLBuffer | null, offset: number }[]} */
    this.blocks = [];
    /** By unit. @type {(WebGLTexture | null)[]} */
    this.boundTextures = new Array(UNITS).fill(null);
    /** @type {(WebGLSampler | null)[]} */
    this.boundSamplers = new Array(UNITS).fill(null);
    this.activeUnit = -1;
    /** @type {Program | null} */
    this.program = null;
    this.state = -1;
    /** In words, of where a uniform block may start. */
    this.alignment = gl.getParameter(gl.UNIFORM_BUFFER_OFFSET_ALIGNMENT) / 4 || 64;
    // Flat values are an instance's, so any corner will do. A browser offers this where the last corner is slow.
    const provoking = gl.getExtension("WEBGL_provoking_vertex");
    if (provoking) provoking.provokingVertexWEBGL(provoking.FIRST_VERTEX_CONVENTION_WEBGL);
    gl.disable(gl.DITHER);
  }

  /** @param {Kind} kind @param {number} [type] Of a shader. @returns {any} */
  make(kind, bytes = 0, type = undefined) {
    const made = /** @type {any} */ (this.gl)[`create${kind}`](type);
    if (made) {
      this.held.set(made, { kind, bytes });
      this.stats.bytes += bytes;
    }
    return made;
  }

  /** @param {object | null} object */
  drop(object) {
    const held = object && this.held.get(object);
    if (!held) return;
    /** @type {any} */ (this.gl)[`delete${held.kind}`](object);
    this.held.delete(object);
    this.stats.bytes -= held.bytes;
  }

  dispose() {
    this.gl.useProgram(null); // One that is in use would outlive its deletion.
    for (const object of [...this.held.keys()].reverse()) this.drop(object);
  }

  /** It is left bound. @param {number} target @param {ArrayBufferView | number} data Or a size, to be written later. */
  buffer(target, data) {
    const gl = this.gl;
    const buffer = this.make("Buffer", typeof data === "number" ? data : data.byteLength);
    gl.bindBuffer(target, buffer);
    if (typeof data === "number") gl.bufferData(target, data, gl.DYNAMIC_DRAW);
    else gl.bufferData(target, data, gl.STATIC_DRAW);
    return /** @type {WebGLBuffer} */ (buffer);
  }

  /** It is left bound, with no storage yet. @param {number} target @param {number} bytes @returns {WebGLTexture} */
  texture(target, bytes) {
    const texture = this.make("Texture", bytes);
    this.edit(target, texture);
    return texture;
  }

  /** @param {number} target @param {WebGLTexture} texture */
  edit(target, texture) {
    this.activate(0);
    if (this.boundTextures[0] !== texture) this.gl.bindTexture(target, (this.boundTextures[0] = texture));
  }

  /** @param {number} unit */
  activate(unit) {
    if (unit !== this.activeUnit) this.gl.activeTexture(this.gl.TEXTURE0 + (this.activeUnit = unit));
  }

  /** Linear and clamped, unless it says otherwise. @param {Sampling} sampling @returns {WebGLSampler} */
  sampler({ wrap = ["clamp", "clamp"], magnify = "linear", minify = "linear", compare = false, anisotropy = 1 }) {
    const gl = this.gl;
    const key = [wrap, magnify, minify, compare, anisotropy].join();
    let sampler = this.samplers.get(key);
    if (sampler) return sampler;
    this.samplers.set(key, (sampler = /** @type {WebGLSampler} */ (this.make("Sampler"))));
    /** @type {Record<string, number>} */
    const wraps = { repeat: gl.REPEAT, clamp: gl.CLAMP_TO_EDGE, mirror: gl.MIRRORED_REPEAT };
    /** @type {Record<string, number>} */
    const filters = { nearest: gl.NEAREST, linear: gl.LINEAR, trilinear: gl.LINEAR_MIPMAP_LINEAR };
    gl.samplerParameteri(sampler, gl.TEXTURE_WRAP_S, wraps[wrap[0]]);
    gl.samplerParameteri(sampler, gl.TEXTURE_WRAP_T, wraps[wrap[1]]);
    gl.samplerParameteri(sampler, gl.TEXTURE_WRAP_R, gl.CLAMP_TO_EDGE);
    gl.samplerParameteri(sampler, gl.TEXTURE_MAG_FILTER, filters[magnify]);
    gl.samplerParameteri(sampler, gl.TEXTURE_MIN_FILTER, filters[minify]);
    if (compare) gl.samplerParameteri(sampler, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    const extension = anisotropy > 1 && gl.getExtension("EXT_texture_filter_anisotropic");
    if (extension) {
      const most = gl.getParameter(extension.MAX_TEXTURE_MAX_ANISOTROPY_EXT);
      gl.samplerParameterf(sampler, extension.TEXTURE_MAX_ANISOTROPY_EXT, Math.min(anisotropy, most));
    }
    return sampler;
  }

  /** @param {string} name A sampler's, in shaders. */
  slot(name) {
    if (!this.slots.includes(name)) {
      this.slots.push(name);
      this.bindings.push(null);
    }
    return this.slots.indexOf(name);
  }

  /**
   * While there are enough, a name has the same unit in every program, so its texture stays bound.
   * @param {string[]} names Of one program's samplers.
   */
  unitsFor(names) {
    const samplers = names.map((name) => ({ name, slot: this.slot(name), unit: this.slot(name) + 1 }));
    const isFree = (/** @type {number} */ unit) => samplers.every((each) => each.unit !== unit);
    for (const sampler of samplers) {
      if (sampler.unit >= UNITS) sampler.unit = this.boundTextures.findIndex((_, unit) => unit > 0 && isFree(unit));
    }
    return samplers;
  }

  /** @param {string} name A uniform block's, in shaders. */
  point(name) {
    if (!this.points.includes(name)) {
      this.points.push(name);
      this.blocks.push({ buffer: null, offset: 0 });
    }
    return this.points.indexOf(name);
  }

  /** In bytes. @param {number} point @param {WebGLBuffer} buffer @param {number} offset @param {number} size */
  bindBlock(point, buffer, offset, size) {
    const bound = this.blocks[point];
    if (bound.buffer === buffer && bound.offset === offset) return;
    this.gl.bindBufferRange(this.gl.UNIFORM_BUFFER, point, (bound.buffer = buffer), (bound.offset = offset), size);
  }

  /** @param {string} name @param {WebGLTexture | null} texture @param {Sampling} sampling @returns {Binding} */
  binding(name, texture, sampling, target = /** @type {number} */ (this.gl.TEXTURE_2D)) {
    return { slot: this.slot(name), target, texture, sampler: this.sampler(sampling) };
  }

  /** A program takes those that it samples, whether it is used before this or after. @param {Binding[]} bindings */
  bind(bindings) {
    for (let index = 0; index < bindings.length; index++) this.bindings[bindings[index].slot] = bindings[index];
    if (this.program && bindings.length) this.feed(this.program);
  }

  /** @param {Program} program */
  use(program) {
    if (program === this.program) return;
    this.gl.useProgram((this.program = program).object);
    this.feed(program);
  }

  /** @param {Program} program */
  feed({ samplers }) {
    for (let index = 0; index < samplers.length; index++) {
      const { slot, unit } = samplers[index];
      const binding = this.bindings[slot];
      if (!binding) continue;
      const { target, texture, sampler } = binding;
      if (this.boundTextures[unit] !== texture) {
        this.activate(unit);
        this.gl.bindTexture(target, (this.boundTextures[unit] = texture));
      }
      if (this.boundSamplers[unit] !== sampler) this.gl.bindSampler(unit, (this.boundSamplers[unit] = sampler));
    }
  }

  clearDepth() {
    this.setState(STATE.depthTest | STATE.depthWrite | STATE.cull);
    this.gl.clearBufferfv(this.gl.DEPTH, 0, FARTHEST);
  }

  /** @param {number} state Bits of `STATE`. */
  setState(state) {
    const gl = this.gl;
    const changed = this.state < 0 ? -1 : state ^ this.state;
    if (!changed) return;
    this.state = state;
    if (changed & STATE.cull) this.turn(gl.CULL_FACE, state & STATE.cull);
    if (changed & STATE.depthTest) this.turn(gl.DEPTH_TEST, state & STATE.depthTest);
    if (changed & STATE.blend) this.turn(gl.BLEND, state & STATE.blend);
    if (changed & STATE.additive) {
      const kept = state & STATE.additive ? gl.ONE : gl.ONE_MINUS_SRC_ALPHA;
      gl.blendFuncSeparate(gl.SRC_ALPHA, kept, gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    }
    if (changed & STATE.clockwise) gl.frontFace(state & STATE.clockwise ? gl.CW : gl.CCW);
    if (changed & STATE.depthWrite) gl.depthMask((state & STATE.depthWrite) > 0);
    if (changed & STATE.orEqual) gl.depthFunc(state & STATE.orEqual ? gl.LEQUAL : gl.LESS);
  }

  /** @param {number} capability @param {number} isOn */
  turn(capability, isOn) {
    if (isOn) this.gl.enable(capability);
    else this.gl.disable(capability);
  }

  /** Counts one draw. @param {number} triangles */
  count(triangles) {
    this.stats.draws++;
    this.stats.triangles += triangles;
  }
}
