"""How the probabilities of several events are related: by cells, and by the union bound."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import product

from certiform.verify.kernel.building import (
    ONE,
    add,
    all_of,
    any_of,
    between,
    div,
    ge,
    implies,
    le,
    mul,
    neg,
    number,
    sub,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import almost_surely, is_random, probability
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.solver import FIRST_SECONDS
from certiform.verify.prover.laws.deriving import C, M, N, at
from certiform.verify.prover.laws.event_laws import (
    fails,
    from_0_to_1,
    none_of,
    partitioned,
    union_bound,
    union_over_a_range,
)
from certiform.verify.prover.laws.expectation_laws import constant, surely
from certiform.verify.prover.laws.range_laws import EXTREMES, f, for_each_of, g, keeps
from certiform.verify.prover.numbers.atoms import atoms, coefficients, opposite, relation
from certiform.verify.prover.numbers.rational_functions import tidy
from certiform.verify.prover.tactics.processes.hypotheses import about
from certiform.verify.prover.tactics.tails.events import (
    GUESS_SECONDS,
    Tail,
    events_in,
    exceeds,
    excess,
    linear_in,
    numerically,
    plain_facts,
    tail_moves,
)

MAX_EVENTS = 4
"""Whose cells are looked at. Each doubles their number."""
CELL_SECONDS = 0.15
"""For showing a cell empty where z3 alone does not. Most cells are not."""
COMPARISONS = "le", "lt", "ge", "gt", "eq"


def by_cells(goal: Goal) -> Iterator[Move]:
    """Each probability is a sum over the cells of the events' Venn diagram that are not empty.

    Before: P(X + Y <= 2) >= 1 - 2*d, given P(X <= 1) >= 1 - d and P(Y <= 1) >= 1 - d
    After: the same of the probabilities of seven cells, which add up to 1
    """
    scope, own = goal.scope, events_in(goal.f)
    given = [fact for fact in about(scope, goal.f, *COMPARISONS) if events_in(fact.formula)]
    others = (event for fact in given for event in events_in(fact.formula))
    events = list(dict.fromkeys([*own, *others]))
    if own and len(events) <= MAX_EVENTS and (events[1:] or not atoms(goal.f)[1:]):
        text = "add up the cells of the events"
        yield Move(text, partial(_by_cells, goal, events, given, False), CLOSING)
        if 1 < len(events) < MAX_EVENTS:
            yield Move(text, partial(_by_cells, goal, events, given, True), CLOSING)


def _by_cells(goal: Goal, events: list[Term], given: list[Fact], is_searching: bool) -> Fact:
    scope = goal.scope
    sure = *about(scope, all_of(*events), "almost_surely"), *plain_facts(scope)
    cells, empty = [], []
    for sides in product(*((event, fails(event)) for event in events)):
        if fact := _if_empty(scope, all_of(*sides), sure, is_searching):
            empty.append(fact)
        else:
            cells.append(sides)
    everything = ge(ONE)
    facts = [constant(ONE)[1], partitioned(everything, [all_of(*x) for x in cells], *empty)]
    facts += [from_0_to_1(all_of(*sides)) for sides in cells]
    for event in events:
        facts.append(partitioned(event, [all_of(*x) for x in cells if event in x], *empty))
    if shown := memoised.linearly(goal.formula, [*facts, *given, *plain_facts(scope)]):
        return shown
    premises = (*facts, *given, *plain_facts(scope))
    return memoised.algebraically(goal.formula, premises, (), FIRST_SECONDS)


def _if_empty(scope: Scope, cell: Term, sure: tuple[Fact, ...], is_searching: bool) -> Fact | None:
    with suppress(RefusedError):
        return surely(fails(cell), *sure, seconds=FIRST_SECONDS)
    if is_searching and cell.op == "and":
        wanted = almost_surely(implies(all_of(*cell.args[1:]), opposite(cell.args[0])))
        with suppress(RefusedError):
            return scope.briefly(partial(scope.prove, wanted), CELL_SECONDS)
    return None


def by_union(goal: Goal) -> Iterator[Move]:
    """The union bound: each of the events in a union gets its share of the probability.

    Before: P(max(X(i), (i, 1, n)) >= c) <= n*exp(-c^2/2)
    After: P(X(i) >= c) <= exp(-c^2/2) for i = 1..n
    """
    return tail_moves(goal, "the union bound", _unions)


def _unions(tail: Tail) -> Iterator[Callable[[], Fact]]:
    scope = tail.goal.scope
    i = scope.fresh("i", "integer", tail.goal.f)
    if found := _along_a_range(tail.event, i):
        yield partial(_over_a_range, tail, i, *found)
    elif pieces := _pieces(tail.event, not tail.goal.operators.isdisjoint(("exp", "log"))):
        yield partial(_over_pieces, tail, pieces)


def _pieces(event: Term, is_exponential: bool) -> list[Term]:
    """Of an "or", or of a bound on an extreme. Only for Chernoff's method has a size two sides."""
    event = opposite(event.args[0]) if event.op == "not" else event
    if event.op == "or":
        return list(event.args)
    kinds = "max", "min", *["abs"] * is_exponential
    if (found := excess(event)) and (line := linear_in(found[0], *kinds)):
        slope, atom, rest = line
        values = atom.args if atom.op != "abs" else (atom.args[0], mul(number(-1), atom.args[0]))
        return [exceeds(add(mul(slope, each), rest), found[1]) for each in values]
    return []


