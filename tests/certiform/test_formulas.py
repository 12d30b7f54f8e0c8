import doctest
from fractions import Fraction

import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose

import certiform
from certiform import InputError, catalogue, formulas
from certiform.theory.notation import Held
from certiform.verify.agreement import closed_forms

EVERY = {name: getattr(formulas, name) for name in formulas.__all__ if name != "ClosedForm"}
SCALAR = [name for name, formula in EVERY.items() if "w" not in formula.symbols]
PRIORS, NOISE, STEP_SIZE = np.array([0.95, 0.05]), 0.4, 1 / 90
POINT = dict(
    pair.split("=")
    for pair in """
        sigma=1/4 lambda_=1/2 eta=2/5 t=5 p=1/20 v=2/5 k=12 mu=3/2 epsilon=1/10 L=3 alpha=1/2 z=1/3
        kappa=4 eta_2=1/10 k_1=9 u_1=3/5 u_2=1/5 b=1 q=3/5 R=2 n=3 A=5/2
        lambda_1=4 lambda_next=2 lambda_n=1
    """.split()  # noqa: SIM905
)


def simulated(**more):
    problem = {"priors": PRIORS, "noise_var": NOISE, "step_size": STEP_SIZE, "steps": 10}
    return certiform.simulate(**problem | more, optimizers=["gd", "specgd"])


@pytest.mark.parametrize("module", [formulas, closed_forms])
def test_the_examples_run(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


def test_every_formula_is_listed_and_comes_from_a_true_claim():
    assert {n for n, x in vars(formulas).items() if isinstance(x, formulas.ClosedForm)} == {*EVERY}
    for formula in EVERY.values():
        assert catalogue[formula.claim.id] is formula.claim and formula.claim.expect == "proved"
        assert not formula.expr.has(Held)


@pytest.mark.parametrize("name", SCALAR)
def test_a_call_gives_the_value_of_the_expression(name):
    formula = EVERY[name]
    point = {argument: Fraction(POINT[argument]) for argument in formula.symbols}
    exact = formula.expr.subs({formula.symbols[x]: value for x, value in point.items()})
    assert formula(**point) == formula(*point.values()) == pytest.approx(float(exact), rel=1e-12)


@pytest.mark.parametrize(("entry", "name"), [("gd_entry", "gd"), ("specgd_entry", "specgd")])
def test_entries_and_losses_are_the_simulator_s(entry, name):
    """α/η is 10 for the rare class, which stops, and not whole for the other, which cycles."""
    run = simulated(steps=70)[name]
    entries = EVERY[entry](PRIORS, [1.35, 0.45], STEP_SIZE, run.steps[:, None])
    assert_allclose(entries, run.diagonal, rtol=1e-11)
    assert_allclose(formulas.class_loss(entries, NOISE), 2 * run.class_loss)
    assert_allclose(formulas.balanced_loss(entries, NOISE), 2 * run.balanced_loss)


@pytest.mark.parametrize(("family", "more"), [("general", {}), ("scaled", {"mu": 1.5})])
@pytest.mark.parametrize("rarest", [0.05, 0.5])
def test_the_bounds_lie_below_the_gaps_and_uniform_priors_attain_them(family, more, rarest):
    runs = simulated(priors=[1 - rarest, rarest], mean_norm=more.get("mu", 1))
    gaps = 2 * (runs["gd"].class_loss - runs["specgd"].class_loss)[1:]
    setting = {"v": NOISE, "k": 2, "eta": STEP_SIZE, "t": range(1, 11), **more}
    minority = EVERY[f"{family}_minority_bound"](p=rarest, **setting) / gaps[:, 1]
    balanced = EVERY[f"{family}_balanced_bound"](**setting) / gaps.mean(axis=1)
    for first, *later in minority, balanced:
        assert all(0 < share < 1 for share in later)
        assert first == pytest.approx(1) if rarest == 0.5 else first < 1


def test_values_worked_out_by_hand():
    assert formulas.theorem3_minority_bound(0.05, STEP_SIZE, 1) == pytest.approx(19 / 1440)
    assert formulas.horizon(0.05, NOISE, STEP_SIZE) == pytest.approx(10)
    epochs = formulas.toy_crossover(4, 11 / 40, 1 / 40, k_1=[1, 10], u_1=0.6, u_2=0.6)
    assert_allclose(epochs, np.array([1, 10]) * np.log(8 / 3) / np.log(19 / 16))


@pytest.mark.filterwarnings("error")
def test_tiny_steps_undefined_points_and_unused_arguments():
    assert formulas.gd_entry(0.5, 1, 1e-17, 3) == pytest.approx(1.5e-17, rel=1e-12, abs=0)
    assert np.isnan(formulas.gd_entry([1, np.nan], [0, 1], 0.1, [2, np.inf])).all()
    assert formulas.toy_gd_factor_2(kappa=[1, 2, 3, 4], eta=0.25).tolist() == [0.75] * 4
    assert formulas.gd_flow_entry(1, eta=1, t=[], **{"lambda": 1}).shape == (0,)


def test_the_noise_broadcasts_against_all_but_the_classes():
    assert formulas.balanced_loss([0.5, 0], [0, 1, 2]).tolist() == [0.625, 0.875, 1.125]
    assert formulas.class_loss([0.5, 0], [0, 1]).tolist() == [[0.25, 1], [0.5, 1.25]]


def test_sympy_takes_a_formula_as_its_expression():
    bound = formulas.theorem3_balanced_bound
    p, eta, t = bound.symbols.values()
    assert sympy.diff(bound, t) == eta * (1 - p) / 4
    assert sympy.latex(bound) == sympy.latex(bound.expr) and r"\eta" in bound._repr_latex_()


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"t": [1, 2.5]}, InputError, "t must be a whole number, not 2.5"),
        ({"eta": "1/90"}, InputError, "eta must be a real number"),
        ({"eta": [1, None]}, InputError, "eta must be a real number"),
        ({"eta": np.array([1j])}, InputError, "eta must be a real number"),
        ({"eta": [[1], [1, 2]]}, InputError, "eta must be a real number"),
        ({"eta": sympy.Symbol("x")}, InputError, "use .expr"),
        ({"p": [1, 2], "t": [1, 2, 3]}, InputError, r"p: \(2,\); t: \(3,\)"),
        ({"step": 1}, TypeError, r"takes \(p, eta, t\).*'step'"),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        formulas.theorem3_minority_bound(**{"p": 0.1, "eta": 0.1, "t": 1} | arguments)


@pytest.mark.parametrize("entries", [0.5, []])
def test_a_loss_needs_classes(entries):
    with pytest.raises(InputError, match="an entry for each class"):
        formulas.class_loss(entries, 1)
