"""The laws of the positive matrices, the inverses and the weighted norms in sight."""

from collections.abc import Iterator, Sequence
from functools import cache

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, eq, ge, gt, le, neg, power
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.norms import less
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.laws import spectral_laws
from certiform.verify.prover.laws.deriving import A, X, algebraic, at, prove
from certiform.verify.prover.laws.matrix_laws import Q, S, identity, psd, symmetric
from certiform.verify.prover.laws.vector_laws import norm2, orthogonal, vanishes
from certiform.verify.prover.numbers import words
from certiform.verify.prover.numbers.atoms import sqrt
from certiform.verify.prover.numbers.words import matrix_sub, times, turned
from certiform.verify.review.derivation.laws.functions import Written

MAX_VECTORS = 5
"""At which each positive matrix is tested."""
_INVERSE = Term("inverse", Q)


def equations(facts: Sequence[Fact], written: Written) -> Iterator[Fact]:
    """Symmetry, what an inverse cancels, and the square of a weighted norm."""
    positive = {fact.formula.args[0]: fact for fact in _positive(facts)}
    for matrix, fact in positive.items():
        yield at(symmetric(), {Q: matrix}, fact)
    for x in written("weighted_norm"):
        if x.args[1] in positive:
            form = spectral_laws.form(positive[x.args[1]], x.args[0])
            yield restated(
                eq(power(x, 2), form.formula.args[0]), at(_root(), {A: form.formula.args[0]}, form)
            )
    for [matrix] in dict.fromkeys(x.args for x in written("inverse")):
        values = {Q: matrix}
        for fact in facts:
            if fact.formula == Term("pd", matrix):
                yield restated(eq(times(matrix, Term("inverse", matrix)), identity(matrix)), fact)
        for fact in positive.values():
            gap = words.combination(matrix_sub(matrix, fact.formula.args[0]))
            if list(gap) == [()]:
                law = at(_bounded_below(), values | {X: poly.to_term(gap[()])})
                yield memoised.detach(law, fact)
        yield at("one-sided-inverse", values | {S: Term("inverse", matrix)})
        yield at(_symmetric_inverse(), values)


def forms(facts: Sequence[Fact], written: Written) -> Iterator[Fact]:
    """The quadratic form of a positive matrix is not negative, at the vectors that it may meet."""
    met = [x.args[0] for x in written("weighted_norm", "norm2")]
    met += [x.args[-1] for x in written("matrix_mul")]
    for fact in _positive(facts):
        fitting = {normal(x): x for x in met if x.shape == (fact.formula.args[0].shape[0], ONE)}
        yield from (spectral_laws.form(fact, x) for x in list(fitting.values())[:MAX_VECTORS])


def _positive(facts: Sequence[Fact]) -> list[Fact]:
    own = (fact for fact in facts if fact.formula.op in ("psd", "pd"))
    return [restated(psd(*fact.formula.args), fact) for fact in own]


def _root() -> Fact:
    return algebraic(eq(power(sqrt(A), 2), A), ge(A))


@cache
def _bounded_below() -> Fact:
    """A matrix that is at least x·I, for x > 0, has an inverse."""
    above, rest = psd(less(Q, X)), matrix_sub(times(_INVERSE, Q), identity(Q))
    form = spectral_laws.form(rules.assume(above), rest)
    scaled = algebraic(le(A), gt(X), ge(neg(Term("mul", X, A))))
    by = form, at(scaled, {A: norm2(rest)}), rules.assume(gt(X))
    killed = prove(eq(times(Q, rest), words.zeros(Q)), rewriting=[rules.textbook("inverse")])
    short = restated(le(norm2(rest)), *by, orthogonal(rest, killed))
    cancels = at("one-sided-inverse", {Q: _INVERSE, S: Q}, vanishes(rest, short))
    return rules.discharge(above, rules.discharge(gt(X), cancels))


@cache
def _symmetric_inverse() -> Fact:
    cancels, mirror = eq(times(Q, _INVERSE), identity(Q)), eq(turned(Q), Q)
    rule = rules.assume(cancels)
    left = prove(
        eq(times(turned(_INVERSE), times(turned(Q), _INVERSE)), _INVERSE), rewriting=[rule]
    )
    both = [rules.assume(mirror), rule]
    return prove(eq(turned(_INVERSE), _INVERSE), cancels, mirror, by=[left], rewriting=both)
