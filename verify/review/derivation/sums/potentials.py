"""Guesses how the terms of a sum add up: which potential rises by them, and what is left."""

import heapq
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from itertools import count, permutations
from typing import NamedTuple

from certiform.verify.kernel.building import (
    MINUS_ONE,
    ONE,
    ZERO,
    add,
    div,
    ge,
    le,
    log,
    mul,
    power,
    sub,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import is_random
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.numbers.atoms import depends, has_op, sqrt
from certiform.verify.prover.numbers.function_field import Quotient
from certiform.verify.prover.numbers.words import matrix_sub
from certiform.verify.review.derivation import ground
from certiform.verify.review.derivation.sums.algebra import Algebra
from certiform.verify.review.derivation.sums.lines import Definitions, Line, lines, matched
from certiform.verify.review.derivation.sums.shapes import (
    Span,
    averaged,
    excess,
    inside_mean,
    is_unknown,
    linear_in,
    member,
    names,
    parts_with,
    span_of,
)

MAX_STATES = 30
"""Of the search for a combination of the premises. Each takes about two milliseconds."""
MAX_PLANS = 2
"""Of each kind, since a wrong plan costs a failed proof."""


class Sum(NamedTuple):
    """The goal: `rest` plus the sum of `summand` over the `span` is at least 0, or is 0."""

    rest: Term
    summand: Term
    counter: Term
    span: Span
    is_equation: bool


class Plan(NamedTuple):
    """Each summand is at least the rise of the `potential`, plus `steady`, plus `kept`."""

    potential: Term = ZERO
    steady: Term = ZERO
    """The same at each index."""
    kept: Term = ZERO
    """Its sum is a standard one, or a premise bounds it."""
    skips_first: bool = False
    """Summation by parts looks one index back, so the first term stays outside."""


class _Row(NamedTuple):
    """What a premise says is at least 0, or is 0: at the index, or in the sum of `summand`."""

    value: Quotient
    is_equation: bool
    summand: Term | None = None


class _State(NamedTuple):
    slack: Quotient
    """The summand, less the multiples of the rows and the rise of the plan's potential."""
    plan: Plan
    rows: frozenset[int] = frozenset()
    doubts: tuple[Quotient, ...] = ()
    """The multipliers whose sign is not plain."""


def exact_plans(scope: Scope, goal: Sum, loose: list[Plan]) -> Iterator[Plan]:
    """Those that leave no unknown, in the paper's own names and then with those written out."""
    definitions = Definitions(scope.stated)
    yield from _Search(scope, goal, Definitions(())).exact(loose)
    if definitions:
        yield from _Search(scope, goal, definitions).exact(loose)


class _Search:
    """Eliminates the summand's unknowns by the premises, until what is left telescopes."""

    def __init__(self, scope: Scope, goal: Sum, definitions: Definitions) -> None:
        self._scope, self._goal, self._algebra = scope, goal, Algebra(goal.counter)
        self._definitions, self._lines = definitions, list(lines(scope.stated))
        self._lines += [x for x in map(_squared, self._lines) if x not in self._lines]
        self._rows: dict[Term, _Row] = {}
        self._asked: set[int] = set()
        self._shares: list[Plan] = []
        """Each spreads the rest of the goal by weights whose total a premise gives."""

    def exact(self, loose: list[Plan]) -> Iterator[Plan]:
        """The plans that leave no unknown. Those that drop one go to `loose`."""
        algebra, order, seen, found = self._algebra, count(), set(), 0
        start = self._telescoped(_State(algebra.read(self._seen(self._goal.summand)), Plan()))
        waiting = [(0, 0, next(order), start)]
        for _ in range(MAX_STATES):
            if not waiting or found == MAX_PLANS:
                return
            self._scope.state.seconds_left()
            state = heapq.heappop(waiting)[-1]
            if not algebra.unknowns(state.slack):
                plan = self._plan(state)
                if not self._has_signs(state, plan):
                    loose.append(plan)
                elif not is_unknown(plan.kept) or normal(plan.kept) != normal(self._goal.summand):
                    found += 1
                    yield plan
                continue
            if state.plan != Plan() and len(loose) < MAX_PLANS:
                loose += dict.fromkeys([self._plan(state), state.plan])
            for child in map(self._telescoped, self._children(state)):
                if (key := (repr(child.slack), normal(child.plan.potential))) not in seen:
                    seen.add(key)
                    left = len(algebra.unknowns(child.slack))
                    heapq.heappush(waiting, (left, len(child.rows), next(order), child))
            if state is start:
                yield from self._shares[:1]

    def _has_signs(self, state: _State, plan: Plan) -> bool:
        (first, last), i = self._goal.span, self._goal.counter
        inner = self._scope.assuming(
            Span(add(first, ONE) if plan.skips_first else first, last).holds(i)
        )
        return all(ground.evident(inner, ge(self._algebra.term(each))) for each in state.doubts)

    def _seen(self, term: Term) -> Term:
        """With definitions unfolded; and in the mean, unless the goal is about one outcome."""
        if is_random(self._goal.summand):
            return self._definitions.unfolded(term)
        return averaged(self._definitions.unfolded(averaged(term)))

    def _plan(self, state: _State) -> Plan:
        algebra = self._algebra
        explicit = reduce(algebra.without, algebra.unknowns(state.slack), state.slack)
        steady = algebra.steady(explicit)
        kept = _plus(state.plan.kept, algebra.term(explicit - steady))
        return state.plan._replace(steady=algebra.term(steady), kept=kept)

    def _telescoped(self, state: _State) -> _State:
        for letter, earlier in self._neighbours(state.slack):
            moved = self._moved_back(state, letter)
            if earlier not in self._algebra.moving(moved.slack):
                return self._telescoped(moved)
        return state

    def _neighbours(self, slack: Quotient) -> list[tuple[int, int]]:
        letters = self._algebra.moving(slack)
        pairs = ((letter, self._algebra.predecessor(letter)) for letter in letters)
        return [
            (letter, earlier)
            for letter, earlier in pairs
            if earlier is not None and earlier in letters
        ]

    def _moved_back(self, state: _State, letter: int) -> _State:
        """With the terms that have a letter taken one index earlier."""
        algebra = self._algebra
        rest = algebra.without(state.slack, letter)
        earlier = algebra.earlier(algebra.term(state.slack - rest))
        plan = state.plan._replace(potential=_plus(state.plan.potential, earlier))
        return state._replace(slack=rest + algebra.read(earlier), plan=plan)

    def _children(self, state: _State) -> Iterator[_State]:
        algebra, letters = self._algebra, self._algebra.unknowns(state.slack)
        for letter, _ in self._neighbours(state.slack):
            if slope := algebra.slope(state.slack, letter):
                moved, has_weights = self._moved_back(state, letter), bool(algebra.moving(slope))
                yield moved._replace(plan=moved.plan._replace(skips_first=has_weights))
        slopes = {at: slope for at in letters if (slope := algebra.slope(state.slack, at))}
        for letter in set(slopes) - self._asked:
            self._ask(letter, letters)
        for at, row in enumerate(self._rows.values()):
            for letter in () if at in state.rows else slopes:
                own = algebra.slope(row.value, letter)
                if own and self._fits(row, weight := slopes[letter] / own):
                    kept = mul(algebra.term(weight), row.summand) if row.summand else ZERO
                    plan = state.plan._replace(kept=_plus(state.plan.kept, kept))
                    is_plain = row.is_equation or _signs(weight) == {True}
                    doubts = state.doubts if is_plain else (*state.doubts, weight)
                    yield _State(state.slack - weight * row.value, plan, state.rows | {at}, doubts)

    def _fits(self, row: _Row, weight: Quotient) -> bool:
        """A multiplier is made of weights, and is not negative for all their positive values."""
        atoms = [self._algebra.atoms[at] for at in self._algebra.moving(weight)]
        if atoms and (row.summand or has_op(add(*atoms), "matrix", "mean")):
            return False
        return row.is_equation or (True in _signs(weight) and not self._goal.is_equation)

    def _ask(self, letter: int, beside: list[int]) -> None:
        """Add the rows that may have a letter."""
        self._asked.add(letter)
        atom = inside_mean(self._algebra.atoms[letter])
        for line in self._lines:
            if (found := excess(line.formula)) and is_unknown(line.formula):
                with suppress(MalformedError, ZeroDivisionError):
                    self._add_instances(line, found[0] == "eq", self._seen(found[1]), atom)
        for below in parts_with(self._seen(self._goal.summand), "pow"):
            self._add_integral(atom, below)
        if atom.op == "dot" and any(self._has_total(x, y) for x, y in permutations(atom.args)):
            self._add(self._algebra.atoms[letter], True, self._algebra.atoms[letter])
        for x, y in permutations(
            [atom, *(inside_mean(self._algebra.atoms[at]) for at in beside)], 2
        ):
            if x.op == y.op == "value" and x.args[0] == y.args[0] and x != y:
                rise = Term("dot", Term("grad", *x.args), matrix_sub(y.args[1], x.args[1]))
                self._add(self._seen(sub(sub(y, x), rise)), False)

    def _add_integral(self, atom: Term, inverse: Term) -> None:
        """As for AdaGrad: a term over the running total, or its root, is at most an integral."""
        below = inverse.args[0]
        is_root = below.op == "pow" and below == sqrt(below.args[0])
        total = below.args[0] if is_root else below
        meaning = Definitions(self._scope.stated).of(total) or total
        is_total = any(names(x) >= names(atom) for x in parts_with(meaning, "sum"))
        if inverse.args[1] == MINUS_ONE and is_total:
            integral = add(below, below) if is_root else log(total)
            self._add(
                sub(sub(integral, self._algebra.earlier(integral)), mul(atom, inverse)), False
            )

    def _has_total(self, vector: Term, other: Term) -> bool:
        """Whether a premise may give the sum of the one factor, while the other stays the same."""
        totals = (
            x for line in self._lines for x in line.formula.subterms() if x.op == "matrix_sum"
        )
        is_given = any(
            names(x) & names(vector) and x.args[1] == self._goal.span.first for x in totals
        )
        return is_given and not depends(other, self._goal.counter)

    def _add_instances(self, line: Line, is_equation: bool, term: Term, atom: Term) -> None:
        index, last, variables = self._goal.counter, self._goal.span.last, line.variables
        if names(term).isdisjoint(names(atom)):
            return
        for part in linear_in(term, is_unknown)[1]:
            if part.op == "sum":
                inner = linear_in(member(part, index), is_unknown)[1]
                others = (matched(inside_mean(x), atom, variables) for x in inner)
                ends = next(filter(None, others), {}) | (
                    matched(part.args[2], last, variables) or {}
                )
                _, stated = excess(substitute(line.formula, ends)) or ("", ZERO)
                stated = stated if is_random(self._goal.summand) else averaged(stated)
                self._add(self._summand(substitute(term, ends)), is_equation, self._summand(stated))
                whole = linear_in(stated, lambda x: x.op == "sum")[0]
                inverses = parts_with(self._seen(self._goal.summand), "pow")
                below = {normal(x.args[0]) for x in inverses if x.args[1] == MINUS_ONE}
                is_below = not is_unknown(whole) or normal(whole) in below
                if is_equation and is_below and normal(whole) != ZERO:
                    share = mul(div(self._goal.rest, whole), self._summand(stated))
                    self._shares += [Plan(kept=share)] * depends(share, index)
            values = matched(inside_mean(part), atom, variables)
            if values and len(values) == len(variables):
                self._add(substitute(term, values), is_equation)
        if [x.sort for x in variables] == ["integer"]:
            self._add(substitute(term, {variables[0]: index}), is_equation)

    def _summand(self, term: Term) -> Term:
        """Of a premise's sums over the goal's range."""
        _, sums = linear_in(term, lambda x: x.op == "sum" and span_of(x) == self._goal.span)
        return add(*(mul(c, member(x, self._goal.counter)) for x, c in sums.items()))

    def _add(self, term: Term, is_equation: bool, summand: Term | None = None) -> None:
        if (key := normal(term)) not in self._rows and depends(key, self._goal.counter):
            self._rows[key] = _Row(self._algebra.read(term), is_equation, summand)


def _signs(weight: Quotient) -> set[bool]:
    """Whether each of its terms is positive, where the letters are."""
    return {coefficient > 0 for coefficient in (weight.top * weight.bottom).coeffs()}


def _squared(line: Line) -> Line:
    """From a bound on a length, the bound on its square."""
    left, right = line.formula.args
    is_bound = line.formula.op == "le" and left.op == "pow" and left == sqrt(left.args[0])
    return line._replace(formula=le(left.args[0], power(right, 2))) if is_bound else line


def _plus(one: Term, other: Term) -> Term:
    return add(*(each for each in (one, other) if each != ZERO))
