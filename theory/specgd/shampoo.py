"""Shampoo with its history summed. It keeps the iterate diagonal, and is AdaGrad on each entry."""

from sympy import Rational, ZeroMatrix

from certiform.theory import textbook
from certiform.theory.claim import Claim, Diagonal, Recursion, Rewrite, Step, Use
from certiform.theory.notation import (
    Expr,
    SvdPower,
    always,
    each,
    eq,
    functions,
    given,
    held,
    reals,
    sequence_of_matrices,
)
from certiform.theory.specgd.decoupling import EXAMPLE, THIN, B, residual
from certiform.theory.specgd.model import (
    PAPER,
    U,
    c,
    classes,
    d,
    diag,
    eta,
    gradient,
    k,
    s,
    sigma,
    t,
    w,
)
from certiform.theory.specgd.ngd import normaliser

W_shampoo = sequence_of_matrices("W_shampoo", k, d)
L, R = sequence_of_matrices("L", k, k), sequence_of_matrices("R", d, d)
h = functions("h")  # the sum of an entry's squared gradients

_G, _power = gradient(W_shampoo(t)), Rational(-1, 4)
SHAMPOO = (
    Recursion(L(t), ZeroMatrix(k, k), L(t) + _G * _G.T),
    Recursion(R(t), ZeroMatrix(d, d), R(t) + _G.T * _G),
    Recursion(
        W_shampoo(t),
        ZeroMatrix(k, d),
        W_shampoo(t) - eta * SvdPower(L(t + 1), _power) * _G * SvdPower(R(t + 1), _power),
    ),
)
ADAGRAD = (
    Recursion(h(c, t), 0, h(c, t) + residual(w(c, t)) ** 2),
    Recursion(w(c, t), 0, w(c, t) - eta * normaliser(h(c, t + 1)) * residual(w(c, t))),
)

x = reals("x")
_g = residual(w(c, s))
_history = h(c, s) + _g**2


def _root(value: Expr) -> Expr:
    return held(held(value) ** _power)


_positive = Step(
    "the first gradient is not zero, so each sum is positive",
    always(s, each(classes, _history > 0)),
    induction=True,
)
_two_roots = Step(
    "two fourth roots make a square root",
    given(x > 0, eq(normaliser(x), _root(x) ** 2)),
    general=True,
)
_summed = each(classes, eq(h(c, s + 1), _history))
_stepped = Step(
    "AdaGrad's step, by fourth roots",
    each(classes, eq(w(c, s + 1), w(c, s) - eta * _root(_history) ** 2 * _g)),
    (_positive, Use(_two_roots, {x: _history}), Rewrite(_summed)),
)


def _inverse_root(vectors: Expr) -> Use:
    size = vectors.shape[0]
    sides = {textbook.m: size, textbook.n: size, textbook.U: vectors, textbook.V: vectors}
    values = {textbook.r: k, textbook.y: _power, textbook.f(c): _history}
    return Use(textbook.svd_power, sides | values)


_diagonal = Step(
    "the iterate and both preconditioners stay diagonal",
    always(
        s,
        eq(W_shampoo(s), U * diag(w(c, s)) * B.T),
        eq(L(s), U * diag(h(c, s)) * U.T),
        eq(R(s), B * diag(h(c, s)) * B.T),
    ),
    (
        _positive,
        eq(L(s + 1), U * diag(_history) * U.T),
        eq(R(s + 1), B * diag(_history) * B.T),
        _inverse_root(U),
        _inverse_root(B),
        Diagonal(_summed),
        Diagonal(_stepped),
    ),
    induction=True,
    base=(Diagonal(each(classes, eq(w(c, 0), 0))), Diagonal(each(classes, eq(h(c, 0), 0)))),
)

ENTRIES = Claim(
    id="specgd.shampoo.entries",
    title="Shampoo with summed history acts on each diagonal entry as AdaGrad",
    citation=PAPER.beyond("Appendix A"),
    recurrence=(*SHAMPOO, *ADAGRAD),
    given=(*THIN, each(classes, sigma(c) > 0), t >= 0),
    claim=eq(W_shampoo(t), U * diag(w(c, t)) * B.T),
    steps=(Use(_diagonal, {s: t}),),
    point=EXAMPLE,
    note="B is the first k columns of Assumption 1's V, and the inverse roots are pseudo-inverse "
    "roots. The data model is the case U = I, B = M.",
)

CLAIMS = (ENTRIES,)
