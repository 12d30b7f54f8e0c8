"""One traversal that turns a term into a function, in whatever arithmetic it is given.

Its values guide searches and meet simulations. No verdict rests on them: the kernel has its own.
"""

import operator
from collections.abc import Callable, Iterable, Mapping
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache, partial
from typing import Generic, TypeVar

from flint import arb, fmpq

from certiform.verify.kernel.building import range_of
from certiform.verify.kernel.operators import COUNTING, OPERATORS, SIGNS
from certiform.verify.kernel.terms import Term

Point = TypeVar("Point")
Value = TypeVar("Value")


def _counted(op: str, *balls: arb) -> arb:
    """Not finite unless the arguments are whole, and the first is not negative."""
    counts = [each.unique_fmpz() if abs(each) < 1e100 else None for each in balls]
    count = OPERATORS[op].value
    if count is None or any(each is None for each in counts) or not balls[0] > -0.5:
        return arb("nan")
    return arb(count(*map(fmpq, counts)))


ON_BALLS: Mapping[str, Callable[..., arb]] = {
    **{op: getattr(arb, each.arb) for op, each in OPERATORS.items() if each.arb},
    **{op: getattr(operator, op) for op in ("add", "mul", "pow", "abs")},
    **{op: partial(_counted, op) for op in COUNTING},
    "pi": arb.pi,
    "min": arb.min,
    "max": arb.max,
}
"""The operators that have no jump, on Arb's balls."""


class Traversal(Generic[Point, Value]):
    """An operator that takes any number of arguments is given them two at a time."""

    def __init__(
        self,
        number: Callable[[Fraction], Value],
        named: Callable[[Term], Callable[[Point], Value]],
        operations: Mapping[str, Callable[..., Value]],
    ) -> None:
        self._number, self._named, self._operations = number, named, operations
        self.compiled = lru_cache(maxsize=100_000)(self.compile)

    def compile(self, term: Term) -> Callable[[Point], Value]:
        if term.symbol:
            return self._named(term)
        if term.op == "pi":
            return lambda _: self._operations["pi"]()
        if not term.args:  # A number, or true or false as 1 or 0.
            constant = self._number(
                {"and": Fraction(1), "or": Fraction(0)}.get(term.op, term.value)
            )
            return lambda _: constant
        if term.op not in self._operations:
            return self.other(term)
        operation, (first, *rest) = self._operations[term.op], map(self.compiled, term.args)
        folds = OPERATORS[term.op].takes.endswith("*")

        def folded(point: Point) -> Value:
            result = first(point)
            for part in rest:
                result = operation(result, part(point))
            return result

        match rest:
            case [second]:
                return lambda point: operation(first(point), second(point))
            case _ if folds:
                return folded
            case []:
                return lambda point: operation(first(point))
        return lambda point: operation(first(point), *[part(point) for part in rest])

    def other(self, term: Term) -> Callable[[Point], Value]:
        """For an operator that is not among the operations."""
        raise ValueError(f"The formula holds {term.op}, which has no value in this arithmetic.")


class Truth(IntEnum):
    """Ordered so that "and" is the least, "or" the greatest, and "not" the negative."""

    FALSE = -2
    FALSE_AT_A_TIE = -1
    UNDEFINED = 0
    TRUE_AT_A_TIE = 1
    TRUE = 2

    @staticmethod
    def of(comparison: str, sign: int, is_tie: bool) -> "Truth":
        """From the sign of the left side less the right."""
        if sign in SIGNS[comparison]:
            return Truth.TRUE_AT_A_TIE if is_tie else Truth.TRUE
        return Truth.FALSE_AT_A_TIE if is_tie else Truth.FALSE

    @property
    def holds(self) -> bool:
        return self > 0

    @property
    def fails(self) -> bool:
        """Whether rounding cannot be the reason that it does not hold."""
        return self in (Truth.FALSE, Truth.UNDEFINED)


class WithLogic(Traversal[Point, arb]):
    """On balls. A formula gives a `Truth`, and only the parts that matter are evaluated."""

    def points(self, index: Term, first: Term, last: Term, point: Point) -> Iterable[Point] | None:
        """The point with the index at each place of a range, or None if that is in doubt."""
        raise NotImplementedError

    def undefined(self) -> arb:
        """The value of a choice whose condition has none."""
        raise NotImplementedError

    def compile(self, term: Term) -> Callable[[Point], arb]:
        match term.op:
            case "not":
                inner = self.compiled(term.args[0])
                return lambda point: Truth(-inner(point))
            case "and" | "or":
                parts = [self.compiled(arg) for arg in term.args]
                if term.op == "and":
                    return lambda point: _all(part(point) for part in parts)
                return lambda point: Truth(-_all(-part(point) for part in parts))
            case "forall" if found := range_of(term):
                (first, last, body), index = found, term.args[0]

                def for_all(point: Point) -> Truth:
                    points = self.points(index, first, last, point)
                    return (
                        Truth.UNDEFINED
                        if points is None
                        else _all(map(self.compiled(body), points))
                    )

                return for_all
            case "ite":
                condition, then, otherwise = map(self.compiled, term.args)

                def chosen(point: Point) -> arb:
                    if (truth := condition(point)) is Truth.UNDEFINED:
                        return self.undefined()
                    return then(point) if truth.holds else otherwise(point)

                return chosen
        return super().compile(term)


def _all(truths: Iterable[int]) -> Truth:
    least: int = Truth.TRUE
    for truth in truths:
        if (least := min(least, truth)) == Truth.FALSE:
            break
    return Truth(least)
