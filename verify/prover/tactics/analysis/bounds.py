"""Replaces an atom by a bound on it, where the samples show that the goal survives."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from certiform.verify.kernel.building import (
    ONE,
    TRUE,
    ZERO,
    add,
    div,
    eq,
    ge,
    gt,
    log,
    mul,
    neg,
    power,
    sub,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine.goals import Goal, Move
from certiform.verify.prover.engine.scope import Limit, Scope, restated
from certiform.verify.prover.laws.deriving import A, B, C, X, algebraic
from certiform.verify.prover.numbers.atoms import (
    all_atoms,
    atoms,
    coefficients,
    is_iterated,
    is_opaque,
    opaque_atoms,
    relation,
    variables,
)
from certiform.verify.prover.numbers.rational_functions import factored, tidy
from certiform.verify.prover.numbers.sampling import Sample
from certiform.verify.prover.tactics.analysis import closed_forms, taylor_bounds
from certiform.verify.prover.tactics.induction import is_in_induction

MAX_ATOMS = 4
MAX_TRIALS = 400
MAX_SUM_BOUNDS = 3


class Bound(NamedTuple):
    kind: str
    atom: Term
    value: Term
    is_upper: bool
    prove: Callable[[], Fact]
    condition: Term = TRUE
    is_strict: bool = False

    @property
    def gap(self) -> Term:
        return sub(self.value, self.atom) if self.is_upper else sub(self.atom, self.value)


def from_facts(goal: Goal) -> Iterator[Move]:
    """A known bound, such as an induction hypothesis, replaces a sum, a member or a power.

    Before: Sum(1/i^2, (i, 1, m)) + 1/(m + 1)^2 <= 2 - 1/(m + 1), given that the sum <= 2 - 1/m
    After: 2 - 1/m + 1/(m + 1)^2 <= 2 - 1/(m + 1)
    """
    if goal.is_inequality:
        for atom in (a for a in atoms(goal.f) if is_opaque(a) and a.free):
            for bound in _stated(goal.scope, atom):
                if _survives(goal, goal.f, bound, goal.scope.samples(goal.f)):
                    yield _step(goal, bound)


def in_several_variables(goal: Goal) -> Iterator[Move]:
    """Taylor and Padé bounds replace exp, log and sin, before the laws split logarithms up.

    Before: (1 - x)*exp(x - y^2) <= 1
    After: 1 - x <= 1 - x + y^2, by exp(t) <= 1/(1 - t)
    """
    inside = (factored(atom.args[0]).powers for atom in _targets(goal.f) if atom.op == "log")
    nested = any(is_opaque(base) and base.free for powers in inside for base, _ in powers)
    if [x.sort for x in variables(goal.f)] != ["real"] and not nested:
        yield from _to_algebra(goal)


def in_one_variable(goal: Goal) -> Iterator[Move]:
    """Taylor and Padé bounds in one variable, where the sign of a derivative has failed.

    Before: log(1 + floor(x)) <= x
    After: floor(x) <= x, by log(t) <= t - 1
    """
    if [x.sort for x in variables(goal.f)] == ["real"]:
        yield from _to_algebra(goal)


def _to_algebra(goal: Goal) -> Iterator[Move]:
    """The first of a chain of bounds that leaves no exp and no log."""
    if goal.is_inequality and _targets(goal.f) and not is_iterated(goal.f):
        trials = iter(range(MAX_TRIALS))
        chains = _chains(goal, goal.f, goal.scope.samples(goal.f), trials, MAX_ATOMS)
        yield from (_step(goal, bound) for bound in islice(chains, 1))


def on_sums(goal: Goal) -> Iterator[Move]:
    """An integral, or a multiple of the first or last term, bounds a sum. Induction proves that.

    Before: Sum(1/i^2, (i, 1, n)) <= 2
    After: 2 - 1/n <= 2
    """
    scope = goal.scope
    found = [a for a in atoms(goal.f) if a.op == "sum" and not is_in_induction(scope, a)]
    for atom in found[:1] if goal.is_inequality else ():
        samples = scope.samples(goal.f)
        usable = (b for b in _bounds(scope, goal.f, atom) if _survives(goal, goal.f, b, samples))
        yield from (_step(goal, bound) for bound in islice(usable, MAX_SUM_BOUNDS))


def _targets(f: Term) -> list[Term]:
    return [
        a
        for a in all_atoms(f)
        if a.free and (is_opaque(a) or (a.op == "floor" and opaque_atoms(a)))
    ]


def _chains(
    goal: Goal, f: Term, samples: list[Sample], trials: Iterator[int], length: int
) -> Iterator[Bound]:
    targets = _targets(f)
    if len(targets) > length or targets[-1] not in atoms(f):
        return
    for bound in _bounds(goal.scope, f, targets[-1]):
        if next(trials, None) is not None and _survives(goal, f, bound, samples):
            rest = normal(_with(f, bound))
            if not _targets(rest) or next(_chains(goal, rest, samples, trials, length - 1), None):
                yield bound


def _with(f: Term, bound: Bound) -> Term:
    parts = coefficients(f, bound.atom)
    return add(*(mul(c, power(bound.value, k)) if k else c for k, c in enumerate(parts)))


def _survives(goal: Goal, f: Term, bound: Bound, samples: list[Sample]) -> bool:
    weaker = _with(f, bound)
    checks: tuple[Term, ...] = (
        bound.condition,
        _weaker_goal(goal, bound, weaker),
        ge(f, weaker),
        ge(bound.gap),
    )
    if len(parts := coefficients(f, bound.atom)) == 2:
        checks = (ge(ZERO, parts[1]) if bound.is_upper else ge(parts[1]), *checks)
    if any(sample.truth(check) is False for sample in samples for check in checks):
        return False
    return any(sample.value(weaker).is_finite() for sample in samples)


def _weaker_goal(goal: Goal, bound: Bound, weaker: Term) -> Term:
    return ge(weaker) if bound.is_strict else goal.like(weaker)


def _step(goal: Goal, bound: Bound) -> Move:
    shown = f"{text(bound.atom)} {'<=' if bound.is_upper else '>='} {text(normal(bound.value))}"
    return Move(f"{bound.kind}: {shown}", partial(_run, goal, bound))


def _run(goal: Goal, bound: Bound) -> Fact:
    """f is the weaker term, plus the bound's gap times a slope that is not negative."""
    parts, scope, weaker = coefficients(goal.f, bound.atom), goal.scope, _with(goal.f, bound)
    chords = (
        mul(c, power(bound.atom, j), power(bound.value, k - 1 - j))
        for k, c in enumerate(parts)
        for j in range(k)
    )
    slope = neg(add(*chords)) if bound.is_upper else add(*chords)
    shown = scope.prove(_weaker_goal(goal, bound, weaker))
    sign = gt if bound.is_strict and goal.op == "gt" else ge
    law = algebraic(goal.like(add(A, mul(B, C))), _weaker_goal(goal, bound, A), sign(B), sign(C))
    given = shown, scope.prove(sign(slope)), restated(sign(bound.gap), bound.prove())
    return scope.apply(law, {A: weaker, B: slope, C: bound.gap}, *given)


