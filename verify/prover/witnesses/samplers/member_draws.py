"""Builds short sequences that satisfy some conditions, one member after another.

Each member is chosen within what the conditions leave it: at an end, as in a recursion that holds
with equality; or after a shape such as 1/t; or at random.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product
from random import Random
from typing import NamedTuple

from flint import fmpq

from certiform.verify.kernel.building import TRUE, eq, number, variable
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.numbers import Number, exact, is_exact
from certiform.verify.kernel.operators import COMPARISONS
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import has_op, relation, variables
from certiform.verify.prover.numbers.rational_functions import linear, rational
from certiform.verify.prover.numbers.sampling import Axis, Range, Sample, Sampler
from certiform.verify.prover.witnesses.unroll import Window, member_variable

MAX_IMPLIED = 6
MAX_BITS = 24
"""An end with longer numbers is rounded inwards."""
SHORT = 8
"""Up to so many members of a sequence are drawn before the numbers too, and not only after."""
KEPT = 0.7

_Shape = Callable[[int], fmpq]
_SHAPES: tuple[_Shape, ...] = (
    lambda k: fmpq(1),
    lambda k: fmpq(1, k),
    lambda k: fmpq(round(100 / math.sqrt(k)), 100),
    lambda k: fmpq(k),
    lambda k: fmpq(1, 2) ** k,
    lambda k: fmpq(2) ** k,
    lambda k: fmpq(-1) ** k,
    lambda k: fmpq(1 if k == 1 else 0),
    lambda k: fmpq(1, 1 if k == 1 else 100),
)
"""The k-th member, from k = 1."""
_SCALES = (*map(fmpq, (1, 1, 1, 1, -1, 2, 10)), fmpq(1, 2), fmpq(1, 10))


class Style(NamedTuple):
    side: int
    """1 for the upper end of each member's range, -1 for the lower, and 0 for neither."""
    shape: _Shape | None
    scale: fmpq
    backwards: bool


class Draw(NamedTuple):
    sample: Sample
    styles: dict[str, Style]


