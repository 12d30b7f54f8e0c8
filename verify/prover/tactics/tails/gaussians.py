"""Means at a Gaussian: of polynomials by Stein's identity, and of exponentials by their formula."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel import rules
from certiform.verify.kernel.axioms import U
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    eq,
    exp,
    ge,
    mul,
    number,
    power,
    sub,
    variable,
)
from certiform.verify.kernel.calculus import differentiate
from certiform.verify.kernel.gaussians import NUMBER, VECTOR
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import body_of, is_random, mean
from certiform.verify.kernel.quadratics import degree
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import apart, fresh, substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.state import FAILURES, LimitError
from certiform.verify.prover.laws.deriving import A, B, C, algebraic, at, of, parts, scaled
from certiform.verify.prover.laws.exp_log import exp_increasing
from certiform.verify.prover.laws.expectation_laws import (
    alike,
    combined,
    constant,
    granted,
    inner,
    minus,
    nothing,
    passed_on,
    plus,
    pulled_out,
    square,
    square_sign,
    surely,
    times,
)
from certiform.verify.prover.numbers import words
from certiform.verify.prover.numbers.atoms import (
    atoms,
    by_size,
    collected,
    depends,
    has_op,
    replaced,
    root_degree,
    sqrt,
)
from certiform.verify.prover.tactics.processes.growth import peeled
from certiform.verify.prover.tactics.processes.hypotheses import (
    about,
    all_clauses,
    has_chance,
    head,
    in_sight,
    is_random_name,
    visible,
)
from certiform.verify.prover.tactics.processes.independence import of_independent
from certiform.verify.prover.tactics.tails.events import events_in, with_counts

MAX_DEGREE = 12
"""Of a polynomial whose mean is worked out. For vectors the work grows as its factorial."""


def gradient(term: Term, x: Term) -> Term:
    """Of a polynomial in a number or a matrix."""
    if not x.shape:
        return normal(differentiate(term, x))
    found = [nothing(x)]
    for atom in (each for each in atoms(term) if depends(each, x)):
        name = fresh(variable("a"), term.free)
        outer = substitute(differentiate(replaced(normal(term), {atom: name}), name), {name: atom})
        found += [times(outer, each) for each in _partners(atom, x)]
    return normal(plus(*found, nothing(x)))


def _partners(atom: Term, x: Term) -> Iterator[Term]:
    """For each x in the trace of a word: the matrix that the trace is its inner product with."""
    if atom.op != "trace":
        raise RefusedError("only traces of products are differentiated")
    word = words.word_of(atom)
    for place, letter in enumerate(word):
        if letter in (x, words.turned(x)):
            rest = words.product(word[place + 1 :] + word[:place], letter.shape[1])
            yield Term("transpose", rest) if letter == x else rest


class Gaussian:
    """The means of polynomials in the variable of one fact `gaussian(X, m, v)`."""

    def __init__(self, law: Fact, *beside: Term) -> None:
        self._law, self.drawn = law, body_of(law.formula.args[0])
        self.centre, self.spread = law.formula.args[1:]
        self._taken = law.formula.free.union(*(each.free for each in beside))
        self.x = self._new("x", self.drawn.shape)
        self._means: dict[Term, Fact] = {}
        there = at(_mgf(self.drawn), dict(zip(_names(self.drawn), self._law_parts, strict=False)))
        self.sign, self.everywhere = parts(granted(parts(there)[0], law))

    @property
    def _law_parts(self) -> tuple[Term, ...]:
        return self.drawn, self.centre, self.spread

    def _new(self, name: str, shape: tuple[Term, ...]) -> Term:
        like = Term("matrix", *shape, value=name) if shape else variable(name)
        return fresh(like, self._taken)

    def polynomial(self, body: Term) -> Term:
        """A random term as one in `x`."""
        found = normal(replaced(normal(body), {self._own: self.x}))
        most = degree(found, frozenset([self.x.symbol]), lambda _: False)
        if is_random(found) or most == math.inf:
            raise RefusedError("it is no polynomial in the Gaussian")
        if most > MAX_DEGREE:
            raise LimitError(f"a polynomial in a Gaussian may have the degree {MAX_DEGREE} at most")
        return found

    @property
    def _own(self) -> Term:
        name = self.drawn
        return name.with_args(*name.sizes, *map(normal, name.indices)) if name.symbol else name

    def exists(self, polynomial: Term) -> Fact:
        return memoised.detach(
            rules.gaussian_moment(self._law.formula, self.x, polynomial), self._law
        )

    def mean(self, polynomial: Term) -> Fact:
        """E(polynomial) = a term with no mean."""
        if polynomial.shape:
            return self._of_a_matrix(polynomial)
        units = collected(polynomial, partial(depends, x=self.x)) or {ONE: ZERO}
        opened = combined([(weight, self.exists(unit)) for unit, weight in units.items()])[1]
        own = [self._of_a_product(unit) for unit in units]
        value = add(*(mul(w, f.formula.args[1]) for w, f in zip(units.values(), own, strict=True)))
        values = [
            at(scaled("eq"), {A: f.formula.args[0], B: f.formula.args[1], C: weight}, f)
            for weight, f in zip(units.values(), own, strict=True)
        ]
        return restated(eq(self._at(polynomial), normal(value)), opened, *values)

    def _at(self, polynomial: Term) -> Term:
        return mean(substitute(polynomial, {self.x: self.drawn}))

    def _of_a_product(self, unit: Term) -> Fact:
        """By Euler's theorem a product of degree k is ⟨x, its gradient⟩/k."""
        if unit == ONE:
            return constant(ONE)[1]
        if unit not in self._means:
            x, count = self.x, degree(unit, frozenset([self.x.symbol]), lambda _: False)
            field = times(power(number(int(count)), -1), gradient(unit, x))
            law = rules.stein(self._law.formula, x, field, self._jacobian(field))
            step = memoised.detach(law, self._law)
            lower = self.mean(self.polynomial(body_of(step.formula.args[1].args[0])))
            self._means[unit] = restated(eq(self._at(unit), lower.formula.args[1]), step, lower)
        return self._means[unit]

    def _jacobian(self, field: Term) -> Term:
        if not field.shape:
            return gradient(field, self.x)
        left, right = (self._new(name, self.x.shape) for name in ("u", "w"))
        form = inner(right, gradient(normal(inner(left, field)), self.x))
        return _of_the_form(form, left, right)

    def _of_a_matrix(self, polynomial: Term) -> Fact:
        """Its inner product with any matrix D is a number. In the end D is the error itself."""
        test, own = self._new("D", polynomial.shape), self._at(polynomial)
        number = self.mean(normal(inner(test, polynomial)))
        value = gradient(number.formula.args[1], test)
        product = inner(test, body_of(own.args[0]))
        outside = parts(pulled_out(product, 0, None, self.exists(polynomial)))[1]
        error = minus(own, value)
        none = at(restated(eq(inner(test, error)), number, outside), {test: error})
        zero = granted(parts(at("norm-positive", {U: error}))[1], none)
        return restated(eq(own, value), zero)


