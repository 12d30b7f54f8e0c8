"""The notation that sympy lacks: quantifiers, sequences of matrices and matrix functions.

None of it evaluates anything. Indices count from 1, as in the papers.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import sympy
from sympy.core.symbol import Str

from certiform.verify.kernel.points import Listed as Listed
from certiform.verify.language.sympy.nodes import All as All
from certiform.verify.language.sympy.nodes import Completion as Completion
from certiform.verify.language.sympy.nodes import Diag as Diag
from certiform.verify.language.sympy.nodes import EntrySign as EntrySign
from certiform.verify.language.sympy.nodes import EntrySum as EntrySum
from certiform.verify.language.sympy.nodes import ForAll as ForAll
from certiform.verify.language.sympy.nodes import Held as Held
from certiform.verify.language.sympy.nodes import If as If
from certiform.verify.language.sympy.nodes import MaxNorm as MaxNorm
from certiform.verify.language.sympy.nodes import Member as Member
from certiform.verify.language.sympy.nodes import Moment as Moment
from certiform.verify.language.sympy.nodes import Norm2 as Norm2
from certiform.verify.language.sympy.nodes import NuclearNorm as NuclearNorm
from certiform.verify.language.sympy.nodes import OperatorNorm as OperatorNorm
from certiform.verify.language.sympy.nodes import Slope as Slope
from certiform.verify.language.sympy.nodes import Sorting as Sorting
from certiform.verify.language.sympy.nodes import SvdPower as SvdPower
from certiform.verify.language.sympy.nodes import Unit as Unit

Expr: TypeAlias = sympy.Expr
"""A sympy expression: a number or a matrix."""
Formula: TypeAlias = sympy.Basic
"""A sympy relation, or a formula built here."""


held: Callable[[Expr], Expr] = Held


def polar(matrix: Expr) -> Expr:
    """U·Vᵀ from the truncated SVD."""
    return SvdPower(matrix, 0)


def sequence_of_matrices(name: str, rows: Expr, columns: Expr) -> Callable[..., Expr]:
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
