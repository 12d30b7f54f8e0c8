"""Deep linear networks W = W_L⋯W_1, in which every factor takes a SpecGD step at once.

W_1 is `W_in`, W_L is `W_out`, and those between are `W_mid`. The hidden layers have n units.
"""

from collections.abc import Callable

from sympy import Identity, Matrix, Mul, Rational, eye, sign

from certiform.theory import textbook
from certiform.theory.claim import Claim, Diagonal, Reason, Recursion, Rewrite, Step, Use
from certiform.theory.elementary import power_step
from certiform.theory.notation import (
    Expr,
    Formula,
    always,
    both,
    each,
    eq,
    given,
    held,
    integers,
    polar,
    reals,
    sequence_of_matrices,
)
from certiform.theory.specgd.early_phase import TARGETS
from certiform.theory.specgd.model import (
    DATA_MODEL,
    PAPER,
    RAREST,
    TWO_CLASSES,
    M,
    Sigma_x,
    Sigma_xy,
    alpha,
    c,
    classes,
    d,
    diag,
    eta,
    gradient,
    k,
    m,
    p,
    s,
    t,
    v,
)

L, n, i, h = integers("L n i h")  # the depth, the width, a layer, and a number of layers
epsilon = reals("epsilon")
W_in, W_mid, W_out = (
    sequence_of_matrices(*each) for each in (("W_in", n, d), ("W_mid", n, n), ("W_out", k, n))
)
Q = sequence_of_matrices("Q", n, k)
F, G, P = (sequence_of_matrices(name, n, d) for name in "FGP")
"""F(i, s) is the product of the factors below layer i, and G(i, s) the loss's gradient in it.

P(i) is that product at the end of the run.
"""
middle = (i, 2, L - 1)


PRODUCT = W_out(t) * P(L)


def during(layer: Expr) -> Expr:
    return F(layer, s)


def forward(below: Callable[[Expr], Expr], step: Expr) -> tuple[Formula, ...]:
    return eq(below(2), W_in(step)), each(middle, eq(below(i + 1), W_mid(i, step) * below(i)))


def deep_entry(step: Expr) -> Expr:
    return (epsilon + eta * step) ** L


ORTHONORMAL = each((i, 2, L), eq(Q(i).T * Q(i), Identity(k)))
_back = each(middle, eq(G(i, s), W_mid(i, s).T * G(i + 1, s)))
BACKWARD = eq(G(L, s), W_out(s).T * gradient(W_out(s) * F(L, s))), _back
_for_in, _for_mid = G(2, t), G(i + 1, t) * F(i, t).T
_for_out = gradient(W_out(t) * F(L, t)) * F(L, t).T
FACTORS = (
    Recursion(W_in(t), epsilon * Q(2) * M.T, W_in(t) - eta * polar(_for_in)),
    Recursion(W_mid(i, t), epsilon * Q(i + 1) * Q(i).T, W_mid(i, t) - eta * polar(_for_mid)),
    Recursion(W_out(t), epsilon * Q(L).T, W_out(t) - eta * polar(_for_out)),
)


def aligned(step: Expr) -> Formula:
    """Every factor is its first value, with ε + ηt for ε."""
    size = epsilon + eta * step
    return both(
        eq(W_in(step), size * Q(2) * M.T),
        each(middle, eq(W_mid(i, step), size * Q(i + 1) * Q(i).T)),
        eq(W_out(step), size * Q(L).T),
    )


a, b = reals("a b")
_positive = Step("a power of a positive number", given(a > 0, held(a**h) > 0), general=True)
_rising = Step(
    "powers keep an order",
    given((a > 0, a < b), always(h, held(a**h) < b**h, start=1)),
    (
        Step(
            "by induction",
            always(h, held(a**h) < b**h, start=1),
            (power_step(a, h), power_step(b, h), Use(_positive, {})),
            induction=True,
        ),
    ),
    general=True,
)
_ordered = Step("", given((a > 0, a < b, h >= 1), held(a**h) < b**h), (_rising,), general=True)

x = epsilon + eta * s
_residual = (p(c) + v) * x**L - p(c)


