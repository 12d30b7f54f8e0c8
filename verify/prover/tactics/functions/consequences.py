"""What a "for all" about a function gives by calculus: Fermat's rule, growth, descent lemmas."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from certiform.verify.kernel import classes
from certiform.verify.kernel.building import MINUS_ONE, ONE, ZERO, div, le, mul, neg
from certiform.verify.kernel.classes import DIFFERENTIABLE
from certiform.verify.kernel.kinds import membership
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import fresh
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.laws import function_laws as laws
from certiform.verify.prover.laws.deriving import A, C, of_a_map
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.prover.numbers.words import matrix_sub
from certiform.verify.prover.squares.interpolation import memberships
from certiform.verify.prover.tactics.functions.chain_rule import differentiable
from certiform.verify.prover.tactics.functions.points import Sight
from certiform.verify.prover.tactics.vectors import inner_products

SECONDS = 0.5
"""For each guess at a bound on the curvature. It is about two points, so the program is tiny."""


class Consequences:
    def __init__(
        self, scope: Scope, specialised: Callable[[Scope, Term], Scope], sight: Sight
    ) -> None:
        """`specialised` gives a scope the instances that a formula needs."""
        self._scope, self._specialised, self._sight = scope, specialised, sight
        families = filter(None, (membership(fact.formula) for fact in scope.universals))
        members = (*families, *(fact.formula for fact in memberships(scope)))
        self.lengths = [
            (x.args[0], div(ONE, x.args[-1])) for x in members if x.op in DIFFERENTIABLE[1:]
        ]
        """Each function with a step size that suits it. `facts` adds to these."""

    def facts(self, general: Sequence[Fact]) -> list[Fact]:
        """Those with a "for all" over values, and what follows from them."""
        found = [*general]
        for member in memberships(self._scope):
            f = member.formula.args[0]
            own = [x for x in general if x.formula.op == "every" and f.symbol in x.formula.free]
            found += self._at_minimisers(member, [x for x in own if has_op(x.formula, "value")])
            if member.formula.op == "differentiable" and f not in self._scope.asked:
                for each in filter(_bounds_curvature, own):
                    found += self._descent_lemmas(member, each)
        return found

    def _at_minimisers(self, member: Fact, bounds: Sequence[Fact]) -> Iterator[Fact]:
        kind, f = member.formula.op, member.formula.args[0]
        u = fresh(Term("matrix", *f.point_shape, value="u"), self._sight.symbols)
        bounds = [x for x in bounds if x.formula.args[0].shape == u.shape]
        if not bounds or kind not in (*DIFFERENTIABLE, "strongly_convex"):
            return
        known = [*(memoised.specialise(x, u) for x in bounds), *self._scope.facts]
        for point in self._sight.points(u, Term("value", f, u)):
            lowest = laws.minimises(f, point, u)
            if (shown := memoised.linearly(lowest.args[1], known)) is None:
                continue
            values, shown = {classes.F: f, classes.V: point}, memoised.generalise(u, shown)
            if kind in DIFFERENTIABLE:
                yield of_a_map("fermat", values, differentiable(member), shown)
            else:
                values |= {classes.U: u, classes.mu: member.formula.args[1]}
                yield memoised.generalise(
                    u, of_a_map(laws.quadratic_growth(), values, member, shown)
                )

    def _descent_lemmas(self, member: Fact, bound: Fact) -> Iterator[Fact]:
        """The best bound on the curvature from above, and from below, among a few guesses."""
        scope, f = self._scope, member.formula.args[0]
        u, v = (fresh(Term("matrix", *f.point_shape, value=x), scope.symbols) for x in "uv")
        about = [x for x in scope.facts if not has_op(x.formula, "matrix")]
        alone = scope.forgetting(scope.known.values()).knowing(bound, *about).asking(f)
        constants = _constants(bound.formula)
        for sign in ONE, MINUS_ONE:
            for c in (*map(neg, constants), ZERO, *constants):
                bent = le(mul(sign, laws.bending(f, u, v)), mul(c, Term("norm2", matrix_sub(u, v))))
                if shown := self._shown(alone, bent):
                    everywhere = memoised.generalise(u, memoised.generalise(v, shown))
                    values = {classes.F: f, classes.U: u, classes.V: v, A: sign, C: c}
                    lemma = of_a_map(laws.descent_lemma(), values, member, everywhere)
                    self.lengths += [(f, div(ONE, c))] * (sign == ONE and c in constants)
                    yield memoised.generalise(u, memoised.generalise(v, lemma))
                    break

    def _shown(self, scope: Scope, formula: Term) -> Fact | None:
        key, failed = normal(formula), scope.state.solver_answers
        if (fact := scope.recall(key)) is None and (key, scope.key) not in failed:
            with suppress(*FAILURES):
                prove = partial(inner_products.prove, self._specialised(scope, formula), formula)
                fact = scope.remember(key, scope.briefly(prove, SECONDS))
            failed[key, scope.key] = SECONDS
        return fact and restated(formula, fact)


def _bounds_curvature(fact: Fact) -> bool:
    """Whether it may: it has gradients, and two points or an equation."""
    return has_op(fact.formula, "grad") and fact.formula.args[1].op in ("every", "matrix_eq")


def _constants(formula: Term) -> list[Term]:
    """The factors in a formula that have no vector, and their inverses."""
    found: dict[Term, None] = {}
    for product in (x for x in formula.subterms() if x.op == "mul" and has_op(x, "matrix")):
        factor = mul(*(x for x in product.args if not has_op(x, "matrix") and x != MINUS_ONE))
        factor = factor.args[0] if factor.op == "pow" and factor.args[1].value == 2 else factor
        found |= dict.fromkeys([factor, normal(div(ONE, factor))] if factor != ONE else [])
    return [*found] or [ONE]
