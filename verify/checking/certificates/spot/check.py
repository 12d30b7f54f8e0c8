"""Holds a statement that the kernel accepted against its values at seeded random points."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

from flint import ctx

from certiform.verify.checking.certificates.spot.example import example_point
from certiform.verify.checking.certificates.spot.meaning import Budget, Cell
from certiform.verify.checking.certificates.spot.search import Point, Search
from certiform.verify.kernel.statement import Statement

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


def _place(point: Point) -> str:
    values = []
    for cell in sorted(point):
        indices = f"({', '.join(map(str, cell.indices))})" if cell.indices else ""
        value = point[cell].tolist() if cell.kind == "matrix" else point[cell]
        values.append(f"{cell.name}{indices} = {value}")
    return f" at {', '.join(values)}" if values else ""
