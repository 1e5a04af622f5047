// Verifies bytecode and turns it into closures, since WeChat forbids `eval`. engine/pack/bytecode.py is its definition.

export const FUEL = 1000000;
export const ONE = 65536;
const MOST_WORDS = 1 << 20;
const MOST_LOCALS = 1024;
const DEEPEST = 64;
const DEEPEST_LOOP = 16;
const DEEPEST_CALL = 32;
const MOST_CUES = 1024;
const INT = 2 ** 31;
/** What a statement gives, if it is not 0 for going on to the next. */
const [BREAK, RETURN, CONTINUE] = [1, 2, 4];

/** Its text completes "the code has …". */
export class BytecodeError extends Error {}
export class OutOfFuelError extends Error {}
export class FaultError extends Error {
  /** @param {number} site @param {number} value */
  constructor(site, value) {
    super();
    this.site = site;
    this.value = value;
  }
}

/** @typedef {() => number} Run */
/** @typedef {{ memory: Int32Array, mask: number, fuel: number, result: number, cues: number[][], host: Function }} Machine */
/** @typedef {{ parameters: number, locals: Int32Array, body: Run, height: number }} Routine */
/** @typedef {[string, (operands: any[], machine: Machine, locals: Int32Array) => Run]} Instruction */

/** Each is its operands and what makes its closure, and its number is its place in the two tables. */
/** @type {Record<string, Instruction>} */
export const VALUES = {
  const: ["i", ([word]) => () => word],
  get: ["l", ([local], _, locals) => () => locals[local]],
  load: ["a", ([address], { memory }) => () => memory[address]],
  field: ["vi", ([base, offset], { memory, mask }) => () => memory[(base() + offset) & mask]],
  call: ["f", ([[callee, values]], machine) => calling(callee, values, machine)],
  not: ["v", ([a]) => () => +!a()],
  sqrt: ["v", ([a]) => () => root(Math.max(a(), 0) * ONE)],
  pick: ["vvv", ([a, b, c]) => () => (a() ? b() : c())],
  add: ["vv", ([a, b]) => () => (a() + b()) | 0],
  sub: ["vv", ([a, b]) => () => (a() - b()) | 0],
  mul: ["vv", ([a, b]) => () => Math.imul(a(), b())],
  div: ["vv", ([a, b]) => () => (a() / b()) | 0],
  mod: ["vv", ([a, b]) => () => modulo(a(), b())],
  fmul: ["vv", ([a, b]) => () => product(a(), b())],
  fdiv: ["vv", ([a, b]) => () => ((a() * ONE) / b()) | 0],
  min: ["vv", ([a, b]) => () => Math.min(a(), b())],
  max: ["vv", ([a, b]) => () => Math.max(a(), b())],
  band: ["vv", ([a, b]) => () => a() & b()],
  bor: ["vv", ([a, b]) => () => a() | b()],
  xor: ["vv", ([a, b]) => () => a() ^ b()],
  shl: ["vv", ([a, b]) => () => a() << b()],
  shr: ["vv", ([a, b]) => () => a() >> b()],
  eq: ["vv", ([a, b]) => () => +(a() === b())],
  ne: ["vv", ([a, b]) => () => +(a() !== b())],
  lt: ["vv", ([a, b]) => () => +(a() < b())],
  le: ["vv", ([a, b]) => () => +(a() <= b())],
  gt: ["vv", ([a, b]) => () => +(a() > b())],
  ge: ["vv", ([a, b]) => () => +(a() >= b())],
  and: ["vv", ([a, b]) => () => a() && b()],
  or: ["vv", ([a, b]) => () => a() || b()],
  muldiv: ["vvv", ([a, b, c]) => () => {
    const [wide, by] = [BigInt(a()) * BigInt(b()), BigInt(c())];
    return by ? Number(BigInt.asIntN(32, wide / by)) : 0;
  }],
  dot: ["vvvvvv", (values) => () => {
    const [a, b, c, d, e, f] = values.map((value) => BigInt(value()));
    return Number(BigInt.asIntN(32, (a * d + b * e + c * f) / BigInt(ONE)));
  }],
  length: ["vvv", (values) => () => {
    const square = values.map((value) => BigInt(value())).reduce((sum, each) => sum + each * each, BigInt(0));
    const near = Math.round(Math.sqrt(Number(square)));
    return Math.min(BigInt(near) * BigInt(near) > square ? near - 1 : near, INT - 1);
  }],
  index: ["vvi", ([a, b, site]) => () => {
    const [index, length] = [a(), b()];
    if (index < 0 || index >= length) throw new FaultError(site, index);
    return index;
  }],
};

