"""Points at which the premises of a line hold, for one choice of its integers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from certiform.verify.kernel.building import gt
from certiform.verify.kernel.clock import now
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.review.problems import Premise, Problem
from certiform.verify.review.slips.arrays import FUNCTIONS, least
from certiform.verify.review.slips.clauses import Clause, Theory, name_of
from certiform.verify.review.slips.edits import is_rewriting
from certiform.verify.review.slips.instantiation import Instances
from certiform.verify.review.slips.integers import assignments
from certiform.verify.review.slips.model import Model
from certiform.verify.review.slips.projection import projected
from certiform.verify.review.slips.slacks import ROUNDING, STRICT, gap, gap_by_outcome
from certiform.verify.review.slips.tape import (
    POINTS,
    Array,
    Node,
    Program,
    UndefinedError,
    UnsupportedError,
    Value,
    ancestors,
    array,
    at_points,
)

FAILS_BY = 4e-3
"""A line fails if it misses by this much. Where premises hold to `ROUNDING`, and force a square
to be 0, what is squared may still be 1e-5, and a factor of 1/`STRICT` makes that 1e-3."""
PUSHED_BY = 5 * FAILS_BY
HOLDS_TO = 1e-4
"""A line holds if it misses by less. In between, a point says nothing."""
STARTS = POINTS // 2
"""The other points are room for those that a later search finds."""
SETTLED, PUSHED = 8, 2
"""A search for the premises, and one for something more, may stop once it has this many points."""

FARTHER = "earlier lines, or premises about other names"
"""What a sample goes without, if it cannot meet them."""
FARTHER_SHARE = 0.5
"""Of the time left, for a try at those."""

Mask = NDArray[np.bool_]


class Sample:
    def __init__(
        self,
        goal: Term,
        theory: Theory,
        integers: Mapping[Symbol, float],
        beside: Iterable[Term] = (),
    ) -> None:
        """The premises that bear on the formulas `beside` the goal are met too."""
        self.goal, self.model = goal, Model(theory, integers)
        self.gap = gap(self.model, goal)
        self.names = frozenset(self.model.seen)
        """Those of the goal, and of the definitions that it uses."""
        self.is_understood = not self.model.unsure
        """Whether the model gives all in the goal its full meaning."""
        for formula in beside:
            with suppress(UndefinedError, UnsupportedError):
                gap(self.model, formula)
        self._built = len(self.model.tape.nodes)
        self.valid: Mask = np.zeros(POINTS, bool)
        """At which points the premises hold, and all is defined."""
        self._slacks: list[Value] = []

    def integers_used(self) -> dict[Symbol, float]:
        return {name: self.model.integers[name] for name in self.model.counted}

    def settle(self, deadline: float, goes_far: bool = True) -> bool:
        """Meet the premises about the goal's own names, and if it fails there, the others too."""
        instances, clauses = Instances(self.model), self.model.theory.clauses
        near = [each for each in clauses if _is_near(each, self.model.seen.keys())]
        stated = [each for each in near if each.premise.role != "claim"]
        if not instances.extend(stated, deadline):
            return False
        assumed, starts = [*instances.slacks], np.arange(STARTS)
        limit = now() + FARTHER_SHARE * (deadline - now())
        if is_rewriting(self.goal) and len(stated) < len(near):
            # It hardly needs an earlier line, and a false one could force its terms to be 0.
            self.model.unsure.add(FARTHER)
            return self._meet(assumed, starts, deadline)
        if not (instances.extend(near, limit) and self._meet(instances.slacks, starts, limit)):
            # An earlier line may be false, and should not hide a slip in this one.
            self.model.unsure.add(FARTHER)
            if len(assumed) == len(instances.slacks) or not self._meet(assumed, starts, deadline):
                return False
            goes_far = False
        if self._refute(deadline) and goes_far and len(near) < len(clauses):
            kept, count = (self._slacks, self.valid), len(instances.slacks)
            sources = np.lexsort((~self.valid, ~self.failing()))[:STARTS]
            limit = now() + FARTHER_SHARE * (deadline - now())
            is_whole = instances.extend(clauses, limit)
            if is_whole and len(instances.slacks) == count:
                return True
            if is_whole and self._meet(instances.slacks, sources, limit):
                self._refute(deadline)
            else:
                self._slacks, self.valid = kept
                self.model.unsure.add(FARTHER)
        return True

    def _meet(self, given: Sequence[Value], sources: NDArray[np.intp], deadline: float) -> bool:
        slacks = [*given, *self._defined(ancestors([self.gap, *given]))]
        distinct = {array(x).round(9).tobytes(): x for x in slacks if not _is_trivial(x)}
        self._slacks, self.valid = [*distinct.values()], np.zeros(POINTS, bool)
        return bool(self._moved([], sources, deadline, SETTLED).any())

    def _defined(self, nodes: Iterable[Node]) -> list[Value]:
        """The slacks of the domains of these values."""
        apply, found = self.model.tape.apply, []
        for sign, value in filter(
            None, map(self.model.domains.get, sorted(nodes, key=lambda x: x.place))
        ):
            size = apply(np.abs, value) if sign == "nonzero" else value
            found.append(size if sign == "nonnegative" else apply(np.subtract, size, STRICT / 10))
        return found

    def push(self, slacks: Sequence[Value], deadline: float, starts: Mask | None = None) -> Mask:
        """Move copies of valid points, until these slacks are met too. It says where they are."""
        sources = np.flatnonzero(self.valid if starts is None else starts)[:STARTS]
        return self._moved(slacks, sources, deadline, PUSHED)

    def roundest(self, deadline: float) -> int:
        """A point at which the goal fails: with round values, as far as the premises allow."""
        failing = self.failing()
        sources = np.flatnonzero(
            failing & self.sane() if (failing & self.sane()).any() else failing
        )
        named = [node for node, term in self.model.free.items() if term.op == "variable"]
        for frozen in self.model.tape.unknowns, named, []:
            found = self._moved([self._violation()], sources[:STARTS], deadline, 1, frozen)
            if (found := found & self.sane() if self.sane()[sources[0]] else found).any():
                return int(found.argmax())
        return int(sources[0])

    def positives(self) -> set[Term]:
        """The goal's parameters, but for those that the premises keep from being positive."""
        named = (
            x
            for x in self.model.free.items()
            if x[1].op == "variable" and x[1].symbol in self.names
        )
        return {term for node, term in named if (at_points(node)[0, self.valid] > 0).any()}

    def sane(self) -> Mask:
        """The points at which each unknown number is positive, unless it is at no valid point."""
        found = self.valid.copy()
        for node, term in self.model.free.items():
            is_positive = (at_points(node) > 0).all(axis=0)
            if not term.shape and name_of(term) in self.names and (is_positive & self.valid).any():
                found &= is_positive
        return found

    def _moved(
        self,
        extra: Sequence[Value],
        sources: NDArray[np.intp],
        deadline: float,
        enough: int,
        frozen: Sequence[Node] | None = None,
    ) -> Mask:
        """If some unknowns are `frozen`, even none, all start from round values."""
        slacks, found = [*self._slacks, *extra], np.zeros(POINTS, bool)
        if any(_is_fixed(x) and at_points(x).min() < -ROUNDING for x in slacks):
            return found
        program = Program(x for x in slacks if isinstance(x, Node) and not x.is_fixed)
        start, moving = program.start()[:, sources], _rows(program.unknowns, program.unknowns)
        if frozen is not None:
            start, moving = _rounded(start), np.setdiff1d(moving, _rows(program.unknowns, frozen))
        moved, arrived = projected(program, start, moving, deadline, enough)
        if arrived.any():
            # They take the places of invalid points, and then of those at which the goal holds.
            places = np.lexsort((-np.arange(POINTS), self.failing(), self.valid))[: arrived.sum()]
            targets = places if self.valid.any() else sources[arrived]
            unknowns = self.model.tape.unknowns
            everything = Program(unknowns).start()
            everything[:, targets] = everything[:, sources[arrived]]
            everything[np.ix_(_rows(unknowns, program.unknowns), targets)] = moved[:, arrived]
            self.model.tape.move(unknowns, everything)
            found[targets] = self.valid[targets] = True
        return found

    def gaps(self, formula: Term) -> Array | None:
        """At each point, by how much a formula holds. It is None if that has no value."""
        with suppress(UndefinedError, UnsupportedError):
            value = gap(self.model, formula)
            found: Array = at_points(value)[0]
            for slack in self._defined(ancestors([value], self._built)):
                found = np.where(at_points(slack).min(axis=0) < -ROUNDING, np.nan, found)
            return found
        return None

    def failing(self) -> Mask:
        gaps: Array = at_points(self.gap)[0]
        return self.valid & np.isfinite(gaps) & (gaps < -FAILS_BY)

    def allows(self, formula: Term) -> bool:
        """Whether it fails at no valid point."""
        gaps = self.gaps(formula)
        return gaps is None or not (gaps[self.valid] < -HOLDS_TO).any()

    def holds(self, formula: Term) -> bool:
        """Whether it is defined and true at every valid point."""
        gaps = self.gaps(formula)
        return gaps is not None and bool((gaps[self.valid] > -HOLDS_TO).all())

    def _refute(self, deadline: float) -> bool:
        """Whether the goal fails at some valid point, after a search for one."""
        return bool(self.failing().any() or self.push([self._violation()], deadline).any())

    def reaches(self, formula: Term, share: float, deadline: float) -> bool:
        """Whether, where the goal fails by 1, another formula can be left a gap of just `share`."""
        apply = self.model.tape.apply
        own, other = (gap_by_outcome(self.model, each) for each in (self.goal, formula))
        excess = apply(np.add, other, apply(np.multiply, own, share))
        shortfall = apply(least, apply(np.maximum, excess, apply(np.add, own, FAILS_BY)))
        if (self.valid & (at_points(shortfall)[0] <= 0)).any():
            return True
        slacks = [apply(np.negative, shortfall), self._violation()]
        return bool(self.failing().any() and self.push(slacks, deadline, self.failing()).any())

    def can_hold(self, deadline: float) -> bool:
        """Whether the goal holds with room to spare at some point, after a search for one."""
        return bool(
            self.push([self.model.tape.apply(np.subtract, self.gap, PUSHED_BY)], deadline).any()
        )

    def _violation(self) -> Value:
        return self.model.tape.apply(np.subtract, -PUSHED_BY, self.gap)


