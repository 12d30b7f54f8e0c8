"""Class means of any norm μ: the data model's means are the columns of μ·M.

In the entries μ·w the losses are those of unit means, with noise v/μ². So are the bounds.
"""

from sympy import Identity, Matrix, Rational, Sum, sign

from certiform.theory import textbook
from certiform.theory.claim import Claim, Rewrite, Step, Summed, Use
from certiform.theory.notation import (
    Expr,
    Norm2,
    Unit,
    always,
    both,
    each,
    eq,
    given,
    held,
    reals,
    within,
)
from certiform.theory.specgd import gap_bounds
from certiform.theory.specgd.decoupling import FROM_DATA_MODEL, GD_DECOUPLES, SPECGD_DECOUPLES
from certiform.theory.specgd.early_phase import RAREST_PRIOR
from certiform.theory.specgd.gradient_descent import follows_gd, gd_entry, gd_step
from certiform.theory.specgd.losses import BALANCED_LOSS
from certiform.theory.specgd.model import (
    GD,
    MEANS,
    PAPER,
    PRIORS,
    RAREST,
    SPECGD,
    TWO_CLASSES,
    M,
    Sigma_x,
    Sigma_xy,
    W_gd,
    W_spec,
    c,
    classes,
    d,
    diag,
    diagonal_balanced_loss,
    diagonal_loss,
    eta,
    j,
    k,
    lam,
    m,
    p,
    s,
    sigma,
    t,
    v,
    w,
)

mu = reals("mu")
tau = mu * eta * t


def singular_value(i: Expr) -> Expr:
    return mu * p(i)


def eigenvalue(i: Expr) -> Expr:
    return mu**2 * p(i) + v


def class_loss(weights: Expr, i: Expr) -> Expr:
    """E‖y − Wx‖² given class i, without the ½."""
    return held(Norm2(Unit(k, i) - mu * weights * M * Unit(k, i)) + v * Norm2(weights))


def balanced_loss(weights: Expr) -> Expr:
    return held(Sum(class_loss(weights, j), (j, 1, k)) / k)


def guaranteed_gap(r: Expr) -> Expr:
    """B(r), at τ = μηt and with v/μ² for v."""
    return gap_bounds.guaranteed_gap(r, tau).subs(v, v / mu**2)


MOMENTS = (
    eq(Sigma_xy, mu * diag(p(c)) * M.T),
    eq(Sigma_x, mu**2 * M * diag(p(c)) * M.T + v * Identity(d)),
)
SHORT_STEP = eta * eigenvalue(c) <= 1
BEFORE_FIT = t <= held(singular_value(m) / eigenvalue(m)) / eta
SETTING = (
    *(*PRIORS, v >= 0, mu > 0, *MEANS, *MOMENTS, *RAREST),
    *(eta > 0, each(classes, SHORT_STEP), t >= 1, BEFORE_FIT),
)
RARE_ENOUGH, SHORT_MEANS = mu * p(m) <= 1, mu <= k
MINORITY_GAP = class_loss(W_gd(t), m) - class_loss(W_spec(t), m)
BALANCED_GAP = balanced_loss(W_gd(t)) - balanced_loss(W_spec(t))


def g(i: Expr, step: Expr = t) -> Expr:
    """GD's entry for class i."""
    return held(gd_entry(singular_value(i), eigenvalue(i), step))


_priors = Matrix.diag(*TWO_CLASSES[p])
_example = TWO_CLASSES | {mu: Rational(3, 2), t: 5}
_example[Sigma_xy] = (_example[mu] * _priors).tolist()
_example[Sigma_x] = (_example[mu] ** 2 * _priors + _example[v] * Matrix.eye(2)).tolist()
_NOTE = "The class means are the columns of μ·M. Losses are without the ½."

