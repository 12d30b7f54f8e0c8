"""The methods on ranges, in the order in which they are tried. Each first looks if it fits."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from certiform.verify.kernel.operators import FOLDS
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.numbers.atoms import all_atoms
from certiform.verify.review.derivation import compound, ground
from certiform.verify.review.derivation.sums import (
    averaging,
    comparisons,
    identities,
    recursions,
    unfolding,
    vectors,
)
from certiform.verify.review.derivation.sums.induction import by_induction, is_unrolled
from certiform.verify.review.derivation.sums.lines import lines
from certiform.verify.review.derivation.sums.shapes import excess, linear_sums, names, parts_with
from certiform.verify.review.derivation.sums.steps import by_equations, first_of
from certiform.verify.review.derivation.sums.summation import by_summation

_Method = Callable[[Scope, Term], Fact | None]


def with_ranges(scope: Scope, goal: Term) -> Fact | None:
    """A goal that shows a range or a power. This comes first, since its premises seldom suffice."""
    if not _is_comparison(goal):
        return None
    has_ranges = bool(parts_with(goal, *FOLDS))
    if has_ranges:
        scope = _with_signs(scope, goal)
    methods: list[_Method] = [_by_earlier_lines] * has_ranges
    methods += [recursions.by_contraction, by_induction] * is_unrolled(scope, goal)
    if fact := _by_any(scope, goal, methods):
        return fact
    for identity in _IDENTITIES if has_ranges else [identities.powers]:
        if equations := list(identity(scope, goal)):
            return by_equations(scope, goal, equations, Scope.prove)
    return _by_any(scope, goal, _OF_RANGES) if has_ranges else None


def behind_names(scope: Scope, goal: Term) -> Fact | None:
    """A goal whose ranges stand in its definitions, or that looks along a recursion."""
    if not _is_comparison(goal):
        return None
    methods = [_rewriting(identities.equal_terms)] if parts_with(goal, *FOLDS) else [*_OF_NAMES]
    methods += [averaging.by_monotony, _by_unfolding, averaging.by_last_iterate]
    methods += [by_induction] * (not is_unrolled(scope, goal))
    return _by_any(scope, goal, [*methods, recursions.by_unrolling])


def _is_comparison(goal: Term) -> bool:
    return goal.op == "matrix_eq" or excess(goal) is not None


def _with_signs(scope: Scope, goal: Term) -> Scope:
    return comparisons.with_signs(recursions.with_positive_weights(scope, goal), goal)


def _by_any(scope: Scope, goal: Term, methods: Iterable[_Method]) -> Fact | None:
    return first_of(scope, (partial(method, scope, goal) for method in methods))


def _by_earlier_lines(scope: Scope, goal: Term) -> Fact | None:
    """A rearrangement of the premises that have each of the goal's ranges."""
    own = {x for x in all_atoms(goal) if x.op in FOLDS}
    found = [
        x for x in scope.stated if excess(x.formula) and own.intersection(all_atoms(x.formula))
    ]
    is_covered = own.issubset(atom for fact in found for atom in all_atoms(fact.formula))
    return ground.from_facts(scope, goal, found) if is_covered else None


def _by_signs(scope: Scope, goal: Term) -> Fact | None:
    inner = _with_signs(scope, goal)
    return ground.from_premises(inner, goal) if inner.stated != scope.stated else None


def _by_size(scope: Scope, goal: Term) -> Fact | None:
    """The size of a sum is that sum, or its opposite."""
    is_split = any(parts_with(each, "sum") for each in parts_with(goal, "abs"))
    return compound.by_cases(scope, goal) if is_split else None


def _rewriting(equations: Callable[[Scope, Term], Iterator[Fact]]) -> _Method:
    def prove(scope: Scope, goal: Term) -> Fact | None:
        found = list(equations(scope, goal))
        return by_equations(scope, goal, found, Scope.prove) if found else None

    return prove


def _by_exchange(scope: Scope, goal: Term, is_first: bool) -> Fact | None:
    """A double sum in the other order. It comes second if a premise may bound the inner sum."""
    inner = {
        names(x) for total in linear_sums(goal) for x in total.args[3].subterms() if x.op == "sum"
    }
    stated = (
        x for line in lines(scope.stated) if line.variables for x in linear_sums(line.formula)
    )
    if not inner or is_first != inner.isdisjoint(map(names, stated)):
        return None
    for equation in identities.double_sums(scope, goal):
        turned = parts_with(equation.formula.args[1], "sum")
        return by_equations(scope.asking(*turned), goal, [equation], Scope.prove)
    return None


def _by_unfolding(scope: Scope, goal: Term) -> Fact | None:
    """The definitions that are ranges, unless they were in play and so have been tried."""
    found = list(unfolding.definitions_by_sums(scope, goal))
    is_new = found and len(found) > len(list(unfolding.definitions_in_play(scope, goal)))
    return by_equations(scope, goal, found, Scope.prove) if is_new else None


_IDENTITIES = (
    identities.powers,
    identities.last_terms,
    identities.known_values,
    vectors.expansions,
    unfolding.definitions_in_play,
    vectors.inner_products,
    vectors.coordinates,
    identities.logs_of_products,
    identities.products_of_exps,
    identities.subranges,
    identities.single_terms,
)
"""They lose nothing, so the first that fits is the only way that is tried."""
_OF_NAMES: tuple[_Method, ...] = (
    _by_signs,
    averaging.by_jensen,
    _rewriting(unfolding.definitions_in_play),
    recursions.by_displacement,
)
_OF_RANGES: tuple[_Method, ...] = (
    recursions.by_displacement,
    _by_size,
    comparisons.by_attainment,
    averaging.by_averaging,
    comparisons.by_comparison,
    averaging.by_jensen,
    partial(_by_exchange, is_first=True),
    by_summation,
    partial(_by_exchange, is_first=False),
    vectors.by_inner_products,
)
