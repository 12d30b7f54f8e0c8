"""Proves a goal about sequences from what is in sight, as a goal about a few numbers."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, TRUE, ZERO, add, between, ge, mul, number, sub
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Method, Scope, Technique, restated
from certiform.verify.prover.engine.solver import ask_solver, is_beyond_solver
from certiform.verify.prover.engine.splitting import take_apart
from certiform.verify.prover.engine.universals import applied, plainly
from certiform.verify.prover.laws import exp_log, range_laws, series_laws
from certiform.verify.prover.laws.deriving import J, M, N, R, X, at, of
from certiform.verify.prover.laws.range_laws import EXTREMES, SCALAR_FOLDS, f, parts_of
from certiform.verify.prover.numbers.atoms import (
    coefficients,
    has_op,
    is_power,
    linked,
    opaque_atoms,
    relation,
    variables,
)
from certiform.verify.prover.numbers.indices import counters, indexed, shifts
from certiform.verify.prover.tactics.algebra import abstraction
from certiform.verify.prover.tactics.algebra.solver import basics
from certiform.verify.prover.tactics.sequences.elimination import Link, by_link, chains
from certiform.verify.prover.tactics.sequences.instantiation import Sight
from certiform.verify.prover.tactics.summing import by_terms

MAX_CHAINS = 3
_SIGNS = {
    "sum": [[("gt", ZERO), ("ge", ZERO)]],
    "product": [[("ge", ONE), ("gt", ZERO), ("ge", ZERO), ("ne", ZERO)], [("le", ONE)]],
    **{op: [[("gt", ZERO), ("ge", ZERO)]] for op in EXTREMES},
}
"""For each operator, some lists of what may hold of its terms. The first that holds is kept."""

GUESS_SECONDS, SECONDS = 0.5, 3.0
"""In the first round. It is only a guess for a goal that looks along a sequence, or is one term."""


def instantiation(goal: Goal) -> Iterator[Move]:
    """Each "for all" is taken at the indices in sight, and each member becomes an unknown number.

    Before: a(n + 1) <= a(n), given for all t: a(t + 1) <= a(t) - b(t)^2
    After: x <= y, given x <= y - z^2
    """
    path = goal.scope.path
    is_guess = Technique.TERMWISE in path or (not path and counters(goal.f))
    run, seconds = partial(_ever_wider, goal), GUESS_SECONDS if is_guess else SECONDS
    yield Move("", partial(goal.scope.briefly, run, seconds), CLOSING)


def _ever_wider(goal: Goal) -> Fact:
    try:
        return ground(goal.scope, goal.formula)
    except RefusedError:
        if not goal.scope.state.effort:
            raise
    return ground(goal.scope, goal.formula, wide=True)


def ground(scope: Scope, formula: Term, *, tactics: bool = True, wide: bool = False) -> Fact:
    """With the solver; and then, if `tactics`, with those for numbers."""
    return take_apart(scope, formula, partial(_ground, tactics=tactics, wide=wide))


def quickly(scope: Scope, formula: Term) -> Fact:
    return ground(scope, formula, tactics=False)


def signed_in(scope: Scope, formula: Term) -> Fact | None:
    with suppress(RefusedError):
        return ground(scope, formula)
    return None


def _ground(scope: Scope, formula: Term, tactics: bool, wide: bool) -> Fact:
    is_sign = (found := relation(formula)) is not None and len(expanded(found.f)) == 1
    sight = Sight(scope, formula, wide or is_sign).gather()
    signed: set[Term] = set()
    for _ in range(2):
        if folds := [a for a in sight.atoms() if a.op in SCALAR_FOLDS and a not in signed]:
            signed.update(folds)
            sight.add([fact for fold in folds for fact in _about(sight, fold, tactics)])
            sight.gather()
    goal, equations = sight.simplified(formula), sight.equations
    simplified = {sight.simplified(fact.formula): fact for fact in sight.facts}
    facts = []
    for kept in _relevant(goal, [each for each in simplified if each != TRUE]):
        fact = simplified[kept]
        if normal(fact.formula) != kept:
            fact = memoised.linearly(kept, [fact], equations) or fact
        facts.append(restated(normal(fact.formula), fact))
    shown = _from_facts(scope.using(Technique.ABSTRACTION), goal, facts, tactics)
    return rules.arithmetic(formula, [shown], equations, 0)


def _from_facts(scope: Scope, goal: Term, facts: list[Fact], tactics: bool) -> Fact:
    """By the solver; then with members cancelled; and with the tactics for numbers last."""
    premises = _with_laws(goal, facts)
    if fact := ask_solver(scope, goal, premises):
        return fact
    is_false = is_beyond_solver(scope, goal, premises)
    if not tactics or (is_false and not _has_laws(scope, goal, facts)):
        raise RefusedError("what is in sight does not give it")
    if (found := relation(goal)) and found.op in ("ge", "gt"):

        def signed(formula: Term) -> Fact | None:
            return ask_solver(scope, formula, _with_laws(formula, _bearing(formula, facts)))

        for chain in islice(filter(None, chains(found.f, facts, signed)), MAX_CHAINS):
            with suppress(RefusedError):
                return _by_chain(Goal(scope, *found), chain, facts)
    return abstraction.by_names(scope, goal, facts)


def _by_chain(goal: Goal, chain: list[Link], facts: list[Fact]) -> Fact:
    rest, used = normal(goal.like(chain[-1].rest)), {link.fact for link in chain}
    left = _bearing(rest, [fact for fact in facts if fact not in used])
    premises = _with_laws(rest, left)
    if (shown := ask_solver(goal.scope, rest, premises)) is None:
        if is_beyond_solver(goal.scope, rest, premises) and not _has_laws(goal.scope, rest, left):
            raise RefusedError("too little is left")
        with goal.scope.state.within(0.5):
            shown = abstraction.by_names(goal.scope, rest, left)
    for link in reversed(chain):
        shown = by_link(goal, link, shown)
    return shown


def _bearing(goal: Term, facts: list[Fact]) -> list[Fact]:
    """Without the facts about members and sums that the goal lacks."""
    own = _unknowns(goal)
    near = {f.formula: f for f in facts if own.issuperset(filter(indexed, _unknowns(f.formula)))}
    return [near[formula] for formula in _relevant(goal, list(near))]


def _opaque(goal: Term, facts: list[Fact]) -> set[Term]:
    return {atom for each in (goal, *(f.formula for f in facts)) for atom in opaque_atoms(each)}


def _has_laws(scope: Scope, goal: Term, facts: list[Fact]) -> bool:
    """Whether the tactics for numbers know more of some atom than the solver is told."""
    found = _opaque(goal, facts)
    return any(a.op not in ("function", *BINDERS) or scope.can_evaluate(a) for a in found)


def _with_laws(goal: Term, facts: list[Fact]) -> list[Fact]:
    opaque = _opaque(goal, facts)
    return [*facts, *basics(opaque), *_on_growth(sorted(opaque))]


def _about(sight: Sight, fold: Term, tactics: bool) -> Iterator[Fact]:
    """Its sign, and how it compares with those of its terms that are in sight.

    The facts about sums and the like are not used, or their signs would be asked for in turn.
    """
    scope, (_, first, last, body) = sight.scope, fold.args
    scope = scope.forgetting(fact for fact in scope.facts if has_op(fact.formula, *SCALAR_FOLDS))
    if body in scope.asked:
        return
    scope = scope.asking(body)
    has_laws = any(atom.op not in ("function", *SCALAR_FOLDS) for atom in opaque_atoms(body))
    prove = ground if tactics and has_laws else quickly
    signs = [_sign(scope, fold, options, prove) for options in _SIGNS[fold.op]]
    yield from filter(None, signs)
    if fold.op == "product" or (fold.op == "sum" and not any(signs)):
        return
    if fold.op == "sum":
        yield from _below_series(scope, fold, prove)
    symbols = {(symbol, 0) for symbol in indexed(body)}
    seen = {place.at for place in sight.seen() if place.family in symbols}
    ahead = shifts(body, fold.args[0]) or [0]
    for place in sorted({normal(sub(index, number(k))) for index in seen for k in ahead}):
        if plainly(scope, between(first, place, last)):
            values = {**parts_of(fold), J: place}
            with suppress(RefusedError):
                if fold.op == "sum":
                    yield by_terms(scope, memoised.textbook("sum-exceeds-term"), values, prove)
                else:
                    yield applied(scope, range_laws.beyond_each_term(fold.op), values)


def _below_series(scope: Scope, total: Term, prove: Method) -> Iterator[Fact]:
    """A partial sum of a convergent series with no negative term."""
    index, first, last, body = total.args
    if converges := scope.known.get(Term("converges", index, first, body)):
        i = scope.fresh("i", "integer", total)
        values = {f(index): body, M: first, R: add(last, ONE)}
        with suppress(RefusedError):
            sign = prove(scope.assuming(ge(i, first)), ge(substitute(body, {index: i})))
            always = memoised.generalise(i, memoised.discharge(ge(i, first), sign))
            yield applied(scope, series_laws.above_partial_sums(), values, converges, always)


def _sign(
    scope: Scope, fold: Term, options: Sequence[tuple[str, Term]], prove: Method
) -> Fact | None:
    """It is remembered, and so is a failure."""
    for op, mark in options:
        wanted = Term(op, fold, mark)
        key = "sign", wanted, scope.key, prove
        if fact := scope.recall(wanted):
            return fact
        if key not in scope.state.solver_answers:
            try:
                law = range_laws.keeps(fold.op, op, mark)
                return scope.remember(wanted, by_terms(scope, law, parts_of(fold), prove))
            except RefusedError:
                scope.state.solver_answers[key] = math.inf
    return None


def _relevant(goal: Term, formulas: list[Term]) -> list[Term]:
    """Those that shared unknowns link to the goal, less those that one unknown can satisfy."""
    while True:
        found = set(linked(_unknowns(goal), formulas, _unknowns))
        near = [f for f in formulas if f in found or not f.free]
        others = frozenset[Term]().union(*map(_unknowns, near)) - _unknowns(goal)
        idle = {
            x for x in others if {_pull(f, x) for f in near if x in _unknowns(f)} in ({1}, {-1})
        }
        if not idle:
            return near if near or goal.free else formulas
        formulas = [f for f in near if idle.isdisjoint(_unknowns(f))]


@lru_cache(maxsize=50_000)
def _unknowns(term: Term) -> frozenset[Term]:
    """The variables and the members. A sum or the like counts too, beside the variables in it."""
    if term.op in BINDERS:
        return frozenset([term, *variables(term)])
    if term.symbol or any(arg.shape for arg in term.args):
        return frozenset([term])
    return frozenset[Term]().union(*map(_unknowns, term.args))


@lru_cache(maxsize=50_000)
def _pull(formula: Term, x: Term) -> int:
    """1 if an inequality holds once x is large, -1 if once it is small, and 0 if in doubt."""
    found = relation(formula)
    if not found or found.op not in ("ge", "gt") or x.op in BINDERS:
        return 0
    rest, *slope = coefficients(found.f, x)
    if len(slope) != 1 or slope[0].op != "number" or x in _unknowns(rest):
        return 0
    return 1 if slope[0].value > 0 else -1


def _on_growth(opaque: Sequence[Term]) -> Iterator[Fact]:
    """What the solver is told of powers and exponentials that count steps."""
    exponents = [atom.args[0] for atom in opaque if atom.op == "exp" and atom.free]
    yield from (of(exp_log.exp_above_tangent(), each) for each in exponents)
    for base, count in (a.args for a in opaque if is_power(a) and a.args[1].sort == "integer"):
        yield at(exp_log.power_against_one(), {X: base, N: count})
        if exponents:
            yield at(exp_log.power_below_exp(), {X: base, N: count})
            near = normal(mul(count, sub(base, ONE)))
            yield from (of(exp_log.exp_increasing(), near, x) for x in exponents if x != near)
