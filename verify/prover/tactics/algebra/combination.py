"""The goal less a multiple of a fact, where what is left holds without that fact."""

from collections.abc import Iterator
from functools import partial

from certiform.verify.kernel.building import add, all_of, div, ge, mul, number, sub
from certiform.verify.kernel.normal import expanded
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import Goal, Move
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.laws.deriving import A, B, C, algebraic
from certiform.verify.prover.numbers.atoms import atoms, coefficients, is_iterated, opaque_atoms
from certiform.verify.prover.numbers.rational_functions import tidy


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


def cancelling(goal: Goal) -> Iterator[Move]:
    """The multiple of an induction hypothesis that cancels a power of a sequence's member.

    Before: (1 - g)^2*x(m)^2 <= c*q^(m + 1), given x(m)^2 <= c*q^m
    After: (1 - g)^2*c*q^m <= c*q^(m + 1)
    """
    for atom in (each for each in atoms(goal.f) if is_iterated(each) and goal.is_inequality):
        ours = coefficients(goal.f, atom)
        for (op, h), _ in goal.scope.relations(atom):
            if op in ("ge", "gt") and len(theirs := coefficients(h, atom)) == len(ours) > 2:
                share = tidy(div(ours[-1], theirs[-1]))
                rest = sub(goal.f, mul(share, h))
                if goal.scope.suggests(all_of(ge(share), goal.like(rest))):
                    law = algebraic(goal.like(add(A, mul(B, C))), goal.like(A), ge(B), ge(C))
                    run = partial(goal.scope.apply, law, {A: rest, B: share, C: h})
                    yield Move("a multiple of a hypothesis", run)
