"""Joins the facts of a proof's lines into one that assumes nothing but the statement's hypotheses.

A line's fact assumes earlier lines, givens in the paper's form, and what a paper takes for granted.
The earlier lines' own facts are put in, and the prover is asked for the rest.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from certiform.verify.kernel.building import TRUE, all_of, conjuncts
from certiform.verify.kernel.outcomes import body_of, is_random
from certiform.verify.kernel.rules import Fact, RefusedError, arithmetic
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.state import FAILURES, OutOfTimeError
from certiform.verify.prover.laws.expectation_laws import closed, here
from certiform.verify.prover.numbers.presentation import tidied
from certiform.verify.prover.tactics.processes.recurrences import unfolded
from certiform.verify.review.derivation.scopes import replacing
from certiform.verify.review.derivation.search import scope_of
from certiform.verify.review.theorems.arguments import Link
from certiform.verify.review.theorems.updates import started

MAX_SHOWN = 200
"""Characters of a formula in a message."""


class GrantError(RefusedError):
    """A line assumes what is not shown to follow from the hypotheses."""


class Joining:
    def __init__(
        self, statement: Statement, links: Sequence[Link], facts: Mapping[int, Fact], scope: Scope
    ) -> None:
        self._statement, self._domain = statement, statement.domain
        self._links, self._facts, self._scope = links, facts, scope
        self._joined: dict[int, Fact] = {}
        self._premises: dict[tuple[Term, tuple[int, ...]], Fact] = {}

    def goal(self, conditions: Sequence[Term]) -> Fact:
        """The statement's, from the first links: its conclusions, each under its conditions."""
        parts = [self._conclusion(at, each) for at, each in enumerate(conditions)]
        rules = (each.defined(self._domain) for each in self._statement.recurrences)
        parts += map(self._scope.prove, rules)
        with suppress(RefusedError):
            return restated(self._statement.goal, *parts)
        return self._scope.knowing(*parts).prove(self._statement.goal)

    def _conclusion(self, at: int, condition: Term) -> Fact:
        """It is defined and holds, with each random sequence's first value as a constant."""
        fact, scope = self._line(at), self._scope.assuming(condition)
        fact = self._started(self._settled(fact, sorted(fact.assumptions), scope), scope)
        holds, scope = self._domain.holds(fact.formula), scope.knowing(fact)
        parts = [self._proved(each, scope, at) for each in conjuncts(holds)]
        open_ones = (each for each in conjuncts(condition) if each not in self._scope.assumed)
        return memoised.discharge(all_of(*open_ones), restated(holds, *parts))

    def _started(self, fact: Fact, scope: Scope) -> Fact:
        rules = (each for each in self._statement.recurrences if is_random(each.head))
        firsts = [x for each in rules for x in each.equations[:-1]]
        goal = started(fact.formula, {x.args[0]: x.args[1] for x in map(body_of, firsts)})
        if goal == fact.formula:
            return fact
        equations = [*map(memoised.assume, firsts)]
        with suppress(RefusedError):
            there = body_of(goal) if goal.op == "almost_surely" else goal
            rewritten = arithmetic(there, [here(fact)], [*map(here, equations)], 0)
            return restated(goal, closed(rewritten, fact, *equations))
        return scope.knowing(fact).prove(goal)

    def _line(self, at: int) -> Fact:
        """It assumes no other line."""
        if at not in self._joined:
            link, fact = self._links[at], self._facts[at]
            assert link.problem
            for premise, sources in zip(link.problem.premises, link.sources, strict=True):
                parts = {premise.formula, *conjuncts(premise.formula)}
                is_used = not parts.isdisjoint(self._facts[at].assumptions)
                if sources and is_used and all(x in self._facts for x in sources):
                    key = premise.formula, sources
                    self._premises[key] = self._premises.get(key) or self._premise(*key)
                    fact = replacing(fact, self._premises[key])
            self._joined[at] = fact
        return self._joined[at]

    def _premise(self, formula: Term, sources: Sequence[int]) -> Fact:
        """For all its names and under its conditions, what some links say from end to end."""
        names, body, scope = [], formula, self._scope
        lines = [*map(self._line, sources)]
        said = {each.formula for each in lines}
        while body.op in ("forall", "every") and body not in said:
            names.append(body.args[0])
            body, scope = body.args[1], scope.binding(body.args[0])
        condition, body = body.args if body.op == "implies" and body not in said else (TRUE, body)
        fact = lines[0] if said == {body} else self._bridged(body, lines)
        bound = {each.symbol for each in names}
        about = sorted(each for each in fact.assumptions if each.free & bound)
        fact = self._settled(fact, about, scope.assuming(condition))
        fact = fact if condition == TRUE else memoised.discharge(condition, fact)
        for name in reversed(names):
            fact = memoised.generalise(name, fact)
        return fact

    def _bridged(self, goal: Term, facts: Sequence[Fact]) -> Fact:
        """What follows from these facts at once."""
        scope = scope_of([each.formula for each in facts], self._scope.state.seconds_left())
        fact = scope.prove(goal)
        for each in facts:
            fact = replacing(fact, each)
        return fact

    def _settled(self, fact: Fact, assumptions: Sequence[Term], scope: Scope) -> Fact:
        for each in (x for x in assumptions if x not in scope.assumed):
            users = (at for at, own in self._facts.items() if each in own.assumptions)
            fact = replacing(fact, self._proved(each, scope, next(users, 0)))
        return fact

    def _proved(self, formula: Term, scope: Scope, user: int) -> Fact:
        if fact := self._as_given(formula, scope) or _as_a_rule(formula, scope):
            return fact
        try:
            return scope.prove(formula)
        except (OutOfTimeError, *FAILURES) as error:
            shown = text(tidied(formula))[:MAX_SHOWN]
            raise GrantError(
                f"{self._links[user].line} takes for granted {shown}, "
                "which was not derived from the hypotheses"
            ) from error

    def _as_given(self, formula: Term, scope: Scope) -> Fact | None:
        """A hypothesis, of which the statement assumes that it is defined as well."""
        holds = self._domain.holds(formula)
        if scope.assumed.issuperset(conjuncts(holds)):
            with suppress(*FAILURES):
                return _weakened(restated(holds, *map(memoised.assume, conjuncts(holds))), formula)
        return None


