"""Each claim's family of instances, and the links that tie its closed forms to the simulator.

A sequence that a claim defines, such as W_gd, is the simulator's own output and needs no link.
Simulated losses have the main text's ½.
"""

from dataclasses import dataclass

from sympy import MatrixSymbol, Trace, sign

from certiform.theory.claim import Claim
from certiform.theory.direction import (
    any_data,
    coordinates,
    dominant,
    generalisation,
    min_norm,
    near_orthogonal,
    orthogonal,
    probable,
    random_overlaps,
    toy,
)
from certiform.theory.notation import (
    Formula,
    Moment,
    Slope,
    each,
    eq,
    functions,
    polar,
    reals,
)
from certiform.theory.specgd import (
    assumption1,
    cycle,
    deep,
    early_phase,
    flow_steps,
    lemma1,
    losses,
    model,
    muon,
    optimizers,
    scaled,
    steepest,
)
from certiform.theory.specgd.gradient_descent import flow_entry, gd_entry, lambda_i, sigma_i, time
from certiform.theory.specgd.groups import core, spurious
from certiform.theory.specgd.model import W, W_gd, c, d, j, k, t, w
from certiform.theory.specgd.proposition2 import printed_entry, specgd_entry
from certiform.verify.agreement.families import (
    chance,
    classes,
    directions,
    flows,
    groups,
    history,
    networks,
    overlaps,
    regression,
    spectra,
    steps,
)
from certiform.verify.agreement.families.drawing import Family
from certiform.verify.kernel.building import ge, implies
from certiform.verify.kernel.outcomes import OUTCOME, almost_surely, probability
from certiform.verify.kernel.terms import Term


@dataclass(frozen=True)
class Check:
    family: Family
    links: tuple[Formula | Term, ...] = ()


def _for(ids: str, family: Family, *links: Formula, paper: str = "specgd") -> dict[str, Check]:
    return {f"{paper}.{name}": Check(family, links) for name in ids.split()}


def _direction(ids: str, family: Family, *links: Formula) -> dict[str, Check]:
    return _for(ids, family, *links, paper="direction")


def _matrix(name: str) -> MatrixSymbol:
    return MatrixSymbol(name, k, d)


def _each_class(formula: Formula, simulated: str, *more: object) -> Formula:
    return each(model.classes, eq(formula, functions(simulated)(c, *more)))


_sampled = (
    eq(Moment(losses.y, losses.x), model.Sigma_xy),
    eq(Moment(losses.x, losses.x), model.Sigma_x),
)
_spectra = (
    _each_class(model.sigma(c), "singular_value"),
    each((c, 1, d), eq(lemma1.eigenvalue, functions("eigenvalue")(c))),
)
_sorted_spectra = (
    _each_class(assumption1.sigma(c), "singular_value"),
    each((c, 1, d), eq(assumption1.lam(c), functions("eigenvalue")(c))),
)
_Delta = _matrix("Delta")
_change = Trace(model.gradient(W) * _Delta.T) + Trace(_Delta * model.Sigma_x * _Delta.T) / 2
_gradient = eq(model.gradient(W), _matrix("gradient")), eq(_change, reals("loss_change"))
_class_loss = eq(model.class_loss(W, j), 2 * functions("class_loss")(j))
_diagonal_losses = (
    eq(model.diagonal_loss(w(c), j), 2 * functions("diagonal_loss")(j)),
    eq(model.diagonal_balanced_loss(w(c)), 2 * reals("balanced_loss")),
)
_minority, _balanced = (2 * gap for gap in reals("minority_gap balanced_gap"))
_gaps = eq(model.minority_gap(W_gd), _minority), eq(model.balanced_gap(W_gd), _balanced)

_flow, _iterate = reals("flow iterate")
_velocity = eq(Slope(time, time, flow_entry(sigma_i, lambda_i, time)), reals("velocity"))
_flows = (
    _each_class(flow_steps.sigma_gd(c), "gd_flow"),
    _each_class(flow_steps.s_gd(c), "gd_velocity"),
    _each_class(flow_steps.sigma_spec, "spectral_flow"),
    eq(flow_steps.MINORITY_GAP, _minority),
    eq(flow_steps.BALANCED_GAP, _balanced),
    eq(flow_steps.rate(flow_steps.MINORITY_GAP), 2 * reals("minority_slope")),
    eq(flow_steps.rate(flow_steps.BALANCED_GAP), 2 * reals("balanced_slope")),
)

