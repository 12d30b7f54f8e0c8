"""The notation that sympy lacks: quantifiers, sequences of matrices and matrix functions.

None of these classes evaluates anything. Indices count from 1, as in the papers.
"""

from typing import Any

import sympy
from sympy.core.symbol import Str

Expr = Any
"""A sympy expression: a number or a matrix."""
Formula = Any
"""A sympy relation, or a formula built here."""


class All(sympy.Basic):
    """A conjunction that keeps its order."""


class If(sympy.Basic):
    """If(condition, consequence)."""


class ForAll(sympy.Basic):
    """ForAll(integer variable, formula)."""


class _Number(sympy.Expr):
    is_commutative = True
    is_real = True
    is_number = False

    def __new__(cls, *args: Expr) -> Any:
        return super().__new__(cls, *(sympy.sympify(arg, strict=True) for arg in args))


class Held(_Number):
    """Its argument, which sympy may neither merge with its neighbours nor compare."""


class Norm2(_Number):
    """The squared Frobenius norm of a matrix, or the squared length of a column."""


class Slope(_Number):
    """Slope(x, point, f): the derivative of f in x, at a point."""


class _Matrix(sympy.MatrixExpr):
    def doit(self, **hints: object) -> "_Matrix":
        return self

    @property
    def shape(self) -> Any:
        return self.args[0].shape


class Diag(_Matrix):
    """Diag(i, rows, columns, entry): zero but for `entry` at each place (i, i)."""

    @property
    def shape(self) -> Any:
        return self.args[1:3]


class Unit(_Matrix):
    """Unit(size, i): the i-th standard basis column."""

    @property
    def shape(self) -> Any:
        return self.args[0], sympy.S.One


class Member(_Matrix):
    """Member(name, rows, columns, t): one matrix of a sequence."""

    @property
    def shape(self) -> Any:
        return self.args[1:3]


class SvdPower(_Matrix):
    """SvdPower(A, e) is U·Σ^e·Vᵀ, where U·Σ·Vᵀ is the truncated SVD of A.

    For a positive semidefinite A and e < 0 it is the pseudo-inverse root.
    """


class EntrySign(_Matrix):
    """The sign of each entry."""


class Moment(_Matrix):
    """Moment(a, b) is E[a·bᵀ].

    A random vector is a matrix with one column an outcome, weighted so that E[a·bᵀ] = a·bᵀ. Any
    finite family of vectors with second moments has such a form: factor its joint moment matrix.
    """

    @property
    def shape(self) -> Any:
        return self.args[0].shape[0], self.args[1].shape[0]


held = Held


def polar(matrix: Expr) -> Expr:
    """U·Vᵀ from the truncated SVD."""
    return SvdPower(matrix, 0)


def sequence_of_matrices(name: str, rows: Expr, columns: Expr) -> Any:
    """A function from indices to a matrix."""
    return lambda *indices: Member(Str(name), rows, columns, *indices)


def reals(names: str) -> Any:
    return sympy.symbols(names, real=True)


def integers(names: str) -> Any:
    return sympy.symbols(names, integer=True)


def functions(names: str) -> Any:
    """Real functions of integers."""
    return sympy.symbols(names, cls=sympy.Function, real=True)


def eq(left: Expr, right: Expr) -> Formula:
    return sympy.Eq(left, right, evaluate=False)


def ne(left: Expr, right: Expr) -> Formula:
    return sympy.Ne(left, right, evaluate=False)


def both(*formulas: Formula) -> Formula:
    return formulas[0] if len(formulas) == 1 else All(*formulas)


def given(condition: Formula | tuple[Formula, ...], *consequences: Formula) -> Formula:
    """The consequences, if the condition (or each of a tuple of them) holds."""
    conditions = condition if isinstance(condition, tuple) else (condition,)
    return If(both(*conditions), both(*consequences))


def within(first: Expr, value: Expr, last: Expr) -> Formula:
    return All(sympy.Le(first, value, evaluate=False), sympy.Le(value, last, evaluate=False))


def each(span: tuple[Expr, Expr, Expr], *formulas: Formula) -> Formula:
    """The formulas for every index in `span`, which is (index, first, last) as in a Sum."""
    index, first, last = span
    return ForAll(index, given(within(first, index, last), *formulas))


def always(index: Expr, *formulas: Formula, start: Expr = 0) -> Formula:
    """The formulas for every integer from `start` on."""
    return ForAll(index, given(sympy.Ge(index, start, evaluate=False), *formulas))
