"""A small model of a paper's terms, in which all but the integers is unknown.

Ranges are written out, and a definition or an update rule computes what it defines. A function is
a quadratic with a diagonal Hessian, and a set is a box. Each step has a draw with two outcomes.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from math import pi

import numpy as np

from certiform.verify.kernel.building import stated
from certiform.verify.kernel.operators import EXTREMA, FOLDS, OPAQUE, OPERATORS
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.review.slips import members
from certiform.verify.review.slips.arrays import FUNCTIONS, NORMS, average
from certiform.verify.review.slips.clauses import (
    APPLIED,
    Clause,
    Theory,
    arguments_of,
    is_about_integers,
    is_least_value,
    name_of,
)
from certiform.verify.review.slips.slacks import truth
from certiform.verify.review.slips.tape import (
    MOSTLY,
    NUMBER,
    STEPS,
    Node,
    Tape,
    UndefinedError,
    UnsupportedError,
    Value,
    array,
    fingerprint,
)
from certiform.verify.review.slips.valuation import Scope

OUTCOMES = 2
"""Of each draw. A random integer is 1 or 2, with equal chances."""
LONGEST = 12
"""Of a range or a size. A longer one costs more than a quick search has."""
DEEPEST, MOST_NODES = 16, 20_000
"""Limits on definitions within definitions, and on the tape with all edits on it."""
LARGEST_NUMBER = 1e8
"""With a larger constant, rounding could decide a formula."""
BEYOND_NUMBERS = *EXTREMA, "series", "derivative", "steepest", "completion", "sorting", "moment"
"""The model takes these for unknown functions, as it does opaque terms."""


class _CircularError(Exception):
    """A definition has come back to what it defines."""


class Model:
    def __init__(self, theory: Theory, integers: Mapping[Symbol, float]) -> None:
        self.theory, self.tape = theory, Tape()
        self.integers = defaultdict(lambda: float(OUTCOMES), integers)
        self.counted: set[Symbol] = set()
        """The integers that have been used."""
        self.seen = defaultdict[Symbol | None, dict[Hashable, tuple[Value, ...]]](dict)
        """For each name, the arguments at which it has been taken."""
        self.free: dict[Node, Term] = {}
        """The unknowns that are a name's own value."""
        self.domains: dict[Node, tuple[str, Node]] = {}
        """For a value: what must be `positive`, `nonnegative` or `nonzero` for it to exist."""
        self.unsure: set[str] = set()
        """The operators whose meaning the model has left out."""
        self._values: dict[Hashable, Value] = {}
        self._named: dict[Hashable, Value] = {}
        self._open: set[Hashable] = set()
        self._draws: set[int] = set()
        self._is_noticing = True

    def value(self, term: Term, scope: Scope) -> Value:
        if term.op == "number":
            if abs(term.value) > LARGEST_NUMBER:
                raise UnsupportedError
            return float(term.value)
        key = term, *[each for each in scope.items() if each[0] in term.free]
        if (found := self._values.get(key)) is None:
            found = self._values[key] = self._computed(term, scope)
        return found

    def integer(self, term: Term, scope: Scope) -> int:
        if isinstance(value := self.value(term, scope), Node) or abs(value) > LONGEST:
            raise UnsupportedError
        return int(value)

    def shape(self, sizes: Sequence[Term], scope: Scope) -> tuple[int, ...]:
        found = [self.integer(size, scope) for size in sizes] or [1, 1]
        if min(found) < 1:
            raise UndefinedError
        return *NUMBER[:STEPS], *found

    def admits(self, clause: Clause, scope: Scope) -> bool:
        """Whether its conditions on integers alone hold."""
        plain = filter(is_about_integers, clause.conditions)
        return all(truth(self, condition, scope) == 1.0 for condition in plain)

    def _computed(self, term: Term, scope: Scope) -> Value:
        op, args, apply = term.op, term.args, self.tape.apply
        if (symbol := term.symbol) and symbol in scope:
            return scope[symbol]
        if op == "variable" and term.sort == "integer":
            self.counted.add(term.value)
            return self.integers[term.value]
        if name_of(term):
            values = [self.value(arg, scope) for arg in arguments_of(term)]
            return self.selected(term, scope, values)
        if op in FOLDS:
            return self._folded(term, scope)
        if op in FUNCTIONS:
            return self._function(term, [self.value(arg, scope) for arg in args])
        match op:
            case "pi":
                return pi
            case "ite":
                if isinstance(holds := truth(self, args[0], scope), Node):
                    return apply(np.where, holds, *(self.value(x, scope) for x in args[1:]))
                return self.value(args[1 if holds else 2], scope)
            case "mean" | "conditional":
                return self._mean(term, scope)
            case "norm_in":
                return self.norm(self.value(args[0], scope), args[1])
            case "zeros" | "identity" | "unit":
                place = [self.value(args[1], scope)] if op == "unit" else [1.0]
                return self._selected(partial(self._ones, term, scope), place)
            case "matrix_power":
                factors = [self.value(args[0], scope)] * self.integer(args[1], scope)
                one = self.value(Term("identity", term.shape[0]), scope)
                return apply(FUNCTIONS["matrix_mul"], one, *factors)
            case "diag":
                return self._diagonal(term, scope)
        if law := OPERATORS[op].stands_for:
            return self.value(stated(law, term), scope)
        if op not in BEYOND_NUMBERS:
            raise UnsupportedError
        return self._beyond_numbers(term, scope)

    def norm(self, matrix: Value, norm: Term) -> Value:
        is_dual = False
        while norm.op == "dual":
            is_dual, norm = not is_dual, norm.args[0]
        return self.tape.apply(NORMS[norm.op, is_dual and norm.op != "euclidean"], matrix)

    def _function(self, term: Term, values: Sequence[Value]) -> Value:
        first, last, sign = values[0], values[-1], ""
        match term.op:
            case "log":
                sign = "positive"
            case "pow" if isinstance(last, Node) or not last.is_integer():
                sign = "" if term.args[1].sort == "integer" else "nonnegative"
            case "pow" if isinstance(last, float) and last < 0:
                sign = "nonzero"
            case "entry" | "eig" if isinstance(first, Node):
                return self._selected(partial(self._entry, term.op, first), values[1:])
            case "svd_power" if isinstance(last, Node):
                raise UnsupportedError
        if sign not in ("", "nonzero") and isinstance(first, float) and first < 0:
            raise UndefinedError
        if sign in ("positive", "nonzero") and not array(first).any():
            raise UndefinedError
        found = self.tape.apply(FUNCTIONS[term.op], *values)
        if isinstance(found, float) and abs(found) > LARGEST_NUMBER:
            raise UnsupportedError
        if sign and isinstance(found, Node) and isinstance(first, Node):
            self.domains[found] = sign, first
        return found

    def _entry(self, op: str, matrix: Node, places: Sequence[Value]) -> Value:
        for place, size in zip(places, matrix.value.shape[STEPS:], strict=False):
            if isinstance(place, Node):
                raise UnsupportedError
            if not 1 <= place <= size:
                raise UndefinedError
        return self.tape.apply(FUNCTIONS[op], matrix, *places)

    def _folded(self, term: Term, scope: Scope) -> Value:
        index, first, last, body = term.args
        places = range(self.integer(first, scope), self.integer(last, scope) + 1)
        parts = [self.value(body, {**scope, index.value: float(i)}) for i in places]
        if parts:
            return self.tape.apply(FUNCTIONS[OPERATORS[term.op].folds], *parts)
        if term.op in ("range_min", "range_max"):
            raise UndefinedError
        if term.op == "matrix_product":
            return self.value(Term("identity", term.shape[0]), scope)
        return (
            self.value(Term("zeros", *term.shape), scope) if term.shape else float(term.op != "sum")
        )

    def _ones(self, term: Term, scope: Scope, rows: Sequence[Value]) -> Value:
        """A matrix of zeros, or with a diagonal of ones that starts in some row."""
        if isinstance(row := rows[0], Node):
            raise UnsupportedError
        shape = self.shape(term.shape, scope)
        entries = np.eye(shape[-2], shape[-1], 1 - int(row)) * (term.op != "zeros")
        return self.tape.constant(entries.reshape(*shape, 1))

    def _diagonal(self, term: Term, scope: Scope) -> Value:
        shape, parts = self.shape(term.shape, scope), []
        for i in range(min(shape[STEPS:])):
            corner = np.zeros((*shape, 1))
            corner[..., i, i, :] = 1.0
            entry = self.value(term.args[3], {**scope, term.args[0].value: i + 1.0})
            parts.append(self.tape.apply(np.multiply, entry, self.tape.constant(corner)))
        return self.tape.apply(FUNCTIONS["add"], *parts)

    def _mean(self, term: Term, scope: Scope) -> Value:
        """A random value that stands for a bound variable is held fixed, as that variable is."""
        source = term.args[0]
        if any(kind == "outcome" for _, kind in source.free):
            raise UnsupportedError
        step = max(self.integer(term.args[1], scope), 0) if term.args[1:] else 0
        held = (x for name, x in scope.items() if name in source.free and isinstance(x, Node))
        first = max((x.level for x in held), default=0)
        if not isinstance(body := self.value(source.args[1], scope), Node):
            return body
        if first > step and body.level <= first:
            raise UndefinedError
        return (
            self.tape.apply(average, body, float(max(step, first))) if body.level > step else body
        )

    def _beyond_numbers(self, term: Term, scope: Scope) -> Value:
        """An unknown, which is the same wherever the term is of the same values."""
        if not is_least_value(term):
            self.unsure.add(term.op)
        inner, parts = dict(scope), term.args
        if OPERATORS[term.op].binds and (bound := term.args[0]).symbol:
            shape = self.shape(bound.shape, scope)
            typical = 1.0 if bound.sort == "integer" else self.unknown(("bound", shape), shape)
            inner[bound.symbol], parts = typical, parts[1:]
        with self.unnoticed():
            values = [self.value(part, inner) for part in parts if part.sort != "norm"]
        key = term.op, *map(fingerprint, values)
        return self.unknown(key, _random_like(values, self.shape(term.shape, scope)))

    def unknown(self, key: Hashable, shape: tuple[int, ...], positive: float = 0.0) -> Value:
        if key not in self._named:
            self._named[key] = self.tape.unknown(shape, positive)
        return self._named[key]

    @contextmanager
    def unnoticed(self) -> Iterator[None]:
        """No premise is instantiated for the sake of the arguments that are used meanwhile."""
        was_noticing, self._is_noticing = self._is_noticing, False
        try:
            yield
        finally:
            self._is_noticing = was_noticing

    def selected(self, term: Term, scope: Scope, values: Sequence[Value]) -> Value:
        """The name at the head of a term, at these arguments in place of its own."""
        return self._selected(partial(self.named, term, scope), values)

    def _selected(self, at: Callable[[Sequence[Value]], Value], values: Sequence[Value]) -> Value:
        """At a random integer, something is at each outcome what it is at that integer."""
        for place, index in enumerate(values):
            is_drawn = isinstance(index, Node) and index.is_fixed and index.level > 0
            if is_drawn and isinstance(index, Node) and index.value.shape[STEPS:] == (1, 1, 1):
                found = None
                for each in np.unique(index.value).tolist():
                    there = self._selected(at, [*values[:place], each, *values[place + 1 :]])
                    is_there = self.tape.apply(np.equal, index, each)
                    found = (
                        there
                        if found is None
                        else self.tape.apply(np.where, is_there, there, found)
                    )
                assert found is not None
                return found
        return at(values)

    def named(self, term: Term, scope: Scope, values: Sequence[Value]) -> Value:
        name = name_of(term)
        assert name is not None
        places = self.seen[name]
        if self._is_noticing:
            places.setdefault(tuple(map(fingerprint, values)), tuple(values))
        elif term.op in APPLIED:
            places.setdefault(tuple(map(fingerprint, values[:-1])), tuple(values[:-1]))
        step = (self.value(term.args[1], scope),) if term.op == "prox" else ()
        key = term.op, name, *map(fingerprint, (*values, *step))
        if key in self._named:
            return self._named[key]
        # A definition may use earlier members, but not the same one at another point.
        member = term.op, name, *(x for x in values if isinstance(x, float))
        if member in self._open:
            raise _CircularError
        if len(self._open) > DEEPEST or len(self.tape.nodes) > MOST_NODES:
            raise UnsupportedError
        self._open.add(member)
        try:
            found = self._defined(term, name, values)
        finally:
            self._open.remove(member)
        if found is None and term.op in APPLIED:
            found = members.taken(self, term, scope, values, *step)
        elif found is None:
            found = self._drawn(term, name, scope, values)
        self._named[key] = found
        return found

    def is_computed(self, name: Symbol, op: str) -> bool:
        return any(x.body.args[0].op == op for x in self.theory.definitions.get(name, ()))

    def _defined(self, term: Term, name: Symbol, values: Sequence[Value]) -> Value | None:
        if term.op == "grad" and not self.is_computed(name, "value"):
            return None  # It has to agree with the values, so its equation is a constraint.
        for clause in self.theory.definitions.get(name, ()):
            head, body = clause.body.args
            if head.op == term.op and term.op != "prox":
                try:
                    for scope in self._matches(clause, head, values):
                        return self.value(body, scope)
                except (_CircularError, UndefinedError):
                    continue
                except UnsupportedError:
                    if len(self._open) > 1:
                        raise  # Else each level would try again, and the work would double.
                    self.unsure.add(body.op)
        return None

    def _matches(self, clause: Clause, head: Term, values: Sequence[Value]) -> Iterator[Scope]:
        """The values of a clause's variables at which `head` has these arguments."""
        if len(values) != len(arguments_of(head)):
            return
        pairs = list(zip(arguments_of(head), values, strict=True))
        bound = {x.symbol: value for x, value in pairs if x in clause.variables and x.symbol}
        for counts in clause.counts(bound):
            scope = counts | bound
            rest = ((self.value(x, scope), value) for x, value in pairs)
            if all(fingerprint(a) == fingerprint(b) for a, b in rest) and self.admits(
                clause, scope
            ):
                yield scope

    def _drawn(self, term: Term, name: Symbol, scope: Scope, values: Sequence[Value]) -> Value:
        shape = self.shape(term.shape, scope)
        if term.op in OPAQUE:
            self.unsure.add(term.op)
            shape = _random_like(values, shape)
        elif any(isinstance(value, Node) for value in values):
            raise UnsupportedError
        elif any(arg.sort == "outcome" for arg in term.args):
            steps = self._steps(name, values)
            if term.op == "random_integer":
                sizes = [OUTCOMES if [i] == steps[-1:] else 1 for i in range(STEPS + 3)]
                return self.tape.constant(np.arange(1.0, max(sizes) + 1).reshape(sizes))
            shape = *(OUTCOMES if i in steps else 1 for i in range(STEPS)), *shape[STEPS:]
        usual = MOSTLY if shape[-1] == shape[-2] else 0.0
        node = self.tape.unknown(shape, 1.0 if name in self.theory.positive else usual)
        self.free[node] = term
        return node

    def _steps(self, name: Symbol, values: Sequence[Value]) -> list[int]:
        """Those on whose draws a random name may depend. A member t is known at t + 1 at first."""
        own = next((int(x) for x in values if isinstance(x, float)), 0)
        firsts, ends = [0], []
        for clause in self.theory.timings.get(name, ()):
            source, when = clause.body.args
            for scope in self._matches(clause, source.args[1], values):
                if when.op == "past":
                    firsts.append(self.integer(when.args[0], scope))
                else:
                    ends.append(self.integer(when, scope))
        end = min(ends, default=max(own, *firsts) + 1)
        if 0 < end <= STEPS and (not values or end - 1 in values or not ends):
            self._draws.add(end - 1)
        return [step for step in sorted(self._draws) if max(firsts) <= step < end]


def _random_like(values: Sequence[Value], shape: tuple[int, ...]) -> tuple[int, ...]:
    outcomes = (x.value.shape[:STEPS] for x in values if isinstance(x, Node))
    return *np.broadcast_shapes(NUMBER[:STEPS], *outcomes), *shape[STEPS:]
