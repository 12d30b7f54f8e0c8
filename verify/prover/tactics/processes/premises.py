"""The facts that bear on one step of a random process, with no "for all" left among the random."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

from certiform.verify.kernel.building import ONE, ZERO, eq, for_each, gt, le, number, sub
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.outcomes import almost_surely, body_of
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import apart, substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.state import FAILURES, LimitError
from certiform.verify.prover.engine.universals import pieces
from certiform.verify.prover.laws.deriving import J, M, at, parts
from certiform.verify.prover.laws.expectation_laws import (
    alike,
    average,
    closed,
    here,
    nothing,
    surely,
)
from certiform.verify.prover.laws.range_laws import keeps, one_more, parts_of
from certiform.verify.prover.laws.vector_laws import W, dot_with_sum, summand
from certiform.verify.prover.numbers.atoms import atoms, has_op
from certiform.verify.prover.squares.interpolation import Member, memberships
from certiform.verify.prover.squares.parameters import shown
from certiform.verify.prover.tactics.processes import independence, sampling
from certiform.verify.prover.tactics.processes.growth import class_of
from certiform.verify.prover.tactics.processes.hypotheses import (
    MEANS,
    all_clauses,
    at_indices,
    has_chance,
    head,
    in_sight,
    indices_of,
    is_random_name,
    visible,
)
from certiform.verify.prover.tactics.processes.linearity import opened
from certiform.verify.prover.tactics.processes.recurrences import recurrence_of, unfolded

MAX_UNFOLDED = 12
"""Steps of random recurrences in one semidefinite program. Each brings a new noise."""
_NO_COMPARISONS = "integrable", "known", "independent", "gaussian", "every"


def at_one_step(scope: Scope, terms: Sequence[Term], step: Term | None) -> list[Fact]:
    """Those with no chance in them, and what the others say at the indices of some terms."""
    facts, free = hypotheses_at(scope, terms)
    formulas = [*terms, *(each.formula for each in facts if each.formula.op != "forall")]
    facts += _at_points(scope, formulas)
    formulas = [*terms, *(each.formula for each in facts if each.formula.op != "forall")]
    facts += _of_draws(scope, formulas)
    facts += _of_independence(scope, free, formulas, step)
    facts += _orthogonal(scope, terms, step)
    return [each for fact in facts for each in _relaxed(scope, fact)]


def least_of(fact: Fact) -> tuple[Term, Term] | None:
    """The name and the value, if a fact says that a parameter is the least of some numbers."""
    if fact.formula.op == "eq" and not has_chance(fact.formula):
        own = sorted(atoms(sub(*fact.formula.args)), key=lambda each: each.op)
        if [each.op for each in own] == ["min", "variable"]:
            return (own[1], own[0]) if normal(eq(*own)) == normal(fact.formula) else None
    return None


def _relaxed(scope: Scope, fact: Fact) -> list[Fact]:
    """Of a step size that is the least of some numbers, only its bounds and its sign."""
    if (found := least_of(fact)) is None:
        return [fact]
    name, least = found
    classes = (Member(each, ()).conditions() for each in memberships(scope))
    sign = shown(scope.knowing(*chain(*classes)), gt(name))
    return [*(restated(le(name, each), fact) for each in least.args), *filter(None, [sign])]


def hypotheses_at(scope: Scope, terms: Sequence[Term]) -> tuple[list[Fact], list[Fact]]:
    """The comparisons, with the recurrences unfolded; and the statements of independence."""
    given = all_clauses(scope)
    general = [f for f in given if has_chance(f.formula) and f.formula.op in ("forall", "implies")]
    facts = [each for each in given if each not in general]
    wanted = [f for f in general if head(f.formula).op not in _NO_COMPARISONS]
    flat = (f.formula for f in facts if f.formula.op not in (*_NO_COMPARISONS, "forall"))
    seen = _random_names(*terms, *map(normal, terms), *flat)
    equations = [fact for term in terms for fact in last_terms(scope, term)]
    equations += _unfolded(scope, seen | _random_names(*(each.formula for each in equations)))
    seen |= _random_names(*(each.formula for each in equations))
    drawn = {each for each in seen if not recurrence_of(scope, each)}
    found = at_indices(scope, wanted, indices_of(drawn))
    seen |= _random_names(*(each.formula for each in found))
    others = at_indices(scope, wanted, indices_of(seen))
    found += [each for each in others if _random_names(each.formula) <= seen]
    free = (f for f in given if head(f.formula).op == "independent")
    kept = {
        f.formula: f for f in (*facts, *equations, *found) if f.formula.op not in _NO_COMPARISONS
    }
    return list(kept.values()), at_indices(scope, free, indices_of(drawn))


def _random_names(*terms: Term) -> set[Term]:
    return {each for term in terms for each in in_sight(term) if is_random_name(each)}


def _place(member: Term) -> tuple[Term, int]:
    offset = int(expanded(member.indices[-1]).get((), 0))
    return normal(sub(member.indices[-1], number(offset))), offset


def _unfolded(scope: Scope, names: set[Term]) -> Iterator[Fact]:
    """Back to the start from a number, and from an index such as t + 2 back to t."""
    waiting = sorted(each for each in names if recurrence_of(scope, each))
    seen, floors = set(waiting), dict[Term, int]()
    for base, offset in map(_place, waiting):
        floors[base] = min(floors.get(base, 0), offset)
    for member in waiting:
        base, offset = _place(member)
        if len(seen) > MAX_UNFOLDED * len(scope.recurrences):
            raise LimitError(
                f"a random recurrence would be unrolled more than {MAX_UNFOLDED} times"
            )
        if (not base.free or offset > floors.get(base, 0)) and (fact := unfolded(scope, member)):
            yield fact
            new = {
                each for each in _random_names(fact.formula) if recurrence_of(scope, each)
            } - seen
            seen |= new
            waiting += sorted(new)


def last_terms(scope: Scope, term: Term) -> Iterator[Fact]:
    """In the step of an induction, each random sum that has grown gives up its last term."""
    for total in sorted(
        x for x in visible(term) if x.op in ("sum", "matrix_sum") and has_chance(x)
    ):
        index, first, last, summand = total.args
        gaps = (normal(sub(last, m)) for m in scope.counters)
        if any(each.op == "number" and each.value >= 0 for each in gaps) and _has_shorter(
            scope, total
        ):
            longer = one_more(total.op, summand, normal(sub(last, ONE)), first, index)
            yield from (each for each in pieces(scope, longer) if each.formula.op != "implies")


def _has_shorter(scope: Scope, total: Term) -> bool:
    index, first, last, summand = total.args
    shorter = normal(total.with_args(index, first, sub(last, ONE), summand))
    seen = (x for formula in scope.known for x in visible(formula) if x.op == total.op)
    return any(normal(each) == shorter for each in seen)


def _at_points(scope: Scope, formulas: Sequence[Term]) -> Iterator[Fact]:
    """Each "for all" over vectors wherever a function is taken, and each family's class there."""
    uses = sorted({x for f in formulas for x in visible(normal(f)) if x.op in ("value", "grad")})
    for function in dict.fromkeys(each.args[0] for each in uses if each.args[0].indices):
        yield from class_of(scope, function)
    for fact in all_clauses(scope):
        if fact.formula.op == "every" and not has_chance(fact.formula):
            for value in sorted(x for x in visible(fact.formula) if x.op == "value"):
                slope = Term("grad", *value.args)  # At a lowest point, by Fermat's rule.
                yield from filter(None, [scope.attempt(eq(slope, nothing(slope)))])
            for point in dict.fromkeys(each.args[1] for each in uses):
                if point.shape == fact.formula.args[0].shape:
                    yield from parts(memoised.specialise(fact, point))


