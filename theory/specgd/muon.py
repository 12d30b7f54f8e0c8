"""Muon with the exact polar factor. Until t*, momentum does not change SpecGD's iterates.

Muon keeps a buffer B ← βB + ∇ and steps along polar(B), or Nesterov's polar(∇ + βB).
That is the paper's Muon. Jordan's multiplies the step by √max(1, k/d), which is 1 if k ≤ d.
"""

from sympy import Identity, Rational, ZeroMatrix, sign

from certiform.theory.claim import Claim, Diagonal, Recursion, Rewrite, Step, Use
from certiform.theory.elementary import product
from certiform.theory.notation import (
    Expr,
    always,
    both,
    each,
    eq,
    functions,
    given,
    integers,
    polar,
    reals,
    sequence_of_matrices,
    within,
)
from certiform.theory.specgd import general
from certiform.theory.specgd.decoupling import EXAMPLE, polar_of_diagonal
from certiform.theory.specgd.early_phase import RAMP, ROOM, SETTING
from certiform.theory.specgd.gap_bounds import guaranteed_gap
from certiform.theory.specgd.model import (
    GD,
    PAPER,
    SPECGD,
    TWO_CLASSES,
    M,
    W_gd,
    W_spec,
    balanced_loss,
    c,
    class_loss,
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
    tau,
    v,
)

beta, nu = reals("beta"), integers("nu")  # the momentum; ν is 1 for Nesterov's variant, or else 0
B, W_muon = (sequence_of_matrices(name, k, d) for name in ("B", "W_muon"))
b = functions("b")  # the diagonal entries of the buffer


def followed(buffer: Expr, slope: Expr) -> Expr:
    """What Muon takes the polar factor of, once the gradient `slope` has joined the buffer."""
    return (1 - nu) * buffer + nu * (slope + beta * buffer)


def ramp_gradient(step: Expr) -> Expr:
    """The gradient's entry at (c, c) on SpecGD's ramp."""
    return (p(c) + v) * eta * step - p(c)


_gradient = gradient(W_muon(t))
MUON = (
    Recursion(B(t), ZeroMatrix(k, d), beta * B(t) + _gradient),
    Recursion(W_muon(t), ZeroMatrix(k, d), W_muon(t) - eta * polar(followed(B(t + 1), _gradient))),
)
BUFFER_ENTRIES = Recursion(b(c, t), 0, beta * b(c, t) + ramp_gradient(t))
EITHER_VARIANT = within(0, nu, 1)

_joins = eq(B(s + 1), beta * B(s) + gradient(W_muon(s)))
_same = Step(
    "the buffer is the last gradient",
    always(s, eq(W_muon(s), W_spec(s))),
    (_joins, Rewrite(eq(beta, 0))),
    induction=True,
)

WITHOUT_MOMENTUM = Claim(
    id="specgd.muon-is-specgd",
    title="Muon with no momentum is SpecGD",
    citation=PAPER.beyond("Appendix A"),
    recurrence=(*MUON, SPECGD),
    given=(eq(beta, 0), EITHER_VARIANT, t >= 0),
    claim=eq(W_muon(t), W_spec(t)),
    steps=(Use(_same, {s: t}),),
    point=EXAMPLE | {beta: 0, nu: 1},
    note="For any moments, and the exact polar factor. The momentum is β, and ν is 1 for "
    "Nesterov's variant and 0 without it. This is the paper's Muon: for k > d, Jordan's and "
    "PyTorch's take a step that is longer by √(k/d).",
)

_downhill = Step(
    "until t*, every entry of the gradient is negative",
    given(within(0, s, t - 1), each(classes, ramp_gradient(s) < 0)),
    (ROOM, Step("a step has some length", each(classes, eta * (p(c) + v) > 0))),
)
_buffer = Step(
    "so no entry of the buffer is positive",
    always(s, given(s <= t, each(classes, b(c, s) <= 0))),
    (_downhill, product(beta, -b(c, s))),
    induction=True,
)
x, y = reals("x y")
_negative = Step(
    "in either variant, the sign is the gradient's",
    given((beta >= 0, EITHER_VARIANT, x <= 0, y < 0), eq(sign(followed(beta * x + y, y)), -1)),
    general=True,
)
_entry = followed(beta * b(c, s) + ramp_gradient(s), ramp_gradient(s))
_signs = Step(
    "every entry moves up",
    each(classes, eq(sign(_entry), -1)),
    (_downhill, _buffer, Use(_negative, {x: b(c, s), y: ramp_gradient(s)})),
)
_ramp = Step(
    "Muon follows the ramp",
    always(s, given(s <= t, eq(W_muon(s), eta * s * M.T), eq(B(s), diag(b(c, s)) * M.T))),
    (
        _joins,
        polar_of_diagonal(_entry, Identity(k), M),
        Diagonal(_signs),
        Diagonal(each(classes, eq(b(c, s + 1), beta * b(c, s) + ramp_gradient(s)))),
    ),
    induction=True,
    base=(Diagonal(each(classes, eq(b(c, 0), 0))),),
)

EARLY = Claim(
    id="specgd.muon.early",
    title="Until t*, Muon's iterates are SpecGD's at every momentum, and so is its lead over GD",
    citation=PAPER.beyond("Theorem 3"),
    recurrence=(*MUON, BUFFER_ENTRIES, GD, SPECGD),
    given=(*SETTING, beta >= 0, beta < 1, EITHER_VARIANT),
    claim=both(
        eq(W_muon(t), W_spec(t)),
        class_loss(W_gd(t), m) - class_loss(W_muon(t), m) >= guaranteed_gap(p(m), tau),
        balanced_loss(W_gd(t)) - balanced_loss(W_muon(t)) >= guaranteed_gap(1 / k, tau),
    ),
    steps=(Use(_ramp, {s: t}), RAMP, general.MINORITY, general.BALANCED),
    point=TWO_CLASSES | {t: 3, beta: Rational(9, 10), nu: 1},
    note="With the exact polar factor; ν is 1 for Nesterov's variant and 0 without it. The "
    "iterates are equal, so every bound that is proved of SpecGD up to t* holds for Muon. Losses "
    "are without the ½, and b, the buffer's diagonal, serves only the proof.",
)

CLAIMS = (WITHOUT_MOMENTUM, EARLY)
