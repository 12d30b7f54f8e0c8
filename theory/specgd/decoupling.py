"""From zero, each method keeps the iterate diagonal, so a scalar recurrence describes it.

These lemmas use only the first k columns B of Assumption 1's V. The data model is the case
U = I, B = M, so its results need no completion of the means to a basis and no sorting.
"""

from collections.abc import Callable

from sympy import Identity, MatrixSymbol, Piecewise, Rational, sign

from certiform.theory import textbook
from certiform.theory.claim import Claim, Diagonal, Reason, Recursion, Step, Use
from certiform.theory.notation import Expr, always, each, eq, given
from certiform.theory.specgd.model import (
    GD,
    PAPER,
    SPECGD,
    M,
    Sigma_x,
    Sigma_xy,
    U,
    V,
    c,
    classes,
    d,
    diag,
    eta,
    instance,
    k,
    lam,
    p,
    s,
    sigma,
    t,
    v,
    w,
)

B = MatrixSymbol("B", d, k)
THIN = (
    eq(U.T * U, Identity(k)),
    eq(B.T * B, Identity(k)),
    eq(Sigma_xy, U * diag(sigma(c)) * B.T),
    eq(B.T * Sigma_x, diag(lam(c)) * B.T),
)
FROM_DATA_MODEL = {U: Identity(k), B: M, sigma(c): p(c), lam(c): p(c) + v}
FROM_ASSUMPTION_1 = {B: V * diag(1, d, k)}
TRUNCATION = Diagonal(each(classes, eq(Piecewise((1, c <= d), (0, True)), 1)))
"""Since k ≤ d, the first k columns of V are orthonormal."""

EXAMPLE = instance([Rational(3, 4), Rational(1, 4)], Rational(1, 4)) | {
    **dict.fromkeys((U, V, B), ((1, 0), (0, 1))),
    sigma: [Rational(3, 4), Rational(1, 4)],
    lam: [1, Rational(1, 2)],
    eta: Rational(1, 5),
    t: 3,
}


def residual(entry: Expr) -> Expr:
    """The gradient's entry at (c, c)."""
    return lam(c) * entry - sigma(c)


def polar_of_diagonal(entry: Expr, left: Expr = U, right: Expr = B) -> Use:
    where = {textbook.m: k, textbook.n: d, textbook.r: k, textbook.f(c): entry}
    return Use(textbook.polar_factor, where | {textbook.U: left, textbook.V: right})


def _decoupling(
    name: str, method: Recursion, direction: Callable[[Expr], Expr], *reasons: Reason
) -> tuple[Claim, Claim]:
    """The lemma for any entries that follow the rule, and its case for those that it defines."""
    rule = eq(w(c, s + 1), w(c, s) - eta * direction(residual(w(c, s))))
    diagonal = eq(method.head.subs(t, s), U * diag(w(c, s)) * B.T)
    start = each(classes, eq(w(c, 0), 0))
    follows = each((s, 0, t - 1), each(classes, rule))
    induction = Step(
        "the gradient of a diagonal iterate is diagonal, and so is the step",
        always(s, given(s <= t, diagonal)),
        (*reasons, Diagonal(each(classes, rule))),
        induction=True,
        base=(Diagonal(start),),
    )
    lemma = Claim(
        id=f"specgd.decoupling.{name.lower()}",
        title=f"{name} acts on each diagonal entry alone",
        citation=PAPER.at("Appendix B.2"),
        recursions=(method,),
        hypotheses=(*THIN, t >= 0, start, follows),
        conclusion=diagonal.subs(s, t),
        proof=(induction,),
        point=EXAMPLE | {w: 0, t: 0},
        note="B is the first k columns of Assumption 1's V. For an example with steps, see "
        f"specgd.decoupling.entries.{name.lower()}.",
    )
    return lemma, Claim(
        id=f"specgd.decoupling.entries.{name.lower()}",
        title=f"{name}'s diagonal entries follow a scalar recurrence",
        citation=lemma.citation,
        recursions=(method, Recursion(w(c, t), 0, rule.rhs.subs(s, t))),
        hypotheses=(*THIN, t >= 0),
        conclusion=lemma.conclusion,
        proof=(Step("the entries follow the rule by definition", follows), lemma),
        point=EXAMPLE | {t: 4},
        note=f"So entries that meet the hypotheses of {lemma.id} exist for any number of steps.",
    )


GD_DECOUPLES, GD_BY_ENTRY = _decoupling("GD", GD, lambda entry: entry)
SPECGD_DECOUPLES, SPECGD_BY_ENTRY = _decoupling(
    "SpecGD", SPECGD, sign, polar_of_diagonal(residual(w(c, s)))
)

CLAIMS = (GD_DECOUPLES, GD_BY_ENTRY, SPECGD_DECOUPLES, SPECGD_BY_ENTRY)
