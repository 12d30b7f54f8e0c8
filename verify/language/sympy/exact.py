"""The reader of sympy: from expressions to terms, node by node, with no simplification."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache, partial

import sympy
from sympy import Basic
from sympy.core.function import AppliedUndef

from certiform.verify.kernel import norms
from certiform.verify.kernel.building import (
    FALSE,
    ONE,
    PI,
    TRUE,
    add,
    eq,
    exp,
    mul,
    number,
    variable,
)
from certiform.verify.kernel.operators import OPERATORS
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.elaborate.functions import piecewise
from certiform.verify.language.printing.layout import is_negated, rational_text
from certiform.verify.language.sympy import nodes

Indices = tuple[Basic, ...]
"""Those of the sums around a node, the innermost last."""

_PLAIN = [
    sympy.Symbol("x", **kind).assumptions0 for kind in ({}, {"real": True}, {"integer": True})
]
_CONSTANTS = {sympy.true: TRUE, sympy.false: FALSE, sympy.E: exp(ONE), sympy.pi: PI}


def _spelling(term: Term) -> str:
    label = rational_text(term.value) if term.op == "number" else term.value
    parts = [] if label is None else [str(label)]
    return f"{term.op}({', '.join([*parts, *map(_spelling, term.args)])})"


def _simplest_first(terms: Iterable[Term]) -> list[Term]:
    """An order of our own, the same for every sympy version. Stored ledgers depend on it."""
    return sorted(terms, key=lambda t: (t.op != "number", len([*t.subterms()]), _spelling(t)))


def _unordered(op: str, *terms: Term) -> Term:
    return Term(op, *_simplest_first(terms))


def _summands(terms: Iterable[Term]) -> list[Term]:
    """As people write them: t + 1, and 1 - x."""
    return sorted(_simplest_first(terms), key=lambda t: (is_negated(t), t.op == "number"))


def _product(*factors: Term) -> Term:
    scalars = _simplest_first(factor for factor in factors if not factor.shape)
    if not (matrices := [factor for factor in factors if factor.shape]):
        return mul(*scalars)
    matrix = matrices[0] if len(matrices) == 1 else Term("matrix_mul", *matrices)
    return Term("scale", mul(*scalars), matrix) if scalars else matrix


def _matrix_power(base: Term, exponent: Term) -> Term:
    if exponent.op != "number" or exponent.value not in range(1, 9):
        raise MalformedError("a matrix can only have a small positive whole power")
    return _product(*[base] * int(exponent.value))


_BUILDERS: dict[type, Callable[..., Term]] = {
    **{
        getattr(sympy, each.sympy, None) or getattr(nodes, each.sympy): partial(
            _unordered if each.takes.endswith("*") else Term, op
        )
        for op, each in OPERATORS.items()
        if each.sympy
    },
    sympy.Add: lambda *terms: add(*_summands(terms)),
    sympy.Mul: _product,
    sympy.MatAdd: lambda *terms: Term("matrix_add", *_summands(terms)),
    sympy.MatMul: _product,
    sympy.MatPow: _matrix_power,
    sympy.Eq: eq,
    sympy.UnevaluatedExpr: add,
    nodes.Held: add,
    nodes.OperatorNorm: partial(norms.norm_in, norm=norms.OPERATOR),
    nodes.NuclearNorm: partial(norms.norm_in, norm=norms.NUCLEAR),
    nodes.MaxNorm: partial(norms.norm_in, norm=norms.MAX),
    nodes.EntrySum: partial(norms.norm_in, norm=norms.SUM),
    nodes.If: partial(Term, "implies"),
    nodes.All: lambda *parts: Term(
        "and", *(each for part in parts for each in (part.args if part.op == "and" else (part,)))
    ),
}


class Reader:
    """Reads exact expressions, whose symbols may be declared real or integer and nothing more."""

    builders: Mapping[type, Callable[..., Term]] = _BUILDERS

    def read(self, node: Basic, indices: Indices = ()) -> Term:
        def each_of(parts: Iterable[Basic]) -> list[Term]:
            return [self.read(part, indices) for part in parts]

        kind = type(node)
        if node.is_Rational:
            return number(Fraction(node.p, node.q))
        if isinstance(node, sympy.Symbol):
            return self.variable(node, indices)
        if node.is_Atom and node in _CONSTANTS:
            return _CONSTANTS[node]
        if kind in (sympy.MatrixSymbol, nodes.Member):
            name, *sizes = node.args
            return Term("matrix", *each_of(sizes), value=name.name)
        if isinstance(node, AppliedUndef):
            name = self.function_name(node)
            return Term("function", *integers(each_of(node.args), "an index"), value=name)
        if kind is sympy.Piecewise:
            return piecewise(*each_of(part for piece in node.args for part in piece.args))
        if kind in (sympy.Sum, sympy.Product):
            return self._fold(kind.__name__.lower(), node.function, node.limits, indices)
        if kind in self.builders:
            return self.builders[kind](*each_of(node.args))
        raise MalformedError(f"{node if node.is_Atom else kind.__name__} is not supported")

    def variable(self, symbol: sympy.Symbol, indices: Indices) -> Term:
        if symbol.is_Dummy:
            raise MalformedError("Dummy is not supported")
        if symbol.assumptions0 not in _PLAIN:
            raise MalformedError(f"state what is assumed of {symbol.name} as a hypothesis")
        return variable(symbol.name, "integer" if symbol.is_integer else "real")

    def function_name(self, call: AppliedUndef) -> str:
        if call.func not in (sympy.Function(call.name), sympy.Function(call.name, real=True)):
            raise MalformedError(f"state what is assumed of {call.name} as a hypothesis")
        return str(call.name)

    def _fold(self, op: str, each: Basic, limits: Iterable[sympy.Tuple], indices: Indices) -> Term:
        *inner, (index, first, last) = limits
        index = index.label if isinstance(index, sympy.Idx) else index
        ends = [first] if last == sympy.oo else [first, last]
        bounds = integers([self.read(end, indices) for end in ends], f"a bound of a {op}")
        inside = (*indices, index)
        body = self._fold(op, each, inner, inside) if inner else self.read(each, inside)
        op = f"matrix_{op}" if body.shape else op
        if last == sympy.oo and op != "sum":
            raise MalformedError("only a sum of numbers may go on to infinity")
        return Term("series" if last == sympy.oo else op, self.read(index, (index,)), *bounds, body)


def integers(terms: list[Term], what: str) -> list[Term]:
    if any(term.sort != "integer" for term in terms):
        raise MalformedError(f"{what} must be an integer. Make its symbols with integer=True")
    return terms


class _Remembering(Reader):
    """The catalogue's formulas share most of their parts."""

    def read(self, node: Basic, indices: Indices = ()) -> Term:
        return _remembered(node)


_remembered = lru_cache(maxsize=50_000, typed=True)(partial(Reader.read, _Remembering()))


def from_sympy(expression: object) -> Term:
    """The term for an exact expression whose symbols carry no assumption but real or integer."""
    if isinstance(expression, bool):
        return TRUE if expression else FALSE
    if isinstance(expression, int | Fraction):
        return number(expression)
    if not isinstance(expression, Basic):
        raise MalformedError(f"a {type(expression).__name__} is not a sympy expression")
    return _remembered(expression)
