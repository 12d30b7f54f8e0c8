"""The search for an example and a witness, where a statement has free sequences."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from random import Random
from typing import NamedTuple, cast

from certiform.verify.kernel.building import ONE, all_of, conjuncts, ge, variable
from certiform.verify.kernel.evaluation import Evaluator, Point, Truth
from certiform.verify.kernel.numbers import exact, is_exact
from certiform.verify.kernel.rules import Fact, Judgement, RefusedError
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import timing
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import has_matrices, sequences
from certiform.verify.prover.numbers.sampling import Sample, Sampler
from certiform.verify.prover.numbers.solver_models import models
from certiform.verify.prover.tactics.sequences.indices import indexed
from certiform.verify.prover.witnesses.confirming import proved_with, refuted_at
from certiform.verify.prover.witnesses.continuing import Continuation
from certiform.verify.prover.witnesses.sequence_sampler import SHORT, Draw, Drawing
from certiform.verify.prover.witnesses.shrinking import shrunk
from certiform.verify.prover.witnesses.unrolling import Window, bounded, member_variable

MAX_EXAMPLES = 40
MAX_DOUBTS = 4
MAX_SHRUNK = 40
"""Of more numbers than this, the members keep their shape."""
WAYS_ON = 2
PATIENCE = 12
"""A window is given up if so many draws in a row fail."""
SHRINKING_SECONDS = 0.6
SOLVER_SECONDS = 0.15
TIE = 1e-12
LONG, CLOSE = 20, 0.3
"""The first round draws longer sequences only if a margin is as close as this."""
_SHORTER = (1, 2, 3, 4, 6, 8, 10, 12, 16, 20, 25, 30, 40, 50, 70, 100, 150)


class Sweep(NamedTuple):
    """Some windows, each with integers up to `reach` past their bounds, and draws in each."""

    reach: int
    windows: int
    draws: int
    digits: int


_FIRST = (Sweep(3, 8, 14, 1), Sweep(14, 1, 24, 2), Sweep(60, 1, 110, 2))
_LATER = (Sweep(60, 1, 70, 2), Sweep(4, 5, 40, 6), Sweep(20, 1, 40, 6), Sweep(250, 1, 40, 2))
_WITH_MATRICES = (Sweep(3, 8, 24, 1),)


def has_free_sequences(statement: Statement) -> bool:
    """And beside them only numbers and single matrices."""
    heads = statement.heads.values()
    others = (head for head in heads if head.op == "map" or (head.shape and head.indices))
    return bool(sequences(*heads)) and not any(others)


class SequenceHunt:
    def __init__(self, statement: Statement, scope: Scope) -> None:
        self.examples: list[tuple[Window, Sample]] = []
        """Members that satisfy the hypotheses as far as they go."""
        self.count = 0
        self.suspect: Sample | None = None
        self._statement, self._scope, self._state = statement, scope, scope.state
        self._has_matrices = any(map(has_matrices, (*statement.assumptions, statement.goal)))
        self._random, self._doubts = Random(0), 0
        self._best: tuple[float, Draw | None] = math.inf, None
        conditions = [each for each in statement.conditions if not indexed(each)]
        conditions = [each for each in conditions if not has_matrices(each)]
        sizes = [size for head in statement.heads.values() for size in head.shape]
        self._whole = [variable(*each) for each in statement.symbols if each[1] == "integer"]
        conditions += [ge(size, ONE) for size in sizes if size.free]
        self._sizes = [x for x in self._whole if x in sizes]
        self._plain = all_of(*conditions)
        self._sampler = Sampler(conditions, self._whole, check_time=scope.state.seconds_left)

    def search(self, effort: int) -> Judgement | None:
        self._doubts = 0
        for sweep in _WITH_MATRICES if self._has_matrices else _LATER if effort else _FIRST:
            if not effort and sweep.reach > LONG and self._best[0] > CLOSE:
                break
            for window in islice(self._windows(sweep), sweep.windows):
                with suppress(*FAILURES):
                    for sample in self._samples(window, sweep, effort):
                        if judgement := self._confirmed(window, sample):
                            return judgement
        return None

    def conclude(self, fact: Fact) -> Judgement:
        """The verdict on a proof. The simplest examples are tried first."""
        self.examples.sort(key=lambda each: (each[0].top > SHORT, _complexity(each[1])))
        for window, sample in self.examples:
            with suppress(*FAILURES):
                for point in islice(Continuation(window, sample).points(), WAYS_ON):
                    with suppress(RefusedError), self._state.within(0.5):
                        return proved_with(self._scope, self._statement, fact, point)
        self.examples.clear()
        raise RefusedError("no example is confirmed")

    def _windows(self, sweep: Sweep) -> Iterator[Window]:
        """The shortest first; or the longest, if only one is wanted."""
        samples = self._sampler.samples(6 * len(self._whole) ** 2 + 18, 3, sweep.reach + 1)
        found = {self._integers(each) for each in samples}
        if sweep.windows == 1:
            found |= {
                (*ks[:at], k + sweep.reach, *ks[at + 1 :])
                for ks in sorted(found)[:1]
                for at, k in enumerate(ks)
            }
        ordered = sorted(found, key=lambda ks: (sum(map(abs, ks)), ks), reverse=sweep.windows == 1)
        for chosen in ordered:
            with suppress(ArithmeticError):
                integers = dict(zip(self._whole, chosen, strict=True))
                window = Window(self._statement, integers, sweep.reach)
                if all(balls.truth(f, {}) for f in window.formulas if not f.free):
                    yield window

    def _integers(self, sample: Sample) -> tuple[int, ...]:
        """The matrices are square and small, where the hypotheses allow that."""
        if sizes := [sample.numbers[x] for x in self._sizes]:
            square = Sample({**sample.numbers, **dict.fromkeys(self._sizes, min(sizes))})
            sample = square if square.truth(self._plain) else sample
        return tuple(int(sample.numbers[x]) for x in self._whole)

    def _samples(self, window: Window, sweep: Sweep, effort: int) -> Iterator[Sample]:
        """Those at which the conclusion seems to fail. Most draws vary the closest so far."""
        drawing, failures = Drawing(window, self._random, self._state.seconds_left), 0
        self._best = math.inf, self._best[1]
        for done in range(sweep.draws):
            like = self._best[1] if done < 3 or self._random.random() < 0.6 else None
            draw = drawing.draw(sweep.digits, like)
            if (failures := 0 if draw else failures + 1) == PATIENCE:
                break
            if draw and self._note(window, draw):
                yield draw.sample
        is_plain = not (self._has_matrices or self._statement.recurrences)
        if is_plain and sweep.windows > 1 and (effort or not self.examples):
            yield from self._solutions(window, failing=bool(self.examples))

    def _solutions(self, window: Window, failing: bool) -> Iterator[Sample]:
        formulas = [*window.formulas]
        formulas += [Term("not", window.written_out(window.wanted))] if failing else []
        reals = [variable(*each) for each in self._statement.symbols if each[1] == "real"]
        unknowns = [*reals, *map(member_variable, sorted(window.members))]
        for found in islice(models(formulas, unknowns, SOLVER_SECONDS), 1):
            numbers = {x: exact(cast(Fraction, found[x.value[0]])) for x in unknowns}
            sample = Sample({x: exact(k) for x, k in window.integers.items()} | numbers)
            if balls.truth(window.given, sample.values) and self._note(window, Draw(sample, {})):
                yield sample

    def _note(self, window: Window, draw: Draw) -> bool:
        """Keep a draw as an example, and as the closest to failing. Whether it seems to fail."""
        self.count += 1
        if len(self.examples) < MAX_EXAMPLES:
            self.examples.append((window, draw.sample))
        if not self._has_matrices and (margin := _margin(window, draw.sample)) > TIE:
            self._best = min(self._best, (margin, draw), key=lambda each: each[0])
            if margin < math.inf and window.top > SHORT:
                return False
        return self._fails(window, draw.sample)

    def _fails(self, window: Window, sample: Sample) -> bool:
        if not self._has_matrices:
            return sample.truth(window.wanted) is False
        with suppress(ArithmeticError):
            for point in islice(Continuation(window, sample).points(), 1):
                evaluator = Evaluator(point, self._statement.recurrences)
                truths = map(evaluator.truth, (*window.conditions, Term("not", window.wanted)))
                return all(each is Truth.TRUE for each in truths)
        return False

    def _confirmed(self, window: Window, sample: Sample) -> Judgement | None:
        if not (points := self._points(window, sample)) or self._doubts >= MAX_DOUBTS:
            return None
        self._doubts += 1
        shortest, simplest = self._shortened(window, sample)
        simplest = self._shrunk(shortest, simplest)
        for point in (*(self._points(shortest, simplest) if simplest != sample else ()), *points):
            with suppress(RefusedError), self._state.within(0.6):
                return refuted_at(self._scope, self._statement, point)
        self.suspect = self.suspect or simplest
        return None

    def _points(self, window: Window, sample: Sample) -> list[Point]:
        with suppress(*FAILURES):
            return list(islice(Continuation(window, sample).points(), WAYS_ON))
        return []

    def _shortened(self, window: Window, sample: Sample) -> tuple[Window, Sample]:
        """The same members up to a smaller index, if the claim fails there already."""
        for size in (each for each in _SHORTER if window.top > SHORT and each < window.top):
            integers = {x: min(k, size) for x, k in window.integers.items()}
            shorter = Window(self._statement, integers, size)
            gone = set(map(member_variable, window.members - shorter.members))
            numbers = {x: given for x, given in sample.numbers.items() if x not in gone}
            cut = replace(sample, numbers=numbers | {x: exact(k) for x, k in integers.items()})
            if balls.truth(shorter.given, cut.values) and self._fails(shorter, cut):
                return shorter, cut
        return window, sample

    def _shrunk(self, window: Window, sample: Sample) -> Sample:
        deadline = timing.now() + min(SHRINKING_SECONDS, self._state.seconds_left() / 2)
        fixed = set(window.integers)
        if len(sample.numbers) > MAX_SHRUNK:
            fixed.update(map(member_variable, window.members))
        held = {x: given for x, given in sample.numbers.items() if x in fixed}

        def whole(part: Sample) -> Sample:
            return replace(part, numbers={**sample.numbers, **part.numbers})

        def fails(part: Sample) -> bool:
            if timing.now() > deadline:
                return False
            moved = whole(part)
            return bool(balls.truth(window.given, moved.values)) and self._fails(window, moved)

        loose = {x: given for x, given in sample.numbers.items() if x not in held}
        return whole(shrunk(replace(sample, numbers=loose), fails))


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


def _complexity(sample: Sample) -> tuple[int, int]:
    """Short numbers are simple, though a sample that is mostly 0 shows little."""
    bits = sum(
        x.height_bits() + (0 if x else 3) if is_exact(x) else 50 for x in sample.numbers.values()
    )
    return bits // max(len(sample.numbers), 1), len(sample.numbers)
