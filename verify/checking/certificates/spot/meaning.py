"""What a term means at a point, read straight from its tree. Every answer is certain."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from flint import arb, fmpq

from certiform.verify.checking.certificates.spot import chance, matrices, norms, series, sums
from certiform.verify.checking.certificates.spot.matrices import Matrix
from certiform.verify.checking.certificates.spot.operations import operate
from certiform.verify.checking.certificates.spot.quantifiers import Unknowns
from certiform.verify.checking.certificates.spot.series import (
    ONE,
    ZERO,
    Number,
    Series,
    UndefinedError,
    UnknownError,
)
from certiform.verify.kernel.operators import BINDERS, COMPARISONS
from certiform.verify.kernel.statement import Recurrence
from certiform.verify.kernel.terms import Symbol, Term

Truth = Literal["true", "false", "undefined", "unknown"]
Scope = Mapping[Symbol | None, Any]
"""The values of the bound variables."""

MAX_SIZE = 40
MAX_RANGE = 2000
MAX_ORDER = 6
"""How deep derivatives may nest."""
WINDOW = range(-2, 6)
"""Where a "for all" with no bounds is looked at."""

_OPPOSITE: dict[Truth, Truth] = {"true": "false", "false": "true"}
_CUBIC = "matrix_mul", "moment", "svd_power", "completion"
_QUARTIC = "inverse", "psd", "matrix_power", *norms.OPERATIONS


class Cell(NamedTuple):
    """What a point gives one value: a variable, a map, or a function or matrix at some indices.

    A cell of the kind `chance` says how a random name depends on the outcome: by a `Given`, or
    as a table over some `chance.Draw`s, whose values are then its cells' first indices.
    """

    name: str
    kind: str
    indices: tuple[int, ...] = ()
    shape: tuple[int, ...] = ()


@dataclass
class Budget:
    """Work is counted in operations, so that every machine tests the same points."""

    left: int

    def spend(self, operations: int) -> None:
        self.left -= operations
        if self.left < 0:
            raise UnknownError


Given = Callable[["Meaning", Cell, chance.Outcome], Any]


class Meaning:
    """Evaluates at the point whose values `look_up` gives, and notes the cells that it read."""

    def __init__(
        self,
        look_up: Callable[[Cell], Any],
        budget: Budget,
        recurrences: Iterable[Recurrence] = (),
    ) -> None:
        self.read: dict[Cell, Any] = {}
        self.nearly = False
        """Whether to pass what fell short of certainty: sides that agree to 30 digits, and a
        "for all" that holds on the window. It serves to count points, never to reject."""
        self.window, self.max_range = WINDOW, MAX_RANGE
        self._look_up, self._budget = look_up, budget
        self._recurrences = {each.head.symbol: each for each in recurrences}
        self._members: dict[object, list[Any]] = {}
        self._known: dict[Term, Any] = {}
        self._means: dict[object, Any] = {}
        self._level = 0

    def truth(self, formula: Term, scope: Scope) -> Truth:
        """In Kleene's logic."""
        args = formula.args
        try:
            self._budget.spend(1)
            match formula.op:
                case "and":
                    return _all(self.truth(arg, scope) for arg in args)
                case "or":
                    return _not(_all(_not(self.truth(arg, scope)) for arg in args))
                case "not":
                    return _not(self.truth(args[0], scope))
                case "implies":
                    return self.truth(Term("or", Term("not", args[0]), args[1]), scope)
                case "forall":
                    body, scopes, complete = self.instances(formula, scope)
                    found = _all(self.truth(body, each) for each in scopes)
                    return found if complete or self.nearly or found == "false" else "unknown"
                case "almost_surely":
                    found_at = chance.leaves(self._variable(formula, scope))
                    return _all(leaf.value for leaf in found_at)
                case "every":
                    return self._everywhere(formula, scope)
                case op if op not in (*COMPARISONS, "matrix_eq"):
                    return "true" if self.value(formula, scope) else "false"
            op = formula.op.removeprefix("matrix_")
            return _all(self._compare(op, gap) for gap in self.gaps(formula, scope))
        except UndefinedError:
            return "unknown" if formula.op in ("forall", "every") else "undefined"
        except (UnknownError, RecursionError):
            return "unknown"

    def _everywhere(self, body: Term, scope: Scope) -> Truth:
        bound: dict[Symbol | None, Term] = {}
        while body.op == "every" and body.args[0].symbol not in bound:
            bound[body.args[0].symbol], body = body.args
        unknowns = self._unknowns(bound.values(), scope)

        def verdict(part: Term) -> Truth:
            with suppress(UndefinedError, UnknownError):
                if part.op in (*COMPARISONS, "matrix_eq"):
                    return "true" if unknowns.always(part) else "false"
            tried = [*unknowns.tried()]
            with suppress(UndefinedError, UnknownError):  # A witness may say where it fails.
                tried.append({name: self.value(each, scope) for name, each in bound.items()})
            found = _all(self.truth(part, {**scope, **values}) for values in tried)
            return found if self.nearly or found == "false" else "unknown"

        return _all(map(verdict, body.args if body.op == "and" else [body]))

    def _unknowns(self, bound: Iterable[Term], scope: Scope) -> Unknowns:
        shapes = {x.symbol: self._shape(x.shape, scope) if x.shape else () for x in bound}
        return Unknowns(shapes, lambda term, values: self.value(term, {**scope, **values}))

    def extremum(self, term: Term, scope: Scope) -> Any:
        u, body = term.args
        scale, is_place = -1 if term.op == "sup" else 1, term.op == "argmin"
        value, place = self._unknowns([u], scope).lowest(body, scale, only=is_place)
        return place[u.symbol] if is_place else value

    def gaps(self, comparison: Term, scope: Scope) -> list[Number]:
        """The left side less the right, entry by entry."""
        left, right = (self.value(side, scope) for side in comparison.args)
        return list((left + -right).flat) if comparison.op == "matrix_eq" else [left + -right]

    def instances(self, for_all: Term, scope: Scope) -> tuple[Term, Iterator[Scope], bool]:
        """The body, the scopes in which to try it, and whether they are all that matter."""
        index, body = for_all.args
        guard = body.args[0] if body.op == "implies" else body
        if guard is not body and guard.op == "and" and [g.op for g in guard.args] == ["le", "le"]:
            (first, above), (below, last) = (part.args for part in guard.args)
            if above is index is below and index.free.isdisjoint(first.free | last.free):
                return body.args[1], self._range(index, first, last, scope), True
        return body, ({**scope, index.symbol: fmpq(at)} for at in self.window), False

    def value(self, term: Term, scope: Scope) -> Any:
        """A number, a matrix, a map or a bool. Raises `UndefinedError` or `UnknownError`."""
        if scope and not term.free.isdisjoint(scope):
            return self._value(term, scope)
        if term not in self._known:
            self._known[term] = self._value(term, {})
        return self._known[term]

    def apply(self, op: str, values: list[Any]) -> Any:
        return operate(op, values)

    def unit(self, shape: tuple[int, ...], row: int) -> Matrix:
        if not 1 <= row <= shape[0]:
            raise UndefinedError
        return matrices.filled(shape, lambda r, c: ONE if r == row else ZERO)

    def _value(self, term: Term, scope: Scope) -> Any:
        self._budget.spend(1)
        args = term.args
        shape = self._shape(term.shape, scope) if term.shape else ()
        match term.op:
            case "number":
                return fmpq(term.value.numerator, term.value.denominator)
            case "variable" | "matrix" if term.symbol in scope:
                return scope[term.symbol]
            case "variable" if term.sort == "outcome":
                choice = self._cell(Cell(term.value[0], "integer"))
                return chance.Outcome(choice=series.whole(choice))
            case "variable":
                return self._cell(Cell(*term.value))
            case "function" | "matrix" | "random_integer":
                return self._named(term, shape, scope)
            case _ if args and args[0].sort == "source":
                return self._of_source(term, scope)
            case "map":
                indices = tuple(series.whole(self.value(i, scope)) for i in term.indices)
                size = math.prod(self._shape(term.sizes, scope))
                return self._cell(Cell(term.value, term.op, indices, (size,)))
            case "inf" | "sup" | "argmin":
                return self.extremum(term, scope)
            case "named_norm":
                choice = series.whole(self._cell(Cell(term.value, "integer")))
                return norms.NORMS[choice % len(norms.NORMS)]
            case "smooth_in":  # Enough, and not needed: `smooth`, with room for the unit ball.
                member, bound, norm = (self.value(arg, scope) for arg in args)
                if norms.fits_by_entries(getattr(member, "matrix", None), bound, norm):
                    return True
                room = norms.stretch(norm, self._shape(args[0].point_shape, scope))
                return self.apply("smooth", [member, bound * (ONE / room)])
            case "ite":
                if (truth := self.truth(args[0], scope)) in ("undefined", "unknown"):
                    raise UndefinedError if truth == "undefined" else UnknownError
                return self.value(args[1] if truth == "true" else args[2], scope)
            case "sum":
                return self.apply("add", [ZERO, *self._over_range(term, scope)])
            case "product":
                return self.apply("mul", [ONE, *self._over_range(term, scope)])
            case "range_min" | "range_max":
                return self.apply(term.op.removeprefix("range_"), self._over_range(term, scope))
            case "matrix_sum":
                zeros = matrices.filled(shape, lambda r, c: ZERO)
                return self.apply("matrix_add", [zeros, *self._over_range(term, scope)])
            case "matrix_product":
                factors = self._over_range(term, scope)
                return self.apply("matrix_mul", [matrices.identity(shape), *factors])
            case "series":
                return self.apply(term.op, self._summands(term, scope))
            case "converges":
                summands = self._summands(term, scope)
                try:
                    sums.limit(*summands)
                except UndefinedError:
                    return False
                return True
            case "derivative":
                at = self.value(args[1], scope)
                self._budget.spend(
                    3
                    ** (
                        order := series.order(
                            at, *(x for x in scope.values() if not hasattr(x, "flat"))
                        )
                    )
                )
                if order >= MAX_ORDER:
                    raise UnknownError
                level = self._level = self._level + 1
                body = self.value(args[2], {**scope, args[0].symbol: Series(level, at, ONE)})
                return series.split(body, level)[1]
            case "zeros":
                return matrices.filled(shape, lambda r, c: ZERO)
            case "identity":
                return matrices.identity(shape)
            case "unit":
                return self.unit(shape, series.whole(self.value(args[1], scope)))
            case "diag":
                matrix = matrices.identity(shape)
                for at in range(min(shape)):
                    matrix[at, at] = self.value(args[3], {**scope, args[0].symbol: fmpq(at + 1)})
                return matrix
            case op if op in BINDERS:
                raise UnknownError
        values = [self.value(arg, scope) for arg in args]
        entries = sum(m.size for m in values if hasattr(m, "size"))
        if term.op in _CUBIC:
            self._budget.spend(entries * max(shape) // 16)
        elif term.op in _QUARTIC or any(arg.op == "map" for arg in args):
            self._budget.spend(entries**2 // 4)
        return self.apply(term.op, values)

    def _named(self, term: Term, shape: tuple[int, ...], scope: Scope) -> Any:
        places = [self.value(index, scope) for index in term.indices]
        outcomes = [places.pop(0)] if places and isinstance(places[0], chance.Outcome) else []
        kind = "integer" if term.sort == "integer" else term.op
        cell = Cell(term.value, kind, tuple(map(series.whole, places)), shape)
        if recurrence := self._recurrences.get(term.symbol):
            return self._member(recurrence, cell, *outcomes)
        if not outcomes:
            return self._cell(cell)
        given = self._cell(Cell(term.value, "chance", cell.indices, (1,)))
        if callable(given):
            return given(self, cell, *outcomes)
        leaf = sum(int(outcomes[0][draw]) << at for at, draw in enumerate(given))
        return self._cell(cell._replace(indices=(leaf, *cell.indices)))

    def _variable(self, binder: Term, scope: Scope) -> chance.Variable:
        outcome, body = binder.args
        evaluate = self.truth if body.sort == "boolean" else self.value

        def at(each: chance.Outcome) -> Any:
            self._budget.spend(len(each.drawn) ** 2 // 4)
            return evaluate(body, {**scope, outcome.symbol: each})

        return at

    def _of_source(self, term: Term, scope: Scope) -> Any:
        first, *others = sorted(term.args, key=lambda arg: arg.op == "past")
        if first.op == "past":
            raise UnknownError
        variable = self._variable(first, scope)
        if term.op == "independent" and others[0].op == "random":
            return chance.are_independent(variable, self._variable(others[0], scope))
        given = [self.value(arg.args[0] if arg.op == "past" else arg, scope) for arg in others]
        match term.op:
            case "independent":
                past = chance.past_of(variable, series.whole(*given))
                return chance.are_independent(variable, past)
            case "known":
                return chance.is_known(variable, series.whole(*given))
            case "gaussian":
                return chance.is_gaussian(variable, *given)
        # It must be defined at every outcome, and not only after this past.
        if (whole := (first, *(_key(scope.get(x)) for x in first.free))) not in self._means:
            try:
                self._means[whole] = chance.mean(variable)
            except chance.DivergentError:
                if term.op == "integrable":
                    return False
                raise
        if term.op == "conditional":
            return chance.mean(variable, (given[1], series.whole(given[0])))
        return True if term.op == "integrable" else self._means[whole]

    def _over_range(self, fold: Term, scope: Scope) -> list[Any]:
        index, first, last, body = fold.args
        return [self.value(body, each) for each in self._range(index, first, last, scope)]

    def _summands(self, infinite: Term, scope: Scope) -> list[Any]:
        """Their ratios, and as many of them as fix the rest."""
        index, first, body = infinite.args
        start = self.value(first, scope)

        def after(term: Term, steps: int) -> Any:
            return self.value(term, {**scope, index.symbol: start + steps})

        found = sums.ratios(body, index, after)
        return [found, [after(body, steps) for steps in range(found.total())]]

    def _shape(self, sizes: tuple[Term, ...], scope: Scope) -> tuple[int, ...]:
        shape = tuple(max(series.whole(self.value(size, scope)), 0) for size in sizes)
        if max(shape) > MAX_SIZE:
            raise UnknownError
        self._budget.spend(2 + math.prod(shape) // 4)
        return shape

    def _range(self, index: Term, first: Term, last: Term, scope: Scope) -> Iterator[Scope]:
        low = -series.whole(series.floor(-self.value(first, scope)))
        high = series.whole(series.floor(self.value(last, scope)))
        if high - low > self.max_range:
            raise UnknownError
        self._budget.spend(max(high - low, 0))
        return ({**scope, index.symbol: fmpq(at)} for at in range(low, high + 1))

    def _cell(self, cell: Cell) -> Any:
        self.read[cell] = self._look_up(cell)
        return self.read[cell]

    def _member(self, recurrence: Recurrence, cell: Cell, *outcomes: chance.Outcome) -> Any:
        *parameters, last = cell.indices
        if last < recurrence.start:
            raise UndefinedError
        if last - recurrence.start > self.max_range:
            raise UnknownError
        first = dict(enumerate(recurrence.initial, recurrence.start)).get(last)
        is_own = first and first.symbol == recurrence.head.symbol
        if first and is_own and [index.value for index in first.indices] == [last]:
            return self._cell(cell)  # It is left free.
        members = self._members.setdefault((cell.name, *outcomes, *parameters), [])
        while (count := len(members)) <= last - recurrence.start:
            formula = recurrence.step
            if count < len(recurrence.initial):
                formula = recurrence.initial[count]
            at = *outcomes, *map(fmpq, (*parameters, recurrence.start + count - 1))
            scope = {i.symbol: n for i, n in zip(recurrence.head.indices, at, strict=True)}
            self._budget.spend(1)
            try:
                members.append(self.value(formula, scope))
            except UndefinedError:
                members.append(None)
        if (member := members[last - recurrence.start]) is None:
            raise UndefinedError
        if cell.shape and member.shape != cell.shape:
            raise UnknownError
        return member

    def _compare(self, op: str, gap: Number) -> Truth:
        try:
            sign = series.sign(gap)
        except UnknownError:
            if not (self.nearly and isinstance(gap, arb) and abs(gap) < fmpq(1, 10**30)):
                return "unknown"
            sign = 0
        return "true" if getattr(operator, op)(sign, 0) else "false"


def _key(value: Any) -> object:
    """What tells bound values apart. A ball or a matrix equals no other."""
    return value if isinstance(value, fmpq | chance.Outcome | None) else object()


def _not(truth: Truth) -> Truth:
    return _OPPOSITE.get(truth, truth)


def _all(truths: Iterable[Truth]) -> Truth:
    result: Truth = "true"
    for truth in truths:
        if truth == "false":
            return truth
        if truth != "true" and result != "unknown":
            result = truth
    return result
