"""Each rule for "reproduced", on made-up curves that meet it and that miss it."""

import pytest

from certiform.figures.experiments.results import draw, extra_findings, findings
from certiform.verify.experiments.results import Results, Run, Setup
from certiform.verify.experiments.schedules import RUNS


def run(optimizer, seed=0, status="finished", **metrics):
    steps = list(range(len(next(iter(metrics.values())))))
    return Run(optimizer, seed, status, steps[-1], 0.0, {"step": steps, **metrics})


def results(experiment, *runs):
    return Results(Setup(experiment, {"decay_after": 1}, None), "quick", runs)


def holds(experiment, *runs):
    return [finding.holds for finding in findings(results(experiment, *runs))]


def colored(optimizer, losses, minority, seed=0, status="finished", majority=1.0):
    return run(
        optimizer,
        seed,
        status,
        epoch=[0, 1, 2],
        train_loss=losses,
        minority_accuracy=minority,
        majority_accuracy=[0.5, 0.9, majority],
    )


def test_a_lead_that_comes_only_from_a_lower_loss_is_no_lead_at_matched_loss():
    slow = [colored(name, [1, 0.1, 0.01], [0, 0.2, 0.4]) for name in ("sgd", "adam")]
    fast = colored("shampoo", [1, 0.1, 0.001], [0, 0.2, 0.6], majority=0.9)
    matched, final, majority, low = findings(results("colored-mnist", *slow, fast))
    assert (majority.holds, matched.holds, final.holds) == ((False,), (False,), (True,))
    assert low.holds == (False,)
    assert "At a loss of 0.01" in matched.measured
    assert "Shampoo: 0.400" in matched.measured
    better = colored("shampoo", [1, 0.1, 0.001], [0, 0.4, 0.8])
    assert holds("colored-mnist", *slow, better) == [(True,)] * 3 + [(False,)]


@pytest.mark.parametrize(("halfway", "expected"), [(0.2, False), (0.4, True)])
def test_muon_is_judged_against_its_two_peers_and_apart_from_the_papers_claims(halfway, expected):
    peers = [colored(name, [1, 0.1, 0.01], [0, 0.2, 0.4]) for name in ("nmd", "signum")]
    muon = colored("muon", [1, 0.1, 0.001], [0, halfway, 2 * halfway + 0.2])
    papers = [colored(name, [1, 0.1, 0.01], [1, 1, 1]) for name in ("sgd", "adam", "shampoo")]
    everything = results("colored-mnist", *papers, *peers, muon)
    assert [each.holds for each in extra_findings(everything)] == [(expected,), (True,)]
    assert findings(everything) == findings(results("colored-mnist", *papers))
    assert extra_findings(results("colored-mnist", *papers, muon)) == []


def test_only_seeds_on_which_every_optimiser_finished_count():
    runs = [
        colored(name, [1, 0.1, 0.01], [0, 0, lead if name == "shampoo" else 0], seed)
        for seed, lead in enumerate([0.5, 0.0, 0.5])
        for name in ("sgd", "adam", "shampoo")
    ]
    runs[-1] = colored("shampoo", [1, 1, 1], [0, 0, 1], seed=2, status="diverged")
    final = findings(results("colored-mnist", *runs))[1]
    assert (final.outcome, final.tally) == ("partly reproduced", "1 of 2 seeds")
    assert findings(results("colored-mnist", *runs[:2])) == []
    assert "1 of 9 runs diverged" in draw(results("colored-mnist", *runs)).get_suptitle()


@pytest.mark.parametrize(("peak", "margin", "expected"), [(0.9, 2, True), (0.8, 1, False)])
def test_linear_takes_the_best_stopping_point_and_each_rules_own_norm(peak, margin, expected):
    norms = {"ngd": "frobenius", "specgd": "spectral", "signgd": "max"}
    runs = []
    for name, own in norms.items():
        accuracy = [peak, 0.1] if name == "specgd" else [0.1, 0.8]
        margins = {f"{norm}_margin": [0, margin if norm == own else 1] for norm in norms.values()}
        runs.append(run(name, balanced_accuracy=accuracy, worst_class_accuracy=accuracy, **margins))
    assert holds("linear", *runs) == [(expected,)] * 3


@pytest.mark.parametrize(
    ("gd", "adam", "expected"),
    [(6, 0.1, [True, True, True]), (2, 0.1, [False, True, True]), (6, 7, [True, False, False])],
)
def test_barcoded_tells_a_stalled_gd_from_one_that_is_only_behind(gd, adam, expected):
    runs = [
        run(name, train_loss=[9, 1], majority_loss=[9, 0.1], minority_loss=[9, minority])
        for name, minority in {"gd": gd, "adam": adam, "shampoo": 0.1}.items()
    ]
    assert holds("barcoded-mnist", *runs) == [(value,) for value in expected]


@pytest.mark.parametrize(("top", "bottom", "expected"), [(0.9, 1.1, True), (0.7, 1.3, False)])
def test_regression_needs_both_ends_of_the_spectrum(top, bottom, expected):
    ends = {"sgd-moderate": 4, "sgd-small": 1, "gd-moderate": bottom, "gd-small": 1}
    runs = [run(name, over_largest=[top], over_smallest=[end]) for name, end in ends.items()]
    assert holds("regression", *runs) == [(expected,)] * 2


@pytest.mark.parametrize(("small", "expected"), [(0.7, True), (0.9, False)])
def test_fashion_needs_moderate_sgd_to_lead(small, expected):
    ends = {"sgd-moderate": 0.8, "sgd-small": small, "gd-moderate": 0.7, "gd-small": 0.7}
    runs = [
        run(name, test_accuracy=[1, 1, end], relative_rayleigh_quotient=[9 * end, 1 - end, end])
        for name, end in ends.items()
    ]
    *accuracies, before, after = holds("fashion-mnist", *runs)
    assert (accuracies, before, after) == ([(expected,)] * 2, (False,), (expected,))


def test_fashion_judges_only_the_phases_that_were_measured():
    runs = [
        run(name, test_accuracy=[1, 1], relative_rayleigh_quotient=[0, quotient])
        for name, quotient in zip(RUNS, [0.9, 0.1, 0.1, 0.1], strict=True)
    ]
    *_, last = found = findings(results("fashion-mnist", *runs))
    assert (len(found), last.holds) == (3, (True,)) and last.claim.startswith("Before")
