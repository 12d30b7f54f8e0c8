"""The operations that a formula may use, as kernel terms."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from certiform.verify.kernel.building import (
    MINUS_ONE,
    ONE,
    TRUE,
    add,
    div,
    exp,
    mul,
    neg,
    number,
    sub,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import OPERATORS, SIGNS
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import MalformedError, Term

MAX_ARGUMENTS = 1_000
UNSUPPORTED = frozenset(
    {"erf", "erfc", "prod", "product", "integral", "integrate", "limit", "diff"}
    | {"derivative", "lambertw", "norm", "det", "trace"}
).difference(*(each.spellings for each in OPERATORS.values()))


def negative(term: Term) -> Term:
    if term.shape:
        return Term("scale", MINUS_ONE, term)
    return number(-term.value) if term.op == "number" else neg(term)


def quotient(top: Term, bottom: Term) -> Term:
    """Two whole literals make one exact number, so that x^(1/3) has a literal exponent."""
    return number(top.value / bottom.value) if is_fraction(top, bottom) else div(top, bottom)


def is_fraction(top: Term, bottom: Term) -> bool:
    whole = all(term.op == "number" and term.sort == "integer" for term in (top, bottom))
    return whole and bottom.value != 0


def root(term: Term) -> Term:
    return Term("pow", term, number(Fraction(1, 2)))


def piecewise(*parts: Term) -> Term:
    """From value, condition, value, condition, and so on. The last condition is not kept."""
    values, conditions = parts[::2], parts[1::2]
    if conditions[-1] != TRUE and not _is_partition(values, conditions):
        raise MalformedError(
            "these cases may overlap or leave a gap. Make the last one cover all the rest, with "
            'True or "otherwise"'
        )
    term = values[-1]
    for value, condition in reversed([*zip(values[:-1], conditions, strict=False)]):
        term = Term("ite", condition, value, term)
    return term


def _is_partition(values: Sequence[Term], conditions: Sequence[Term]) -> bool:
    """Whether the cases compare the same two sides in every way, and agree where they meet."""
    if any(x.op not in SIGNS or x.args != conditions[0].args for x in conditions):
        return False
    below, meeting, above = (
        [value for value, each in zip(values, conditions, strict=True) if sign in SIGNS[each.op]]
        for sign in (-1, 0, 1)
    )
    left, right = conditions[0].args
    if meeting[1:] and left.op == "variable" and left.sort in ("real", right.sort):
        meeting = [*{normal(substitute(each, {left: right})) for each in meeting}]
    return len(below) == len(meeting) == len(above) == 1


def _log(x: Term, base: Term | None = None) -> Term:
    return Term("log", x) if base is None else div(Term("log", x), Term("log", base))


def _tanh(x: Term) -> Term:
    square = exp(mul(number(2), x))
    return div(add(square, MINUS_ONE), add(square, ONE))


class Function(NamedTuple):
    build: Callable[..., Term]
    least: int = 1
    most: int = 1
    """The least and the greatest number of arguments."""
    on_formulas: bool = False


def _function(op: str) -> Function:
    takes = OPERATORS[op].takes
    least, most = (2, MAX_ARGUMENTS) if takes.endswith("*") else (len(takes), len(takes))
    return Function(partial(Term, op), least, most, on_formulas=takes.startswith("b"))


FUNCTIONS = {
    "rational": Function(quotient, 2, 2),
    "sqrt": Function(root),
    "log2": Function(partial(_log, base=number(2))),
    "log10": Function(partial(_log, base=number(10))),
    "log1p": Function(lambda x: _log(add(ONE, x))),
    "expm1": Function(lambda x: add(exp(x), MINUS_ONE)),
    "sinh": Function(lambda x: div(sub(exp(x), exp(negative(x))), number(2))),
    "cosh": Function(lambda x: div(add(exp(x), exp(negative(x))), number(2))),
    "tanh": Function(_tanh),
}
"""By name. These are written with other operators, unless the table gives one of them an entry."""
FUNCTIONS |= {name: _function(op) for op, each in OPERATORS.items() for name in each.spellings}
FUNCTIONS["log"] = Function(_log, 1, 2)
