"""Closed forms and integral bounds for sums. sympy guesses them, and induction proves them."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    ONE,
    TRUE,
    ZERO,
    add,
    eq,
    ge,
    le,
    mul,
    ne,
    number,
    sub,
    variable,
)
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine.goals import Goal, Move
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.timing import off_the_clock
from certiform.verify.prover.numbers.atoms import all_atoms, depends, has_op, replaced, variables
from certiform.verify.prover.numbers.rational_functions import factored
from certiform.verify.prover.tactics.analysis import angles
from certiform.verify.prover.tactics.induction import induct, is_in_induction

_END = variable("#end", "integer")
_HALF = number(Fraction(1, 2))

Partial = Callable[[Term], Term]
"""A guess for a sum, as a function of its upper end."""


def closed_forms(goal: Goal) -> Iterator[Move]:
    """Gosper's algorithm guesses a closed form for a sum, and induction proves it.

    Before: Sum(i*2^i, (i, 1, n)) <= n*2^(n + 1)
    After: (n - 1)*2^(n + 1) + 2 <= n*2^(n + 1)
    """
    for atom in (
        each
        for each in all_atoms(goal.f)
        if each.op == "sum" and not is_in_induction(goal.scope, each)
    ):
        index, first, last, body = atom.args
        with off_the_clock():
            from certiform.verify.prover.tactics.analysis.antiderivatives import antidifference
        if (total := angles.antidifference(body, index) or antidifference(body, index)) is None:
            continue
        guess = partial(_difference, total, index, first, ZERO, ONE)
        poles = [base for base, k in factored(normal(guess(last))).powers if k < 0]
        if doubtful := [base for base in poles if not goal.scope.suggests(ne(base))]:
            yield Move("", partial(goal.by_cases, ne(doubtful[0]), eq(doubtful[0])))
        elif goal.scope.suggests(eq(atom, guess(last))):
            yield Move(f"a closed form: of {text(atom)}", partial(_replace, goal, atom, guess))
        return


def _replace(goal: Goal, atom: Term, guess: Partial) -> Fact:
    equation = partial_sums(goal.scope, atom, "eq", guess, sub(atom.args[1], ONE))
    return goal.scope.by_rewriting(goal.formula, [equation])


def common_start(goal: Goal) -> Iterator[Move]:
    """A sum whose lower end moves is the difference of two whose lower ends do not.

    Before: Sum(1/i, (i, n + 1, 2*n)) <= 1
    After: Sum(1/i, (i, 1, 2*n)) - Sum(1/i, (i, 1, n)) <= 1
    """
    for atom in (each for each in all_atoms(goal.f) if each.op == "sum" and each.args[1].free):
        index, first, _, body = atom.args
        starts = (start for start in (ONE, ZERO) if goal.scope.suggests(ge(first, start)))
        if (start := next(starts, None)) and not is_in_induction(goal.scope, atom):
            guess = partial(
                _difference,
                Term("sum", index, start, _END, body),
                _END,
                sub(first, ONE),
                ZERO,
                ZERO,
            )
            yield Move(
                f"a sum from {text(start)}: for {text(atom)}", partial(_replace, goal, atom, guess)
            )
            return


def estimates(scope: Scope, atom: Term) -> Iterator[tuple[Partial, Term]]:
    """Guesses that may bound a sum from one side, each with the upper end that it starts from."""
    index, first, last, body = atom.args
    empty = sub(first, ONE)
    yield (lambda _: ZERO), empty
    for end in first, last:
        extreme = substitute(body, {index: end})
        yield partial(lambda term, m: mul(sub(m, empty), term), extreme), empty
    yield (lambda _: substitute(body, {index: first})), first
    with off_the_clock():
        from certiform.verify.prover.tactics.analysis import antiderivatives
    if (integral := antiderivatives.integral(body, index)) is None:
        return
    trapezoid = add(integral, mul(_HALF, body))
    for exact in 0, 1, 2, 4, 10, 60:
        start = normal(add(empty, number(exact)))
        head = Term("sum", index, first, start, body)
        for total, shift in (integral, ZERO), (integral, ONE), (integral, _HALF), (trapezoid, ZERO):
            begun = add(start, shift)
            if scope.suggests(Domain({}).defined(replaced(total, {index: begun}))):
                yield partial(_difference, total, index, begun, head, shift), start


def _difference(total: Term, index: Term, first: Term, head: Term, shift: Term, m: Term) -> Term:
    ends = (replaced(total, {index: end}) for end in (add(m, shift), first))
    return add(head, sub(*ends))


def partial_sums(scope: Scope, atom: Term, op: str, guess: Partial, start: Term) -> Fact:
    """Compare a sum with a guess, by induction on its upper end."""
    index, first, last, body = atom.args
    m = scope.fresh("m", "integer", atom, start)
    given = le(m, last) if any(depends(body, x) for x in variables(last)) else TRUE
    wanted = Term(op, Term("sum", index, first, m, body), guess(m))
    plain = scope.forgetting(fact for fact in scope.facts if has_op(fact.formula, "sum"))
    fact = scope.apply(rules.specialise(induct(plain, m, start, given, wanted), last), {})
    return scope.apply(fact, {})
