"""Writes binomial coefficients with factorials, and a factorial with a smaller one."""

from collections.abc import Iterator, Sequence
from functools import partial

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, ZERO, all_of, between, eq, ge, gt, lt, sub
from certiform.verify.kernel.operators import COUNTING
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine.goals import SIMPLIFYING, Goal, Move
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.laws import exp_log
from certiform.verify.prover.laws.deriving import M, N
from certiform.verify.prover.numbers.atoms import all_atoms, constant_gap, has_op
from certiform.verify.prover.tactics.algebra import rewriting
from certiform.verify.prover.tactics.algebra.rewriting import Proposals

MAX_GAP = 10


def counting(goal: Goal) -> Iterator[Move]:
    """A binomial coefficient is written with factorials, and a factorial with a smaller one.

    Before: factorial(n + 1) >= 2*factorial(n)
    After: (n + 1)*factorial(n) >= 2*factorial(n)
    """
    if not has_op(goal.f, *COUNTING):
        return
    scope = goal.scope
    for atom in (each for each in all_atoms(goal.f) if each.op == "binomial"):
        n, k = atom.args
        if not any(map(scope.suggests, (between(ZERO, k, n), lt(k), gt(k, n)))):
            cases = lt(k), gt(k, n), eq(k), eq(k, n), all_of(gt(k), lt(k, n))
            yield Move(f"cases: on {text(atom)}", partial(goal.by_cases, *cases), SIMPLIFYING)
            return
    yield from rewriting.steps(goal, "the laws of factorials", (_binomials, _factorials))


def _binomials(scope: Scope, found: Sequence[Term]) -> Proposals:
    for atom in (each for each in found if each.op == "binomial"):
        n, k = atom.args
        if scope.suggests(lt(k)) or scope.suggests(gt(k, n)):
            yield atom, partial(scope.apply, rules.textbook("binomial-outside"), {N: n, M: k})
        elif scope.suggests(between(ZERO, k, n)):
            yield atom, partial(scope.apply, exp_log.binomial_as_quotient(), {N: n, M: k})


def _factorials(scope: Scope, found: Sequence[Term]) -> Proposals:
    counts = {atom: atom.args[0] for atom in found if atom.op == "factorial"}
    for atom, count in counts.items():
        gaps = (constant_gap(count, other) or 0 for other in counts.values())
        if any(1 <= gap <= MAX_GAP for gap in gaps) and scope.suggests(ge(count, ONE)):
            yield atom, partial(scope.apply, rules.textbook("factorial-step"), {N: sub(count, ONE)})
