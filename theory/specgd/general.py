"""Other bounds than Theorem 3's on both gaps, which hold for every prior and noise level."""

from sympy import Rational

from certiform.theory.claim import Claim, Reason, Rewrite, Step, Summed, Use
from certiform.theory.notation import Expr, both, each, eq, held
from certiform.theory.specgd import gap_bounds
from certiform.theory.specgd.early_phase import (
    GAPS,
    GD_ENTRIES,
    RAREST_PRIOR,
    SETTING,
    below_target,
    g,
    horizon,
)
from certiform.theory.specgd.gap_bounds import guaranteed_gap
from certiform.theory.specgd.model import (
    GD,
    PAPER,
    SPECGD,
    TWO_CLASSES,
    W_gd,
    balanced_gap,
    c,
    classes,
    eta,
    instance,
    k,
    m,
    minority_gap,
    p,
    t,
    tau,
    total,
    v,
    w,
)


def within_ramp(time: Expr) -> Step:
    now = eta * time
    return Step(
        "SpecGD has not passed the minimum of φ",
        both(now >= 0, (1 + v * k) * now <= 1, p(m) <= 1),
        (RAREST_PRIOR, horizon(time), below_target(now, m)),
    )


def balanced_gap_of(entry: Expr, time: Expr, *reasons: Reason) -> tuple[Reason, ...]:
    """The bound B(1/k), given reasons why each entry is at most p·η·time."""
    now = eta * time
    return (
        Summed(Step("each entry", each(classes, entry <= p(c) * now), reasons)),
        Step("the priors add up to 1", eq(now * total(p(c)), k * held(1 / k) * now)),
        within_ramp(time),
        Use(gap_bounds.BALANCED, {w(c): entry, gap_bounds.tau: now, gap_bounds.r: 1 / k}),
    )


WITHIN_RAMP = within_ramp(t)
_gd = {w(c): g(c), gap_bounds.tau: tau}

MINORITY = Claim(
    id="specgd.general.minority",
    title="The minority gap, for every prior and noise level",
    citation=PAPER.beyond("Theorem 3"),
    recurrence=(GD, SPECGD),
    given=SETTING,
    claim=minority_gap(W_gd) >= guaranteed_gap(p(m), tau),
    steps=(GD_ENTRIES, WITHIN_RAMP, Use(gap_bounds.MINORITY, _gd | {gap_bounds.r: p(m)}), GAPS),
    point=TWO_CLASSES,
    note="Losses are without the ½. It needs no window on the noise, so it covers the priors and "
    "the noise of the paper's own experiment, in the population model.",
)

BALANCED = Claim(
    id="specgd.general.balanced",
    title="The balanced gap, for every prior and noise level",
    citation=PAPER.beyond("Theorem 3"),
    recurrence=(GD, SPECGD),
    given=SETTING,
    claim=balanced_gap(W_gd) >= guaranteed_gap(1 / k, tau),
    steps=(*balanced_gap_of(g(c), t, GD_ENTRIES), GAPS),
    point=TWO_CLASSES,
    note="Losses are without the ½. It needs no window on the noise and no STEP imbalance.",
)

_first = Step(
    "after one step, each of GD's entries is η/k",
    each(classes, eq(g(c), eta / k)),
    (Rewrite(eq(t, 1)), Step("GD's first step", eq(g(c, 1), eta * p(c)))),
)


EQUALITY = Claim(
    id="specgd.general.equality",
    title="Both bounds are attained, at uniform priors and the first step",
    citation=PAPER.beyond("Theorem 3"),
    recurrence=(GD, SPECGD),
    given=(*SETTING, each(classes, eq(p(c), 1 / k)), eq(t, 1)),
    claim=both(
        eq(minority_gap(W_gd), guaranteed_gap(p(m), tau)),
        eq(balanced_gap(W_gd), guaranteed_gap(1 / k, tau)),
    ),
    steps=(
        _first,
        Summed(
            Step(
                "and so are their squares",
                each(classes, eq(g(c), eta / k), eq(g(c) ** 2, (eta / k) ** 2)),
                (_first,),
            )
        ),
        GAPS,
    ),
    point=instance([Rational(1, 3)] * 3, Rational(1, 2)) | {eta: Rational(1, 5), t: 1},
)

CLAIMS = (MINORITY, BALANCED, EQUALITY)