class Drawing(Sampler):
    def __init__(self, window: Window, random: Random, check_time: Callable[[], object]) -> None:
        statement = window.statement
        self._places = {member_variable(each): each for each in window.members}
        reals = [variable(name) for name, kind in statement.symbols if kind == "real"]
        fixed = [eq(x, number(k)) for x, k in window.integers.items()]
        formulas = [*fixed, *window.formulas]
        super().__init__(formulas, [*reals, *self._places], statement.recurrences, (), check_time)
        self._random, self._window = random, window
        self._ranks: dict[Term, tuple[int, int]] = {}
        for name in sorted({name for name, _ in window.members}):
            own = sorted(each for each in window.members if each[0] == name)
            ranks = enumerate(map(member_variable, own), 1)
            self._ranks.update((x, (rank, len(own))) for rank, x in ranks)
        self._longest = max((count for _, count in self._ranks.values()), default=0)
        self._ways = self._orders_of(reals)
        self._built: dict[tuple[Term, ...], list[Axis]] = {}
        self._luck = dict.fromkeys(self._ways, 1.0)
        self._styles: dict[str, Style] = {}
        self._kept: dict[Term, Number] = {}
        self._tried: Sample | None = None

    def draw(self, digits: int, like: Draw | None = None) -> Draw | None:
        """A new point; or one that keeps most of the choices of another."""
        self._check_time()
        random, names = self._random, sorted({name for name, _ in self._window.members})
        self._styles, self._kept = {name: self._style() for name in names}, {}
        if like:
            self._styles |= {name: s for name, s in like.styles.items() if random.random() < KEPT}
            numbers = like.sample.numbers.items()
            usable = (
                (x, value)
                for x, value in numbers
                if x in self._unknowns and is_exact(value) and not self._is_styled(x)
            )
            self._kept = {x: value for x, value in usable if random.random() < KEPT}
        [order] = random.choices(self._ways, [self._luck[way] for way in self._ways])
        sample: Sample | None = self._origin
        for axis in self._axes_in(order):
            sample = sample and self._extend(sample, axis, digits, math.inf)
        self._luck[order] = (self._luck[order] + (1 if sample else 0.05)) / 2
        return Draw(sample, self._styles) if sample else None

    def _is_styled(self, x: Term) -> bool:
        style = self._styles[self._places[x][0]] if x in self._places else None
        return style is not None and bool(style.side or style.shape)

    def _style(self) -> Style:
        random, is_long = self._random, self._longest > SHORT
        shape = random.choice(_SHAPES) if is_long or random.random() < 0.4 else None
        scale = random.choice((*_SCALES, fmpq(1, max(self._longest, 1))))
        return Style(random.choice((1, 1, -1, 0, 0)), shape, scale, random.random() < 0.15)

    def _orders_of(self, reals: list[Term]) -> list[tuple[Term, ...]]:
        """The integers; the numbers, before or after the members; and what equations define."""
        sides = [(f.op, f.args) for f in self._window.formulas if f.op in COMPARISONS]
        equations = [pair for op, pair in sides if op == "eq"]
        used = {x for _, value in equations for x in variables(value)}
        last = dict.fromkeys(x for x, _ in equations if x in self._unknowns and x not in used)
        members = sorted(self._places, key=lambda x: self._places[x][::-1])
        bounding = {
            x
            for _, pair in sides
            for x, other in (pair, pair[::-1])
            if x in reals and not self._places.keys().isdisjoint(variables(other))
        }
        lates = [set(), bounding]
        if self._longest <= SHORT:
            lates += [set(reals), *({x} for x in sorted(bounding))]
        orders = []
        for late in lates:
            shuffled = self._random.sample(reals, len(reals))
            order = [*(x for x in shuffled if x not in late), *members]
            order += [x for x in shuffled if x in late]
            orders.append((*self._window.integers, *(x for x in order if x not in last), *last))
        return list(dict.fromkeys(orders))

    def _axes_in(self, order: tuple[Term, ...]) -> list[Axis]:
        """Each condition goes to its last unknown. What it implies of earlier ones goes to them."""
        if order not in self._built:
            position = {x: at for at, x in enumerate(order)}
            own: dict[Term, dict[Term, None]] = {x: {} for x in order}

            def place(formula: Term) -> None:
                found = order if has_op(formula, "function") else variables(formula)
                if found and normal(formula) != TRUE:
                    own[max(found, key=position.__getitem__)][formula] = None

            for formula in self._formulas:
                place(formula)
            for x in reversed(order):
                self._check_time()
                with suppress(ArithmeticError):
                    for formula in _implied(x, list(own[x])) if x.sort == "real" else ():
                        place(formula)
            self._built[order] = [Axis(x, list(own[x])) for x in order]
        return self._built[order]

    def _draw(
        self, sample: Sample, axis: Axis, span: Range, digits: int
    ) -> tuple[Number, Term | None]:
        is_first_try, self._tried = self._tried is not sample, sample
        if is_first_try and not span.is_fixed and (chosen := self._choice(axis, span)) is not None:
            return chosen, None
        return super()._draw(sample, axis, span, digits)

    def _choice(self, axis: Axis, span: Range) -> Number | None:
        if (kept := self._kept.get(axis.x)) is not None and span.contains(kept):
            return kept
        if axis.x not in self._places:
            return None
        side, shape, scale, backwards = self._styles[self._places[axis.x][0]]
        rank, count = self._ranks[axis.x]
        wish = shape and scale * shape(count + 1 - rank if backwards else rank)
        end = {1: span.high, -1: span.low}.get(side)
        if end is None and wish is not None and not span.contains(wish):
            side, end = (
                (-1, span.low) if span.low is not None and wish < span.low else (1, span.high)
            )
        if end is None:
            return wish
        is_closed = any(not is_exact(each) or each == end for each, _ in span.ends)
        if is_closed and end.height_bits() <= MAX_BITS:
            return end
        room = None if span.low is None or span.high is None else rational(span.high - span.low)
        size = min(filter(None, (abs(rational(end)), room)), default=Fraction(1))
        near, far = (0, Fraction(1, 2_000)) if is_closed else (Fraction(1, 100), Fraction(1, 10))
        return exact(balls.simplest(*sorted(rational(end) - side * size * k for k in (near, far))))


def _implied(x: Term, formulas: list[Term]) -> list[Term]:
    """What some conditions need of the other unknowns, if x is to have a value."""
    limits: dict[int, list[tuple[str, Term]]] = {1: [], -1: []}
    for formula in formulas:
        op, f = relation(formula) or ("ne", formula)
        if op != "ne" and (line := linear(f, x)) and line[0].op == "number":
            slope, end = line
            if op == "eq":
                return [substitute(each, {x: end}) for each in formulas if each != formula]
            limits[1 if slope.value > 0 else -1].append((op, end))
    pairs = islice(product(limits[1], limits[-1]), MAX_IMPLIED)
    return [
        normal(Term("gt" if "gt" in (one, other) else "ge", high, low))
        for (one, low), (other, high) in pairs
    ]