_adam = eq(optimizers.ADAM.claim.lhs, reals("adam")), eq(sign(optimizers.g), reals("signgd"))
_shampoo = (
    eq(optimizers.SHAMPOO.claim.lhs, _matrix("shampoo")),
    eq(polar(optimizers.G), _matrix("specgd")),
)
_earlier, _latest = _matrix("earlier_gradient"), _matrix("latest_gradient")
_muon = eq(polar(muon.followed(muon.beta * _earlier + _latest, _latest)), _matrix("second_step"))
_factors = tuple(
    eq(factor, functions(name)(at))
    for name, factors in (("gd_factor", toy.GD_FACTORS), ("sgd_factor", toy.SGD_FACTORS))
    for at, factor in enumerate(factors, 1)
)
_numerator, _denominator = (part.rhs for part in coordinates.QUOTIENT.claim.args)
_error = generalisation.c(min_norm.i)
_sgd_quotient = eq(near_orthogonal.SGD_QUOTIENT, reals("quotient"))
_features = eq(core, MatrixSymbol("core", d, 1)), eq(spurious, MatrixSymbol("spurious", d, 1))


def _by_outcomes(exact: Claim) -> tuple[Term, Term]:
    """Where no overlap is large, the quotient is the simulator's and the conclusion holds."""
    simulated = Term("function", OUTCOME, value="quotient")
    same = Term("eq", probable.random(near_orthogonal.SGD_QUOTIENT), simulated)
    small = probable.random(random_overlaps.ALL_SMALL)
    holds = ge(probability(probable.success(exact)), probability(small))
    return almost_surely(implies(small, same)), holds


