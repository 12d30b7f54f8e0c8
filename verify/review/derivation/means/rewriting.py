"""Rewrites a term at the typical outcome, by the definitions of its names."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import TRUE, add, between, eq, number, sub
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.outcomes import body_of, is_random
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import apart
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.laws import vector_sum_laws
from certiform.verify.prover.laws.deriving import J, M, N, at
from certiform.verify.prover.laws.range_laws import congruent, f, g
from certiform.verify.prover.laws.vector_laws import summand
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.prover.tactics.processes import linearity
from certiform.verify.prover.tactics.processes.hypotheses import MEANS, step_of, visible
from certiform.verify.review.derivation import scopes
from certiform.verify.review.derivation.means import clauses
from certiform.verify.review.derivation.means.conditions import for_conditions
from certiform.verify.review.derivation.means.draws import Law
from certiform.verify.review.derivation.typical import closed, here, later

SUMS = "sum", "matrix_sum"


class Rewritten(NamedTuple):
    term: Term
    equations: tuple[Fact, ...] = ()
    """They turn the original into it, the innermost first."""


class Rewriter(ABC):
    """One form for a goal and for the facts about it.

    Update rules are unfolded too, back to the earliest step that the goal names.
    """

    def __init__(self, scope: Scope, goal: Term, steps: Iterable[Term] = ()) -> None:
        self.scope, self.conditions = scope, for_conditions(scope)
        own = (normal(x.args[1]) for x in visible(goal) if x.op == "conditional")
        self.steps = sorted({*own, *steps})
        self._earliest = _earliest(goal)
        # Where the goal's argument starts, for each counter.
        self.first_steps = [normal(add(k, number(c))) for k, c in self._earliest.items() if k.free]
        self._unfolded: dict[Term, Rewritten] = {}
        self._opened: dict[Term, Rewritten] = {}

    def unfolded(self, term: Term) -> Rewritten:
        """With the values of the defined names, outside its means."""
        return self._rewritten(term, self._unfolded, self._definition)

    def sight(self, term: Term) -> frozenset[Term]:
        """The subterms once it is unfolded, under its means too."""
        seen = visible(self.unfolded(term).term)
        bodies = (self.unfolded(body_of(x.args[0])).term for x in seen if x.op in MEANS)
        return seen.union(*map(visible, bodies))

    def opened(self, term: Term) -> Rewritten:
        """The same, with each mean opened."""
        return self._rewritten(term, self._opened, self._equation)

    def fact(self, fact: Fact) -> Fact:
        """A fact with its means opened."""
        formula, equations = self.opened(fact.formula)
        if not equations:
            return fact
        return later(self.scope, formula, partial(rules.arithmetic, formula, [fact], equations, 0))

    def is_settled(self, term: Term, step: Term | None) -> bool:
        return linearity.is_settled(self.conditions, term, step)

    def _rewritten(
        self, term: Term, done: dict[Term, Rewritten], rule: Callable[[Term], Fact | None]
    ) -> Rewritten:
        if term in done or term.op == "number" or term.sort in ("outcome", "source", "map"):
            return done.get(term, Rewritten(term))
        done[term] = Rewritten(term)  # So a circle of definitions ends.
        inner = [self._rewritten(arg, done, rule) for arg in term.args if term.op not in BINDERS]
        equations = tuple(dict.fromkeys(x for each in inner for x in each.equations))
        new = term.with_args(*(each.term for each in inner)) if equations else term
        if new != term:
            new, more = self._rewritten(new, done, rule)
            equations += more
        elif first := rule(term):
            value, more = self._rewritten(first.formula.args[1], done, rule)
            if normal(eq(term, value)) != TRUE:
                both = partial(rules.arithmetic, eq(term, value), [first], more, 0)
                whole = later(self.scope, eq(term, value), both) if more else first
                new, equations = value, (whole,)
        done[term] = Rewritten(new, equations)
        return done[term]

    def _termwise(
        self, total: Term, rewrite: Callable[["Rewriter", Term], Rewritten]
    ) -> Fact | None:
        """A sum equals that of its terms, each rewritten."""
        if not has_op(total, "outcome", "function", *clauses.APPLICATIONS):
            return None
        i, first, last, body = apart(total, self.scope.symbols).args
        inside = between(first, i, last)
        inner = self.scope.binding(i).assuming(inside)
        value, equations = rewrite(type(self)(inner, body, self.steps), body)
        if not equations:
            return None

        def prove() -> Fact:
            same = closed(inner, rules.arithmetic(eq(body, value), (), equations, 0))
            each = here(self.scope, scopes.generalised(i, inside, same))
            if body.shape:
                bodies = {summand(i): body, vector_sum_laws.other_summand(i): value}
                return at(vector_sum_laws.congruent(), {**bodies, M: first, J: last}, each)
            return at(congruent("sum"), {f(i): body, g(i): value, M: first, N: last}, each)

        return later(self.scope, eq(total, total.with_args(i, first, last, value)), prove)

    def _definition(self, name: Term) -> Fact | None:
        if name.op in SUMS:
            return self._termwise(name, Rewriter.unfolded)
        if not name.symbol and name.op not in clauses.APPLICATIONS:
            return None
        for fact in clauses.stating(self.scope, clauses.defined, name):
            value = fact.formula.args[1]
            if not self._unfolds(name, value):
                continue
            own, steps = _earliest(name), _earliest(value)
            back = [base for base, offset in steps.items() if offset < own.get(base, offset)]
            if any(steps[base] < self._earliest.get(base, own[base]) for base in back):
                continue
            if not (back and self.steps and all(self.is_settled(name, t) for t in self.steps)):
                return fact
        return None

    def _equation(self, term: Term) -> Fact | None:
        """One step: a name's definition, or a law whose left side is this mean."""
        if term.op in SUMS:
            return self._termwise(term, Rewriter.opened)
        if term.op not in MEANS:
            return self._definition(term)
        self.scope.state.seconds_left()
        for value, prove in self._laws(body_of(term.args[0]), step_of(term)):
            return later(self.scope, eq(term, value), prove)
        return None

    @abstractmethod
    def _laws(self, body: Term, step: Term | None) -> Iterator[Law]:
        """The value of its mean by each law that applies, and how to prove that."""

    @abstractmethod
    def _unfolds(self, name: Term, value: Term) -> bool: ...


def indices(term: Term) -> Iterable[Term]:
    for each in visible(term):
        steps = each.args[1:2] if each.op == "conditional" else each.indices if each.symbol else ()
        yield from (i for i in steps if i.sort == "integer" and not is_random(i))


def _earliest(term: Term) -> dict[Term, int]:
    """For each k of which a term has indices k + c, the least c."""
    found: dict[Term, int] = {}
    for index in indices(term):
        offset = int(expanded(index).get((), 0))
        base = normal(sub(index, number(offset)))
        found[base] = min(found.get(base, offset), offset)
    return found