/** @type {Record<string, Instruction>} */
export const STATEMENTS = {
  set: ["lv", ([local, value], _, locals) => () => ((locals[local] = value()), 0)],
  store: ["av", ([address, value], { memory }) => () => ((memory[address] = value()), 0)],
  put: ["vvi", ([value, base, offset], { memory, mask }) => () => {
    const word = value();
    memory[(base() + offset) & mask] = word;
    return 0;
  }],
  drop: ["v", ([value]) => () => (value(), 0)],
  if: ["vbb", ([condition, body, otherwise]) => () => (condition() ? body() : otherwise())],
  while: ["vb", ([condition, body], machine) => () => {
    let leaving = 0;
    while (!leaving && condition()) {
      burn(machine, 1);
      leaving = body() & ~CONTINUE;
    }
    return leaving & RETURN;
  }],
  for: ["lvvsb", ([local, from, to, stride, body], machine, locals) => () => {
    const start = from();
    const stop = to();
    let leaving = 0;
    burn(machine, Math.max(Math.ceil((stop - start) / stride), 0));
    for (let at = start; !leaving && at < stop; at += stride) {
      locals[local] = at;
      leaving = body() & ~CONTINUE;
    }
    return leaving & RETURN;
  }],
  break: ["", () => () => BREAK],
  return: ["v", ([value], machine) => () => ((machine.result = value()), RETURN)],
  cue: ["vvvvv", (values, machine) => () => {
    const words = values.map((value) => value());
    if (machine.cues.length < MOST_CUES) machine.cues.push(words);
    return 0;
  }],
  continue: ["", () => () => CONTINUE],
  fault: ["iv", ([site, value]) => () => {
    throw new FaultError(site, value());
  }],
  at: ["i", () => () => 0],
  host: ["i", ([number], machine) => () => (machine.host(number), 0)],
};

const INSTRUCTIONS = Object.entries({ ...VALUES, ...STATEMENTS });
const FIRST_STATEMENT = Object.keys(VALUES).length;

/** Verified code, with a memory of its own. */
export class Program {
  /** @param {ArrayLike<number>} code @param {number} size */
  constructor(code, size) {
    if (!(size > 0 && size <= MOST_WORDS) || size & (size - 1)) throw new BytecodeError("a memory of the wrong size");
    if (code.length > MOST_WORDS) throw new BytecodeError("too many words");
    this.memory = new Int32Array(size);
    /** @type {Machine} */
    this.machine = { memory: this.memory, mask: size - 1, fuel: 0, result: 0, cues: [], host: Number };
    this.routines = decode(code, this.machine);
  }

  /** Calls a function of no parameters, with full fuel. @param {number} number @param {number[][]} cues */
  run(number, cues = [], host = (/** @type {number} */ _) => {}) {
    this.machine.host = host;
    this.machine.cues = cues;
    this.machine.fuel = FUEL;
    return calling(this.routines[number], [], this.machine)();
  }
}

