"""Case splits: on abs, min, max, sign and piecewise terms, and on the facts that leave a choice."""

from collections.abc import Iterator
from functools import partial

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    div,
    eq,
    ge,
    gt,
    le,
    lt,
    mul,
    ne,
    neg,
    number,
    power,
    sub,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine.goals import SIMPLIFYING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import exp_log
from certiform.verify.prover.laws.deriving import N, X
from certiform.verify.prover.numbers.atoms import (
    PIECEWISE,
    all_atoms,
    branches,
    is_power,
    opposite,
    variables,
)


def pieces(goal: Goal) -> Iterator[Move]:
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
    """The sign of a power's base; and the parity of the exponent, if the base is negative."""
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


def choices(goal: Goal) -> Iterator[Move]:
    """A fact that is a disjunction, or that leaves a hole such as x != 1."""
    scope = goal.scope
    for (op, f), _ in scope.relations(goal.f):
        if op == "ne" and f.free <= goal.f.free and scope.signs(f) >= {1, -1}:
            run = partial(goal.by_cases, gt(f), lt(f))
            yield Move(f"cases: on the sign of {text(f)}", run, SIMPLIFYING)
            return
    for fact in scope.about(goal.f):
        parts = fact.formula.args
        if fact.formula.op == "or" and parts and not any(map(scope.suggests, parts)):
            yield Move("cases: on a hypothesis", partial(_either, goal, fact), 2)
            return


def _either(goal: Goal, fact: Fact) -> Fact:
    rest, parts = goal.scope.forgetting([fact]), fact.formula.args
    shown = [rules.discharge(part, rest.assuming(part).prove(goal.formula)) for part in parts]
    return restated(goal.formula, fact, *shown)


def signs(goal: Goal) -> Iterator[Move]:
    """A last resort: the two sides of zero for a variable, or of the point where a log is zero."""
    if goal.is_algebraic:
        return
    marks = [a.args[0] for a in all_atoms(goal.f) if a.op == "exp"]
    marks += [normal(sub(a.args[0], ONE)) for a in all_atoms(goal.f) if a.op == "log"]
    for mark in dict.fromkeys([*marks, *variables(goal.f)]):
        if goal.scope.signs(mark) >= {1, -1}:
            yield Move(
                f"cases: on the sign of {text(mark)}", partial(goal.by_cases, ge(mark), le(mark))
            )
