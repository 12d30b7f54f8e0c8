from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from certiform.theory.direction import random_data
from certiform.theory.direction.min_norm import gamma, n
from certiform.verify.agreement import trials


@pytest.mark.parametrize("claim", random_data.CLAIMS, ids=lambda claim: claim.id)
def test_the_success_rate_rises_with_the_dimension(claim, certify):
    rates = trials.success_rates(claim)
    assert rates[0].interval[1] < trials.REQUIRED < rates[-1].interval[0]
    result = certify(claim)
    assert result.verdict == "checked"
    assert all(str(rate) in result.evidence for rate in rates)


def test_data_far_from_orthogonal_is_no_evidence():
    passed, found = trials.check(random_data.THEOREM_1, dimensions=(6, 60))
    assert not passed and "at d = 60" in found


def test_the_wrong_direction_is_no_evidence():
    conclusion = random_data.THEOREM_2.claim.replace(gamma(n), gamma(1))
    passed, _ = trials.check(replace(random_data.THEOREM_2, claim=conclusion))
    assert not passed


@pytest.mark.parametrize("successes", [0, 1, 35, 60])
def test_the_interval_is_wilsons(successes):
    expected = stats.binomtest(successes, 60).proportion_ci(method="wilson")
    assert trials.Rate(6, successes, 60).interval == pytest.approx(tuple(expected), abs=1e-6)


def test_points_drawn_in_their_span_are_distributed_like_points_drawn_in_full():
    generator, lengths, dim = np.random.default_rng(0), np.array([1, 0.8, 0.5]), 5
    quick = np.array([trials.draw_points(lengths, dim, generator) for _ in range(2000)])
    full = generator.standard_normal((2000, dim, 3))
    full *= lengths / np.linalg.norm(full, axis=1, keepdims=True)
    spectra = (np.linalg.svd(points, compute_uv=False) for points in (quick, full))
    assert stats.ks_2samp(*spectra).pvalue.min() > 1e-3
