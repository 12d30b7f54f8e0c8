"""Points of small, round numbers, thousands at a time in floating point.

A rate that is nearly sharp fails only at a corner, where several hypotheses are tight at once.
Round numbers often land on one. The points that come closest to failing are varied and tried again.
"""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from certiform.verify.kernel.numbers import exact
from certiform.verify.kernel.operators import OPERATORS, SIGNS
from certiform.verify.kernel.rules import RefusedError
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.numbers.sampling import Sample
from certiform.verify.prover.witnesses.candidate import Candidate
from certiform.verify.prover.witnesses.samplers.sequence_sampler import candidate_in
from certiform.verify.prover.witnesses.unroll import Window, member_variable

_ODDS = {"1": 30, "0": 22, "2": 9, "1/2": 10, "-1": 8, "3": 3, "4": 3, "1/4": 3, "-2": 2}
_ODDS |= {"-1/2": 2, "3/2": 2, "3/4": 1, "1/3": 1, "1/10": 2, "10": 2, "9/10": 1, "1/100": 1}
_VALUES = tuple(map(Fraction, _ODDS))
"""The commoner, the simpler."""
POPULATION, SURVIVORS = 1_500, 100
GENERATIONS = 5
"""In the first round. Each later round adds as many."""
VARIED = 0.25
"""The share of a survivor's numbers that are drawn again."""
OFFERED = 3
TIE = 1e-9
"""Sides that agree to this share of their size count as equal."""


class GridSampler:
    """For a statement about numbers and their sequences, with no integer left to choose."""

    def __init__(self, statement: Statement, scope: Scope) -> None:
        if statement.recurrences or any(kind == "integer" for _, kind in statement.symbols):
            raise RefusedError("the integers are not fixed")
        self._state, self._window = scope.state, Window(statement, {}, 0)
        self._wanted = self._window.written_out(self._window.wanted)
        named = (head for head in statement.heads.values() if head.op == "variable")
        self._unknowns = [*named, *map(member_variable, sorted(self._window.members))]
        self._judged(np.zeros((1, len(self._unknowns)), dtype=int))  # Refuses what it cannot judge.

    def candidates(self, effort: int) -> Iterator[Candidate]:
        """Those that fail, the simplest first; and one that does not, to show that there is one."""
        random, odds = np.random.default_rng(effort), np.array([*_ODDS.values()])
        shape = POPULATION, len(self._unknowns)
        points = random.choice(len(odds), shape, p=odds / odds.sum())
        for _ in range(GENERATIONS * (1 + effort)):
            self._state.seconds_left()
            broken, slack = self._judged(points)
            if len(failing := points[(broken == 0) & (slack < 0)]):
                simplest = sorted({*map(tuple, failing)}, key=lambda point: (sum(point), point))
                yield from map(self._candidate, simplest[:OFFERED])
                return
            # Many claims hold with equality at points where all is 0, which leads nowhere.
            merit = 2 * broken + np.where(abs(slack) < 2 * TIE, 1, abs(slack))
            _, distinct = np.unique(merit, return_index=True)
            best = points[distinct[:SURVIVORS]]
            is_allowed = not broken[distinct[0]]
            fresh = random.choice(len(odds), shape, p=odds / odds.sum())
            points = np.where(random.random(shape) < VARIED, fresh, np.resize(best, shape))
        if is_allowed:
            yield self._candidate(tuple(best[0]))

    def _judged(self, points: Any) -> tuple[Any, Any]:
        """At each point: how many conditions fail, and the conclusion's slack."""
        numbers = np.array(_VALUES, dtype=float)[points]
        floats = _Floats(dict(zip(self._unknowns, numbers.T, strict=True)))
        nothing = np.zeros(len(points))
        with np.errstate(all="ignore"):
            broken = sum((floats.of(each) <= 0 for each in self._window.formulas), nothing)
            return broken, floats.of(self._wanted) + nothing

    def _candidate(self, point: tuple[int, ...]) -> Candidate:
        numbers = {x: exact(_VALUES[at]) for x, at in zip(self._unknowns, point, strict=True)}
        return candidate_in(self._window, Sample(numbers))


class _Floats:
    """A number's values at many points; or a formula's slack, which is positive where it holds."""

    def __init__(self, values: Mapping[Term, Any]) -> None:
        self._known = dict(values)

    def of(self, term: Term) -> Any:
        if term not in self._known:
            self._known[term] = self._applied(term, [self.of(arg) for arg in term.args])
        return self._known[term]

    @staticmethod
    def _applied(term: Term, values: list[Any]) -> Any:
        match term.op:
            case "number":
                return np.float64(term.value)
            case "and" | "or":
                join, start = (np.minimum, 1.0) if term.op == "and" else (np.maximum, -1.0)
                return reduce(join, values, start)
            case "not":
                return -values[0]
            case "implies":
                return np.maximum(-values[0], values[1])
            case "ite":
                return np.where(values[0] > 0, *values[1:])
            case op if op in SIGNS:
                left, right = values
                gap = (left - right) / (abs(left) + abs(right) + 1e-3)
                room = {"eq": -abs(gap), "ne": abs(gap)}.get(op, sum(SIGNS[op]) * gap)
                return np.nan_to_num(room + (TIE if 0 in SIGNS[op] else -TIE), nan=-1.0)
        if (function := getattr(np, OPERATORS[term.op].numpy, None)) is None:
            raise RefusedError(f"{term.op} is not evaluated in floating point")
        return reduce(function, values) if values[1:] else function(*values)
