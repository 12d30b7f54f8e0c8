"""Proves conditions on the parameters from their constraints, and uses no more than it needs."""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache, partial

import z3

from certiform.verify.kernel import rules, solver
from certiform.verify.kernel.building import TRUE, ZERO, ge
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.obligations import arithmetic_query
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.smtlib import Query
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.numbers.atoms import has_op, is_power, linked, opaque_atoms
from certiform.verify.prover.numbers.rational_functions import numerator
from certiform.verify.prover.tactics.algebra.identities import equal
from certiform.verify.prover.tactics.algebra.solver import basics
from certiform.verify.review.derivation.abstraction import by_tactics, hidden, name_of
from certiform.verify.review.derivation.closing import powers
from certiform.verify.review.derivation.closing.points import (
    Point,
    is_computed,
    is_numerical,
    unknowns,
)
from certiform.verify.review.derivation.closing.rewriting import Rewriting
from certiform.verify.review.derivation.scopes import fewest, within

SOLVER_OPERATIONS = 150_000
"""In z3's own units, about 50 ms. A condition of a paper's line takes a hundredth of that."""
SOLVER_MILLISECONDS = 400
"""Arithmetic on algebraic numbers counts no operations, so there is a limit on the time too."""
KERNEL_SECONDS = 1.0
"""To repeat what z3 has just shown."""
TACTICS_SHARE = 0.6


class Parameters:
    """Facts about a few numbers, the likeliest first. Whatever z3 cannot see into is a variable."""

    def __init__(self, scope: Scope, facts: Sequence[Fact], rewriting: Rewriting) -> None:
        self._scope, self._given, self._rewriting = scope, facts, rewriting

    @cached_property
    def _facts(self) -> dict[Term, Fact]:
        facts: dict[Term, Fact] = {}
        for fact in self._given:
            if (formula := self._rewriting(fact.formula)) != TRUE and is_numerical(formula):
                facts.setdefault(formula, fact)
        return facts

    def prove(self, condition: Term) -> Fact | None:
        """By algebra alone, with the signs of exp, log and powers."""
        self._scope.state.seconds_left()
        if (goal := normal(condition)) == TRUE:
            return restated(condition)
        if goal in self._facts:
            return restated(condition, self._fact(goal))
        is_rational = goal.op == "eq" and has_op(goal, "reciprocal", "root")
        if is_rational and normal(numerator(goal.args[0])) == ZERO:
            scope = Scope(self._scope.state, lambda _, formula: self._required(formula))
            if fact := within(scope, 1, partial(equal, scope, goal.args[0], ZERO)):
                return restated(condition, fact)
        return self._solved(condition)

    def by_tactics(self, condition: Term) -> Fact | None:
        """With all the prover's tactics: from the signs of its own unknowns, and then from more."""
        goal = normal(condition)
        parts = (x for atom in opaque_atoms(goal) if is_power(atom) for x in atom.args)
        signs = [*filter(None, (self.prove(ge(x)) for x in parts))]
        near = self.about(unknowns(goal))
        own = [f for f in near if set(unknowns(f)) <= set(unknowns(goal))]
        for given in dict.fromkeys(map(tuple, (own, near))):
            against = [*given, *(normal(fact.formula) for fact in signs), normal(Term("not", goal))]
            if not Point().moved_into(against):
                facts = [*signs, *map(self._fact, _essential(goal, given))]
                run = partial(by_tactics, self._scope, goal, facts, _is_hidden)
                if fact := within(self._scope, TACTICS_SHARE, run):
                    return restated(condition, fact)
        return None

    def about(self, atoms: Sequence[Term]) -> list[Term]:
        """The constraints that a chain of shared unknowns links to some. For none, all of them."""
        found = set(linked(atoms, list(self._facts), unknowns))
        return [f for f in self._facts if f in found or not (atoms and unknowns(f))]

    def _required(self, condition: Term) -> Fact:
        if fact := self._solved(condition):
            return fact
        raise RefusedError("the constraints do not give it")

    def _solved(self, condition: Term) -> Fact | None:
        goal, values = normal(condition), dict[Term, Term]()
        near = self.about(unknowns(goal))
        given = {hidden(formula, _is_hidden, values): formula for formula in near}
        if not (found := _law(hidden(goal, _is_hidden, values), tuple(given))):
            return None
        law, used = found
        fact = memoised.instance(
            law, {x: v for x, v in values.items() if x.free <= law.formula.free}
        )
        for formula in used:
            fact = memoised.detach(fact, self._fact(given[formula]))
        return restated(condition, fact)

    def _fact(self, formula: Term) -> Fact:
        return self._rewriting.applied(self._facts[formula])


