"""Markov's inequality, for a size whose mean is in sight or can be bounded."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    all_of,
    div,
    eq,
    ge,
    gt,
    le,
    mul,
    neg,
    power,
    sub,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import (
    almost_surely,
    body_of,
    integrable,
    is_random,
    mean,
)
from certiform.verify.kernel.probability import X
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.solver import FIRST_SECONDS
from certiform.verify.prover.laws.event_laws import (
    by_markov,
    cantelli,
    null_if_no_mean,
    union_bound,
)
from certiform.verify.prover.laws.expectation_laws import (
    constant,
    positive,
    surely,
    use,
)
from certiform.verify.prover.numbers.atoms import (
    all_atoms,
    atoms,
    coefficients,
    collected,
    relation,
    replaced,
    root_degree,
)
from certiform.verify.prover.numbers.rational_functions import tidy
from certiform.verify.prover.tactics.processes.hypotheses import about, all_clauses, said
from certiform.verify.prover.tactics.processes.linearity import mean_of, opened
from certiform.verify.prover.tactics.tails.events import (
    GUESS_SECONDS,
    Tail,
    event_of,
    excess,
    linear_in,
    plain_facts,
    tail_moves,
)
from certiform.verify.prover.tactics.tails.unions import COMPARISONS


def by_a_mean(goal: Goal) -> Iterator[Move]:
    """Markov's inequality, and so Chebyshev's: in the event, something with a known mean is large.

    Before: P(abs(X - m) >= c) <= v/c^2, given E((X - m)^2) <= v
    After: almost surely (X - m)^2 >= c^2 in the event
    """
    return tail_moves(goal, "Markov's inequality", _by_means_in_sight)


def _by_means_in_sight(tail: Tail) -> Iterator[Callable[[], Fact]]:
    scope, event = tail.goal.scope, tail.event
    given = about(scope, event, *COMPARISONS)
    for size, more in _sizes(tail, given):
        for level in _levels(event, size):
            run = partial(_by_its_mean, tail, size, level, given, more)
            yield partial(scope.briefly, run, GUESS_SECONDS)
    if (found := excess(event)) and linear_in(found[0], "function") and _means(tail, given):
        yield partial(scope.briefly, partial(_by_cantelli, tail, found[0], given), GUESS_SECONDS)


def _means(tail: Tail, given: list[Fact]) -> list[Term]:
    """Those in sight that are no probabilities."""
    formulas = tail.bound, tail.event, *(each.formula for each in given)
    found = (x for f in formulas for x in all_atoms(f) if x.op == "mean" and not event_of(x))
    return list(dict.fromkeys(found))


def _by_cantelli(tail: Tail, f: Term, given: list[Fact]) -> Fact:
    scope = tail.goal.scope
    exist = (scope.prove(integrable(each)) for each in (f, power(f, 2)))
    facts = use(cantelli(), {X: f}, *exist), union_bound(tail.event, [ge(f)])
    means = dict.fromkeys([mean(f), mean(power(f, 2)), *_means(tail, given)])
    given = [*given, *(opened(scope, each) for each in means)]
    with suppress(RefusedError):
        never_above = surely(le(f), *about(scope, f, "almost_surely"))
        given += [mean_of(scope, never_above), constant(ZERO)[1]]
    return tail.conclude(*facts, *given)


def _sizes(tail: Tail, given: list[Fact]) -> Iterator[tuple[Term, bool]]:
    """What has a mean in sight; and what a hypothesis makes positive, whose mean is then opened."""
    scope, event = tail.goal.scope, tail.event
    bodies = [body_of(each.args[0]) for each in _means(tail, given)]
    yield from ((body, False) for body in bodies)
    for fact in about(scope, event, "almost_surely") if bodies else ():
        if (found := excess(said(fact))) and found[0] not in bodies:
            yield found[0], True


def _levels(event: Term, size: Term) -> list[Term]:
    """The size's values on the event's boundary."""
    sides = (each.f for x in event.subterms() if x.sort == "boolean" and (each := relation(x)))
    found = (level for f in dict.fromkeys(sides) for level in _where_zero(f, normal(size)))
    return list(dict.fromkeys(map(tidy, found)))


def _where_zero(f: Term, size: Term) -> Iterator[Term]:
    """Solves f = 0 for one random atom after another, until nothing random is left in the size."""
    for atom in [each for each in atoms(f) if is_random(each)][:1]:
        rest, *slopes = coefficients(f, atom)
        if set(slopes[:-1]) <= {ZERO}:
            value = tidy(div(neg(rest), slopes[-1]))
            if slopes[1:]:
                yield from _as_a_power(size, atom, len(slopes), value)
            elif not is_random(there := normal(replaced(size, {atom: value}))):
                yield there
            else:
                for inner in _inner_equations(atom, value):
                    yield from _where_zero(normal(inner), there)


def _as_a_power(size: Term, atom: Term, degree: int, value: Term) -> Iterator[Term]:
    if not is_random(there := normal(size, (eq(power(atom, degree), value),))):
        yield there


def _inner_equations(atom: Term, value: Term) -> list[Term]:
    if atom.op == "abs":
        return [sub(atom.args[0], value), add(atom.args[0], value)]
    if degree := root_degree(atom):
        return [sub(atom.args[0], power(value, degree))]
    return [atom.args[0]] if atom.op == "sign" else []


def _sure(scope: Scope, formula: Term) -> Fact:
    """Almost surely. z3 by itself is tried first."""
    with suppress(RefusedError):
        facts = *about(scope, formula, "almost_surely"), *plain_facts(scope)
        return surely(formula, *facts, seconds=FIRST_SECONDS)
    return scope.prove(almost_surely(formula))


def _markov(scope: Scope, event: Term, size: Term, level: Term) -> Fact:
    """The inequality, the sign of the mean, and for a strict event what holds if the mean is 0."""
    sign = _sure(scope, ge(size))
    beyond = _sure(scope, Term("implies", event, ge(size, level)))
    exists = scope.prove(integrable(size))
    facts = [by_markov(event, level, exists, sign, beyond), positive(exists, sign, None)]
    if (found := excess(event)) and found[1]:
        with suppress(RefusedError):
            strict = _sure(scope, Term("implies", event, gt(size)))
            facts.append(null_if_no_mean(event, exists, sign, strict))
    return restated(all_of(*(each.formula for each in facts)), *facts)


def _by_its_mean(tail: Tail, size: Term, level: Term, given: list[Fact], is_opened: bool) -> Fact:
    scope = tail.goal.scope
    facts = [_markov(scope, tail.event, size, level)]
    if is_opened:
        facts += [opened(scope, x) for x in dict.fromkeys([mean(size), *_means(tail, given)])]
    return tail.conclude(*facts, *given)


def by_a_new_mean(goal: Goal) -> Iterator[Move]:
    """Markov's inequality for what the event is about, or Chebyshev's for its square.

    Before: P(norm(x(n))^2 >= c) <= q^n/c
    After: E(norm(x(n))^2) <= q^n
    """
    return tail_moves(goal, "Markov's inequality", _by_new_means)


def _by_new_means(tail: Tail) -> Iterator[Callable[[], Fact]]:
    if (found := excess(tail.event)) is None or any(map(event_of, all_atoms(tail.bound))):
        return
    f = found[0]
    drawn = add(*(mul(x, weight) for x, weight in collected(f, is_random).items() if x != ONE))
    # f(x) - f(xs) is one size, though only its first term is random.
    floors = [each.formula for each in all_clauses(tail.goal.scope) if each.formula.op == "every"]
    values = [
        x
        for x in atoms(f)
        if not is_random(x)
        and (x.op in ("value", "inf", "mean") or any(x in each.args[1].args for each in floors))
    ]
    shifts = [mul(coefficients(f, x)[1], x) for x in values if len(coefficients(f, x)) == 2]
    size = normal(add(drawn, *shifts))
    level = normal(sub(size, f))
    sizes = {1: size, 2: power(size, 2)}
    if line := linear_in(size):
        slope, length, rest = line
        if rest == ZERO and (length.op == "abs" or root_degree(length) == 2):
            square = power(length.args[0], 2) if length.op == "abs" else length.args[0]
            sizes = {2: mul(power(slope, 2), square), 1: size}
    for degree, raised in sizes.items():
        yield partial(_with_its_mean, tail, raised, tidy(power(level, degree)))


def _with_its_mean(tail: Tail, size: Term, level: Term) -> Fact:
    scope = tail.goal.scope
    facts = scope.briefly(partial(_markov, scope, tail.event, size, level), GUESS_SECONDS)
    return tail.conclude(facts, scope.prove(le(mean(size), tidy(mul(level, tail.bound)))))
