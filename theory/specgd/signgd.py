"""SpecGD against SignGD, which the paper lists as open. The outcome depends on the basis."""

from sympy import Matrix, Piecewise, Rational, ZeroMatrix, sign

from certiform.theory import textbook
from certiform.theory.claim import Claim, Diagonal, Recursion, Step, Use
from certiform.theory.notation import EntrySign, always, each, eq, given, sequence_of_matrices
from certiform.theory.specgd.early_phase import RAMP, SETTING, UPHILL
from certiform.theory.specgd.model import (
    PAPER,
    SPECGD,
    TWO_CLASSES,
    WINDOW,
    M,
    W_spec,
    c,
    class_loss,
    classes,
    d,
    diag,
    eta,
    gradient,
    instance,
    k,
    m,
    p,
    s,
    t,
    v,
)

W_sign = sequence_of_matrices("W_sign", k, d)
SIGNGD = Recursion(W_sign(t), ZeroMatrix(k, d), W_sign(t) - eta * EntrySign(gradient(W_sign(t))))

_hadamard = Matrix([[1, 1], [1, -1], [1, 1], [1, -1]]) / 2

DOMINATES = Claim(
    id="specgd.signgd",
    title="SpecGD beats SignGD on the rarest class, at an equal step size",
    citation=PAPER.beyond("Section 4"),
    recurrence=(SIGNGD, SPECGD),
    given=(*SETTING, *WINDOW),
    claim=class_loss(W_sign(t), m) >= class_loss(W_spec(t), m),
    point=TWO_CLASSES | instance([Rational(19, 20), Rational(1, 20)], Rational(2, 5), _hadamard),
    expect="refuted",
    repair="specgd.signgd.aligned",
    note="With Hadamard means, SignGD's step is SpecGD's times √d. Losses are without the ½.",
)

_entry = (p(c) + v) * eta * s - p(c)
_ramp = Step(
    "SignGD's entries also move by η a step",
    always(s, given(s <= t, eq(W_sign(s), eta * s * diag(1, k, d)))),
    (
        Use(textbook.diagonal_sign, {textbook.m: k, textbook.n: d, textbook.f(c): _entry}),
        Diagonal(Step("each sign", each(classes, eq(sign(_entry), -1)), (UPHILL,)), d),
        Diagonal(each(classes, eq(p(c) * Piecewise((1, c <= k), (0, True)), p(c))), d),
    ),
    induction=True,
)

ALIGNED = Claim(
    id="specgd.signgd.aligned",
    title="With means along the axes, SignGD and SpecGD coincide until t*",
    citation=PAPER.beyond("Section 4"),
    recurrence=(SIGNGD, SPECGD),
    given=(*SETTING, k <= d, eq(M, diag(1, d, k))),
    claim=eq(W_sign(t), W_spec(t)),
    steps=(Use(_ramp, {s: t}), RAMP),
    point=TWO_CLASSES,
)

CLAIMS = (DOMINATES, ALIGNED)
