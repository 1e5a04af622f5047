import random
import signal
import threading
import time
from dataclasses import replace

import pytest
from hypothesis import given, settings

from magicengine.solver import engines, exact, large
from magicengine.solver.engines import Engines
from magicengine.solver.network import network_of
from magicengine.solver.problem import Account, Cap, Option, Pick, Problem, Shared, Terms
from magicengine.solver.program import UNIT, goal_of, program_of, relaxed
from magicengine.solver.question import Question
from magicengine.solver.solve import solve
from support.budgets import broken_caps, every_outcome, problems


def assert_right(problem, solution):
    outcomes = every_outcome(problem)
    if met := [choices for choices, broken in outcomes if not broken]:
        assert (solution.status, solution.certified) == ("optimal", True)
        assert solution.choices in met
        assert solution.bound == problem.loss(solution.choices) == min(map(problem.loss, met))
        return
    assert (solution.status, solution.bound, solution.loans) == ("infeasible", None, [])
    if not outcomes:
        assert (solution.choices, solution.conflict) == (None, [])
        assert not every_outcome(with_conditions_of(problem, solution.clash))
        assert all(every_outcome(with_conditions_of(problem, set(solution.clash) - {p})) for p in solution.clash)
        return
    conflict, miss = set(solution.conflict), solution.shortfall
    assert all(conflict & broken.keys() for _, broken in outcomes)
    assert all(any(conflict & broken.keys() == {cap} for _, broken in outcomes) for cap in conflict)
    assert (solution.choices, miss) in outcomes
    assert not any(b != miss and all(n <= miss.get(cap, 0) for cap, n in b.items()) for _, b in outcomes)


def with_conditions_of(problem, picks):
    accounts = [
        replace(account, options=tuple(o if (index, n) in picks else Option() for n, o in enumerate(account.options)))
        for index, account in enumerate(problem.accounts)
    ]
    return replace(problem, accounts=tuple(accounts))


@pytest.mark.parametrize("path", ["exact", "large"])
@settings(max_examples=120)
@given(problems())
def test_each_engine_agrees_with_brute_force(path, problem):
    assert_right(problem, solve(problem, engine=getattr(Engines(problem), path)))


def flat(problem):
    """Only the root has limits, and each account also spends a resource of its own."""
    terms, accounts = dict(problem.accounts[0].terms), []
    for index, account in enumerate(problem.accounts):
        terms[f"own{index}"] = Terms(3 + index % 4)
        options = [replace(o, use={**o.use, f"own{index}": o.use.get("tri", 0)}) for o in account.options]
        accounts.append(replace(account, terms={}, options=tuple(options)))
    accounts[0] = replace(accounts[0], terms=terms)
    return Problem(tuple(accounts), (*problem.resources, *(f"own{n}" for n in range(len(accounts)))), problem.shared)


@pytest.mark.parametrize("in_parts", [False, True])
@settings(max_examples=100)
@given(problems().map(flat))
def test_limits_on_single_accounts_agree_with_brute_force(in_parts, problem):
    assert_right(problem, solve(problem, engine=None if in_parts else Engines(problem).large))


@settings(max_examples=100)
@given(problems())
def test_rough_prices_never_give_a_wrong_answer(problem):
    met = [problem.loss(choices) for choices, broken in every_outcome(problem) if not broken]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(large, "_PICKS_FOR_A_MARKET", 0)
        solution = solve(problem, engine=Engines(problem, least_gap=0.2).large)
    assert (solution.status == "infeasible") == (not met)
    assert not met or solution.bound <= min(met) <= problem.loss(solution.choices)


