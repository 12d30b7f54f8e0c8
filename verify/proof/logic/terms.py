"""Terms: immutable, well-sorted syntax trees that nothing simplifies.

Every term has a value at every point. An operation outside its domain (1/0, log 0, a fractional
power of a negative number) has the value 0, and mod(a, 0) is a; `domain` says where no such value
is used. A matrix with a size below 1 is empty. A derivative is the true one, or 0 where there is
none. So a term's value depends only on the values of its parts, never on how they are written.
"""

from collections.abc import Iterator
from fractions import Fraction
from hashlib import blake2b
from itertools import pairwise
from threading import RLock
from typing import Any, Literal
from weakref import WeakValueDictionary

Sort = Literal["real", "integer", "boolean", "matrix"]
Symbol = tuple[str, str]
"""A name, and its kind: real, integer, function or matrix."""

COMPARISONS = ("lt", "le", "eq", "ne", "ge", "gt")
BINDERS = ("sum", "forall", "diag", "derivative")
"""Their first argument is the variable that they bind, in their last argument only."""

_SIGNATURES = {
    # n: number, i: integer, r: real, b: boolean, m: matrix. x*: any number of x.
    **dict.fromkeys(("add", "mul", "min", "max"), "nnn*"),
    **dict.fromkeys(("pow", "mod", *COMPARISONS), "nn"),
    **dict.fromkeys(("exp", "log", "abs", "sign", "floor", "ceil"), "n"),
    **dict.fromkeys(("and", "or"), "b*"),
    **dict.fromkeys(("transpose", "trace", "norm2", "entry_sign"), "m"),
    **dict.fromkeys(("matrix_eq", "moment"), "mm"),
    **dict.fromkeys(("matrix_add", "matrix_mul"), "mmm*"),
    **dict.fromkeys(("zeros", "unit"), "ii"),
    "number": "",
    "variable": "",
    "function": "ii*",
    "ite": "bnn",
    "not": "b",
    "implies": "bb",
    "sum": "iiin",  # index, first, last, summand; 0 when last < first
    "forall": "ib",
    "derivative": "rnn",  # variable, point, expression
    "matrix": "iii*",  # rows, columns, indices
    "identity": "i",
    "diag": "iiin",  # index, rows, columns, entry
    "scale": "nm",
    "svd_power": "mn",  # U·Σ^e·Vᵀ from the truncated SVD; e = 0 is the polar factor
}
_ACCEPTS = {
    "n": ("real", "integer"),
    "i": ("integer",),
    "r": ("real",),
    "b": ("boolean",),
    "m": ("matrix",),
}


class MalformedError(ValueError):
    """A term, a substitution or a statement that has no meaning."""


