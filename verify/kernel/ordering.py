"""Compares indices at a point, and gives new names. It says yes only where that is certain."""

from collections.abc import Collection
from fractions import Fraction

from certiform.verify.kernel.building import FALSE, ONE, TRUE, ZERO, add, number, sub, variable
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import SIGNS
from certiform.verify.kernel.points import Point
from certiform.verify.kernel.substitution import apart, fresh, substitute
from certiform.verify.kernel.terms import Symbol, Term

_KINDS_OF_VARIABLE = "real", "integer", "matrix"


class Ordering:
    """It knows the integers that the point gives, and that each `distance` is at least 0."""

    def __init__(self, symbols: Collection[Symbol], point: Point) -> None:
        """`symbols` are all that are in use, bound ones too. No new name is spelled like one."""
        self._taken = {(name, kind) for name, _ in symbols for kind in _KINDS_OF_VARIABLE}
        self._integers = {
            variable(name, kind): number(value)
            for name, kind in symbols
            if kind == "integer" and isinstance(value := point.get(name), Fraction | int)
        }
        self._distances: list[Term] = []

    def fresh(self, like: Term) -> Term:
        made = fresh(like, self._taken)
        self._taken |= made.free
        return made

    def renamed(self, binder: Term) -> Term:
        """So that its variable captures nothing, and is not taken for one of the point's."""
        made = apart(binder, self._taken)
        self._taken |= made.args[0].free
        return made

    def distance(self) -> Term:
        self._distances.append(made := self.fresh(variable("s", "integer")))
        return made

    def value(self, index: Term) -> Term:
        """A number, if the point fixes it."""
        return normal(substitute(index, self._integers))

    def is_at_most(self, one: Term, other: Term) -> bool:
        gap = self.value(sub(other, one))
        least = (normal(sub(gap, s)) for s in (ZERO, *self._distances) if s.free <= gap.free)
        return any(each.op == "number" and each.value >= 0 for each in least)

    def differ(self, one: Term, other: Term) -> bool:
        return self.is_at_most(add(one, ONE), other) or self.is_at_most(add(other, ONE), one)

    def settled(self, comparison: Term) -> Term:
        """True or false, if that is certain of this comparison of integers."""
        left, right = comparison.args
        excluded = (
            self.is_at_most(right, left),
            self.differ(left, right),
            self.is_at_most(left, right),
        )
        possible = {sign for sign, is_out in zip((-1, 0, 1), excluded, strict=True) if not is_out}
        wanted = SIGNS[comparison.op]
        return TRUE if possible <= wanted else comparison if possible & wanted else FALSE
