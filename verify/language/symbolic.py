"""A user's sympy expressions as terms, and their symbols' assumptions as hypotheses."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction

import sympy
from sympy.core.function import AppliedUndef

from certiform.verify.errors import InputError
from certiform.verify.kernel.building import ONE, ZERO, number, variable
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language import nodes
from certiform.verify.language.encoding import Indices, Reader
from certiform.verify.language.functions import FUNCTIONS
from certiform.verify.language.sizes import Sizes
from certiform.verify.language.tokens import MAX_EXPONENT, canonical

FLOAT_DIGITS = 15
"""A float keeps any decimal of this many digits. One that needs more was rounded."""

_SIGNS = {"positive": "gt", "negative": "lt", "zero": "eq", "nonnegative": "ge"}
_SIGNS |= {"nonpositive": "le", "nonzero": "ne"}


def formula_of(expression: object) -> Term:
    """The expression as sympy left it."""
    if isinstance(expression, bool):
        raise InputError(
            f"this is Python's {expression}, not a formula. "
            "Write Eq(a, b) for a == b, and Ne(a, b) for a != b."
        )
    if not isinstance(expression, sympy.Basic):
        raise InputError(f"this is a {type(expression).__name__}, not a formula.")
    try:
        term = _UsersReader().read(expression)
    except MalformedError as error:
        raise InputError(f"{error}.") from None
    except RecursionError:
        raise InputError("this is nested too deeply.") from None
    if term.sort != "boolean":
        raise InputError("a comparison is needed here, such as x <= 1.")
    return term


def hypotheses_of(symbol: sympy.Symbol) -> list[Term]:
    """What a symbol's assumptions say, beyond that it is real or an integer."""
    stated = symbol.assumptions0
    if not symbol.is_real and {"complex", "extended_real", "real", "imaginary"} & stated.keys():
        raise InputError(f"{symbol.name} may not be a real number. Make it with real=True.")
    try:
        real = sympy.Symbol(symbol.name, **{**stated, "real": True})
    except ValueError:
        raise InputError(f"{symbol.name} is not a real number.") from None
    x = _UsersReader().read(symbol)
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


def name_of(symbol: sympy.Symbol | AppliedUndef) -> str:
    """The name of a symbol or a function, spelt as it is in a string."""
    name = canonical(symbol.name)
    return f"{name}_{symbol.dummy_index}" if symbol.is_Dummy else name


class _UsersReader(Reader):
    """Also takes floats and assumptions, but only numbers and sequences, and of a limited size."""

    builders: Mapping[type, Callable[..., Term]] = {
        **Reader.builders,
        **{getattr(sympy, name): FUNCTIONS[name].build for name in ("log", "sinh", "cosh", "tanh")},
    }

    def __init__(self) -> None:
        self._sizes = Sizes()

    def read(self, node: sympy.Basic, indices: Indices = ()) -> Term:
        if isinstance(node, sympy.MatrixExpr | sympy.Trace) or node.__module__ == nodes.__name__:
            raise InputError(f"{type(node).__name__} is not supported.")
        if node.is_Float:
            return number(_decimal(node))
        return self._sizes.check(super().read(node, indices))

    def variable(self, symbol: sympy.Symbol, indices: Indices) -> Term:
        name = name_of(symbol)
        if {name_of(index): index for index in indices}.get(name, symbol) != symbol:
            raise InputError(f"two different symbols are named {name}.")
        return variable(name, "integer" if symbol.is_integer or symbol in indices else "real")

    def function_name(self, call: AppliedUndef) -> str:
        if len(call.args) != 1:
            raise InputError(f"{call.name} is not supported. A sequence has one index.")
        if type(call)._kwargs.keys() - {"real"}:
            raise InputError(f"the sequence {call.name} can have no assumption but real=True.")
        return name_of(call)


def _decimal(node: sympy.Float) -> Fraction:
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