def _of_the_form(form: Term, left: Term, right: Term) -> Term:
    """The matrix J for which a bilinear form is leftᵀ·J·right."""
    column, found = gradient(normal(form), left), []
    size = right.shape[0]
    for word, weight in words.combination(column).items():
        factor = poly.to_term(weight)
        if word[-1] == right:
            found.append(times(factor, words.product(word[:-1], size)))
        else:
            found.append(words.times(*word, Term("transpose", gradient(factor, right))))
    return normal(words.total(found, (size, size)))


def _mgf(drawn: Term) -> str:
    return "gaussian-mgf-vector" if drawn.shape else "gaussian-mgf"


def _names(drawn: Term) -> tuple[Term, ...]:
    return VECTOR if drawn.shape else NUMBER


def generating(law: Fact, term: Term, rate: Term) -> tuple[Term, Term, Term, Fact]:
    """A term's part that is linear in a Gaussian; its mean and variance; and E exp(rate·it)."""
    gaussian = Gaussian(law, term, rate)
    slope = gradient(gaussian.polynomial(term), gaussian.x)
    if depends(slope, gaussian.x):
        raise RefusedError("it is not linear in the Gaussian")
    spread = words.times(gaussian.spread, slope) if slope.shape else mul(gaussian.spread, slope)
    fact = memoised.specialise(gaussian.everywhere, times(rate, slope))
    return inner(slope, gaussian.drawn), inner(slope, gaussian.centre), inner(slope, spread), fact


