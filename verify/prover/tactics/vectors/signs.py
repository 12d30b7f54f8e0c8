"""The commonest goal about vectors, which is that a norm is defined. It needs no search."""

from collections.abc import Iterator
from functools import partial

from certiform.verify.kernel.building import ZERO
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.laws.vector_laws import norm_positive


def squared_norm(goal: Goal) -> Iterator[Move]:
    """A squared norm is not negative.

    Before: norm(x - y)^2 >= 0
    After: nothing
    """
    formula = goal.written
    if formula.op == "ge" and formula.args[0].op == "norm2" and formula.args[1] == ZERO:
        yield Move("", partial(norm_positive, formula.args[0].args[0]), CLOSING)
