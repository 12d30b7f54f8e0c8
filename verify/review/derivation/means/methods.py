"""The methods for a goal with chance in it."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import TRUE
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import body_of, conditional, is_random
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.laws.expectation_laws import average, minus, nothing
from certiform.verify.prover.numbers.atoms import has_op, replaced
from certiform.verify.prover.tactics.processes import linearity
from certiform.verify.prover.tactics.processes.hypotheses import MEANS, step_of, visible
from certiform.verify.review.derivation import ground, scopes
from certiform.verify.review.derivation.means import bounds, draws
from certiform.verify.review.derivation.means.opening import SUMS, Opener
from certiform.verify.review.derivation.means.typical import checked, closed, later, typical
from certiform.verify.review.derivation.premises.matching import keys
from certiform.verify.review.derivation.premises.pool import Pool

COMPARISONS = {"le": "le", "lt": "le", "ge": "ge", "gt": "ge", "eq": "eq", "matrix_eq": "matrix_eq"}
"""What each becomes when its mean is taken."""
SHARE = 0.6
"""Of the time that is left, for each way to derive a line."""
_Prove = Callable[[Scope, Term], Fact | None]
_Way = Callable[[], Fact | None]


def at_a_typical_outcome(scope: Scope, goal: Term) -> Fact | None:
    """What holds almost surely is shown at one outcome, where the premises hold too."""
    if goal.op != "almost_surely":
        return None
    inner, claim = typical(scope), body_of(goal)
    if any(has_op(fact.formula, "random_integer") for fact in inner.stated):
        opener = Opener(inner, claim)
        inner = inner.knowing(*draws.in_range(opener.conditions, opener.sight(claim)))
    return closed(inner, inner.prove(claim))


def by_laws_of_means(scope: Scope, goal: Term) -> Fact | None:
    """Opens the goal's means, and takes those of what holds at each outcome.

    Before: E_t(‖x(t) - η·g(t)‖²) <= b
    After: ‖x(t)‖² - 2η·⟨x(t), ∇f(x(t))⟩ + η²·E_t(‖g(t)‖²) <= b
    """
    if not (opener := _opener(scope, goal)):
        return None
    if fact := scopes.within(scope, SHARE, partial(_as_written, opener.scope, goal)):
        return checked(opener.scope, fact)
    return _Line(opener, goal).derived()


def through_sums(scope: Scope, goal: Term) -> Fact | None:
    """A mean goes inside a sum, or becomes one, before the methods for sums see the goal.

    Before: E(sum(c·d(t), t, 1, T)) <= b
    After: sum(c·E(d(t)), t, 1, T) <= b
    """
    if not (opener := _opener(scope, goal)):
        return None
    seen = opener.sight(goal)
    means = (x for x in visible(goal) if x.op in MEANS)
    is_drawn = any(x.op in ("random_integer", "ite") for x in seen)
    if is_drawn or any(has_op(x, *SUMS) for x in means):
        return _Line(opener, goal).by_sums()
    return None


def _opener(scope: Scope, goal: Term) -> Opener | None:
    """For a comparison with means, or with names for them."""
    if goal.op not in COMPARISONS or goal in scope.asked:
        return None
    if not any(has_op(each, *MEANS) for each in (goal, *(f.formula for f in scope.stated))):
        return None
    opener = Opener(typical(scope), goal)
    return opener if has_op(opener.unfolded(goal).term, *MEANS) else None


def _as_written(scope: Scope, goal: Term) -> Fact | None:
    """Many a line only carries its means along, and then nothing is granted of them."""
    near = Pool(scope, [goal])
    near.take_own()
    return ground.from_facts(scope, goal, near.found)


class _Line:
    """A goal with means. Each of its ways proves the goal, or its opened form."""

    def __init__(self, opener: Opener, goal: Term) -> None:
        self._goal, self._written = goal, opener.unfolded(goal).term
        extra = [
            *draws.in_range(opener.conditions, opener.sight(goal)),
            *draws.at_iterates(opener.conditions, opener.sight(goal)),
        ]
        self._opener = Opener(opener.scope.knowing(*extra), goal) if extra else opener
        self._scope = self._opener.scope
        self._opened, self._equations = self._opener.opened(goal)
        self._means = sorted(x for x in visible(self._written) if x.op in MEANS)
        self._steps = list(dict.fromkeys(_steps(self._written)))
        sides = (side for each in (goal, self._written, self._opened) for side in each.args)
        bodies = [body_of(x.args[0]) for x in self._means]
        unfolded = (self._opener.unfolded(body).term for body in bodies)
        self._terms = list(dict.fromkeys([*sides, *bodies, *unfolded]))

    def derived(self) -> Fact | None:
        quickly, fully = (partial(self._pointwise, x) for x in (ground.from_premises, Scope.prove))
        ways = [self.from_means, self._as_atoms, self._from_classes, self._stepwise, fully]
        # A random term that stands bare is often what is left of a mean, so no outcome obeys it.
        if not is_random(replaced(self._written, {x: nothing(x) for x in self._means})):
            ways.insert(2, partial(scopes.within, self._scope, SHARE, quickly))
        is_sampled = any(x.op == "random_integer" for x in self._opener.sight(self._goal))
        return self._first_of([*ways, self._from_all, *[self._by_other_methods] * is_sampled])

    def by_sums(self) -> Fact | None:
        return self._first_of([self.from_means, self._by_other_methods])

    def _first_of(self, ways: Iterable[_Way]) -> Fact | None:
        found = (scopes.within(self._scope, SHARE, partial(self._restored, way)) for way in ways)
        return next(filter(None, found), None)

    def _restored(self, way: _Way) -> Fact | None:
        if not (shown := way()):
            return None
        equations = () if shown.formula == self._goal else self._equations
        return checked(self._scope, rules.arithmetic(self._goal, [shown], equations, 0))

    def from_means(self) -> Fact | None:
        """From the premises, and from their means."""
        if normal(self._opened) == TRUE:
            return rules.arithmetic(self._opened)
        return ground.from_facts(self._scope, self._opened, self._premises)

    def _as_atoms(self) -> Fact | None:
        """Without opening the means, if the premises speak of each as it stands."""
        near = Pool(self._scope, [self._goal])
        near.take_means()
        stated = {key for fact in near.found for key in keys(fact.formula)}
        if not stated.issuperset(x for x in keys(normal(self._goal)) if has_op(x, *MEANS)):
            return None
        return ground.from_premises(self._scope, self._goal)

    def _by_other_methods(self) -> Fact | None:
        """They take an opened mean for a number."""
        return self._scope.asking(self._opened).prove(self._opened)

    def _from_classes(self) -> Fact | None:
        """From the means of the inequalities of the functions and the norms too."""
        return ground.from_facts(self._scope, self._opened, self._inequalities)

    def _from_all(self) -> Fact | None:
        return ground.from_premises(self._scope.knowing(*self._inequalities), self._opened)

    def _pointwise(self, prove: _Prove) -> Fact | None:
        """From the same claim with its outermost means left off."""
        return self._as_a_mean(lambda body: body, prove)

    def _stepwise(self) -> Fact | None:
        """From the same claim given the past, where a random weight counts as a constant."""
        bodies = (body_of(x.args[0]) for x in visible(self._opened) if x.op == "mean")
        is_weighted = any(normal(body).op == "mul" for body in bodies if not body.shape)
        if self._steps != [None] or not is_weighted or not self._opener.first_steps:
            return None
        return self._as_a_mean(
            lambda body: conditional(body, self._opener.first_steps[0]), Scope.prove
        )

    def _as_a_mean(self, instead: Callable[[Term], Term], prove: _Prove) -> Fact | None:
        claim = self._written.with_args(*(_stripped(x, instead) for x in self._written.args))
        steps = [None] if None in self._steps else self._steps
        if claim == self._written or len(steps) != 1 or claim.op in ("lt", "gt"):
            return None
        in_the_mean = claim.with_args(*(average(side, steps[0]) for side in claim.args))
        if normal(self._opener.opened(in_the_mean).term) != normal(self._opened):
            return None
        return (fact := prove(self._scope, claim)) and self._mean(fact, steps[0])

    @cached_property
    def _premises(self) -> list[Fact]:
        signs = (fact for atom in self._means for fact in bounds.signs(self._scope, atom))
        unions = bounds.unions(self._scope, self._written)
        near = Pool(self._scope, self._terms)
        near.take_own()
        near.take_means()
        return self._averaged([*near.found, *signs, *unions])

    @cached_property
    def _inequalities(self) -> list[Fact]:
        own = [fact for atom in self._means for fact in bounds.classical(self._scope, atom)]
        own += bounds.cauchy_schwarz(self._opener.conditions, self._written)
        terms = [*self._terms, *bounds.slopes(self._written)]
        more = self._averaged([*ground.pool(self._scope, terms), *own])
        return list(dict.fromkeys([*self._premises, *more]))

    def _averaged(self, facts: Iterable[Fact]) -> list[Fact]:
        found = {}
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
        sides = (average(side, step) for side in fact.formula.args)

        def prove() -> Fact:
            return linearity.mean_of(self._opener.conditions, closed(self._scope, fact), step)

        return self._opener.fact(
            later(self._scope, Term(COMPARISONS[fact.formula.op], *sides), prove)
        )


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