/** @param {ArrayLike<number>} code @param {Machine} machine */
function decode(code, machine) {
  /** @type {Routine[]} */
  const routines = [];
  let [at, height, locals] = [0, 0, new Int32Array(0)];

  /** @param {number} low @param {number} high @param {string} fault */
  function word(low, high, fault) {
    if (at === code.length) throw new BytecodeError("an early end");
    if (!(code[at] >= low && code[at] < high)) throw new BytecodeError(fault);
    return code[at++];
  }

  /** @param {number} depth @param {number} loops @returns {Run} */
  function block(depth, loops) {
    /** @type {Run[]} */
    const parts = [];
    for (let count = word(0, MOST_WORDS, "a block of the wrong length"); count; count--) {
      parts.push(instruction(FIRST_STATEMENT, INSTRUCTIONS.length, depth, loops));
    }
    return () => {
      let leaving = 0;
      for (let index = 0; !leaving && index < parts.length; index++) leaving = parts[index]();
      return leaving;
    };
  }

  /** @param {number} low @param {number} high @param {number} depth @param {number} loops @returns {Run} */
  function instruction(low, high, depth, loops) {
    const [name, [kinds, make]] = INSTRUCTIONS[word(low, high, "an instruction that is unknown or out of place")];
    if (name === "while" || name === "for") loops++;
    if (++depth > DEEPEST || loops > DEEPEST_LOOP) throw new BytecodeError("instructions that nest too deep");
    if ((name === "break" || name === "continue") && !loops) throw new BytecodeError(`a ${name} outside a loop`);
    return make(Array.from(kinds, (kind) => operand(kind, depth, loops)), machine, locals);
  }

  /** @param {string} kind @param {number} depth @param {number} loops @returns {any} */
  function operand(kind, depth, loops) {
    if (kind === "v") return instruction(0, FIRST_STATEMENT, depth, 0);
    if (kind === "b") return block(depth, loops);
    if (kind === "f") {
      const callee = routines[word(0, routines.length, "a call of a function that does not come earlier")];
      height = Math.max(height, callee.height + 1);
      if (height > DEEPEST_CALL) throw new BytecodeError("calls that nest too deep");
      return [callee, Array.from({ length: callee.parameters }, () => operand("v", depth, 0))];
    }
    const high = kind === "l" ? locals.length : kind === "a" ? machine.memory.length : INT;
    return word(kind === "i" ? -INT : kind === "s" ? 1 : 0, high, "an operand out of range");
  }

  while (at < code.length) {
    const parameters = word(0, MOST_LOCALS + 1, "too many locals");
    locals = new Int32Array(word(parameters, MOST_LOCALS + 1, "too many locals"));
    height = 1;
    const body = block(0, 0);
    routines.push({ parameters, locals, body, height });
  }
  return routines;
}

/**
 * Nothing recurses, so a function has one set of locals. Arguments wait apart, since one may call the same function.
 * @param {Routine} callee @param {Run[]} values @param {Machine} machine @returns {Run}
 */
function calling({ locals, body }, values, machine) {
  const waiting = new Int32Array(values.length);
  return () => {
    for (let at = 0; at < values.length; at++) waiting[at] = values[at]();
    burn(machine, 1);
    for (let at = 0; at < locals.length; at++) locals[at] = at < values.length ? waiting[at] : 0;
    return body() ? machine.result : 0;
  };
}

/** @param {Machine} machine @param {number} amount */
function burn(machine, amount) {
  machine.fuel -= amount;
  if (machine.fuel < 0) throw new OutOfFuelError();
}

/** @param {number} a @param {number} b */
function modulo(a, b) {
  return ((a % b) + b) % b | 0;
}

/** In two halves, since the whole product is beyond what a double holds exactly. @param {number} a @param {number} b */
function product(a, b) {
  const x = Math.abs(a);
  const y = Math.abs(b);
  const size = x * (y >>> 16) + Math.floor((x * (y & 0xffff)) / ONE);
  return (a < 0 === b < 0 ? size : -size) | 0;
}

/** Older engines do not promise that `Math.sqrt` is rounded correctly. @param {number} square */
function root(square) {
  const near = Math.round(Math.sqrt(square));
  return near * near > square ? near - 1 : near;
}