def _is_near(clause: Clause, names: Set[Symbol | None]) -> bool:
    """Whether it brings in no further name, or is an assumption that brings only parameters."""
    new = (name for name in clause.names if name not in names)
    return all(kind == "real" and clause.premise.role != "claim" for _, kind in new)


def _rows(unknowns: Sequence[Node], chosen: Sequence[Node]) -> NDArray[np.intp]:
    wanted = set(chosen)
    sizes = [node.value[..., 0].size for node in unknowns]
    return np.flatnonzero(np.repeat([node in wanted for node in unknowns], sizes))


def _rounded(points: Array) -> Array:
    """To a whole number, or a small one to a power of 1/2."""
    halved = np.sign(points) * 2 ** np.log2(abs(points)).round()
    return np.where(abs(points) > 1, points.round(), np.where(abs(points) < STRICT, 0.0, halved))


def _is_fixed(slack: Value) -> bool:
    return not isinstance(slack, Node) or slack.is_fixed


def _is_trivial(slack: Value) -> bool:
    """As for an equation that has computed its own left side."""
    return bool((abs(at_points(slack)) < ROUNDING).all()) and (
        _is_fixed(slack) or _is_difference(slack)
    )


def _is_difference(slack: Value) -> bool:
    return isinstance(slack, Node) and slack.function is not FUNCTIONS["max"]


def samples(problem: Problem, deadline: float, like: Sample | None = None) -> Iterator[Sample]:
    """One for each choice of the integers at which the premises can be met, until time is up.

    Those `like` a counterexample are for judging edits. They take in the next link, and have
    positive parameters: papers seldom say that a constant is so, and it is no slip to need that.
    """
    signs = (Premise(gt(each), "assumption") for each in sorted(like.positives() if like else ()))
    theory, tried = Theory((*problem.premises, *signs)), list[dict[Symbol, float]]()
    beside = [problem.after] if like and problem.after else []
    for integers in assignments(problem.goal, theory):
        if now() > deadline or any(each.items() <= integers.items() for each in tried):
            continue
        with suppress(UndefinedError, UnsupportedError):
            sample = Sample(problem.goal, theory, integers, beside)
            is_settled = sample.settle(deadline, not like or FARTHER not in like.model.unsure)
            tried.append(sample.integers_used())
            if is_settled:
                yield sample
