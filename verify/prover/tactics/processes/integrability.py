"""Which means exist: moments pass from the parts of a term to the whole, as fast as it grows."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from certiform.verify.kernel import probability
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    conjuncts,
    eq,
    exp,
    ge,
    le,
    mul,
    variable,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import almost_surely, body_of, integrable, is_random
from certiform.verify.kernel.probability import U, X, Y, Z
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import COMMITTING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.solver import FIRST_SECONDS
from certiform.verify.prover.laws import moment_laws
from certiform.verify.prover.laws.deriving import A, B, C, M, N, algebraic, at, parts
from certiform.verify.prover.laws.expectation_laws import (
    between_integrable,
    combined,
    constant,
    granted,
    mean_of_sum,
    member,
    passed_on,
    plus,
    square,
    square_sign,
    surely,
    times,
    tower,
    use,
)
from certiform.verify.prover.laws.moment_laws import (
    ORDERS,
    TWO,
    as_integrable,
    as_moment,
    finite,
    raised,
)
from certiform.verify.prover.laws.range_laws import EXTREMES
from certiform.verify.prover.numbers.atoms import has_op, root_degree
from certiform.verify.prover.numbers.indices import shifts
from certiform.verify.prover.tactics.induction import starts, up_to
from certiform.verify.prover.tactics.processes import growth, independence, sampling
from certiform.verify.prover.tactics.processes.growth import Growth, peeled
from certiform.verify.prover.tactics.processes.hypotheses import (
    about,
    all_clauses,
    head,
    is_random_name,
)
from certiform.verify.prover.tactics.processes.recurrences import (
    of_every_member,
    recurrence_of,
    unfolded,
)

MAX_DEPTH = 60
"""How many terms a moment may pass through. It keeps the search within Python's stack."""


def by_growth(goal: Goal) -> Iterator[Move]:
    """A mean exists if the term grows no faster than the moments of its parts allow.

    Before: integrable(f(x(n))), given smooth(f, L) and x(t + 1) = x(t) - g(t)
    After: integrable(norm(x(n))^2), and by induction integrable(norm(g(m))^2)
    """
    if goal.f.op == "integrable":
        body = body_of(goal.written.args[0])
        yield Move("", partial(Moments(goal.scope).integrable, body), COMMITTING)


def over_its_range(scope: Scope, law: Fact, fold: Term, *values: tuple[Term, Term]) -> Fact:
    """A law of ranges about this sum or extreme, with its conditions proved."""
    index, first, last, body = fold.args
    there = {member(bool(body.shape), index): body, M: first, N: last, **dict(values)}
    fact = at(law, there)
    return granted(fact, *map(scope.prove, conjuncts(fact.formula.args[0])))


