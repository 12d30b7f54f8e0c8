"""Follows a proof line by line, as `review` does, up to its first gap."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from certiform.verify.kernel.rules import Fact
from certiform.verify.prover.engine import timing
from certiform.verify.review.judging import judge
from certiform.verify.review.problems import SUSPECT_WEIGHT, Judged, Premise, Problem
from certiform.verify.review.theorems.arguments import Argument

LINK_SHARE = 0.3
"""Of the time that is left, for one line."""


class Gap(NamedTuple):
    reason: str
    timed_out: bool = False
    has_failed: bool = False
    """Whether its line fails at a point where that line's premises hold."""


class Following:
    def __init__(
        self,
        argument: Argument,
        deadline: float,
        steps: Sequence[Fact],
        prover: Callable[[Problem], Fact | None],
    ) -> None:
        """The `steps` of a comment are premises of each line. `prover` is the last resort."""
        self._links, self._deadline, self._prover = argument.links, deadline, prover
        self._steps = tuple(Premise(each.formula, "claim") for each in steps)
        self._gaps: dict[int, Gap | None] = {}
        self.facts: dict[int, Fact] = {}
        """Of the lines that follow, in the order in which they did. Each assumes its premises."""

    def gap_before(self, at: int) -> Gap | None:
        """The first in a conclusion's proof."""
        return next(filter(None, map(self.gap, self._links[at].needs)), None)

    def gap(self, at: int) -> Gap | None:
        """The first on the way to a line, which may be that line."""
        if at not in self._gaps:
            self._gaps[at] = Gap(f"{self._links[at].line} is used in its own proof")
            self._gaps[at] = self.gap_before(at) or self._own_gap(at)
        return self._gaps[at]

    def _own_gap(self, at: int) -> Gap | None:
        first, *others = self._links[at].cases
        gap = self._gap_in(first, at)
        return gap if gap and all(self._gap_in(each, at) for each in others) else None

    def _gap_in(self, case: Sequence[Premise], at: int) -> Gap | None:
        """A premise that is used must follow too. If it does not, the line is tried without it."""
        link, cause = self._links[at], None
        if link.problem is None:
            return Gap(f"{link.line} {link.flaw}")
        while True:
            pairs = zip(link.problem.premises, link.sources, strict=True)
            usable = [(x, own) for x, own in pairs if not any(map(self._gaps.get, own))]
            problem = replace(link.problem, premises=(*(x for x, _ in usable), *case, *self._steps))
            judged, fact = judge(problem, LINK_SHARE * max(self._deadline - timing.now(), 0))
            if not (fact or cause or judged.has_failed or judged.contradicting):
                fact = self._prover(problem)
            if fact is None or judged.contradicting:
                return cause or _described(link.line, judged)
            used = (x for i in judged.used or () for _, own in usable[i : i + 1] for x in own)
            if (inner := next(filter(None, map(self.gap, used)), None)) is None:
                self.facts[at] = fact
                return None
            cause = cause or inner


def _described(line: str, judged: Judged) -> Gap:
    if judged.contradicting:
        return Gap(f"{line} has premises that contradict each other")
    if (found := judged.suspicion) and found.repair and found.weight >= SUSPECT_WEIGHT:
        return Gap(f"{line} does not follow, but would with this edit: {found.repair}", False, True)
    if judged.has_failed:
        return Gap(f"{line} does not follow from the premises that were found", False, True)
    return Gap(f"{line} was not derived", judged.timed_out)
