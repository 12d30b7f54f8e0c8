"""Terms: immutable, well-sorted syntax trees that nothing simplifies.

Every term has a value at every point. An operation outside its domain (1/0, log 0, a fractional
power of a negative number, the least of no numbers, a series that diverges) has the value 0, unless
the table of operators says otherwise, and mod(a, 0) is a; `domain` says where no such value is
used. A matrix with a size below 1 is empty. A derivative is the true one, or 0 where there is
none. So a term's value depends only on the values of its parts, never on how they are written.
"""

from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from hashlib import blake2b
from itertools import pairwise
from threading import RLock
from typing import Any, Literal
from weakref import WeakValueDictionary

from certiform.verify.kernel.operators import BINDERS, NAMED, OPAQUE, OPERATORS, OVER_VALUES

Sort = Literal["real", "integer", "boolean", "matrix", "map", "outcome", "source", "norm"]
Symbol = tuple[str, str]
"""A name, and its kind: real, integer, outcome, or one of the `NAMED` operators."""

_ACCEPTS = {
    "n": ("real", "integer"),
    "i": ("integer",),
    "r": ("real",),
    "b": ("boolean",),
    "m": ("matrix",),
    "f": ("map",),
    "N": ("norm",),
    "o": ("outcome",),
    "s": ("source",),
    "q": ("real", "integer", "matrix"),
    "u": ("real", "matrix"),
}


class MalformedError(ValueError):
    """A term, a substitution or a statement that has no meaning."""


