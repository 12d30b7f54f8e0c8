"""Opens means: as they are written, or until nothing more comes out of any."""

from collections.abc import Iterator
from functools import partial

from certiform.verify.kernel import probability, rules
from certiform.verify.kernel.building import ONE, TRUE, ZERO, eq, le, mul, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import body_of, conditional, is_random
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import apart
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.laws import sum_laws, vector_sum_laws
from certiform.verify.prover.laws.deriving import J, M, at, parts
from certiform.verify.prover.laws.expectation_laws import (
    alike,
    average,
    mean_of_sum,
    plus,
    surely,
    times,
)
from certiform.verify.prover.laws.vector_laws import W, summand
from certiform.verify.prover.numbers.atoms import has_op, replaced
from certiform.verify.prover.numbers.presentation import inner_factors
from certiform.verify.prover.tactics.processes import linearity
from certiform.verify.prover.tactics.processes.growth import by_constants
from certiform.verify.prover.tactics.processes.hypotheses import MEANS, visible
from certiform.verify.prover.tactics.processes.integrability import over_its_range
from certiform.verify.review.derivation import ground
from certiform.verify.review.derivation.means import clauses, draws
from certiform.verify.review.derivation.means.draws import Law
from certiform.verify.review.derivation.means.rewriting import SUMS, Rewriter, indices
from certiform.verify.review.derivation.typical import closed


class AsWritten(Rewriter):
    """Means go through sums and past constants, and obey the tower rule. No square is expanded.

    Before: E(E_t(‖x(t + 1)‖²) - c·‖x(t)‖²)
    After: E(‖x(t + 1)‖²) - c·E(‖x(t)‖²)
    """

    def _unfolds(self, name: Term, value: Term) -> bool:
        return has_op(value, *MEANS)

    def _laws(self, body: Term, step: Term | None) -> Iterator[Law]:
        simpler, equations = self.opened(body)

        def unfold() -> Fact:
            same = rules.arithmetic(eq(body, simpler), (), equations, 0)
            return alike(average(body, step), simpler, closed(self.scope, same))

        if equations:
            yield average(simpler, step), unfold
        for each in body, normal(body):
            if self.is_settled(each, step):
                yield each, partial(linearity.of_settled, self.conditions, each, step)
        is_coordinate = has_op(body, "entry", "unit") and has_op(body, "random_integer")
        weighted = _as_written(body) if is_coordinate else self._weighted(body, step)
        if [weight for weight, _ in weighted] != [ONE]:
            value = plus(*(times(weight, average(unit, step)) for weight, unit in weighted))
            yield value, partial(linearity.of_combination, self.conditions, weighted, step)
        if is_coordinate:  # A sampled entry stays with its vector.
            yield from draws.by_sampling(self.conditions, body, step)
        if [weight for weight, _ in self._weighted(body, step)] == [ONE]:
            yield from self._of_unit(self._weighted(body, step)[0][1], step)

    def _weighted(self, body: Term, step: Term | None) -> list[tuple[Term, Term]]:
        """The body's terms, each with its constant weight."""
        return _as_written(body)

    def _of_unit(self, unit: Term, step: Term | None) -> Iterator[Law]:
        if unit.op == "conditional" and self._is_no_later(step, unit.args[1]):
            prove = partial(linearity.of_mean, self.conditions, unit, step)
            yield average(body_of(unit.args[0]), step), prove
        if unit.op in SUMS and not any(map(is_random, unit.args[1:3])):
            value = unit.with_args(*unit.args[:3], average(unit.args[3], step))
            yield value, partial(self._of_sum, unit, step)

    def _is_no_later(self, step: Term | None, other: Term) -> bool:
        return step is None or bool(ground.evident(self.scope, le(step, other)))

    def _of_sum(self, total: Term, step: Term | None) -> Fact:
        law = mean_of_sum(bool(total.shape))
        shown = over_its_range(self.conditions, law, total, (probability.t, step or ZERO))
        return parts(shown)[1 if step is None else 2]


