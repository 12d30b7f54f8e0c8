"""Which edits of a failing line hold at all samples, and how likely each shows a slip.

A line also fails if a hypothesis was missed. Then an edit may well hold too, but of another sort:
it gives away much, or it undoes the step that the line takes, or it spoils the next link.
"""

from collections.abc import Hashable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from certiform.verify.kernel.clock import now
from certiform.verify.kernel.terms import Term
from certiform.verify.review.problems import Problem
from certiform.verify.review.slips.clauses import name_of
from certiform.verify.review.slips.edits import Edit, Kind, edits, relation_of, sides_of, with_sides
from certiform.verify.review.slips.samples import HOLDS_TO, PUSHED_BY, Sample, samples
from certiform.verify.review.slips.slacks import gap
from certiform.verify.review.slips.tape import fingerprint

SUSPECT = 0.5
"""The weight from which a line is reported."""
PRIORS: dict[Kind, float] = {
    "sign": 0.8,
    "constant": 0.8,
    "exponent": 0.78,
    "extreme": 0.78,
    "supplied": 0.75,
    "dropped": 0.75,
    "inverted": 0.75,
    "index": 0.72,
    "norm": 0.72,
    "reversed": 0.7,
    "name": 0.6,
    "loosened": 0.4,
}
"""The weight of a tight edit that the kernel derives. One name for another may be a missed
definition, and an equation that holds as an inequality may be one of equality's cases."""
UNREPAIRED = 0.52
EXAMINED = 6
"""Of the edits that hold at the samples, this many are put to a search."""


class Candidate(NamedTuple):
    edit: Edit
    weight: float
    """If the kernel derives it."""
    weight_as_guess: float


def candidates(problem: Problem, sample: Sample, deadline: float) -> list[Candidate]:
    """The likeliest first."""
    neighbours = [each for each in (problem.after, problem.before) if each]
    made = edits(problem.goal, neighbours)
    passed = [*_distinct(sample, (x for x in made if now() < deadline and sample.holds(x.goal)))]
    if not passed:
        return []
    others = [*islice(samples(problem, deadline, [problem.after] if problem.after else []), 2)]
    found: list[Candidate] = []
    for edit in sorted(passed, key=lambda x: (_looseness(sample, x), -PRIORS[x.kind], x.places)):
        if len(found) == EXAMINED or (found and now() > deadline):
            break
        if _survives(edit, sample, others, deadline):
            found.append(_weighed(problem, edit, sample, others, deadline))
    return sorted(found, key=lambda each: -each.weight)


def _distinct(sample: Sample, passed: Iterator[Edit]) -> Iterator[Edit]:
    """Of the edits that give the sides the same values, the likeliest."""
    best: dict[Hashable, Edit] = {}
    for edit in passed:
        sides = (fingerprint(sample.model.value(side, {})) for side in sides_of(edit.goal))
        rival = best.setdefault(key := (relation_of(edit.goal).op, *sides), edit)
        if PRIORS[edit.kind] > PRIORS[rival.kind]:
            best[key] = edit
    return iter(best.values())


def _looseness(sample: Sample, edit: Edit) -> float:
    """By how much it holds where the line fails, against how much the line fails by."""
    new, old = sample.gaps(edit.goal), sample.gaps(sample.goal)
    assert new is not None and old is not None
    if edit.kind in ("reversed", "loosened"):
        return 0.5
    return round(float(np.nanmin((new / -old)[sample.failing()])), 3)


def _survives(edit: Edit, sample: Sample, others: Sequence[Sample], deadline: float) -> bool:
    if not all(
        each.holds(edit.goal) for each in (sample, *others) if each.gaps(edit.goal) is not None
    ):
        return False
    return _is_equation(edit.goal) or not sample.refute(gap(sample.model, edit.goal), deadline)


def _is_equation(goal: Term) -> bool:
    return relation_of(goal).op in ("eq", "matrix_eq")


def _weighed(
    problem: Problem, edit: Edit, sample: Sample, others: Sequence[Sample], deadline: float
) -> Candidate:
    weight = PRIORS[edit.kind] - 0.03 * (edit.places > 1) - 0.02 * (0 in edit.sides)
    is_exact = _is_equation(edit.goal) or edit.kind == "reversed"
    is_tight = is_exact or _is_tight(edit, sample, deadline)
    if not is_tight:
        weight -= 0.25 if edit.kind == "constant" else 0.4
    if _undoes(edit):
        weight -= 0.35
    if not (sample.failing() & sample.sane()).any():
        weight -= 0.3
    weight += 0.15 * _effect_on_neighbours(problem, edit, others[0] if others else sample)
    is_plain = sample.is_understood and not sample.model.unsure
    return Candidate(edit, weight, weight - (0.2 if is_plain and is_tight else 0.5))


def _is_tight(edit: Edit, sample: Sample, deadline: float) -> bool:
    """Whether it can hold with equality at a point where the line fails."""
    if _looseness(sample, edit) < HOLDS_TO:
        return True
    slacks = [sample.below(gap(sample.model, edit.goal), 0.0), sample.below(sample.gap, -PUSHED_BY)]
    return bool(sample.push(slacks, deadline, sample.failing()).any())


def _undoes(edit: Edit) -> bool:
    """Whether the line would then say nothing: its sides are the same but for their order."""
    sides = sides_of(edit.goal)
    return len(sides) == 2 and _unordered(sides[0]) == _unordered(sides[1])


def _unordered(term: Term) -> Hashable:
    def flat(part: Term) -> Iterator[Term]:
        for arg in part.args:
            yield from flat(arg) if arg.op == part.op else (arg,)

    if term.op in ("add", "mul", "matrix_add", "min", "max"):
        return term.op, *sorted(map(_unordered, flat(term)), key=repr)
    return term.op, term.value, *map(_unordered, term.args)


def _effect_on_neighbours(problem: Problem, edit: Edit, sample: Sample) -> int:
    """1 if it mends a link that shares the edited side, and -1 if it spoils one."""
    effect = 0
    for own, link in enumerate((problem.before, problem.after)):
        if link and own in edit.sides and len(sides := [*sides_of(link)]) == 2:
            if sides[1 - own] != sides_of(problem.goal)[own]:
                continue
            sides[1 - own] = sides_of(edit.goal)[own]
            effect += _holds(sample, with_sides(link, sides)) - _holds(sample, link)
    return effect


def _holds(sample: Sample, formula: Term) -> bool:
    gaps = sample.gaps(formula)
    return gaps is not None and not (gaps[sample.valid] < -HOLDS_TO).any()


def unrepaired(problem: Problem, sample: Sample) -> float:
    """The weight of a link that rewrites a formula in the very same terms, and is never right."""
    is_link = _is_equation(problem.goal) and bool(problem.before or problem.after)
    if not is_link or sample.model.unsure or (sample.sane() & ~sample.failing()).any():
        return 0.0
    left, right = ({x for x in side.subterms() if name_of(x)} for side in sides_of(problem.goal))
    return UNREPAIRED if left == right and len(left) > 1 else 0.0
