"""Guesses for the tail of a series: the sum of its terms from an index on, or a bound on that."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    div,
    exp,
    mul,
    neg,
    number,
    power,
    sub,
    variable,
)
from certiform.verify.kernel.calculus import differentiate
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.substitution import fresh, substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.timing import off_the_clock
from certiform.verify.prover.numbers.atoms import (
    atoms,
    coefficients,
    depends,
    grouped,
    is_inverse,
    is_power,
    replaced,
)
from certiform.verify.prover.numbers.rational_functions import factored, product, tidy

_HALF = number(Fraction(1, 2))


def ratio(atom: Term, i: Term) -> Term | None:
    """The factor by which an atom such as q^(2·i) grows with each step of i, if it is constant."""
    if is_inverse(atom):
        inner = ratio(atom.args[0], i)
        return inner and div(ONE, inner)
    if atom.op != "exp" and not (is_power(atom) and not depends(atom.args[0], i)):
        return None
    rest, *slope = coefficients(atom.args[-1], i)
    if len(slope) != 1 or depends(rest, i) or depends(slope[0], i):
        return None
    return exp(slope[0]) if atom.op == "exp" else power(atom.args[0], slope[0])


class Geometric(NamedTuple):
    """A product of powers, and the factor by which it grows with each step."""

    term: Term
    ratio: Term


def by_powers(body: Term, i: Term) -> dict[Geometric, Term]:
    """A term as a sum of geometric sequences, each times something else."""
    found = {}
    for powers, factor in grouped(body, lambda atom: ratio(atom, i)).items():
        step = normal(mul(*(power(ratio(atom, i) or ONE, k) for atom, k in powers)))
        found[Geometric(poly.to_term({powers: Fraction(1)}), step)] = poly.to_term(factor)
    return found


def closed(body: Term, i: Term) -> Term | None:
    """The tail of a sum of polynomials times geometric sequences."""
    parts = []
    for (term, step), factor in by_powers(body, i).items():
        if step == ONE or any(depends(atom, i) and atom != i for atom in atoms(factor)):
            return None
        share = div(ONE, sub(ONE, step))
        while factor != ZERO:
            parts.append(mul(share, factor, term))
            factor = normal(sub(substitute(factor, {i: add(i, ONE)}), factor))
            share = mul(share, step, div(ONE, sub(ONE, step)))
    return normal(add(*parts))


def exact(body: Term, i: Term) -> Term | None:
    """That, or the tail of a series that telescopes."""
    if (found := closed(body, i)) or any(each.ratio != ONE for each in by_powers(body, i)):
        return found
    with off_the_clock():
        from certiform.verify.prover.tactics.analysis.antiderivatives import antidifference
    if (total := antidifference(_in_factors(body), i)) is None:
        return None
    fading = {
        m: c for m, c in expanded(tidy(neg(total))).items() if any(depends(a, i) for a, _ in m)
    }
    return poly.to_term(fading)


def _in_factors(body: Term) -> Term:
    constant, powers = factored(normal(body))
    return mul(number(constant), product(powers))


def estimates(body: Term, i: Term, first: Term) -> Iterator[Term]:
    """Tails that may bound the true one from `first` on, from one side or the other."""
    yield ZERO
    curved = [a for f in by_powers(body, i).values() for a in atoms(f) if depends(a, i) and a != i]
    if any(each.ratio != ONE for each in by_powers(body, i)):
        if tail := closed(replaced(body, {a: substitute(a, {i: first}) for a in curved}), i):
            yield tail
        with suppress(ArithmeticError):
            yield from _by_tangents(body, i, first, curved)
        return
    with off_the_clock():
        from certiform.verify.prover.tactics.analysis.antiderivatives import integral
    if (area := integral(_in_factors(body), i)) is not None:
        for back in ZERO, ONE, _HALF:
            yield neg(replaced(area, {i: sub(i, back)}))
        yield sub(mul(_HALF, body), area)


def _by_tangents(body: Term, i: Term, first: Term, curved: list[Term]) -> Iterator[Term]:
    """Jensen's inequality: a curved factor gives way to its tangent at the mean index."""
    if len(set(curved)) != 1 or len(parts := coefficients(body, curved[0])) != 2:
        return
    (rest, weight), x = parts, fresh(variable("x"), body.free)
    mass, moment = closed(weight, i), closed(mul(i, weight), i)
    if mass and moment:
        mean = tidy(normal(substitute(div(moment, mass), {i: first})))
        curve = replaced(curved[0], {i: x})
        height, slope = (
            _tidy_inside(substitute(f, {x: mean})) for f in (curve, differentiate(curve, x))
        )
        if tail := closed(add(rest, mul(weight, add(height, mul(slope, sub(i, mean))))), i):
            yield tail


def _tidy_inside(term: Term) -> Term:
    """With the argument of each root and each logarithm in lowest terms."""
    term = term.with_args(*map(_tidy_inside, term.args))
    if term.op in ("pow", "log"):
        return term.with_args(tidy(normal(term.args[0])), *term.args[1:])
    return term
