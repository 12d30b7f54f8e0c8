"""From sympy to terms, node by node, with no simplification."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from certiform.theory import notation
from certiform.verify.kernel.building import FALSE, ONE, TRUE, add, eq, mul, number, variable
from certiform.verify.kernel.terms import MalformedError, Term

_OPERATORS = {
    sympy.Pow: "pow",
    sympy.exp: "exp",
    sympy.log: "log",
    sympy.Abs: "abs",
    sympy.sign: "sign",
    sympy.floor: "floor",
    sympy.ceiling: "ceil",
    sympy.Mod: "mod",
    sympy.Lt: "lt",
    sympy.Le: "le",
    sympy.Ne: "ne",
    sympy.Ge: "ge",
    sympy.Gt: "gt",
    sympy.Not: "not",
    sympy.Implies: "implies",
    sympy.Transpose: "transpose",
    sympy.Trace: "trace",
    sympy.Identity: "identity",
    sympy.ZeroMatrix: "zeros",
    notation.If: "implies",
    notation.ForAll: "forall",
    notation.Norm2: "norm2",
    notation.Slope: "derivative",
    notation.Diag: "diag",
    notation.Unit: "unit",
    notation.SvdPower: "svd_power",
    notation.EntrySign: "entry_sign",
    notation.Moment: "moment",
}
_UNORDERED = {sympy.Min: "min", sympy.Max: "max", sympy.And: "and", sympy.Or: "or"}
_PLAIN = [
    sympy.Symbol("x", **kind).assumptions0 for kind in ({}, {"real": True}, {"integer": True})
]
_CONSTANTS = {sympy.true: TRUE, sympy.false: FALSE, sympy.E: Term("exp", ONE)}


def from_sympy(expression: Any) -> Term:
    """The term for an expression. A symbol may be declared real or integer, and nothing more.

    The arguments of sums and products get an order of our own, the same for every sympy version.
    """
    if isinstance(expression, bool):
        return TRUE if expression else FALSE
    if isinstance(expression, int | Fraction):
        return number(expression)
    if not isinstance(expression, sympy.Basic):
        raise MalformedError(f"a {type(expression).__name__} is not a sympy expression")
    return _encode(expression)


@lru_cache(maxsize=50_000, typed=True)
def _encode(node: Any) -> Term:
    kind = type(node)
    if node.is_Rational:
        return number(Fraction(node.p, node.q))
    if node.is_Symbol and not node.is_Matrix and kind is not sympy.Dummy:
        if node.assumptions0 not in _PLAIN:
            raise MalformedError(f"state what is assumed of {node.name} as a hypothesis")
        return variable(node.name, "integer" if node.is_integer else "real")
    if node in _CONSTANTS:
        return _CONSTANTS[node]
    if kind in (sympy.MatrixSymbol, notation.Member):
        return Term("matrix", *map(_encode, node.args[1:]), value=node.args[0].name)
    if kind is sympy.Sum:
        term = _encode(node.function)
        for limits in node.limits:
            term = Term("sum", *map(_encode, limits), term)
        return term
    if kind is sympy.Piecewise and node.args[-1].cond is sympy.true:
        term = _encode(node.args[-1].expr)
        for piece in reversed(node.args[:-1]):
            term = Term("ite", _encode(piece.cond), _encode(piece.expr), term)
        return term
    if isinstance(node, AppliedUndef):
        if node.func not in (sympy.Function(node.name), sympy.Function(node.name, real=True)):
            raise MalformedError(f"state what is assumed of {node.name} as a hypothesis")
        return Term("function", *map(_encode, node.args), value=node.name)
    if kind in _OPERATORS:
        return Term(_OPERATORS[kind], *map(_encode, node.args))
    if kind in _UNORDERED:
        return Term(_UNORDERED[kind], *sorted(map(_encode, node.args), key=_simplest_first))
    if kind in _BUILDERS:
        return _BUILDERS[kind](*map(_encode, node.args))
    raise MalformedError(f"{kind.__name__} is not supported")


def is_negated(term: Term) -> bool:
    """Whether a term is written with a minus sign in front."""
    while term.op in ("mul", "scale"):
        term = term.args[0]
    return term.op == "number" and term.value < 0


def _simplest_first(term: Term) -> tuple[bool, int, str]:
    return term.op != "number", sum(1 for _ in term.subterms()), repr(term)


def _summands(terms: tuple[Term, ...]) -> list[Term]:
    """As people write them: t + 1, and 1 - x."""
    return sorted(terms, key=lambda t: (is_negated(t), t.op == "number", _simplest_first(t)))


def _product(*factors: Term) -> Term:
    scalars = sorted((factor for factor in factors if not factor.shape), key=_simplest_first)
    if not (matrices := [factor for factor in factors if factor.shape]):
        return mul(*scalars)
    matrix = matrices[0] if len(matrices) == 1 else Term("matrix_mul", *matrices)
    return Term("scale", mul(*scalars), matrix) if scalars else matrix


def _matrix_power(base: Term, exponent: Term) -> Term:
    if exponent.op != "number" or exponent.value not in range(1, 9):
        raise MalformedError("a matrix can only have a small positive whole power")
    return _product(*[base] * int(exponent.value))


_BUILDERS: dict[Any, Callable[..., Term]] = {
    sympy.Add: lambda *terms: add(*_summands(terms)),
    sympy.Mul: _product,
    sympy.MatAdd: lambda *terms: Term("matrix_add", *_summands(terms)),
    sympy.MatMul: _product,
    sympy.MatPow: _matrix_power,
    sympy.Eq: eq,
    sympy.UnevaluatedExpr: add,
    notation.Held: add,
    notation.All: lambda *parts: Term(
        "and", *(each for part in parts for each in (part.args if part.op == "and" else (part,)))
    ),
}