@pytest.mark.parametrize("part", [0.4, 0.15])
def test_rough_prices_settle_a_large_budget_with_no_linear_program(monkeypatch, part):
    # Each account has a limit of its own, which bars its finest option or two, and all share the root's.
    monkeypatch.setattr(large, "Highs", None)
    rng, accounts, terms, whole = random.Random(0), [], {}, 0
    for n in range(1300):
        cost, weight = rng.randint(1000, 9000), rng.randint(1, 999)
        uses = ({"all": cost * (8 - step) // 8, f"own{n}": 8 - step} for step in range(8))
        accounts.append(Account(0, options=tuple(Option(use, weight * step**2) for step, use in enumerate(uses))))
        terms[f"own{n}"], whole = Terms(6 + n % 2), whole + cost
    terms["all"] = Terms(int(whole * part))
    problem = Problem((Account(None, terms), *accounts), tuple(terms))
    solution = solve(problem)
    assert all(amount <= terms[name].cap for name, amount in problem.spent(solution.choices).items())
    assert solution.bound <= problem.loss(solution.choices) <= 1.01 * solution.bound


def test_a_caller_that_needs_no_certificate_never_meets_z3(monkeypatch):
    monkeypatch.setattr(exact.z3, "Context", None)
    problem = knapsack(10)
    solution = solve(problem, certify=False)
    assert (solution.status, solution.certified) == ("optimal", False)
    assert not broken_caps(problem, solution.choices)


@given(problems())
def test_any_prices_give_a_true_bound(problem):
    met = [problem.loss(choices) for choices, broken in every_outcome(problem) if not broken]
    if met:
        program, rng = program_of(network_of(problem)), random.Random(len(met))
        goal = goal_of(program.network, Question(dict.fromkeys(problem.caps, 0), 100))
        prices = [rng.randrange(UNIT) >> rng.randrange(40) for _ in program.rows]
        assert relaxed(program, goal.costs, goal.upper, prices).bound <= min(met) * UNIT


@given(problems())
def test_little_effort_never_gives_a_wrong_answer(problem):
    met = [problem.loss(choices) for choices, broken in every_outcome(problem) if not broken]
    for solution in (solve(problem, effort=0), solve(problem, effort=1, engine=Engines(problem).large)):
        assert solution.status in (("optimal", "feasible", "unknown") if met else ("infeasible", "unknown"))
        assert not met or solution.bound <= min(met)


def knapsack(menus, seed=0, part=0.55):
    """Groups of ten, whose finest options share an image with a neighbour's and now and then exclude each other."""
    rng, accounts, shared, whole = random.Random(seed), [], [], 0
    for _ in range(menus // 10):
        group, costs = len(accounts) + 1, [rng.randint(1000, 9000) for _ in range(10)]
        whole += sum(costs)
        accounts.append(Account(0, {"tex": Terms(sum(costs) * 6 // 10, 3000, rng.choice([500, 10**6]))}))
        for leaf, cost in enumerate(costs, group + 1):
            excludes, weight = (Pick(leaf - 1, 0),) * (leaf % 7 == 0 and leaf > group + 1), rng.randint(1, 9)
            options = [Option({"tex": cost >> n}, weight * n * n, excludes=() if n else excludes) for n in range(3)]
            accounts.append(Account(group, options=tuple(options)))
        shared.append(Shared(group, {"tex": 4000}, (Pick(group + 1, 0), Pick(group + 2, 0))))
    return Problem((Account(None, {"tex": Terms(int(whole * part))}), *accounts), ("tex",), tuple(shared))


@pytest.mark.parametrize("seed", range(2))
def test_highs_agrees_with_z3_past_the_reach_of_brute_force(seed):
    problem = knapsack(20, seed)
    by_z3, by_highs = solve(problem, effort=10_000, engine=Engines(problem).exact), solve(problem)
    assert (by_z3.status, by_z3.bound) == (by_highs.status, by_highs.bound) == ("optimal", problem.loss(by_z3.choices))


def test_highs_takes_over_when_z3_gives_up(monkeypatch):
    monkeypatch.setattr(engines, "Z3_MENUS", 100)
    monkeypatch.setattr(exact, "STEPS_PER_EFFORT", 10)
    problem = knapsack(30)
    assert solve(problem, engine=Engines(problem).exact).status != "optimal"
    assert solve(problem).status == "optimal"


def test_a_large_budget_is_met_within_two_percent_and_the_same_way_twice():
    problem = knapsack(600)
    solution = solve(problem)
    assert problem.allows(solution.choices) and not broken_caps(problem, solution.choices)
    assert solution.bound <= problem.loss(solution.choices) <= 1.02 * solution.bound
    assert solve(problem).choices == solution.choices


def groups(count):
    """Each has tight limits on three resources. Mixed options lose far less here than any choices can."""
    rng, resources, accounts = random.Random(0), tuple("abc"), [Account(None)]
    for _ in range(count):
        uses = [{name: rng.randint(500, 20_000) for name in resources} for _ in range(20)]
        group = len(accounts)
        accounts.append(Account(0, {name: Terms(sum(use[name] for use in uses) * 7 // 10) for name in resources}))
        for use, weight in ((use, rng.randint(1, 9)) for use in uses):
            options = (Option({name: cost >> n for name, cost in use.items()}, weight * n * n) for n in range(3))
            accounts.append(Account(group, options=tuple(options)))
    return Problem(tuple(accounts), resources)


@pytest.mark.parametrize(("count", "effort"), [(20, 15), (170, 100)])
def test_effort_bounds_the_search_for_a_gap_that_will_not_close(count, effort):
    problem, start = groups(count), time.process_time()
    solution = solve(problem, effort=effort, gap=0.01)
    assert time.process_time() - start < 20
    assert solution.status == "feasible" and not broken_caps(problem, solution.choices)
    assert 1.01 * solution.bound < problem.loss(solution.choices) < 1.1 * solution.bound


def test_a_search_that_is_cut_short_keeps_a_true_bound_and_repeats(monkeypatch):
    problem = groups(3)
    best = solve(problem)
    monkeypatch.setattr(large, "_POLLS_TIMES_PICKS", 0)
    short, again = solve(problem), solve(problem)
    assert (best.status, short.status) == ("optimal", "feasible")
    assert short.bound <= best.bound and (short.bound, short.choices) == (again.bound, again.choices)


def test_a_large_budget_that_is_too_small_is_short_by_exactly_its_least_need():
    problem = knapsack(300, part=0.1)
    solution = solve(problem)
    assert (solution.status, solution.conflict) == ("infeasible", [Cap(0, "tex")])
    assert solution.shortfall == broken_caps(problem, dict.fromkeys(problem.menus, 2))


def test_a_conflict_among_many_caps_has_none_to_spare():
    # A group at its cap of 5 draws needs 550 triangles, and one with no cap needs 100. There is room for just five at
    # their caps, so any six collide with the root.
    options = (Option({"tri": 100}), Option({"tri": 10, "draw": 1}, 1))
    accounts = [Account(None, {"tri": Terms(5 * 550 + 3 * 100), "draw": Terms(1000)})]
    for _ in range(8):
        accounts += [Account(0, {"draw": Terms(5, 0, 5)}), *[Account(len(accounts), options=options)] * 10]
    conflict = solve(Problem(tuple(accounts), ("tri", "draw"))).conflict
    assert sorted(cap.resource for cap in conflict) == ["draw"] * 6 + ["tri"]


@pytest.mark.parametrize("same_size", [False, True])
@pytest.mark.parametrize("halved", [1, 40])
def test_one_byte_counts_against_a_cap_of_gigabytes(same_size, halved):
    rng = random.Random(halved)
    sizes = sorted(10**9 + (8 if same_size else 2 * rng.randrange(10**8)) for _ in range(80))
    menus = [Account(0, options=(Option({"tex": size}), Option({"tex": size // 2}, 1))) for size in sizes]
    cap = sum(sizes) - sum(size // 2 for size in sizes[81 - halved :]) - 1
    solution = solve(Problem((Account(None, {"tex": Terms(cap)}), *menus), ("tex",)))
    assert (solution.status, solution.bound) == ("optimal", halved)


def trade(menus, seed):
    """Each account trades triangles against gigabytes, and there is too little of both."""
    rng = random.Random(seed)

    def option(tri, tex):
        return Option({"tri": tri * rng.randint(500, 1000), "tex": tex * 10**9 + rng.randint(0, 2)}, rng.randint(0, 9))

    accounts = [Account(0, options=(option(9, 1), option(1, 3))) for _ in range(menus)]
    root = Account(None, {"tri": Terms(2000 * menus), "tex": Terms(15 * 10**8 * menus)})
    return Problem((root, *accounts), ("tri", "tex"))


@pytest.mark.parametrize("seed", range(3))
def test_a_nearest_miss_is_proven_to_the_byte(seed):
    problem = trade(7, seed)
    solution = solve(problem, engine=Engines(problem).large)
    assert_right(problem, solution)
    assert solution.minimal


@pytest.mark.parametrize("problem", [trade(40, 0), knapsack(60, part=0.1)])
def test_z3_certifies_a_conflict_that_has_too_many_choices_to_try(problem):
    solution = solve(problem)
    assert (solution.status, solution.certified) == ("infeasible", True)


@pytest.mark.parametrize("path", ["exact", "large"])
def test_ctrl_c_stops_a_long_search(path):
    # Loss follows cost on five resources at once, which takes either engine minutes.
    rng, resources = random.Random(0), tuple("abcde")
    uses = [{name: rng.randint(10**5, 10**6) for name in resources} for _ in range(120)]
    menus = [Account(0, options=(Option(use), Option({}, sum(use.values()) // 1000))) for use in uses]
    problem = Problem((Account(None, dict.fromkeys(resources, Terms(32 * 10**6))), *menus), resources)
    engine, start = getattr(Engines(problem), path), time.monotonic()
    ctrl_c = threading.Timer(0.5, signal.raise_signal, [signal.SIGINT])
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # A run in the background ignores it.
    try:
        with pytest.raises(KeyboardInterrupt):
            ctrl_c.start()
            solve(problem, effort=10_000, engine=engine)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        ctrl_c.cancel()
        signal.signal(signal.SIGINT, inherited)
    assert time.monotonic() - start < 20


def test_locked_choices_are_kept_and_completed():
    problem = knapsack(20)
    coarse = dict.fromkeys(problem.menus, 2)
    kept = solve(problem, locked=coarse)
    assert (kept.status, kept.choices, kept.least_loss) == ("feasible", coarse, solve(problem).bound)
    del coarse[problem.menus[-1]]
    assert solve(problem, locked=coarse).choices == coarse | {problem.menus[-1]: 0}
    assert solve(problem, locked=dict.fromkeys(problem.menus, 0)).status == "optimal"
