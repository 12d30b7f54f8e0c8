"""When two terms are one formula to a reader: the same values, and defined at the same points.

They may differ in the names of bound variables, in how sums, products and connectives are ordered
and grouped, in how constants and fractions are written, and in taking a 1 × 1 matrix for a number.
Nothing is expanded and nothing cancels, so x/x is not 1, and 0*log(x) is not 0.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from certiform.verify.kernel.building import ONE
from certiform.verify.kernel.names import appearance
from certiform.verify.kernel.operators import BINDERS, OVER_VALUES
from certiform.verify.kernel.terms import Symbol, Term

_Bag = frozenset[tuple[Any, int]]
_Scope = frozenset[tuple[Symbol | None, int]]
"""Each bound variable, with the height of its binder, which stands for its name."""
_MIRRORED = {"ge": "le", "gt": "lt"}
_TRUE = "and", frozenset[Any]()


class _Matrix(NamedTuple):
    key: Hashable
    is_row: bool
    is_column: bool


class _Product(NamedTuple):
    """The form of every number and matrix."""

    coefficient: Fraction = Fraction(1)
    numbers: _Bag = frozenset()
    matrices: tuple[_Matrix, ...] = ()


_TWO, _HALF = _Product(Fraction(2)), _Product(Fraction(1, 2))


class Forms:
    """Gives equal forms to terms that are one formula. `names` respells free names first."""

    def __init__(self, names: Mapping[str, str] | None = None) -> None:
        self._names = {appearance(old): new for old, new in (names or {}).items()}
        self._known: dict[tuple[Term, _Scope], Any] = {}

    def of(self, term: Term, scope: _Scope = frozenset()) -> Any:
        scope = frozenset(each for each in scope if each[0] in term.free) if scope else scope
        if (term, scope) not in self._known:
            self._known[term, scope] = self._form(term, scope)
        return self._known[term, scope]

    def conjuncts(self, formulas: Iterable[Term]) -> set[Any]:
        return {part for each in formulas for part in _joined("and", self.of(each))}

    def _form(self, term: Term, scope: _Scope) -> Any:
        op = term.op
        if op == "number":
            return _Product(term.value)
        if op == "moment":
            return self.of(Term("matrix_mul", term.args[0], Term("transpose", term.args[1])), scope)
        if op in BINDERS:
            bound, *ends, body = term.args
            inner = frozenset({**dict(scope), bound.symbol: term.height}.items())
            parts = [*(self.of(end, scope) for end in ends), self.of(body, inner)]
            if op in OVER_VALUES:
                parts += [bound.sort, *(self.of(size, scope) for size in bound.shape)]
            if op == "forall" and parts == [_TRUE]:
                return _TRUE
            return _atom(term, op.removeprefix("matrix_"), *parts)
        parts = [self.of(arg, scope) for arg in term.args]
        is_single = term.shape == (ONE, ONE)
        match op:
            case "variable" | "matrix" if term.symbol in dict(scope):
                return _atom(term, "bound", dict(scope)[term.symbol])
            case "map" if term.args[1:] == (ONE,):
                return self.of(term.with_args(term.args[0]), scope)
            case _ if term.symbol:
                name = appearance(term.symbol[0])
                name = appearance(self._names.get(name, name))
                return _atom(term, "name", name, term.symbol[1], *parts)
            case "add" | "matrix_add":
                return _sum(term, parts)
            case "mul" | "scale" | "matrix_mul":
                return _product(parts)
            case "pow":
                return _power(*parts)
            case "trace" if term.args[0].shape[0] == ONE:
                return parts[0]
            case "abs":
                return _length(parts[0])
            case "norm2":
                return _power(_length(parts[0]), _TWO)
            case "zeros" | "identity" if is_single:
                return _Product(Fraction(op == "identity"))
            case "and" | "or":
                joined = frozenset(each for part in parts for each in _joined(op, part))
                return next(iter(joined)) if len(joined) == 1 else (op, joined)
            case "implies" if parts[1] == _TRUE:
                return _TRUE
            case "ge" | "gt":
                return _MIRRORED[op], *parts[::-1]
            case "ne":
                return "not", ("eq", *parts)
        return _atom(term, "eq" if op == "matrix_eq" else op, *parts)


def _atom(term: Term, *key: Hashable) -> Any:
    if term.sort in ("boolean", "map", "norm"):
        return key
    if term.shape in ((), (ONE, ONE)):
        return _number(key)
    return _Product(matrices=(_Matrix(key, term.shape[0] == ONE, term.shape[1] == ONE),))


def _number(key: Hashable) -> _Product:
    return _Product(numbers=frozenset([(key, 1)]))


def _key(form: _Product) -> Any:
    """Of the one atom that it is, or else an empty operator's."""
    keys = [*Counter(dict(form.numbers)).elements(), *(each.key for each in form.matrices)]
    return keys[0] if form.coefficient == 1 and len(keys) == 1 else ("",)


def _joined(op: str, formula: Any) -> Iterable[Any]:
    return formula[1] if formula[0] == op else [formula]


def _sum(term: Term, parts: Iterable[_Product]) -> Any:
    constant, summands = Fraction(0), Counter[_Product]()
    for part in parts:
        if _key(part)[0] == "+":
            constant += _key(part)[1]
            summands.update(dict(_key(part)[2]))
        elif part.numbers or part.matrices:
            summands[part] += 1
        else:
            constant += part.coefficient
    if not summands:
        return _Product(constant)
    if not constant and summands.total() == 1:
        return next(iter(summands))
    return _atom(term, "+", constant, frozenset(summands.items()))


def _product(parts: Iterable[_Product]) -> _Product:
    """A run from a row to a column, such as uᵀ·A·v, is a number."""
    coefficient, numbers, matrices = Fraction(1), Counter[Hashable](), list[_Matrix]()
    for part in parts:
        coefficient *= part.coefficient
        numbers.update(dict(part.numbers))
        for matrix in part.matrices:
            matrices.append(matrix)
            rows = [at for at, each in enumerate(matrices) if each.is_row]
            if matrix.is_column and rows:
                numbers["run", *matrices[rows[-1] :]] += 1
                del matrices[rows[-1] :]
    return _Product(coefficient, frozenset(numbers.items()), tuple(matrices))


def _power(base: _Product, exponent: _Product) -> _Product:
    if exponent == _Product():
        return base
    if not exponent.numbers and exponent.coefficient < 0:
        below = _power(base, _Product(-exponent.coefficient))
        inverses = _Product(numbers=frozenset((("1/", key), n) for key, n in below.numbers))
        scale = _Product(1 / below.coefficient) if below.coefficient else _number(("1/", 0))
        return _product([scale, inverses])
    match _key(base):
        case "^", root, square if (_key(root)[0], square, exponent) == ("|", _TWO, _HALF):
            return _product([root])
    return _number(("^", base, exponent))


def _length(form: _Product) -> _Product:
    """The absolute value of a number, or the norm of a matrix."""
    return form if _key(form)[0] == "|" else _number(("|", form))
