"""Makes a witness's numbers small."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, takewhile

from flint import fmpq, fmpz

from certiform.verify.kernel.numbers import Number, exact, is_exact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import timing
from certiform.verify.prover.numbers.atoms import variables
from certiform.verify.prover.numbers.balls import approximation, is_moderate, simplest
from certiform.verify.prover.numbers.rational_functions import rational
from certiform.verify.prover.numbers.sampling import Sample
from certiform.verify.prover.witnesses.candidate import Candidate, Outlook

PASSES = 3
"""A simpler value of one variable may allow a simpler value of an earlier one."""
MAX_DIGITS = 2_000
"""A longer number is only rounded to a power of ten."""
_SMALL = tuple(map(Fraction, ("0", "1", "-1", "2", "-2", "1/2", "-1/2", "3", "-3", "4", "5")))


def shrunk(candidate: Candidate, seconds: float) -> Sample:
    """One variable at a time, while the claim still fails."""
    deadline = timing.now() + seconds

    def fails(sample: Sample) -> bool:
        return timing.now() < deadline and candidate.check(sample) is Outlook.FAILS

    loose = [x for x in candidate.sample.numbers if x not in candidate.fixed]
    sample = _rescaled(candidate.sample, loose, fails)
    for _ in range(PASSES):
        before = sample
        for x in takewhile(lambda _: timing.now() < deadline, loose):
            for simpler in _simpler(sample.numbers[x], x.sort == "integer"):
                ways = sample.moved(x, exact(simpler)), _followed(sample, x, exact(simpler))
                if moved := next((way for way in ways if way and fails(way)), None):
                    sample = moved
                    break
        if sample is before:
            break
    return sample


def _followed(sample: Sample, x: Term, to: Number) -> Sample | None:
    """With each later value that an equation or a bound fixes worked out again."""
    origins = {y: term for y, term in sample.origins.items() if y != x}
    moved, changed = replace(sample.moved(x, to), origins=origins), {x}
    for y in sample.numbers:
        if y in origins and not changed.isdisjoint(variables(origins[y])):
            moved = moved.moved(y, moved.exactly(origins[y]))
            changed.add(y)
    return moved if changed != {x} else None


def _rescaled(sample: Sample, loose: list[Term], fails: Callable[[Sample], bool]) -> Sample:
    """Two extreme numbers, of which only the product or quotient may matter, move towards 1."""
    for pair in combinations(loose, 2):
        for step in 10**8, 10**8, 10**8, 10**4, 10**4, 100, 10, 10:
            moved = sample
            for x in pair:
                given = sample.numbers[x]
                if not is_exact(given) or not given or fmpq(1, step) < abs(given) < step:
                    break
                given = given / step if abs(given) > 1 else given * step
                moved = moved.moved(x, fmpq(given.floor()) if x.sort == "integer" else given)
            else:
                sample = moved if fails(moved) else sample
    return sample


def _digits(value: Fraction) -> list[str]:
    """Of the numerator and the denominator. Python's own int prints at most 4,300."""
    return [str(fmpz(abs(part))) for part in value.as_integer_ratio()]


def _length(value: Fraction) -> tuple[int, Fraction]:
    """A power of ten counts as short, however many zeros it has."""
    size = sum(4 * len(each.rstrip("0")) + len(each) for each in _digits(value))
    return size, abs(value.numerator) + value.denominator + Fraction(value < 0, 2)


def _simpler(given: Number, whole: bool) -> Iterator[Fraction]:
    if not is_exact(given) and not is_moderate(given):
        return
    value = rational(given) if is_exact(given) else approximation(given)
    if value in (0, 1):
        yield from _SMALL[: int(value)]
        return
    found, side = set(_SMALL), 1 if value > 0 else -1
    top, bottom = _digits(value)
    scale = len(top) - len(bottom)
    found.update(side * Fraction(10) ** (scale + step) for step in (-1, 0, 1))
    found.update(
        side * Fraction(10) ** k
        for k in range(max(min(scale - 1, 0), -99), min(max(scale + 2, 1), 99))
    )
    found.update(Fraction(side * k) for k in range(6, 20) if whole)
    for digits in (*range(12), 15, 20, 25, 30, 40) if len(top + bottom) < MAX_DIGITS else ():
        unit = Fraction(10) ** (scale - digits)
        found.update((value // unit * unit, (value // unit + 1) * unit))
        found.update((simplest(value - unit, value), simplest(value, value + unit)))
    usable = (each for each in found if each.denominator == 1 or not whole)
    yield from sorted((each for each in usable if _length(each) < _length(value)), key=_length)
