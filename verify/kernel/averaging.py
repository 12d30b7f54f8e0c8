"""Means, and what holds almost surely, of terms in which each draw is a variable.

The draws are independent, so a mean takes them one at a time, by Fubini's theorem. What cannot be
written exactly is refused. A mean is right where its argument is integrable.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import comb, prod

from flint import fmpq_mat

from certiform.verify.kernel.building import (
    ONE,
    TRUE,
    ZERO,
    add,
    all_of,
    eq,
    exp,
    mul,
    number,
    power,
)
from certiform.verify.kernel.draws import Finite, Geometric, Law, Normal
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.numbers import exact, fraction
from certiform.verify.kernel.outcomes import indicator
from certiform.verify.kernel.polynomial import TooLargeError
from certiform.verify.kernel.quadratics import IsAffine, degree
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import MalformedError, Term

MAX_OUTCOMES = 1_024
"""Of the draws under one mean."""
MAX_DEGREE = 16
"""Of a polynomial in a draw that is not finite."""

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
    rules = {z: _rule(body, z, law, is_affine) for z, law in draws.items()}
    parts = [(weight, substitute(body, values)) for weight, values in _outcomes(rules)]
    return _weighted(parts) if draws else body


def surely(formula: Term, draws: Draws) -> Term:
    """At every value of the finite draws; and at more than every value of the others."""
    finite = {z: _support(law) for z, law in draws.items() if isinstance(law, Finite)}
    formula = all_of(*(substitute(formula, values) for _, values in _outcomes(finite)))
    for z, law in draws.items():
        if isinstance(law, Geometric):
            formula = substitute(formula, {z: add(number(law.base), power(z, 2))})
        formula = formula if z in finite else Term("every", z, formula)
    return formula


def has_mean(body: Term, draws: Draws, is_affine: IsAffine) -> Term:
    """A polynomial in a geometric draw has one just if its highest power does.

    Its degree is below k just if its k-th differences are 0.
    """
    normals, heavy = _of_kind(draws, Normal), _of_kind(draws, Geometric)
    if not heavy:
        is_polynomial = _degree(body, normals, is_affine) <= MAX_DEGREE
        require(is_polynomial or _is_exponential(body, normals, is_affine), _NO_POLYNOMIAL)
        return TRUE
    require(len(heavy) == 1 and not normals, "a geometric draw goes only with finite ones")
    [z] = heavy
    k = len(_rule(body, z, draws[z], is_affine))

    def difference(first: int) -> Term:
        values = (substitute(body, {z: number(first + at)}) for at in range(k + 1))
        return _weighted([(Fraction((-1) ** at * comb(k, at)), x) for at, x in enumerate(values)])

    count = int(_degree(body, heavy, is_affine)) + 1 - k
    is_low = all_of(*(eq(difference(first), _zero(body)) for first in range(count)))
    return surely(is_low, {other: law for other, law in draws.items() if other != z})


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
    squares = [_zero(spread)]
    squares += [
        Term("matrix_mul", a, Term("transpose", a)) if a.shape else power(a, 2) for a in slopes
    ]
    covariance = _weighted([(Fraction(1), square) for square in squares])
    others = {z: law for z, law in draws.items() if z not in normals}
    return surely(all_of(eq(offset, centre), eq(covariance, spread)), others)


_HALF = number(Fraction(1, 2))
_NO_POLYNOMIAL = "a draw that is not finite is averaged only in a polynomial"
_Rule = Sequence[tuple[Fraction, Fraction]]
"""Values, each with its weight."""


def _is_exponential(body: Term, normals: Sequence[Term], is_affine: IsAffine) -> bool:
    """E(exp(b + Σ aᵢzᵢ)) is exp(b + Σ aᵢ²/2)."""
    return body.op == "exp" and _degree(body.args[0], normals, is_affine) == 1


def _linear_parts(body: Term, normals: Sequence[Term]) -> tuple[Term, list[Term]]:
    """The b and the aᵢ of b + Σ aᵢzᵢ."""
    origin = {z: _zero(z) for z in normals}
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
    """It gives the body's mean over one draw, if that exists."""
    if isinstance(law, Finite):
        return _support(law)
    require((most := _degree(body, [z], is_affine)) <= MAX_DEGREE and not z.shape, _NO_POLYNOMIAL)
    moments = (law.moment(order) for order in range(int(most) + 1))
    return _quadrature(tuple(each for each in moments if each is not None))


@lru_cache(maxsize=100)
def _quadrature(moments: tuple[Fraction, ...]) -> _Rule:
    """Whole values, and weights of either sign, that have these moments from the 0-th on."""
    nodes = [at - len(moments) // 2 for at in range(len(moments))]
    powers = fmpq_mat([[node**order for node in nodes] for order in range(len(moments))])
    weights = powers.solve(fmpq_mat([[exact(each)] for each in moments])).entries()
    return [(Fraction(x), fraction(p)) for x, p in zip(nodes, weights, strict=True)]


def _zero(like: Term) -> Term:
    return Term("zeros", *like.shape) if like.shape else ZERO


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