class Expanded(AsWritten):
    """Random names are unfolded and products expanded, so that each known factor comes out.

    Before: E_t(‖x(t + 1)‖²)
    After: ‖x(t)‖² - 2η·⟨x(t), ∇f(x(t))⟩ + η²·E_t(‖g(t)‖²)
    """

    def _unfolds(self, name: Term, value: Term) -> bool:
        return is_random(name) or has_op(value, *MEANS)

    def _weighted(self, body: Term, step: Term | None) -> list[tuple[Term, Term]]:
        """The body's products with their constant weights. The known ones count as one."""
        weighted = by_constants(body)
        settled = [each for each in weighted if self.is_settled(each[1], step)]
        if not settled[1:]:
            return weighted
        whole = plus(*(times(*each) for each in settled))
        return [(ONE, whole), *(each for each in weighted if each not in settled)]

    def _of_unit(self, unit: Term, step: Term | None) -> Iterator[Law]:
        side = self.conditions
        for fact in clauses.stating(self.scope, clauses.averaged, average(unit, step)):
            [other] = (each for each in fact.formula.args if not has_op(each, *MEANS))
            if self.is_settled(other, step):
                yield other, partial(closed, self.scope, fact)
        for fact in clauses.stating(self.scope, clauses.factorised, average(unit, step)):
            yield fact.formula.args[1], partial(closed, self.scope, fact)
        yield from super()._of_unit(unit, step)
        yield from self._of_sum_by_one(unit, step)
        yield from self._of_product(unit, step)
        for inner in (x for x in sorted(visible(unit)) if x.op == "conditional"):
            if self._is_no_later(step, inner.args[1]):
                yield from self._without(inner, unit, step)
        yield from draws.by_sampling(side, unit, step)
        yield from self._of_orthogonal(unit, step)
        yield from draws.by_independence(side, unit, step)
        for last in sorted(set(map(normal, [*indices(unit), *draws.steps(side, unit)]))):
            yield from self._by_tower(unit, step, last)

    def _of_product(self, unit: Term, step: Term | None) -> Iterator[Law]:
        for product in linearity.products(self.conditions, unit, step):
            for place, factor in enumerate(product.args):
                if factor != ONE and self.is_settled(factor, step):
                    factors = [average(each, step) for each in product.args]
                    factors[place] = factor
                    prove = partial(linearity.of_product, self.conditions, product, place, step)
                    yield product.with_args(*factors), prove

    def _without(self, inner: Term, unit: Term, step: Term | None) -> Iterator[Law]:
        """The tower rule drops a later mean that stands beside factors which are known then."""
        body = replaced(unit, {inner: body_of(inner.args[0])})
        whole = conditional(body, inner.args[1])
        value, equations = self.opened(whole)

        def prove() -> Fact:
            same = closed(self.scope, rules.arithmetic(eq(unit, whole), (), equations, 0))
            moved = alike(average(unit, step), whole, same)
            both = moved, linearity.of_mean(self.conditions, whole, step)
            return surely(eq(average(unit, step), average(body, step)), rewriting=both)

        if normal(value) == normal(unit):
            yield average(body, step), prove

    def _of_orthogonal(self, unit: Term, step: Term | None) -> Iterator[Law]:
        """The variance of a sum, if each term has mean 0 against those before it."""
        pair = inner_factors(unit)
        if not pair or pair[0] != pair[1] or pair[0].op != "matrix_sum":
            return
        i, first, last, body = apart(pair[0], self.scope.symbols).args
        law = at(vector_sum_laws.square_of_sum(), {summand(i): body, M: first, J: last})
        if not (is_forwards := ground.evident(self.scope, law.formula.args[0])):
            return
        same = memoised.detach(law, is_forwards)
        value = average(total := same.formula.args[1], step)
        squares = Term("sum", i, first, last, average(Term("norm2", body), step))
        if normal(self.opened(eq(value, squares)).term) == TRUE:
            yield value, lambda: alike(average(unit, step), total, closed(self.scope, same))

    def _of_sum_by_one(self, unit: Term, step: Term | None) -> Iterator[Law]:
        """An inner product with a sum of vectors is a sum of inner products."""
        pair = sorted(inner_factors(unit), key=lambda x: x.op == "matrix_sum")
        if [x.op == "matrix_sum" for x in pair] == [False, True] and not self.is_settled(
            pair[1], step
        ):
            i, first, last, body = apart(pair[1], self.scope.symbols | unit.free).args
            same = at(sum_laws.dot_with_sum(), {summand(i): body, W: pair[0], M: first, J: last})
            total = Term("sum", i, first, last, Term("dot", pair[0], body))
            yield average(total, step), partial(alike, average(unit, step), total, same)

    def _by_tower(self, unit: Term, step: Term | None, last: Term) -> Iterator[Law]:
        """Through the mean over the last draw, if the premises give that."""
        if not self._is_no_later(step, sub(last, ONE)) or self.is_settled(unit, last):
            return
        inner = conditional(unit, last)
        value = self.opened(inner).term
        if not has_op(value, "conditional") and self.is_settled(value, last):
            yield average(inner, step), partial(linearity.of_mean, self.conditions, inner, step)


def _as_written(body: Term) -> list[tuple[Term, Term]]:
    if body.op in ("add", "matrix_add") and is_random(body):
        return [each for arg in body.args for each in _as_written(arg)]
    constants = [x for x in body.args if not x.shape and not is_random(x)]
    rest = [x for x in body.args if x not in constants]
    if body.op not in ("mul", "scale") or len(rest) != 1:
        return [(ONE, body)]
    return [(mul(*constants, weight), x) for weight, x in _as_written(rest[0])]
