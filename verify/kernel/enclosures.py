"""A formula on a region that may be unbounded, by intervals, Taylor's theorem and bisection."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from operator import add, mul
from typing import TypeAlias

from flint import arb, arb_poly, arb_series, ctx

from certiform.verify.kernel.building import sub
from certiform.verify.kernel.intervals import ENCLOSED, LINE, Interval, applied, spanning
from certiform.verify.kernel.numbers import exact
from certiform.verify.kernel.operators import SIGNS
from certiform.verify.kernel.terms import Term

Ends: TypeAlias = tuple[Fraction | None, Fraction | None]
"""Of a closed range. None is no bound."""
Region: TypeAlias = Mapping[Term, Ends]
_Expansions: TypeAlias = dict[Term, arb_series]

PRECISION = 192
MAX_CUTS = 70
"""Of each variable's range."""
ORDER = 8
"""Of Taylor's formula in one variable. In several it is 1: the mean value theorem."""


def obstacle(formula: Term, region: Region, pieces: int) -> Region | None:
    """Where bisection gives up, or None: then the formula is true wherever it is defined."""
    return _obstacle(formula, tuple(region.items()), pieces)


@lru_cache(maxsize=64)
def _obstacle(formula: Term, sides: tuple[tuple[Term, Ends], ...], pieces: int) -> Region | None:
    with ctx.workprec(PRECISION):
        enclosure, waiting = _Enclosure(formula), [(0, dict(sides))]
        while waiting:
            cuts, piece = waiting.pop()
            if (pieces := pieces - 1) < 0:
                return piece
            if (truth := enclosure.truth(piece)) is True:
                continue
            if truth is False or cuts >= MAX_CUTS * len(sides):
                return piece
            x, _ = sides[cuts % len(sides)]
            if cuts % (len(sides) + 1) and enclosure.spreads:
                x = max(enclosure.spreads, key=enclosure.spreads.__getitem__)
            waiting += [(cuts + 1, {**piece, x: half}) for half in _halves(*piece[x])]
    return None


def _halves(low: Fraction | None, high: Fraction | None) -> tuple[Ends, Ends]:
    """The one that is looked at first comes last."""
    if low is None:
        cut = Fraction(0) if high is None else high - abs(high) - 1
        return (low, cut), (cut, high)
    cut = low + abs(low) + 1 if high is None else (low + high) / 2
    return (cut, high), (low, cut)


class _Enclosure:
    def __init__(self, formula: Term) -> None:
        self._formula = formula
        self._gaps = {each: sub(*each.args) for each in _comparisons(formula)}
        self.spreads: dict[Term, arb] = {}
        """How far each variable moves the last comparison on the last piece: it guides the cuts."""
        self._constants: dict[Term, Interval] = {}
        self._steps: dict[Term, tuple[Term, ...]] = {}
        """Each term that varies, after the arguments that it needs."""
        for gap in self._gaps.values():
            self._plan(gap)
        balls = ((term, interval.ball) for term, interval in self._constants.items())
        self._flat = {term: arb_series([x], ORDER + 1) for term, x in balls if x.is_finite()}

    def _plan(self, term: Term) -> None:
        if term not in self._steps and term not in self._constants:
            args = term.args if term.op in ENCLOSED else ()
            for arg in args:
                self._plan(arg)
            if term.free:
                self._steps[term] = args
            else:
                self._constants[term] = applied(term, [self._constants[arg] for arg in args])

    def truth(self, piece: Region) -> bool | None:
        """At the points of a piece where all of the formula is defined. None if in doubt."""
        values = {**self._constants, **{x: spanning(*map(_end, ends)) for x, ends in piece.items()}}
        whole = {x: ball for x in piece if (ball := values[x].ball).is_finite()}
        middle = {x: ball.mid() for x, ball in whole.items()}
        order = ORDER if len(whole) == 1 else 1
        near = self._expand(middle, next(iter(whole), None), order)
        across = {x: self._expand(whole, x, order + 1) for x in whole}
        for term, args in self._steps.items():
            if term not in piece:
                values[term] = applied(term, [values[arg] for arg in args])
            if term.op == "add" and all(term in each for each in (near, *across.values())):
                total, inner = near[term][0], [near[term][k] for k in range(1, order)]
                for x, ball in whole.items():
                    total += arb_poly([0, *inner, across[x][term][order]])(ball - middle[x])
                values[term] = values[term].meet(spanning(total, total))
        last = next(reversed(self._gaps.values()), self._formula)
        known = len(whole) == len(piece) and all(last in each for each in across.values())
        self.spreads = {x: across[x][last][1].abs_upper() * whole[x].rad() for x in whole if known}
        return self._holds(self._formula, values)

    def _expand(self, at: Mapping[Term, arb], x: Term | None, length: int) -> _Expansions:
        """Power series in x about each point of some balls, of the terms that are smooth there."""
        found = {y: arb_series([ball, 1] if y is x else [ball], length) for y, ball in at.items()}
        found |= self._flat
        for term, args in self._steps.items():
            if args and all(arg in found for arg in args):
                series = _series(term, [found[arg] for arg in args])
                if series is not None and series.prec >= length:
                    found[term] = series
        return found

    def _holds(self, formula: Term, values: Mapping[Term, Interval]) -> bool | None:
        if formula in self._gaps:
            possible, wanted = values[self._gaps[formula]].signs, SIGNS[formula.op]
            return True if possible <= wanted else None if possible & wanted else False
        if formula.op not in _CONNECTIVES:
            return None
        parts = [self._holds(arg, values) for arg in formula.args]
        if formula.op in ("not", "implies") and parts[0] is not None:
            parts[0] = not parts[0]
        decisive = formula.op != "and"
        return decisive if decisive in parts else None if None in parts else not decisive


_CONNECTIVES = ("and", "or", "not", "implies")


def _comparisons(formula: Term) -> Iterator[Term]:
    if formula.op in SIGNS:
        yield formula
    for arg in formula.args if formula.op in _CONNECTIVES else ():
        yield from _comparisons(arg)


def _end(end: Fraction | None) -> arb:
    return LINE.high if end is None else arb(exact(end))


def _series(term: Term, parts: list[arb_series]) -> arb_series | None:
    """None unless the operation is smooth at all the values that its arguments may have."""
    u = parts[0]
    match term.op:
        case "add" | "mul":
            return reduce(add if term.op == "add" else mul, parts)
        case "abs":
            return u if u[0] > 0 else -u if u[0] < 0 else None
        case "pow" if term.args[1].op == "number" and term.args[1].sort == "integer":
            count = int(term.args[1].value)
            if abs(count) > 1000 or (count < 0 and not abs(u[0]) > 0):
                return None
            result = reduce(mul, [u if count > 0 else u.inv()] * abs(count)) if count else None
        case "pow" if u[0] > 0:
            result = (parts[1] * u.log()).exp()
        case "asinh":
            result = (u + (u * u + 1).sqrt()).log()
        case "exp" | "log" | "sin" | "cos" | "tan" | "asin" | "acos" | "atan":
            result = getattr(u, term.op)()
        case _:
            return None
    return result if result is not None and all(map(arb.is_finite, result.coeffs())) else None
