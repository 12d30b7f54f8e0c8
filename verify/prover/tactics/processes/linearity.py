"""Means go through sums and past known factors, keep comparisons, and obey the tower rule."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import takewhile

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel import probability
from certiform.verify.kernel.building import MINUS_ONE, ONE, ZERO, add, eq, ge, le, mul, neg, sub
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.outcomes import body_of, integrable, is_random, known, mean
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.engine.universals import plainly
from certiform.verify.prover.laws.deriving import M, N, parts
from certiform.verify.prover.laws.expectation_laws import (
    alike,
    average,
    combined,
    constant,
    granted,
    mean_of_sum,
    mean_of_transpose,
    own_mean,
    positive,
    pulled_out,
    surely,
    times,
    tower,
    use,
)
from certiform.verify.prover.laws.range_laws import congruent, f, g
from certiform.verify.prover.numbers.atoms import atoms, grouped
from certiform.verify.prover.numbers.presentation import inner_factors
from certiform.verify.prover.numbers.words import letters, transposed, turned, turns, word_of
from certiform.verify.prover.numbers.words import times as product_of
from certiform.verify.prover.tactics.processes import independence, sampling
from certiform.verify.prover.tactics.processes.growth import by_constants
from certiform.verify.prover.tactics.processes.hypotheses import MEANS, said, step_of
from certiform.verify.prover.tactics.processes.integrability import over_its_range
from certiform.verify.prover.tactics.processes.measurability import is_known
from certiform.verify.prover.tactics.summing import by_terms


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


def stripped(scope: Scope, term: Term, step: Term | None) -> tuple[Term, dict[Term, Term]]:
    """A number with each mean left off that the mean at this step would put back; and the weights
    of those means, which are not random."""
    found: dict[Term, Term] = {}
    for monomial, coefficient in expanded(term).items():
        own = [(atom, k) for atom, k in monomial if atom.op in MEANS or is_random(atom)]
        if len(own) == 1 and own[0][1] == 1 and _is_put_back(scope, own[0][0], step):
            weight = poly.to_term({tuple(x for x in monomial if x not in own): coefficient})
            found[own[0][0]] = add(found.get(own[0][0], ZERO), weight)
    changes = (mul(weight, sub(body_of(atom.args[0]), atom)) for atom, weight in found.items())
    return normal(add(term, *changes)), found


def _is_put_back(scope: Scope, atom: Term, step: Term | None) -> bool:
    if step is None:
        return atom.op in MEANS
    return atom.op == "conditional" and bool(plainly(scope, le(step, atom.args[1])))


def averaged(
    scope: Scope, term: Term, means: Mapping[Term, Term], step: Term | None, sign: Fact
) -> Fact:
    """A settled term is not negative, if almost surely it is not after some changes of mean 0.

    Each of those is a weight times the body of one of the `means`, less that mean.
    """
    weighted, facts = [(ONE, term)], []
    for atom, weight in means.items():
        weighted += [(weight, body_of(atom.args[0])), (neg(weight), atom)]
        same = of_settled(scope, atom, None) if atom.op == "mean" else of_mean(scope, atom, step)
        facts.append(same)
    whole, *both = combined([(w, scope.prove(integrable(x))) for w, x in weighted], step or ZERO)
    linear = both[step is not None]
    total = surely(ge(said(linear).args[1]), positive(whole, sign, step), linear)
    own = surely(ge(average(term, step)), total, rewriting=facts)
    return surely(ge(term), own, of_settled(scope, term, step))


def opened(scope: Scope, atom: Term) -> Fact:
    """A mean equals an expression in means of products from which nothing more comes out."""
    body, step = body_of(atom.args[0]), step_of(atom)
    if is_settled(scope, body, step):
        return of_settled(scope, body, step)
    weighted = by_constants(body)
    facts = []
    if [weight for weight, _ in weighted] != [ONE]:
        facts.append(of_combination(scope, weighted, step))
    for _, unit in weighted:
        facts += _of_unit(scope, unit, step)
    value = normal(atom, tuple(map(said, facts)))
    return surely(eq(atom, value), rewriting=facts)


def _of_unit(scope: Scope, unit: Term, step: Term | None) -> list[Fact]:
    """Equations that rewrite the mean of one product, the outermost first."""
    if is_settled(scope, unit, step):
        return [of_settled(scope, unit, step)]
    if unit.op == "conditional":
        return [of_mean(scope, unit, step), opened(scope, average(body_of(unit.args[0]), step))]
    if unit.op == "transpose" and step is None:
        [upright] = unit.args
        exist = (scope.prove(integrable(each)) for each in (upright, unit))
        return [
            use(mean_of_transpose(), {probability.U: upright}, *exist),
            opened(scope, mean(upright)),
        ]
    if unit.op in ("sum", "matrix_sum") and not any(map(is_random, unit.args[1:3])):
        law = mean_of_sum(bool(unit.shape))
        shown = over_its_range(scope, law, unit, (probability.t, step or ZERO))
        inside = _under_a_sum(scope, unit) if step is None and unit.op == "sum" else []
        return [parts(shown)[1 if step is None else 2], *inside]
    for product in products(scope, unit, step):
        for place, factor in enumerate(product.args):
            if factor != ONE and is_settled(scope, factor, step):
                rest = opened(scope, average(product.args[1 - place], step))
                return [of_product(scope, product, place, step), rest]
    for draw in (each for each in sampling.draws(scope, unit) if each.step == step):
        with suppress(*FAILURES):
            return [sampling.of_member(scope, draw, draw.at_counter(unit))]
    if step is not None:
        with suppress(*FAILURES):
            return [independence.unconditioned(scope, unit, step)]
    pairs = [*independence.factors(scope, unit), *filter(None, [inner_factors(unit)])]
    for one, other in pairs if step is None else ():
        with suppress(*FAILURES):
            return independence.of_independent(scope, one, other)[1:]
    return []


def _under_a_sum(scope: Scope, total: Term) -> list[Fact]:
    """A factor that varies with the index, but is not random, comes out of each term's mean."""
    index, first, last, body = total.args
    [(weight, unit)] = by_constants(body)
    if weight == ONE:
        return []
    values = {f(index): mean(body), g(index): mul(weight, mean(unit)), M: first, N: last}

    def prove(inner: Scope, equation: Term) -> Fact:
        factor, rest = equation.args[1].args
        return restated(equation, of_combination(inner, [(factor, body_of(rest.args[0]))], None))

    return [by_terms(scope, congruent("sum"), values, prove)]


