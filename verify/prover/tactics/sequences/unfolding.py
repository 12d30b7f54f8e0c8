"""Writes x^(n+1) with x^n, a sum with a shorter one, and a sequence with its earlier values."""

from collections.abc import Iterator, Sequence
from functools import partial

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, ge, lt, number, sub
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.statement import Recurrence
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import Goal, Move
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.universals import defining_equation
from certiform.verify.prover.laws import range_laws
from certiform.verify.prover.laws.deriving import N, X
from certiform.verify.prover.numbers.atoms import constant_gap, is_power
from certiform.verify.prover.tactics.algebra import rewriting
from certiform.verify.prover.tactics.algebra.rewriting import Proposals

MAX_GAP = 10
MAX_UNROLLED = 200


def unfold(goal: Goal) -> Iterator[Move]:
    """A power, a sum or a recurrence is written with a shorter one that is in sight.

    Before: Sum(1/i, (i, 1, n + 1)) >= Sum(1/i, (i, 1, n))
    After: 1/(n + 1) >= 0
    """
    return rewriting.steps(goal, "", (_sums, _sequences, shifted_powers))


def _is_ahead(index: Term, others: list[Term], by: int = 1) -> bool:
    gaps = (constant_gap(index, other) for other in others)
    return any(gap is not None and by <= gap <= MAX_GAP for gap in gaps)


def shifted_powers(scope: Scope, found: Sequence[Term]) -> Proposals:
    powers = [atom for atom in found if is_power(atom) and atom.args[1].sort == "integer"]
    for atom in powers:
        base, exponent = atom.args
        lower = sub(exponent, ONE)
        alike = [other.args[1] for other in powers if other.args[0] == base]
        if _is_ahead(exponent, alike) and scope.suggests(ge(lower)):
            yield atom, partial(scope.apply, rules.textbook("power-step"), {X: base, N: lower})


def _sums(scope: Scope, found: Sequence[Term]) -> Proposals:
    sums = [atom for atom in found if atom.op == "sum"]
    for atom in sums:
        index, first, last, body = atom.args
        alike = [other.args[2] for other in sums if other.args[1::2] == (first, body)]
        if _is_ahead(last, alike) and scope.suggests(ge(last, first)):
            law = range_laws.one_more("sum", body, sub(last, ONE), first, index)
            yield atom, partial(scope.apply, law, {})
        elif scope.suggests(lt(last, first)):
            yield atom, partial(scope.apply, range_laws.empty("sum", body, last, first, index), {})


def _sequences(scope: Scope, found: Sequence[Term]) -> Proposals:
    members = [atom for atom in found if atom.op == "function" and atom.args]
    for recurrence in scope.recurrences:
        order, start = len(recurrence.initial), recurrence.start
        for atom in (each for each in members if each.symbol == recurrence.head.symbol):
            *others, index = atom.args
            if index.op == "number" and index.value - start <= MAX_UNROLLED:
                chain = [
                    atom.with_args(*others, number(k)) for k in range(start, int(index.value) + 1)
                ]
            elif _is_ahead(index, [other.args[-1] for other in members], order):
                chain = [atom] if scope.suggests(ge(index, number(start + order))) else []
            else:
                continue
            yield from ((each, partial(_member, scope, recurrence, each)) for each in chain)


def _member(scope: Scope, recurrence: Recurrence, member: Term) -> Fact:
    return scope.apply(defining_equation(recurrence, member), {})
