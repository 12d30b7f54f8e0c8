"""Every claim of the catalogue against the simulator."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from certiform.theory.catalogue import CLAIMS
from certiform.theory.direction import random_data
from certiform.verify.agreement.checks import CHECKS
from certiform.verify.agreement.comparison import at_point, contradicts, disagreement, seeded
from certiform.verify.agreement.families import classes, spectra
from certiform.verify.agreement.instance import Truth
from certiform.verify.checking import catalogue
from certiform.verify.dynamics.exact import iterate_exact
from certiform.verify.kernel.building import conjuncts, mul, number
from certiform.verify.kernel.terms import Term

CHECKED = [claim for claim in CLAIMS if claim.id in CHECKS]
TRUE = [claim for claim in CHECKED if claim.expect == "proved"]
FALSE = [claim for claim in CHECKED if claim.expect == "refuted"]
FAMILIES = list(dict.fromkeys(check.family for check in CHECKS.values()))
RANDOMS = st.randoms(use_true_random=False)


def by_id(claim):
    return claim.id


def test_every_claim_has_a_check():
    with_trials = {claim.id for claim in random_data.CLAIMS}
    assert {claim.id for claim in CLAIMS} == {claim.id for claim in TRUE + FALSE} | with_trials
    assert len(CHECKS) == len(CHECKED)


@pytest.mark.parametrize("claim", TRUE, ids=by_id)
def test_the_simulator_agrees(claim):
    statement = claim.statement
    found = [disagreement(statement, each) for each in seeded(CHECKS[claim.id].family)]
    assert set(found) == {None}


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_hypothesis_finds_no_disagreement(family):
    statements = [claim.statement for claim in TRUE if CHECKS[claim.id].family is family]
    assert statements

    @settings(max_examples=25)
    @given(RANDOMS.map(family.draw))
    def agrees(values):
        instance = family.instance(values)
        for statement in statements:
            assert disagreement(statement, instance) is None, statement.id

    agrees()


@pytest.mark.parametrize("claim", FALSE, ids=by_id)
def test_the_simulator_confirms_the_witness(claim):
    statement, instance = claim.statement, at_point(claim)
    if claim.id.endswith(".strict"):
        assert disagreement(statement, instance) is None
        assert instance.truth(statement.conclusion) is Truth.FALSE_AT_A_TIE
    else:
        assert disagreement(statement, instance).startswith("the conclusion fails")


def rediscover(claim_id):
    """The search is told the statement and the family of its hypotheses, and nothing else."""
    statement, family = catalogue.find(claim_id).statement, CHECKS[claim_id].family
    return find(
        RANDOMS.map(family.draw),
        lambda values: contradicts(statement, family.instance(values)),
        settings=settings(max_examples=200),
    )


def exactly(values):
    return [Fraction(each) for each in np.atleast_1d(values).tolist()]


def test_hypothesis_rediscovers_that_proposition_2_is_false_as_printed():
    found = rediscover("specgd.prop2.printed")
    sigmas, rates = exactly(found["sigma"]), exactly(found["lambda"])[: found["k"]]
    eta, t = Fraction(found["eta"]), found["t"]
    printed = tuple(min(eta * t, sigma / rate) for sigma, rate in zip(sigmas, rates, strict=True))
    assert iterate_exact(sigmas, rates, "specgd", eta, t)[-1] != printed


def test_hypothesis_rediscovers_that_theorem_3_is_false_as_printed():
    found = rediscover("specgd.thm3.minority.printed")
    priors, v, eta = exactly(found["p"]), Fraction(found["v"]), Fraction(found["eta"])
    losses = []
    for rule in "gd", "specgd":
        entries = iterate_exact(priors, [p + v for p in priors], rule, eta, found["t"])[-1]
        losses.append(((1 - entries[found["m"] - 1]) ** 2 + v * sum(w**2 for w in entries)) / 2)
    assert losses[0] - losses[1] < Fraction(5, 4) * (1 - min(priors)) * eta * found["t"]


def equations(claim):
    parts = conjuncts(claim.statement.conclusion)
    return [part for part in parts if part.op in ("eq", "matrix_eq") and part.args[1].free]


@pytest.mark.parametrize("claim", [claim for claim in TRUE if equations(claim)], ids=by_id)
def test_the_errors_are_too_small_to_hide_one_part_in_a_hundred_million(claim):
    factor = number(1 + Fraction(1, 10**8))
    for equation in equations(claim):
        left, right = equation.args
        nudged = Term("scale", factor, right) if right.shape else mul(factor, right)
        truths = (
            each.truth(equation.with_args(left, nudged)) for each in seeded(CHECKS[claim.id].family)
        )
        assert Truth.FALSE in truths


@pytest.mark.parametrize(
    "family", [classes.EARLY, classes.WINDOW, classes.STEP], ids=lambda family: family.name
)
def test_the_data_models_reach_their_corners(family):
    drawn = [each.values for each in seeded(family)]
    reaches = [each["eta"] * each["t"] * (1 + each["v"] / each["p"].min()) for each in drawn]
    assert max(reaches) == pytest.approx(1) and min(reaches) < 0.1
    assert max(each["k"] for each in drawn) == 50
    assert {each["d"] > each["k"] for each in drawn} == {True, False}
    assert any(len(set(each["p"])) < each["k"] for each in drawn)
    if family is not classes.STEP:
        assert any((np.diff(each["p"]) > 0).any() for each in drawn)
    if family is not classes.EARLY:
        assert any(each["v"] == pytest.approx(7 * each["p"].min()) for each in drawn)
        assert any(each["v"] * each["k"] == pytest.approx(1 - each["p"].min()) for each in drawn)


def test_proposition_2_is_checked_tightly_in_the_ramp_and_in_the_cycle():
    errors = {
        (each.values["d"] > each.values["k"], float(f"{error / each.values['eta']:.0e}"))
        for each in seeded(spectra.ROTATED_SPECGD)
        for _, error in [each.values["W_spec"](each.values["t"])]
    }
    assert {error for _, error in errors} == {1e-14, 1e-9, 1e-7}
    assert {(True, 1e-7), (False, 1e-7)} <= errors
