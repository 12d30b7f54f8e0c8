"""The way in: a polynomial that is not negative where some others are not."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from certiform.verify.kernel.building import eq, ge
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover import remembered
from certiform.verify.prover.algebra import numerator
from certiform.verify.prover.formulas import variables
from certiform.verify.prover.polynomials import rings
from certiform.verify.prover.polynomials.homogeneous import homogenised
from certiform.verify.prover.polynomials.orders import by_orders
from certiform.verify.prover.polynomials.rings import is_polynomial
from certiform.verify.prover.polynomials.squares import by_squares
from certiform.verify.prover.scope import Scope, restated
from certiform.verify.prover.state import FAILURES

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
    signs = [remembered.linearly(ge(x), [f for f in facts if f.formula.op == "ge"]) for x in names]
    if len(rings.graded(rings.read(term, names))) > 1:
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
                yield remembered.algebraically(eq(top), tuple(scope.about(f)), (), SOLVER_SECONDS)