def _of_draws(scope: Scope, formulas: Sequence[Term]) -> Iterator[Fact]:
    """Each sum over the range of a random index, as the mean of the term that the index picks."""
    whole = Term(
        "and", *(Term("eq", f, f) if f.sort != "boolean" else f for f in formulas if not f.shape)
    )
    sums = sorted(
        {x for f in formulas for x in visible(normal(f)) if x.op in ("sum", "matrix_sum")}
    )
    for draw in sampling.draws(scope, whole):
        with suppress(*FAILURES):
            yield from sampling.picked(scope, draw)
        for index, first, last, body in (each.args for each in sums):
            member = substitute(body, {index: draw.counter})
            is_over = (first, last) == (normal(draw.first), normal(draw.last))
            if is_over and index.free <= body.free and not has_op(body, *MEANS):
                with suppress(*FAILURES):
                    yield sampling.of_member(scope, draw, member)


def _of_independence(
    scope: Scope, free: Sequence[Fact], formulas: Sequence[Term], step: Term | None
) -> Iterator[Fact]:
    means = sorted({x for f in formulas for x in in_sight(f) if x.op == "mean" and not x.shape})
    for fact in free:
        one, other = sorted(fact.formula.args, key=lambda each: each.op == "past")
        if other.op == "past":
            own = [each for each in [body_of(one)] if each.shape]
            for body in own + [body_of(each.args[0]) for each in means if step is not None]:
                with suppress(*FAILURES):
                    yield independence.unconditioned(scope, body, other.args[0])
        elif body_of(one).shape and body_of(one).shape == body_of(other).shape:
            with suppress(*FAILURES):
                yield independence.of_independent(scope, body_of(one), body_of(other))[1]


def _orthogonal(scope: Scope, terms: Sequence[Term], step: Term | None) -> Iterator[Fact]:
    """Where noises are given as orthogonal in pairs, the last term of a sum is so to the rest."""
    pairs = (f.formula for f in all_clauses(scope) if f.formula.op == "forall")
    if not any(has_op(f, "dot") and has_op(f.args[1], "forall") and has_chance(f) for f in pairs):
        return
    for equation in (fact.formula for term in terms for fact in last_terms(scope, term)):
        if equation.op == "matrix_eq":
            with suppress(*FAILURES):
                total, last = equation.args[1].args
                yield _to_a_sum(scope, total, last, step)


def _to_a_sum(scope: Scope, total: Term, vector: Term, step: Term | None) -> Fact:
    index, first, last, body = apart(total, scope.symbols).args
    term, whole = Term("dot", vector, body), average(Term("dot", vector, total), step)
    zeros = scope.prove(for_each(index, first, last, almost_surely(eq(average(term, step)))))
    values = {summand(index): body, W: vector, M: first, J: last}
    inside = at(dot_with_sum(), values, scope.prove(le(sub(first, ONE), last)))
    products = Term("sum", index, first, last, term)
    means = products.with_args(index, first, last, average(term, step))
    none = at(keeps("sum", "eq", ZERO), parts_of(means), here(zeros))
    facts = alike(whole, products, inside), opened(scope, average(products, step))
    return surely(eq(whole), *facts, closed(none, zeros))
