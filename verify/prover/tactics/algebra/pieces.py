"""Case splits: on abs, min, max, sign and piecewise terms, and on the facts that leave a choice."""

from collections.abc import Iterator
from functools import partial

from certiform.verify.kernel.building import ZERO, div, eq, gt, lt, mul, ne, neg, number, power
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine.goals import CLOSING, SIMPLIFYING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import exp_log
from certiform.verify.prover.laws.deriving import N, X
from certiform.verify.prover.numbers.atoms import (
    PIECEWISE,
    all_atoms,
    branches,
    has_op,
    is_power,
    opposite,
)


def pieces(goal: Goal) -> Iterator[Move]:
    """Cases on an abs, a min, a max, a sign or a piecewise term.

    Before: max(x, 0) <= log(1 + exp(x))
    After: x <= log(1 + exp(x)), given x >= 0; and 0 <= log(1 + exp(x)), given x <= 0
    """
    scope = goal.scope
    linked = [] if goal.is_algebraic else [fact.formula for fact in scope.about(goal.f)]
    found = [a for each in (goal.f, *linked) for a in all_atoms(each) if a.op in PIECEWISE]
    if not found:
        return
    atom, values = found[0], branches(found[0])
    for condition, value in values.items():
        if scope.samples(condition) and scope.suggests(condition):
            yield Move("", partial(replace, atom, condition, value, scope, goal.formula), 2)
            break
    cases = {condition: partial(replace, atom, condition, v) for condition, v in values.items()}
    yield Move(f"cases: on {text(atom)}", partial(scope.by_cases, goal.formula, cases), SIMPLIFYING)


def replace(atom: Term, condition: Term, value: Term, scope: Scope, formula: Term) -> Fact:
    return scope.by_rewriting(formula, [restated(eq(atom, value), scope.prove(condition))])


def bases(goal: Goal) -> Iterator[Move]:
    """Cases on the sign of a power's base; and on the exponent's parity, if the base is negative.

    Before: q^n <= 1, given 0 <= q <= 1
    After: the same, given q > 0; and given q = 0
    """
    scope = goal.scope
    for atom in filter(is_power, all_atoms(goal.f)):
        base, exponent = atom.args
        seen = scope.signs(base)
        if base == ZERO:
            cases = [gt(exponent), eq(exponent)]
        elif seen != {-1}:
            cases = [gt(base), eq(base), lt(base)] if -1 in seen else [gt(base), eq(base)]
        elif exponent.sort == "integer":
            even = eq(exponent, mul(number(2), Term("floor", div(exponent, number(2)))))
            parities = {each: partial(_mirror, atom, each) for each in (even, ne(*even.args))}
            run = partial(scope.by_cases, goal.formula, parities)
            yield Move(f"cases: on the parity of {text(exponent)}", run, SIMPLIFYING)
            return
        else:
            continue
        if not any(normal(case) in scope.known for case in cases):
            split = exponent if base == ZERO else base
            yield Move(f"cases: on the sign of {text(split)}", partial(goal.by_cases, *cases), 2)
            return


def _mirror(atom: Term, parity: Term, scope: Scope, formula: Term) -> Fact:
    base, exponent = atom.args
    if scope.suggests(opposite(parity)) and (denial := scope.attempt(opposite(parity))):
        return restated(formula, denial, scope.prove(parity))
    law = scope.apply(exp_log.power_of_opposite(), {X: base, N: exponent})
    mirrored = power(neg(base), exponent)
    equation = eq(atom, mirrored if parity.op == "eq" else neg(mirrored))
    return scope.by_rewriting(formula, [restated(equation, law, scope.prove(parity))])


def around_a_sum(goal: Goal) -> Iterator[Move]:
    """The same cases, where the term holds a sum of a free sequence.

    Before: abs(Sum(a(i), (i, 1, n))) <= c
    After: Sum(a(i), (i, 1, n)) <= c; and -Sum(a(i), (i, 1, n)) <= c
    """
    found = [atom for atom in all_atoms(goal.f) if atom.op in PIECEWISE]
    if any(has_op(atom, "sum") for atom in found):
        yield from (move._replace(weight=CLOSING) for move in pieces(goal))