def solution(formulas: Sequence[Term]) -> Point | None:
    """A point that z3 finds. It is apt to lie on a boundary, where drawing at random does not."""
    values: dict[Term, Term] = {}
    query = Query(hidden(formula, _is_hidden, values) for formula in formulas)
    answer, engine = _nonlinear(query)
    if answer != z3.sat:
        return None
    model = engine.model()
    found = {each.name(): model[each] for each in model.decls()}
    named = (
        (x, found.get(query.atoms.get(name_of(x) if _is_hidden(x) else x))) for x in _all(formulas)
    )
    return Point({x: float(v.as_decimal(17).rstrip("?")) for x, v in named if v is not None})


def _all(formulas: Sequence[Term]) -> set[Term]:
    return {x for formula in formulas for x in unknowns(formula)}


def _is_hidden(term: Term) -> bool:
    is_power = term.op == "pow" and term.args[1].op == "number" and term.args[1].sort == "integer"
    return not (term.op in ("number", "variable", "add", "mul") or is_power or is_computed(term))


def _essential(goal: Term, given: Sequence[Term]) -> list[Term]:
    """Without the constraints that only bound an unknown which nothing else mentions."""
    lone = (f for f in given if not _all([f]) <= _all([goal, *(g for g in given if g != f)]))
    gone = next(lone, None)
    return list(given) if gone is None else _essential(goal, [f for f in given if f != gone])


@lru_cache(maxsize=20_000)
def _law(goal: Term, given: tuple[Term, ...]) -> tuple[Fact, list[Term]] | None:
    """The fewest of the `given` that imply the goal, and that implication."""
    own = [formula for formula in given if formula.free <= goal.free]
    choices = dict.fromkeys(map(tuple, (own, given)))
    if (enough := next((each for each in choices if _follows(goal, each)), None)) is None:
        return None
    used = fewest(enough, lambda fewer: _follows(goal, tuple(fewer)))
    formula = goal
    for each in reversed(used):
        formula = Term("implies", each, formula)
    try:
        return rules.arithmetic(formula, _signs(goal, *used), seconds=KERNEL_SECONDS), used
    except RefusedError:
        return None


def _signs(*formulas: Term) -> list[Fact]:
    atoms = {atom for formula in formulas for atom in opaque_atoms(formula)}
    return [*basics(atoms), *powers.related(atoms)]


@lru_cache(maxsize=20_000)
def _follows(goal: Term, given: tuple[Term, ...]) -> bool:
    query = arithmetic_query(goal, [*given, *(fact.formula for fact in _signs(goal, *given))])
    if query is None or solver.decide(query, 0) == "unsat":
        return True
    return not query.is_linear and _nonlinear(query)[0] == z3.unsat


def _nonlinear(query: Query) -> tuple[z3.CheckSatResult, z3.Solver]:
    engine = _tactic().solver()
    engine.set(ctrl_c=False, rlimit=SOLVER_OPERATIONS, timeout=SOLVER_MILLISECONDS)
    engine.from_string(query.text("real"))
    return engine.check(), engine


@cache
def _tactic() -> z3.Tactic:
    """One context serves all questions, since making it takes longer than most answers."""
    return z3.Tactic("qfnra-nlsat", z3.Context())
