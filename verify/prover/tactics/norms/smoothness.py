"""What smoothness, in any norm, says about the points in sight."""

from collections.abc import Iterator
from itertools import combinations, permutations

from certiform.verify.kernel import classes
from certiform.verify.kernel.building import dual, le, power
from certiform.verify.kernel.norms import EUCLIDEAN, less, norm_in
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import norm_laws
from certiform.verify.prover.laws.deriving import A, at
from certiform.verify.prover.squares.interpolation import Member, memberships
from certiform.verify.prover.tactics.norms.lengths import Lengths

MAX_POINTS = 5
"""For each function. Every pair of them brings two norms."""


class Smooth:
    """A function of a class whose gradient is Lipschitz."""

    def __init__(self, membership: Fact) -> None:
        self.membership, self.kind = membership, membership.formula.op
        self.function, *parameters = membership.formula.args
        self.values = dict(zip(classes.CLASSES[self.kind].parameters, parameters, strict=True))
        self.bound, self.norm = self.values[classes.L], self.values.get(classes.N, EUCLIDEAN)
        self._is_wide = len(self.function.sizes) > 1

    def grad(self, point: Term) -> Term:
        return Term("grad", self.function, point)

    def value(self, point: Term) -> Term:
        return Term("value", self.function, point)

    def lipschitz(self, u: Term, v: Term) -> Fact:
        return at(norm_laws.lipschitz(self.kind, self._is_wide), self._at(u, v), self.membership)

    def descent(self, u: Term, v: Term, square: Fact) -> Fact:
        """From a bound on ‖u − v‖²."""
        values = self._at(u, v) | {A: square.formula.args[1]}
        return at(norm_laws.descent(self.kind, self._is_wide), values, self.membership, square)

    def _at(self, u: Term, v: Term) -> dict[Term, Term]:
        member, one, other, _ = norm_laws.generic(self.kind, self._is_wide)
        return {member.args[0]: self.function, one: u, other: v, **self.values}


def smooth_functions(scope: Scope) -> Iterator[Smooth]:
    for fact in memberships(scope):
        if fact.formula.op in classes.DIFFERENTIABLE and fact.formula.args[1:]:
            yield Smooth(fact)


def add_classes(lengths: Lengths) -> None:
    """The descent lemma and the gradient's change at each pair; and what convexity adds."""
    scope = lengths.scope
    for smooth in smooth_functions(scope):
        member = Member(smooth.membership, lengths.terms)
        valued, sloped = (
            [use.args[1] for use in member.uses if use.op == op][:MAX_POINTS]
            for op in ("value", "grad")
        )
        for u, v in permutations(valued, 2):
            if v in sloped or not sloped:
                lengths.learn(smooth.descent(u, v, _square(lengths, less(u, v), smooth.norm)))
                lengths.add(smooth.grad(v), dual(smooth.norm))
        for u, v in combinations(sloped, 2):
            lengths.learn(smooth.lipschitz(u, v))
            lengths.add(less(u, v), smooth.norm)
            lengths.add(less(smooth.grad(u), smooth.grad(v)), dual(smooth.norm))
        for point in member.points[:1]:
            lengths.learn(smooth.lipschitz(point, point))
    for fact in memberships(scope):
        member = Member(fact, lengths.terms)
        if "convex" in member.kind and len(member.points) <= MAX_POINTS:
            lengths.learn(*(known.fact for known in member.facts(scope, None)))


def _square(lengths: Lengths, step: Term, norm: Term) -> Fact:
    if found := lengths.square_bound(step, norm):
        return found
    lengths.add(step, norm)
    square = power(norm_in(step, norm), 2)
    return restated(le(square, square))
