"""Which edits of a failing line hold at all samples, and how likely each shows a slip.

A line also fails if a hypothesis was missed. Then an edit may well hold too, but of another sort:
it gives away much, or it undoes the step that the line takes, or it spoils the next link.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from certiform.verify.kernel.building import variable
from certiform.verify.kernel.clock import now
from certiform.verify.kernel.terms import Term
from certiform.verify.review.problems import Problem
from certiform.verify.review.slips.clauses import name_of
from certiform.verify.review.slips.edits import Edit, Kind, edits, relation_of, sides_of, with_sides
from certiform.verify.review.slips.samples import HOLDS_TO, Sample, samples
from certiform.verify.review.slips.tape import fingerprint

SUSPECT = 0.5
"""The weight from which a line is reported."""
PRIORS: dict[Kind, float] = {
    "reversed": 0.82,
    "sign": 0.8,
    "constant": 0.8,
    "exponent": 0.78,
    "extreme": 0.78,
    "supplied": 0.75,
    "dropped": 0.75,
    "inverted": 0.75,
    "index": 0.72,
    "norm": 0.72,
    "name": 0.6,
    "loosened": 0.4,
}
"""The weight of a tight edit that the kernel derives. One name for another may be a missed
definition, and an equation that holds as an inequality may be one of equality's cases."""
UNREPAIRED = 0.52
TIGHT = 0.05
"""An edit is tight if it can hold by as little as this share of what the line fails by."""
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
    parameters = [variable(*name) for name in sample.model.seen if name and name[1] == "real"]
    made = takewhile(lambda _: now() < deadline, edits(problem.goal, neighbours, parameters))
    if not (passed := [edit for edit in made if sample.holds(edit.goal)]):
        return []
    others = [*samples(problem, deadline, [problem.after] if problem.after else [])]
    everywhere = [sample, *(each for each in others if each.refute(deadline))]
    passed = [edit for edit in passed if all(each.allows(edit.goal) for each in others)]
    found: list[Candidate] = []
    for edit in sorted(_distinct(everywhere, passed), key=lambda x: _rank(sample, x)):
        if len(found) == EXAMINED or (found and now() > deadline):
            break
        if _survives(edit, everywhere, deadline):
            found.append(_weighed(problem, edit, everywhere, deadline))
    return sorted(found, key=lambda each: -each.weight)


def _distinct(everywhere: Sequence[Sample], passed: Sequence[Edit]) -> Iterable[Edit]:
    """Of the edits that give the sides the same values, the likeliest.

    A supplied factor is kept apart, since it may be an integer that is 2 in every sample.
    """
    best: dict[Hashable, Edit] = {}
    for edit in sorted(passed, key=lambda x: -PRIORS[x.kind]):
        models = [each.model for each in everywhere if each.gaps(edit.goal) is not None]
        sides = (fingerprint(x.value(side, {})) for x in models for side in sides_of(edit.goal))
        is_counted = edit.kind == "supplied" and _integers(edit.new) != _integers(edit.old)
        best.setdefault((relation_of(edit.goal).op, is_counted, *sides), edit)
    return best.values()


def _integers(term: Term) -> int:
    return sum(map(_integers, term.args)) + (term.op == "variable" and term.sort == "integer")


def _rank(sample: Sample, edit: Edit) -> tuple[float, ...]:
    """First come those that hold by least, against how much the line fails by."""
    new, old = sample.gaps(edit.goal), sample.gaps(sample.goal)
    assert new is not None and old is not None
    looseness = 0.0 if edit.kind == "reversed" else np.nanmin((new / -old)[sample.failing()])
    return round(float(looseness), 2), -PRIORS[edit.kind], edit.places


def _survives(edit: Edit, everywhere: Sequence[Sample], deadline: float) -> bool:
    if not all(each.allows(edit.goal) for each in everywhere):
        return False
    defined = (each for each in everywhere if each.gaps(edit.goal) is not None)
    return _is_equation(edit.goal) or not any(
        x.reaches(edit.goal, -TIGHT, deadline) for x in defined
    )


def _is_equation(goal: Term) -> bool:
    return relation_of(goal).op in ("eq", "matrix_eq")


def _weighed(
    problem: Problem, edit: Edit, everywhere: Sequence[Sample], deadline: float
) -> Candidate:
    sample = everywhere[0]
    weight = PRIORS[edit.kind] - 0.03 * (edit.places > 1) - 0.02 * (0 in edit.sides)
    defined = (each for each in everywhere if each.gaps(edit.goal) is not None)
    is_exact = _is_equation(edit.goal) or edit.kind == "reversed"
    is_tight = is_exact or any(each.reaches(edit.goal, TIGHT, deadline) for each in defined)
    if not is_tight:
        weight -= 0.25 if edit.kind == "constant" else 0.4
    if _undoes(edit):
        weight -= 0.35
    elif not is_exact and all(_is_identity(each, edit.goal) for each in everywhere):
        weight -= 0.12
    if not any((each.failing() & each.sane()).any() for each in everywhere):
        weight -= 0.3
    weight += 0.15 * _effect_on_neighbours(problem, edit, everywhere[min(len(everywhere) - 1, 1)])
    doubt = 0.2 if is_tight and not sample.model.unsure else 0.5
    return Candidate(edit, round(min(weight, 1.0), 2), round(weight - doubt, 2))


def _is_identity(sample: Sample, formula: Term) -> bool:
    gaps = sample.gaps(formula)
    return gaps is None or not (abs(gaps[sample.valid]) > HOLDS_TO).any()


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
    """1 if it mends a link that shares its side, or the chain's direction; -1 if it spoils."""
    if edit.kind == "reversed":
        ways = {_way(link) for link in (problem.before, problem.after) if link}
        return (_way(edit.goal) in ways) - (_way(problem.goal) in ways)
    effect = 0
    for own, link in enumerate((problem.before, problem.after)):
        if link and own in edit.sides and len(sides := [*sides_of(link)]) == 2:
            if sides[1 - own] != sides_of(problem.goal)[own]:
                continue
            sides[1 - own] = sides_of(edit.goal)[own]
            effect += sample.allows(with_sides(link, sides)) - sample.allows(link)
    return effect


def _way(link: Term) -> str:
    return {"le": "<", "lt": "<", "ge": ">", "gt": ">"}.get(relation_of(link).op, "")


def unrepaired(problem: Problem, sample: Sample) -> float:
    """The weight of a link that rewrites a formula in the very same terms, and is never right."""
    is_link = _is_equation(problem.goal) and bool(problem.before or problem.after)
    if not is_link or sample.model.unsure or (sample.sane() & ~sample.failing()).any():
        return 0.0
    left, right = ({x for x in side.subterms() if name_of(x)} for side in sides_of(problem.goal))
    return UNREPAIRED if left == right and len(left) > 1 else 0.0
