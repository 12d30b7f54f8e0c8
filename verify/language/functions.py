"""The operations that a formula may use, as kernel terms."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from certiform.verify.kernel.building import MINUS_ONE, ONE, TRUE, add, div, mul, neg, number, sub
from certiform.verify.kernel.terms import MalformedError, Term

UNSUPPORTED = frozenset(
    {"sin", "cos", "tan", "asin", "acos", "atan", "arcsin", "arccos", "arctan", "erf", "erfc"}
    | {"factorial", "binomial", "prod", "product", "integral", "integrate", "limit", "diff"}
    | {"derivative", "lambertw", "norm", "det", "trace"}
)


def negative(term: Term) -> Term:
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
    """From value, condition, value, condition, and so on."""
    *earlier, term, last = parts
    if last != TRUE:
        raise MalformedError("the last piece must be (value, True), to cover every other case")
    for value, condition in reversed(list(zip(earlier[::2], earlier[1::2], strict=True))):
        term = Term("ite", condition, value, term)
    return term


def _log(x: Term, base: Term | None = None) -> Term:
    return Term("log", x) if base is None else div(Term("log", x), Term("log", base))


def _exp(x: Term) -> Term:
    return Term("exp", x)


def _tanh(x: Term) -> Term:
    square = _exp(mul(number(2), x))
    return div(add(square, MINUS_ONE), add(square, ONE))


_MANY = 1_000
FUNCTIONS: dict[str, tuple[int, int, Callable[..., Term]]] = {
    # The least and the greatest number of arguments, and the term that they make.
    **{op: (1, 1, partial(Term, op)) for op in ("exp", "abs", "sign", "floor", "ceil")},
    **{op: (2, 2, partial(Term, op)) for op in ("pow", "mod", "eq", "ne", "lt", "le", "gt", "ge")},
    **{op: (2, _MANY, partial(Term, op)) for op in ("min", "max", "and", "or")},
    "not": (1, 1, partial(Term, "not")),
    "implies": (2, 2, partial(Term, "implies")),
    "sgn": (1, 1, partial(Term, "sign")),
    "ceiling": (1, 1, partial(Term, "ceil")),
    "rational": (2, 2, quotient),
    "sqrt": (1, 1, root),
    "log": (1, 2, _log),
    "ln": (1, 1, _log),
    "log2": (1, 1, partial(_log, base=number(2))),
    "log10": (1, 1, partial(_log, base=number(10))),
    "log1p": (1, 1, lambda x: _log(add(ONE, x))),
    "expm1": (1, 1, lambda x: add(_exp(x), MINUS_ONE)),
    "sinh": (1, 1, lambda x: div(sub(_exp(x), _exp(negative(x))), number(2))),
    "cosh": (1, 1, lambda x: div(add(_exp(x), _exp(negative(x))), number(2))),
    "tanh": (1, 1, _tanh),
}
ON_FORMULAS = ("and", "or", "not", "implies")
