"""Points that satisfy some hypotheses: simple ones, and ones at every scale and boundary."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from random import Random
from typing import NamedTuple

from flint import fmpq

from certiform.verify.kernel.building import number, variable
from certiform.verify.kernel.evaluation import Evaluator, Point
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.numbers import Number, exact, is_exact
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import depends, is_iterated, relation, variables
from certiform.verify.prover.numbers.rational_functions import linear, rational, roots

TRIES = 6
HUGE = 10**90
"""Beside a larger number, a step of ordinary size is lost in rounding."""
WILD = 20
"""With so many digits, large numbers are as likely as small ones."""
_SIMPLE = tuple(
    fmpq(*pair) for pair in ((0, 1), (1, 1), (-1, 1), (2, 1), (1, 2), (3, 1), (-2, 1), (1, 3))
)


@dataclass(frozen=True)
class Sample:
    """A rational number for each variable, or a ball and the term that it comes from."""

    numbers: Mapping[Term, Number]
    recurrences: tuple[Recurrence, ...] = ()
    origins: Mapping[Term, Term] = field(default_factory=dict)

    @cached_property
    def values(self) -> balls.Values:
        return balls.values_of(dict(self.numbers), self.recurrences)

    @cached_property
    def is_plain(self) -> bool:
        """Whether its numbers are so small that a tie in ball arithmetic is a true tie."""
        return all(
            is_exact(each) and abs(each) <= 8 and each.q <= 64 for each in self.numbers.values()
        )

    def value(self, term: Term) -> Number:
        return balls.value(term, self.values)

    def truth(self, formula: Term) -> bool | None:
        return balls.truth(formula, self.values, self.is_plain)

    def exactly(self, term: Term) -> Number:
        """A rational number where it can, and otherwise a ball."""
        if term.op == "number":
            return exact(term.value)
        if not is_iterated(term):
            with suppress(ArithmeticError):
                scope = {x.symbol: given for x, given in self.numbers.items()}
                return Evaluator({}).value(term, scope)
        return self.value(term)

    def moved(self, x: Term, to: Number, origin: Term | None = None) -> "Sample":
        origins = self.origins if origin is None else {**self.origins, x: origin}
        return Sample({**self.numbers, x: to}, self.recurrences, origins)

    def point(self) -> dict[str, Fraction | Term]:
        """As the kernel takes it."""
        terms: dict[Term, Term] = {}
        for x, given in self.numbers.items():
            inexact = not is_exact(given)
            terms[x] = (
                normal(substitute(self.origins[x], terms)) if inexact else number(rational(given))
            )
        named = sorted((x.value[0], term) for x, term in terms.items())
        return {name: term.value if term.op == "number" else term for name, term in named}


def sample_of(statement: Statement, point: Point) -> Sample:
    """From the numbers in a point."""
    sample = Sample({}, statement.recurrences)
    for name, sort in statement.symbols:
        if isinstance(given := point.get(name), Fraction):
            sample = sample.moved(variable(name, sort), exact(given))
        elif isinstance(given, Term):
            sample = sample.moved(variable(name, sort), balls.value(given, {}), given)
    return sample


class Range(NamedTuple):
    """Rational limits for one variable, and the exact ends that it may take."""

    low: Number | None
    high: Number | None
    ends: list[tuple[Number, Term]]
    is_fixed: bool = False

    def contains(self, x: Number) -> bool:
        return (self.low is None or self.low <= x) and (self.high is None or x <= self.high)


class Axis:
    """One variable, and the hypotheses that can be judged once it has a value."""

    def __init__(self, x: Term, formulas: Sequence[Term], landmarks: Sequence[Term] = ()) -> None:
        self.x, self.formulas = x, formulas
        self.landmarks = list(landmarks)
        self._limits: list[tuple[str, Term, Term]] = []
        self._solutions: list[Term] = []
        for op, f in filter(None, map(relation, formulas)):
            with suppress(ArithmeticError):
                if op in ("ge", "gt") and (line := linear(f, x)):
                    self._limits.append((op, *line))
                else:
                    (self._solutions if op == "eq" else self.landmarks).extend(roots(f, x))

    def range(self, sample: Sample) -> Range:
        """What the linear hypotheses and the equations leave, given the earlier variables."""
        solved = [(sample.exactly(term), term) for term in self._solutions]
        if solved := [pair for pair in solved if is_exact(pair[0]) or pair[0].is_finite()]:
            return Range(None, None, solved, is_fixed=True)
        sides: dict[int, list[Number]] = {1: [], -1: []}
        ends = []
        for op, slope, root in self._limits:
            side, end = balls.sign(sample.value(slope)), sample.exactly(root)
            near = end if root.op == "number" else _rounded(end, side or 0)
            if side and near is not None:
                if self.x.sort == "integer":
                    near = (side * near).floor() + 1 if op == "gt" else (side * near).ceil()
                    end = near = fmpq(side * near)
                sides[side].append(near)
                if op == "ge" or self.x.sort == "integer":
                    ends.append((end, root))
        return Range(max(sides[1], default=None), min(sides[-1], default=None), ends)

    def allows(self, sample: Sample) -> bool:
        return all(balls.truth(formula, sample.values) for formula in self.formulas)


class Sampler:
    """Chooses one variable after another. The same arguments give the same points."""

    def __init__(
        self,
        formulas: Iterable[Term],
        unknowns: Iterable[Term],
        recurrences: tuple[Recurrence, ...] = (),
        critical: Sequence[Term] = (),
        check_time: Callable[[], object] = lambda: None,
    ) -> None:
        """The zeros of the `critical` terms get more than their share of the points."""
        self._check_time = check_time
        self._formulas = sorted(formulas)
        self._unknowns = sorted({*unknowns, *(x for f in self._formulas for x in variables(f))})
        self._origin, self._critical = Sample({}, recurrences), critical
        self._random = Random(0)
        self._orders: dict[tuple[Term, ...], list[Axis]] = {}

    def axes(self) -> list[Axis]:
        """The variables in one of a few random orders, with those that equations fix last."""
        if len(self._orders) >= 6:
            return self._random.choice(list(self._orders.values()))
        equations = [f for f in self._formulas if (r := relation(f)) and r.op == "eq"]
        order = self._random.sample(self._unknowns, len(self._unknowns))
        order.sort(key=lambda x: x.sort == "real" and any(depends(f, x) for f in equations))
        if tuple(order) not in self._orders:
            axes = [self._axis(x, set(order[: at + 1])) for at, x in enumerate(order)]
            self._orders[tuple(order)] = axes
        return self._orders[tuple(order)]

    def samples(self, count: int, digits: int, largest: float = math.inf) -> Iterator[Sample]:
        """Up to `count` points, at scales within 10^±`digits`, with integers up to `largest`."""
        found = 0
        for attempt in range(count * 4 if self._unknowns else 1):
            if found == count or (attempt >= max(count, 100) and not found):
                return
            self._check_time()
            sample: Sample | None = self._origin
            for axis in self.axes():
                sample = sample and self._extend(sample, axis, digits, largest)
            if sample:
                found += 1
                yield sample

    def _axis(self, x: Term, known: set[Term]) -> Axis:
        formulas = [f for f in self._formulas if depends(f, x) and known.issuperset(variables(f))]
        landmarks = sorted(known - {x})
        for term in self._critical:
            if depends(term, x) and known.issuperset(variables(term)):
                with suppress(ArithmeticError):
                    landmarks += roots(term, x) * 2
        return Axis(x, formulas, landmarks)

    def _extend(self, sample: Sample, axis: Axis, digits: int, largest: float) -> Sample | None:
        span, outside = axis.range(sample), None
        if span.low is not None and span.high is not None and span.low > span.high:
            return None
        for _ in range(TRIES):
            chosen, origin = self._draw(sample, axis, span, digits)
            if axis.x.sort == "integer":
                if not is_exact(chosen):
                    continue
                chosen = fmpq(chosen.floor())
                start = next((end for end in span[:2] if end is not None), fmpq(0))
                if not span.is_fixed and int(abs(chosen - start)) > largest:
                    chosen = start + (chosen - start).p % int(largest) * (
                        1 if chosen > start else -1
                    )
            if axis.allows(moved := sample.moved(axis.x, chosen, origin)):
                smooth = axis.x.sort == "real" and not span.is_fixed and is_exact(chosen)
                if outside is not None and smooth and self._random.random() < 0.3:
                    return _towards(moved, axis, outside, digits)
                return moved
            if is_exact(chosen) and span.contains(chosen) and chosen not in (span.low, span.high):
                outside = chosen
        return None

    def _draw(
        self, sample: Sample, axis: Axis, span: Range, digits: int
    ) -> tuple[Number, Term | None]:
        random, (low, high, ends, is_fixed) = self._random, span
        mode = random.random()
        if is_fixed or (ends and mode < 0.12):
            return random.choice(ends)
        width = fmpq(1) if low is None or high is None else high - low
        if mode < 0.55:
            marks = [
                (each, None)
                for each in _SIMPLE[: random.choice((2, len(_SIMPLE)))]
                if span.contains(each)
            ]
            if mode >= 0.3:
                marks += [(end, None) for end in (low, high) if end is not None] * 2
            if low is not None and high is not None:
                marks.append((low + width / 2, None))
            mark, origin = random.choice(marks) if marks else (None, None)
            if axis.landmarks and random.random() < 0.4:
                landmark = random.choice(axis.landmarks)
                if (near := _rounded(at := sample.exactly(landmark), 1)) is not None:
                    if span.contains(near) and mode < 0.3:
                        return at, landmark
                    mark = near if span.contains(near) else mark
            if mark is not None and mode < 0.3:
                return mark, origin
            if mark is not None:
                scale = fmpq(1, 10) ** (1 + int(digits * random.random() ** 2))
                step = scale * random.randint(1, 9) * random.choice((1, -1)) * min(width, 1)
                step = step if axis.x.sort == "real" else fmpq(random.randint(-3, 3))
                return (mark + step if span.contains(mark + step) else mark - step), None
        if low is not None and high is not None and (mode < 0.85 or width < 10):
            return low + width * fmpq(random.randint(1, 119), 120), None
        if mode < (0.8 if digits < WILD else 0.6):
            step = fmpq(
                random.randint(1, 40), random.choice((4, 10, 20)) if axis.x.sort == "real" else 4
            )
        else:
            step = fmpq(10) ** int((digits + 1) * random.random() ** (2 if digits < WILD else 1))
            step *= random.randint(1, 9)
        if low is None and high is None:
            return step * random.choice((1, -1)), None
        if (size := abs(low or high or 0)) > HUGE:
            step *= size
        return (high - step if low is None else low + step), None


def _rounded(end: Number, side: int) -> Number | None:
    """A rational number at the value, or just to one side of it."""
    if is_exact(end):
        return end if end.height_bits() < 2_000 else None
    if not balls.is_moderate(end):
        return None
    mantissa, exponent = (end + side * abs(end) * 1e-40).mid().man_exp()
    excess = max(mantissa.bit_length() - 160, 0)
    return (mantissa >> excess) * fmpq(2) ** int(exponent + excess)


def _towards(sample: Sample, axis: Axis, outside: Number, digits: int) -> Sample:
    """A point near the boundary between a sample and a value that the hypotheses forbid."""
    for _ in range(10 + 2 * digits):
        middle = (sample.numbers[axis.x] + outside) / 2
        if axis.allows(moved := sample.moved(axis.x, middle)):
            sample = moved
        else:
            outside = middle
    return sample
