"""Points on a line or in a plane. In coordinates, a statement is about numbers and their sequences.

A vector has one or two coordinates, a matrix is a multiple of the identity, a function is
quadratic, a map is affine and a set is one point. The samplers of numbers do the drawing.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from itertools import chain, product
from typing import Any

from certiform.verify.kernel.building import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    add,
    all_of,
    conjuncts,
    div,
    eq,
    ge,
    gt,
    mul,
    neg,
    number,
    power,
    sub,
    variable,
)
from certiform.verify.kernel.classes import CLASSES
from certiform.verify.kernel.evaluation import MAX_SIZE, Evaluator
from certiform.verify.kernel.kinds import membership, memberships
from certiform.verify.kernel.members import Affine, Hull, Member
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.numbers import is_exact
from certiform.verify.kernel.operators import OVER_VALUES
from certiform.verify.kernel.points import INDEX, Listed, Point
from certiform.verify.kernel.rules import RefusedError
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import timing
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.numbers.atoms import (
    depends,
    has_matrices,
    has_op,
    root_degree,
    variables,
)
from certiform.verify.prover.numbers.rational_functions import linear, rational
from certiform.verify.prover.numbers.sampling import Sample
from certiform.verify.prover.witnesses.candidate import (
    Candidate,
    Outlook,
    evaluated_outlook,
    for_a_while,
)
from certiform.verify.prover.witnesses.elimination import eliminated, squared
from certiform.verify.prover.witnesses.point_values import as_term, as_value, in_basis
from certiform.verify.prover.witnesses.samplers.table import entries_for, is_quantified
from certiform.verify.prover.witnesses.unroll import dimensions, integer_values, is_endless

GLANCE_SECONDS = 0.3
"""In the first round. Most claims are true, and their proofs are waiting."""
MAX_IRRATIONAL = 5
"""Each irrational value is a formula in the earlier ones, and those grow fast."""
_CHARTS = (1, 1), (2, 2), (1, 3)
"""A number of coordinates, and a least size. A larger size helps where it also counts terms."""
_HALF = number(Fraction(1, 2))
_ON_NUMBERS = {"matrix_add": "add", "matrix_sum": "sum", "matrix_product": "product"}
_ON_NUMBERS |= {"matrix_mul": "mul", "moment": "mul", "matrix_power": "pow"}


class CoordinateSampler:
    def __init__(self, statement: Statement, scope: Scope) -> None:
        self._statement, self._scope = statement, scope
        self._chart = cache(partial(Coordinates, statement))
        self._samplers = cache(lambda s: [entry.sampler(s, scope) for entry in entries_for(s)])

    def candidates(self, effort: int) -> Iterator[Candidate]:
        """The charts share the time. In each, the plain draws of the first round come first."""
        state, seen = self._scope.state, set[Statement]()
        seconds = state.seconds_left()
        if not effort and self._statement.conclusion != FALSE:
            seconds = min(seconds, GLANCE_SECONDS) if _is_urgent(self._statement) else 0
        start = timing.now()
        for done, size in enumerate(_CHARTS, 1):
            end = start + seconds * done / len(_CHARTS)
            with suppress(*FAILURES):
                if timing.now() < end and (chart := self._chart(*size)).statement not in seen:
                    seen.add(chart.statement)
                    rounds = product(self._samplers(chart.statement), sorted({0, effort}))
                    drawn = chain.from_iterable(each.candidates(k) for each, k in rounds)
                    yield from map(chart.lifted, for_a_while(drawn, end - timing.now(), state))


class Coordinates:
    """A statement in so many coordinates, at the least sizes that have room for them."""

    def __init__(self, original: Statement, dimension: int, size: int) -> None:
        self._original, self._axes = original, range(dimension)
        self._sizes = _sizes(original, size)
        self._kinds = {f.args[0].value: f.op for f in memberships(original) if f.op in CLASSES}
        self._solved: dict[Term, Term] = {}
        named = [f for f in original.hypotheses if _only_names(f, original)]
        self._named = {f.args[0]: f.args[1] for f in named}
        kept = (self._scalar(f) for f in original.hypotheses if f not in named)
        given = [part for formula in kept for part in conjuncts(formula)]
        for formula in given:
            self._eliminate(self._put(formula))
        hypotheses = tuple(f for f in map(self._put, given) if normal(f) != TRUE)
        recurrences = tuple(r for each in original.recurrences for r in self._recurrences(each))
        conclusion = self._put(self._scalar(original.conclusion))
        self.statement = Statement(original.id, hypotheses, conclusion, recurrences)

    def lifted(self, candidate: Candidate) -> Candidate:
        """The translation is not exact where matrices are not square, so each point is checked."""

        def points(sample: Sample) -> Iterator[Point]:
            irrational = sum(not is_exact(each) for each in sample.numbers.values())
            for numbers in candidate.points(sample) if irrational <= MAX_IRRATIONAL else ():
                with suppress(*FAILURES):
                    heads = self._original.heads
                    point = {name: self._value(head, numbers) for name, head in heads.items()}
                    if evaluated_outlook(self._original, point) > Outlook.HOLDS:
                        yield point

        return candidate._replace(points=points)

    def _eliminate(self, formula: Term) -> None:
        """An equation fixes the name on its left, or else a coordinate in which it is linear."""
        for x in (x for side in formula.args for x in variables(side) if formula.op == "eq"):
            (left, right), is_coordinate = formula.args, x.symbol not in self._original.symbols
            if x == left and x.sort == "real" and not depends(right, x):
                value = right
            elif is_coordinate and (line := linear(sub(left, right), x)) and not line[0].free:
                value = line[1]
            else:
                continue
            known = self._solved.items()
            self._solved = {y: substitute(old, {x: value}) for y, old in known} | {x: value}
            return

    def _put(self, term: Term) -> Term:
        return substitute(term, self._solved)

    def _recurrences(self, recurrence: Recurrence) -> Iterator[Recurrence]:
        parts = map(self._parts, (recurrence.head, recurrence.step, *recurrence.initial))
        for head, step, *initial in zip(*parts, strict=True):
            values = tuple(map(self._put, initial))
            yield replace(recurrence, head=head, step=self._put(step), initial=values)

    def _scalar(self, term: Term) -> Term:
        """A number or a formula."""
        args = term.args
        match term.op:
            case "variable":
                return self._sizes.get(term, term)
            case "eq" if root_degree(args[0]) == 2:
                square, length = map(self._scalar, (args[0].args[0], args[1]))
                return all_of(ge(length), eq(square, power(length, 2)))
            case "pow" if len(self._axes) == 1 and root_degree(term) == 2 and args[0].op == "norm2":
                scale = power(number(min(self._shape(args[0].args[0]))), _HALF)
                return mul(normal(scale), Term("abs", *self._parts(args[0].args[0])))
            case "matrix_eq":
                return all_of(*map(eq, *map(self._parts, args)))
            case "inside":
                return all_of(*map(eq, self._parts(args[1]), self._offset(args[0])))
            case op if op in OVER_VALUES:
                return self._quantified(term, self._scalar(squared(term).args[1]))
            case "convex_set":
                return TRUE
            case op if op in CLASSES:
                return all_of(*self._membership(term))
            case "psd" | "pd":
                return (ge if term.op == "psd" else gt)(*self._parts(args[0]))
            case "eig" if len(self._axes) == 1:
                return self._parts(args[0])[0]
            case "sv" | "norm_in" if len(self._axes) == 1 and self._shape(args[0]) == [1, 1]:
                return Term("abs", *self._parts(args[0]))
            case "dot" | "norm2" | "trace":
                parts = self._parts(args[0])
                total = add(*parts) if term.op == "trace" else _dot(parts, self._parts(args[-1]))
                return mul(number(min(self._shape(args[0]))), total)
            case "value":
                point = self._parts(args[1])
                curved = _dot(point, self._times(args[0], point))
                return add(mul(_HALF, curved), _dot(point, self._offset(args[0])))
        if any(arg.shape or arg.sort == "map" for arg in args):
            raise RefusedError(f"{term.op} has no coordinates")
        parts = [self._scalar(arg) for arg in args]
        return all_of(*parts) if term.op == "and" else term.with_args(*parts)

    def _quantified(self, binder: Term, body: Term) -> Term:
        u = binder.args[0]
        if binder.op == "argmin" and u.shape and self._axes[1:]:
            raise RefusedError("a minimiser has coordinates only on a line")
        for coordinate in self._parts(u):
            body = Term(binder.op, coordinate, body)
        return eliminated(body)

    def _parts(self, term: Term) -> list[Term]:
        """The coordinates of a vector, the multiple of a matrix, or a number."""
        args, is_line = term.args, len(self._axes) == 1
        match term.op:
            case _ if not term.shape:
                return [self._scalar(term)]
            case "matrix" if is_line or term.shape[1] == ONE:
                indices = [*map(self._scalar, term.indices)]
                return [_named(f"{term.value} (coordinate {at})", indices) for at in self._axes]
            case "argmin":
                return [self._quantified(term, self._scalar(args[1]))]
            case "zeros":
                return [ZERO for _ in self._axes]
            case "scale":
                return [mul(self._scalar(args[0]), x) for x in self._parts(args[1])]
            case "matrix_add":
                return list(map(add, *map(self._parts, args)))
            case "matrix_sum":
                return [Term("sum", *map(self._scalar, args[:3]), x) for x in self._parts(args[3])]
            case "grad" | "image":
                moved = self._times(args[0], self._parts(args[1]))
                return list(map(add, moved, self._offset(args[0])))
            case "proj":
                return self._offset(args[0])
            case "prox":
                step, rows = self._scalar(args[1]), self._matrix(args[0])
                pairs = enumerate(zip(self._parts(args[2]), self._offset(args[0]), strict=True))
                return [
                    div(sub(x, mul(step, b)), add(ONE, mul(step, rows[at][at])))
                    for at, (x, b) in pairs
                ]
            case "unit" if args[1].op == "number":
                return [ONE if at + 1 == args[1].value else ZERO for at in self._axes]
            case "identity" if is_line:
                return [ONE]
            case "transpose" | "inverse" if is_line:
                return [power(self._parts(args[0])[0], -1 if term.op == "inverse" else 1)]
            case op if op in _ON_NUMBERS and is_line:
                return [Term(_ON_NUMBERS[op], *(x for arg in args for x in self._parts(arg)))]
        raise RefusedError(f"{term.op} has no coordinates")

    def _shape(self, term: Term) -> list[int]:
        return [int(normal(substitute(size, self._sizes)).value) for size in term.shape]

    def _parameter(self, member: Term, what: str) -> Term:
        """Those of a family are sequences."""
        return _named(f"{member.value} ({what})", [*map(self._scalar, member.indices)])

    def _matrix(self, member: Term) -> list[list[Term]]:
        """In the plane a function has two curvatures, and a map turns and stretches."""
        a, b = (self._parameter(member, f"entry {at}") for at in range(2))
        if len(self._axes) == 1:
            return [[a]]
        is_function = CLASSES[self._kinds[member.value]].field == "grad"
        return [[a, ZERO], [ZERO, b]] if is_function else [[a, neg(b)], [b, a]]

    def _offset(self, member: Term) -> list[Term]:
        if self._kinds.get(member.value) == "quadratic":
            return [ZERO for _ in self._axes]
        return [self._parameter(member, f"offset {at}") for at in self._axes]

    def _times(self, member: Term, point: list[Term]) -> list[Term]:
        return [_dot(row, point) for row in self._matrix(member)]

    def _membership(self, formula: Term) -> Iterator[Term]:
        """The inequalities of the class, along each axis."""
        (member, *given), kind = formula.args, CLASSES[formula.op]
        values = dict(zip(kind.parameters, map(self._scalar, given), strict=True))
        for at, row in enumerate(self._matrix(member)):
            endless = (x for x in self._original.hypotheses if is_endless(x) and not membership(x))
            if kind.field == "grad" and any(endless):
                yield gt(row[at])  # Only of a curved function can a proof know every gradient.
            for gap, xx, xg, gg in kind.forms:
                form = add(xx, mul(add(mul(_HALF, gap), xg), row[at]), mul(gg, _dot(row, row)))
                yield ge(substitute(form, values))

    def _value(self, head: Term, numbers: Point) -> Any:
        """What the original's point gives a name. A number that no formula has kept is 1."""

        def given(term: Term) -> Any:
            term = self._put(term)
            if has_op(term, "function"):  # Such as the mean of a family's curvatures.
                return _evaluated(term, numbers)
            known = {x: as_term(numbers.get(x.value[0], 1)) for x in variables(term)}
            return as_value(normal(substitute(term, known)))

        if head in self._named:
            return self._named[head]
        if head.op == "map":
            return self._family(head, numbers) if head.indices else self._map(head, given)
        if not head.shape:
            return numbers.get(head.value, 1) if head.indices else given(self._scalar(head))
        if not head.indices:
            return self._array(head, [*map(given, self._parts(head))])
        return self._sequence(head, [numbers.get(x.value, 1) for x in self._parts(head)])

    def _map(self, head: Term, given: Callable[[Term], Any]) -> Member:
        point = self._array(Term("zeros", *head.point_shape), [*map(given, self._offset(head))])
        offset = [[entry] for row in point for entry in row]
        if head.value not in self._kinds:
            return Hull((offset,))
        block, places = [[*map(given, row)] for row in self._matrix(head)], range(len(offset))
        rows = [[block[0][0] if i == j else 0 for j in places] for i in places]
        for row, entries in zip(rows, block, strict=False):
            row[: len(entries)] = entries
        return Affine(rows, offset)

    def _family(self, head: Term, numbers: Point) -> Listed:
        """It goes on as its first member that is not listed."""
        own = (x for name, x in numbers.items() if name.startswith(f"{head.value} ("))
        spans = [(x.start, x.start + len(x.values)) for x in own if isinstance(x, Listed)]
        first, end = min(spans or [(0, 0)])[0], max((end for _, end in spans), default=0)

        def given(at: int, term: Term) -> Any:
            if term.op != "function":
                return as_value(term)
            found = numbers.get(term.value, 1)
            return _member(found, at) if isinstance(found, Listed) else found

        *members, rest = (self._map(head, partial(given, at)) for at in range(first, end + 1))
        return Listed(first, tuple(members), rest)

    def _sequence(self, head: Term, parts: Sequence[Any]) -> Listed:
        parts = [each if isinstance(each, Listed) else Listed(0, (), each) for each in parts]
        first = min(each.start for each in parts)
        span = range(first, max(each.start + len(each.values) for each in parts))
        members = [[_member(each, at) for each in parts] for at in span]
        build = self._array if len(head.indices) == 1 else self._sequence
        rests = [each.rest for each in parts]
        if any(isinstance(rest, Term) and rest.free for rest in rests):
            rest: Any = in_basis(head, [*map(as_term, rests)])
        else:
            rest = self._array(head, rests)
        inner = head if len(head.indices) == 1 else head.with_args(*head.sizes, *head.indices[1:])
        return Listed(first, tuple(build(inner, each) for each in members), rest)

    def _array(self, term: Term, parts: Sequence[Any]) -> list[list[Any]]:
        rows, columns = self._shape(term)
        if columns == 1:
            return [[x] for x in (*parts, *[0] * (rows - len(parts)))]
        return [[parts[0] if i == j else 0 for j in range(columns)] for i in range(rows)]