class Term:
    """An operator applied to arguments. Each tree exists once, so equal terms are one object."""

    __slots__ = ("__weakref__", "args", "digest", "free", "height", "op", "shape", "sort", "value")

    op: str
    args: tuple["Term", ...]
    value: Any
    """A number's Fraction, a variable's (name, sort), a function's or a matrix's name."""
    sort: Sort
    shape: tuple["Term", ...]
    """A matrix's rows and columns."""
    free: frozenset[Symbol]
    height: int
    """How deep binders nest."""
    digest: bytes

    def __new__(cls, op: str, *args: "Term", value: Any = None) -> "Term":
        key = op, args, value.as_integer_ratio() if type(value) is Fraction else value
        with _LOCK:
            if (term := _EXISTING.get(key)) is None:
                term = object.__new__(Term)
                term._fill(op, args, value)
                _EXISTING[key] = term
        return term

    def _fill(self, op: str, args: tuple["Term", ...], value: Any) -> None:
        _check(op, args, value)
        shape = _shape(op, args)
        label = f"{value.numerator:x}/{value.denominator:x}" if op == "number" else ascii(value)
        content = f"{op} {label} ".encode() + b"".join(arg.digest for arg in args)
        for field, filling in (
            ("op", op),
            ("args", args),
            ("value", value),
            ("shape", shape),
            ("sort", "matrix" if shape else _sort(op, args, value)),
            ("free", _free(op, args, value)),
            ("height", max((arg.height for arg in args), default=0) + (op in BINDERS)),
            ("digest", blake2b(content, digest_size=20).digest()),
        ):
            object.__setattr__(self, field, filling)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("terms are immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (self.op, self.args, self.value)

    def __lt__(self, other: "Term") -> bool:
        """An arbitrary order that is the same in every run."""
        return self.digest < other.digest

    def __repr__(self) -> str:
        parts = [*([] if self.value is None else [str(self.value)]), *map(repr, self.args)]
        return f"{self.op}({', '.join(parts)})"

    @property
    def symbol(self) -> Symbol | None:
        """The symbol at the head of a variable, a function's value or a named matrix."""
        return _symbol(self.op, self.value)

    @property
    def indices(self) -> tuple["Term", ...]:
        """The integer arguments of a function, or of a sequence of matrices."""
        return self.args[2:] if self.op == "matrix" else self.args

    def with_args(self, *args: "Term") -> "Term":
        """The same operator on other arguments."""
        return self if args == self.args else Term(self.op, *args, value=self.value)

    def subterms(self) -> Iterator["Term"]:
        """Each distinct subterm once, parents first, those under binders included."""
        seen, stack = set(), [self]
        while stack:
            if (term := stack.pop()) not in seen:
                seen.add(term)
                yield term
                stack.extend(reversed(term.args))


_EXISTING: WeakValueDictionary[object, Term] = WeakValueDictionary()
_LOCK = RLock()


def _rebuild(op: str, args: tuple[Term, ...], value: Any) -> Term:
    return Term(op, *args, value=value)


def _check(op: str, args: tuple[Term, ...], value: Any) -> None:
    if (letters := _SIGNATURES.get(op)) is None:
        raise MalformedError(f"there is no operator {op!r}")
    if letters.endswith("*"):
        letters = letters[:-2].ljust(len(args), letters[-2])
    if len(letters) != len(args):
        raise MalformedError(f"{op} cannot take {len(args)} arguments")
    for letter, arg in zip(letters, args, strict=True):
        if type(arg) is not Term or arg.sort not in _ACCEPTS[letter]:
            raise MalformedError(f"{op} needs an argument that is {' or '.join(_ACCEPTS[letter])}")
    if op in BINDERS and args[0].op != "variable":
        raise MalformedError(f"{op} must bind a variable")
    if op == "variable":
        fits = type(value) is tuple and len(value) == 2 and value[1] in _ACCEPTS["n"]
        fits = fits and type(value[0]) is str
    else:
        fits = type(value) is {"number": Fraction, "function": str, "matrix": str}.get(
            op, type(None)
        )
    if not fits:
        raise MalformedError(f"{op} cannot have the value {value!r}")


def _shape(op: str, args: tuple[Term, ...]) -> tuple[Term, ...]:
    """The shape of a matrix, or (). Sizes that must agree must be written the same way."""
    match op:
        case "matrix" | "zeros":
            return args[:2]
        case "identity":
            return args[0], args[0]
        case "unit":
            return args[0], ONE
        case "diag":
            return args[1:3]
        case "transpose":
            return args[0].shape[::-1]
        case "scale":
            return args[1].shape
        case "svd_power" | "entry_sign":
            return args[0].shape
        case "matrix_add" | "matrix_eq":
            agree, shape = len({arg.shape for arg in args}) == 1, args[0].shape
        case "matrix_mul":
            agree = all(a.shape[1] == b.shape[0] for a, b in pairwise(args))
            shape = args[0].shape[0], args[-1].shape[1]
        case "moment":
            (rows, outcomes), (columns, others) = args[0].shape, args[1].shape
            agree, shape = outcomes == others, (rows, columns)
        case "trace":
            agree, shape = args[0].shape[0] == args[0].shape[1], ()
        case _:
            return ()
    if not agree:
        raise MalformedError(f"the shapes in {op} do not agree")
    return () if op == "matrix_eq" else shape


def _sort(op: str, args: tuple[Term, ...], value: Any) -> Sort:
    if op in (*COMPARISONS, "matrix_eq", "and", "or", "not", "implies", "forall"):
        return "boolean"
    match op:
        case "number":
            whole = value.denominator == 1
        case "variable":
            whole = value[1] == "integer"
        case "add" | "mul" | "min" | "max" | "abs" | "mod" | "ite":
            whole = all(arg.sort != "real" for arg in args)
        case "pow":
            whole = all(arg.sort == "integer" for arg in args)
            whole = whole and args[1].op == "number" and args[1].value >= 0
        case _:
            whole = op in ("sign", "floor", "ceil")
    return "integer" if whole else "real"


def _symbol(op: str, value: Any) -> Symbol | None:
    if op == "variable":
        return value[0], value[1]
    return (value, op) if op in ("function", "matrix") else None


def _free(op: str, args: tuple[Term, ...], value: Any) -> frozenset[Symbol]:
    if op in BINDERS:
        return (args[-1].free - args[0].free).union(*(arg.free for arg in args[1:-1]))
    own = _symbol(op, value)
    return frozenset([own] if own else []).union(*(arg.free for arg in args))


def number(value: int | Fraction) -> Term:
    return Term("number", value=Fraction(value))


def variable(name: str, sort: str = "real") -> Term:
    return Term("variable", value=(name, sort))


ZERO, ONE, MINUS_ONE = number(0), number(1), number(-1)
TRUE, FALSE = Term("and"), Term("or")


def add(*terms: Term) -> Term:
    return Term("add", *terms) if len(terms) > 1 else terms[0] if terms else ZERO


def mul(*terms: Term) -> Term:
    return Term("mul", *terms) if len(terms) > 1 else terms[0] if terms else ONE


def neg(term: Term) -> Term:
    return mul(MINUS_ONE, term)


def sub(left: Term, right: Term) -> Term:
    return add(left, neg(right))


def div(left: Term, right: Term) -> Term:
    return mul(left, Term("pow", right, MINUS_ONE))


def equal(left: Term, right: Term) -> Term:
    """An equation between numbers or between matrices."""
    return Term("matrix_eq" if left.shape else "eq", left, right)


def all_of(*formulas: Term) -> Term:
    """A flat conjunction without repeats."""
    return _join("and", formulas, FALSE)


def any_of(*formulas: Term) -> Term:
    """A flat disjunction without repeats."""
    return _join("or", formulas, TRUE)


def _join(op: str, formulas: tuple[Term, ...], decisive: Term) -> Term:
    parts = dict.fromkeys(part for f in formulas for part in (f.args if f.op == op else (f,)))
    if decisive in parts:
        return decisive
    return next(iter(parts)) if len(parts) == 1 else Term(op, *parts)


def conjuncts(formula: Term) -> tuple[Term, ...]:
    return formula.args if formula.op == "and" else (formula,)


def implies(condition: Term, consequence: Term) -> Term:
    if TRUE in (condition, consequence):
        return consequence
    return Term("implies", condition, consequence)


def between(first: Term, term: Term, last: Term) -> Term:
    return Term("and", Term("le", first, term), Term("le", term, last))


def for_each(index: Term, first: Term, last: Term, formula: Term) -> Term:
    """`formula` for every integer from `first` to `last`, bounds in which `index` is not free."""
    if index.free & (first.free | last.free):
        raise MalformedError("a range cannot depend on its own index")
    if formula == TRUE:
        return TRUE
    return Term("forall", index, Term("implies", between(first, index, last), formula))


def range_of(formula: Term) -> tuple[Term, Term, Term] | None:
    """The bounds and the body of a `forall` that `for_each` could have made."""
    index, body = formula.args
    if body.op != "implies" or [part.op for part in conjuncts(body.args[0])] != ["le", "le"]:
        return None
    (first, left), (right, last) = (part.args for part in body.args[0].args)
    if left == index == right and not index.free & (first.free | last.free):
        return first, last, body.args[1]
    return None
