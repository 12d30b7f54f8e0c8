"""The step of an induction on a bound that falls or grows geometrically."""

from collections.abc import Iterator
from functools import partial

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, ZERO, ge, mul, number, power, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws.deriving import N, X
from certiform.verify.prover.laws.inference import product
from certiform.verify.prover.numbers.atoms import constant_gap, depends, has_matrices, replaced

SECONDS = 3.0
"""In the first round: as long as the induction itself may take."""


def contraction(goal: Goal) -> Iterator[Move]:
    """In the step of an induction, a bound's margin is at least a multiple of the last one.

    Before: norm(W(m + 1))^2 <= q^(m + 1)*c, given norm(W(m))^2 <= q^m*c
    After: norm(W(m + 1))^2 <= q*norm(W(m))^2
    """
    scope, wanted = goal.scope, goal.written
    for m in scope.counters[-1:] if wanted.op in ("ge", "le") and has_matrices(wanted) else ():
        if normal(substitute(wanted, {m: sub(m, ONE)})) in scope.known:
            yield Move(
                "",
                partial(scope.briefly, partial(_by_one_step, scope, wanted, m), SECONDS),
                CLOSING,
            )


def _by_one_step(scope: Scope, wanted: Term, m: Term) -> Fact:
    """The margin is at least the last one, times the factor by which the bound's power grows."""
    margin = sub(*wanted.args) if wanted.op == "ge" else sub(*wanted.args[::-1])
    back = {m: sub(m, ONE)}
    ratio, moving, unfolded = ONE, margin, list[Fact]()
    for atom in (t for t in margin.subterms() if t.op == "pow" and depends(t.args[1], m)):
        base, exponent = atom.args
        rise = constant_gap(exponent, substitute(exponent, back))
        if rise not in (1, 2) or exponent.sort != "integer" or unfolded:
            raise RefusedError("the bound is not one geometric sequence")
        ratio, moving = power(base, rise), replaced(margin, {atom: ZERO})
        lower = (sub(exponent, number(k + 1)) for k in range(int(rise)))
        unfolded = [scope.apply(memoised.textbook("power-step"), {X: base, N: k}) for k in lower]
    sign = restated(ge(ratio), scope.prove(ge(ratio)))
    before = product(
        sign, restated(ge(substitute(margin, back)), scope.prove(substitute(wanted, back)))
    )
    earlier = [f for f in scope.facts if has_matrices(f.formula) and depends(f.formula, m)]
    step = scope.forgetting(earlier).prove(ge(moving, mul(ratio, substitute(moving, back))))
    return rules.arithmetic(wanted, [before, step], unfolded, 0)