def _sizes(statement: Statement, least: int) -> dict[Term, Term]:
    """Small ones; and equal if they may be, since the translation is exact for square matrices."""
    for allowed in integer_values(statement, dimensions(statement), least):
        common = max([least, *allowed.values()])
        for sizes in dict.fromkeys(allowed, common), allowed:
            values = {x: number(k) for x, k in sizes.items()}
            own = (f for f in statement.conditions if not has_matrices(f))
            fits = all(least <= k <= MAX_SIZE for k in sizes.values())
            if fits and all(normal(substitute(f, values)) != FALSE for f in own):
                return values
    raise RefusedError("the hypotheses leave no room for the coordinates")


def _only_names(hypothesis: Term, statement: Statement) -> bool:
    """Whether it says what a matrix is, of which nothing else speaks."""
    if hypothesis.op != "matrix_eq" or (name := hypothesis.args[0]).op != "matrix" or name.indices:
        return False
    others = (f for f in (*statement.hypotheses, *statement.equations) if f != hypothesis)
    return all(
        name.symbol not in f.free for f in (*others, statement.conclusion, hypothesis.args[1])
    )


def _is_urgent(statement: Statement) -> bool:
    """Whether a witness is sought in the first round, since the other samplers may find none.

    They build no member of a class that has no interpolation theorem, no step whose length depends
    on a vector, no family, and nothing that holds at every vector.
    """
    classes = (CLASSES[part.op] for part in statement.terms if part.op in CLASSES)
    lengths = (part.args[0] for part in statement.terms if part.op == "scale")
    is_nonlinear = any(map(has_matrices, lengths))
    is_family = any(part.op == "map" and part.indices for part in statement.terms)
    if is_family or is_quantified(statement):
        return True
    return is_nonlinear or not all(c.interpolates for c in classes)


def _evaluated(term: Term, numbers: Point) -> Fraction:
    value = Evaluator({**{name: 1 for name, _ in term.free}, **numbers}).value(term)
    if not is_exact(value):
        raise RefusedError("the value is not rational")
    return rational(value)


def _named(name: str, indices: Sequence[Term]) -> Term:
    return Term("function", *indices, value=name) if indices else variable(name)


def _dot(left: Sequence[Term], right: Sequence[Term]) -> Term:
    return add(*map(mul, left, right))


def _member(sequence: Listed, at: int) -> Any:
    if 0 <= at - sequence.start < len(sequence.values):
        return sequence.values[at - sequence.start]
    return as_value(substitute(as_term(sequence.rest), {INDEX: number(at)}))
