"""Eq. (1): NGD, SpecGD and SignGD are normalised steepest descent, each in its own norm."""

from collections.abc import Callable

from sympy import Gt, Le, MatrixSymbol, Rational, Trace, sqrt

from certiform.theory.claim import Claim
from certiform.theory.notation import (
    EntrySign,
    EntrySum,
    Expr,
    Formula,
    MaxNorm,
    Norm2,
    NuclearNorm,
    OperatorNorm,
    both,
    eq,
    polar,
)
from certiform.theory.specgd.model import PAPER, d, k

G, Delta = MatrixSymbol("G", k, d), MatrixSymbol("Delta", k, d)  # the gradient, and any other step
NGD_STEP, SPECGD_STEP, SIGNGD_STEP = G / sqrt(Norm2(G)), polar(G), EntrySign(G)

_SIZES = k >= 1, d >= 1
_POINT = {k: 2, d: 2, G: [[3, 0], [0, -4]], Delta: [[0, Rational(1, 2)], [0, 0]]}
_TEXTBOOK = (
    "Eq. (1) prints ‖Δ‖ < 1, where no step is the best. That {} attains the dual norm is one of "
    "the kernel's textbook facts, and Hölder's inequality gives the rest."
)


def _is_steepest(step: Expr, norm: Callable[[Expr], Expr], dual: Expr) -> Formula:
    """It lies in the unit ball, gains the gradient's dual norm, and gains no less than Δ."""
    gain = Trace(G.T * step)
    return both(norm(step) <= 1, eq(gain, dual), Trace(G.T * Delta) <= gain)


NGD = Claim(
    id="specgd.steepest.ngd",
    title="NGD is steepest descent in the Frobenius norm",
    citation=PAPER.at("Eq. (1)"),
    given=(*_SIZES, Gt(Norm2(G), 0), Le(Norm2(Delta), 1)),
    claim=_is_steepest(NGD_STEP, Norm2, sqrt(Norm2(G))),
    point=_POINT,
    note="G is the gradient and Δ is any step in the unit ball. At G = 0 the step is 0/0.",
)

SPECGD = Claim(
    id="specgd.steepest.specgd",
    title="SpecGD is steepest descent in the spectral norm",
    citation=PAPER.at("Eq. (1)"),
    given=(*_SIZES, Le(OperatorNorm(Delta), 1)),
    claim=_is_steepest(SPECGD_STEP, OperatorNorm, NuclearNorm(G)),
    point=_POINT,
    note="The gradient G has any rank. " + _TEXTBOOK.format("the polar factor"),
)

SIGNGD = Claim(
    id="specgd.steepest.signgd",
    title="SignGD is steepest descent in the max norm",
    citation=PAPER.at("Eq. (1)"),
    given=(*_SIZES, Le(MaxNorm(Delta), 1)),
    claim=_is_steepest(SIGNGD_STEP, MaxNorm, EntrySum(G)),
    point=_POINT,
    note="The max norm is the largest absolute value of an entry. " + _TEXTBOOK.format("the sign"),
)

CLAIMS = (NGD, SPECGD, SIGNGD)
