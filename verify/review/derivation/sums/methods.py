"""The methods on ranges, in the order in which they are tried."""

from collections.abc import Callable, Iterator
from functools import partial

from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.laws.range_laws import SCALAR_FOLDS
from certiform.verify.review.derivation import ground
from certiform.verify.review.derivation.sums import (
    averaging,
    comparisons,
    identities,
    recursions,
    vectors,
)
from certiform.verify.review.derivation.sums.induction import by_induction, is_unrolled
from certiform.verify.review.derivation.sums.shapes import parts_with
from certiform.verify.review.derivation.sums.steps import by_equations, first_of
from certiform.verify.review.derivation.sums.summation import by_summation

_Method = Callable[[Scope, Term], Fact | None]


def _rewriting(equations: Callable[[Scope, Term], Iterator[Fact]]) -> _Method:
    """Rewrites the goal, and never again that goal or the result in the same way."""

    def prove(scope: Scope, goal: Term) -> Fact | None:
        new = [each for each in equations(scope, goal) if each.formula.args[0] not in scope.asked]
        done = (part for each in new for part in parts_with(each.formula.args[1], "sum"))
        inner = scope.asking(*done) if equations is identities.double_sums else scope
        return by_equations(inner, goal, new, Scope.prove) if new else None

    return prove


_METHODS: tuple[_Method, ...] = (
    _rewriting(identities.powers),
    _rewriting(identities.last_terms),
    _rewriting(identities.definitions_in_play),
    _rewriting(vectors.inner_products),
    _rewriting(vectors.coordinates),
    recursions.by_displacement,
    _rewriting(identities.logs_of_products),
    _rewriting(identities.subranges),
    comparisons.by_attainment,
    comparisons.by_comparison,
    averaging.by_jensen,
    _rewriting(identities.double_sums),
    by_summation,
    vectors.by_inner_products,
    _rewriting(identities.equal_terms),
    averaging.by_monotony,
    _rewriting(identities.definitions_by_sums),
    averaging.by_averaging,
    by_induction,
    recursions.by_unrolling,
)


def over_ranges(scope: Scope, goal: Term) -> Fact | None:
    """A goal with a range, or one that follows by induction. Each method first looks if it fits."""
    facts = list(comparisons.signs(scope, goal))
    scope = scope.knowing(*facts).asking(
        *(Term("sign", x) for x in parts_with(goal, *SCALAR_FOLDS))
    )
    methods = (*[ground.from_premises] * bool(facts), *_METHODS)
    if is_unrolled(scope, goal):
        methods = (by_induction, *(method for method in methods if method is not by_induction))
    return first_of(scope, (partial(method, scope, goal) for method in methods))
