"""Random budgets, and the rule by brute force, written apart from the solver's own."""

import itertools

from hypothesis import strategies as st

from magicengine.solver.problem import Account, Cap, Option, Pick, Problem, Shared, Terms

RESOURCES = ("tri", "tex")


@st.composite
def problems(draw, most_menus=4):
    # Near 10^9, with a few units either way, is where floating point goes wrong.
    scale = {"tri": 1, "tex": draw(st.sampled_from([1, 10**9 + 7]))}

    def amount(resource, most):
        return draw(st.integers(0, most)) * scale[resource] + draw(st.integers(0, 2))

    def use(most):
        return {resource: amount(resource, most) for resource in RESOURCES if draw(st.integers(0, 4))}

    size = draw(st.integers(max(1, most_menus), 8))
    menus = draw(st.permutations(range(size)))[: draw(st.integers(min(1, most_menus), most_menus))]
    picks = [Pick(account, n) for account in sorted(menus) for n in range(draw(st.integers(1, 3)))]

    def ties():
        return (draw(st.sampled_from(picks)),) if draw(st.integers(0, 11)) == 11 else ()

    accounts = []
    for index in range(size):
        terms = {}
        for resource in (r for r in RESOURCES if draw(st.integers(0, 2))):
            limit = amount(resource, 12 if index else 30)
            lend = draw(st.sampled_from([limit, 0, limit // 2, limit + 1]))
            terms[resource] = Terms(limit, amount(resource, 6), lend) if index else Terms(limit)
        options = tuple(
            Option(use(8), draw(st.integers(0, 5)), draw(st.integers(0, 15)) < 15, ties(), ties())
            for pick in picks
            if pick.account == index
        )
        parent = draw(st.integers(0, index - 1)) if index else None
        accounts.append(Account(parent, terms, use(3), draw(st.integers(0, 1)), options))
    shared = [
        Shared(draw(st.integers(0, size - 1)), use(5), tuple(sorted(draw(st.sets(st.sampled_from(picks), min_size=1)))))
        for _ in range(draw(st.integers(0, 2)) if picks else 0)
    ]
    return Problem(tuple(accounts), RESOURCES, tuple(shared))


def broken_caps(problem, choices):
    taken, found = set(choices.items()), {}

    def below(index, resource):
        """What transparent accounts spend from here down, and the holds and limits of the first that are not."""
        account = problem.accounts[index]
        uses = [account.use, *(s.use for s in problem.shared if s.payer == index and taken & set(s.picks))]
        uses += [account.options[choices[index]].use] if account.options else []
        own, holds, limits = sum(use.get(resource, 0) for use in uses), 0, 0
        for child in (n for n, other in enumerate(problem.accounts) if other.parent == index):
            spent, held, handed_out = below(child, resource)
            if terms := problem.accounts[child].terms.get(resource):
                found[Cap(child, resource)] = spent + held - terms.limit - terms.borrow
                spent, held, handed_out = 0, max(spent + held, terms.limit - terms.lend), terms.limit
            own, holds, limits = own + spent, holds + held, limits + handed_out
        return own, holds, limits

    for resource in problem.resources:
        own, holds, limits = below(0, resource)
        terms = problem.accounts[0].terms.get(resource)
        found[Cap(0, resource)] = own + holds - terms.limit if terms else holds - limits
    return {cap: over for cap, over in found.items() if over > 0}


def every_outcome(problem):
    """Each allowed set of choices, with the caps that it breaks."""
    menus = {index: account.options for index, account in enumerate(problem.accounts) if account.options}
    outcomes = []
    for picked in itertools.product(*(range(len(options)) for options in menus.values())):
        choices = dict(zip(menus, picked, strict=True))
        if all(
            option.available
            and all(choices[account] == n for account, n in option.requires)
            and all(choices[account] != n for account, n in option.excludes)
            for option in (menus[account][n] for account, n in choices.items())
        ):
            outcomes.append((choices, broken_caps(problem, choices)))
    return outcomes
