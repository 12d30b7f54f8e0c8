"""Short names for formulas that recur. They change how a claim is shown, never what it says."""

from sympy import ceiling

from certiform.theory.direction import any_data, dominant, iterates, near_orthogonal, orthogonal
from certiform.theory.direction.min_norm import i, n
from certiform.theory.notation import Expr, functions, reals
from certiform.theory.specgd import assumption1, cycle, flow_steps, groups, ngd
from certiform.theory.specgd.early_phase import g
from certiform.theory.specgd.model import (
    W_gd,
    W_spec,
    alpha,
    balanced_loss,
    c,
    class_loss,
    eta,
    lam,
    s,
    sigma,
    v,
)
from certiform.theory.specgd.muon import W_muon
from certiform.theory.specgd.proposition2 import a, net_steps
from certiform.theory.specgd.signgd import W_sign

_METHODS = {"gd": W_gd, "spec": W_spec, "ngd": ngd.W_ngd, "sign": W_sign, "muon": W_muon}
_target = sigma(c) / (lam(c) * eta)
_sorted_target = assumption1.sigma(c) / (assumption1.sigma(c) + v) / eta

ABBREVIATIONS: tuple[tuple[Expr, Expr], ...] = (
    *((functions(f"Lbal_{name}")(s), balanced_loss(W(s))) for name, W in _METHODS.items()),
    *((functions(f"L_{name}")(c, s), class_loss(W(s), c)) for name, W in _METHODS.items()),
    *(
        (functions(f"{feature}_{name}")(s), groups.weight(method, s, direction))
        for name, method in zip(("gd", "spec"), groups.TWO_ROWS, strict=True)
        for feature, direction in (("core", groups.core), ("spurious", groups.spurious))
    ),
    (functions("g_1")(s), groups.entry(1 - groups.q, s)),
    (functions("g_2")(s), groups.entry(groups.q, s)),
    (reals("G_m"), flow_steps.MINORITY_GAP),
    (reals("G_bal"), flow_steps.BALANCED_GAP),
    (reals("Psi"), flow_steps.Psi),
    (functions("Phi")(c), flow_steps.Phi(c)),
    (functions("Delta_sigma")(c), flow_steps.delta_sigma(c)),
    (functions("Delta_s")(c), flow_steps.delta_s(c)),
    (functions("sigma_gd")(c), flow_steps.sigma_gd(c)),
    (functions("s_gd")(c), flow_steps.s_gd(c)),
    (functions("g")(c, s), g(c, s)),
    (functions("alpha")(c), alpha(c)),
    (functions("n")(c, s), net_steps(_target, s)),
    (functions("n_a")(s), net_steps(a, s)),
    (functions("N")(c), ceiling(_target)),
    (functions("n_sorted")(c, s), net_steps(_sorted_target, s)),
    (functions("N_sorted")(c), ceiling(_sorted_target)),
    (lam(c), assumption1.lam(c)),
    (sigma(c), assumption1.sigma(c)),
    (functions("nu")(s), ngd.normaliser(ngd.squared_norm(s))),
    (functions("S")(s), ngd.squared_norm(s)),
    (reals("S_2"), cycle.SECOND_LENGTH),
    (reals("S_1"), cycle.squared_length(cycle.LOW, cycle.error)),
    (reals("a_1"), cycle.LOW),
    (reals("RQ"), orthogonal.RQ),
    (reals("RQ_sgd"), iterates.SGD_QUOTIENT),
    (reals("RQ_gd"), any_data.GD_QUOTIENT),
    (reals("RQ_u"), any_data.FINAL_QUOTIENT),
    (reals("RQ_w"), near_orthogonal.SGD_QUOTIENT),
    (reals("RQ_v"), dominant.COEFFICIENT_QUOTIENT),
    (reals("Delta_u"), any_data.TEST_ERROR),
    (reals("R_1"), orthogonal.share_of(1, (i, 2, n))),
    (reals("R_n"), orthogonal.share_of(n, (i, 1, n - 1))),
)
"""(name, formula), each before those that are part of it."""
