// A scene's behaviour, read from its entry and checked.

import { PackError } from "../pack.js";
import { Program } from "./vm.js";

/** Its text completes "the entry has …". */
class BytecodeError extends Error {}

/** @typedef {Record<string, import("./vm.js").Translated>} Programs */

const VERSION = 2;
/** The words at the start of an actor's record that a player shows. */
export const SHOWN = 12;

/** @param {import("../pack.js").Stored} stored @param {string} fault */
export function malformed(stored, fault) {
  return new PackError("pack/malformed", `${stored.id} in ${stored.file} has ${fault}`);
}

/** @param {import("../pack.js").Stored} stored @param {Programs} programs */
export function readCompiled(stored, programs) {
  if (stored.meta.version !== VERSION) {
    const message = `${stored.id} in ${stored.file} is not in version ${VERSION} of the bytecode`;
    throw new PackError("pack/other-version", message);
  }
  try {
    return read(stored, programs);
  } catch (error) {
    throw malformed(stored, error instanceof BytecodeError ? error.message : "tables that cannot be read");
  }
}

/** @param {import("../pack.js").Stored} stored @param {Programs} programs */
function read(stored, programs) {
  const { meta } = stored;
  if (!programs[meta.program]) throw new BytecodeError("code that this player was not built with");
  const program = new Program(programs[meta.program], meta.size);
  const address = (/** @type {number} */ at, words = 1) => {
    if (Number.isInteger(at) && at >= 0 && at <= meta.size - words) return at;
    throw new BytecodeError("an address outside its memory");
  };
  if (!program.functions[meta.start] || !program.functions[meta.step]) {
    throw new BytecodeError("no function to start or to step with");
  }
  const memory = new Int32Array(meta.size);
  for (const [at, word] of rowsOf(stored.array("memory"), 2)) memory[address(at)] = word;
  const tables = stored.array("tables");
  memory.set(tables, address(meta.state, tables.length));
  for (const cell of ["random", "go", "ended", "running"]) address(meta.cells[cell]);
  /** @type {Record<string, { keys: string[], touch: number[] | null }>} */
  const controls = Object.create(null);
  for (const [name] of meta.ports) controls[name] = { keys: [], touch: null };
  for (const [id, , keys, touch] of meta.inputs) controls[id] = { keys, touch };
  const kept = Array.from(meta.kept, ([id, type, word]) => ({ id, type, word }));
  return {
    stored,
    program,
    memory,
    controls,
    /** The meta of each, in the order of their numbers. @type {Map<string, any>} */
    systems: new Map(meta.systems),
    pause: meta.pause ? address(meta.pause) : null,
    inputs: Array.from(meta.inputs, ([id, at]) => ({ id, address: address(at) })),
    ports: Array.from(meta.ports, ([name, at, length]) => ({ name, address: address(at, 1 + length), length })),
    variables: Array.from(meta.variables, ([id, type, at, scope]) => {
      return { id, type, address: address(at), isKept: scope !== "scene" };
    }),
    kept,
    save: meta.save && { name: meta.save.name, variables: kept.filter((_, row) => meta.save.rows.includes(row)) },
    actors: rowsOf(stored.array("actors"), 4).map(([at, row, parent, isCopy]) => {
      return { address: address(at, SHOWN), row, parent, isCopy };
    }),
  };
}

/** @param {Int32Array} words @param {number} width */
function rowsOf(words, width) {
  return Array.from({ length: words.length / width }, (_, row) => words.subarray(row * width, (row + 1) * width));
}