CHECKS: dict[str, Check] = {
    **_for("steepest.ngd", steps.FROBENIUS_BALL, eq(steepest.NGD_STEP, _matrix("ngd"))),
    **_for("steepest.specgd", steps.SPECTRAL_BALL, eq(steepest.SPECGD_STEP, _matrix("specgd"))),
    **_for("steepest.signgd", steps.MAX_BALL, eq(steepest.SIGNGD_STEP, _matrix("signgd"))),
    **_for("moments", classes.WEIGHTS, *_sampled),
    **_for("lemma1", classes.WEIGHTS, *_spectra),
    **_for("lemma1.exists", classes.LATE, *_sorted_spectra),
    **_for("prop2.data-model", classes.LATE),
    **_for("gradient", classes.WEIGHTS, *_gradient),
    **_for("class-loss.expectation", classes.ONE_CLASS, _class_loss),
    **_for("class-loss balanced-loss", classes.WEIGHTS, *_diagonal_losses),
    **_for("decoupling.gd gd-closed-form", spectra.ROTATED_GD),
    **_for("decoupling.specgd prop2.printed prop2", spectra.ROTATED_SPECGD),
    **_for(
        "gd-flow", spectra.FLOW_COMPONENT, eq(flow_entry(sigma_i, lambda_i, time), _flow), _velocity
    ),
    **_for(
        "gd-flow.distance",
        spectra.GD_COMPONENT,
        eq(flow_entry(sigma_i, lambda_i, t), _flow),
        eq(gd_entry(sigma_i, lambda_i, t), _iterate),
    ),
    **_for("prop2.error", spectra.SPECGD_COMPONENT, eq(specgd_entry(reals("alpha"), t), _iterate)),
    **_for(
        "prop2.flow", spectra.SPECTRAL_COMPONENT, eq(printed_entry(sigma_i / lambda_i, time), _flow)
    ),
    **_for("early.gd", classes.EARLY, _each_class(early_phase.g(c), "gd_entry", t)),
    **_for("early.gaps", classes.EARLY, *_gaps),
    **_for("early.specgd general.minority general.balanced ngd.entries ngd", classes.EARLY),
    **_for("thm3.no-window", classes.EARLY),
    **_for("general.equality", classes.FIRST_STEP),
    **_for("signgd.aligned", classes.ALIGNED),
    **_for("thm3.window thm3.minority.printed thm3.minority.never thm3.minority", classes.WINDOW),
    **_for("sharp.minority sharp.seven-quarters signgd", classes.WINDOW),
    **_for("sharp.minority-infimum sharp.minority-infimum.strict", classes.WINDOW),
    **_for("thm3.balanced sharp.balanced-infimum sharp.balanced-infimum.strict", classes.STEP),
    **_for("eq7 eq9 eq10 eq11 eq12 eq14.printed eq14 eq16 eq17", flows.EARLY, *_flows),
    **_for("eq13 thm3.minority.flow", flows.WINDOW, *_flows),
    **_for("eq15 eq17.printed eq18 thm3.balanced.flow", flows.STEP, *_flows),
    **_for("adam-is-signgd.printed adam-is-signgd", steps.ADAM, *_adam),
    **_for("shampoo-is-specgd", steps.SHAMPOO, *_shampoo),
    **_for("muon-is-specgd", history.NO_MOMENTUM),
    **_for("muon.early", history.MOMENTUM, _muon),
    **_for("muon.singular-values", history.SINGULAR_VALUES),
    **_for("muon.newton-schulz", history.LARGE_VALUE),
    **_for("muon.small-values", history.ANY_VALUE),
    **_for("shampoo.entries", history.SUMMED),
    **_for("gap.minority", classes.SMALL_ENTRY, *_diagonal_losses),
    **_for("gap.balanced", classes.SMALL_MEAN, *_diagonal_losses),
    **_for("cycle-stability.rows", steps.ROWS, eq(cycle.ROWS.claim.rhs, _matrix("stepped"))),
    **_for(
        "cycle-stability", steps.CYCLE, eq(cycle.multiplier(cycle.alpha, cycle.f), reals("growth"))
    ),
    **_for("scaled.iterates", classes.RARE_ENOUGH, _each_class(scaled.g(c), "gd_entry", t)),
    **_for("scaled.minority", classes.RARE_ENOUGH, eq(scaled.MINORITY_GAP, _minority)),
    **_for("scaled.balanced", classes.SHORT_MEANS, eq(scaled.BALANCED_GAP, _balanced)),
    **_for("deep.early", networks.ALIGNED, eq(deep.PRODUCT, _matrix("product"))),
    **_for("groups.one-output", groups.ONE_OUTPUT, *_features),
    **_for("groups.two-outputs", groups.TWO_OUTPUTS, *_features),
    **_direction("min-norm", regression.SGD_POINTS),
    **_direction("min-norm.residual", regression.GD_POINTS),
    **_direction("toy.gd", regression.TOY_GD),
    **_direction("toy.sgd", regression.TOY_SGD),
    **_direction("toy.moderate-rate toy.crossover", regression.TOY_MODERATE, *_factors),
    **_direction("toy.small-rate", regression.TOY_SMALL, *_factors),
    **_direction("orthogonal.epoch", regression.ORTHOGONAL),
    **_direction(
        "orthogonal.quotient",
        regression.ORTHOGONAL,
        eq(_numerator / _denominator, reals("quotient")),
    ),
    **_direction("orthogonal.sgd", regression.EPOCHS),
    **_direction("orthogonal.thm1", regression.MODERATE_SGD),
    **_direction("orthogonal.thm2", regression.SMALL_GD),
    **_direction("orthogonal.thm3", regression.SMALL_SGD),
    **_direction(
        "orthogonal.thm4",
        regression.ORTHOGONAL,
        eq(orthogonal.rayleigh(_error), reals("error_quotient")),
    ),
    **_direction("orthogonal.steps", directions.ANY_RATES),
    **_direction("orthogonal.thm1.sgd", directions.MODERATE_SGD),
    **_direction("orthogonal.thm3.sgd", directions.SMALL_SGD),
    **_direction("general.gd", directions.ANY_GD),
    **_direction("general.thm2", directions.SMALL_GD),
    **_direction(
        "general.thm4",
        directions.TESTED,
        eq(any_data.TEST_ERROR, reals("test_error")),
        eq(any_data.FINAL_QUOTIENT, reals("quotient")),
    ),
    **_direction("overlap.coefficients overlap.epoch overlap.drift", overlaps.EPOCHS),
    **_direction("overlap.narrows overlap.widens", overlaps.MODERATE_SGD),
    **_direction("overlap.thm1", overlaps.MODERATE_SGD, _sgd_quotient),
    **_direction("overlap.thm3", overlaps.SMALL_SGD, _sgd_quotient),
    **_direction(
        "overlap.quotient", overlaps.DOMINANT, eq(dominant.COEFFICIENT_QUOTIENT, reals("quotient"))
    ),
    **_direction("overlap.spectrum", overlaps.SPECTRUM),
    **_direction("random.overlaps", chance.DIRECTIONS),
    **_direction("probable.thm1", chance.MODERATE_SGD, *_by_outcomes(near_orthogonal.THEOREM_1)),
    **_direction("probable.thm3", chance.SMALL_SGD, *_by_outcomes(near_orthogonal.THEOREM_3)),
}
"""By claim id. The `checked` claims about random data have their trials instead."""
