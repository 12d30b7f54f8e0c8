"""z3, with the signs and the order of the values that it cannot see into."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, partial
from itertools import combinations, product

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, ZERO, between, div, exp, log, mul, number
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.solver import ask_solver
from certiform.verify.prover.laws import exp_log, trigonometry
from certiform.verify.prover.laws.deriving import M, N, X, Y, of
from certiform.verify.prover.laws.vector_laws import norm_positive
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import (
    all_atoms,
    atoms,
    by_size,
    has_op,
    is_inverse,
    is_power,
    opaque_atoms,
    replaced,
    root_degree,
    size,
)

SMALL = 40
MAX_COMPARED = 6
_ORDERS: dict[str, Callable[[], Fact]] = {
    "exp": exp_log.exp_increasing,
    "log": exp_log.log_increasing,
    **{op: partial(trigonometry.order, op) for op in trigonometry.ORDERED},
}


def small_goals(goal: Goal) -> Iterator[Move]:
    """z3 decides a short goal about polynomials, quotients, roots, abs, min and max.

    Before: sqrt(a + b) <= sqrt(a) + sqrt(b)
    After: nothing
    """
    formula = goal.written
    if goal.op == "gt" and goal.f.op == "exp":
        yield Move("", partial(of, "exp-positive", goal.f.args[0]), CLOSING)
    elif formula.op == "ge" and formula.args[0].op == "norm2" and formula.args[1] == ZERO:
        yield Move("", partial(norm_positive, formula.args[0].args[0]), CLOSING)
    elif _is_small(goal):
        yield Move("", lambda: solve(goal.scope, goal.formula), CLOSING)


def other_goals(goal: Goal) -> Iterator[Move]:
    """z3 on a longer goal, told the signs and the order of exp, log and the like.

    It waits for a later round where the samples show that those alone are too little.

    Before: x*exp(x) <= x*exp(y), given 0 <= x <= y
    After: nothing
    """
    if not _is_small(goal):
        hopeful = not _is_tangled(goal) and _needs_only_signs(goal)

        def run() -> Fact:
            if not hopeful and goal.scope.state.effort < 2:
                raise RefusedError("the solver is left for later")
            return solve(goal.scope, goal.formula)

        yield Move("", run, CLOSING)


def _is_tangled(goal: Goal) -> bool:
    """Each denominator and each root is one more unknown, so factoring should come first."""
    below = [atom for atom in atoms(goal.f) if is_inverse(atom)]
    roots = [atom for atom in all_atoms(goal.f) if root_degree(atom)]
    return goal.is_algebraic and bool(below) and len(below) + len(roots) > 2


def _is_small(goal: Goal) -> bool:
    return not opaque_atoms(goal.f) and size(goal.f) <= SMALL


def solve(scope: Scope, formula: Term, facts: Sequence[Fact] | None = None) -> Fact:
    """From the facts that share the formula's unknowns; and then from all that are linked."""
    own = set(opaque_atoms(formula))
    linked = scope.about(formula) if facts is None else facts
    plain = [fact for fact in linked if own.issuperset(opaque_atoms(fact.formula))]
    close = [fact for fact in plain if fact.formula.free <= formula.free]
    for premises in dict.fromkeys(map(tuple, (close, plain, linked))):
        unknowns = own.union(*(opaque_atoms(fact.formula) for fact in premises))
        if fact := ask_solver(scope, formula, [*premises, *basics(unknowns)]):
            return fact
    raise RefusedError("the solver does not prove it")


def basics(unknowns: set[Term]) -> Iterator[Fact]:
    """The signs and the order of some values of exp, log and powers."""
    ordered = sorted(unknowns)
    for atom in ordered:
        yield from _about(atom)
    for op, law in _ORDERS.items():
        family = [atom for atom in ordered if atom.op == op][:MAX_COMPARED]
        for one, other in combinations(family, 2):
            if one.free or other.free:
                yield rules.instance(law(), {X: one.args[0], Y: other.args[0]})
    powers, logs = ([a for a in ordered if a.op == op][:2] for op in ("exp", "log"))
    for atom, logarithm in product(powers, logs):
        if atom.free or logarithm.free:
            yield rules.instance(exp_log.exp_against_log(), {X: atom.args[0], Y: logarithm.args[0]})


@lru_cache(maxsize=5_000)
def _about(atom: Term) -> tuple[Fact, ...]:
    ball = balls.value(atom, {})
    if not atom.free and balls.is_moderate(ball):
        middle, error = balls.approximation(ball), Fraction(1, 10**12)
        ends = (sorted(middle + side * abs(middle) * error * k for k in (1, 9)) for side in (-1, 1))
        low, high = (number(balls.simplest(*pair)) for pair in ends)
        with suppress(RefusedError):
            return (rules.ball(between(low, atom, high), {}),)
    if not atom.args:
        return ()
    argument = atom.args[0]
    if atom.op == "factorial":
        return (rules.instance(exp_log.factorial_positive(), {N: argument}),)
    if atom.op == "binomial":
        return (rules.instance(exp_log.binomial_sign(), {N: argument, M: atom.args[1]}),)
    if atom.op in trigonometry.CIRCULAR:
        return trigonometry.basics(atom)
    if atom.op == "exp":
        positive = rules.instance(rules.textbook("exp-positive"), {X: argument})
        return positive, rules.instance(exp_log.exp_increasing(), {X: argument, Y: ZERO})
    if atom.op == "log":
        return (rules.instance(exp_log.log_increasing(), {X: argument, Y: ONE}),)
    if is_power(atom):
        return (rules.instance(exp_log.power_sign(), {X: argument, Y: atom.args[1]}),)
    return ()


def _needs_only_signs(goal: Goal) -> bool:
    """Whether the goal would still hold if exp and log had another base."""
    own = opaque_atoms(goal.f)
    if not goal.f.free:
        return not own
    if has_op(goal.f, "function") or not any(a.op in ("exp", "log") and a.free for a in own):
        return True
    linked = [fact.formula for fact in goal.scope.about(goal.f) if opaque_atoms(fact.formula)]
    found = {atom for each in (goal.f, *linked) for atom in opaque_atoms(each)}
    movable = [a for a in found if a.op in ("exp", "log") and (a.free or a not in own)]
    for factor in number(Fraction(1, 8)), number(8):
        table: dict[Term, Term] = {}
        for atom in sorted(movable, key=by_size):
            inner = replaced(atom.args[0], table)
            table[atom] = exp(mul(factor, inner)) if atom.op == "exp" else div(log(inner), factor)
        changed, given = replaced(goal.formula, table), [replaced(f, table) for f in linked]
        for sample in goal.scope.samples(goal.f):
            if sample.truth(changed) is False and all(map(sample.truth, given)):
                return False
    return True