def independent_parts(scope: Scope, term: Term) -> Iterator[tuple[Term, Term]]:
    """A sum as two, of which the first is about a variable that is given as independent."""
    for fact in about(scope, term, "independent"):
        if "past" not in (each.op for each in fact.formula.args):
            names = set(filter(is_random_name, in_sight(fact.formula.args[0])))
            units = collected(term, is_random).items()
            one = add(*(mul(x, w) for x, w in units if is_random(x) and names & in_sight(x)))
            if is_random(one) and is_random(other := normal(sub(term, one))):
                yield one, other


def of_an_exponential(scope: Scope, exponent: Term) -> list[Fact]:
    """For a sum of lines in independent Gaussians: its exponential is integrable, and its mean."""
    whole = exp(exponent)
    for one, other in independent_parts(scope, exponent):
        with suppress(*FAILURES):
            halves = [*of_an_exponential(scope, one), *of_an_exponential(scope, other)]
            product = of_independent(scope.knowing(*halves), exp(one), exp(other))
            return _joined(whole, one, other, product, halves[1], halves[3])
    for law in about(scope, exponent, "gaussian"):
        with suppress(*FAILURES):
            subject, _, _, fact = generating(law, exponent, ONE)
            (exists, value), rest = parts(fact), normal(sub(exponent, subject))
            product = parts(pulled_out(mul(exp(rest), exp(subject)), 0, None, exists))
            return _joined(whole, rest, subject, product, restated(eq(exp(rest), exp(rest))), value)
    raise RefusedError("it is no sum of lines in independent Gaussians")


def _joined(whole: Term, one: Term, other: Term, product: list[Fact], *values: Fact) -> list[Fact]:
    """From the mean of exp(one)·exp(other), which is the product of two values."""
    same, exponents = of("exp-of-sum", one, other), [x.formula.args[1].args[0] for x in values]
    facts = product[1], alike(mean(whole), mul(exp(one), exp(other)), same)
    wanted = eq(mean(whole), exp(add(*exponents)))
    rewriting = [each for each in values if each.formula.args[0].op == "mean"]
    value = rules.arithmetic(wanted, [*facts, of("exp-of-sum", *exponents)], rewriting, 0)
    return [passed_on(product[0], whole, same), value]


def by_stein(goal: Goal) -> Iterator[Move]:
    """Stein's identity lowers a polynomial's degree, until no mean is left.

    Before: E(X^4) = 3*v^2, given gaussian(X, 0, v)
    After: 3*v*E(X^2) = 3*v^2
    """
    scope = goal.scope
    if goal.f.op == "integrable":
        yield Move("", partial(_exists, scope, body_of(goal.written.args[0])), CLOSING)
    elif goal.f.op == "gaussian":
        yield Move("compare the generating functions", partial(_is_gaussian, goal), CLOSING)
    elif any(each.op == "mean" for each in in_sight(goal.written)):
        yield Move("work out the means at a Gaussian", partial(_evaluated, goal), CLOSING)
    laws = [each for each in all_clauses(scope) if head(each.formula).op == "gaussian"]
    is_tail = goal.is_comparison and events_in(goal.f) and has_op(goal.f, "exp", "log")
    if laws and not is_tail and has_op(goal.written, "integrable", "mean", "conditional"):
        yield Move("", partial(_from_moments, goal, laws), CLOSING)


def _exists(scope: Scope, body: Term) -> Fact:
    if body.op == "exp":
        return of_an_exponential(scope, body.args[0])[0]
    simpler, same = _without_sizes(body)
    return passed_on(_by_some_law(scope, simpler, Gaussian.exists), body, same)


def _without_sizes(body: Term) -> tuple[Term, Fact]:
    """An even power of a norm or of an absolute value is a polynomial."""
    equations = []
    for each in sorted(visible(body)):
        if each.op == "abs":
            equations.append(
                at(algebraic(eq(power(Term("abs", A), 2), power(A, 2))), {A: each.args[0]})
            )
        elif root_degree(each) == 2 and (found := peeled(normal(each)))[0].shape:
            law = algebraic(eq(power(sqrt(A), 2), A), ge(A))
            equations.append(at(law, {A: each.args[0]}, square_sign(found[0])))
    simpler = normal(body, tuple(each.formula for each in equations))
    return simpler, rules.arithmetic(eq(simpler, body), (), equations, 0)


