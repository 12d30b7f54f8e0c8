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
from certiform.verify.prover.laws.range_laws import SCALAR_FOLDS
from certiform.verify.prover.numbers.atoms import has_op, replaced
from certiform.verify.prover.tactics.processes import linearity
from certiform.verify.prover.tactics.processes.hypotheses import MEANS, step_of, visible
from certiform.verify.review.derivation import ground, scopes
from certiform.verify.review.derivation.means import bounds, draws
from certiform.verify.review.derivation.means.opening import SUMS, Opener
from certiform.verify.review.derivation.means.typical import checked, closed, later, typical
from certiform.verify.review.derivation.premises.pool import Pool

COMPARISONS = {"le": "le", "lt": "le", "ge": "ge", "gt": "ge", "eq": "eq", "matrix_eq": "matrix_eq"}
"""What each becomes when its mean is taken."""
QUICK_SHARE, SLOW_SHARE = 0.6, 0.6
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
    if fact := scopes.within(scope, QUICK_SHARE, partial(_as_written, opener.scope, goal)):
        return checked(opener.scope, fact)
    line = _Line(opener, goal)
    fact = line.first_of([line.from_means, line.with_sums_outside], QUICK_SHARE)
    return fact or (None if is_over_ranges(goal) else line.by_inequalities())


def after_the_ranges(scope: Scope, goal: Term) -> Fact | None:
    """The slower ways, for a goal that the methods for sums were likelier to derive."""
    opener = _opener(scope, goal) if is_over_ranges(goal) else None
    return opener and _Line(opener, goal).by_inequalities()


def is_over_ranges(goal: Term) -> bool:
    """Whether it has a sum, a product, an extreme or a power to the number of steps."""
    return has_op(goal, *SCALAR_FOLDS, "power")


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
    """A goal with means. Each of its ways proves the goal's opened form."""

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
        self._terms = list(dict.fromkeys([*sides, *(body_of(x.args[0]) for x in self._means)]))

    def first_of(self, ways: Iterable[_Way], share: float) -> Fact | None:
        def restored(way: _Way) -> Fact | None:
            if not (shown := way()):
                return None
            return checked(self._scope, rules.arithmetic(self._goal, [shown], self._equations, 0))

        found = (scopes.within(self._scope, share, partial(restored, way)) for way in ways)
        return next(filter(None, found), None)

    def by_inequalities(self) -> Fact | None:
        ways = [self._from_classes, self._stepwise, self._from_all, self._sampled]
        is_bare = is_random(replaced(self._written, {x: nothing(x) for x in self._means}))
        ways.insert(2 if is_bare else 0, self._pointwise)  # What stands bare was often averaged.
        return self.first_of(ways, SLOW_SHARE)

    def from_means(self) -> Fact | None:
        """From the premises, and from their means."""
        if normal(self._opened) == TRUE:
            return rules.arithmetic(self._opened)
        return ground.from_facts(self._scope, self._opened, self._premises)

    def with_sums_outside(self) -> Fact | None:
        """By the methods for sums, which take a mean for a number."""
        if not any(has_op(x, *SUMS) for x in self._means):
            return None
        return self._scope.asking(self._opened).prove(self._opened)

    def _sampled(self) -> Fact | None:
        """The same, where the sums come from a sampled index."""
        if not any(x.op == "random_integer" for x in self._opener.sight(self._goal)):
            return None
        return self._scope.asking(self._opened).prove(self._opened)

    def _from_classes(self) -> Fact | None:
        """From the means of the inequalities of the functions and the norms too."""
        return ground.from_facts(self._scope, self._opened, self._inequalities)

    def _from_all(self) -> Fact | None:
        return ground.from_premises(self._scope.knowing(*self._inequalities), self._opened)

    def _pointwise(self) -> Fact | None:
        """From the same claim with its outermost means left off."""
        return self._as_a_mean(lambda body: body)

    def _stepwise(self) -> Fact | None:
        """From the same claim given the past, where a random weight counts as a constant."""
        bodies = (body_of(x.args[0]) for x in visible(self._opened) if x.op == "mean")
        is_weighted = any(normal(body).op == "mul" for body in bodies if not body.shape)
        if self._steps != [None] or not is_weighted or not self._opener.first_steps:
            return None
        return self._as_a_mean(lambda body: conditional(body, self._opener.first_steps[0]))

    def _as_a_mean(self, instead: Callable[[Term], Term]) -> Fact | None:
        claim = self._written.with_args(*(_stripped(x, instead) for x in self._written.args))
        steps = [None] if None in self._steps else self._steps
        if claim == self._written or len(steps) != 1 or claim.op in ("lt", "gt"):
            return None
        fact = self._mean(later(self._scope, claim, partial(self._scope.prove, claim)), steps[0])
        return fact if normal(fact.formula) == normal(self._opened) else None

    @cached_property
    def _premises(self) -> list[Fact]:
        signs = (fact for atom in self._means for fact in bounds.signs(self._scope, atom))
        unions = bounds.unions(self._scope, self._written)
        return self._averaged([*ground.instances(self._scope, self._terms), *signs, *unions])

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
        if fact.formula.op not in COMPARISONS:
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
