"""The value of a term at a point, in exact or ball arithmetic, as written."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from fractions import Fraction
from itertools import chain
from operator import sub
from typing import Any

from flint import arb, ctx

from certiform.verify.kernel import matrices, numbers, spectra
from certiform.verify.kernel.building import joined, range_of, stated, variable
from certiform.verify.kernel.calculus import exists, expand_derivative
from certiform.verify.kernel.formulas import Formula
from certiform.verify.kernel.kinds import membership
from certiform.verify.kernel.matrices import Matrix, is_matrix
from certiform.verify.kernel.members import Affine, Member
from certiform.verify.kernel.numbers import Number, UndefinedError, UnknownError, exact, whole
from certiform.verify.kernel.operators import EXTREMA, FOLDS, OPERATORS, SIGNS
from certiform.verify.kernel.points import INDEX, Listed
from certiform.verify.kernel.points import Point as Point
from certiform.verify.kernel.points import Value as Value
from certiform.verify.kernel.quadratics import Space
from certiform.verify.kernel.statement import Recurrence
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Symbol, Term

Scope = Mapping[Symbol | None, Any]
"""The number, or the matrix, that each bound variable stands for."""

PRECISIONS = (128, 1024, 8192)
MAX_OPERATIONS = 400_000
MAX_SIZE = 200
_STAND_INS = variable("x", "integer"), variable("y", "integer")
"""For arguments whose values are known. Any operator on numbers takes integers."""


class Truth(Enum):
    TRUE = "true"
    FALSE = "false"
    UNDEFINED = "undefined"
    UNKNOWN = "unknown"

    def __invert__(self) -> "Truth":
        return {Truth.TRUE: Truth.FALSE, Truth.FALSE: Truth.TRUE}.get(self, self)


class Evaluator:
    """Evaluates at Arb's current precision. A variable in `scope` may be a wide ball."""

    def __init__(self, point: Point, recurrences: Iterable[Recurrence] = ()) -> None:
        self.undefined: tuple[Term, str] | None = None
        """The last operation that was outside its domain, and why."""
        self._point = point
        self._recurrences = {r.head.symbol: r for r in recurrences}
        self._sequences: dict[tuple[Symbol | None, tuple[int, ...]], list[Any]] = {}
        self._members: dict[tuple[object, ...], Member] = {}
        self._operations = 0

    def truth(self, formula: Term, scope: Scope | None = None) -> Truth:
        """Kleene's logic, with `UNKNOWN` for what the arithmetic cannot settle."""
        args, scope = formula.args, scope or {}
        try:
            match formula.op:
                case "and":
                    return _all(self.truth(arg, scope) for arg in args)
                case "or":
                    return ~_all(~self.truth(arg, scope) for arg in args)
                case "not":
                    return ~self.truth(args[0], scope)
                case "implies":
                    return self.truth(Term("or", Term("not", args[0]), args[1]), scope)
                case "forall" if member := membership(formula):
                    indices = ({args[0].symbol: exact(at)} for at in self._family(member))
                    return _all(self.truth(member, {**scope, **each}) for each in indices)
                case "every":
                    return self._every((), formula, scope)
                case "forall":
                    if (found := range_of(formula)) is None:
                        return Truth.UNKNOWN
                    scopes = self._scopes(args[0], found[0], found[1], scope)
                    return _all(self.truth(found[2], each) for each in scopes)
                case op if op not in (*SIGNS, "matrix_eq"):
                    return Truth.TRUE if self._value(formula, scope) else Truth.FALSE
            left, right = self.value(args[0], scope), self.value(args[1], scope)
            if formula.op == "matrix_eq":
                differences = matrices.entrywise(sub, left, right)
                return _all(_compare("eq", entry) for row in differences for entry in row)
            return _compare(formula.op, left - right)
        except UndefinedError:
            # An undefined range says nothing about a body that may hold for every integer.
            return Truth.UNKNOWN if formula.op in ("forall", "every") else Truth.UNDEFINED
        except UnknownError:
            return Truth.UNKNOWN

    def value(self, term: Term, scope: Scope | None = None) -> Any:
        """A `Number` or a `Matrix`. Raises `UndefinedError` or `UnknownError`."""
        self._spend(1)
        result = self._value(term, scope or {})
        return result if term.sort in ("matrix", "map", "norm") else numbers.bounded(result)

    def _value(self, term: Term, scope: Scope) -> Any:
        args = term.args
        match term.op:
            case "number":
                return exact(term.value)
            case _ if term.sort in ("outcome", "source") or term.op == "random_integer":
                raise UnknownError("a random term cannot be evaluated")
            case "variable" | "matrix" if term.symbol in scope:
                return scope[term.symbol]
            case "variable" | "function" | "matrix":
                return self._named(term, scope)
            case "ite":
                return self.value(args[1] if self._decide(args[0], scope) else args[2], scope)
            case "map":
                return self._member(term, scope)
            case "named_norm":
                given = self._point.get(term.value)
                if not isinstance(given, Term) or given.sort != "norm" or given.free:
                    raise UnknownError(f"{term.value} needs a norm, such as oo")
                return self.value(given)
            case op if op in FOLDS:
                return self._folded(term, scope)
            case op if op in EXTREMA:
                try:
                    return self._space(args[:1], scope).extremum(op, args[1])
                except UndefinedError as error:
                    self.undefined = term, str(error)
                    raise
            case "opaque" | "opaque_matrix":
                raise UnknownError("an opaque term has no value")
            case "series" | "converges":
                raise UnknownError("an infinite sum cannot be evaluated")
            case "derivative":
                x, at, body = args
                self.value(at, scope)
                self.value(substitute(body, {x: at}), scope)
                if self.truth(exists(term), scope) is not Truth.TRUE:
                    raise UnknownError("a derivative may not exist")
                try:
                    return self.value(expand_derivative(term), scope)
                except UndefinedError as error:
                    raise UnknownError("a formal derivative has no value") from error
            case "zeros" | "identity" | "diag":
                return self._diagonal(term, scope)
        values = [self.value(arg, scope) for arg in args]
        try:
            return self._applied(term, values, scope)
        except UndefinedError as error:
            self.undefined = term, str(error)
            raise

    def _every(self, bound: tuple[Term, ...], body: Term, scope: Scope) -> Truth:
        """Of a formula at all values of these variables. It may be `UNKNOWN` where undefined."""
        args, symbols = body.args, {each.symbol for each in bound}
        if body.op == "every" and args[0].symbol not in symbols:
            return self._every((*bound, args[0]), args[1], scope)
        if body.op == "and":
            return _all(self._every(bound, arg, scope) for arg in args)
        if symbols.isdisjoint(body.free):
            return self.truth(body, scope)
        space = self._space(bound, scope)
        with suppress(UndefinedError, UnknownError):
            if body.op in (*SIGNS, "matrix_eq"):
                return Truth.TRUE if space.always(body) else Truth.FALSE
        if body.op == "implies" and self._every(bound, args[1], scope) is Truth.TRUE:
            return Truth.TRUE
        tried = [*space.probes()]
        with suppress(UndefinedError, UnknownError):
            tried.insert(0, {each.symbol: self._named(each, scope) for each in bound})
        fails = any(self.truth(body, {**scope, **values}) is Truth.FALSE for values in tried)
        return Truth.FALSE if fails else Truth.UNKNOWN

    def _space(self, bound: Sequence[Term], scope: Scope) -> Space:
        def is_affine(head: Term) -> bool:
            given = self._point.get(head.value)
            members = [*given.values, given.rest] if isinstance(given, Listed) else [given]
            return all(isinstance(each, Affine) for each in members)

        shapes = {each.symbol: self._shape(each, scope) if each.shape else () for each in bound}
        return Space(shapes, lambda term, values: self.value(term, {**scope, **values}), is_affine)

    def _family(self, member: Term) -> range:
        """Indices at which a family takes each of its members."""
        given = self._point.get(member.args[0].value)
        start, count = (given.start, len(given.values)) if isinstance(given, Listed) else (0, 0)
        return range(start, start + count + 1)

    def _folded(self, term: Term, scope: Scope) -> Any:
        index, first, last, body = term.args
        if values := [self.value(body, each) for each in self._scopes(index, first, last, scope)]:
            op = OPERATORS[term.op].folds
            return (OPERATORS[op].value or matrices.OPERATIONS[op])(*values)
        if term.op in ("range_min", "range_max"):
            self.undefined = term, "an extreme over an empty range"
            raise UndefinedError(self.undefined[1])
        return self.value(joined(term, ()), scope)

    def _applied(self, term: Term, values: list[Any], scope: Scope) -> object:
        operator = OPERATORS[term.op]
        if term.op in spectra.OPERATIONS:
            return spectra.OPERATIONS[term.op](*values)
        if term.op == "smooth_in":
            values = [*values, self._shape(Term("zeros", *term.args[0].point_shape), scope)]
        if operator.takes.startswith("f"):
            member, *arguments = values
            if operator.takes.endswith("m"):
                arguments[-1] = tuple((entry,) for entry in chain(*arguments[-1]))
            answer = member.ask(term.op, arguments, self.value)
            return matrices.reshaped(answer, len(values[-1][0])) if term.shape else answer
        if operator.domain is not None:
            standing_in = _STAND_INS[: len(values)]
            condition = stated(operator.domain, Term(term.op, *standing_in))
            known = {each.symbol: value for each, value in zip(standing_in, values, strict=True)}
            if not self._decide(condition, known):
                raise UndefinedError(operator.outside)
        if operator.arb:
            [x] = values
            for at, rational in operator.exact.items():
                if numbers.signs(x - at) == {0}:
                    return exact(rational)
            return getattr(arb(x), operator.arb)()
        if term.op == "unit":
            return matrices.sparse(*self._shape(term, scope), {(whole(values[1]), 1): exact(1)})
        return (operator.value or matrices.OPERATIONS[term.op])(*values)

    def _decide(self, condition: Term, scope: Scope) -> bool:
        truth = self.truth(condition, scope)
        if truth is Truth.UNDEFINED:
            raise UndefinedError("a condition is undefined")
        if truth is Truth.UNKNOWN:
            raise UnknownError("a condition is not certain")
        return truth is Truth.TRUE

    def _scopes(self, index: Term, first: Term, last: Term, scope: Scope) -> Iterable[Scope]:
        low, high = (
            -numbers.floor(-self.value(first, scope)),
            numbers.floor(self.value(last, scope)),
        )
        self._spend(max(whole(high) - whole(low), 0))
        return ({**scope, index.symbol: exact(at)} for at in range(whole(low), whole(high) + 1))

    def _shape(self, term: Term, scope: Scope) -> tuple[int, int]:
        rows, columns = (whole(self.value(size, scope)) for size in term.shape)
        if not (1 <= rows <= MAX_SIZE and 1 <= columns <= MAX_SIZE):
            raise UnknownError(f"a matrix must have from 1 to {MAX_SIZE} rows and columns")
        return rows, columns

    def _diagonal(self, term: Term, scope: Scope) -> Matrix:
        def entry(at: int) -> Number:
            if term.op == "diag":
                return self.value(term.args[3], {**scope, term.args[0].symbol: exact(at)})
            return exact(1 if term.op == "identity" else 0)

        shape = self._shape(term, scope)
        return matrices.sparse(*shape, {(at, at): entry(at) for at in range(1, min(shape) + 1)})

    def _named(self, term: Term, scope: Scope) -> Any:
        indices = tuple(whole(self.value(index, scope)) for index in term.indices)
        if self._is_defined(term, indices):
            value = self._unfold(term, indices)
        else:
            value = self._looked_up(term, indices)
        if term.shape:
            fits = is_matrix(value, *self._shape(term, scope))
        else:
            fits = isinstance(value, Number)
        if not fits:
            raise UnknownError(f"{term.value} has the wrong shape")
        return exact(whole(value)) if term.sort == "integer" else value

    def _is_defined(self, term: Term, indices: tuple[int, ...]) -> bool:
        """Whether a recurrence gives this value."""
        if (recurrence := self._recurrences.get(term.symbol)) is None:
            return False
        if len(indices) != len(recurrence.head.indices):
            raise UnknownError(f"{term.value} has the wrong number of indices")
        return all(indices[0] != free.indices[0].value for free in recurrence.free_values)

    def _looked_up(self, term: Term, indices: tuple[int, ...]) -> Any:
        given: Any = self._point.get(term.value[0] if term.op == "variable" else term.value)
        scope = None
        for index in indices:
            if isinstance(given, Listed) and 0 <= index - given.start < len(given.values):
                given = given.values[index - given.start]
            elif isinstance(given, Listed):
                given, scope = given.rest, {INDEX.symbol: exact(index)}
            elif isinstance(given, Sequence) and not term.shape:
                given = given[index - 1] if 1 <= index <= len(given) else None
        return self._given(given, scope)

    def _given(self, value: object, scope: Scope | None = None) -> Any:
        """Numbers, nested as they are given."""
        if isinstance(value, Fraction | int):
            return exact(value)
        if isinstance(value, list | tuple):
            return tuple(map(self._given, value))
        if isinstance(value, Term) and value.sort in ("real", "integer", "matrix"):
            with suppress(UndefinedError):
                return self.value(value, scope)
        raise UnknownError("a point must give exact numbers")

    def _member(self, term: Term, scope: Scope) -> Member:
        rows, columns = self._shape(Term("zeros", *term.point_shape), scope)
        indices = [whole(self.value(index, scope)) for index in term.indices]
        if (key := (term.value, rows, columns, *indices)) not in self._members:
            given = self._point.get(term.value)
            if isinstance(given, Listed) and len(indices) == 1:
                given = dict(enumerate(given.values, given.start)).get(indices[0], given.rest)
            if not isinstance(given, Member):
                raise UnknownError(f"{term.value} has no value")
            parts = {} if isinstance(given, Formula) else dict(vars(given))
            parts.pop("kind", None)
            member = replace(given, **{name: self._given(part) for name, part in parts.items()})
            member.check(rows * columns, self.value)
            self._members[key] = member
        return self._members[key]

    def _unfold(self, term: Term, indices: tuple[int, ...]) -> Any:
        recurrence = self._recurrences[term.symbol]
        if (position := indices[-1] - recurrence.start) < 0:
            self.undefined = term, f"a sequence that starts at {recurrence.start}"
            raise UndefinedError(self.undefined[1])
        known = self._sequences.setdefault((term.symbol, indices[:-1]), [])
        while len(known) <= position:
            at = (*indices[:-1], recurrence.start + len(known) - 1)
            scope = {i.symbol: exact(n) for i, n in zip(recurrence.head.indices, at, strict=True)}
            formula = (*recurrence.initial, recurrence.step)[
                min(len(known), len(recurrence.initial))
            ]
            try:
                known.append(self.value(formula, scope))
            except UndefinedError:
                known.append(None)
        if known[position] is None:
            raise UndefinedError("a step of a recurrence is undefined")
        return known[position]

    def _spend(self, operations: int) -> None:
        self._operations += operations
        if self._operations > MAX_OPERATIONS:
            raise UnknownError("the evaluation is too long")


def decide(formula: Term, point: Point, recurrences: Sequence[Recurrence] = ()) -> Truth:
    """The truth of a formula at a point, at as high a precision as that takes."""
    for precision in PRECISIONS:
        with ctx.workprec(precision):
            truth = Evaluator(point, recurrences).truth(formula)
        if truth is not Truth.UNKNOWN:
            break
    return truth


def _all(truths: Iterable[Truth]) -> Truth:
    seen = set()
    for truth in truths:
        if truth is Truth.FALSE:
            return truth
        seen.add(truth)
    return next((truth for truth in (Truth.UNKNOWN, Truth.UNDEFINED) if truth in seen), Truth.TRUE)


def _compare(op: str, difference: Number) -> Truth:
    possible = numbers.signs(numbers.bounded(difference))
    if possible <= SIGNS[op]:
        return Truth.TRUE
    return Truth.UNKNOWN if possible & SIGNS[op] else Truth.FALSE
