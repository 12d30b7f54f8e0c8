"""The Newton-Schulz iteration that Jordan et al.'s Muon runs in place of the polar factor.

It starts from the buffer over its Frobenius norm, so every singular value starts in [0, 1].
"""

from sympy import Identity, MatrixSymbol, Min, Rational

from certiform.theory.claim import Claim, Diagonal, Recursion, Step, Use
from certiform.theory.notation import (
    Diag,
    Expr,
    always,
    each,
    eq,
    functions,
    given,
    integers,
    reals,
    sequence_of_matrices,
    within,
)
from certiform.theory.specgd.model import PAPER, c, d, k, s, sigma, t

LINEAR, CUBIC, QUINTIC = Rational("3.4445"), Rational("-4.7750"), Rational("2.0315")
STEPS = 5
SMALLEST, LOW, HIGH = Rational(1, 500), Rational("0.68"), Rational("1.21")
GAIN = 485

x, z, y = functions("x"), reals("z"), reals("y")
r = integers("r")
U, V, X = MatrixSymbol("U", k, r), MatrixSymbol("V", d, r), sequence_of_matrices("X", k, d)


def quintic(value: Expr) -> Expr:
    return LINEAR * value + CUBIC * value**3 + QUINTIC * value**5


def with_singular_values(entry: Expr) -> Expr:
    return U * Diag(c, r, r, entry) * V.T


_gram = X(t) * X(t).T
ON_A_MATRIX = Recursion(
    X(t),
    with_singular_values(sigma(c)),
    LINEAR * X(t) + CUBIC * _gram * X(t) + QUINTIC * _gram * _gram * X(t),
)
ON_EACH_VALUE = Recursion(x(c, t), sigma(c), quintic(x(c, t)))
ON_ONE_VALUE = Recursion(x(t), z, quintic(x(t)))

_rank = (c, 1, r)
_keeps_vectors = Step(
    "a step keeps the singular vectors",
    always(s, eq(X(s), with_singular_values(x(c, s)))),
    (Diagonal(each(_rank, eq(x(c, s + 1), quintic(x(c, s))))),),
    induction=True,
    base=(Diagonal(each(_rank, eq(x(c, 0), sigma(c)))),),
)

MATRIX = Claim(
    id="specgd.muon.singular-values",
    title="Newton-Schulz acts on each singular value alone",
    citation=PAPER.beyond("Appendix A"),
    recurrence=(ON_A_MATRIX, ON_EACH_VALUE),
    given=(eq(U.T * U, Identity(r)), eq(V.T * V, Identity(r)), t >= 0),
    claim=eq(X(t), with_singular_values(x(c, t))),
    steps=(Use(_keeps_vectors, {s: t}),),
    point={k: 2, d: 3, r: 2, t: 2, sigma: [Rational(4, 5), Rational(3, 5)]}
    | {U: [[0, 1], [1, 0]], V: [[1, 0], [0, 0], [0, 1]]},
    note="The coefficients are those of Jordan et al.'s Muon.",
)

_grows = Step(
    "a step multiplies by at least 3.21 until it reaches the band, and never leaves that",
    given(within(0, y, HIGH), within(Min(Rational("3.21") * y, LOW), quintic(y), HIGH)),
    general=True,
)
_limited = Step(
    "a step multiplies by at most its linear coefficient",
    given(within(0, y, HIGH), within(0, quintic(y), HIGH), quintic(y) <= LINEAR * y),
    general=True,
)


def _step_by_step(fact: Step) -> tuple[Expr | Use, ...]:
    """A fact about one step, at each of the five."""
    reasons = [eq(x(0), z)]
    for step in range(STEPS):
        reasons += [Use(fact, {y: x(step)}), eq(x(step + 1), quintic(x(step)))]
    return tuple(reasons)


BAND = Claim(
    id="specgd.muon.newton-schulz",
    title="Five Newton-Schulz steps take [1/500, 1] into [0.68, 1.21]",
    citation=PAPER.beyond("Appendix A"),
    recurrence=(ON_ONE_VALUE,),
    given=(z >= SMALLEST, z <= 1),
    claim=within(LOW, x(STEPS), HIGH),
    steps=_step_by_step(_grows),
    point={z: SMALLEST},
    note="Here z is a singular value of Muon's buffer over its Frobenius norm. The exact polar "
    "factor takes it to 1. At the data model's first step, class c has z = p(c)/‖p‖.",
)

SMALL = Claim(
    id="specgd.muon.small-values",
    title="Five Newton-Schulz steps multiply a singular value by at most 485",
    citation=PAPER.beyond("Appendix A"),
    recurrence=(ON_ONE_VALUE,),
    given=(z >= 0, z <= 1),
    claim=within(0, x(STEPS), GAIN * z),
    steps=_step_by_step(_limited),
    point={z: Rational(1, 1000)},
    note="So from 1/1000 they do not reach ½. A rare enough class's first step is at most "
    "proportional to its prior, as under GD.",
)

CLAIMS = (MATRIX, BAND, SMALL)
