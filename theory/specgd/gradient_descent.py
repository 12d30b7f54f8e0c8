"""GD's closed form, its flow, and how far apart they are: Appendix B.2 and eq. (4)."""

from sympy import Rational, exp

from certiform.theory.claim import Claim, Rewrite, Step, Use
from certiform.theory.elementary import decay, exp_of_sum, power_step
from certiform.theory.notation import (
    Expr,
    Slope,
    always,
    both,
    each,
    eq,
    given,
    held,
    ne,
    reals,
    within,
)
from certiform.theory.specgd.decoupling import EXAMPLE, FROM_ASSUMPTION_1, GD_DECOUPLES, TRUNCATION
from certiform.theory.specgd.model import (
    ASSUMPTION_1,
    GD,
    PAPER,
    U,
    V,
    W_gd,
    c,
    classes,
    d,
    diag,
    eta,
    k,
    lam,
    s,
    sigma,
    t,
    w,
)

sigma_i, lambda_i = reals("sigma lambda")
time = reals("t")
"""A flow's time, counted in steps."""


def gd_entry(sigma_i: Expr, lambda_i: Expr, t: Expr) -> Expr:
    return sigma_i / lambda_i * (1 - (1 - eta * lambda_i) ** t)


def flow_entry(sigma_i: Expr, lambda_i: Expr, t: Expr) -> Expr:
    """Eq. (4)."""
    return sigma_i / lambda_i * (1 - exp(-eta * lambda_i * t))


_now, _next = (held(gd_entry(sigma_i, lambda_i, step)) for step in (s, s + 1))
_recurrence = Step(
    "the closed form follows GD's recurrence",
    given((ne(lambda_i, 0), s >= 0), eq(_next, _now - eta * (lambda_i * _now - sigma_i))),
    (Rewrite(power_step(1 - eta * lambda_i, s)),),
    general=True,
)


def gd_step(singular_value: Expr, eigenvalue: Expr) -> Use:
    """The step of `gd_entry` from s to s + 1."""
    return Use(_recurrence, {sigma_i: singular_value, lambda_i: eigenvalue})


def _decoupled(entry: Expr) -> Use:
    return Use(GD_DECOUPLES, FROM_ASSUMPTION_1 | {w(c, s): entry})


def follows_gd(singular_value: Expr, eigenvalue: Expr) -> Step:
    now, after = (held(gd_entry(singular_value, eigenvalue, step)) for step in (s, s + 1))
    rule = eq(after, now - eta * (eigenvalue * now - singular_value))
    return Step(
        "so does each entry",
        each((s, 0, t - 1), each(classes, rule)),
        (gd_step(singular_value, eigenvalue),),
    )


CLOSED_FORM = Claim(
    id="specgd.gd-closed-form",
    title="GD's iterates, exactly",
    citation=PAPER.at("Appendix B.2"),
    recurrence=(GD,),
    given=(*ASSUMPTION_1, each(classes, lam(c) > 0), t >= 0),
    claim=eq(W_gd(t), U * diag(gd_entry(sigma(c), lam(c), t), k, d) * V.T),
    steps=(TRUNCATION, follows_gd(sigma(c), lam(c)), _decoupled(gd_entry(sigma(c), lam(c), s))),
    point=EXAMPLE,
    note="It holds for every step size. The paper's bound on η is needed only for convergence.",
)

_flow = flow_entry(sigma_i, lambda_i, time)
_scalars = {sigma_i: Rational(1, 4), lambda_i: Rational(1, 2), eta: Rational(1, 5), t: 3}

FLOW = Claim(
    id="specgd.gd-flow",
    title="Eq. (4) solves the gradient flow from zero",
    citation=PAPER.at("Section 3.4 and eq. (4)"),
    given=(lambda_i > 0,),
    claim=both(
        eq(flow_entry(sigma_i, lambda_i, held(0)), 0),
        eq(Slope(time, time, _flow), -eta * (lambda_i * _flow - sigma_i)),
    ),
    point=_scalars,
)

x = eta * lambda_i
_apart = always(s, within(0, (1 - x) ** s, 1), within(0, exp(-x * s) - (1 - x) ** s, s * x**2))
_by_induction = Step(
    "by induction",
    _apart,
    (Rewrite(power_step(1 - x, s)), Rewrite(exp_of_sum(-x, -x * s)), decay(x)),
    induction=True,
)

LEAD = gd_entry(sigma_i, lambda_i, t) - flow_entry(sigma_i, lambda_i, t)
LEAD_BOUND = sigma_i * lambda_i * eta**2 * t
FLOW_DISTANCE = Claim(
    id="specgd.gd-flow.distance",
    title="GD is ahead of its flow by O(η) at a fixed time ηt",
    citation=PAPER.at("Section 3.4"),
    given=(sigma_i >= 0, lambda_i > 0, within(0, eta * lambda_i, 1), t >= 0),
    claim=within(0, LEAD, LEAD_BOUND),
    steps=(Use(_by_induction, {s: t}),),
    point=_scalars,
    note="This puts a number on the paper's “becoming accurate as η → 0”.",
)

CLAIMS = (CLOSED_FORM, FLOW, FLOW_DISTANCE)
