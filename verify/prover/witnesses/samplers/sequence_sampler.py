"""Points with sequences of numbers: their first members are drawn, and then extrapolated.

The search builds sequences of up to about 250 members: each at an end of what the hypotheses allow,
after a shape such as 1/t, or at random. A formula says how each goes on, and a proof confirms the
hypotheses there. So a nonlinear recursion with equality belongs in `recurrence`, not in `given`.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice
from random import Random
from typing import NamedTuple, cast

from certiform.verify.kernel.building import conjuncts, variable
from certiform.verify.kernel.evaluation import Point
from certiform.verify.kernel.numbers import exact, is_exact
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.sampling import Sample
from certiform.verify.prover.numbers.solver_models import models
from certiform.verify.prover.witnesses.candidate import Candidate, Outlook
from certiform.verify.prover.witnesses.samplers.extrapolation import Extrapolation
from certiform.verify.prover.witnesses.samplers.member_draws import SHORT, Draw, Drawing
from certiform.verify.prover.witnesses.unroll import (
    Window,
    bounded,
    integer_values,
    member_variable,
)

MAX_SHRUNK = 40
"""Of more numbers than this, the members keep their shape."""
WAYS_ON = 2
"""In so many ways a sequence is continued past its window."""
PATIENCE = 12
"""A window is given up if so many draws in a row fail."""
SOLVER_SECONDS = 0.15
TIE = 1e-12
"""A smaller margin is no sign that a failure is near: many claims hold with equality."""
LONG, CLOSE = 20, 0.3
"""The first round draws longer sequences only if a margin is as close as this."""
VARIED = 0.6
"""The share of the draws that vary the closest so far."""
_SHORTER = (1, 2, 3, 4, 6, 8, 10, 12, 16, 20, 25, 30, 40, 50, 70, 100, 150)


class Sweep(NamedTuple):
    """Some windows, each with integers up to `reach` past their bounds, and draws in each."""

    reach: int
    windows: int
    draws: int
    digits: int


_FIRST = (Sweep(3, 8, 14, 1), Sweep(14, 1, 24, 2), Sweep(60, 1, 110, 2))
_LATER = (Sweep(60, 1, 70, 2), Sweep(4, 5, 40, 6), Sweep(20, 1, 40, 6), Sweep(250, 1, 40, 2))


class SequenceSampler:
    def __init__(self, statement: Statement, scope: Scope) -> None:
        self._statement, self._state, self._random = statement, scope.state, Random(0)
        self._whole = [x for x in statement.heads.values() if x.sort == "integer"]
        self._best: tuple[float, Draw | None] = math.inf, None
        self._is_satisfied = False

    def candidates(self, effort: int) -> Iterator[Candidate]:
        """Of each sweep the rational points come first: the others take a proof to confirm."""
        for sweep in _LATER if effort else _FIRST:
            if not effort and sweep.reach > LONG and self._best[0] > CLOSE:
                break
            irrational = []
            for window in islice(self._windows(sweep), sweep.windows):
                with suppress(*FAILURES):
                    for sample in self._samples(window, sweep, effort):
                        self._is_satisfied = True
                        if all(map(is_exact, sample.numbers.values())):
                            yield candidate_in(*_shortened(window, sample))
                        else:
                            irrational.append((window, sample))
            yield from (candidate_in(*_shortened(*each)) for each in irrational)

    def _windows(self, sweep: Sweep) -> Iterator[Window]:
        """The shortest first; or the longest, if only one is wanted."""
        chosen = integer_values(self._statement, self._whole, sweep.reach)
        if sweep.windows == 1:
            chosen += [{**least, x: least[x] + sweep.reach} for least in chosen[:1] for x in least]
            chosen.sort(key=lambda integers: -sum(map(abs, integers.values())))
        for integers in chosen:
            with suppress(ArithmeticError):
                window = Window(self._statement, integers, sweep.reach)
                if all(balls.truth(f, {}) for f in window.formulas if not f.free):
                    yield window

    def _samples(self, window: Window, sweep: Sweep, effort: int) -> Iterator[Sample]:
        drawing, failures = Drawing(window, self._random, self._state.seconds_left), 0
        self._best = math.inf, self._best[1]
        for done in range(sweep.draws):
            like = self._best[1] if done < 3 or self._random.random() < VARIED else None
            draw = drawing.draw(sweep.digits, like)
            if (failures := 0 if draw else failures + 1) == PATIENCE:
                break
            if draw:
                if TIE < (margin := _margin(window, draw.sample)) < self._best[0]:
                    self._best = margin, draw
                yield draw.sample
        is_plain = sweep.windows > 1 and not self._statement.recurrences
        if is_plain and (effort or not self._is_satisfied):
            yield from self._solutions(window)

    def _solutions(self, window: Window) -> Iterator[Sample]:
        formulas = [*window.formulas]
        formulas += [Term("not", window.written_out(window.wanted))] if self._is_satisfied else []
        reals = [variable(*each) for each in self._statement.symbols if each[1] == "real"]
        unknowns = [*reals, *map(member_variable, sorted(window.members))]
        for found in islice(models(formulas, unknowns, SOLVER_SECONDS), 1):
            numbers = {x: exact(cast(Fraction, found[x.value[0]])) for x in unknowns}
            sample = Sample({x: exact(k) for x, k in window.integers.items()} | numbers)
            if balls.truth(window.given, sample.values):
                yield sample


def candidate_in(window: Window, sample: Sample) -> Candidate:
    def points(chosen: Sample) -> Iterator[Point]:
        with suppress(*FAILURES):
            yield from islice(Extrapolation(window, chosen).points(), WAYS_ON)

    held = window.members if len(sample.numbers) > MAX_SHRUNK else ()
    fixed = frozenset((*window.integers, *map(member_variable, held)))
    return Candidate(sample, partial(_check, window), points, fixed)


def _check(window: Window, sample: Sample) -> Outlook:
    if sample.truth(window.wanted) is not False:
        return Outlook.HOLDS
    return Outlook.FAILS if balls.truth(window.given, sample.values) else Outlook.EXCLUDED


def _shortened(window: Window, sample: Sample) -> tuple[Window, Sample]:
    """The same members up to a smaller index, if the claim fails there already."""
    if window.top > SHORT and _check(window, sample) is Outlook.FAILS:
        for size in (each for each in _SHORTER if each < window.top):
            integers = {x: min(k, size) for x, k in window.integers.items()}
            shorter = Window(window.statement, integers, size)
            gone = set(map(member_variable, window.members - shorter.members))
            numbers = {x: given for x, given in sample.numbers.items() if x not in gone}
            cut = replace(sample, numbers=numbers | {x: exact(k) for x, k in integers.items()})
            if _check(shorter, cut) is Outlook.FAILS:
                return shorter, cut
    return window, sample


def _margin(window: Window, sample: Sample) -> float:
    """How far the conclusion's inequalities are from failing, beside the size of their sides."""
    parts = conjuncts(window.statement.conclusion)
    if any(part.op not in ("le", "lt", "ge", "gt") for part in parts):
        return math.inf
    margins = []
    for part in parts:
        left, right = (sample.value(bounded(side, window.top)) for side in part.args)
        gap = float((right - left) / (abs(left) + abs(right)))
        margins.append(-math.inf if math.isnan(gap) else gap if part.op in ("le", "lt") else -gap)
    return min(margins)