class Moments:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._active: set[tuple[Term, int]] = set()
        self._failed: set[tuple[Term, int]] = set()
        self._cycles = 0
        """How often a question has led back to itself. A failure for that reason is not kept."""
        self._bounds: dict[Term, tuple[Term, Fact] | None] = {}

    def integrable(self, term: Term) -> Fact:
        scope, wanted = self._scope, integrable(term)
        if not is_random(term):
            return constant(term)[0]
        for fact in (scope.recall(normal(wanted)), *about(scope, term, "integrable")):
            if fact and normal(fact.formula) == normal(wanted):
                return restated(wanted, fact)
        return scope.remember(normal(wanted), restated(wanted, self._integrable(term)))

    def _integrable(self, term: Term) -> Fact:
        if root_degree(term) == 2 and term.args[0].args[1:] == (TWO,) and term.args[0].op == "pow":
            return self.moment(term.args[0].args[0], 1)
        subject, degree = peeled(term)
        if degree.denominator == 1 and normal(raised(square(subject), int(degree))) == normal(term):
            with suppress(RefusedError):
                return self.moment(subject, int(degree))
        with suppress(RefusedError):
            if pieces := _summands(term):
                return combined([(weight, self.integrable(each)) for weight, each in pieces])[0]
            if term.op in ("sum", "matrix_sum"):
                return parts(over_its_range(self._scope, mean_of_sum(bool(term.shape)), term))[0]
        if term.op == "conditional":
            return tower(self.integrable(body_of(term.args[0])), term.args[1])[1]
        for one, other in independence.factors(self._scope, term):
            with suppress(RefusedError):
                return independence.of_independent(self._scope, one, other)[0]
        return as_integrable(term, self.moment(term, 1))

    def moment(self, term: Term, order: int) -> Fact:
        """`finite(square(term), order)`."""
        scope, wanted, key = self._scope, finite(square(term), order), (term, order)
        if not is_random(term):
            return constant(raised(square(term), order))[0]
        if fact := scope.recall(wanted):
            return fact
        scope.state.seconds_left()
        self._cycles += key in self._active or len(self._active) > MAX_DEPTH
        if key in self._active or key in self._failed or len(self._active) > MAX_DEPTH:
            raise RefusedError("no bound on its growth gives it")
        cycles = self._cycles
        self._active.add(key)
        try:
            for way in self._ways(term, order):
                with suppress(RefusedError):
                    return scope.remember(wanted, restated(wanted, way()))
        finally:
            self._active.remove(key)
        if cycles == self._cycles:
            self._failed.add(key)
        raise RefusedError("no bound on its growth gives it")

    def _ways(self, term: Term, order: int) -> Iterator["partial[Fact]"]:
        given = [(each, *peeled(body_of(each.formula.args[0]))) for each in self._given(term)]
        for fact, subject, degree in given:
            if normal(subject) == normal(term) and degree >= order and degree.denominator == 1:
                yield partial(_lowered, fact, subject, int(degree), order)
            elif order == 1 and normal(body_of(fact.formula.args[0])) == normal(term):
                yield partial(as_moment, fact)
        if order not in ORDERS:
            return
        if has_op(term, "random_integer") and term.op not in ("add", "matrix_add"):
            yield partial(sampling.moment, self._scope, term, order)
        for each in self._growths(term, [subject for _, subject, d in given if d >= order]):
            yield partial(self._grown, term, order, each)
        yield partial(self._by_kind, term, order)
        yield partial(self._if_bounded, term, order)
        if term.op not in ("add", "matrix_add") and (pieces := growth.by_constants(term)):
            expansion = plus(*(each if w == ONE else times(w, each) for w, each in pieces))
            if expansion != term:
                yield partial(self.moment, expansion, order)

    def _given(self, term: Term) -> list[Fact]:
        return about(self._scope, term, "integrable")

    def _growths(self, term: Term, wholes: list[Term]) -> Iterator[Growth]:
        """By what bounds it; by its form; and as a part of something with moments."""
        bounded = list(growth.by_hypotheses(about(self._scope, term, "almost_surely")))
        yield from (each for subject, each in bounded if normal(subject) == normal(term))
        yield from growth.by_form(self._scope, term)
        if term.op not in ("add", "mul", "matrix_add", "scale") and not recurrence_of(
            self._scope, term
        ):
            for whole in dict.fromkeys([*wholes, *(subject for subject, _ in bounded)]):
                if normal(whole) != normal(term) and (found := growth.solved(term, whole)):
                    yield found

    def _grown(self, term: Term, order: int, how: Growth) -> Fact:
        one, other, weight, proof = how
        if weight is not None:
            sources = [(each, self.moment(each, order)) for each in (one, other)]
            return moment_laws.grown(order, term, weight, sources, *proof())
        for factor, rest in (one, other), (other, one):
            if found := self.bound(factor):
                sources = [(rest, self.moment(rest, order)), (ZERO, self.moment(ZERO, order))]
                law = algebraic(le(mul(A, C), mul(B, C)), le(A, B), ge(C))
                scaled = at(law, {A: square(factor), B: found[0], C: square(rest)})
                return moment_laws.grown(order, term, found[0], sources, *proof(), found[1], scaled)
        facts = [self.moment(each, 2 * order) for each in (one, other)]
        values = {X: square(one), Y: square(other), Z: square(term)}
        signs = map(square_sign, (term, one, other))
        return use(moment_laws.product_growth(order), values, *facts, *proof(), *signs)

    def _by_kind(self, term: Term, order: int) -> Fact:
        scope = self._scope
        if is_random_name(term):
            return self._of_member(term, order)
        if term.op in ("sum", "matrix_sum", *EXTREMES):
            return over_its_range(scope, moment_laws.over_a_range(term.op, order), term)
        if term.op == "conditional" and order <= 2:
            body = body_of(term.args[0])
            if order == 1:
                return as_moment(self.integrable(term))
            values = {U if body.shape else X: body, probability.t: term.args[1]}
            law = moment_laws.conditional_jensen(bool(body.shape))
            return parts(use(law, values, self.moment(body, 2)))[0]
        if root_degree(term) == 2 and order == 2:
            size = self.moment(term.args[0], 1)
            inside = le(square(term), body_of(size.formula.args[0]))
            bounds = surely(inside, seconds=4 * FIRST_SECONDS), square_sign(term)
            return between_integrable(square(term), constant(ZERO)[0], size, *bounds)
        if root_degree(term) == 2 and order == 1:
            return _lowered(self.moment(term, 2), term, 2, 1)
        raise RefusedError("its growth is not known")

    def _of_member(self, term: Term, order: int) -> Fact:
        scope = self._scope

        def claim(each: Term) -> Term:
            return integrable(each) if order == 1 else finite(square(each), order)

        with suppress(RefusedError):
            fact = of_every_member(scope, term, claim)
            return as_moment(fact) if order == 1 else fact
        if (
            (n := term.indices[-1]).op == "variable"
            and n.sort == "integer"
            and self._is_given_later(term)
        ):
            for start in starts(scope, n):
                with suppress(RefusedError):
                    fact = up_to(scope.asking(term), claim(term), n, start)
                    return as_moment(fact) if order == 1 else fact
        if (equation := unfolded(scope, term)) is None:
            raise RefusedError("nothing says that it has the moment")
        value = body_of(equation.formula).args[1]
        if order == 1:
            return as_moment(passed_on(self.integrable(value), term, equation))
        whole = raised(square(term), order)
        same = surely(eq(raised(square(value), order), whole), rewriting=[equation])
        return passed_on(self.moment(value, order), whole, same)

    def _is_given_later(self, member: Term) -> bool:
        """Whether a hypothesis is about each next member, so that the first stands apart."""
        scope = self._scope
        own = (f.formula for f in all_clauses(scope) if member.symbol in f.formula.free)
        general = (f for f in own if f.op == "forall" and head(f).op == "integrable")
        is_asked = any(each.symbol == member.symbol for each in scope.asked)
        is_free = not is_asked and not recurrence_of(scope, member)
        return is_free and any(1 in shifts(*each.args[::-1]) for each in general)

    def _if_bounded(self, term: Term, order: int) -> Fact:
        found = self.bound(term)
        if found is None and has_op(term, "reciprocal") and term.op in ("mul", "scale"):
            guess = partial(self._scope.prove, almost_surely(le(square(term), ONE)))
            found = ONE, self._scope.briefly(guess, growth.GUESS_SECONDS)
        if found is None:
            raise RefusedError("it is not shown to be bounded")
        sources = [(each, self.moment(each, order)) for each in (ONE, ZERO)]
        return moment_laws.grown(order, term, found[0], sources, found[1])

    def bound(self, term: Term) -> tuple[Term, Fact] | None:
        """A number that is not random, and that the term's square is almost surely at most."""
        if not is_random(term):
            return square(term), restated(le(square(term), square(term)))
        if term not in self._bounds:
            self._bounds[term] = None
            self._scope.state.seconds_left()
            self._bounds[term] = self._bound(term)
        return self._bounds[term]

    def _bound(self, term: Term) -> tuple[Term, Fact] | None:
        if term.op == "exp" and (found := self.bound(term.args[0])):
            limit, law = exp(add(ONE, found[0])), moment_laws.exp_of_bounded()
            return limit, surely(
                le(square(term), limit), at(law, {A: term.args[0], B: found[0]}), found[1]
            )
        for one, other, weight, proof in self._growths(term, []):
            if (first := self.bound(one)) and (second := self.bound(other)):
                facts = [first[1], second[1], square_sign(one), square_sign(other)]
                limit = (
                    mul(weight, add(first[0], second[0])) if weight else mul(first[0], second[0])
                )
                if weight is None:
                    d = variable("d")
                    law = algebraic(le(mul(A, C), mul(B, d)), ge(A), le(A, B), ge(C), le(C, d))
                    facts.append(
                        at(law, {A: square(one), B: first[0], C: square(other), d: second[0]})
                    )
                with suppress(RefusedError):
                    return limit, surely(le(square(term), limit), *facts, *proof())
        return None


def _summands(term: Term) -> list[tuple[Term, Term]]:
    """The terms of a sum, or what a factor that is not random multiplies, with their weights."""
    if term.op in ("add", "matrix_add"):
        return [(ONE, each) for each in term.args]
    if term.op == "scale" and not is_random(term.args[0]):
        return [(term.args[0], term.args[1])]
    if term.op == "mul" and (weights := [each for each in term.args if not is_random(each)]):
        return [(mul(*weights), mul(*filter(is_random, term.args)))]
    return []


def _lowered(fact: Fact, subject: Term, degree: int, order: int) -> Fact:
    """A moment, from the integrability of a power of the subject's size."""
    body, whole = body_of(fact.formula.args[0]), raised(square(subject), degree)
    if normal(body) != normal(whole):
        fact = as_moment(fact)
        size = body_of(fact.formula.args[0])
        if normal(size) != normal(whole):
            same = surely(eq(size, whole), square_sign(subject), seconds=4 * FIRST_SECONDS)
            fact = passed_on(fact, whole, same)
    if degree == order:
        return fact
    law = moment_laws.lower_order(order, degree)
    return use(law, {X: square(subject)}, fact, square_sign(subject))
