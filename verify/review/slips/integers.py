"""Small values for a problem's integers, at which its premises about integers hold."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import count

from certiform.verify.kernel.operators import FOLDS
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.review.slips.clauses import INDICES, Clause, Theory, arguments_of, name_of
from certiform.verify.review.slips.model import OUTCOMES, Model
from certiform.verify.review.slips.slacks import truth
from certiform.verify.review.slips.tape import UndefinedError, UnsupportedError

WISHES = (1, 2), (0, 1), (2, 3)
"""For a counter, and for the end of a range. The first is the cheapest that is not degenerate."""
DIMENSION = 2
"""The least in which norms differ, and matrices need not commute. It varies where it shows."""
TRIES = 500
"""Premises that no small integers meet must not cost a search of all of them."""


def assignments(goal: Term, theory: Theory) -> Iterator[dict[Symbol, float]]:
    parts = [*goal.subterms(), *(part for x in theory.clauses for part in x.body.subterms())]
    sizes = _integers(*(size for part in parts for size in part.shape))
    ends = _integers(*(x.args[2] for x in parts if x.op in FOLDS))
    own_ends = _integers(*(x.args[2] for x in goal.subterms() if x.op in FOLDS))
    counters = _integers(
        *(a for x in goal.subterms() if name_of(x) for a in arguments_of(x) if a.sort == "integer")
    )
    drawn = _integers(*(x.body for x in theory.clauses if _is_law(x))) - counters
    checks = [x for x in theory.clauses if not x.names and not x.variables]
    free = _integers(goal).union(*(_integers(x.premise.formula) for x in theory.clauses))
    order = sorted(free, key=lambda x: (x not in sizes | drawn, x not in goal.free, x))
    shows_size = bool(sizes & own_ends) or any(x.op == "norm_in" for x in goal.subterms())
    # A counter of which nothing is said may well start at 1.
    unbounded = counters - ends - _integers(*(x.body for x in checks))
    for counter, end in WISHES:
        wishes = dict.fromkeys(order, end) | dict.fromkeys(counters - ends, counter)
        wishes |= {x: max(DIMENSION, end * shows_size) for x in sizes}
        wishes |= dict.fromkeys(unbounded, max(counter, 1))
        wishes |= dict.fromkeys(drawn, OUTCOMES)
        if (found := _nearest({x: wishes[x] for x in order}, checks, theory)) is not None:
            yield found


def _is_law(clause: Clause) -> bool:
    """Whether it says how a random integer is drawn, so that its range must have two values."""
    is_own = bool(clause.names) and all(kind == "random_integer" for _, kind in clause.names)
    return is_own and clause.body.op in ("eq", "le", "ge")


def _integers(*terms: Term) -> set[Symbol]:
    return {each for term in terms for each in term.free if each[1] == "integer"}


def _nearest(
    wishes: dict[Symbol, int], checks: list[Clause], theory: Theory
) -> dict[Symbol, float] | None:
    """Backtracking, with each premise checked as soon as its integers have values."""
    order, due, tries = list(wishes), defaultdict[Symbol, list[Term]](list), count()
    for clause in checks:
        formula = Term("implies", Term("and", *clause.conditions), clause.body)
        if used := _integers(formula):
            due[max(used, key=order.index)].append(formula)
    model = Model(theory, {})

    def holds(formula: Term, values: dict[Symbol, float]) -> bool:
        with suppress(UnsupportedError, UndefinedError):
            return truth(model, formula, values) != 0.0
        return True

    def extended(values: dict[Symbol, float]) -> dict[Symbol, float] | None:
        if len(values) == len(order):
            return values
        name = order[len(values)]
        for value in sorted(INDICES, key=lambda x: (abs(x - wishes[name]), -x)):
            more = values | {name: float(value)}
            if due[name] and (next(tries) > TRIES or not all(holds(x, more) for x in due[name])):
                continue
            if (found := extended(more)) is not None:
                return found
        return None

    return extended({})
