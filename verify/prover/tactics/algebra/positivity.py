"""The way in: a polynomial that is not negative where some others are not."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from certiform.verify.kernel.building import eq, ge
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.numbers import polynomial_rings
from certiform.verify.prover.numbers.atoms import variables
from certiform.verify.prover.numbers.polynomial_rings import is_polynomial
from certiform.verify.prover.numbers.rational_functions import numerator
from certiform.verify.prover.tactics.algebra.difference_substitution import by_orders
from certiform.verify.prover.tactics.algebra.homogenisation import homogenised
from certiform.verify.prover.tactics.algebra.polynomial_squares import by_squares

SHARE = 0.8
SOLVER_SECONDS = 0.3


def prove(scope: Scope, term: Term) -> Fact:
    """term ≥ 0. Raises `RefusedError`."""
    for way in _ways(scope, term):
        with suppress(*FAILURES), scope.state.within(SHARE):
            return restated(ge(term), way())
    raise RefusedError("no certificate is found")


def _ways(scope: Scope, term: Term) -> Iterator[Callable[[], Fact]]:
    names, facts = variables(term), list(_constraints(scope, term))
    signs = [memoised.linearly(ge(x), [f for f in facts if f.formula.op == "ge"]) for x in names]
    if len(polynomial_rings.graded(polynomial_rings.read(term, names))) > 1:
        for equation in (fact for fact in facts if fact.formula.op == "eq"):
            yield partial(homogenised, scope, term, equation, prove)
    if all(signs):
        yield partial(by_orders, scope, term, list(filter(None, signs)))
    if scope.state.effort or not all(signs):
        yield partial(by_squares, scope, term, facts)


def _constraints(scope: Scope, term: Term) -> Iterator[Fact]:
    """The facts as polynomials that are 0, or at least 0. An equation loses its denominators."""
    for (op, f), fact in scope.relations(term):
        if op != "ne" and is_polynomial(f):
            yield restated(eq(f) if op == "eq" else ge(f), fact)
        elif op == "eq" and is_polynomial(top := numerator(f)):
            with suppress(RefusedError):
                yield memoised.algebraically(eq(top), tuple(scope.about(f)), (), SOLVER_SECONDS)
