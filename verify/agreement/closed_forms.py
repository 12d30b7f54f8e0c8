"""A formula of the theory in a user's hands: a sympy expression that is also a NumPy function."""

import inspect
import keyword
from collections.abc import Callable, Mapping
from functools import cached_property
from types import MappingProxyType

import numpy as np
import sympy
from numpy.typing import ArrayLike
from sympy.printing.latex import LatexPrinter

from certiform.theory.notation import Expr, Held
from certiform.theory.specgd.model import c, k, w
from certiform.verify.agreement.formulas import numeric
from certiform.verify.dynamics.run import Floats
from certiform.verify.errors import InputError
from certiform.verify.language.claims import Claim


class ClosedForm:
    """A sympy expression, which a call evaluates on NumPy arrays.

    >>> import sympy
    >>> from certiform.formulas import theorem3_minority_bound as bound
    >>> bound(p=0.2, eta=0.1, t=[1, 2, 3])
    array([0.1, 0.2, 0.3])
    >>> sympy.diff(bound.expr, bound.symbols["t"])
    5*eta*(1 - p)/4
    >>> bound.claim.id
    'specgd.thm3.minority'

    The arguments broadcast. A value is NaN where the formula is undefined. The hypotheses of
    `claim` are not checked.
    """

    def __init__(self, formula: Expr, claim: Claim, meaning: str, /, **arguments: Expr) -> None:
        """Each argument names a symbol of the formula, or a larger part of it such as p(m)."""
        self.claim = claim
        """The claim that it comes from, which says when it holds."""
        self.__doc__ = meaning
        self.__signature__ = inspect.Signature(
            [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in arguments]
        )
        self.symbols: Mapping[str, Expr] = MappingProxyType(
            {name: self._symbol(name, part) for name, part in arguments.items()}
        )
        """The symbols of `expr`, by the names of the arguments and in their order."""
        self._formula, self._parts = formula, arguments

    @cached_property
    def expr(self) -> Expr:
        """In plain sympy, with nothing of certiform's own in it."""
        named = {part: self.symbols[name] for name, part in self._parts.items()}
        return self._formula.xreplace(named).replace(Held, lambda inner: inner)

    def __call__(self, *values: ArrayLike, **named: ArrayLike) -> Floats:
        named = {f"{x}_" if keyword.iskeyword(x) else x: value for x, value in named.items()}
        try:
            given = self.__signature__.bind(*values, **named).arguments
        except TypeError as error:
            raise TypeError(f"The formula takes {self.__signature__}: {error}.") from None
        return self._evaluated({name: self._array(name, x) for name, x in given.items()})[()]

    def __repr__(self) -> str:
        return f"{self.__signature__} -> {self.expr}"

    def _sympy_(self) -> Expr:
        """So that sympy's functions take it for `expr`."""
        return self.expr

    def _latex(self, printer: LatexPrinter) -> str:
        return str(printer.doprint(self.expr))

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {sympy.latex(self.expr)}$"

    def _symbol(self, name: str, part: Expr) -> Expr:
        return part if part.is_Symbol else sympy.Symbol(name.removesuffix("_"), real=True)

    def _array(self, name: str, value: ArrayLike) -> Floats:
        try:
            given = np.asarray(value)
            if given.dtype.kind == "O":
                given = np.vectorize(float, otypes=[float])(given)
            array = given.astype(float, casting="same_kind")
        except (TypeError, ValueError, OverflowError):
            remedy = " For symbols, use .expr." if isinstance(value, sympy.Basic) else ""
            problem = f"{name} must be a real number or an array of them, not {value!r:.40}."
            raise InputError(problem + remedy) from None
        if self.symbols[name].is_integer and (between := array[np.floor(array) < array]).size:
            raise InputError(f"{name} must be a whole number, not {between.min()}.")
        return array

    @cached_property
    def _function(self) -> Callable[..., Floats]:
        return numeric(self._formula, *self._parts.values())

    def _evaluated(self, arrays: Mapping[str, Floats]) -> Floats:
        _check_shapes({name: array.shape for name, array in arrays.items()})
        return self._function(*arrays.values())


class OverClasses(ClosedForm):
    """A formula that sums over the classes, which lie along the last axis of its argument `w`.

    >>> from certiform.formulas import balanced_loss, class_loss
    >>> class_loss(w=[0.5, 0.0], v=1), float(balanced_loss(w=[0.5, 0.0], v=1))
    (array([0.5 , 1.25]), 0.875)

    Any other argument broadcasts against the axes before that one.
    """

    def _symbol(self, name: str, part: Expr) -> Expr:
        return part

    def _evaluated(self, arrays: Mapping[str, Floats]) -> Floats:
        entries = arrays["w"]
        if not entries.ndim or not entries.shape[-1]:
            raise InputError("w must have an entry for each class, along its last axis.")
        others = {name: array for name, array in arrays.items() if name != "w"}
        shapes = {name: array.shape for name, array in others.items()}
        _check_shapes({"w, without its last axis": entries.shape[:-1], **shapes})
        known = {self._parts[name]: array[..., None] for name, array in others.items()}
        known |= {w(c): entries, k: np.array(entries.shape[-1])}
        for total in self._formula.atoms(sympy.Sum):
            terms = numeric(total.function, *known)(*known.values())
            known[total] = terms.sum(axis=-1, keepdims=True)
        values = numeric(self._formula, *known)(*known.values())
        return values if c in self._formula.free_symbols else values[..., 0]


def _check_shapes(shapes: Mapping[str, tuple[int, ...]]) -> None:
    try:
        np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = "; ".join(f"{name}: {shape}" for name, shape in shapes.items() if shape)
        raise InputError(f"The shapes of the arguments do not broadcast: {listed}.") from None
