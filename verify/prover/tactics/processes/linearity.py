"""Means go through sums and past known factors, keep comparisons, and obey the tower rule."""

from collections.abc import Iterator
from fractions import Fraction

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel import probability
from certiform.verify.kernel.building import MINUS_ONE, ONE, ZERO, eq, le, mul
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import body_of, integrable, is_random, known
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.universals import plainly
from certiform.verify.prover.laws.deriving import parts
from certiform.verify.prover.laws.expectation_laws import (
    alike,
    average,
    combined,
    constant,
    granted,
    mean_of_sum,
    own_mean,
    positive,
    pulled_out,
    surely,
    times,
    tower,
)
from certiform.verify.prover.numbers.atoms import atoms, grouped
from certiform.verify.prover.numbers.presentation import inner_factors
from certiform.verify.prover.numbers.words import letters
from certiform.verify.prover.squares.linear_forms import summands
from certiform.verify.prover.tactics.processes.integrability import over_its_range
from certiform.verify.prover.tactics.processes.measurability import is_known


def step_of(atom: Term) -> Term | None:
    return atom.args[1] if atom.op == "conditional" else None


def said(fact: Fact) -> Term:
    """A fact's formula, at `OUTCOME` if it holds almost surely."""
    return body_of(fact.formula) if fact.formula.op == "almost_surely" else fact.formula


def is_settled(scope: Scope, term: Term, step: Term | None) -> bool:
    """Whether a term is a constant to the mean: not random, or known at the step."""
    return not is_random(term) or (step is not None and bool(is_known(scope, term, step)))


def of_combination(scope: Scope, weighted: list[tuple[Term, Term]], step: Term | None) -> Fact:
    """The mean of a sum of terms with weights that are not random, from the means of the terms."""
    exist = [(weight, scope.prove(integrable(each))) for weight, each in weighted]
    return combined(exist, step or ZERO)[1 if step is None else 2]


def of_settled(scope: Scope, term: Term, step: Term | None) -> Fact:
    """It is its own mean."""
    if step is None:
        return constant(term)[1]
    return own_mean(scope.prove(integrable(term)), scope.prove(known(term, step)))


def of_product(scope: Scope, product: Term, place: int, step: Term | None) -> Fact:
    """The settled factor, at a `place` in a product of two, comes out of the mean."""
    factor, exists = product.args[place], scope.prove(integrable(product.args[1 - place]))
    if step is None:
        return parts(pulled_out(product, place, None, exists))[1]
    needed = map(scope.prove, (known(factor, step), integrable(product)))
    return pulled_out(product, place, step, exists, *needed)


def of_mean(scope: Scope, inner: Term, step: Term | None) -> Fact:
    """The tower rule: an earlier mean of a conditional mean is that of its body."""
    body, later = body_of(inner.args[0]), inner.args[1]
    facts = tower(scope.prove(integrable(body)), later, step or ZERO)
    if step is None:
        return facts[2]
    if (order := plainly(scope, le(step, later))) is None:
        raise RefusedError("the inner mean knows less")
    return granted(facts[3], order)


def mean_of(scope: Scope, fact: Fact, step: Term | None = None) -> Fact:
    """From a comparison L op R that holds almost surely: mean(L) op mean(R), never strictly."""
    op, (left, right) = said(fact).op, said(fact).args
    if op in ("eq", "matrix_eq"):
        return surely(
            eq(average(left, step), average(right, step)), alike(average(left, step), right, fact)
        )
    small, large = (left, right) if op in ("le", "lt") else (right, left)
    exist = [(sign, scope.prove(integrable(x))) for sign, x in ((ONE, large), (MINUS_ONE, small))]
    whole, *means = combined(exist, step or ZERO)
    shown = positive(whole, fact, step), means[step is not None]
    weak = "le" if op in ("le", "lt") else "ge"
    return surely(Term(weak, average(left, step), average(right, step)), *shown)


def opened(scope: Scope, atom: Term) -> Fact:
    """A mean equals an expression in means of products from which nothing more comes out."""
    body, step = body_of(atom.args[0]), step_of(atom)
    if is_settled(scope, body, step):
        return of_settled(scope, body, step)
    weighted = _by_constants(body)
    facts = []
    if [weight for weight, _ in weighted] != [ONE]:
        facts.append(of_combination(scope, weighted, step))
    for _, unit in weighted:
        facts += _of_unit(scope, unit, step)
    value = normal(atom, tuple(map(said, facts)))
    return surely(eq(atom, value), rewriting=facts)


def _by_constants(body: Term) -> list[tuple[Term, Term]]:
    """As a sum of products of random atoms, with weights that are not random."""
    found = []
    for word, factor in (summands(body) if body.shape else {ONE: body}).items():
        for monomial, weight in grouped(factor, is_random).items():
            unit = poly.to_term({monomial: Fraction(1)})
            unit = (times(unit, word) if monomial else word) if body.shape else unit
            found.append((poly.to_term(weight), unit))
    return found


def _of_unit(scope: Scope, unit: Term, step: Term | None) -> list[Fact]:
    """Equations that rewrite the mean of one product, the outermost first."""
    if is_settled(scope, unit, step):
        return [of_settled(scope, unit, step)]
    if unit.op == "conditional":
        return [of_mean(scope, unit, step), opened(scope, average(body_of(unit.args[0]), step))]
    if unit.op in ("sum", "matrix_sum") and not any(map(is_random, unit.args[1:3])):
        law = mean_of_sum(bool(unit.shape))
        shown = over_its_range(scope, law, unit, (probability.t, step or ZERO))
        return [parts(shown)[1 if step is None else 2]]
    for product in _products(scope, unit, step):
        for place, factor in enumerate(product.args):
            if factor != ONE and is_settled(scope, factor, step):
                rest = opened(scope, average(product.args[1 - place], step))
                return [of_product(scope, product, place, step), rest]
    return []


def _products(scope: Scope, unit: Term, step: Term | None) -> Iterator[Term]:
    """The ways to write a product of atoms as one of two factors."""
    if not unit.shape:
        own = [each for each in atoms(unit) if is_settled(scope, each, step)]
        [(monomial, rest)] = grouped(unit, own.__contains__).items()
        yield mul(poly.to_term({monomial: Fraction(1)}), poly.to_term(rest))
        if pair := inner_factors(unit):
            yield Term("dot", *pair)
    elif unit.op == "scale":
        scalar, word = unit.args
        yield unit
        for product in _products(scope, scalar, step):
            if product.op == "mul":
                yield times(product.args[0], times(product.args[1], word))
            elif word.shape[1] == ONE == product.args[0].shape[1]:
                for one, other in product.args, product.args[::-1]:
                    outer = Term("matrix_mul", word, Term("transpose", one))
                    yield Term("matrix_mul", outer, other)
    elif (word := letters(unit))[1:]:
        rest = (unit.with_args(*each) if each[1:] else each[0] for each in (word[1:], word[:-1]))
        yield unit.with_args(word[0], next(rest))
        yield unit.with_args(next(rest), word[-1])
