"""The sympy classes for what sympy lacks: quantifiers, sequences of matrices, matrix functions.

None of them evaluates anything. Indices count from 1.
"""

from typing import TypeAlias

import sympy

Shape: TypeAlias = tuple[sympy.Expr, ...]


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

    def __new__(cls, *args: sympy.Basic | int) -> "_Number":
        node: _Number = super().__new__(cls, *(sympy.sympify(arg, strict=True) for arg in args))
        return node


class Held(_Number):
    """Its argument, which sympy may neither merge with its neighbours nor compare."""


class Norm2(_Number):
    """The squared Frobenius norm of a matrix, or the squared length of a column."""


class OperatorNorm(_Number):
    """A matrix's largest singular value."""


class NuclearNorm(_Number):
    """The sum of its singular values."""


class MaxNorm(_Number):
    """The largest absolute value of an entry."""


class EntrySum(_Number):
    """The sum of the entries' absolute values."""


class Slope(_Number):
    """Slope(x, point, f): the derivative of f in x, at a point."""


class _Matrix(sympy.MatrixExpr):
    def doit(self, **hints: object) -> "_Matrix":
        return self

    @property
    def shape(self) -> Shape:
        return tuple(self.args[0].shape)


class Diag(_Matrix):
    """Diag(i, rows, columns, entry): zero but for `entry` at each place (i, i)."""

    @property
    def shape(self) -> Shape:
        return tuple(self.args[1:3])


class Unit(_Matrix):
    """Unit(size, i): the i-th standard basis column."""

    @property
    def shape(self) -> Shape:
        return self.args[0], sympy.S.One


class Member(_Matrix):
    """Member(name, rows, columns, t): one matrix of a sequence."""

    @property
    def shape(self) -> Shape:
        return tuple(self.args[1:3])


class SvdPower(_Matrix):
    """SvdPower(A, e) is U·Σ^e·Vᵀ, where U·Σ·Vᵀ is the truncated SVD of A.

    For a positive semidefinite A and e < 0 it is the pseudo-inverse root.
    """


class EntrySign(_Matrix):
    """The sign of each entry."""


class Completion(_Matrix):
    """An orthogonal matrix: Gram-Schmidt on the columns, and then on the standard basis."""

    @property
    def shape(self) -> Shape:
        return self.args[0].shape[0], self.args[0].shape[0]


class Sorting(_Matrix):
    """The permutation matrix P with which Pᵀ·A·P has A's diagonal from the largest down."""


class Moment(_Matrix):
    """Moment(a, b) is E[a·bᵀ].

    A random vector is a matrix with one column an outcome, weighted so that E[a·bᵀ] = a·bᵀ. Any
    finite family of vectors with second moments has such a form: factor its joint moment matrix.
    """

    @property
    def shape(self) -> Shape:
        return self.args[0].shape[0], self.args[1].shape[0]
