"""What is said of a user's numbers, against the exact simulation."""

import json
import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from certiform.verify.agreement.applicability import Applicability
from certiform.verify.dynamics.diagonal import simulate_diagonal
from certiform.verify.dynamics.exact import simulate_exact
from certiform.verify.dynamics.problem import Problem

TINY = Fraction(1, 10**40)


def applied(counts, noise, step_size, steps=1):
    priors = tuple(Fraction(count, sum(counts)) for count in counts)
    return Applicability(Problem(priors, Fraction(noise), Fraction(step_size), steps, len(counts)))


def failing(theorems):
    return [name for name, each in theorems.hypotheses.items() if not each.holds]


@st.composite
def instances(draw):
    counts = draw(st.lists(st.integers(1, 60), min_size=2, max_size=6))
    noise = Fraction(draw(st.integers(0, 20)), 20)
    rarest = Fraction(min(counts), sum(counts))
    step_size = rarest / (rarest + noise) / Fraction(draw(st.integers(1, 24)), 3)
    return applied(counts, noise, step_size, draw(st.integers(0, 12)))


@pytest.mark.parametrize(
    ("counts", "noise", "step_size", "fails"),
    [
        ([1, 1, 32, 1, 1], "7/36", "1/8", []),
        ([1, 1, 32, 1, 1], Fraction(7, 36) - TINY, "1/8", ["window_lower"]),
        ([1, 1, 32, 1, 1], Fraction(7, 36) + TINY, "1/9", ["window_upper"]),
        ([1, 1, 32, 1, 1], "7/36", Fraction(1, 8) + TINY, ["horizon"]),
        ([500, 1, 500, 1, 1], "1/10", "1/200", ["step_majority"]),
        ([500, 400, *[1] * 8], "1/20", "1/200", ["step_levels"]),
        ([500, *[1] * 8, 500], "1/20", "1/200", []),
    ],
)
def test_each_hypothesis_is_decided_exactly_in_any_order(counts, noise, step_size, fails):
    theorems = applied(counts, noise, step_size)
    assert failing(theorems) == theorems.failing("balanced") == fails
    assert theorems.failing("minority") == [name for name in fails if "step" not in name]
    for each in theorems.hypotheses.values():
        assert each.holds == (Fraction(each.left) <= Fraction(each.right))


def test_a_near_miss_is_shown_in_full():
    noise = Fraction(7, 20) - TINY
    assert f"7/20 > σ² = {noise}" in applied([19, 1], noise, "1/90").hypotheses["window_lower"].text


@given(instances())
def test_the_guarantees_hold_at_every_step_that_they_name(theorems):
    problem = theorems.problem
    found = theorems.to_json(["ngd"], range(problem.steps + 1))["guaranteed_gaps"]
    specgd = simulate_diagonal(problem, "specgd")
    assert found["steps"] == list(range(theorems.last_step + 1))
    for name in ("gd", "ngd"):
        gaps = simulate_diagonal(problem, name).class_loss - specgd.class_loss
        for step in found["steps"][1:]:
            assert gaps[step, problem.minority] + 1e-14 >= found[name]["minority"][step] > 0
            assert gaps[step].mean() + 1e-14 >= found[name]["balanced"][step] > 0


def test_theorem_3s_bounds_are_for_the_loss_with_the_half():
    found = applied([32, 1, 1, 1, 1], "7/36", "1/8", steps=5).to_json([], [0, 5])
    unit = 35 / 36 / 8
    assert found["theorem3"]["balanced"] == {"applies_until": 1, "failing": []}
    assert found["guaranteed_gaps"]["theorem3"] == {
        "minority": [0, pytest.approx(5 / 8 * unit)],
        "balanced": [0, pytest.approx(unit / 4)],
    }


@given(instances())
def test_proposition_2_is_called_exact_only_where_it_is(theorems):
    problem, found = theorems.problem, theorems.printed_proposition2
    targets = [prior / (prior + problem.noise_var) for prior in problem.priors]
    wrong = [
        step
        for step, row in enumerate(simulate_exact(problem, "specgd").diagonal)
        if list(row) != [min(problem.step_size * step, target) for target in targets]
    ]
    assert found["exact"] == (not wrong)
    assert not wrong or found["first_wrong_step"] == wrong[0]


@given(instances())
def test_the_unstable_classes_meet_the_criterion(theorems):
    problem = theorems.problem
    for index, prior in enumerate(problem.priors):
        alpha = prior / (prior + problem.noise_var)
        f = alpha / problem.step_size - math.floor(alpha / problem.step_size)
        assert (index in theorems.unstable_classes) == (0 < 2 * f * (1 - f) < alpha * (1 - alpha))


@pytest.mark.parametrize("noise", [0, Fraction(1, 10**300), 10**300, 1 + Fraction(1, 10**900)])
@pytest.mark.parametrize("step_size", [Fraction(1, 10**300), Fraction(1, 4), 10**300])
def test_extreme_numbers_give_finite_output(noise, step_size):
    theorems = applied([10**200, 1], noise, step_size, steps=3)
    assert json.dumps(theorems.to_json(["ngd"], [0, 3]), allow_nan=False)
    assert not {"inf", "nan"} & set(" ".join(theorems.describe(["ngd"], [0, 3])).split())


@given(
    st.lists(st.integers(1, 30), min_size=2, max_size=4),
    st.fractions(0, 2, max_denominator=9),
    st.fractions(Fraction(1, 5), 9, max_denominator=5).filter(lambda norm: norm != 1),
    st.integers(2, 60),
)
def test_scaled_means_are_promised_no_more_than_the_exact_run_gives(counts, noise, norm, inverse):
    priors = tuple(Fraction(count, sum(counts)) for count in counts)
    problem = Problem(priors, noise, Fraction(1, inverse), 6, len(counts), norm)
    theorems = Applicability(problem)
    steps = range(theorems.last_step + 1)
    bounds = theorems.guaranteed_gaps("gd", steps)
    possible = norm**2 * max(priors) + noise <= inverse and theorems.last_step > 0
    assert ("minority" in bounds) == (possible and norm * min(priors) <= 1)
    assert ("balanced" in bounds) == (possible and norm <= len(counts))
    gd, specgd = (simulate_exact(problem, name) for name in ("gd", "specgd"))
    for step in steps:
        apart = [a - b for a, b in zip(gd.class_loss[step], specgd.class_loss[step], strict=True)]
        gaps = {"minority": apart[problem.minority], "balanced": sum(apart) / len(apart)}
        assert all(0 <= bound[step] <= float(gaps[part]) for part, bound in bounds.items())