def _bounds(scope: Scope, f: Term, atom: Term) -> Iterator[Bound]:
    yield from _stated(scope, atom)
    if atom.op == "sum":
        for guess, start in closed_forms.estimates(scope, atom):
            index, first, last, body = atom.args
            early = add(start, ONE)
            for op in "le", "ge":
                begins = Term(op, Term("sum", index, first, early, body), guess(early))
                if not last.free.isdisjoint(body.free) or scope.suggests(begins):
                    prove = partial(closed_forms.partial_sums, scope, atom, op, guess, start)
                    yield Bound(
                        "a bound on a sum", atom, guess(last), op == "le", prove, ge(last, start)
                    )
    elif atom.op == "floor":
        [u], kind = atom.args, "the meaning of floor"
        yield Bound(kind, atom, u, True, partial(restated, ge(u, atom)))
        below = sub(u, ONE)
        yield Bound(kind, atom, below, False, partial(restated, gt(atom, below)), is_strict=True)
    elif atom.op in taylor_bounds.ESTIMATES:
        # Two logarithms with opposite coefficients are the logarithm of a quotient.
        slope = coefficients(f, atom)[-1]
        logs = [a for a in atoms(f) if a.op == atom.op == "log" and a != atom]
        partners = [a for a in logs if normal(add(slope, coefficients(f, a)[-1])) == ZERO]
        for other in (*partners[:1], None):
            yield from _estimated(scope, atom, other)


def _estimated(scope: Scope, atom: Term, other: Term | None) -> Iterator[Bound]:
    values = {X: tidy(div(atom.args[0], other.args[0])) if other else atom.args[0]}

    def prove(estimate: taylor_bounds.Estimate, bound: Term) -> Fact:
        fact = scope.apply(taylor_bounds.law(atom.op, estimate), values)
        same = [scope.prove(eq(log(values[X]), sub(atom, other)))] if other else []
        return restated(bound, fact, *same)

    for estimate in taylor_bounds.ESTIMATES[atom.op]:
        value = substitute(estimate.value, values)
        value = add(other, value) if other else value
        run = partial(prove, estimate, ge(value, atom) if estimate.is_upper else ge(atom, value))
        condition = substitute(estimate.condition, values)
        yield Bound(f"a bound on {atom.op}", atom, value, estimate.is_upper, run, condition)


def _stated(scope: Scope, atom: Term) -> Iterator[Bound]:
    for limit in scope.limits(atom):
        found = relation(limit.fact.formula)
        assert found is not None
        rest, slope = coefficients(found.f, atom)
        prove = partial(_solved, scope, atom, limit, slope, rest)
        value = div(neg(rest), slope)
        yield Bound("a known bound", atom, value, limit.is_upper, prove, is_strict=limit.is_strict)


def _solved(scope: Scope, atom: Term, limit: Limit, slope: Term, rest: Term) -> Fact:
    sign, gap = gt if limit.is_strict else ge, add(X, div(B, A))
    side = neg if limit.is_upper else lambda term: term
    law = algebraic(sign(side(gap)), gt(side(A)), sign(add(mul(A, X), B)))
    return scope.apply(law, {X: atom, A: slope, B: rest}, limit.fact)
