"""The examples of Wu et al.'s theorems show something, and the bound on the overlaps matters."""

from random import Random

import pytest

from certiform.theory.direction import any_data, iterates, near_orthogonal, sgd
from certiform.verify.agreement.checks import CHECKS
from certiform.verify.kernel.building import all_of
from certiform.verify.kernel.evaluation import Truth, decide
from certiform.verify.language.printing.points import point_text

OVERLAP = near_orthogonal.CLAIMS
THEOREMS = (iterates.THEOREM_1, iterates.THEOREM_3, any_data.THEOREM_2, *OVERLAP)


def by_id(claim):
    return claim.id


@pytest.mark.parametrize("claim", THEOREMS, ids=by_id)
def test_the_example_starts_outside_the_range_and_ends_inside_it(claim):
    statement = claim.statement
    points = claim.example | {"k": 0}, claim.example
    truths = [decide(statement.conclusion, point, statement.recurrences) for point in points]
    assert truths == [Truth.FALSE, Truth.TRUE]


def test_the_example_of_sgd_by_epochs_depends_on_its_steps():
    statement, point = sgd.SGD.statement, sgd.SGD.example
    whole = all_of(*statement.hypotheses, statement.conclusion)
    assert decide(whole, point, statement.recurrences) is Truth.TRUE
    assert decide(whole, point | {"b": 2}, statement.recurrences) is Truth.FALSE
    assert "e(2) = (-7/25, 8/25)" in point_text(point)


@pytest.mark.parametrize("claim", OVERLAP, ids=by_id)
def test_large_overlaps_break_the_conclusion(claim):
    family = CHECKS[claim.id].family
    draws = (family.draw(Random(seed)) for seed in range(12))
    overlapping = (
        family.instance(drawn | {"nu": 0.99 * drawn["lambda"].prod() ** 0.5})
        for drawn in draws
        if drawn["n"] == 2
    )
    assert any(each.truth(claim.statement.conclusion).fails for each in overlapping)
