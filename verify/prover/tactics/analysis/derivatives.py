"""A derivative that exists is the formal one."""

from collections.abc import Iterator, Sequence
from functools import partial

from certiform.verify.kernel.building import eq
from certiform.verify.kernel.calculus import exists, expand_derivative
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.prover.tactics.algebra import rewriting
from certiform.verify.prover.tactics.algebra.rewriting import Proposals


def derivatives(goal: Goal) -> Iterator[Move]:
    """A derivative that exists is the formal one.

    Before: d/dx[x*log(x)] >= 1
    After: log(x) + 1 >= 1, and x > 0
    """
    if has_op(goal.f, "derivative"):
        yield from rewriting.steps(goal, "differentiating", [_formal])


def _formal(scope: Scope, found: Sequence[Term]) -> Proposals:
    return ((atom, partial(_equation, scope, atom)) for atom in found if atom.op == "derivative")


def _equation(scope: Scope, atom: Term) -> Fact:
    return restated(eq(atom, expand_derivative(atom)), scope.prove(exists(atom)))
