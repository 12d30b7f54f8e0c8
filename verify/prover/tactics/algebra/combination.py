"""The goal less a multiple of a fact, where what is left holds without that fact."""

from collections.abc import Iterator
from functools import partial

from certiform.verify.kernel.building import mul, number, sub
from certiform.verify.kernel.normal import expanded
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import Goal, Move
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.numbers.atoms import opaque_atoms


def combination(goal: Goal) -> Iterator[Move]:
    """The goal less a multiple of a fact, where what is left holds without that fact.

    Before: x >= a*log(x), given x >= 2*a*log(a)
    After: x/2 >= a*log(x) - a*log(a)
    """
    if not goal.is_inequality or goal.is_algebraic:
        return
    own = expanded(goal.f)
    for (op, h), fact in goal.scope.relations(goal.f):
        if op not in ("ge", "gt") or not any(atom.free for atom in opaque_atoms(h)):
            continue
        ratios = sorted({own[m] / c for m, c in expanded(h).items() if m in own and own[m] / c > 0})
        for share in (ratio / parts for parts in (1, 2) for ratio in ratios):
            rest = goal.like(sub(goal.f, mul(number(share), h)))
            if goal.scope.forgetting([fact]).suggests(rest):
                yield Move("a multiple of a hypothesis", partial(_run, goal, fact, rest))
                break


def _run(goal: Goal, fact: Fact, rest: Term) -> Fact:
    return restated(goal.formula, fact, goal.scope.forgetting([fact]).prove(rest))
