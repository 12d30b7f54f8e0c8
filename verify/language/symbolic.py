"""A user's sympy expressions as terms, and their symbols' assumptions as hypotheses."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from certiform.verify.errors import InputError
from certiform.verify.kernel.building import FALSE, ONE, TRUE, ZERO, add, mul, number, variable
from certiform.verify.kernel.terms import Term
from certiform.verify.language.encoding import is_negated
from certiform.verify.language.functions import FUNCTIONS, piecewise
from certiform.verify.language.sizes import Sizes
from certiform.verify.language.tokens import MAX_EXPONENT, canonical

FLOAT_DIGITS = 15
"""A float keeps any decimal of this many digits. One that needs more was rounded."""

_BY_NAME = "exp log Abs sign floor ceiling Pow Mod Min Max sinh cosh tanh"
_LOGIC = "Eq Ne Lt Le Gt Ge And Or Not Implies"
_BUILDERS: dict[Any, Callable[..., Term]] = {
    **{getattr(sympy, name): FUNCTIONS[name.lower()][2] for name in f"{_BY_NAME} {_LOGIC}".split()},
    sympy.Add: lambda *terms: add(*sorted(terms, key=is_negated)),
    sympy.Mul: mul,
    sympy.UnevaluatedExpr: add,
}
_CONSTANTS = {sympy.true: TRUE, sympy.false: FALSE, sympy.E: Term("exp", ONE)}
_SIGNS = {"positive": "gt", "negative": "lt", "zero": "eq", "nonnegative": "ge"}
_SIGNS |= {"nonpositive": "le", "nonzero": "ne"}


def formula_of(expression: Any) -> Term:
    """The expression as sympy left it."""
    if isinstance(expression, bool):
        raise InputError(
            f"this is Python's {expression}, not a formula. "
            "Write Eq(a, b) for a == b, and Ne(a, b) for a != b."
        )
    if not isinstance(expression, sympy.Basic):
        raise InputError(f"this is a {type(expression).__name__}, not a formula.")
    try:
        term = _term(expression, (), Sizes())
    except RecursionError:
        raise InputError("this is nested too deeply.") from None
    if term.sort != "boolean":
        raise InputError("a comparison is needed here, such as x <= 1.")
    return term


def hypotheses_of(symbol: Any) -> list[Term]:
    """What a symbol's assumptions say, beyond that it is real or an integer."""
    stated = symbol.assumptions0
    if not symbol.is_real and {"complex", "extended_real", "real", "imaginary"} & stated.keys():
        raise InputError(f"{symbol.name} may not be a real number. Make it with real=True.")
    try:
        real = sympy.Symbol(symbol.name, **{**stated, "real": True})
    except ValueError:
        raise InputError(f"{symbol.name} is not a real number.") from None
    x = _variable(symbol)
    kept = {"real": True, "integer": real.is_integer}
    formulas = [Term("ne", Term("floor", x), x)] if real.is_integer is False else []
    if sign := next((name for name in _SIGNS if getattr(real, f"is_{name}")), None):
        kept[sign] = True
        formulas.append(Term(_SIGNS[sign], x, ZERO))
    if real.is_integer and real.is_even is not None and not real.is_zero:
        kept["even"] = real.is_even
        formulas.append(Term("eq", Term("mod", x, number(2)), ZERO if real.is_even else ONE))
    implied = sympy.Symbol(symbol.name, **kept).assumptions0
    if lost := sorted(f"{key}={is_so}" for key, is_so in stated.items() - implied.items()):
        raise InputError(
            f"{symbol.name} has an assumption that is not supported: {', '.join(lost)}."
        )
    return formulas


def name_of(symbol: Any) -> str:
    """The name of a symbol or a function, spelt as it is in a string."""
    name = canonical(symbol.name)
    return f"{name}_{symbol.dummy_index}" if symbol.is_Dummy else name


def _variable(symbol: Any, indices: Sequence[Any] = ()) -> Term:
    """`indices` are those of the sums around the symbol, the innermost last."""
    name = name_of(symbol)
    if {name_of(index): index for index in indices}.get(name, symbol) != symbol:
        raise InputError(f"two different symbols are named {name}.")
    return variable(name, "integer" if symbol.is_integer or symbol in indices else "real")


def _term(node: Any, indices: tuple[Any, ...], sizes: Sizes) -> Term:
    def inner(*nodes: Any) -> list[Term]:
        return [_term(each, indices, sizes) for each in nodes]

    if node.is_Rational:
        return number(Fraction(node.p, node.q))
    if node.is_Float:
        return number(_decimal(node))
    if isinstance(node, sympy.Symbol):
        return _variable(node, indices)
    if node.is_Atom and node in _CONSTANTS:
        return _CONSTANTS[node]
    if isinstance(node, AppliedUndef) and len(node.args) == 1:
        if type(node)._kwargs.keys() - {"real"}:
            raise InputError(f"the sequence {node.name} can have no assumption but real=True.")
        return Term("function", *_integers(inner(*node.args), "an index"), value=name_of(node))
    if type(node) is sympy.Piecewise:
        return sizes.check(piecewise(*inner(*(part for piece in node.args for part in piece.args))))
    if type(node) is sympy.Sum:
        return sizes.check(_sum(node.function, node.limits, indices, sizes))
    if type(node) in _BUILDERS:
        ordered = node.args if type(node) is not sympy.Add else _in_order(node.args)
        return sizes.check(_BUILDERS[type(node)](*inner(*ordered)))
    raise InputError(f"{node if node.is_Atom else type(node).__name__} is not supported.")


def _in_order(summands: tuple[Any, ...]) -> list[Any]:
    """Constants last, as in n + 1."""
    return sorted(summands, key=lambda summand: bool(summand.is_Number))


def _sum(summand: Any, limits: Any, indices: tuple[Any, ...], sizes: Sizes) -> Term:
    if not limits:
        return _term(summand, indices, sizes)
    index, *ends = limits[-1]
    bounds = _integers([_term(end, indices, sizes) for end in ends], "a bound of a sum")
    inside = _sum(summand, limits[:-1], (*indices, index), sizes)
    return Term("sum", _variable(index, [index]), *bounds, inside)


def _integers(terms: list[Term], what: str) -> list[Term]:
    if any(term.sort != "integer" for term in terms):
        raise InputError(f"{what} must be an integer. Make its symbols with integer=True.")
    return terms


def _decimal(node: Any) -> Fraction:
    """The decimal that was typed: 0.1 is one tenth."""
    is_double = node._prec == 53 and sympy.Float(float(node)) == node
    typed = Decimal(repr(float(node)) if is_double else str(node))
    if is_double and len(typed.normalize().as_tuple().digits) > FLOAT_DIGITS:
        raise InputError(
            f"{typed} is a rounded float. Give the exact value, such as Rational(1, 3) for 1/3."
        )
    if abs(typed.adjusted()) > MAX_EXPONENT:
        raise InputError(f"the exponent of a number is at most {MAX_EXPONENT:,}.")
    return Fraction(typed)