class Term:
    """An operator applied to arguments. Each tree exists once, so equal terms are one object."""

    __slots__ = ("__weakref__", "args", "digest", "free", "height", "op", "shape", "sort", "value")

    op: str
    args: tuple["Term", ...]
    value: Any
    """A number's Fraction, a variable's (name, sort), or the name of a function, matrix or map."""
    sort: Sort
    shape: tuple["Term", ...]
    """A matrix's rows and columns."""
    free: frozenset[Symbol]
    height: int
    """How deep binders nest."""
    digest: bytes

    def __new__(cls, op: str, *args: "Term", value: Any = None) -> "Term":
        key = op, args, value.as_integer_ratio() if type(value) is Fraction else value
        if (term := _EXISTING.get(key)) is None:
            term = object.__new__(Term)
            term._fill(op, args, value)
            with _LOCK:
                term = _EXISTING.setdefault(key, term)
            _RECENT.append(term)
        return term

    def _fill(self, op: str, args: tuple["Term", ...], value: Any) -> None:
        _check(op, args, value)
        label = f"{value.numerator:x}/{value.denominator:x}" if op == "number" else ascii(value)
        content = f"{op} {label} ".encode() + b"".join(arg.digest for arg in args)
        for field, filling in (
            ("op", op),
            ("args", args),
            ("value", value),
            ("shape", _shape(op, args)),
            ("sort", _sort(op, args, value)),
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
        """The symbol at the head of a variable, a function's value, a named matrix or a map."""
        return _symbol(self.op, self.value)

    @property
    def indices(self) -> tuple["Term", ...]:
        """The integer arguments of a named term, after its outcome if it is random."""
        return self.args[len(self.sizes) :]

    @property
    def sizes(self) -> tuple["Term", ...]:
        """The shape of a named matrix, or of a map's points. One size alone is a dimension."""
        return self.args[: 2 if self.op in ("matrix", "map") else 0]

    @property
    def point_shape(self) -> tuple["Term", ...]:
        """Of the points at which a map is taken."""
        return (*self.sizes, Term("number", value=Fraction(1)))[:2]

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
_RECENT = deque[Term](maxlen=50_000)
"""Kept alive, since many terms are made again soon after their last use."""


def _rebuild(op: str, args: tuple[Term, ...], value: Any) -> Term:
    return Term(op, *args, value=value)


def _check(op: str, args: tuple[Term, ...], value: Any) -> None:
    if op not in OPERATORS:
        raise MalformedError(f"there is no operator {op!r}")
    letters = OPERATORS[op].takes
    if letters.endswith("*"):
        letters = letters[:-2].ljust(len(args), letters[-2])
    if len(letters) != len(args):
        raise MalformedError(f"{op} cannot take {len(args)} arguments")
    first_index = {"function": 0, "matrix": 2}.get(op, len(args))
    if first_index < len(args) and getattr(args[first_index], "sort", "") == "outcome":
        letters = f"{letters[:first_index]}o{letters[first_index + 1 :]}"
    for letter, arg in zip(letters, args, strict=True):
        if type(arg) is not Term or arg.sort not in _ACCEPTS[letter]:
            raise MalformedError(f"{op} needs an argument that is {' or '.join(_ACCEPTS[letter])}")
    if op in OVER_VALUES and args[0].op == "matrix" and not args[0].indices:
        _check_occurrences(args[0], args[1])
    elif op in BINDERS and args[0].op != "variable":
        raise MalformedError(f"{op} must bind a variable")
    if letters.startswith(("o", "s")):
        _check_measurable(op, args)
    if op == "variable":
        fits = type(value) is tuple and len(value) == 2 and value[1] in (*_ACCEPTS["n"], "outcome")
        fits = fits and type(value[0]) is str
    else:
        is_named = op in NAMED or op in OPAQUE
        fits = type(value) is (str if is_named else Fraction if op == "number" else type(None))
    if not fits:
        raise MalformedError(f"{op} cannot have the value {value!r}")


def _check_measurable(op: str, args: tuple[Term, ...]) -> None:
    if op in BINDERS:
        outcome, body = args
        if any(outcome.free <= size.free for size in body.shape):
            raise MalformedError("the size of a random matrix cannot be random")
        for part in body.subterms():
            is_uncountable = part.op in BINDERS and part.args[0].sort not in ("integer", "outcome")
            if is_uncountable and outcome.free <= part.free:
                raise MalformedError(
                    'nothing random may stand under a "for all", an inf, an argmin or a derivative '
                    "over real values inside a mean, since that may not be measurable"
                )
    elif args[0].op == "past" and op != "independent":
        raise MalformedError(f"{op} needs a random variable, not the past")
    elif op == "conditional" and any(kind == "outcome" for _, kind in args[0].free):
        # Its versions are chosen one by one, so they need not be measurable in that outcome.
        raise MalformedError("a conditional mean cannot hold another outcome fixed")


def _check_occurrences(bound: Term, body: Term) -> None:
    """A bound matrix has one shape throughout: it is written one way, and no size is captured."""
    sizes = bound.free - {bound.symbol}
    for term in (each for each in body.subterms() if bound.symbol in each.free):
        is_capturing = term.op in BINDERS and term.args[0].symbol in sizes
        if is_capturing or (term.symbol == bound.symbol and term != bound):
            raise MalformedError(f"the bound name {bound.value} is used with two meanings")


def _shape(op: str, args: tuple[Term, ...]) -> tuple[Term, ...]:
    """The shape of a matrix, or (). Sizes that must agree must be written the same way."""
    match op:
        case "matrix" | "zeros" | "opaque_matrix":
            return args[:2]
        case "identity":
            return args[0], args[0]
        case "unit":
            return args[0], Term("number", value=Fraction(1))
        case "diag":
            return args[1:3]
        case "transpose":
            return args[0].shape[::-1]
        case "scale":
            return args[1].shape
        case "svd_power" | "entry_sign" | "argmin" | "steepest":
            return args[0].shape
        case "completion":
            return args[0].shape[0], args[0].shape[0]
        case "sorting" | "inverse" | "matrix_power" | "matrix_root":
            agree, shape = args[0].shape[0] == args[0].shape[1], args[0].shape
        case "matrix_sum" | "matrix_product":
            shape = args[3].shape
            agree = not any(args[0].free <= size.free for size in shape)
            agree = agree and (op == "matrix_sum" or shape[0] == shape[1])
        case "value" | "grad" | "prox" | "image" | "proj" | "inside":
            shape = args[-1].shape
            agree = shape == args[0].point_shape
        case "matrix_add" | "matrix_eq" | "dot":
            agree, shape = len({arg.shape for arg in args}) == 1, args[0].shape
        case "matrix_mul":
            agree = all(a.shape[1] == b.shape[0] for a, b in pairwise(args))
            shape = args[0].shape[0], args[-1].shape[1]
        case "moment":
            (rows, outcomes), (columns, others) = args[0].shape, args[1].shape
            agree, shape = outcomes == others, (rows, columns)
        case "mean" | "conditional":
            return args[0].args[1].shape
        case "gaussian":
            size = args[0].args[1].shape[:1]
            column = (*size, Term("number", value=Fraction(1))) if size else ()
            agree, shape = args[0].args[1].shape == args[1].shape == column, ()
            agree = agree and args[2].shape == size * 2
        case "weighted_norm":
            agree, shape = args[1].shape == args[0].shape[:1] * 2, ()
        case "trace" | "psd" | "pd" | "eig":
            agree, shape = args[0].shape[0] == args[0].shape[1], ()
        case _:
            return ()
    if not agree:
        raise MalformedError(f"the shapes in {op} do not agree")
    return shape if OPERATORS[op].gives == "matrix" else ()


def _sort(op: str, args: tuple[Term, ...], value: Any) -> Sort:
    if (gives := OPERATORS[op].gives) == "mean":
        return "matrix" if args[0].args[1].shape else "real"
    if gives != "alike":
        return gives
    whole = all(arg.sort != "real" for arg in args)
    match op:
        case "argmin":
            return args[0].sort
        case "number":
            whole = value.denominator == 1
        case "variable" if value[1] == "outcome":
            return "outcome"
        case "variable":
            whole = value[1] == "integer"
        case "pow":
            whole = whole and args[1].op == "number" and args[1].value >= 0
    return "integer" if whole else "real"


def _symbol(op: str, value: Any) -> Symbol | None:
    if op == "variable":
        return value[0], value[1]
    return (value, op) if op in NAMED else None


def _free(op: str, args: tuple[Term, ...], value: Any) -> frozenset[Symbol]:
    if op in BINDERS:
        outside = *args[0].sizes, *args[1:-1]
        return (args[-1].free - {args[0].symbol}).union(*(arg.free for arg in outside))
    own = _symbol(op, value)
    return frozenset([own] if own else []).union(*(arg.free for arg in args))
