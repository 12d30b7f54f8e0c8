"""Taking the logarithm of both sides."""

from collections.abc import Iterator
from functools import partial

from certiform.verify.kernel.building import ZERO, gt, le, sub
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import Goal, Move
from certiform.verify.prover.laws import exp_log
from certiform.verify.prover.laws.deriving import A, B
from certiform.verify.prover.numbers.atoms import atoms, coefficients, minus, opaque_atoms
from certiform.verify.prover.numbers.rational_functions import factored


def _is_hard(atom: Term) -> bool:
    exponent = expanded(atom.args[0])
    moving = ([(a, k) for a, k in monomial if a.free] for monomial in exponent)
    return any(sum(k for _, k in m) > 1 or any(a.op != "variable" for a, _ in m) for m in moving)


def of_powers(goal: Goal) -> Iterator[Move]:
    """Logarithms of both sides, where no derivative would get rid of an exponent.

    Before: (1 + 1/x)^x <= exp(1)
    After: x*log(1 + 1/x) <= 1
    """
    seen = set()
    for atom in reversed(atoms(goal.f)):
        if atom.op != "exp" or not atom.free or goal.op == "ne" or not _is_hard(atom):
            continue
        rest, *higher = coefficients(goal.f, atom)
        if rest == ZERO or any(part != ZERO for part in higher[:-1]):
            continue
        sides = [normal(sub(goal.f, rest)), minus(rest)]
        if goal.scope.signs(sides[0]) <= {-1, 0}:
            sides = [rest, minus(sides[0])]
        if (key := frozenset(sides)) in seen or not all(map(_splits, sides)):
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