def _over_pieces(tail: Tail, pieces: list[Term]) -> Fact:
    scope = tail.goal.scope
    cover = surely(implies(all_of(*map(fails, pieces)), fails(tail.event)), seconds=FIRST_SECONDS)
    whole = union_bound(tail.event, pieces, cover)
    if events_in(tail.bound):
        return tail.conclude(whole)
    share = tidy(div(tail.bound, number(len(pieces))))
    return tail.conclude(whole, *(scope.prove(le(probability(x), share)) for x in pieces))


def _along_a_range(event: Term, i: Term) -> tuple[Term, Term, Term] | None:
    """The range and the event at i, of an event that happens at some index."""
    if event.op == "not" and event.args[0].op == "forall":
        index, body = event.args[0].args
        for guard in body.args if body.op == "or" else ():
            if ends := _ends(index, fails(guard)):
                holds = any_of(*(each for each in body.args if each != guard))
                return *ends, fails(substitute(holds, {index: i}))
    if (found := excess(event)) and (line := linear_in(found[0], *EXTREMES)):
        slope, (index, first, last, body), rest = line[0], line[1].args, line[2]
        each = add(mul(slope, substitute(body, {index: i})), rest)
        return first, last, exceeds(each, found[1])
    return None


def _ends(index: Term, condition: Term) -> tuple[Term, Term] | None:
    """Of a range of indices, in normal form."""
    ends = {}
    for found in filter(None, map(relation, condition.args if condition.op == "and" else ())):
        rest, *slopes = coefficients(found.f, index)
        if slopes in ([ONE], [number(-1)]) and not is_random(rest):
            least = sub(ONE, rest) if found.op == "gt" else mul(number(-1), rest)
            ends[slopes[0]] = normal(mul(slopes[0], least))
    return (ends[ONE], ends[number(-1)]) if len(ends) == 2 else None


def _by_the_extreme(
    scope: Scope, event: Term, i: Term, first: Term, last: Term, each: Term
) -> Fact:
    """If no term passes a level, neither does the greatest, or the least."""
    none = memoised.assume(none_of(i, first, last, each))
    if not (found := excess(event)) or not (line := linear_in(found[0], *EXTREMES)):
        return scope.prove(almost_surely(implies(none.formula, fails(event))))
    slope, extreme, rest = line
    level, body = div(neg(rest), slope), substitute(extreme.args[3], {extreme.args[0]: i})
    op = ("le", "lt", "ge", "gt")[2 * (extreme.op == "range_min") + (not found[1])]
    inside, plain = memoised.assume(between(first, i, last)), plain_facts(scope)
    premises = memoised.specialise(none, i), inside, *plain
    one = memoised.algebraically(Term(op, body, level), premises, (), FIRST_SECONDS)
    values = {f(i): body, M: first, N: last, C: level}
    whole = at(keeps(extreme.op, op, C), values, for_each_of(i, first, last, one), *plain)
    shown = memoised.algebraically(fails(event), (whole, *plain), (), FIRST_SECONDS)
    return memoised.discharge(none.formula, shown)


def _over_a_range(tail: Tail, i: Term, first: Term, last: Term, each: Term) -> Fact:
    scope, event = tail.goal.scope, tail.event
    covered = implies(none_of(i, first, last, each), fails(event))
    cover = memoised.linearly(covered, ()) or _by_the_extreme(scope, event, i, first, last, each)
    whole = union_over_a_range(event, i, first, last, each, cover)
    if shown := memoised.linearly(tail.goal.formula, [whole, *tail.equations, *plain_facts(scope)]):
        return shown
    inside = scope.binding(i).assuming(between(first, i, last))
    for share in dict.fromkeys(_shares(inside, tail.bound, i, first, last, each)):
        with suppress(RefusedError):
            run = partial(inside.prove, le(probability(each), share))
            one = for_each_of(i, first, last, scope.briefly(run, 3 * GUESS_SECONDS))
            values = {f(i): probability(each), g(i): share, M: first, N: last}
            total = at("sum-termwise", values, one)
            within = numerically(scope, le(total.formula.args[1], tail.bound))
            return tail.conclude(restated(tail.formula, whole, total, within))
    raise RefusedError("no share of the bound is shown for each event")


def _shares(
    scope: Scope, bound: Term, i: Term, first: Term, last: Term, each: Term
) -> Iterator[Term]:
    """The terms of a sum in the bound; what a hypothesis gives; and equal parts."""
    for atom in atoms(bound):
        if atom.op == "sum":
            yield mul(coefficients(bound, atom)[1], substitute(atom.args[3], {atom.args[0]: i}))
    for fact in about(scope, each, *COMPARISONS):
        if (gap := relation(fact.formula)) is None or not i.free <= fact.formula.free:
            continue
        for event in events_in(fact.formula):
            rest, *slopes = coefficients(gap.f, normal(probability(event)))
            if slopes in ([ONE], [number(-1)]):
                yield normal(add(ONE, rest)) if slopes == [ONE] else rest
    yield tidy(div(bound, add(sub(last, first), ONE)))
