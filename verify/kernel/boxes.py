"""A formula on a whole box, by ball arithmetic and bisection."""

from collections.abc import Mapping
from fractions import Fraction

from flint import arb, ctx

from certiform.verify.kernel.evaluation import Evaluator, Truth, decide
from certiform.verify.kernel.numbers import Number, exact
from certiform.verify.kernel.terms import Term

Box = Mapping[Term, tuple[Fraction, Fraction]]
"""Closed ranges of variables."""

PRECISION = 128


def holds_throughout(formula: Term, box: Box, pieces: int) -> bool:
    """Whether at most `pieces` evaluations show that `formula` is defined and true on the box."""
    if not box:
        return decide(formula, {}) is Truth.TRUE
    waiting = [dict(box)]
    with ctx.workprec(PRECISION):
        for _ in range(pieces):
            piece = waiting.pop()
            scope = {x.symbol: _ball(*ends) for x, ends in piece.items()}
            truth = Evaluator({}).truth(formula, scope)
            if truth is Truth.UNKNOWN:
                widest = max(piece, key=lambda x: _share(piece[x], box[x]))
                low, high = piece[widest]
                middle = (low + high) / 2
                waiting += [{**piece, widest: (low, middle)}, {**piece, widest: (middle, high)}]
            elif truth is not Truth.TRUE:
                return False
            if not waiting:
                return True
    return False


def _ball(low: Fraction, high: Fraction) -> Number:
    return exact(low) if low == high else arb(exact(low)).union(arb(exact(high)))


def _share(part: tuple[Fraction, Fraction], whole: tuple[Fraction, Fraction]) -> Fraction:
    return Fraction(part[1] - part[0]) / (whole[1] - whole[0] or 1)
