"""Derives a goal from a list of ground facts, and assumes only those that it needs."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import FALSE, TRUE, ZERO, all_of, any_of, eq, le
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import COMPARISONS
from certiform.verify.kernel.polynomial import Polynomial
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws.deriving import X, at, prove
from certiform.verify.prover.laws.vector_laws import U, W, norm2, vanishes
from certiform.verify.prover.numbers import words
from certiform.verify.prover.numbers.atoms import opaque_atoms
from certiform.verify.review.derivation.closing.multipliers import (
    Certificate,
    Linear,
    Row,
    quantities,
    support,
)
from certiform.verify.review.derivation.closing.parameters import Parameters, solution
from certiform.verify.review.derivation.closing.points import (
    Point,
    is_computed,
    is_numerical,
    unknowns,
)
from certiform.verify.review.derivation.closing.rewriting import (
    Rewriting,
    cancellations,
    comparison,
    is_rule,
    oriented,
)

MAX_CASES = 6
"""Regions of the parameters, each with its own weights. Nearly all lines need one."""
_DENIALS = {"ge": ["lt"], "gt": ["le"], "eq": ["lt", "gt"], "ne": ["eq"]}
_AMOUNTS = ("trace", "value", "sum", "conditional")


class Facts:
    """The likeliest first. If they `rewrite`, their equations are used as rules."""

    def __init__(self, scope: Scope, facts: Sequence[Fact], goal: Term, rewrite: bool) -> None:
        self._scope, self._goal = scope, goal
        self._facts = facts
        self._equations = [fact for fact in self._facts if rewrite and is_rule(fact.formula)]

    @property
    def has_rules(self) -> bool:
        return bool(self._equations)

    @cached_property
    def rewriting(self) -> Rewriting:
        sign = self._signs(Rewriting())
        defining = oriented(self._equations, sign)
        formulas = [fact.formula for fact in self._facts] if defining.rules else []
        sides = filter(None, map(defining.side, formulas))
        cancelling = list(cancellations([defining(self._goal)], sides, self._signs(defining)))
        return oriented(self._equations, sign, cancelling) if cancelling else defining

    def derived(self, more: Sequence[Fact] = ()) -> Fact | None:
        """The goal, with the help of some `more` facts."""
        goal, facts = self._goal, [*self._facts, *more]
        if goal != FALSE:  # What is granted of a denominator that is 0 would give any goal.
            grants = {x for fact in facts for x in fact.assumptions if x.op == "ne"}
            zeros = {x for x in grants if self.rewriting.side(x) == {}}
            facts = [fact for fact in facts if zeros.isdisjoint(fact.assumptions)]
        if (simple := self.rewriting(goal)) == TRUE:
            return self.rewriting.shown(goal)
        alike = (
            fact for fact in facts if not comparison(fact.formula) and fact.formula.op == goal.op
        )
        if same := next((f for f in alike if self.rewriting(f.formula) == simple), None):
            return self.rewriting.shown(goal, same)
        if goal.op == "matrix_eq":
            return self._same_matrices(facts)
        return self._compared(goal, facts) if is_numerical(simple) else None

    def _signs(self, rewriting: Rewriting) -> Callable[[Term], Fact | None]:
        plain = [fact for fact in self._facts if _is_plain(fact.formula)]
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
        if self.rewriting(goal) == TRUE:
            return self.rewriting.shown(goal)
        search = _Search(self._scope, facts, self.rewriting, goal)
        if not (found := comparison(goal)) or not search.is_linear:
            return (fact := search.covered()) and self.rewriting.shown(goal, fact)
        shown = []
        for denial in (Term(op, found.f, ZERO) for op in _DENIALS[found.op]):
            if not (absurd := search.covered(memoised.assume(denial))):
                return None
            shown.append(memoised.discharge(denial, absurd))
        return restated(goal, *shown)


class _Search:
    """Covers the parameters' region by cases. In each, the facts add up to what is wanted."""

    def __init__(
        self, scope: Scope, facts: Sequence[Fact], rewriting: Rewriting, goal: Term
    ) -> None:
        self._scope, self._rewriting, self._goal = scope, rewriting, rewriting(goal)
        sides: dict[Fact, Polynomial] = {}
        for fact in facts:
            scope.state.seconds_left()
            found = comparison(fact.formula)
            if found and found.op != "ne" and (side := rewriting.side(fact.formula)) is not None:
                sides[fact] = side
        own = rewriting.side(goal)
        others = [fact for fact in facts if fact not in sides and _is_plain(fact.formula)]
        fixed = (*(rewriting(fact.formula) for fact in others), *[self._goal] * (own is None))
        self._linear_in = quantities([own or {}, *sides.values()]).difference(*map(unknowns, fixed))
        self.is_linear = self._has_quantity(own or {})
        linear = {fact: None for fact, side in sides.items() if self._has_quantity(side)}
        plain = [fact for fact in facts if fact not in linear and (fact in sides or fact in others)]
        self._parameters = Parameters(scope, plain, rewriting)
        self._rows = list(map(self._row, linear))

    def covered(self, denial: Fact | None = None) -> Fact | None:
        """A contradiction from the goal's denial. With none: the goal, which has no quantity."""
        rows = [self._row(denial), *self._rows] if denial else self._rows
        wanted = FALSE if denial else self._goal
        cases = {} if wanted == FALSE else {wanted: memoised.assume(wanted)}
        if cases and (fact := self._parameters.prove(wanted)):
            return fact
        factors = {x for row in rows for c in row.form.values() for each in c for x, _ in each}
        names = sorted({x for term in (wanted, *factors) for x in unknowns(term)})
        constraints = self._parameters.about(() if self._goal == FALSE else names)
        for seed in range(MAX_CASES):
            self._scope.state.seconds_left()
            point: Point | None = Point(seed=seed)
            outside = [*constraints, *(normal(Term("not", case)) for case in cases)]
            if point and not point.moved_into(outside):
                cover = self._parameters.prove(region := any_of(*cases))
                point = None if cover else solution(outside)
                if not cover and not (point and _is_algebraic(region)):
                    cover = next(
                        filter(None, map(self._parameters.by_tactics, reversed(cases))), None
                    )
                if cover:
                    return restated(wanted, cover, *map(memoised.discharge, cases, cases.values()))
            if not point or not rows or not (chosen := support(rows, point, bool(denial))):
                return None
            case, absurd = self._case(Certificate(chosen, point, self._linear_in, self._rewriting))
            if case == TRUE:
                return restated(wanted, absurd)
            if point.satisfies(normal(case)):  # Or else rounding has misled the linear program.
                cases[case] = absurd
        return None

    def _case(self, certificate: Certificate) -> tuple[Term, Fact]:
        """The conditions that the constraints do not give, and a contradiction from those."""
        proofs = {each: self._parameters.prove(each) for each in certificate.conditions}
        case = all_of(*(each for each, proof in proofs.items() if not proof))
        return case, certificate.contradiction(lambda each: proofs[each] or memoised.assume(each))

    def _has_quantity(self, side: Polynomial) -> bool:
        return any(x in self._linear_in for monomial in side for x, _ in monomial)

    def _row(self, fact: Fact) -> Row:
        found, form = comparison(fact.formula), Linear()
        assert found is not None
        for monomial, c in (self._rewriting.side(fact.formula) or {}).items():
            quantity = tuple(factor for factor in monomial if factor[0] in self._linear_in)
            form.setdefault(quantity, {})[tuple(x for x in monomial if x not in quantity)] = c
        return Row(fact, found.op, form)


def _is_algebraic(formula: Term) -> bool:
    """Whether a point that z3 finds against it is a true one."""
    return not any(map(is_computed, opaque_atoms(formula)))


@lru_cache(maxsize=50_000)
def _is_plain(formula: Term) -> bool:
    """Whether it compares numbers, and is no long line of a proof."""
    if formula.op not in (*COMPARISONS, "and", "or", "not", "implies") or not is_numerical(
        normal(formula)
    ):
        return False
    return formula.op == "ne" or sum(x.op in _AMOUNTS for x in unknowns(normal(formula))) <= 1


@cache
def _no_multiple() -> Fact:
    given = eq(X), eq(words.matrix_sub(W, Term("scale", X, U)), words.zeros(U))
    return prove(eq(W, words.zeros(U)), *given, rewriting=[rules.assume(given[0])])
