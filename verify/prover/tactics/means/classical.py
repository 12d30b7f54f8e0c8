"""The classical inequalities between the sums in sight: Cauchy-Schwarz, Hölder and Jensen."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import permutations

from flint import arb

from certiform.verify.kernel.building import ONE, ZERO, conjuncts, number, sub
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.laws import mean_laws
from certiform.verify.prover.laws.deriving import M, N
from certiform.verify.prover.laws.range_laws import EXTREMES, f, g, h
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import (
    all_atoms,
    atoms,
    constant_gap,
    depends,
    has_matrices,
    relation,
    replaced,
)
from certiform.verify.prover.numbers.indices import indexed, range_in
from certiform.verify.prover.numbers.rational_functions import linear
from certiform.verify.prover.tactics.means import jensen
from certiform.verify.prover.tactics.means.jensen import Offer, Sums
from certiform.verify.prover.tactics.sequences.grounding import ground
from certiform.verify.prover.tactics.summing import by_terms, summed

MAX_SUMS = 8
MAX_TIMES = 3


def _in_sight(goal: Goal) -> Iterator[Sums]:
    formulas = goal.f, *(fact.formula for fact in goal.scope.facts)
    found = dict.fromkeys(a for each in formulas for a in all_atoms(each) if a.op == "sum")
    i = goal.scope.fresh("i", "integer", goal.f)
    for first, last in dict.fromkeys(atom.args[1:3] for atom in found):
        own = (atom.args for atom in found if atom.args[1:3] == (first, last))
        bodies = [normal(substitute(body, {index: i})) for index, _, _, body in own]
        extremes = [atom for atom in all_atoms(goal.f) if atom.op in EXTREMES]
        yield Sums(goal.scope, i, first, last, bodies[:MAX_SUMS], extremes)


def moves(goal: Goal) -> Iterator[Move]:
    """Cauchy-Schwarz, Hölder or Jensen between the sums in sight, and the hypotheses added up.

    Before: Sum(a(i), (i, 1, n))^2 <= n*c, given Sum(a(i)^2, (i, 1, n)) <= c
    After: the same, given also Sum(a(i), (i, 1, n))^2 <= n*Sum(a(i)^2, (i, 1, n))
    """
    for sums in _in_sight(goal):
        added = list(_hypotheses(sums))
        if added:
            yield Move("adding up the hypotheses", partial(_with, goal, added), CLOSING)
        for name, kind in _KINDS.items():
            for offers in kind(sums):
                yield Move(name, partial(_with, goal, offers, added), CLOSING)


def _with(goal: Goal, offers: list[Offer], more: Sequence[Offer] = ()) -> Fact:
    facts = [fact for offer in offers if (fact := _attempt(goal.scope, offer))]
    if not facts:
        raise RefusedError("the inequality does not apply")
    facts += filter(None, (_attempt(goal.scope, offer) for offer in more))
    return ground(goal.scope.knowing(*facts), goal.formula)


def _attempt(scope: Scope, offer: Offer) -> Fact | None:
    with suppress(RefusedError), scope.state.within(0.4):
        return offer()
    return None


def _hypotheses(sums: Sums) -> Iterator[Offer]:
    """A comparison for each index, added up, if that brings no new sum of members."""
    for fact in sums.scope.universals:
        index, first, last, body = range_in(fact.formula)
        for op, gap in filter(None, map(relation, conjuncts(body))):
            gap = normal(substitute(gap, {index: sums.i}))
            parts = [a.args[3] for a in atoms(sums.of(gap)) if a.op == "sum" and indexed(a)]
            known = {
                a.args[3] for each in sums.bodies for a in atoms(sums.of(each)) if a.op == "sum"
            }
            is_sign = len(expanded(gap)) == 1
            if op != "ne" and parts and known.issuperset(parts) and not is_sign:
                begins = (
                    first if first and (constant_gap(first, sums.first) or 0) > 0 else sums.first
                )
                ends = last if last and (constant_gap(sums.last, last) or 0) > 0 else sums.last
                total = Term("sum", sums.i, begins, ends, gap)
                yield partial(summed, sums.scope, total, "eq" if op == "eq" else "ge", ground)


def _levels(sums: Sums) -> Iterator[list[Offer]]:
    """Inside a function, a member gives way to its extreme, or to a hypothesis's bound on it."""
    levels = [(_at(sums, each.args[0], each.args[3]), each) for each in sums.extremes]
    for fact in sums.scope.universals:
        index, _, _, body = range_in(fact.formula)
        for _, gap in filter(None, map(relation, conjuncts(body))):
            lines = ((x, linear(gap, x)) for x in atoms(gap) if indexed(x))
            ends = [(x, line[1]) for x, line in lines if line and not depends(line[1], index)]
            levels += [(_at(sums, index, x), end) for x, end in ends if end != ZERO]
    changed = ((body, replaced(body, {x: end})) for body in sums.bodies for x, end in levels)
    constant = (sub(*pair) for pair in changed if not depends(pair[1], sums.i))
    if offers := [partial(jensen.one_side, sums, gap) for gap in constant]:
        yield list(offers)


def _at(sums: Sums, index: Term, term: Term) -> Term:
    return normal(substitute(term, {index: sums.i}))


def _products(sums: Sums) -> Iterator[list[Offer]]:
    """For three sums whose terms have w^(k + 1) = u·v^k. One of them may be a sum of ones."""
    sizes = {body: _sizes(body) for body in dict.fromkeys([*sums.bodies, ONE])}
    for times in range(1, MAX_TIMES + 1):
        offers: list[Offer] = []
        for u, v, w in permutations(sizes, 3):
            triples = zip(sizes[u], sizes[v], sizes[w], strict=True)
            fits = all(abs(c ** (times + 1) / (a * b**times) - 1) < 1e-9 for a, b, c in triples)
            if (fits or (times == 1 and _is_dot(u, v, w))) and (times > 1 or u < v):
                law = (
                    mean_laws.cauchy_schwarz_for_sums
                    if times == 1
                    else partial(mean_laws.holder, times)
                )
                offers.append(partial(_of_three, sums, law, u, v, w))
        if offers:
            yield offers


def _sizes(body: Term) -> list[arb]:
    """Its size at two points where each name and each member has some positive value."""
    named = {each for each in body.subterms() if each.op in ("function", "variable", "trace")}
    table = {each: number(Fraction(101 + each.digest[0], 97 + each.digest[1])) for each in named}
    squares = {each: number(value.value**2 + 1) for each, value in table.items()}
    return [abs(balls.value(replaced(body, each), {})) for each in (table, squares)]


def _is_dot(u: Term, v: Term, w: Term) -> bool:
    """Whether w may be the inner product of two vectors whose squared norms are u and v."""
    alike = all(each.op == "trace" for each in (u, v, w))
    return alike and indexed(u).isdisjoint(indexed(v)) and indexed(w) == indexed(u) | indexed(v)


def _of_three(sums: Sums, law: Callable[[], Fact], u: Term, v: Term, w: Term) -> Fact:
    values = {f(sums.i): u, g(sums.i): v, h(sums.i): w, M: sums.first, N: sums.last}
    return by_terms(sums.scope, law(), values, _one_term)


def _one_term(scope: Scope, formula: Term) -> Fact:
    return scope.prove(formula) if has_matrices(formula) else ground(scope, formula)


_KINDS = {
    "Cauchy-Schwarz or Hölder": _products,
    "a bound on each term": _levels,
    "Jensen's inequality": jensen.at_the_mean,
    "a tangent to each term": jensen.at_the_origin,
}
