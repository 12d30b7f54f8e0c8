"""Both methods under the data model, until SpecGD fits the rarest class."""

from sympy import sign

from certiform.theory import textbook
from certiform.theory.claim import Claim, Rewrite, Step, Summed, Use
from certiform.theory.elementary import term_below_sum
from certiform.theory.notation import Expr, always, both, each, eq, given, held, reals, within
from certiform.theory.specgd.decoupling import FROM_DATA_MODEL, GD_DECOUPLES, SPECGD_DECOUPLES
from certiform.theory.specgd.gradient_descent import follows_gd, gd_entry, gd_step
from certiform.theory.specgd.losses import BALANCED_LOSS
from certiform.theory.specgd.model import (
    DATA_MODEL,
    EARLY,
    GD,
    PAPER,
    PRIORS,
    RAREST,
    SPECGD,
    TWO_CLASSES,
    M,
    W_gd,
    W_spec,
    alpha,
    balanced_gap,
    c,
    classes,
    diag,
    diagonal_balanced_loss,
    diagonal_loss,
    eta,
    j,
    k,
    m,
    minority_gap,
    p,
    s,
    t,
    tau,
    v,
    w,
)

SETTING = (*DATA_MODEL, *RAREST, *EARLY)
SCALAR_SETTING = (*PRIORS, v >= 0, *RAREST, *EARLY)


def g(i: Expr, step: Expr = t) -> Expr:
    """GD's entry for class i."""
    return held(gd_entry(p(i), p(i) + v, step))


x, y, q, r, gamma = reals("x y q r gamma")

TARGETS = Step("the targets are in order", each(classes, alpha(m) <= alpha(c), alpha(c) <= 1))
AT_MOST_ONE = Step(
    "no prior exceeds 1", each((j, 1, k), p(j) <= 1), (term_below_sum(p(c), classes, j),)
)
RAREST_PRIOR = Step(
    "the smallest prior is at most 1/k",
    both(p(m) > 0, k * p(m) <= 1),
    (Summed(each(classes, p(m) <= p(c))),),
)
_horizon = Step(
    "t ≤ t* means ηt ≤ α",
    given((eta > 0, x >= 0, x <= y / eta), within(0, eta * x, y)),
    general=True,
)
_below_target = Step(
    "below its target, an entry's gradient is negative",
    given((r > 0, v >= 0, x <= r / (r + v)), x * (r + v) <= r),
    general=True,
)


def horizon(time: Expr) -> Use:
    """0 ≤ η·time ≤ α_m."""
    return Use(_horizon, {x: time, y: alpha(m)})


def below_target(value: Expr, i: Expr) -> Use:
    """value·λ_i ≤ p_i, for a value that is at most α_i."""
    return Use(_below_target, {x: value, r: p(i)})


ROOM = Step(
    "until t*, one more step fits below every target",
    given(within(0, s, t - 1), each(classes, eta * (s + 1) * (p(c) + v) <= p(c))),
)
UPHILL = Step(
    "so every entry of the gradient is negative",
    each((s, 0, t - 1), each(classes, eq(sign((p(c) + v) * eta * s - p(c)), -1))),
    (ROOM,),
)

RAMP = Claim(
    id="specgd.early.specgd",
    title="Until t*, SpecGD moves every entry by η a step",
    citation=PAPER.at("eq. (5)"),
    recurrence=(SPECGD,),
    given=SETTING,
    claim=eq(W_spec(t), tau * M.T),
    steps=(Rewrite(UPHILL), Use(SPECGD_DECOUPLES, FROM_DATA_MODEL | {w(c, s): eta * s})),
    point=TWO_CLASSES,
)

_keeps_order = Step(
    "a gradient step of size γ keeps two entries in order",
    given(
        (gamma >= 0, gamma * (r + v) <= 1, within(0, q, r), v >= 0, within(0, x, y), y <= 1),
        x + gamma * (q - (q + v) * x) >= 0,
        x + gamma * (q - (q + v) * x) <= y + gamma * (r - (r + v) * y),
        y + gamma * (r - (r + v) * y) <= 1,
        y + gamma * (r - (r + v) * y) <= y + gamma * r,
    ),
    general=True,
)


def keeps_order(step_size: Expr, rarest: Expr, other: Expr) -> Use:
    """For the entries of classes m and c."""
    return Use(_keeps_order, {gamma: step_size, x: rarest, y: other, q: p(m), r: p(c)})


SMALL_STEP = Step(
    "the step size is small enough by itself",
    each(classes, eta * (p(c) + v) <= 1),
    (horizon(1), TARGETS, below_target(eta, c), AT_MOST_ONE),
)
_entries = Step(
    "by induction",
    always(s, within(0, g(m, s), g(c, s)), g(c, s) <= 1, g(c, s) <= p(c) * eta * s),
    (
        gd_step(p(m), p(m) + v),
        gd_step(p(c), p(c) + v),
        SMALL_STEP,
        keeps_order(eta, g(m, s), g(c, s)),
    ),
    induction=True,
)

GD_ENTRIES = Claim(
    id="specgd.early.gd",
    title="Until t*, GD's entries are in the order of the priors, and at most p·ηt",
    citation=PAPER.beyond("Appendix B.3"),
    given=SCALAR_SETTING,
    claim=each(classes, within(0, g(m), g(c)), g(c) <= p(c) * tau),
    steps=(Use(_entries, {s: t}),),
    point=TWO_CLASSES,
)


def diagonal_gaps(entry: Expr, time: Expr = t) -> tuple[Expr, Expr]:
    """The minority gap and the balanced gap of a diagonal iterate, against SpecGD's ramp."""
    ramp = (1 - eta * time) ** 2 + v * k * (eta * time) ** 2
    return diagonal_loss(entry, m) - ramp, diagonal_balanced_loss(entry) - ramp


def gaps_by_entries(other: Expr, entry: Expr, *reasons: object) -> Step:
    """Both gaps of a method, given reasons that put its iterate in diagonal form."""
    minority, balanced = diagonal_gaps(entry)
    return Step(
        "both gaps, by eq. (6)",
        both(eq(minority_gap(other), minority), eq(balanced_gap(other), balanced)),
        (
            *reasons,
            RAMP,
            Use(textbook.unit_length, {textbook.n: k, textbook.j: m}),
            Use(BALANCED_LOSS, {w(c): entry}),
            Use(BALANCED_LOSS, {w(c): tau}),
        ),
    )


_diagonal = Step(
    "GD's iterate",
    eq(W_gd(t), diag(g(c)) * M.T),
    (follows_gd(p(c), p(c) + v), Use(GD_DECOUPLES, FROM_DATA_MODEL | {w(c, s): g(c, s)})),
)
_gaps = gaps_by_entries(W_gd, g(c), _diagonal)

GAPS = Claim(
    id="specgd.early.gaps",
    title="Both loss gaps in terms of GD's entries",
    citation=PAPER.at("eqs. (6) and (8)"),
    recurrence=(GD, SPECGD),
    given=SETTING,
    claim=_gaps.formula,
    steps=(_gaps,),
    point=TWO_CLASSES,
)

CLAIMS = (RAMP, GD_ENTRIES, GAPS)
