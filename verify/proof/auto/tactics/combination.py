"""The goal less a multiple of a fact, where what is left holds without that fact."""

from collections.abc import Iterator
from functools import partial

from verify.proof.auto.formulas import opaque_atoms
from verify.proof.auto.scope import Goal, Step, restated
from verify.proof.kernel import Fact
from verify.proof.logic.normal import expanded
from verify.proof.logic.terms import Term, mul, number, sub


def combination(goal: Goal) -> Iterator[Step]:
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
                yield Step("a multiple of a hypothesis", partial(_run, goal, fact, rest))
                break


def _run(goal: Goal, fact: Fact, rest: Term) -> Fact:
    return restated(goal.formula, fact, goal.scope.forgetting([fact]).prove(rest))
