"""The two VMs, held to one set of vectors and to each other."""

import json
import random
from pathlib import Path

from magicengine.compiler.web.programs import program_text
from magicengine.engine.pack.arithmetic import OPERATIONS
from magicengine.engine.pack.bytecode import DEEPEST, NAMES, STATEMENTS, VALUES, BytecodeError
from magicengine.engine.runtime.logic.vm import Program, StopError
from support.logic import in_javascript

VECTORS = json.loads(Path(__file__).with_name("vectors.json").read_text("utf-8"))
LEAVING, STOPPING = ("break", "continue"), ("index", "fault")
EDGES = (0, 1, -1, 2, 3, 31, 32, 65535, 65536, -65536, 2**31 - 1, -(2**31))


def case(text):
    return {"code": [NAMES.index(word) if word in NAMES else int(word) for word in text.split()], "size": 8}


def in_python(program, size, last):
    memory, cues, hosts = [0] * size, [], []
    try:
        result = program.bind(memory, cues, lambda number: hosts.append([number]))(last)
        return [result, [*memory, *map(list, cues), *hosts]]
    except StopError as error:
        cause = "fault {} of {:d}".format(*error.args) if error.args else "out of fuel"
        return [" at ".join(map(str, (cause, *error.sites))), memory]


def agreed(cases):
    """What the last function of each gives, or why the code is refused."""
    results, ours, theirs = [], [], []
    for code, size in ((tuple(each["code"]), each["size"]) for each in cases):
        try:
            program = Program(code, size)
        except BytecodeError as error:
            results.append(str(error))
            continue
        if not program.parameters or program.parameters[last := len(program.parameters) - 1]:
            results.append(None)
            continue
        ours.append(in_python(program, size, last))
        theirs.append({"program": program_text(code, size), "size": size, "last": last})
        results.append(ours[-1][0])
    assert in_javascript("run", theirs) == ours
    return results


def test_both_vms_meet_every_vector():
    results = agreed([case(vector["code"]) for vector in VECTORS])
    assert [(v["name"], result) for v, result in zip(VECTORS, results, strict=True) if result != v["gives"]] == []


def test_the_vectors_cover_every_instruction():
    assert set(NAMES) <= {word for vector in VECTORS for word in vector["code"].split()}


def test_arithmetic_is_exact_at_every_size_and_however_it_is_combined():
    """Operands come from memory or are constants, since each is translated in its own way."""
    rng = random.Random(3)

    def word():
        size = 1 << rng.choice((3, 17, 22, 27, 31, 31))
        return rng.choice(EDGES) if rng.random() < 0.3 else rng.randrange(-size, size)

    def value(words, depth):
        if not depth:
            at = rng.randrange(8)
            return rng.choice((f"load {at}", f"load {at}", f"const {words[at]}")), words[at]
        name = rng.choice(list(OPERATIONS))
        texts, operands = zip(*(value(words, rng.randrange(depth)) for _ in VALUES[name]), strict=True)
        return " ".join((name, *texts)), OPERATIONS[name](*operands)

    cases, wanted = [], []
    for _ in range(2500):
        words = [word() for _ in range(8)]
        text, result = value(words, rng.choice((1, 1, 3)))
        cases.append(
            case(f"0 0 9 {' '.join(f'store {at} const {each}' for at, each in enumerate(words))} return {text}")
        )
        wanted.append(result)
    assert agreed(cases) == wanted


def test_code_runs_as_deep_as_its_limits_and_no_deeper():
    def nests(more):
        count, pairs = DEEPEST - 2 + more, [name for name in VALUES if VALUES[name] == "vv"]
        return [
            *(f"0 0 1 return {f'{name} const 1 ' * count} const 1" for name in pairs),
            *(f"0 0 1 return {f'{name} ' * count} {'const 1 ' * (count + 1)}" for name in pairs),
            f"0 0 1 return {'sqrt ' * count} const 1",
            f"0 0 {'1 if const 1 ' * count} 1 return const 1 {'0 ' * count}",
            f"0 0 {'1 while const 1 ' * (16 + more)} 1 return const 1",
            "0 0 0 " + " ".join(f"0 0 1 drop call {number}" for number in range(31 + more)),
        ]

    assert all(isinstance(result, int) for result in agreed(list(map(case, nests(0)))))
    assert all(result.endswith("nest too deep") for result in agreed(list(map(case, nests(1)))))


def random_code(rng):
    def instruction(table, depth, functions, in_loop):
        names = [name for name in table if (name != "call" or functions) and (name not in LEAVING or in_loop)]
        names = [name for name in names if name != "refuel" and (name not in STOPPING or rng.random() < 0.03)]
        name = rng.choice(
            names if depth else ["const", "const", "get", "load"] if table is VALUES else ["store", "set"]
        )
        below = max(depth - 1, 0)
        if name == "while":  # It counts a cell up, and so ends.
            return f"while band load 7 const 3 2 store 7 add load 7 const 1 if const 1 {block(0, functions, True)} 0"
        if name in ("at", "host", *STOPPING):
            return " ".join(
                (
                    name,
                    *(
                        instruction(VALUES, below, functions, False) if kind == "v" else str(rng.randrange(9))
                        for kind in table[name]
                    ),
                )
            )
        if name == "for":
            stop = instruction(VALUES, below, functions, False)
            return f"for 1 const -2 band {stop} const 7 2 {block(below, functions, True)}"
        operands = {
            "v": lambda: instruction(VALUES, below, functions, False),
            "b": lambda: block(below, functions, in_loop),
            "i": lambda: rng.choice(
                (rng.choice(EDGES), rng.randrange(-(2**31), 2**31), rng.randrange(-(2**19), 2**19))
            ),
            "l": lambda: rng.randrange(3),
            "a": lambda: rng.randrange(8 - in_loop if table is STATEMENTS else 8),
            "f": lambda: f"{rng.randrange(functions)} {operands['v']()} {operands['v']()}",
        }
        return " ".join((name, *(str(operands[kind]()) for kind in table[name])))

    def block(depth, functions, in_loop):
        count = rng.randrange(1, 5)
        return " ".join((str(count), *(instruction(STATEMENTS, depth, functions, in_loop) for _ in range(count))))

    return case(f"2 3 {block(2, 0, False)} 2 3 {block(3, 1, False)} 0 3 {block(4, 2, False)}")


def test_random_programs_and_damaged_ones_end_alike():
    rng = random.Random(10)
    sound, damaged = [random_code(rng) for _ in range(400)], [random_code(rng) for _ in range(150)]
    for each in damaged:
        each["code"][rng.randrange(len(each["code"]))] = rng.randrange(-1, 40)
    results = agreed(sound + damaged)
    assert sum(isinstance(result, int) for result in results[:400]) > 300 and len(set(results[:400])) > 30
    assert sum(isinstance(result, str) for result in results[400:]) > 50
