"""Means, and what holds almost surely, of terms in which each draw is a variable.

The draws are independent, so a mean takes them one at a time, by Fubini's theorem. What cannot be
written exactly is refused. A mean is right where its argument is integrable.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import product
from math import prod

from certiform.verify.kernel.building import (
    ONE,
    TRUE,
    ZERO,
    add,
    all_of,
    eq,
    exp,
    from_on,
    mul,
    number,
    power,
    variable,
)
from certiform.verify.kernel.draws import Finite, Geometric, Law, Normal, quadrature
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import indicator
from certiform.verify.kernel.polynomial import TooLargeError
from certiform.verify.kernel.quadratics import IsAffine, degree
from certiform.verify.kernel.substitution import fresh, substitute
from certiform.verify.kernel.terms import MalformedError, Term

MAX_OUTCOMES = 1_024
"""Of the draws under one mean."""
MAX_DEGREE = 16
"""Of a polynomial in a normal draw."""

Draws = Mapping[Term, Law]
"""Distinct draws, by the variables that stand for them."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise MalformedError(reason)


def reduced(term: Term) -> Term:
    """Its normal form, if something cancels there."""
    with suppress(TooLargeError):
        if (simple := normal(term)).free < term.free:
            return simple
    return term


def averaged(body: Term, draws: Draws, is_affine: IsAffine) -> Term:
    """The mean over these draws, with all else held fixed."""
    if _is_exponential(body, normals := _of_kind(draws, Normal), is_affine):
        offset, slopes = _linear_parts(body.args[0], normals)
        body = exp(add(offset, *(mul(_HALF, power(slope, 2)) for slope in slopes)))
    rules = {z: _rule(body, z, law, is_affine) for z, law in draws.items() if law != Geometric()}
    if rules:
        body = _weighted([(p, substitute(body, values)) for p, values in _outcomes(rules)])
    for z in _of_kind(draws, Geometric):
        if z.free <= (body := reduced(body)).free:
            require(not body.shape, "a geometric draw is averaged only in a number")
            body = _over_counts("series", z, body)
    return body


def surely(formula: Term, draws: Draws) -> Term:
    """At every value of the draws. For a normal draw that is more than almost surely."""
    finite = {z: _support(law) for z, law in draws.items() if isinstance(law, Finite)}
    formula = all_of(*(substitute(formula, values) for _, values in _outcomes(finite)))
    for z in _of_kind(draws, Geometric):
        count = fresh(variable("j", "integer"), formula.free)
        formula = from_on(count, ONE, substitute(formula, {z: count}))
    for z in _of_kind(draws, Normal):
        formula = Term("every", z, formula)
    return formula


def has_mean(body: Term, draws: Draws, is_affine: IsAffine) -> Term:
    """A polynomial in normal draws has one. With one geometric draw, that is a matter of series."""
    counts, normals = _of_kind(draws, Geometric), _of_kind(draws, Normal)
    if not counts:
        is_polynomial = _degree(body, normals, is_affine) <= MAX_DEGREE
        require(is_polynomial or _is_exponential(body, normals, is_affine), _NO_POLYNOMIAL)
        return TRUE
    require(len(counts) == 1 and not normals, "a geometric draw goes only with finite ones")
    size = power(Term("norm2", body), Fraction(1, 2)) if body.shape else Term("abs", body)
    others = {z: law for z, law in draws.items() if z not in counts}
    return surely(_over_counts("converges", counts[0], size), others)


def are_independent(ones: Sequence[Term], others: Sequence[Term], draws: Draws) -> Term:
    """Each value of some terms is independent of each value of others, for finite draws."""
    supports = {z: _support(law) for z, law in draws.items() if isinstance(law, Finite)}
    require(len(supports) == len(draws), "independence is worked out only for finite draws")
    outcomes = list(_outcomes(supports))
    require(len(outcomes) ** 3 <= MAX_OUTCOMES, "there are too many outcomes")

    def events(terms: Sequence[Term]) -> list[Term]:
        taken = (all_of(*(eq(x, substitute(x, values)) for x in terms)) for _, values in outcomes)
        return list(dict.fromkeys(taken))

    def chance(event: Term) -> Term:
        return _weighted([(p, indicator(substitute(event, values))) for p, values in outcomes])

    pairs = product(events(ones), events(others))
    return all_of(*(eq(chance(all_of(a, b)), mul(chance(a), chance(b))) for a, b in pairs))


