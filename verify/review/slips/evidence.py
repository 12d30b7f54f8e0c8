"""Which edits of a failing line hold at all samples, and how likely each shows a slip.

A line also fails if a hypothesis was missed. Then an edit may well hold too, but of another sort:
it gives away much, or it undoes the step that the line takes, or it spoils the next link.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from certiform.verify.kernel.building import conjuncts, variable
from certiform.verify.kernel.clock import now
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.review.problems import SUSPECT_WEIGHT, Problem
from certiform.verify.review.slips.clauses import names_in
from certiform.verify.review.slips.edits import (
    Edit,
    Kind,
    edits,
    is_equation,
    is_rewriting,
    relation_of,
    sides_of,
    with_sides,
)
from certiform.verify.review.slips.samples import FARTHER, HOLDS_TO, Sample
from certiform.verify.review.slips.slacks import ROUNDING
from certiform.verify.review.slips.tape import (
    UndefinedError,
    UnsupportedError,
    array,
    fingerprint,
)

PRIORS: dict[Kind, float] = {
    "extreme": 0.83,
    "reversed": 0.82,
    "sign": 0.8,
    "constant": 0.8,
    "exponent": 0.78,
    "supplied": 0.75,
    "dropped": 0.75,
    "inverted": 0.75,
    "offset": 0.75,
    "index": 0.72,
    "norm": 0.72,
    "name": 0.5,
    "loosened": 0.4,
}
"""The weight of a tight edit that the kernel derives. One name for another may be a missed
definition, and an equation that holds as an inequality may be one of equality's cases."""
MENDS = 0.15
"""What an edit gains if it mends a neighbouring link. An equation loses as much if the edit spoils
the next link, and no more, since authors carry their slips along."""
# What an edit loses. Each of the first five clears a line, unless a neighbour is mended.
EMPTY = 0.4  # the line would say nothing
LOOSE = 0.4  # it gives away more than it has to
ODD_SIGNS = 0.33  # the line fails only if some member or opaque term is negative
UNTESTED = 0.35  # it is not derived, and the samples say little
SPOILS = 0.32  # a link before it, or after an inequality, held and would no longer
NO_PROGRESS = 0.3  # with 2 - c or 1 for 1 - c, a bound is true for want of a contraction
LOOSE_CONSTANT = 0.25  # authors round their constants up
UNPROVED = 0.2  # it holds at the samples, which are few and small
SPECIAL_CASE = 0.2  # a line is often true if two of its names are equal, or one is 1
IDENTITY = 0.12  # the author wrote an inequality, and the edit makes the sides equal
SPREAD, ON_THE_LEFT = 0.03, 0.02  # these only break ties
UNREPAIRED = 0.52
TIGHT = 0.05
"""An edit is tight if it can hold by as little as this share of what the line fails by."""
EXAMINED = 3
"""Of the edits that hold at the samples, this many are put to a search."""


class Candidate(NamedTuple):
    edit: Edit
    weight: float
    """If the kernel derives it."""
    weight_as_guess: float


def candidates(
    problem: Problem, sample: Sample, further: Iterable[Sample], deadline: float
) -> list[Candidate]:
    """The likeliest first. Searches cost time, so edits are first weighed on the samples alone."""
    neighbours = [each for each in (problem.after, problem.before) if each]
    parameters = [variable(*name) for name in sample.model.seen if name and name[1] == "real"]
    made = takewhile(lambda _: now() < deadline, edits(problem.goal, neighbours, parameters))
    passed = {x: _at_sight(sample, x) for x in made if sample.holds(x.goal)}
    if not (passed := {x: w for x, w in passed.items() if w + MENDS >= SUSPECT_WEIGHT}):
        return []
    others = [*further]
    everywhere = [sample, *(each for each in others if each.failing().any())]
    is_sane = any((each.failing() & each.sane()).any() for each in everywhere)
    allowed = [edit for edit in passed if all(each.allows(edit.goal) for each in others)]
    weights = {
        edit: passed[edit]
        + _effect_on_neighbours(problem, edit, sample)
        - ODD_SIGNS * (not is_sane)
        for edit in _distinct(everywhere, allowed)
    }
    found: list[Candidate] = []
    for edit in sorted(weights, key=lambda x: LOOSE * _looseness(sample, x) - weights[x]):
        if len(found) == EXAMINED or (found and now() > deadline):
            break
        if weights[edit] >= SUSPECT_WEIGHT and _survives(edit, everywhere, deadline):
            found.append(_searched(problem, edit, weights[edit], everywhere, deadline))
    return sorted(found, key=lambda each: -each.weight)


def _at_sight(sample: Sample, edit: Edit) -> float:
    weight = PRIORS[edit.kind] - SPREAD * (edit.places > 1) - ON_THE_LEFT * (0 in edit.sides)
    if _undoes(edit) or _collapses(sample, edit):
        return weight - EMPTY
    weight -= SPECIAL_CASE * (edit.kind == "dropped" and edit.places > 1)
    if is_equation(edit.goal):
        return weight
    has_lost_name = edit.kind == "dropped" and names_in(edit.goal) < names_in(sample.goal)
    weight -= NO_PROGRESS * (edit.kind == "offset" or has_lost_name)
    weight -= SPECIAL_CASE * (edit.kind == "name")
    return weight - IDENTITY * _is_identity(sample, edit.goal)