def _as_a_rule(formula: Term, scope: Scope) -> Fact | None:
    """A random update rule holds almost surely at each step, as it does at all steps at once."""
    if formula.op != "forall" or formula.args[1].op != "implies":
        return None
    step, (condition, rule) = formula.args[0], formula.args[1].args
    with suppress(*FAILURES):
        inner, equation = scope.binding(step).assuming(condition), body_of(rule)
        if equation.op in ("eq", "matrix_eq") and (given := unfolded(inner, equation.args[0])):
            fact = restated(rule, closed(restated(equation, here(given)), given))
            return memoised.generalise(step, memoised.discharge(condition, fact))
    return None


def _weakened(fact: Fact, goal: Term) -> Fact:
    """From a formula that is the goal with more conjuncts at any depth."""
    if goal.op == "and":
        return restated(goal, *(_weakened(fact, each) for each in goal.args))
    with suppress(RefusedError):
        return restated(goal, fact)
    for part in (restated(x, fact) for x in conjuncts(fact.formula) if x.op == goal.op):
        with suppress(RefusedError):
            first = goal.args[0]
            match goal.op:
                case "forall" | "every":
                    inner = _weakened(memoised.specialise(part, first), goal.args[1])
                    return memoised.generalise(first, inner)
                case "implies":
                    met = restated(part.formula.args[0], memoised.assume(first))
                    inner = _weakened(memoised.detach(part, met), goal.args[1])
                    return memoised.discharge(first, inner)
                case "almost_surely":
                    return closed(_weakened(here(part), body_of(goal)), part)
    raise RefusedError("it is no part of the hypothesis")
