"""Holds a statement that the kernel accepted against its values at seeded random points."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import Any

from flint import ctx, fmpq

from certiform.verify.checking.certificates.spot import matrices
from certiform.verify.checking.certificates.spot.meaning import Budget, Cell, Meaning
from certiform.verify.checking.certificates.spot.search import Point, Search
from certiform.verify.checking.certificates.spot.series import Number, UndefinedError, UnknownError
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term

POINTS = 20
ATTEMPTS = 100
REPAIRS = 12
OPERATIONS = 25_000
"""For the search. The example has `EXAMPLE_OPERATIONS` of its own."""
EXAMPLE_OPERATIONS = 200_000
PRECISION = 256


@dataclass(frozen=True)
class SpotCheck:
    points: int
    """At how many different points the statement was seen to hold."""
    failure: str = ""
    """Where it certainly does not."""


def spot_check(
    statement: Statement, example: Mapping[str, object] | None = None, vacuous: bool = False
) -> SpotCheck:
    """Test the conclusion where the hypotheses hold or, if `vacuous`, that they hold nowhere."""
    budget = Budget(EXAMPLE_OPERATIONS)
    random = Random(statement.conclusion.digest)
    search = Search(statement.hypotheses, statement.recurrences, random, budget)
    tested: set[str] = set()
    found: list[Point] = []
    with ctx.workprec(PRECISION):
        for attempt in range(ATTEMPTS):
            point, kept = Point(), list[Cell]()
            if attempt == 0 and example:
                point = example_point(statement, example, budget)
            elif found and attempt % 4:
                point, kept = search.perturbed(random.choice(found))
            if meaning := search.satisfy(point, REPAIRS, kept):
                if vacuous:
                    return SpotCheck(len(tested), f"the hypotheses hold{_place(meaning.read)}")
                found.append(dict(meaning.read))
                truth = meaning.truth(statement.conclusion, {})
                if truth in ("false", "undefined"):
                    return SpotCheck(len(tested), f"the claim is {truth}{_place(meaning.read)}")
                meaning.nearly = True
                if truth == "true" or meaning.truth(statement.conclusion, {}) == "true":
                    tested.add(_place(meaning.read))
            elif vacuous:
                meaning = search.at(point)
                if any(meaning.truth(each, {}) == "false" for each in statement.hypotheses):
                    tested.add(_place(meaning.read))
            if attempt == 0:
                budget.left = OPERATIONS
            if len(tested) >= POINTS or budget.left < 0:
                break
    return SpotCheck(len(tested))


def example_point(statement: Statement, example: Mapping[str, object], budget: Budget) -> Point:
    """The cells of a point as a certificate gives it, as far as the statement reads them."""

    def number(given: object) -> Number:
        if isinstance(given, Fraction | int):
            return fmpq(given.numerator, given.denominator)
        if isinstance(given, Term) and given.sort in ("real", "integer") and not given.free:
            with suppress(UndefinedError):
                return Meaning(look_up, budget).value(given, {})
        raise UnknownError

    def look_up(cell: Cell) -> Any:
        given: Any = example.get(cell.name)
        if cell.shape:
            try:
                return matrices.filled(cell.shape, lambda r, c: number(given[r - 1][c - 1]))
            except (TypeError, IndexError):
                raise UnknownError from None
        for index in cell.indices:
            if isinstance(given, Sequence):
                given = given[index - 1] if 1 <= index <= len(given) else None
        value = number(given)
        if cell.kind == "integer" and not (isinstance(value, fmpq) and value.q == 1):
            raise UnknownError
        return value

    meaning = Meaning(look_up, budget, statement.recurrences)
    for formula in *statement.hypotheses, statement.conclusion:
        meaning.truth(formula, {})
    return meaning.read


def _place(point: Point) -> str:
    values = []
    for cell in sorted(point):
        indices = f"({', '.join(map(str, cell.indices))})" if cell.indices else ""
        values.append(
            f"{cell.name}{indices} = {point[cell].tolist() if cell.shape else point[cell]}"
        )
    return f" at {', '.join(values)}" if values else ""
