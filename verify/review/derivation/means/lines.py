"""The ways to derive a comparison with means."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cached_property, partial

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import TRUE, ZERO, eq, ge, mul, number, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import body_of, conditional, is_random
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws.deriving import at
from certiform.verify.prover.laws.expectation_laws import alike, average, minus, nothing
from certiform.verify.prover.laws.vector_laws import U, W, norm2, substituting
from certiform.verify.prover.numbers.atoms import coefficients, has_op, replaced, written_gap
from certiform.verify.prover.tactics.processes import linearity
from certiform.verify.prover.tactics.processes.hypotheses import MEANS, step_of, visible
from certiform.verify.review.derivation import ground
from certiform.verify.review.derivation.means import bounds, events
from certiform.verify.review.derivation.means.rewriting import SUMS, Rewriter
from certiform.verify.review.derivation.premises.matching import keys
from certiform.verify.review.derivation.premises.pool import Pool
from certiform.verify.review.derivation.typical import checked, closed, here, later

COMPARISONS = {"le": "le", "lt": "le", "ge": "ge", "gt": "ge", "eq": "eq", "matrix_eq": "matrix_eq"}
"""What each becomes when its mean is taken."""
_Prove = Callable[[Scope, Term], Fact | None]


class Line:
    """A goal, with its means opened by a rewriter. Each public method is one way to derive it."""

    def __init__(self, opener: Rewriter, goal: Term) -> None:
        self._opener, self._scope = opener, opener.scope
        self._goal, self._written = goal, opener.unfolded(goal).term
        self._opened, self._equations = opener.opened(goal)
        self._means = sorted(x for x in visible(self._written) if x.op in MEANS)
        self._steps = list(dict.fromkeys(_steps(self._written)))
        sides = (side for each in (goal, self._written, self._opened) for side in each.args)
        bodies = [body_of(x.args[0]) for x in self._means]
        unfolded = (self._opener.unfolded(body).term for body in bodies)
        self._terms = list(dict.fromkeys([*sides, *bodies, *unfolded]))

    @property
    def is_bare(self) -> bool:
        """Whether something random stands outside its means."""
        return is_random(replaced(self._written, {x: nothing(x) for x in self._means}))

    def from_means(self) -> Fact | None:
        """From what the premises say of its own terms, and from the means of that."""
        if normal(self._opened) == TRUE:
            return self._restored(rules.arithmetic(self._opened))
        return self._restored(ground.from_facts(self._scope, self._opened, self._premises))

    def as_numbers(self) -> Fact | None:
        """With all else that the premises say, if those near at hand bound each of its means."""
        given = self._averaged(fact for fact in self._near if has_op(fact.formula, *MEANS))
        stated = {key for fact in given for key in keys(fact.formula)}
        if not stated.issuperset(x for x in keys(normal(self._opened)) if has_op(x, *MEANS)):
            return None
        return self._restored(
            ground.from_premises(self._scope.knowing(*self._premises), self._opened)
        )

    def by_transitivity(self) -> Fact | None:
        """From the nearest bound on one of its means, by proving what is left without that mean.

        Before: E(f(x(t + 1))) <= b, given E(f(x(t + 1))) <= a
        After: a <= b
        """
        if not (gap := written_gap(self._opened)):
            return None
        for atom in (x for x in sorted(visible(gap)) if x.op in MEANS and not x.shape):
            for fact in self._averaged(self._near) if (own := _slope(gap, atom)) else ():
                bound = written_gap(fact.formula)
                if bound and own * (slope := _slope(bound, atom)) > 0:
                    rest = sub(gap, mul(number(own / slope), bound))
                    same = {x: ZERO for x in visible(rest) if normal(x) == normal(atom)}
                    shown = self._scope.prove(ge(replaced(rest, same)))
                    return self._restored(restated(self._opened, fact, shown))
        return None

    def by_congruence(self) -> Fact | None:
        """Two squares have one mean if their vectors are equal, however their sums are grouped."""
        bodies = [body_of(side.args[0]) for side in self._goal.args if side.op in MEANS]
        if self._goal.op != "eq" or [each.op for each in bodies] != ["norm2", "norm2"]:
            return None
        vectors = {U: bodies[0].args[0], W: bodies[1].args[0]}
        law = substituting(eq(U, W), eq(norm2(U), norm2(W)))
        same = closed(self._scope, at(law, vectors, self._scope.prove(eq(*vectors.values()))))
        moved = here(self._scope, alike(self._goal.args[0], bodies[1], same))
        return checked(self._scope, restated(self._goal, moved))

    def from_classes(self) -> Fact | None:
        """From the means of the inequalities of the functions and the norms too."""
        return self._restored(ground.from_facts(self._scope, self._opened, self._inequalities))

    def from_all(self) -> Fact | None:
        """The same, with those inequalities at the means themselves."""
        inner = self._scope.knowing(*self._inequalities)
        return self._restored(ground.from_premises(inner, self._opened))

    def by_other_methods(self) -> Fact | None:
        """They take an opened mean for a number."""
        if normal(self._opened) == normal(self._goal):
            return None
        return self._restored(self._scope.asking(self._opened).prove(self._opened))

    def pointwise(self, prove: _Prove) -> Fact | None:
        """From the same claim with its outermost means left off."""
        return self._as_a_mean(lambda body: body, prove)

    def stepwise(self) -> Fact | None:
        """From the same claim given the past, where a random weight counts as a constant."""
        bodies = (body_of(x.args[0]) for x in visible(self._opened) if x.op == "mean")
        is_weighted = any(normal(body).op == "mul" for body in bodies if not body.shape)
        if self._steps != [None] or not is_weighted or not self._opener.first_steps:
            return None
        return self._as_a_mean(partial(conditional, step=self._opener.first_steps[0]), Scope.prove)

    def _as_a_mean(self, instead: Callable[[Term], Term], prove: _Prove) -> Fact | None:
        claim = self._written.with_args(*(_stripped(x, instead) for x in self._written.args))
        steps = [None] if None in self._steps else self._steps
        if claim == self._written or len(steps) != 1 or claim.op in ("lt", "gt"):
            return None
        in_the_mean = claim.with_args(*(average(side, steps[0]) for side in claim.args))
        if normal(self._opener.opened(in_the_mean).term) != normal(self._opened):
            return None
        return self._restored((fact := prove(self._scope, claim)) and self._mean(fact, steps[0]))

    def _restored(self, shown: Fact | None) -> Fact | None:
        """The goal, from its opened form."""
        fact = shown and rules.arithmetic(self._goal, [shown], self._equations, 0)
        return fact and checked(self._scope, fact)

    @cached_property
    def _near(self) -> list[Fact]:
        near = Pool(self._scope, self._terms, ground.evident)
        near.take_own()
        near.take_means()
        return near.found

    @cached_property
    def _premises(self) -> list[Fact]:
        signs = (fact for atom in self._means for fact in bounds.signs(self._scope, atom))
        return self._averaged([*self._near, *signs, *events.unions(self._scope, self._written)])

    @cached_property
    def _inequalities(self) -> list[Fact]:
        own = [fact for atom in self._means for fact in bounds.classical(self._scope, atom)]
        own += bounds.cauchy_schwarz(self._opener.conditions, self._written)
        terms = [*self._terms, *bounds.slopes(self._written)]
        more = self._averaged([*ground.pool(self._scope, terms), *own])
        return list(dict.fromkeys([*self._premises, *more]))

    def _averaged(self, facts: Iterable[Fact]) -> list[Fact]:
        found: dict[Term, Fact] = {}
        for fact in facts:
            for each in self._consequences(fact):
                found.setdefault(normal(each.formula), each)
        return [fact for formula, fact in found.items() if formula != TRUE]

    def _consequences(self, fact: Fact) -> Iterator[Fact]:
        is_beside = has_op(fact.formula, *SUMS) and not has_op(self._opened, *SUMS)
        if fact.formula.op not in COMPARISONS or is_beside:
            return
        opened = self._opener.fact(fact)
        if normal(opened.formula) == TRUE:
            return
        gap = minus(*opened.formula.args)
        settled = [step for step in self._steps if self._opener.is_settled(gap, step)]
        if settled:
            yield opened
        yield from (self._mean(opened, step) for step in self._steps if step not in settled)

    def _mean(self, fact: Fact, step: Term | None) -> Fact:
        """Of both sides of a comparison at the typical outcome, opened."""
        formula = Term(COMPARISONS[fact.formula.op], *(average(x, step) for x in fact.formula.args))

        def prove() -> Fact:
            return linearity.mean_of(self._opener.conditions, closed(self._scope, fact), step)

        return self._opener.fact(later(self._scope, formula, prove))


def _slope(term: Term, atom: Term) -> Fraction:
    """The atom's factor, if that is a number; and else 0."""
    _, *factors = coefficients(term, normal(atom))
    return Fraction(factors[0].value if [x.op for x in factors] == ["number"] else 0)


def _steps(term: Term) -> Iterator[Term | None]:
    """Of the outermost means. A plain mean has none."""
    if term.op in MEANS:
        yield step_of(term)
        return
    for step in (step for arg in term.args for step in _steps(arg)):
        if step is None or step.free <= term.free:
            yield step


def _stripped(term: Term, instead: Callable[[Term], Term]) -> Term:
    """With something else for each mean on which it depends linearly, given that mean's body."""
    if term.op in MEANS:
        return instead(body_of(term.args[0]))
    is_product = term.op in ("mul", "scale", "dot", "matrix_mul")
    is_linear = is_product and sum(has_op(arg, *MEANS) for arg in term.args) == 1
    if is_linear or term.op in ("add", "matrix_add", *SUMS, "transpose"):
        return term.with_args(*(_stripped(arg, instead) for arg in term.args))
    return term
