"""The sums that a reader knows by heart: geometric ones, of powers, and of falling functions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from certiform.verify.kernel.building import add, ge, power, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import exp_log, sum_laws
from certiform.verify.prover.laws.deriving import M, N, R, X, Y, at
from certiform.verify.prover.numbers.atoms import all_atoms, coefficients, depends, has_op
from certiform.verify.review.derivation import ground
from certiform.verify.review.derivation.sums.shapes import is_unknown
from certiform.verify.review.derivation.sums.steps import concluded, required
from certiform.verify.review.derivation.sums.vectors import closed_inner_products

MAX_DEGREE = 3


def facts(scope: Scope, terms: Sequence[Term]) -> Iterator[Fact]:
    """The value of each standard sum among the terms, or its bounds."""
    for total in dict.fromkeys(x for term in terms for x in all_atoms(term) if x.op == "sum"):
        with suppress(RefusedError):
            yield from _about(scope, total)
        if has_op(total, "trace") and any(has_op(x.formula, "matrix_sum") for x in scope.stated):
            yield from closed_inner_products(scope, total)


def _about(scope: Scope, total: Term) -> Iterator[Fact]:
    index, first, last, body = total.args
    ends = {M: first, N: last}
    for degree in range(MAX_DEGREE + 1):
        if body == normal(power(index, degree)):
            yield concluded(scope, sum_laws.sum_of_powers(degree), ends)
    if body.op == "pow" and not depends(body.args[0], index):
        yield from _geometric(scope, total)
    elif not is_unknown(body):
        offsets = (normal(sub(x, index)) for x in body.subterms() if x.sort in ("real", "integer"))
        for offset in (x for x in offsets if not depends(x, index)):
            for name, (function, *_) in sum_laws.INTEGRANDS.items():
                if body == normal(substitute(function, {X: add(index, offset)})):
                    yield concluded(scope, sum_laws.integral_test(name), ends | {Y: offset})


def _geometric(scope: Scope, total: Term) -> Iterator[Fact]:
    index, first, last, body = total.args
    base, (offset, *slope) = body.args[0], coefficients(body.args[1], index)
    if offset.sort == "integer" and [x.value for x in slope] in ([1], [-1]):
        values = {X: base, R: offset, M: first, N: last}
        closed = concluded(scope, sum_laws.geometric(int(slope[0].value)), values)
        yield closed
        if positive := ground.evident(scope, ge(base)):
            for x in all_atoms(closed.formula.args[1]):
                if x.op == "pow" and x.args[0] == base and x.args[1].free:
                    law = at(exp_log.power_sign(), {X: base, Y: x.args[1]})
                    yield restated(ge(x), law, positive, required(scope, ge(x.args[1])))
