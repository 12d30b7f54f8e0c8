"""Taking the logarithm of both sides, or the exponential."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ZERO, exp, gt, le, log, mul, number, sub
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import Goal, Move
from certiform.verify.prover.laws import exp_log
from certiform.verify.prover.laws.deriving import A, B, X, Y
from certiform.verify.prover.numbers.atoms import atoms, coefficients, has_op, minus, opaque_atoms
from certiform.verify.prover.numbers.rational_functions import factored, product

MAX_POWER = 12


def of_powers(goal: Goal) -> Iterator[Move]:
    """Where an exponent is more than linear, so that derivatives would not get rid of it."""
    return _take(goal, hard=True)


def _is_hard(atom: Term) -> bool:
    exponent = expanded(atom.args[0])
    moving = ([(a, k) for a, k in monomial if a.free] for monomial in exponent)
    return any(sum(k for _, k in m) > 1 or any(a.op != "variable" for a, _ in m) for m in moving)


def _take(goal: Goal, hard: bool) -> Iterator[Move]:
    seen = set()
    for atom in reversed(atoms(goal.f)):
        if atom.op != "exp" or not atom.free or goal.op == "ne" or _is_hard(atom) != hard:
            continue
        rest, *higher = coefficients(goal.f, atom)
        if rest == ZERO or any(part != ZERO for part in higher[:-1]):
            continue
        sides = [normal(sub(goal.f, rest)), minus(rest)]
        if goal.scope.signs(sides[0]) <= {-1, 0}:
            sides = [rest, minus(sides[0])]
        if (key := frozenset(sides)) in seen or (hard and not all(map(_splits, sides))):
            continue
        seen.add(key)
        doubtful = [side for side in sides if goal.scope.signs(side) != {1}]
        if not doubtful:
            values = dict(zip((A, B), sides, strict=True))
            yield Move(
                "taking logarithms", partial(goal.scope.apply, exp_log.by_logs(goal.op), values)
            )
        elif 1 in goal.scope.signs(doubtful[0]):
            yield Move("", partial(goal.by_cases, gt(doubtful[0]), le(doubtful[0])))


def _splits(side: Term) -> bool:
    """Whether the logarithm of a side has no hard exponent left inside it."""
    sums = (base for base, _ in factored(side).powers if base.op != "exp")
    return not any(a.op == "exp" and _is_hard(a) for base in sums for a in opaque_atoms(base))


def only_logs(goal: Goal) -> Iterator[Move]:
    """A combination of logarithms and nothing else is the logarithm of a product."""
    return _exponentiate(goal, pure=True)


def _exponentiate(goal: Goal, pure: bool) -> Iterator[Move]:
    terms = expanded(goal.f)
    logs = {a: terms.get(((a, 1),)) for a in atoms(goal.f) if a.op == "log"}
    weights = {atom: weight for atom, weight in logs.items() if weight}
    if goal.op == "ne" or not any(atom.free for atom in weights):
        return
    scale = Fraction(math.lcm(*(w.denominator for w in weights.values())))
    scale /= math.gcd(*(w.numerator for w in weights.values()))
    rest = poly.to_term(
        poly.scaled(
            {m: c for m, c in terms.items() if m not in [((a, 1),) for a in weights]}, scale
        )
    )
    powers = [(atom.args[0], int(weight * scale)) for atom, weight in weights.items()]
    with_exp = any(has_op(base, "exp") for base, _ in powers) and not _is_hard(exp(rest))
    if max(abs(k) for _, k in powers) > MAX_POWER or has_op(rest, "log"):
        return
    if pure == (not rest.free or with_exp):
        above = mul(exp(rest), product(tuple((base, k) for base, k in powers if k > 0)))
        below = product(tuple((base, -k) for base, k in powers if k < 0))
        yield Move("taking exponentials", partial(_from_products, goal, above, below, scale))


def _from_products(goal: Goal, above: Term, below: Term, scale: Fraction) -> Fact:
    scope = goal.scope
    shown = scope.prove(goal.like(sub(above, below)))
    order = scope.apply(exp_log.log_increasing(), {X: above, Y: below})
    same = scope.prove(Term("eq", sub(log(above), log(below)), mul(number(scale), goal.f)))
    return rules.arithmetic(goal.formula, [shown, order, same], (), 0)
