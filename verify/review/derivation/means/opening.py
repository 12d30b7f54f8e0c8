"""Opens means, until each is that of one product from which nothing more comes out."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from certiform.verify.kernel import probability, rules
from certiform.verify.kernel.building import ONE, TRUE, ZERO, add, between, eq, le, number, sub
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.outcomes import body_of, conditional, is_random
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import apart
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.laws import vector_sum_laws
from certiform.verify.prover.laws.deriving import J, M, N, at, parts
from certiform.verify.prover.laws.expectation_laws import (
    alike,
    average,
    mean_of_sum,
    plus,
    surely,
    times,
)
from certiform.verify.prover.laws.range_laws import congruent, f, g
from certiform.verify.prover.laws.vector_laws import summand
from certiform.verify.prover.numbers.atoms import has_op, replaced
from certiform.verify.prover.numbers.presentation import inner_factors
from certiform.verify.prover.tactics.processes import linearity
from certiform.verify.prover.tactics.processes.growth import by_constants
from certiform.verify.prover.tactics.processes.hypotheses import MEANS, step_of, visible
from certiform.verify.prover.tactics.processes.integrability import over_its_range
from certiform.verify.review.derivation import ground, scopes
from certiform.verify.review.derivation.means import clauses, draws
from certiform.verify.review.derivation.means.conditions import for_conditions
from certiform.verify.review.derivation.means.typical import closed, here, later

SUMS = "sum", "matrix_sum"


class Rewritten(NamedTuple):
    term: Term
    equations: tuple[Fact, ...] = ()
    """They turn the original into it, the innermost first."""


class Opener:
    """One canonical form for a goal and for the facts about it, at the typical outcome.

    Definitions are unfolded, and update rules too, back to the earliest step that the goal names.
    """

    def __init__(self, scope: Scope, goal: Term, steps: Iterable[Term] = ()) -> None:
        self.scope, self.conditions = scope, for_conditions(scope)
        own = (normal(x.args[1]) for x in visible(goal) if x.op == "conditional")
        self.steps = sorted({*own, *steps})
        self._earliest = _earliest(goal)
        self.first_steps = [normal(add(k, number(c))) for k, c in self._earliest.items() if k.free]
        self._unfolded: dict[Term, Rewritten] = {}
        self._opened: dict[Term, Rewritten] = {}

    def unfolded(self, term: Term) -> Rewritten:
        """With the values of the defined names that are random or stand for means."""
        return self._rewritten(term, self._unfolded, self._definition)

    def sight(self, term: Term) -> frozenset[Term]:
        """The subterms once it is unfolded, under its means too."""
        seen = visible(self.unfolded(term).term)
        bodies = (self.unfolded(body_of(x.args[0])).term for x in seen if x.op in MEANS)
        return seen.union(*map(visible, bodies))

    def opened(self, term: Term) -> Rewritten:
        """The same, with each mean opened."""
        return self._rewritten(term, self._opened, self._equation)

    def fact(self, fact: Fact) -> Fact:
        """A fact with its means opened."""
        formula, equations = self.opened(fact.formula)
        if not equations:
            return fact
        return later(self.scope, formula, partial(rules.arithmetic, formula, [fact], equations, 0))

    def is_settled(self, term: Term, step: Term | None) -> bool:
        return linearity.is_settled(self.conditions, term, step)

    def _rewritten(
        self, term: Term, done: dict[Term, Rewritten], rule: Callable[[Term], Fact | None]
    ) -> Rewritten:
        if term in done or term.op == "number" or term.sort in ("outcome", "source", "map"):
            return done.get(term, Rewritten(term))
        done[term] = Rewritten(term)  # So a circle of definitions ends.
        inner = [self._rewritten(arg, done, rule) for arg in term.args if term.op not in BINDERS]
        equations = tuple(dict.fromkeys(x for each in inner for x in each.equations))
        new = term.with_args(*(each.term for each in inner)) if equations else term
        if new != term:
            new, more = self._rewritten(new, done, rule)
            equations += more
        elif first := rule(term):
            value, more = self._rewritten(first.formula.args[1], done, rule)
            if normal(eq(term, value)) != TRUE:
                both = partial(rules.arithmetic, eq(term, value), [first], more, 0)
                new, equations = (
                    value,
                    (later(self.scope, eq(term, value), both) if more else first,),
                )
        done[term] = Rewritten(new, equations)
        return done[term]

    def _termwise(self, total: Term, rewrite: Callable[["Opener", Term], Rewritten]) -> Fact | None:
        """A sum equals that of its terms, each rewritten."""
        if not has_op(total, "outcome", "function", *clauses.APPLICATIONS):
            return None
        i, first, last, body = apart(total, self.scope.symbols).args
        inside = between(first, i, last)
        inner = self.scope.binding(i).assuming(inside)
        value, equations = rewrite(Opener(inner, body, self.steps), body)
        if not equations:
            return None

        def prove() -> Fact:
            same = closed(inner, rules.arithmetic(eq(body, value), (), equations, 0))
            each = here(self.scope, scopes.generalised(i, inside, same))
            if body.shape:
                bodies = {summand(i): body, vector_sum_laws.other_summand(i): value}
                return at(vector_sum_laws.congruent(), {**bodies, M: first, J: last}, each)
            return at(congruent("sum"), {f(i): body, g(i): value, M: first, N: last}, each)

        return later(self.scope, eq(total, total.with_args(i, first, last, value)), prove)

    def _definition(self, name: Term) -> Fact | None:
        if name.op in SUMS:
            return self._termwise(name, Opener.unfolded)
        if not name.symbol and name.op not in clauses.APPLICATIONS:
            return None
        for fact in clauses.stating(self.scope, clauses.defined, name):
            value = fact.formula.args[1]
            if not is_random(name) and not has_op(value, *MEANS):
                continue
            own, steps = _earliest(name), _earliest(value)
            back = [base for base, offset in steps.items() if offset < own.get(base, offset)]
            if any(steps[base] < self._earliest.get(base, own[base]) for base in back):
                continue
            if not (back and self.steps and all(self.is_settled(name, t) for t in self.steps)):
                return fact
        return None

    def _equation(self, term: Term) -> Fact | None:
        """One step: a name's definition, or a law whose left side is this mean."""
        if term.op in SUMS:
            return self._termwise(term, Opener.opened)
        if term.op not in MEANS:
            return self._definition(term)
        self.scope.state.seconds_left()
        for value, prove in self._laws(term, body_of(term.args[0]), step_of(term)):
            return later(self.scope, eq(term, value), prove)
        return None

    def _laws(self, atom: Term, body: Term, step: Term | None) -> Iterator[draws.Law]:
        """The value of a mean by each law that applies, and how to prove that."""
        side = self.conditions
        simpler, equations = self.opened(body)
        if equations:

            def unfold() -> Fact:
                same = rules.arithmetic(eq(body, simpler), (), equations, 0)
                return alike(atom, simpler, closed(self.scope, same))

            yield average(simpler, step), unfold
        if self.is_settled(body, step):
            yield body, partial(linearity.of_settled, side, body, step)
        if self.is_settled(plain := normal(body), step):
            yield plain, partial(linearity.of_settled, side, plain, step)
        if has_op(body, "entry", "unit"):  # A sampled coordinate stays with its vector.
            yield from draws.by_sampling(side, body, step)
        weighted = self._weighted(body, step)
        if [weight for weight, _ in weighted] != [ONE]:
            value = plus(*(times(weight, average(unit, step)) for weight, unit in weighted))
            yield value, partial(linearity.of_combination, side, weighted, step)
        yield from self._of_unit(weighted[0][1], step)

    def _weighted(self, body: Term, step: Term | None) -> list[tuple[Term, Term]]:
        """The body's products with their constant weights. The known ones count as one."""
        weighted = by_constants(body)
        settled = [each for each in weighted if self.is_settled(each[1], step)]
        if not settled[1:]:
            return weighted
        whole = plus(*(times(*each) for each in settled))
        return [(ONE, whole), *(each for each in weighted if each not in settled)]

    def _of_unit(self, unit: Term, step: Term | None) -> Iterator[draws.Law]:
        side = self.conditions
        for fact in clauses.stating(self.scope, clauses.averaged, average(unit, step)):
            [other] = (each for each in fact.formula.args if not has_op(each, *MEANS))
            if self.is_settled(other, step):
                yield other, partial(closed, self.scope, fact)
        for inner in (x for x in sorted(visible(unit)) if x.op == "conditional"):
            if step is None or ground.evident(self.scope, le(step, inner.args[1])):
                yield from self._without(inner, unit, step)
        if unit.op in SUMS and not any(map(is_random, unit.args[1:3])):
            value = unit.with_args(*unit.args[:3], average(unit.args[3], step))
            yield value, partial(self._of_sum, unit, step)
        for product in linearity.products(side, unit, step):
            for place, factor in enumerate(product.args):
                if factor != ONE and self.is_settled(factor, step):
                    args = (
                        x if n == place else average(x, step) for n, x in enumerate(product.args)
                    )
                    prove = partial(linearity.of_product, side, product, place, step)
                    yield product.with_args(*args), prove
        yield from draws.by_sampling(side, unit, step)
        yield from self._of_orthogonal(unit, step)
        yield from draws.by_independence(side, unit, step)
        for last in sorted(set(map(normal, [*_indices(unit), *draws.steps(side, unit)]))):
            yield from self._by_tower(unit, step, last)

    def _without(self, inner: Term, unit: Term, step: Term | None) -> Iterator[draws.Law]:
        """The tower rule drops a later mean, and so it does beside factors that are known then."""
        body = replaced(unit, {inner: body_of(inner.args[0])})
        whole = conditional(body, inner.args[1])
        value, equations = Rewritten(unit) if unit == inner else self.opened(whole)

        def prove() -> Fact:
            same = closed(self.scope, rules.arithmetic(eq(unit, whole), (), equations, 0))
            both = (
                alike(average(unit, step), whole, same),
                linearity.of_mean(self.conditions, whole, step),
            )
            return surely(eq(average(unit, step), average(body, step)), rewriting=both)

        if normal(value) == normal(unit):
            yield average(body, step), prove

    def _of_sum(self, total: Term, step: Term | None) -> Fact:
        law = mean_of_sum(bool(total.shape))
        shown = over_its_range(self.conditions, law, total, (probability.t, step or ZERO))
        return parts(shown)[1 if step is None else 2]

    def _of_orthogonal(self, unit: Term, step: Term | None) -> Iterator[draws.Law]:
        """The variance of a sum, if each term has mean 0 against those before it."""
        pair = inner_factors(unit)
        if not pair or pair[0] != pair[1] or pair[0].op != "matrix_sum":
            return
        i, first, last, body = apart(pair[0], self.scope.symbols).args
        law = at(vector_sum_laws.square_of_sum(), {summand(i): body, M: first, J: last})
        if not (is_forwards := ground.evident(self.scope, law.formula.args[0])):
            return
        same = memoised.detach(law, is_forwards)
        value = average(same.formula.args[1], step)
        squares = Term("sum", i, first, last, average(Term("norm2", body), step))
        if normal(self.opened(eq(value, squares)).term) == TRUE:
            yield (
                value,
                lambda: alike(
                    average(unit, step), *same.formula.args[1:], closed(self.scope, same)
                ),
            )

    def _by_tower(self, unit: Term, step: Term | None, last: Term) -> Iterator[draws.Law]:
        """Through the mean over the last draw, if the premises give that."""
        if step is not None and not ground.evident(self.scope, le(step, sub(last, ONE))):
            return
        if self.is_settled(unit, last):
            return
        inner = conditional(unit, last)
        value = self.opened(inner).term
        if not has_op(value, "conditional") and self.is_settled(value, last):
            yield average(inner, step), partial(linearity.of_mean, self.conditions, inner, step)


def _indices(term: Term) -> Iterable[Term]:
    for each in visible(term):
        steps = each.args[1:2] if each.op == "conditional" else each.indices if each.symbol else ()
        yield from (i for i in steps if i.sort == "integer" and not is_random(i))


def _earliest(term: Term) -> dict[Term, int]:
    """For each k of which a term has indices k + c, the least c."""
    found: dict[Term, int] = {}
    for index in _indices(term):
        offset = int(expanded(index).get((), 0))
        base = normal(sub(index, number(offset)))
        found[base] = min(found.get(base, offset), offset)
    return found
