"""Theorem 3 for the flow, by integrating the paper's eqs. (13) and (18)."""

from certiform.theory.claim import Claim, Rising, Use
from certiform.theory.notation import Expr, both, held, reals
from certiform.theory.specgd.early_phase import horizon
from certiform.theory.specgd.flow_balanced import EQ_18
from certiform.theory.specgd.flow_steps import (
    BALANCED_GAP,
    EQ_13,
    EXAMPLE,
    MINORITY_GAP,
    SETTING,
    flow_facts,
    sigma_gd,
)
from certiform.theory.specgd.general import balanced_gap_of
from certiform.theory.specgd.gradient_descent import time as t
from certiform.theory.specgd.model import PAPER, STEP, WINDOW, c, eta, m, p
from certiform.theory.specgd.theorem3 import HALF_BALANCED, balanced_bound, minority_bound, q, x
from certiform.theory.specgd.window import IN_WINDOW

u = reals("u")


def _integrated(slack: Expr, rate_bound: Claim) -> Rising:
    """The slack is 0 at the start, and never falls."""
    return Rising(slack.subs(t, u), u, held(0), t, (Use(rate_bound, {t: u}),))


MINORITY = Claim(
    id="specgd.thm3.minority.flow",
    title="Theorem 3's minority gap for the flow, without the ½",
    citation=PAPER.at("Theorem 3 and Appendix B.3"),
    given=(*SETTING, *WINDOW),
    claim=MINORITY_GAP >= minority_bound(t),
    steps=(_integrated(MINORITY_GAP - minority_bound(t), EQ_13),),
    point=EXAMPLE,
)

BALANCED = Claim(
    id="specgd.thm3.balanced.flow",
    title="Theorem 3's balanced gap for the flow, without the ½ and with it",
    citation=PAPER.at("Theorem 3 and Appendix B.3"),
    given=(*SETTING, *WINDOW, *STEP),
    claim=both(BALANCED_GAP >= balanced_bound(t), BALANCED_GAP >= balanced_bound(t) / 2),
    steps=(
        _integrated(BALANCED_GAP - balanced_bound(t), EQ_18),
        *balanced_gap_of(sigma_gd(c), t, *flow_facts(c)),
        IN_WINDOW,
        horizon(t),
        Use(HALF_BALANCED, {q: p(m), x: eta * t}),
    ),
    point=EXAMPLE,
    note="The paper's steps give the first bound. The second needs a sharper argument.",
)

CLAIMS = (MINORITY, BALANCED)