def products(scope: Scope, unit: Term, step: Term | None) -> Iterator[Term]:
    """The ways to write a product of atoms as one of two factors."""
    if not unit.shape:
        own = [each for each in atoms(unit) if is_settled(scope, each, step)]
        [(monomial, rest)] = grouped(unit, own.__contains__).items()
        yield mul(poly.to_term({monomial: Fraction(1)}), poly.to_term(rest))
        yield from _inner_products(scope, unit, step)
    elif unit.op == "scale":
        scalar, word = unit.args
        yield unit
        for product in products(scope, scalar, step):
            if product.op == "mul":
                yield times(product.args[0], times(product.args[1], word))
            elif word.shape[1] == ONE == product.args[0].shape[1]:
                for one, other in product.args, product.args[::-1]:
                    outer = Term("matrix_mul", word, Term("transpose", one))
                    yield Term("matrix_mul", outer, other)
    elif (row := letters(unit))[1:]:
        yield product_of(row[0], product_of(*row[1:]))
        yield product_of(product_of(*row[:-1]), row[-1])


def _inner_products(scope: Scope, unit: Term, step: Term | None) -> Iterator[Term]:
    """A trace, or a product of two inner products, as the inner product with its settled part."""
    factors = [atom for monomial in expanded(unit) for atom, k in monomial for _ in range(k)]
    if [each.op for each in factors] == ["trace"]:
        for word in sorted(turns(word_of(unit)), key=lambda x: x[-1].op == "transpose"):
            own = len(list(takewhile(lambda x: is_settled(scope, x, step), word)))
            if 0 < own < len(word) and not is_settled(scope, word[-1], step):
                yield Term("dot", product_of(*transposed(word[:own])), product_of(*word[own:]))
    elif len(factors) == 2 and all(pairs := [inner_factors(each) for each in factors]):
        (u, a), (v, b) = (sorted(x, key=lambda y: not is_settled(scope, y, step)) for x in pairs)
        if u.shape[1] == v.shape[1] == ONE:
            yield Term("dot", product_of(u, turned(v)), product_of(a, turned(b)))