def _collapses(sample: Sample, edit: Edit) -> bool:
    """Whether some part would then be a constant in disguise, as x - x is."""

    def is_constant(term: Term) -> bool:
        return bool((np.ptp(array(sample.model.value(term, {})), axis=-1) < ROUNDING).all())

    def collapses(old: Term, new: Term) -> bool:
        if old == new or not new.args:
            return False
        is_value = new.sort in ("real", "matrix") and old.sort == new.sort and names_in(new)
        if is_value and is_constant(new) and not is_constant(old):
            return True
        is_open = new.op not in BINDERS or new.op in ("random", "almost_surely")
        is_alike = is_open and old.op == new.op and len(old.args) == len(new.args)
        return is_alike and any(map(collapses, old.args, new.args))

    with suppress(UndefinedError, UnsupportedError):
        return collapses(sample.goal, edit.goal)
    return False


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


def _looseness(sample: Sample, edit: Edit) -> float:
    """By how little it holds, against how much the line fails by. It is from 0 to 1."""
    new, old = sample.gaps(edit.goal), sample.gaps(sample.goal)
    assert new is not None and old is not None
    ratio = 0.0 if edit.kind == "reversed" else max(np.nanmin((new / -old)[sample.failing()]), 0.0)
    return float(ratio / (1 + ratio))


def _survives(edit: Edit, everywhere: Sequence[Sample], deadline: float) -> bool:
    if not all(each.allows(edit.goal) for each in everywhere):
        return False
    if edit.kind == "reversed":
        return not any(each.can_hold(deadline) for each in everywhere)
    defined = (each for each in everywhere if each.gaps(edit.goal) is not None)
    return is_equation(edit.goal) or not any(
        x.reaches(edit.goal, -TIGHT, deadline) for x in defined
    )


def _searched(
    problem: Problem, edit: Edit, weight: float, everywhere: Sequence[Sample], deadline: float
) -> Candidate:
    defined = (each for each in everywhere if each.gaps(edit.goal) is not None)
    is_exact = is_equation(edit.goal) or edit.kind == "reversed"
    is_tight = is_exact or any(each.reaches(edit.goal, TIGHT, deadline) for each in defined)
    if not is_tight:
        weight -= LOOSE_CONSTANT if edit.kind == "constant" and edit.sides == (1,) else LOOSE
    # The left side is mostly what is to be bounded, so a factor there only makes up for something.
    is_scaling = edit.kind == "constant" and edit.sides == (0,)
    is_tested = (
        is_tight and not is_scaling and now() < deadline and _suits_samples(problem, everywhere[0])
    )
    doubt = UNPROVED if is_equation(edit.goal) or is_tested else UNTESTED
    return Candidate(edit, round(min(weight, 1.0), 2), round(weight - doubt, 2))


def _suits_samples(problem: Problem, sample: Sample) -> bool:
    """Whether small samples say much about an inequality: it is one step, from like to like.

    Other lines state conditions or results, and may need large integers or rich distributions.
    """
    sides = sides_of(problem.goal)
    is_step = bool(problem.before or problem.after)
    is_alike = not _way(problem.goal) or not names_in(sides[0]).isdisjoint(names_in(sides[1]))
    has_events = any(part.op == "ite" for part in problem.goal.subterms())
    is_whole = sample.is_understood and FARTHER not in sample.model.unsure
    return is_whole and is_step and is_alike and not has_events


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


def _effect_on_neighbours(problem: Problem, edit: Edit, sample: Sample) -> float:
    """On the links that share the edited side, or on the chain's direction."""
    if edit.kind == "reversed":
        ways = {_way(link) for link in (problem.before, problem.after) if link}
        return MENDS * ((_way(edit.goal) in ways) - (_way(problem.goal) in ways))
    effect = 0.0
    for own, link in enumerate((problem.before, problem.after)):
        sides = [*sides_of(link)] if link and own in edit.sides else []
        if link and len(sides) == 2 and sides[1 - own] == sides_of(problem.goal)[own]:
            sides[1 - own] = sides_of(edit.goal)[own]
            change = sample.allows(with_sides(link, sides)) - sample.allows(link)
            is_excused = change > 0 or (own == 1 and is_equation(problem.goal))
            effect += change * (MENDS if is_excused else SPOILS)
    return effect


def _way(link: Term) -> str:
    return {"le": "<", "lt": "<", "ge": ">", "gt": ">"}.get(relation_of(link).op, "")


def unrepaired(problem: Problem, sample: Sample) -> float:
    """The weight of a link that rewrites a formula in the very same terms, and is never right."""
    is_link = is_rewriting(problem.goal) and bool(problem.before or problem.after)
    # What a mean comes to is an assumption, which may have been missed.
    has_means = any(part.op in ("mean", "conditional") for part in problem.goal.subterms())
    is_plain = sample.is_understood and not has_means
    is_never_right = sample.sane().any() and not (sample.sane() & ~sample.failing()).any()
    return UNREPAIRED if is_link and is_plain and is_never_right else 0.0


def is_vacuous(repaired: Fact, problem: Problem) -> bool:
    """Whether it compares unrelated things with no premise, and so holds by their signs alone."""
    names = [names_in(side) for side in sides_of(repaired.formula)]
    held = {part for each in problem.premises for part in (each.formula, *conjuncts(each.formula))}
    is_unrelated = len(names) == 2 and all(names) and names[0].isdisjoint(names[1])
    return is_unrelated and held.isdisjoint(repaired.assumptions)
