"""The laws of the norms and the absolute values in sight."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import combinations, permutations
from typing import NamedTuple

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    ONE,
    all_of,
    dual,
    eq,
    ge,
    le,
    mul,
    neg,
    power,
)
from certiform.verify.kernel.matrix_algebra import Combination
from certiform.verify.kernel.norms import EUCLIDEAN, MAX, OPERATOR, N, U, V, norm_in
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.laws import norm_laws, spectral_laws
from certiform.verify.prover.laws.deriving import A, X, algebraic, at
from certiform.verify.prover.laws.vector_laws import dot, norm, norm2, norm_positive
from certiform.verify.prover.numbers import words
from certiform.verify.prover.numbers.atoms import replaced, sqrt
from certiform.verify.review.derivation.closing.points import is_computed
from certiform.verify.review.derivation.laws.functions import Written

MAX_NORMS = 7
"""Every two and every three of them are compared."""

Simplify = Callable[[Term], Term]


class Length(NamedTuple):
    vector: Term
    norm: Term


def signs(written: Written) -> Iterator[Fact]:
    """Norms are not negative; and |x|, max and min bound what is in them."""
    yield from (norm_positive(x.args[0]) for x in written("norm2"))
    yield from (_law(_not_negative, length) for length in _lengths(written))
    for atom in written("abs", "min", "max"):
        if not is_computed(atom):
            sides = (atom.args[0], neg(atom.args[0])) if atom.op == "abs" else atom.args
            yield from (restated((le if atom.op == "min" else ge)(atom, x)) for x in sides)


def inequalities(written: Written, simplified: Simplify, everywhere: bool) -> Iterator[Fact]:
    """Hölder's inequality at the inner products in sight; or, `everywhere`, at any two norms."""
    lengths = list({(simplified(x.vector), x.norm): x for x in _lengths(written)}.values())
    lengths = lengths[:MAX_NORMS]
    for x in written("norm_in"):
        if simplified(x.args[1]) == EUCLIDEAN:
            yield at(norm_laws.euclidean(), {U: x.args[0]})
    yield from (at(_squared(), {U: x.vector}) for x in lengths if x.norm == EUCLIDEAN)
    yield from _triangles(lengths, simplified)
    yield from _equivalences(lengths, written, simplified)
    products = {simplified(x) for each in written("dot") for x in (each, neg(each))}
    for one, other in combinations(lengths, 2):
        fits = one.vector.shape == other.vector.shape and one.norm == dual(other.norm)
        if fits and (everywhere or simplified(dot(one.vector, other.vector)) in products):
            yield _law(_holder, other, (V, one.vector))
    for length in lengths if everywhere else ():
        yield from _parts(length)
        for x in written("dot"):
            for own, partner in (x.args, x.args[::-1]):
                if simplified(own) == simplified(length.vector):
                    yield _law(_holder, length, (V, partner))
                    yield _law(_not_negative, Length(partner, dual(length.norm)))


def _lengths(written: Written) -> list[Length]:
    roots = (
        x.args[0]
        for x in written("pow")
        if x.args[0].op == "norm2" and x.args[1].op == "number" and x.args[1].value.denominator == 2
    )
    own = [Length(square.args[0], EUCLIDEAN) for square in roots]
    return own + [Length(*x.args) for x in written("norm_in")]


def directions(written: Written) -> Iterator[Fact]:
    """The sign, the polar factor and any steepest direction attain a dual norm."""
    for x in written("entry_sign", "steepest", "svd_power"):
        own = MAX if x.op == "entry_sign" else x.args[1] if x.op == "steepest" else OPERATOR
        if norm_laws.direction(x.args[0], own) == x:
            yield from norm_laws.attained(x.args[0], own)
            yield norm_laws.not_negative(x, own)


def _equivalences(
    lengths: Sequence[Length], written: Written, simplified: Simplify
) -> Iterator[Fact]:
    squares = [Length(x.args[0], EUCLIDEAN) for x in written("norm2")]
    for small, large in permutations(dict.fromkeys([*lengths, *squares]), 2):
        is_related = spectral_laws.ratio(small.norm, large.norm, small.vector.shape)
        if is_related and simplified(small.vector) == simplified(large.vector):
            yield at(spectral_laws.compared(small.norm, large.norm), {U: small.vector})
            yield at(norm_laws.euclidean(), {U: small.vector})
            yield norm_laws.not_negative(small.vector, EUCLIDEAN)


