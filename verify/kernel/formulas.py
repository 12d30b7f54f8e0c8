"""A function on a line that a point gives by a formula, such as Huber's or softplus.

Evaluation gives its values. Its class, and what holds at every point, take a proof, which may
assume the `definitions`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from certiform.verify.kernel import classes
from certiform.verify.kernel.building import (
    ONE,
    add,
    all_of,
    eq,
    ge,
    implies,
    mul,
    number,
    sub,
    variable,
)
from certiform.verify.kernel.calculus import differentiate, smooth
from certiform.verify.kernel.classes import CLASSES, Class
from certiform.verify.kernel.numbers import UndefinedError, UnknownError
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.substitution import fresh, substitute
from certiform.verify.kernel.terms import MalformedError, Term

ARGUMENT, _OTHER = variable("x"), variable("y")


@dataclass(frozen=True)
class Formula:
    """Two terms in `ARGUMENT`, which is a vector's one entry. A class says how they agree."""

    value: Term
    slope: Term

    def check(self, size: int, value: object) -> None:
        for term in self.value, self.slope:
            is_number = type(term) is Term and term.sort in ("real", "integer")
            is_plain = is_number and not any(each.op in BINDERS for each in term.subterms())
            if size != 1 or not is_plain or not term.free <= ARGUMENT.free:
                raise UnknownError("a function's formula is in the one entry of its argument")

    def ask(self, op: str, arguments: Sequence[Any], value: Callable[..., Any]) -> Any:
        with suppress(UndefinedError):
            if op in ("value", "grad"):
                [[[x]]] = arguments
                found = value(self.value if op == "value" else self.slope, {ARGUMENT.symbol: x})
                return found if op == "value" else ((found,),)
        if op != "any_function":
            raise UnknownError("this takes a proof about the function's formula")
        return True

    def definitions(self, f: Term, memberships: Iterable[Term]) -> Iterator[Term]:
        """Of the map f, whose points have one entry: its formulas, and what puts it in a class."""
        u, axis = Term("matrix", *f.point_shape, value="u"), Term("unit", f.sizes[0], ONE)
        entry = Term("entry", u, ONE, ONE)
        value, slope = (substitute(each, {ARGUMENT: entry}) for each in (self.value, self.slope))
        yield Term("every", u, eq(u, Term("scale", entry, axis)))
        yield Term("every", u, eq(Term("value", f, u), value))
        yield Term("every", u, eq(Term("grad", f, u), Term("scale", slope, axis)))
        for member in (each for each in memberships if each.args[0] == f):
            if member.op == "differentiable":
                L = fresh(classes.L, member.free)
                tests = self._tests(CLASSES["smooth"], [L])
                yield from (Term("every", L, implies(each, member)) for each in tests)
            elif (kind := CLASSES.get(member.op)) and kind.forms and kind.interpolates:
                tests = self._tests(kind, member.args[1:]) if kind.field == "grad" else []
                yield from (implies(each, member) for each in tests)

    def _tests(self, kind: Class, parameters: Sequence[Term]) -> list[Term]:
        """The class's inequality at every second derivative; or between any two points."""
        x, y, value, slope = ARGUMENT, _OTHER, self.value, self.slope
        found = []
        with suppress(MalformedError):
            bend = differentiate(slope, x)
            exists = smooth(value, x), eq(differentiate(value, x), slope), smooth(slope, x)
            amounts = mul(number(Fraction(1, 2)), bend), ONE, bend, mul(bend, bend)
            found.append(Term("every", x, all_of(*exists, _inequalities(kind, amounts))))
        at_y, slope_at_y = (substitute(each, {x: y}) for each in (value, slope))
        dx, dg = sub(x, y), sub(slope, slope_at_y)
        amounts = sub(sub(value, at_y), mul(slope_at_y, dx)), mul(dx, dx), mul(dx, dg), mul(dg, dg)
        found.append(Term("every", x, Term("every", y, _inequalities(kind, amounts))))
        given = dict(zip(kind.parameters, parameters, strict=True))
        return [substitute(all_of(kind.conditions, each), given) for each in found]


def _inequalities(kind: Class, amounts: Sequence[Term]) -> Term:
    return all_of(*(ge(add(*map(mul, form, amounts))) for form in kind.forms))
