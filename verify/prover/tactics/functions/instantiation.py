"""Takes each "for all" over reals, vectors or matrices at the points in sight."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from certiform.verify.kernel.building import FALSE, TRUE
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import apart
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.universals import evident
from certiform.verify.prover.numbers.atoms import has_matrices, has_op
from certiform.verify.prover.tactics.functions.consequences import Consequences
from certiform.verify.prover.tactics.functions.points import Sight

MAX_INSTANCES = 60
"""Of one fact. Past that the Gram method would be over its own limits."""
FIRST_SECONDS = 3.0
"""For the proof with the points in sight alone, before further points are tried."""


def instantiation(goal: Goal) -> Iterator[Move]:
    """Each "for all" at the points in sight, and then also at their gradient steps.

    Before: norm(grad(f, x))^2 <= 2*L*(f(x) - c), given for all u: f(u) >= c
    After: the same, given f(x) >= c and f(x - grad(f, x)/L) >= c
    """
    scope, formula = goal.scope, goal.written
    if quantified(scope):
        text = 'take each "for all" at the points in sight'
        first = partial(_with_instances, scope, formula, False)
        yield Move(text, partial(scope.briefly, first, FIRST_SECONDS), CLOSING)
        if any(_defines_by_a_sum(x) for f in quantified(scope) for x in f.formula.subterms()):
            expanded = partial(_with_sums, scope, formula)
            yield Move(
                "write out the sum", partial(scope.briefly, expanded, FIRST_SECONDS), CLOSING
            )
        yield Move(f"{text}, and beyond", partial(_with_instances, scope, formula, True), CLOSING)


def _with_instances(scope: Scope, formula: Term, further: bool) -> Fact:
    return specialised(scope, formula, further=further).prove(formula)


def _with_sums(scope: Scope, formula: Term) -> Fact:
    """With each value and gradient of a sum of functions as the sum of theirs."""
    inner = specialised(scope, formula)
    equations = [fact for fact in inner.stated if _defines_by_a_sum(fact.formula)]
    equations = [fact for fact in equations if normal(fact.formula) not in scope.known]
    rest = replace(inner, stated=tuple(fact for fact in inner.stated if fact not in equations))
    return rest.by_rewriting(formula, equations)


def _defines_by_a_sum(formula: Term) -> bool:
    is_equation = formula.op in ("eq", "matrix_eq") and formula.args[0].op in ("value", "grad")
    return is_equation and has_op(formula.args[1], "sum", "matrix_sum")


def quantified(scope: Scope) -> list[Fact]:
    return [fact for formula, fact in scope.known.items() if has_op(formula, "every")]


def specialised(scope: Scope, *terms: Term, further: bool = False) -> Scope:
    """With instances in place of those facts. One at a sequence x is `for all t: ...` at x(t)."""
    general = quantified(scope)
    plain, sight = scope.forgetting(general), Sight(scope, terms)
    derived = Consequences(scope, specialised, sight)
    instances = _Instances(plain, sight, derived.lengths if further else None)
    found = [
        memoised.generalise(sight.index, each) if sight.index.symbol in each.formula.free else each
        for fact in derived.facts(general)
        for each in islice(instances.of(fact), MAX_INSTANCES)
        if normal(each.formula) != TRUE
    ]
    return plain.knowing(*found)


class _Instances:
    def __init__(
        self, scope: Scope, sight: Sight, lengths: Sequence[tuple[Term, Term]] | None
    ) -> None:
        """With `lengths` there are further points."""
        self._scope, self._sight, self._lengths = scope, sight, lengths

    def of(self, fact: Fact, points: Sequence[Term] = ()) -> Iterator[Fact]:
        """`points` are those that an outer "for all" of this fact was taken at."""
        formula = fact.formula
        if formula.op == "implies" and not has_op(formula.args[0], "every"):
            yield from self._guarded(fact, points)
        elif formula.op == "and":
            for part in formula.args:
                yield from self.of(restated(part, fact), points)
        elif not has_op(formula, "every"):
            yield fact
        elif formula.op == "forall":
            index = apart(formula, self._sight.symbols).args[0]
            for each in self.of(memoised.specialise(fact, index), points):
                yield memoised.generalise(index, each)
        elif formula.op == "every":
            u, body = apart(formula, self._sight.symbols).args
            if not points or points[0].shape != u.shape or not u.shape:
                points = self._sight.points(u, body, is_one_of_several=body.op == "every")
                points += (
                    [] if self._lengths is None else self._sight.further(u, body, self._lengths)
                )
            for point in points:
                yield from self.of(memoised.specialise(fact, point), points)

    def _guarded(self, fact: Fact, points: Sequence[Term]) -> Iterator[Fact]:
        guard, scope = fact.formula.args[0], self._scope
        if normal(guard) == FALSE:
            return
        shown = evident(scope, guard) if not has_matrices(guard) else None
        if guard.op == "inside" or not (shown or has_op(guard, "integer")):
            shown = scope.attempt(guard) if scope.suggests(guard) else None
        if shown:
            yield from self.of(memoised.detach(fact, shown), points)
        elif not has_op(fact.formula, "every"):
            yield fact
        else:
            inner = self.of(memoised.detach(fact, memoised.assume(guard)), points)
            yield from (memoised.discharge(guard, each) for each in inner)
