"""Theorem 3 for the iteration. The minority bound holds only without the main text's ½."""

from sympy import Rational

from certiform.theory.claim import Claim, Step, Summed, Use
from certiform.theory.notation import Expr, each, given, reals, within
from certiform.theory.specgd import general
from certiform.theory.specgd.early_phase import (
    AT_MOST_ONE,
    GAPS,
    GD_ENTRIES,
    RAREST_PRIOR,
    SETTING,
    g,
    horizon,
)
from certiform.theory.specgd.gap_bounds import guaranteed_gap
from certiform.theory.specgd.model import (
    FIVE_CLASSES,
    GD,
    PAPER,
    SPECGD,
    STEP,
    TWO_CLASSES,
    WINDOW,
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
    v,
)
from certiform.theory.specgd.window import IN_WINDOW

HYPOTHESES = (*SETTING, *WINDOW)


def minority_bound(t: Expr) -> Expr:
    return 5 * eta * (1 - p(m)) / 4 * t


def balanced_bound(t: Expr) -> Expr:
    return eta * (1 - p(m)) / 4 * t


q, x, y = reals("q x y")
CORNER = (
    k >= 2,
    v >= 0,
    within(0, q, Rational(1, 15)),
    v * k <= 1 - q,
    within(0, x, Rational(1, 8)),
)
"""The window, for a prior q and a time x = ηt."""
IN_CORNER = (IN_WINDOW, RAREST_PRIOR, horizon(t))
AT_RAREST = {q: p(m), x: tau}

PRINTED = Claim(
    id="specgd.thm3.minority.printed",
    title="Theorem 3's minority gap as printed, with the main text's ½",
    citation=PAPER.at("Theorem 3"),
    recurrence=(GD, SPECGD),
    given=HYPOTHESES,
    claim=minority_gap(W_gd) / 2 >= minority_bound(t),
    point=TWO_CLASSES,
    expect="refuted",
    repair="specgd.thm3.minority",
    note="The main text defines the class loss with a ½, and the appendix proves the bound for "
    "the loss without it. With the ½ the constant 5/4 must be 5/8. SpecGD still dominates GD "
    "with a growing gap, so the message survives.",
)


NEVER = Claim(
    id="specgd.thm3.minority.never",
    title="With the ½, the printed bound fails in every admissible instance",
    citation=PAPER.beyond("Theorem 3"),
    recurrence=(GD, SPECGD),
    given=HYPOTHESES,
    claim=minority_gap(W_gd) / 2 < minority_bound(t),
    steps=(
        *IN_CORNER,
        GD_ENTRIES,
        tau > 0,
        Summed(
            Step(
                "GD's entries add less noise than SpecGD's",
                each(classes, v * g(c) ** 2 <= v * tau**2),
                (GD_ENTRIES, AT_MOST_ONE, horizon(t)),
            )
        ),
        GAPS,
    ),
    point=TWO_CLASSES,
    note="So no step size is “sufficiently small”.",
)


MINORITY = Claim(
    id="specgd.thm3.minority",
    title="Theorem 3's minority gap, for the loss without the ½",
    citation=PAPER.at("Theorem 3"),
    recurrence=(GD, SPECGD),
    given=HYPOTHESES,
    claim=minority_gap(W_gd) >= minority_bound(t),
    steps=(*IN_CORNER, general.MINORITY),
    point=TWO_CLASSES,
    note="It holds for the iteration itself, at every step size for which t* ≥ 1.",
)

NO_WINDOW = Claim(
    id="specgd.thm3.no-window",
    title="Theorem 3's minority bound without its window on the noise",
    citation=PAPER.beyond("Theorem 3"),
    recurrence=(GD, SPECGD),
    given=SETTING,
    claim=minority_gap(W_gd) >= minority_bound(t),
    point=instance([Rational(3, 5), Rational(2, 5)], Rational(2, 5)) | {eta: Rational(1, 2), t: 1},
    expect="refuted",
    repair="specgd.general.minority",
    note="The paper assumes the window, so this is no erratum. It shows that the window cannot be "
    "dropped, even for the loss without the ½. What holds for every prior and noise level is a "
    "different bound.",
)

HALF_BALANCED = Step(
    "B(1/k) in the window",
    given(CORNER, guaranteed_gap(1 / k, x) / 2 >= (1 - q) * x / 4),
    general=True,
)

BALANCED = Claim(
    id="specgd.thm3.balanced",
    title="Theorem 3's balanced gap, with the main text's ½",
    citation=PAPER.at("Theorem 3"),
    recurrence=(GD, SPECGD),
    given=(*HYPOTHESES, *STEP),
    claim=balanced_gap(W_gd) / 2 >= balanced_bound(t),
    steps=(*IN_CORNER, Use(HALF_BALANCED, AT_RAREST), general.BALANCED),
    point=FIVE_CLASSES,
    note="Without the ½ the gap is twice as large, so the bound holds under both conventions.",
)

CLAIMS = (PRINTED, NEVER, MINORITY, NO_WINDOW, BALANCED)