def _upwards(below: Callable[[Expr], Expr], step: Expr, *why_aligned: Reason) -> Step:
    size = epsilon + eta * step
    return Step(
        "by induction on the layer, upwards",
        always(i, given(i <= L, eq(below(i), size ** (i - 1) * Q(i) * M.T)), start=2),
        (*why_aligned, Rewrite(power_step(size, i - 1))),
        base=why_aligned,
        induction=True,
    )


_, _between_now, _ = aligned(s).args
_passed = _upwards(during, s)
_top: tuple[Reason, ...] = Use(_passed, {i: L}), Rewrite(power_step(x, L - 1))
_downwards = Step(
    "by induction on the layer, downwards",
    always(h, given(h <= L - 2, eq(G(L - h, s), x ** (h + 1) * Q(L - h) * diag(_residual) * M.T))),
    (
        Use(_back, {i: L - h - 1}),
        Use(_between_now, {i: L - h - 1}),
        Rewrite(power_step(x, h + 1)),
    ),
    base=_top,
    induction=True,
)
_below = Step(
    "the product is below every target",
    each(classes, _residual < 0),
    (Use(_ordered, {a: x, b: epsilon + eta * t, h: L}), TARGETS),
)


def _polar(left: Expr, right: Expr, *exponents: Expr) -> tuple[Reason, ...]:
    """The polar factor of left·diag(residual)·rightᵀ, times these powers of x, is −left·rightᵀ."""
    entry = Mul(*(held(x**each) for each in exponents)) * _residual
    positive = (Use(_positive, {a: x, h: each}) for each in exponents)
    signs = Step(
        "its entries are negative", each(classes, eq(sign(entry), -1)), (_below, *positive)
    )
    sizes = {textbook.m: left.shape[0], textbook.n: right.shape[0], textbook.r: k}
    where = sizes | {textbook.f(c): entry, textbook.U: left, textbook.V: right}
    return Use(textbook.polar_factor, where), Diagonal(signs)


_first, _between, _last = aligned(s + 1).args
_by_steps = Step(
    "by induction on the step",
    always(s, given(s <= t, aligned(s))),
    (
        Step("the first factor", _first, (Use(_downwards, {h: L - 2}), *_polar(Q(2), M, L - 1))),
        Step(
            "the factors between",
            _between,
            (Use(_downwards, {h: L - i - 1}), _passed, *_polar(Q(i + 1), Q(i), L - i, i - 1)),
        ),
        Step("the last factor", _last, (*_top, *_polar(Identity(k), Q(L), L - 1))),
    ),
    induction=True,
)
_at_last = Use(_by_steps, {s: t})

_start, _end = eye(2) / 4, eye(2) / 3
_pull = _start * (_start**2 * Matrix(TWO_CLASSES[Sigma_x]) - Matrix(TWO_CLASSES[Sigma_xy]))
_example = {L: 2, n: 2, t: 1, epsilon: Rational(1, 4), eta: Rational(1, 12)}
_example |= {"Q": eye(2).tolist(), "F": _start.tolist(), "G": _pull.tolist(), "P": _end.tolist()}

EARLY = Claim(
    id="specgd.deep.early",
    title="From an aligned start, SpecGD on L factors gives (ε + ηt)^L until a class is fitted",
    citation=PAPER.beyond("Proposition 2"),
    recurrence=FACTORS,
    given=(
        *(*DATA_MODEL, *RAREST, L >= 2, ORTHONORMAL),
        each((s, 0, t - 1), *forward(during, s)),
        each((s, 0, t - 1), *BACKWARD),
        *forward(P, t),
        *(epsilon > 0, eta > 0, t >= 0, deep_entry(t) <= alpha(m)),
    ),
    claim=both(aligned(t), eq(PRODUCT, deep_entry(t) * M.T)),
    steps=(
        _at_last,
        Use(_upwards(P, t, _at_last), {i: L}),
        Rewrite(power_step(epsilon + eta * t, L - 1)),
    ),
    point=TWO_CLASSES | _example,
    note="The network is W_out·W_mid(L − 1)⋯W_mid(2)·W_in, with n units in each hidden layer. The "
    "hypotheses on F, G and P only define them: F(i, s) is the product of the factors below layer "
    "i at step s, G(i, s) the gradient with respect to it, and P(i) that product at step t.",
)

CLAIMS = (EARLY,)
