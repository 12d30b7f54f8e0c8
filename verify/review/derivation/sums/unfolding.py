"""Writes out the names in a goal that stand for ranges."""

from collections.abc import Iterator

from certiform.verify.kernel.building import (
    eq,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import FOLDS
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.numbers.atoms import has_op, variables
from certiform.verify.review.derivation import ground
from certiform.verify.review.derivation.sums.lines import Definitions
from certiform.verify.review.derivation.sums.shapes import (
    closed_parts,
    linear_sums,
    outermost,
    parts_with,
    span_of,
)


def definitions_in_play(scope: Scope, goal: Term) -> Iterator[Fact]:
    """Those that are sums over a range of the goal, and those of a function taken at an average.

    A factor keeps its name. So do a function that is summed, and a vector inside a sum or a point.

    Before: P(w) <= sum(h(i, w), i, 1, n)/n
    After: sum(f(i, w), i, 1, n)/n <= sum(h(i, w), i, 1, n)/n
    """
    spans, defined = {span_of(fold) for fold in parts_with(goal, *FOLDS)}, _defined(scope, goal)
    averages = {
        x
        for x, meaning in defined
        if x.op in ("matrix", "matrix_add") and has_op(meaning, "matrix_sum")
    }
    factors = {x for factor in linear_sums(goal).values() for x in closed_parts(factor)}
    summed = {x.args[0] for total in linear_sums(goal) for x in total.subterms() if x.op == "value"}
    for name, meaning in defined:
        own = {span_of(x) for x in parts_with(meaning, *FOLDS) if x not in closed_parts(name)}
        if own:
            is_near = (name in averages and name.op == "matrix") or bool(
                own & spans and summed.isdisjoint(name.args)
            )
            is_in_play = is_near and name in outermost(goal)
        else:
            is_in_play = has_op(name, "matrix_sum") or not averages.isdisjoint(closed_parts(name))
        if is_in_play and name not in factors:
            yield from _definition(scope, name, meaning)


def definitions_by_sums(scope: Scope, goal: Term) -> Iterator[Fact]:
    """All those that are sums, products or extremes, but for a parameter under a power."""
    constants = {x for each in parts_with(goal, "pow") for x in variables(each)}
    for name, meaning in _defined(scope, goal):
        if has_op(meaning, *FOLDS) and (name not in constants or parts_with(goal, *FOLDS)):
            yield from _definition(scope, name, meaning)


def _defined(scope: Scope, goal: Term) -> list[tuple[Term, Term]]:
    definitions = Definitions(scope.stated)
    return [(x, meaning) for x in closed_parts(goal) if (meaning := definitions.of(x))]


def _definition(scope: Scope, name: Term, meaning: Term) -> Iterator[Fact]:
    wanted = eq(name, meaning)
    same = scope.known.get(normal(wanted)) or ground.from_premises(scope, wanted)
    yield from [restated(wanted, same)] if same else []
