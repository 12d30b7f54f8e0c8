"""Looks for points at which a line fails, and then for the small edit that makes it follow."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from certiform.verify.kernel.clock import now
from certiform.verify.kernel.operators import COMPARISONS
from certiform.verify.review.derivation.search import derive
from certiform.verify.review.problems import SUSPECT_WEIGHT, Problem, Suspicion
from certiform.verify.review.slips.edits import relation_of
from certiform.verify.review.slips.evidence import (
    Candidate,
    candidates,
    is_vacuous,
    unrepaired,
)
from certiform.verify.review.slips.samples import Sample, samples
from certiform.verify.review.slips.wording import repair_text, witness_text

RELATIONS = *COMPARISONS, "matrix_eq", "psd", "pd"
SAMPLING_SHARE, SCREENING_SHARE = 0.4, 0.6
"""Of the time, by which the samples are drawn, and by which the edits are weighed."""
FIRST_SHARE = 0.7
"""Of what is left, for deriving the likeliest edit."""
WITNESS_SECONDS = 0.1
"""For the search for round values."""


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
        if sample.failing().any():
            return Counterexample(sample)
    return None


@np.errstate(all="ignore")
def suspicion(problem: Problem, counterexample: Counterexample, seconds: float) -> Suspicion | None:
    """None if nothing suggests a slip."""
    if relation_of(problem.goal).op not in RELATIONS:
        return None
    deadline, screened = now() + seconds, now() + SCREENING_SHARE * seconds
    first = counterexample.sample
    further = samples(problem, now() + SAMPLING_SHARE * seconds, like=first)
    sample = next((each for each in further if each.failing().any()), first)
    if sample is first and not (first.failing() & first.sane()).any():
        return None
    found = candidates(problem, sample, further, screened)
    best = max(_suspicions(problem, found, deadline), key=lambda x: x.weight, default=Suspicion())
    if best.weight < (weight := unrepaired(problem, sample)):
        best = Suspicion(weight=weight)
    if not best.weight:
        return None
    witness, failure = witness_text(sample, sample.roundest(now() + WITNESS_SECONDS))
    return replace(best, witness=witness, failure=failure)


def _suspicions(problem: Problem, found: list[Candidate], deadline: float) -> Iterator[Suspicion]:
    """Guesses, up to the first edit that the kernel derives."""
    for each in found:
        repair, goal = repair_text(each.edit), each.edit.goal
        is_last = each is found[-1] or found[-1].weight < SUSPECT_WEIGHT
        seconds = (deadline - now()) * (1.0 if is_last else FIRST_SHARE)
        is_worth = each.weight >= SUSPECT_WEIGHT and seconds > 0
        if is_worth and (fact := derive(replace(problem, goal=goal), seconds)):
            if is_vacuous(fact, problem):
                continue
            yield Suspicion(repaired=goal, repair=repair, weight=each.weight)
            return
        yield Suspicion(repair=f"perhaps, {repair}", weight=each.weight_as_guess)