def is_gaussian(body: Term, centre: Term, spread: Term, draws: Draws, is_affine: IsAffine) -> Term:
    """Given the finite draws, b + Σ aᵢzᵢ has the mean b and the covariance Σ aᵢaᵢᵀ.

    A finite mixture of Gaussians is Gaussian only if they are all the same.
    """
    normals = _of_kind(draws, Normal)
    is_linear = _degree(body, normals, is_affine) <= 1 and not _of_kind(draws, Geometric)
    require(is_linear, "a Gaussian must be linear in normal draws")
    offset, slopes = _linear_parts(body, normals)
    squares = [Term("zeros", *spread.shape) if spread.shape else ZERO]
    squares += [
        Term("matrix_mul", a, Term("transpose", a)) if a.shape else power(a, 2) for a in slopes
    ]
    covariance = _weighted([(Fraction(1), square) for square in squares])
    others = {z: law for z, law in draws.items() if z not in normals}
    return surely(all_of(eq(offset, centre), eq(covariance, spread)), others)


_HALF = number(Fraction(1, 2))
_NO_POLYNOMIAL = "a normal draw is averaged only in a polynomial, or the exp of a line"
_Rule = Sequence[tuple[Fraction, Fraction]]
"""Values, each with its weight."""


def _is_exponential(body: Term, normals: Sequence[Term], is_affine: IsAffine) -> bool:
    """E(exp(b + Σ aᵢzᵢ)) is exp(b + Σ aᵢ²/2)."""
    return body.op == "exp" and _degree(body.args[0], normals, is_affine) == 1


def _linear_parts(body: Term, normals: Sequence[Term]) -> tuple[Term, list[Term]]:
    """The b and the aᵢ of b + Σ aᵢzᵢ."""
    origin = {z: Term("zeros", *z.shape) if z.shape else ZERO for z in normals}
    offset = substitute(body, origin)

    def part(z: Term) -> Term:
        alone = substitute(body, {other: zero for other, zero in origin.items() if other != z})
        return _weighted([(Fraction(1), alone), (Fraction(-1), offset)])

    return offset, [_slope(z, part(z)) for z in normals]


def _slope(z: Term, linear: Term) -> Term:
    """The a of a·z. For a vector z of any size, the term must be c·z, and a is c·I."""
    if not z.shape:
        return substitute(linear, {z: ONE})
    multiples = (each for each in normal(linear).subterms() if each.op == "scale")
    factor = next((each.args[0] for each in multiples if each.args[1] == z), ONE)
    is_multiple = linear.shape == z.shape and normal(eq(linear, Term("scale", factor, z))) == TRUE
    require(is_multiple and z.symbol not in factor.free, "a vector of draws may only be scaled")
    return Term("scale", factor, Term("identity", z.shape[0]))


def _of_kind(draws: Draws, kind: type[Law]) -> list[Term]:
    return [z for z, law in draws.items() if isinstance(law, kind)]


def _degree(body: Term, normals: Iterable[Term], is_affine: IsAffine) -> float:
    return degree(body, frozenset(z.symbol for z in normals), is_affine)


def _support(law: Finite) -> _Rule:
    return list(zip(law.values, law.weights, strict=True))


def _rule(body: Term, z: Term, law: Law, is_affine: IsAffine) -> _Rule:
    if isinstance(law, Finite):
        return _support(law)
    require((most := _degree(body, [z], is_affine)) <= MAX_DEGREE and not z.shape, _NO_POLYNOMIAL)
    return quadrature(int(most))


def _outcomes(rules: Mapping[Term, _Rule]) -> Iterator[tuple[Fraction, dict[Term, Term]]]:
    require(prod(map(len, rules.values())) <= MAX_OUTCOMES, "there are too many outcomes")
    for chosen in product(*rules.values()):
        values = {z: number(value) for z, (value, _) in zip(rules, chosen, strict=True)}
        yield prod((weight for _, weight in chosen), start=Fraction(1)), values


def _weighted(parts: Sequence[tuple[Fraction, Term]]) -> Term:
    if not parts[0][1].shape:
        return add(*(mul(number(weight), part) for weight, part in parts))
    scaled = [Term("scale", number(weight), part) for weight, part in parts]
    return Term("matrix_add", *scaled) if scaled[1:] else scaled[0]


def _over_counts(op: str, z: Term, body: Term) -> Term:
    count = fresh(variable("j", "integer"), body.free)
    weight = power(_HALF, count)
    return Term(op, count, ONE, mul(weight, substitute(body, {z: count})))
