"""Derives a goal from a list of ground facts, and assumes only those that it needs."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import FALSE, TRUE, all_of, any_of, eq, ge, le
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws.deriving import X, at, prove
from certiform.verify.prover.laws.vector_laws import U, W, norm2, vanishes
from certiform.verify.prover.numbers import words
from certiform.verify.prover.numbers.atoms import grouped, opposite, relation
from certiform.verify.review.derivation.closing.multipliers import (
    Certificate,
    Row,
    quantities,
    support,
)
from certiform.verify.review.derivation.closing.parameters import Parameters, solution
from certiform.verify.review.derivation.closing.points import Point, is_numerical, unknowns
from certiform.verify.review.derivation.closing.rewriting import (
    Rewriting,
    cancellations,
    is_rule,
    oriented,
)

MAX_CASES = 6
"""Regions of the parameters, each with its own weights. Nearly all lines need one."""
_AMOUNTS = ("trace", "value", "sum", "conditional")


class Facts:
    """The likeliest first. If they `rewrite`, their equations are used as rules."""

    def __init__(self, scope: Scope, facts: Sequence[Fact], goal: Term, rewrite: bool) -> None:
        self._scope, self._goal = scope, goal
        self._facts = [fact for fact in facts if normal(fact.formula) != TRUE]
        self._equations = [fact for fact in self._facts if rewrite and is_rule(fact.formula)]

    @property
    def has_rules(self) -> bool:
        return bool(self._equations)

    @cached_property
    def rewriting(self) -> Rewriting:
        sign = self._signs(Rewriting())
        defining = oriented(self._equations, sign)
        if not defining.rules:
            terms = [normal(self._goal)]
        else:
            terms = [*map(defining, (self._goal, *(fact.formula for fact in self._facts)))]
        cancelling = list(cancellations(terms, self._signs(defining)))
        return oriented(self._equations, sign, cancelling) if cancelling else defining

    def derived(self, more: Sequence[Fact] = ()) -> Fact | None:
        """The goal, with the help of some `more` facts."""
        goal, facts = self._goal, [*self._facts, *more]
        if (simple := self.rewriting(goal)) == TRUE:
            return self.rewriting.shown(goal)
        if same := next((f for f in facts if self.rewriting(f.formula) == simple), None):
            return self.rewriting.shown(goal, same)
        if goal.op == "matrix_eq":
            return self._same_matrices(facts)
        return self._compared(goal, facts) if is_numerical(simple) else None

    def _signs(self, rewriting: Rewriting) -> Callable[[Term], Fact | None]:
        plain = [fact for fact in self._facts if _is_plain(rewriting(fact.formula))]
        return Parameters(self._scope, plain, rewriting).prove

    def _same_matrices(self, facts: Sequence[Fact]) -> Fact | None:
        """Each coefficient of their difference is 0; or else its norm is."""
        gap = words.matrix_sub(*self._goal.args)
        zeros, rest = [], gap
        for word, coefficient in words.combination(self.rewriting(gap)).items():
            factor, vector = poly.to_term(coefficient), words.product(word, gap.shape[0])
            if not (zero := self._compared(eq(factor), facts)):
                short = self._compared(le(norm2(gap)), facts)
                return short and restated(self._goal, vanishes(gap, short))
            zeros.append(({W: rest, X: factor, U: vector}, zero))
            rest = words.matrix_sub(rest, Term("scale", factor, vector))
        fact = self.rewriting.shown(eq(rest, words.zeros(gap)))
        for values, zero in reversed(zeros):
            fact = at(_no_multiple(), values, fact, zero)
        return restated(self._goal, fact)

    def _compared(self, goal: Term, facts: Sequence[Fact]) -> Fact | None:
        if (simple := self.rewriting(goal)) == TRUE:
            return self.rewriting.shown(goal)
        search = _Search(self._scope, facts, self.rewriting, simple)
        if not (found := relation(goal)) or not search.is_linear:
            return (fact := search.covered()) and self.rewriting.shown(goal, fact)
        sides = (ge(found.f), le(found.f)) if found.op == "eq" else (goal,)
        shown = []
        for denial in map(opposite, sides):
            if not (absurd := search.covered(memoised.assume(denial))):
                return None
            shown.append(memoised.discharge(denial, absurd))
        return restated(goal, *shown)


class _Search:
    """Covers the parameters' region by cases. In each, the facts add up to what is wanted."""

    def __init__(
        self, scope: Scope, facts: Sequence[Fact], rewriting: Rewriting, goal: Term
    ) -> None:
        self._scope, self._rewriting, self._goal = scope, rewriting, goal
        usable: dict[Term, Fact] = {}
        for fact in facts:
            scope.state.seconds_left()
            if (formula := rewriting(fact.formula)) != TRUE and is_numerical(formula):
                usable.setdefault(formula, fact)
        compared = [found.f for f in (goal, *usable) if (found := relation(f))]
        bound = (
            f for f in (goal, *usable) if not (r := relation(f)) or (r.op == "ne" and f != goal)
        )
        self._linear_in = quantities(compared).difference(*map(unknowns, filter(_is_plain, bound)))
        if relation(goal) is None:
            self._linear_in.difference_update(unknowns(goal))
        self.is_linear = self._has_quantity(goal)
        plain = [fact for f, fact in usable.items() if not self._has_quantity(f)]
        self._parameters = Parameters(scope, plain, rewriting)
        linear = (fact for f, fact in usable.items() if self._has_quantity(f))
        self._rows = list(filter(None, map(self._row, linear)))

    def covered(self, denial: Fact | None = None) -> Fact | None:
        """A contradiction from the goal's denial. With none: the goal, which has no quantity."""
        rows = [row, *self._rows] if denial and (row := self._row(denial)) else self._rows
        wanted = FALSE if denial else self._goal
        cases = {} if wanted == FALSE else {wanted: memoised.assume(wanted)}
        if cases and (fact := self._parameters.prove(wanted)):
            return fact
        coefficients = (poly.to_term(c) for row in rows for c in row.form.values())
        names = sorted({x for term in (wanted, *coefficients) for x in unknowns(term)})
        constraints = self._parameters.about(() if self._goal == FALSE else names)
        for _ in range(MAX_CASES):
            self._scope.state.seconds_left()
            point: Point | None = Point()
            outside = [*constraints, *(normal(Term("not", case)) for case in cases)]
            if point and not point.moved_into(outside):
                if cover := self._cover(list(cases)):
                    return restated(wanted, cover, *map(memoised.discharge, cases, cases.values()))
                point = solution(outside)
            if not point or not rows or not (chosen := support(rows, point, bool(denial))):
                return None
            case, absurd = self._case(Certificate(chosen, point, self._linear_in, self._rewriting))
            if case == TRUE:
                return restated(wanted, absurd)
            if case in cases or not point.satisfies(normal(case)):
                return None
            cases[case] = absurd
        return None

    def _case(self, certificate: Certificate) -> tuple[Term, Fact]:
        """The conditions that the constraints do not give, and a contradiction from those."""
        proofs = {each: self._parameters.prove(each) for each in certificate.conditions}
        case = all_of(*(each for each, proof in proofs.items() if not proof))
        return case, certificate.contradiction(lambda each: proofs[each] or memoised.assume(each))

    def _cover(self, cases: Sequence[Term]) -> Fact | None:
        if len(cases) != 1:
            return self._parameters.prove(any_of(*cases))
        return self._parameters.by_tactics(cases[0])

    def _has_quantity(self, formula: Term) -> bool:
        return not self._linear_in.isdisjoint(unknowns(formula))

    def _row(self, fact: Fact) -> Row | None:
        if not (found := relation(fact.formula)) or found.op == "ne":
            return None
        return Row(fact, found.op, grouped(self._rewriting(found.f), self._linear_in.__contains__))


def _is_plain(formula: Term) -> bool:
    """Whether a normal form compares numbers, and is no long line of a proof."""
    amounts = [x for x in unknowns(formula) if x.op in _AMOUNTS]
    return is_numerical(formula) and (len(amounts) <= 1 or formula.op == "not")


@cache
def _no_multiple() -> Fact:
    given = eq(X), eq(words.matrix_sub(W, Term("scale", X, U)), words.zeros(U))
    return prove(eq(W, words.zeros(U)), *given, rewriting=[rules.assume(given[0])])