def _by_some_law(scope: Scope, body: Term, method: Callable[[Gaussian, Term], Fact]) -> Fact:
    for law in about(scope, body, "gaussian"):
        gaussian = Gaussian(law, body)
        try:
            return method(gaussian, gaussian.polynomial(body))
        except LimitError as error:
            scope.state.limit = str(error)
        except RefusedError:
            continue
    raise RefusedError("it is no polynomial in one Gaussian")


def _value(scope: Scope, atom: Term, inner_values: list[Fact]) -> Fact:
    """With the values of the means inside it."""
    written = body_of(atom.args[0])
    body, same = _without_sizes(written)
    moved = alike(atom, body, surely(eq(written, body), same))
    body = normal(body, tuple(each.formula for each in inner_values))
    if body.op == "exp":
        value = of_an_exponential(scope, body.args[0])[1]
    else:
        value = _by_some_law(scope, body, Gaussian.mean)
    return rules.arithmetic(eq(atom, value.formula.args[1]), [moved, value], inner_values, 0)


def _evaluated(goal: Goal) -> Fact:
    scope, equations = goal.scope, list[Fact]()
    for atom in sorted((x for x in in_sight(goal.written) if x.op == "mean"), key=by_size):
        with suppress(RefusedError):
            equations.append(_value(scope, atom, equations))
    if not equations:
        raise RefusedError("no mean is of a polynomial in one Gaussian")
    gaussians = [Gaussian(law) for law in about(scope, goal.written, "gaussian")]
    simpler = normal(goal.written, tuple(each.formula for each in equations))
    inner = scope.knowing(*(each.sign for each in gaussians))
    if not has_chance(simpler):
        inner = replace(
            inner, stated=tuple(f for f in all_clauses(inner) if not has_chance(f.formula))
        )
    return rules.arithmetic(goal.written, [inner.prove(simpler)], equations, 0)


def _is_gaussian(goal: Goal) -> Fact:
    scope, (source, centre, spread) = goal.scope, goal.written.args
    drawn = body_of(source)
    values = dict(zip(_names(drawn), (drawn, centre, spread), strict=False))
    law = parts(at(_mgf(drawn), values))[1]
    sign, everywhere = law.formula.args[0].args
    rate, (_, equation) = (each := apart(everywhere, scope.symbols)).args[0], each.args[1].args
    exists, value = of_an_exponential(scope, inner(rate, drawn))
    signs = (Gaussian(each).sign for each in about(scope, drawn, "gaussian"))
    inside = scope.knowing(*signs)
    exponents = value.formula.args[1].args[0], equation.args[1].args[0]
    same = inside.binding(rate).prove(eq(*exponents)), of(exp_increasing(), *exponents)
    shown = restated(each.args[1], exists, value, *same)
    return granted(law, inside.prove(sign), memoised.generalise(rate, shown))


def _from_moments(goal: Goal, laws: list[Fact]) -> Fact:
    """With each Gaussian hypothesis traded for its first moments, which other tactics can use."""
    others = [each for each in all_clauses(goal.scope) if each not in laws]
    traded = [with_counts(goal.scope, fact) for law in laws for fact in _moments(law)]
    return replace(goal.scope, stated=(*others, *traded)).prove(goal.written)


def _moments(law: Fact) -> list[Fact]:
    formula = law.formula
    if formula.op == "forall":
        index = apart(formula, frozenset().union(*(x.free for x in law.assumptions))).args[0]
        return [memoised.generalise(index, x) for x in _moments(memoised.specialise(law, index))]
    if formula.op == "implies":
        inside = _moments(memoised.detach(law, memoised.assume(formula.args[0])))
        return [memoised.discharge(formula.args[0], each) for each in inside]
    gaussian = Gaussian(law)
    x = gaussian.x
    exist = [gaussian.exists(each) for each in (x, square(x), power(square(x), 2))]
    return [gaussian.sign, *exist, gaussian.mean(x), gaussian.mean(square(x))]
