"""Makes a witness's numbers small."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations

from flint import fmpq

from certiform.verify.kernel.numbers import Number, exact, is_exact
from certiform.verify.prover.algebra import rational
from certiform.verify.prover.numeric import approximation, is_moderate, simplest
from certiform.verify.prover.sampling import Sample

_SMALL = tuple(map(Fraction, ("0", "1", "-1", "2", "-2", "1/2", "-1/2", "3", "-3", "4", "5")))


def shrunk(sample: Sample, fails: Callable[[Sample], bool]) -> Sample:
    """One variable at a time, while the claim still `fails`."""
    sample = _rescaled(sample, fails)
    for _ in range(3):
        before = sample
        for x in sample.numbers:
            for simpler in _simpler(sample.numbers[x], x.sort == "integer"):
                if fails(moved := sample.moved(x, exact(simpler))):
                    sample = moved
                    break
        if sample is before:
            break
    return sample


def _rescaled(sample: Sample, fails: Callable[[Sample], bool]) -> Sample:
    """Two extreme numbers, of which only the product or quotient may matter, move towards 1."""
    for pair in combinations(sample.numbers, 2):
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


def _length(value: Fraction) -> tuple[int, Fraction]:
    """A power of ten counts as short, however many zeros it has."""
    digits = (str(abs(part)) for part in value.as_integer_ratio())
    size = sum(4 * len(each.rstrip("0")) + len(each) for each in digits)
    return size, abs(value.numerator) + value.denominator + Fraction(value < 0, 2)


def _simpler(given: Number, whole: bool) -> Iterator[Fraction]:
    if not is_exact(given) and not is_moderate(given):
        return
    value = rational(given) if is_exact(given) else approximation(given)
    if max(abs(value.numerator), value.denominator).bit_length() > 4_000:
        return
    found, side = set(_SMALL), 1 if value > 0 else -1
    scale = len(str(abs(value.numerator))) - len(str(value.denominator))
    found.update(
        side * Fraction(10) ** k
        for k in range(max(min(scale - 1, 0), -99), min(max(scale + 2, 1), 99))
    )
    found.update(Fraction(side * k) for k in range(6, 20) if whole)
    for digits in (*range(12), 15, 20, 25, 30, 40):
        unit = Fraction(10) ** (scale - digits)
        found.update((value // unit * unit, (value // unit + 1) * unit))
        found.update((simplest(value - unit, value), simplest(value, value + unit)))
    usable = (each for each in found if each.denominator == 1 or not whole)
    yield from sorted((each for each in usable if _length(each) < _length(value)), key=_length)
