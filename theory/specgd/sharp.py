"""Sharp constants in Theorem 3's window, for G/((1 − p)·ηt). Losses are without the ½."""

from dataclasses import replace

from sympy import Piecewise, Rational

from certiform.theory.claim import Claim, Reason, Rewrite, Step, Summed, Use
from certiform.theory.elementary import product, two_level_sum
from certiform.theory.notation import Expr, both, each, eq, given, held
from certiform.theory.specgd import general
from certiform.theory.specgd.early_phase import (
    AT_MOST_ONE,
    GAPS,
    GD_ENTRIES,
    below_target,
    diagonal_gaps,
    g,
)
from certiform.theory.specgd.gap_bounds import phi, phi_decreases
from certiform.theory.specgd.model import (
    FIVE_CLASSES,
    GD,
    PAPER,
    SPECGD,
    STEP,
    W_gd,
    balanced_gap,
    c,
    classes,
    eta,
    instance,
    k,
    k_M,
    m,
    minority_gap,
    p,
    p_M,
    t,
    tau,
    total,
    v,
)
from certiform.theory.specgd.theorem3 import AT_RAREST, CORNER, HYPOTHESES, IN_CORNER, q, x, y

FIFTEEN_CLASSES = instance([Rational(15, 212)] * 14 + [Rational(1, 106)], Rational(7, 106))
FIFTEEN_CLASSES |= {eta: Rational(1, 8), t: 1}
_NO_HALF = "Losses are without the ½, as in the paper's proof. With it, halve the constant."
BALANCED_INFIMUM = Rational(649723, 453600)


def minority_constant(
    constant: Expr, *, id: str, title: str, proof: tuple[Reason, ...] = ()
) -> Claim:
    return Claim(
        id=id,
        title=title,
        citation=PAPER.beyond("Theorem 3"),
        recurrence=(GD, SPECGD),
        given=HYPOTHESES,
        claim=minority_gap(W_gd) >= constant * held(1 - p(m)) * tau,
        steps=proof,
        point=FIFTEEN_CLASSES,
        note=_NO_HALF,
    )


def attained(claim: Claim) -> Claim:
    """The strict form of a bound, which fails at the point that attains it."""
    return replace(
        claim,
        id=f"{claim.id}.strict",
        title="That bound is strict",
        claim=claim.claim.lhs > claim.claim.rhs,
        expect="refuted",
        repair=claim.id,
        note="The two sides are equal at the witness, so the constant is the exact infimum.",
    )


MINORITY = minority_constant(
    Rational(392, 225),
    id="specgd.sharp.minority",
    title="The minority constant is at least 392/225, in place of 5/4",
    proof=(*IN_CORNER, general.MINORITY),
)
SEVEN_QUARTERS = replace(
    minority_constant(
        Rational(7, 4), id="specgd.sharp.seven-quarters", title="The minority constant is 7/4"
    ),
    expect="refuted",
    repair="specgd.sharp.minority-infimum",
    note="7/4 is the limit as the rarest prior shrinks, but it is narrowly false at 15 classes. "
    "Losses are without the ½.",
)


def _first_step_gap(squares: Expr) -> Expr:
    """The balanced gap at t = 1 and η = x, if the squared priors add up to `squares`."""
    return 2 * x * (1 - 1 / k) - (1 + v * k) * x**2 * (1 - squares / k)


_squares = total(p(c) ** 2)
_divided = Step(
    "divide by k",
    given(
        (k >= 1, q + k * y >= k - 2 * x + (1 + v * k) * x**2 * _squares),
        q / k + y - phi(x) >= _first_step_gap(_squares),
    ),
    (
        Rewrite(eq(k * held(1 / k), 1)),
        product(1 / k, q + k * y - k + 2 * x - (1 + v * k) * x**2 * _squares),
    ),
    general=True,
)
_first_is_worst = Step(
    "the gap is smallest if the time ηt is one step",
    diagonal_gaps(g(c))[1] >= _first_step_gap(_squares).subs(x, tau),
    (
        Summed(
            Step(
                "φ decreases, and each entry is at most p·ηt",
                each(classes, phi(g(c)) >= phi(p(c) * tau)),
                (
                    GD_ENTRIES,
                    AT_MOST_ONE,
                    general.WITHIN_RAMP,
                    product(1 - p(c), (1 + v * k) * tau),
                    phi_decreases(g(c), p(c) * tau),
                ),
            )
        ),
        Rewrite(eq(total(p(c)), 1)),
        Use(_divided, {q: total((1 - g(c)) ** 2), y: v * total(g(c) ** 2), x: tau}),
    ),
)
_one_majority = (1 - (k - 1) * q) ** 2 + (k - 1) * q**2
_few_classes = Step(
    "fewer than seven classes allow one majority class",
    given(k <= 6, k >= 5, eq(_squares, _one_majority.subs(q, p(m)))),
    (
        Step("count them", both(k >= 5, eq(k_M, 1), k_M <= k), (product(p(m), k), p(m) * k > 0)),
        Summed(each(classes, STEP[1].args[1].args[1])),
        Summed(each(classes, eq(p(c) ** 2, Piecewise((p_M**2, c <= k_M), (p(m) ** 2, True))))),
        two_level_sum(p_M, p(m), k_M, k),
        two_level_sum(p_M**2, p(m) ** 2, k_M, k),
    ),
)
_corner = Step(
    "the window's corner is the worst case",
    given(
        (*CORNER, x * (q + v) <= q, q * (7 * k + 1) <= 1), (1 + v * k) * x <= (1 + 7 * q * k) / 8
    ),
    general=True,
)
_ratio = 2 * (1 - 1 / k) - (1 + v * k) * x * (1 - y / k) - BALANCED_INFIMUM * (1 - q)
_cases = (
    Step("for 5 classes", given(eq(k, 5), _ratio >= 0), (_corner, Rewrite(eq(k, 5)))),
    Step("for 6 classes", given(eq(k, 6), _ratio >= 0), (_corner, Rewrite(eq(k, 6)))),
    Step(
        "for 7 classes or more",
        given(k >= 7, _ratio >= 0),
        (_corner, 1 / k <= Rational(1, 7), (1 + v * k) * x * y / k >= 0),
    ),
)
_optimum = Step(
    "minimise over the window, with y for the sum of the squared priors",
    given(
        (
            *CORNER,
            x * (q + v) <= q,
            q * (7 * k + 1) <= 1,
            y >= 0,
            given(k <= 6, k >= 5, eq(y, _one_majority)),
        ),
        _first_step_gap(y) >= BALANCED_INFIMUM * (1 - q) * x,
    ),
    (*_cases, product(x, _ratio)),
    general=True,
)

BALANCED = Claim(
    id="specgd.sharp.balanced-infimum",
    title="The best balanced constant is 649723/453600, in place of 1/4",
    citation=PAPER.beyond("Theorem 3"),
    recurrence=(GD, SPECGD),
    given=(*HYPOTHESES, *STEP),
    claim=balanced_gap(W_gd) >= BALANCED_INFIMUM * held(1 - p(m)) * tau,
    steps=(
        *IN_CORNER,
        below_target(tau, m),
        Summed(each(classes, held(p(c) ** 2) >= held(0))),
        _few_classes,
        Use(_optimum, AT_RAREST | {y: _squares}),
        _first_is_worst,
        GAPS,
    ),
    point=FIVE_CLASSES,
    note=_NO_HALF,
)

CLAIMS = (MINORITY, SEVEN_QUARTERS, BALANCED, attained(BALANCED))
