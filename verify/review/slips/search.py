"""Looks for points at which a line fails, and then for the small edit that makes it follow."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from certiform.verify.kernel.clock import now
from certiform.verify.review.derivation.search import derive
from certiform.verify.review.problems import Problem, Suspicion
from certiform.verify.review.slips.evidence import SUSPECT, Candidate, candidates, unrepaired
from certiform.verify.review.slips.samples import Sample, samples
from certiform.verify.review.slips.wording import repair_text, witness_text

DERIVED = 3
"""How many edits the prover is asked about. Those that survive the samples are mostly true."""
SCREENING_SHARE, WITNESS_SECONDS = 0.5, 0.15


@dataclass(frozen=True)
class Counterexample:
    sample: Sample
    """Its premises hold at its valid points, and its goal fails at some of those."""

    @property
    def is_certain(self) -> bool:
        """Otherwise the model left out the meaning of something, such as an infimum."""
        return self.sample.model.unsure <= {"opaque", "opaque_matrix"}


@np.errstate(all="ignore")
def fails(problem: Problem, seconds: float) -> Counterexample | None:
    deadline = now() + seconds
    for sample in samples(problem, deadline):
        if sample.refute(deadline):
            return Counterexample(sample)
    return None


@np.errstate(all="ignore")
def suspicion(problem: Problem, counterexample: Counterexample, seconds: float) -> Suspicion | None:
    """None if nothing suggests a slip."""
    sample, deadline = counterexample.sample, now() + seconds
    found = candidates(problem, sample, now() + SCREENING_SHARE * seconds)
    best = max(_suspicions(problem, found, deadline), key=lambda x: x.weight, default=Suspicion())
    if best.weight < (weight := unrepaired(problem, sample)):
        best = Suspicion(weight=weight)
    if not best.weight:
        return None
    witness, failure = witness_text(sample, sample.roundest(now() + WITNESS_SECONDS))
    return replace(best, witness=witness, failure=failure)


def _suspicions(problem: Problem, found: list[Candidate], deadline: float) -> Iterator[Suspicion]:
    """Guesses, up to the first edit that the kernel derives."""
    for place, each in enumerate(islice(found, DERIVED)):
        repair, goal = repair_text(each.edit), each.edit.goal
        is_last = place + 1 == min(len(found), DERIVED)
        seconds = (deadline - now()) * (1.0 if is_last else 0.6)
        if each.weight >= SUSPECT and seconds > 0 and derive(replace(problem, goal=goal), seconds):
            yield Suspicion(repaired=goal, repair=repair, weight=each.weight)
            return
        yield Suspicion(repair=f"perhaps, {repair}", weight=each.weight_as_guess)
