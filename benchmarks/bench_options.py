"""Choosing among options, beside plain HiGHS and plain Z3 on the same model."""

import gc
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import highspy
import yaml
from budgets import as_spec, choosing, colliding, entangled, fitting
from timing import ME, race, run_once, verdict

from magicengine.solver.books import trees
from magicengine.solver.problem import Problem
from magicengine.solver.rule import figure, statement
from magicengine.solver.solve import solve

PATIENCE = 20  # Seconds that a peer is given.
OPTIMISE = "import sys, z3; o = z3.Optimize(); o.from_string(sys.stdin.read()); assert o.check() == z3.sat"


def ours(problem: Problem, certify: bool = True, gap: float = 0) -> tuple[float, float]:
    start = time.perf_counter()
    solution = solve(problem, certify=certify, gap=gap)
    seconds, loss = time.perf_counter() - start, problem.loss(solution.choices or {})
    assert solution.bound and solution.status in ("optimal", "feasible")
    print(f"  {'MagicEngine':<12} {seconds:7.2f} s  loss {loss:,}, bound {solution.bound:,}")
    return seconds, 100 * (loss / solution.bound - 1)


def plain_highs(problem: Problem, gap: float) -> float:
    """The rule as anyone would write it for a MIP solver. Building the model is not timed."""
    highs = highspy.Highs()
    highs.silent()
    for option, value in (("threads", 1), ("mip_rel_gap", gap / (1 + gap)), ("time_limit", float(PATIENCE))):
        highs.setOptionValue(option, value)
    take = {pick: highs.addBinary(obj=problem.option(pick).loss) for pick in problem.picks}
    for account in problem.menus:
        highs.addConstr(highs.qsum(take[account, n] for n in range(len(problem.accounts[account].options))) == 1)
    costs = [(pick.account, problem.option(pick).use, taken) for pick, taken in take.items()]
    for pick, taken in take.items():
        option = problem.option(pick)
        highs.addConstrs([taken <= take[o] for o in option.requires] + [taken + take[o] <= 1 for o in option.excludes])
    for shared in problem.shared:
        costs.append((shared.payer, shared.use, paid := highs.addBinary()))
        highs.addConstrs(take[pick] <= paid for pick in shared.picks)
    for tree in trees(problem):
        hold = {account: highs.addVariable(t.reserve if account else 0, t.cap) for account, t in tree.terms.items()}
        need = {account: [1 * hold[child] for child in children] for account, children in tree.children.items()}
        for account, use, variable in costs:
            need[tree.payer[account]].append(use.get(tree.resource, 0) * variable)
        highs.addConstrs(highs.qsum(need[account]) <= hold[account] for account in hold)
    start = time.perf_counter()
    highs.run()
    seconds, found = time.perf_counter() - start, highs.getInfo()
    loss, bound = found.objective_function_value, found.mip_dual_bound
    print(f"  {'HiGHS':<12} {seconds:7.2f} s  loss {loss:,.0f}, bound {bound:,.0f}")
    return seconds


def plain_z3(problem: Problem) -> None:
    """In a process of its own, because on large models it overruns its own timeout by minutes."""
    caps = "".join(f"(assert {figure('within', cap)})" for cap in problem.caps)
    script = f"{statement(problem).text}{caps}(minimize loss)"
    start = time.perf_counter()
    try:
        subprocess.run([sys.executable, "-c", OPTIMISE], input=script, text=True, timeout=PATIENCE, check=True)
        outcome = "optimal"
    except subprocess.TimeoutExpired:
        outcome = "no answer"
    print(f"  {'Z3':<12} {time.perf_counter() - start:7.2f} s  {outcome}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:  # First, because a child's peak memory starts from this process's.
        files = {"met": choosing(1000), "short": choosing(1000, root=0.2), "colliding": colliding(1000)}
        for name, problem in (files | {"large": choosing(10_000)}).items():
            Path(folder, f"{name}.yaml").write_text(yaml.dump(as_spec(problem), Dumper=yaml.CSafeDumper))
        print("Whole process, 1,000 accounts")
        commands = {name: [ME, "check", f"{name}.yaml"] for name in files}
        met, *conflicts = race(commands, Path(folder), rounds=3, statuses=(0, 1)).values()
        verdict("time for a conflict against time to solve", max(conflicts) / met, at_most=5)
        large = run_once([ME, "check", "large.yaml"], Path(folder))
        verdict(f"peak MB at 10,000 accounts ({large.seconds:.1f} s)", large.peak_mb, at_most=1024)

    gc.set_threshold(2_000_000, 50, 50)  # As `me` does.
    solve(choosing(40))  # Imports are not timed, for us or the peers.
    for generator, size, gap in ((choosing, 100, 0), (choosing, 1000, 2), (choosing, 10_000, 2), (entangled, 1000, 2)):
        print(f"Solver alone, {generator.__name__}, {size:,} accounts")
        problem = generator(size)
        (seconds, reached), peer = ours(problem), plain_highs(problem, gap / 100)
        plain_z3(problem)
        verdict("proven gap, in percent", reached, at_most=gap)
        if size == 10_000:
            verdict("times sooner than HiGHS", peer / seconds, at_least=3)

    print("Solver alone, with a limit for each file and each level")
    few, many = (ours(fitting(files), certify=False, gap=0.01)[0] for files in (500, 5000))
    verdict("time for ten times the files", many / few, at_most=12)


if __name__ == "__main__":
    main()
