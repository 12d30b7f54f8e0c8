"""Proposition 2: SpecGD's iterates. It is the flow's formula; the iteration ends in a 2-cycle."""

from sympy import Abs, Mod, Or, Piecewise, Rational, ceiling, sign

from certiform.theory.claim import Claim, Rewrite, Step, Use
from certiform.theory.notation import Expr, Slope, both, each, eq, given, held, reals
from certiform.theory.specgd.decoupling import (
    EXAMPLE,
    FROM_ASSUMPTION_1,
    SPECGD_DECOUPLES,
    TRUNCATION,
)
from certiform.theory.specgd.gradient_descent import lambda_i, sigma_i, time
from certiform.theory.specgd.model import (
    ASSUMPTION_1,
    PAPER,
    SPECGD,
    U,
    V,
    W_spec,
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


def printed_entry(alpha: Expr, t: Expr) -> Expr:
    """Eq. (5), where α = σ/λ."""
    return Piecewise((eta * t, t <= alpha / eta), (alpha, True), evaluate=False)


def net_steps(target: Expr, t: Expr) -> Expr:
    """Where t unit steps towards `target` end up."""
    N = ceiling(target)
    pieces = (t, t <= N), (N, eq(N, target)), (N - Mod(t - N, 2, evaluate=False), True)
    return held(Piecewise(*pieces, evaluate=False))


def specgd_entry(alpha: Expr, t: Expr) -> Expr:
    """ηt until it reaches α; then α if it lands there, and otherwise a 2-cycle around α."""
    return eta * net_steps(alpha / eta, t)


SPECTRA = (*ASSUMPTION_1, each(classes, sigma(c) >= 0, lam(c) > 0))
"""All that the proposition assumes of the data."""
HYPOTHESES = (*SPECTRA, eta > 0, t >= 0)

PRINTED = Claim(
    id="specgd.prop2.printed",
    title="Proposition 2 as printed: each entry stops at σ/λ",
    citation=PAPER.at("Proposition 2 and eq. (5)"),
    recurrence=(SPECGD,),
    given=HYPOTHESES,
    claim=eq(W_spec(t), U * diag(printed_entry(sigma(c) / lam(c), t), k, d) * V.T),
    point=EXAMPLE,
    expect="refuted",
    repair="specgd.prop2",
    note="Steps of a fixed length overshoot. At the witness, which is the data model with priors "
    "(3/4, 1/4) and noise 1/4, the second entry runs 0, 1/5, 2/5, 3/5, 2/5, ... and never reaches "
    "1/2. The formula is off by less than η and is exact for the flow, so the message survives.",
)

a = reals("a")
_counting = Step(
    "count the steps in units of η",
    given(
        (a >= 0, s >= 0),
        eq(net_steps(a, s + 1), net_steps(a, s) - sign(net_steps(a, s) - a)),
        eq(net_steps(a, 0), 0),
    ),
    general=True,
)
_target = sigma(c) / (lam(c) * eta)
_now, _next = net_steps(_target, s), net_steps(_target, s + 1)
_sign = eq(sign(lam(c) * eta * _now - sigma(c)), sign(_now - _target))
_follows = Step(
    "so each entry follows SpecGD's recurrence",
    each(
        (s, 0, t - 1),
        each(classes, eq(eta * _next, eta * _now - eta * sign(lam(c) * eta * _now - sigma(c)))),
    ),
    (Rewrite(Use(_counting, {a: _target})), _sign),
)

PROPOSITION_2 = Claim(
    id="specgd.prop2",
    title="Proposition 2 repaired: each entry ends in a 2-cycle around σ/λ",
    citation=PAPER.at("Proposition 2"),
    recurrence=(SPECGD,),
    given=HYPOTHESES,
    claim=eq(W_spec(t), U * diag(specgd_entry(sigma(c) / lam(c), t), k, d) * V.T),
    steps=(TRUNCATION, _follows, Use(SPECGD_DECOUPLES, FROM_ASSUMPTION_1 | {w(c, s): eta * _now})),
    point=EXAMPLE,
)

alpha = reals("alpha")
_printed, _exact = printed_entry(alpha, t), specgd_entry(alpha, t)
NO_OVERSHOOT = Or(t <= alpha / eta, eq(ceiling(alpha / eta), alpha / eta))

ERROR = Claim(
    id="specgd.prop2.error",
    title="The printed formula is within η, and exact until t* or if α/η is whole",
    citation=PAPER.at("Proposition 2"),
    given=(alpha >= 0, eta > 0, t >= 0),
    claim=both(
        Abs(_exact - _printed, evaluate=False) < eta,
        given(NO_OVERSHOOT, eq(_exact, _printed)),
    ),
    steps=(alpha / eta >= 0,),
    point={alpha: Rational(1, 2), eta: Rational(1, 5), t: 3},
    note="Here α is σ/λ.",
)

_limit = sigma_i / lambda_i
_velocity = -eta * sign(lambda_i * printed_entry(_limit, time) - sigma_i)
_rising, _resting = (piece.expr for piece in printed_entry(_limit, time).args)

FLOW = Claim(
    id="specgd.prop2.flow",
    title="The printed formula solves the spectral flow",
    citation=PAPER.at("Proposition 2"),
    given=(sigma_i >= 0, lambda_i > 0, eta > 0, time >= 0),
    claim=both(
        eq(_rising.subs(time, held(0)), 0),
        eq(_rising.subs(time, held(_limit / eta)), _resting),
        given(time < _limit / eta, eq(Slope(time, time, _rising), _velocity)),
        given(time >= _limit / eta, eq(Slope(time, time, _resting), _velocity)),
    ),
    point={sigma_i: Rational(1, 4), lambda_i: Rational(1, 2), eta: Rational(1, 5), time: 1},
    note="The formula starts at 0, its two pieces meet, and on each its slope is −η times the sign "
    "of the gradient.",
)

CLAIMS = (PRINTED, PROPOSITION_2, ERROR, FLOW)