def _triangles(lengths: Sequence[Length], simplified: Simplify) -> Iterator[Fact]:
    """Where one vector is a multiple of another, or a combination of two."""
    terms = {x: words.combination(simplified(x.vector)) for x in lengths}
    for whole, one in permutations(lengths, 2):
        if (whole.norm, whole.vector.shape) != (one.norm, one.vector.shape):
            continue
        if factor := _ratio(terms[whole], terms[one]):
            yield _law(norm_laws.homogeneous, one, (X, poly.to_term(factor)))
            continue
        for first in _factors(terms[whole], terms[one]):
            rest = words.added(
                [(poly.constant(1), terms[whole]), (poly.scaled(first, -1), terms[one])]
            )
            for other in (
                x for x in lengths[lengths.index(one) + 1 :] if x != whole and x.norm == one.norm
            ):
                if second := _ratio(rest, terms[other]):
                    part = Term("scale", poly.to_term(second), other.vector)
                    yield _law(norm_laws.triangle, one, (X, poly.to_term(first)), (V, part))
                    yield _law(norm_laws.homogeneous, other, (X, part.args[0]))


def _factors(whole: Combination, part: Combination) -> list[poly.Polynomial]:
    """Those with which the part cancels a term of the whole."""
    found = [poly.constant(1), poly.constant(-1)]
    for word, coefficient in part.items():
        if word in whole and len(coefficient) == 1:
            [(below, c)] = coefficient.items()
            quotients = {poly.quotient(m, below): x / c for m, x in whole[word].items()}
            factor = {m: x for m, x in quotients.items() if m is not None}
            found += [factor] * (None not in quotients and factor not in found)
    return found


def _ratio(whole: Combination, part: Combination) -> poly.Polynomial | None:
    if whole.keys() != part.keys():
        return None
    return next((c for c in _factors(whole, part) if words.added([(c, part)]) == whole), None)


def _parts(length: Length) -> Iterator[Fact]:
    """The norm of a sum, a multiple or a product, by those of its parts as they are written."""
    vector, own = length
    yield _law(_not_negative, length)
    if vector.op == "scale":
        yield _law(norm_laws.homogeneous, Length(vector.args[1], own), (X, vector.args[0]))
    elif vector.op == "matrix_add":
        first, *others = vector.args
        rest = Term("matrix_add", *others) if others[1:] else others[0]
        yield _law(norm_laws.triangle, Length(first, own), (X, ONE), (V, rest))
        yield from (fact for x in (first, rest) for fact in _parts(Length(x, own)))


def products(written: Written) -> Iterator[Fact]:
    """An operator norm in sight bounds how far its matrix stretches."""
    for x in (each for each in written("norm_in") if each.args[1] == OPERATOR):
        for whole in (each for each in written("matrix_mul") if each.args[0] == x.args[0]):
            rest = words.times(*whole.args[1:])
            yield spectral_laws.stretch(x.args[0], rest)
            yield spectral_laws.product(x.args[0], rest, OPERATOR)
            yield norm_positive(rest)


@lru_cache(maxsize=5_000)
def _law(law: Callable[[], Fact], length: Length, *values: tuple[Term, Term]) -> Fact:
    general = _in_euclids_norm(law) if length.norm == EUCLIDEAN else law()
    return at(general, {U: length.vector, N: length.norm, **dict(values)})


@cache
def _in_euclids_norm(law: Callable[[], Fact]) -> Fact:
    """With the root of the squared norm, which is how a paper's norm is read."""
    fact = at(law(), {N: EUCLIDEAN})
    table = {x: norm(x.args[0]) for x in fact.formula.subterms() if x.op == "norm_in"}
    equations = [
        restated(eq(x, y), at(norm_laws.euclidean(), {U: x.args[0]})) for x, y in table.items()
    ]
    return rules.arithmetic(replaced(fact.formula, table), [fact], equations, 0)


def _not_negative() -> Fact:
    return norm_laws.not_negative(U, N)


@cache
def _holder() -> Fact:
    bound = mul(norm_in(U, N), norm_in(V, dual(N)))
    return restated(
        all_of(le(dot(U, V), bound), le(neg(dot(U, V)), bound), le(Term("abs", dot(U, V)), bound)),
        norm_laws.holder(V, U, N),
    )


@cache
def _squared() -> Fact:
    return at(algebraic(eq(power(sqrt(A), 2), A), ge(A)), {A: norm2(U)}, norm_positive(U))
