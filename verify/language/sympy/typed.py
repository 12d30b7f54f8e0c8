"""A user's sympy expressions as terms, and their symbols' assumptions as hypotheses."""

from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import partial
from types import MappingProxyType

import sympy
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement

from certiform.verify.errors import InputError
from certiform.verify.kernel.building import ONE, ZERO, add, number, variable
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.elaborate import arithmetic
from certiform.verify.language.elaborate.functions import FUNCTIONS
from certiform.verify.language.elaborate.limits import Sizes
from certiform.verify.language.printing.layout import is_negated
from certiform.verify.language.spelling import canonical
from certiform.verify.language.sympy import nodes
from certiform.verify.language.sympy.exact import Indices, Reader, integers
from certiform.verify.language.text.tokens import MAX_EXPONENT

FLOAT_DIGITS = 15
"""A float keeps any decimal of this many digits. One that needs more was rounded."""

_PLAIN = [sympy.Symbol("x", **kind).assumptions0 for kind in ({}, {"real": True})]
_NO_MAPS: Mapping[str, str] = MappingProxyType({})
_SIGNS = {"positive": "gt", "negative": "lt", "zero": "eq", "nonnegative": "ge"}
_SIGNS |= {"nonpositive": "le", "nonzero": "ne"}


def formula_of(expression: object, fields: Mapping[str, str] = _NO_MAPS) -> Term:
    """The expression as sympy left it. `fields` has `grad` for a function, `image` for a map."""
    if isinstance(expression, bool):
        raise InputError(
            f"this is Python's {expression}, not a formula. "
            "Write Eq(a, b) for a == b, and Ne(a, b) for a != b."
        )
    if not isinstance(expression, sympy.Basic):
        raise InputError(f"this is a {type(expression).__name__}, not a formula.")
    try:
        term = _UsersReader(fields).read(expression)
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


def symbols_in(expression: sympy.Basic) -> set[sympy.Symbol]:
    """Its free symbols, and those in the sizes of its matrices."""
    sizes = (size for each in expression.atoms(sympy.MatrixSymbol) for size in each.shape)
    found = expression.free_symbols.union(*(size.free_symbols for size in sizes))
    labels = (each.label if isinstance(each, sympy.Idx) else each for each in found)
    return {each for each in labels if isinstance(each, sympy.Symbol)}


def names_in(expression: sympy.Basic) -> set[str]:
    """Of its symbols, functions and matrices."""
    named = expression.atoms(sympy.Symbol, AppliedUndef)
    return {
        *map(name_of, named),
        *(canonical(x.name) for x in expression.atoms(sympy.MatrixSymbol)),
    }


def name_of(symbol: sympy.Symbol | AppliedUndef) -> str:
    """The name of a symbol or a function, spelt as it is in a string."""
    name = canonical(symbol.name)
    return f"{name}_{symbol.dummy_index}" if symbol.is_Dummy else name


def _element(matrix: Term, *places: Term) -> Term:
    """sympy counts rows and columns from 0."""
    if any(map(is_negated, places)):
        raise InputError("an entry cannot count from the end. Write A[n - 1, 0] for A[-1, 0].")
    shifted = (number(x.value + 1) if x.op == "number" else add(x, ONE) for x in places)
    return Term("entry", matrix, *integers([*shifted], "the place of an entry"))


def _applied(field: str, name: str, *points: Term) -> Term:
    if field == "proj" or len(points) != 1 or points[0].shape[1:] != (ONE,):
        raise InputError(f'{name} takes one vector, such as MatrixSymbol("x", n, 1).')
    (point,) = points
    op = "value" if field == "grad" else field
    return Term(op, Term("map", point.shape[0], value=name), point)


class _UsersReader(Reader):
    """Also takes floats and assumptions, but none of our own nodes, and only so large a term."""

    builders: Mapping[type, Callable[..., Term]] = {
        **Reader.builders,
        **{getattr(sympy, name): FUNCTIONS[name].build for name in ("log", "sinh", "cosh", "tanh")},
        sympy.MatPow: arithmetic.power,
        sympy.Inverse: arithmetic.power,
        sympy.Eq: partial(arithmetic.compared, "eq"),
        sympy.Ne: partial(arithmetic.compared, "ne"),
        MatrixElement: _element,
    }

    def __init__(self, fields: Mapping[str, str] = _NO_MAPS) -> None:
        self._sizes, self._fields = Sizes(), fields

    def read(self, node: sympy.Basic, indices: Indices = ()) -> Term:
        if node.__module__ == nodes.__name__:
            raise InputError(f"{type(node).__name__} is not supported.")
        if isinstance(node, sympy.MatrixBase):
            raise InputError("a Matrix of entries is not supported. Use a MatrixSymbol.")
        if node.is_Float:
            return number(_decimal(node))
        return self._sizes.check(self._own(node, indices) or super().read(node, indices))

    def _own(self, node: sympy.Basic, indices: Indices) -> Term | None:
        """What the catalogue never has."""

        def whole(parts: Iterable[sympy.Basic], what: str) -> list[Term]:
            return integers([self.read(part, indices) for part in parts], what)

        match node:
            case sympy.MatrixSymbol():
                return Term("matrix", *whole(node.shape, "a size"), value=canonical(node.name))
            case sympy.Idx() if node.lower is None and node.upper is None:
                return self.read(node.label, indices)
            case sympy.Idx():
                raise InputError(f"state the range of {node} as a hypothesis, or in its Sum.")
            case sympy.Indexed():
                assumed = node.base.assumptions0, node.base.label.assumptions0
                if node.base.shape or any(each not in _PLAIN for each in assumed):
                    raise InputError(
                        f"{node.base} can have no shape, and no assumption but real=True."
                    )
                name = name_of(node.base.label)
                return Term("function", *whole(node.indices, "an index"), value=name)
            case AppliedUndef() if field := self._fields.get(name_of(node)):
                return _applied(field, name_of(node), *(self.read(x, indices) for x in node.args))
            case sympy.Derivative() if all(
                x.is_Symbol and n.is_Integer for x, n in node.variable_count
            ):
                term = self.read(node.expr, indices)
                for x in (self.read(each, indices) for each in node.variables):
                    term = Term("derivative", x, x, term)
                return term
        return None

    def variable(self, symbol: sympy.Symbol, indices: Indices) -> Term:
        name = name_of(symbol)
        if {name_of(index): index for index in indices}.get(name, symbol) != symbol:
            raise InputError(f"two different symbols are named {name}.")
        return variable(name, "integer" if symbol.is_integer or symbol in indices else "real")

    def function_name(self, call: AppliedUndef) -> str:
        if any(each.is_Matrix for each in call.args):
            raise InputError(
                f'{call.name} needs a class, as in variables={{"{call.name}": "smooth_convex(L)"}}.'
            )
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
