"""SpecGD against NGD, which the paper lists as open. Its authors' later version treats it too."""

from sympy import Piecewise, Sum, ZeroMatrix, sqrt

from certiform.theory.claim import Claim, Diagonal, Recursion, Step, Summed, Use
from certiform.theory.elementary import product, term_below_sum
from certiform.theory.notation import (
    Expr,
    Norm2,
    always,
    both,
    each,
    eq,
    given,
    held,
    reals,
    sequence_of_matrices,
    within,
)
from certiform.theory.specgd import gap_bounds
from certiform.theory.specgd.early_phase import (
    ROOM,
    SCALAR_SETTING,
    SETTING,
    gaps_by_entries,
    keeps_order,
)
from certiform.theory.specgd.gap_bounds import guaranteed_gap
from certiform.theory.specgd.general import WITHIN_RAMP
from certiform.theory.specgd.model import (
    PAPER,
    SPECGD,
    TWO_CLASSES,
    M,
    balanced_gap,
    c,
    classes,
    d,
    diag,
    eta,
    gradient,
    j,
    k,
    m,
    minority_gap,
    p,
    s,
    t,
    tau,
    total,
    v,
    w,
)

W_ngd = sequence_of_matrices("W_ngd", k, d)


def normaliser(x: Expr) -> Expr:
    """One over the gradient's norm, given its square. A zero gradient gives no step."""
    return held(Piecewise((1 / sqrt(x), x > 0), (0, True), evaluate=False))


def descent(i: Expr, step: Expr) -> Expr:
    """Minus the gradient's entry at (i, i)."""
    return held(p(i) - (p(i) + v) * w(i, step))


def squared_norm(step: Expr) -> Expr:
    return held(Sum(descent(j, step) ** 2, (j, 1, k)))


NGD = Recursion(
    W_ngd(t),
    ZeroMatrix(k, d),
    W_ngd(t) - eta * normaliser(Norm2(gradient(W_ngd(t)))) * gradient(W_ngd(t)),
)
ENTRIES = Recursion(w(c, t), 0, w(c, t) + eta * normaliser(squared_norm(t)) * descent(c, t))

_scale = normaliser(squared_norm(s))
_stepped = w(c, s) + eta * _scale * descent(c, s)
_root = sqrt(k)
x, y = reals("x y")

_squares = Step("a square", held(y**2) >= held(0), general=True)
_uphill = Step(
    "each entry of the gradient is at least ηλ in size",
    each(classes, descent(c, s) >= eta * (p(c) + v), descent(c, s) > 0),
    (ROOM, product(p(c) + v, eta * s - w(c, s)), eta * (p(c) + v) > 0),
)
_unit_step = Step(
    "so the normalised step has entries from 0 to 1",
    each(classes, _scale > 0, _scale * descent(c, s) <= 1, eq(_scale**2 * squared_norm(s), 1)),
    (
        _uphill,
        Step(
            "squares are not negative",
            each((j, 1, k), held(descent(j, s) ** 2) >= held(0)),
            (Use(_squares, {y: descent(j, s)}),),
        ),
        term_below_sum(descent(j, s) ** 2, (j, 1, k), c),
    ),
)
_ordered = Step(
    "the step keeps the entries in order",
    each(
        classes, within(0, _stepped.subs(c, m), _stepped), _stepped <= 1, _stepped <= eta * (s + 1)
    ),
    (
        _uphill,
        _unit_step,
        product(eta, _scale),
        product(_scale, descent(c, s) - eta * (p(c) + v)),
        keeps_order(eta * _scale, w(m, s), w(c, s)),
        product(eta, 1 - _scale * descent(c, s)),
    ),
)
_mean_of_squares = Step(
    "a number against its square",
    given((k >= 1, eta > 0), 2 * eta * y <= eta * (_root * y**2 + 1 / _root)),
    general=True,
)
_cauchy = Step(
    "the step's entries add up to at most η√k",
    total(eta * _scale * descent(c, s)) <= eta * _root,
    (
        Summed(
            Step(
                "class by class",
                each(classes, _mean_of_squares.formula.args[1].subs(y, _scale * descent(c, s))),
                (Use(_mean_of_squares, {y: _scale * descent(c, s)}),),
            )
        ),
        Use(_unit_step, {c: m}),
        product(eta * _root, 1 - _scale**2 * squared_norm(s)),
        eq(eta * k * held(1 / _root), eta * _root),
    ),
)
_next = each(classes, eq(w(c, s + 1), _stepped))
_invariant = Step(
    "by induction",
    always(
        s,
        given(
            s <= t,
            each(classes, within(0, w(m, s), w(c, s)), w(c, s) <= 1, w(c, s) <= eta * s),
            total(w(c, s)) <= eta * s * _root,
        ),
    ),
    (_ordered, _cauchy, Summed(_next)),
    induction=True,
    base=(Summed(each(classes, eq(w(c, 0), 0))),),
)

NGD_ENTRIES = Claim(
    id="specgd.ngd.entries",
    title="Until t*, NGD's entries stay in order and add up to at most ηt·√k",
    citation=PAPER.beyond("Section 4"),
    recurrence=(ENTRIES,),
    given=SCALAR_SETTING,
    claim=both(each(classes, within(0, w(m, t), w(c, t))), total(w(c, t)) <= tau * _root),
    steps=(Use(_invariant, {s: t}),),
    point=TWO_CLASSES,
)

_diagonal = Step(
    "NGD's iterate stays diagonal",
    always(s, eq(W_ngd(s), diag(w(c, s)) * M.T)),
    (Diagonal(_next),),
    induction=True,
    base=(Diagonal(each(classes, eq(w(c, 0), 0))),),
)
_ngd = {w(c): w(c, t), gap_bounds.tau: tau, gap_bounds.r: 1 / _root}

LEAST_LEAD = guaranteed_gap(1 / _root, tau)
LEADS = tuple(gap(W_ngd) >= LEAST_LEAD for gap in (minority_gap, balanced_gap))
NGD_GAPS = Claim(
    id="specgd.ngd",
    title="Until t*, SpecGD leads NGD on both losses by at least B(1/√k)",
    citation=PAPER.beyond("Section 4"),
    recurrence=(NGD, SPECGD, ENTRIES),
    given=SETTING,
    claim=both(
        *LEADS,
        given(k >= 2, LEAST_LEAD > 0),
    ),
    steps=(
        NGD_ENTRIES,
        Summed(Step("the order", each(classes, w(m, t) <= w(c, t)), (NGD_ENTRIES,))),
        WITHIN_RAMP,
        Step(
            "the bound is positive",
            given(k >= 2, guaranteed_gap(1 / _root, tau) > 0),
            (WITHIN_RAMP, 1 / _root < 1, Use(gap_bounds.POSITIVE, _ngd)),
        ),
        Use(gap_bounds.MINORITY, _ngd),
        Use(gap_bounds.BALANCED, _ngd),
        gaps_by_entries(W_ngd, w(c, t), Use(_diagonal, {s: t})),
    ),
    point=TWO_CLASSES,
    note="Losses are without the ½, and w, NGD's diagonal, serves only the proof. The paper lists "
    "this comparison as open; its authors' later version treats it, so it is not new.",
)

CLAIMS = (NGD_ENTRIES, NGD_GAPS)
