"""What Theorem 3's window on the noise, 7p ≤ v ≤ (1 − p)/k, implies."""

from sympy import Rational, Sum

from certiform.theory import textbook
from certiform.theory.claim import Claim, Step, Use
from certiform.theory.elementary import last_term
from certiform.theory.notation import both, eq, given, reals
from certiform.theory.specgd.model import (
    PAPER,
    PRIORS,
    RAREST,
    TWO_CLASSES,
    WINDOW,
    alpha,
    c,
    classes,
    k,
    m,
    p,
    v,
)

q = reals("q")
_two_classes = Step(
    "so it is not the only class",
    k >= 2,
    (
        last_term(p(c), classes),
        Step(
            "an empty sum",
            given(k <= 1, eq(Sum(p(c), (c, 1, k - 1)), 0)),
            (Use(textbook.sum_empty, {textbook.f(c): p(c), textbook.m: 1, textbook.n: k - 1}),),
        ),
    ),
)

IN_WINDOW = Claim(
    id="specgd.thm3.window",
    title="The window needs two classes, and a prior of at most 1/(7k + 1)",
    citation=PAPER.at("Theorem 3"),
    given=(*PRIORS, *RAREST, *WINDOW),
    claim=both(
        k >= 2,
        v * k <= 1 - p(m),
        p(m) * (7 * k + 1) <= 1,
        p(m) <= Rational(1, 15),
        alpha(m) <= Rational(1, 8),
    ),
    steps=(_two_classes,),
    point=TWO_CLASSES,
    note="The paper's own experiment, with 20 classes and priors proportional to 1/c, has no "
    "noise level inside the window.",
)

CLAIMS = (IN_WINDOW,)