_spectra = FROM_DATA_MODEL | {sigma(c): singular_value(c), lam(c): eigenvalue(c)}
_room = Step(
    "ηt is below every target",
    each(classes, eta * t * eigenvalue(c) <= singular_value(c)),
    (eta * t * eigenvalue(m) <= singular_value(m), tau <= 1),
)
_uphill = Step(
    "so every entry of SpecGD's gradient is negative",
    each((s, 0, t - 1), each(classes, eq(sign(eigenvalue(c) * eta * s - singular_value(c)), -1))),
    (_room,),
)
_ramp = Step(
    "SpecGD's iterate",
    eq(W_spec(t), eta * t * M.T),
    (Rewrite(_uphill), Use(SPECGD_DECOUPLES, _spectra | {w(c, s): eta * s})),
)
_diagonal = Step(
    "GD's iterate",
    eq(W_gd(t), diag(g(c)) * M.T),
    (
        follows_gd(singular_value(c), eigenvalue(c)),
        Use(GD_DECOUPLES, _spectra | {w(c, s): g(c, s)}),
    ),
)
_by_induction = Step(
    "by induction",
    always(s, within(0, g(m, s), g(c, s)), mu * g(c, s) <= 1, g(c, s) <= mu * p(c) * eta * s),
    (gd_step(singular_value(m), eigenvalue(m)), gd_step(singular_value(c), eigenvalue(c))),
    induction=True,
)
_entries = Step(
    "GD's entries",
    each(classes, within(0, g(m), g(c)), g(c) <= p(c) * tau),
    (Use(_by_induction, {s: t}),),
)

ITERATES = Claim(
    id="specgd.scaled.iterates",
    title="For means of norm μ, SpecGD's entries are ηt and GD's at most μp·ηt, until t*",
    citation=PAPER.beyond("Appendix B.3"),
    recurrence=(GD, SPECGD),
    given=SETTING,
    claim=both(_ramp.formula, _diagonal.formula, _entries.formula),
    steps=(_ramp, _diagonal, _entries),
    point=_example,
    note="The class means are the columns of μ·M.",
)

_as_unit_means = {w(c): mu * g(c), v: v / mu**2, gap_bounds.tau: tau}
_within_ramp = Step(
    "SpecGD has not passed the minimum of φ",
    both(tau >= 0, v / mu**2 >= 0, (1 + v / mu**2 * k) * tau <= 1),
    (RAREST_PRIOR,),
)
_minority = Step(
    "a class's loss, in the entries μ·w",
    given(
        (within(1, m, k), mu > 0, *MEANS),
        eq(class_loss(diag(w(c)) * M.T, m), diagonal_loss(mu * w(c), m).subs(v, v / mu**2)),
    ),
    (Use(textbook.unit_length, {textbook.n: k, textbook.j: m}),),
    general=True,
)

MINORITY = Claim(
    id="specgd.scaled.minority",
    title="The minority gap for means of norm μ ≤ 1/p, with a short step",
    citation=PAPER.beyond("Theorem 3"),
    recurrence=(GD, SPECGD),
    given=(*SETTING, RARE_ENOUGH),
    claim=MINORITY_GAP >= guaranteed_gap(mu * p(m)),
    steps=(
        ITERATES,
        _within_ramp,
        Use(gap_bounds.MINORITY, _as_unit_means | {gap_bounds.r: mu * p(m)}),
        Use(_minority, {w(c): g(c)}),
        Use(_minority, {w(c): eta * t}),
    ),
    point=_example,
    note=_NOTE,
)

_balanced = Step(
    "the balanced loss, in the entries μ·w",
    given(
        (k >= 1, mu > 0, *MEANS),
        eq(balanced_loss(diag(w(c)) * M.T), diagonal_balanced_loss(mu * w(c)).subs(v, v / mu**2)),
    ),
    (Use(BALANCED_LOSS, {w(c): mu * w(c), v: v / mu**2}),),
    general=True,
)

BALANCED = Claim(
    id="specgd.scaled.balanced",
    title="The balanced gap for means of norm μ ≤ k, with a short step",
    citation=PAPER.beyond("Theorem 3"),
    recurrence=(GD, SPECGD),
    given=(*SETTING, SHORT_MEANS),
    claim=BALANCED_GAP >= guaranteed_gap(mu / k),
    steps=(
        ITERATES,
        Summed(Step("each entry", each(classes, mu * g(c) <= mu * p(c) * tau), (ITERATES,))),
        _within_ramp,
        Use(gap_bounds.BALANCED, _as_unit_means | {gap_bounds.r: mu / k}),
        Use(_balanced, {w(c): g(c)}),
        Use(_balanced, {w(c): eta * t}),
    ),
    point=_example,
    note=_NOTE,
)

CLAIMS = (ITERATES, MINORITY, BALANCED)
