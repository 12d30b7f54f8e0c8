"""Appendix A's two reductions: Adam to SignGD, and Shampoo to SpecGD."""

from sympy import Identity, MatrixSymbol, Rational, sign, sqrt

from certiform.theory import textbook
from certiform.theory.claim import Claim, Diagonal, Rewrite, Step, Use
from certiform.theory.elementary import power_step
from certiform.theory.notation import (
    Diag,
    Expr,
    SvdPower,
    each,
    eq,
    held,
    integers,
    ne,
    polar,
    reals,
)
from certiform.theory.specgd.model import PAPER, c, d, k, sigma, t

beta_1, beta_2, epsilon = reals("beta_1 beta_2 epsilon")
g, M, Z = reals("g M Z")  # one entry of the gradient, and of the two running moments

M_hat = (beta_1 * M + (1 - beta_1) * g) / (1 - beta_1 ** (t + 1))
Z_hat = (beta_2 * Z + (1 - beta_2) * g**2) / (1 - beta_2 ** (t + 1))
_NO_MEMORY = (eq(beta_1, 0), eq(beta_2, 0), eq(epsilon, 0))
_entry = {beta_1: 0, beta_2: 0, epsilon: 0, t: 0, g: 2, M: 0, Z: 0}

ADAM_PRINTED = Claim(
    id="specgd.adam-is-signgd.printed",
    title="Adam as printed, with no square root, reduces to SignGD",
    citation=PAPER.at("Appendix A"),
    given=(*_NO_MEMORY, t >= 0, ne(g, 0)),
    claim=eq(M_hat / (Z_hat + epsilon), sign(g)),
    point=_entry,
    expect="refuted",
    repair="specgd.adam-is-signgd",
    note="A misprint, which may be a fault of the text's extraction. Without the square root of "
    "the second moment, the step is 1/g. The usual Adam has the root, so the message survives.",
)

ADAM = Claim(
    id="specgd.adam-is-signgd",
    title="Adam with no memory is SignGD",
    citation=PAPER.at("Appendix A"),
    given=ADAM_PRINTED.given,
    claim=eq(M_hat / (sqrt(Z_hat) + epsilon), sign(g)),
    steps=(*map(Rewrite, _NO_MEMORY), Rewrite(power_step(0, t))),
    point=_entry,
    note="The update acts on each entry g of the gradient alone. At g = 0 and ε = 0 it is 0/0.",
)

r = integers("r")
G, U, V = MatrixSymbol("G", k, d), MatrixSymbol("U", k, r), MatrixSymbol("V", d, r)
L, R = MatrixSymbol("L", k, k), MatrixSymbol("R", d, d)
_rank, _power = (c, 1, r), Rational(-1, 4)
_where = {textbook.r: r, textbook.y: _power}


def _inverse_root(vectors: Expr) -> Use:
    size = vectors.shape[0]
    sides = {textbook.m: size, textbook.n: size, textbook.U: vectors, textbook.V: vectors}
    return Use(textbook.svd_power, _where | sides | {textbook.f(c): sigma(c) ** 2})


_root = held(held(sigma(c) ** 2) ** _power)

SHAMPOO = Claim(
    id="specgd.shampoo-is-specgd",
    title="Shampoo with no memory is SpecGD",
    citation=PAPER.at("Appendix A"),
    given=(
        eq(beta_2, 0),
        eq(U.T * U, Identity(r)),
        eq(V.T * V, Identity(r)),
        each(_rank, sigma(c) > 0),
        eq(G, U * Diag(c, r, r, sigma(c)) * V.T),
    ),
    claim=eq(
        SvdPower(beta_2 * L + (1 - beta_2) * G * G.T, _power)
        * G
        * SvdPower(beta_2 * R + (1 - beta_2) * G.T * G, _power),
        polar(G),
    ),
    steps=(
        Rewrite(eq(beta_2, 0)),
        _inverse_root(U),
        _inverse_root(V),
        Use(
            textbook.polar_factor,
            {textbook.m: k, textbook.n: d, textbook.f(c): sigma(c), textbook.U: U, textbook.V: V},
        ),
        Diagonal(
            Step(
                "the two roots cancel each singular value",
                each(_rank, eq(_root**2 * sigma(c), sign(sigma(c)))),
            )
        ),
    ),
    point={beta_2: 0, k: 2, d: 2, r: 1, sigma: [4], U: [[1], [0]], V: [[0], [1]]}
    | {G: [[0, 4], [0, 0]], L: [[1, 0], [0, 1]], R: [[1, 0], [0, 1]]},
    note="The gradient G has any rank r, and the inverse roots are pseudo-inverse roots.",
)

CLAIMS = (ADAM_PRINTED, ADAM, SHAMPOO)
