"""Solutions that z3 finds. Where a formula has exp or log, they are only guesses."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import z3
from flint import fmpq

from certiform.verify.kernel import solver
from certiform.verify.kernel.building import add, mul, number, power, variable
from certiform.verify.kernel.numbers import exact
from certiform.verify.kernel.smtlib import Query, Reading
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.balls import value
from certiform.verify.prover.numbers.rational_functions import roots

DIGITS = 60

Numbers = dict[str, Fraction | Term]


def models(formulas: Sequence[Term], unknowns: Sequence[Term], seconds: float) -> Iterator[Numbers]:
    query = Query(formulas)
    seconds = seconds if query.exact else seconds / 6
    readings: list[Reading] = ["real"] if query.is_real else ["full", "real"]
    for reading in readings:
        answer, engine = solver.attempt(query, reading, seconds / len(readings))
        if answer == "sat":
            model = engine.model()
            found = {each.name(): model[each] for each in model.decls()}
            values = {x: found.get(query.atoms.get(x)) for x in unknowns}
            yield {x.value[0]: _rational(each) for x, each in values.items()}
            if any(map(z3.is_algebraic_value, values.values())):
                yield {x.value[0]: _closed(each) for x, each in values.items()}


def _rational(found: z3.ExprRef) -> Fraction:
    if found is None:
        return Fraction(0)
    # Python's own int reads at most 4,300 digits.
    near = fmpq((found.approx(DIGITS) if z3.is_algebraic_value(found) else found).as_string())
    return Fraction(int(near.p), int(near.q))


def _closed(found: z3.ExprRef) -> Fraction | Term:
    """An algebraic number written with roots, where it can be."""
    near, x = _rational(found), variable("x")
    if z3.is_algebraic_value(found):
        terms = (mul(number(_rational(c)), power(x, k)) for k, c in enumerate(found.poly()))
        for root in roots(add(*terms), x):
            if abs(value(root, {}) - exact(near)) < 1e-50:
                return root
    return near
