"""What independence says of means: a product's splits, and the past changes nothing."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import conjuncts
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import (
    OUTCOME,
    body_of,
    integrable,
    is_random,
    past,
    source,
)
from certiform.verify.kernel.probability import DRAWN, U, V, X, Y
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import COMMITTING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.laws.deriving import at, parts
from certiform.verify.prover.laws.expectation_laws import granted
from certiform.verify.prover.laws.sampling_laws import independent_product
from certiform.verify.prover.numbers.atoms import atoms, grouped
from certiform.verify.prover.tactics.processes.hypotheses import about, in_sight


def of_functions(goal: Goal) -> Iterator[Move]:
    """Functions of independent variables are independent.

    Before: independent(X^2, exp(Y))
    After: independent(X, Y)
    """
    if goal.f.op == "independent":
        yield Move("", partial(_independent, goal.scope, *goal.written.args), COMMITTING)


def _independent(scope: Scope, *sources: Term) -> Fact:
    wanted = Term("independent", *sources)
    for fact in about(scope, wanted, "independent"):
        for pair in fact.formula.args, fact.formula.args[::-1]:
            with suppress(*FAILURES):
                half = _passed(fact, sources[0], *pair)
                return restated(wanted, _passed(half, sources[1], pair[1], sources[0]))
    raise RefusedError("they are not functions of variables that are given as independent")


def _passed(fact: Fact, whole: Term, part: Term, other: Term) -> Fact:
    """From a part's independence of another source, that of a function of it."""
    if normal(whole) == normal(part):
        return fact
    if "past" in (whole.op, part.op):
        raise RefusedError("the past is no function of a variable")
    own = normal(body_of(part))
    pieces = [each for each in body_of(whole).subterms() if each.sort == own.sort]
    written = next((each for each in pieces if normal(each) == own), body_of(part))
    return granted(rules.composed(Term("independent", whole, other), [written]), fact)


def unconditioned(scope: Scope, body: Term, step: Term) -> Fact:
    """Almost surely E_t(X) = E(X), where X is independent of the past."""
    free = _independent(scope, source(body), past(step))
    frozen = rules.freeze(substitute(body, {OUTCOME: DRAWN}), free.formula)
    return parts(granted(parts(granted(frozen, free))[1], scope.prove(integrable(body))))[-1]


def of_independent(scope: Scope, one: Term, other: Term) -> list[Fact]:
    """Their inner product is integrable, and its mean is the inner product of their means."""
    free = _independent(scope, source(one), source(other))
    law = at(
        independent_product(bool(one.shape)),
        {U: one, V: other} if one.shape else {X: one, Y: other},
    )
    return parts(granted(law, free, *map(scope.prove, conjuncts(law.formula.args[0])[1:])))


def factors(scope: Scope, product: Term) -> Iterator[tuple[Term, Term]]:
    """A product of atoms as one of two factors, of which the first may be independent."""
    if product.shape or not (given := about(scope, product, "independent")):
        return
    for names in (in_sight(each.formula.args[0]) for each in given):
        groups = grouped(product, {x for x in atoms(product) if names & in_sight(x)}.__contains__)
        for own, rest in groups.items() if len(groups) == 1 else ():
            if own and is_random(other := poly.to_term(rest)):
                yield poly.to_term({own: Fraction(1)}), other
