"""A formula in a model, as its slacks: values that are all at least 0 just where it holds."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from certiform.verify.kernel.building import MINUS_ONE, ZERO, eq, mul, sub
from certiform.verify.kernel.classes import CLASSES
from certiform.verify.kernel.operators import SIGNS
from certiform.verify.kernel.outcomes import conditional, mean
from certiform.verify.kernel.terms import Term
from certiform.verify.review.slips import members
from certiform.verify.review.slips.arrays import FUNCTIONS, eigenvalues, least, transpose
from certiform.verify.review.slips.clauses import INDICES
from certiform.verify.review.slips.tape import (
    COLUMNS,
    ROWS,
    Array,
    Node,
    UnsupportedError,
    Value,
)
from certiform.verify.review.slips.valuation import Scope, Valuation

STRICT = 0.01
"""By how much a strict inequality must hold, so that no point is as good as on its boundary."""
ROUNDING = 1e-10
"""By how much a formula may miss, and still be taken to hold."""
OPPOSITE = {"lt": "ge", "le": "gt", "eq": "ne", "ne": "eq", "ge": "lt", "gt": "le"}


def slacks(model: Valuation, formula: Term, scope: Scope, margin: float = STRICT) -> list[Value]:
    return list(_slacks(model, formula, scope, margin))


def truth(model: Valuation, formula: Term, scope: Scope) -> Value:
    """1 at the outcomes and points where it holds, and 0 at the others."""
    return model.tape.apply(_is_met, _joined(model, slacks(model, formula, scope, 10 * ROUNDING)))


def gap(model: Valuation, formula: Term) -> Value:
    """One number a point, which is below 0 just where the formula fails at some outcome."""
    return model.tape.apply(least, gap_by_outcome(model, formula))


def gap_by_outcome(model: Valuation, formula: Term) -> Value:
    found = slacks(model, formula, {}, 0.0)
    if (formula.args[1] if formula.op == "almost_surely" else formula).op in ("psd", "pd"):
        found = found[-1:]  # The slack of its symmetry would make it seem tight everywhere.
    return _joined(model, found)


def _is_met(slack: Array) -> Array:
    return (slack >= -ROUNDING).astype(float)


def _least_entry(value: Array) -> Array:
    return np.asarray(value.min(axis=(ROWS, COLUMNS), keepdims=True))


def _joined(model: Valuation, values: list[Value]) -> Value:
    entries = [model.tape.apply(_least_entry, value) for value in values]
    return reduce(lambda a, b: model.tape.apply(np.minimum, a, b), entries) if entries else 1.0


def _against(model: Valuation, formula: Term, scope: Scope, margin: float) -> Value:
    """At least 0 just where the formula fails."""
    if formula.op in OPPOSITE:
        opposite = Term(OPPOSITE[formula.op], *formula.args)
        return _joined(model, slacks(model, opposite, scope, margin))
    joined = _joined(model, slacks(model, formula, scope, margin))
    if formula.op == "almost_surely":
        joined = model.tape.apply(least, joined)
    return model.tape.apply(np.subtract, -margin, joined)


def unless(model: Valuation, conditions: tuple[Term, ...], body: Term, scope: Scope) -> list[Value]:
    """The slacks of `body`, each of which is also met where a condition fails."""
    return list(_slacks(model, Term("implies", Term("and", *conditions), body), scope, STRICT))


def _slacks(model: Valuation, formula: Term, scope: Scope, margin: float) -> Iterator[Value]:
    op, args, apply = formula.op, formula.args, model.tape.apply
    if op in SIGNS or op == "matrix_eq":
        left, right = (model.value(arg, scope) for arg in args)
        excess = apply(np.subtract, *((left, right) if op in ("ge", "gt") else (right, left)))
        if op in ("eq", "matrix_eq"):
            yield apply(np.negative, excess)
        excess = apply(np.abs, excess) if op == "ne" else excess
        yield apply(np.subtract, excess, margin) if op in ("lt", "gt", "ne") else excess
        return
    match op:
        case "and" | "almost_surely":
            for part in args[op != "and" :]:
                yield from _slacks(model, part, scope, margin)
        case "or":
            ways = [_joined(model, slacks(model, part, scope, margin)) for part in args]
            yield apply(FUNCTIONS["max"], -1.0, *ways)
        case "not":
            yield _against(model, args[0], scope, margin)
        case "implies":
            yield from _implied(model, formula, scope, margin)
        case "forall":
            for index in INDICES[:-2]:
                yield from _slacks(model, args[1], {**scope, args[0].value: float(index)}, margin)
        case "inside":
            yield model.value(formula, scope)
        case "psd" | "pd":
            matrix = model.value(args[0], scope)
            skew = apply(np.subtract, matrix, apply(transpose, matrix))
            yield from (skew, apply(np.subtract, apply(eigenvalues, matrix), margin * (op == "pd")))
        case "known" | "independent" | "gaussian":
            for equation in _moments(model, formula):
                yield from _slacks(model, equation, scope, margin)
        case "integrable" | "differentiable" | "any_function" | "convex_set" | "has_prox":
            pass
        case _ if op in CLASSES:
            yield from members.membership(model, formula, scope)
        case _:
            raise UnsupportedError


def _implied(model: Valuation, formula: Term, scope: Scope, margin: float) -> Iterator[Value]:
    condition, body = formula.args
    escapes = []
    for part in condition.args if condition.op == "and" else (condition,):
        if isinstance(escape := _against(model, part, scope, margin), Node):
            escapes.append(escape)
        elif escape >= 0:
            return
    for slack in _slacks(model, body, scope, margin):
        yield model.tape.apply(FUNCTIONS["max"], slack, *escapes) if escapes else slack


def _moments(model: Valuation, formula: Term) -> Iterator[Term]:
    """Equations between means, which say as much as it does if a draw has two outcomes."""
    source, other, *spread = formula.args
    outcome, body = source.args
    square = Term("norm2", body) if body.shape else mul(body, body)
    if formula.op == "known":
        yield eq(body, conditional(body, other, outcome))
    elif other.op == "past":
        for each in body, square:
            yield eq(mean(each, outcome), conditional(each, other.args[0], outcome))
    elif formula.op == "independent":
        centred = [_centred(*each.args) for each in (source, other)]
        yield _uncorrelated(outcome, *centred)
    else:
        model.unsure.add(formula.op)
        yield eq(mean(body, outcome), other)
        deviation = _centred(outcome, body)
        if body.shape:
            yield eq(mean(Term("norm2", deviation), outcome), Term("trace", *spread))
        else:
            yield eq(mean(mul(deviation, deviation), outcome), *spread)


def _centred(outcome: Term, body: Term) -> Term:
    if body.shape:
        return Term("matrix_add", body, Term("scale", MINUS_ONE, mean(body, outcome)))
    return sub(body, mean(body, outcome))


def _uncorrelated(outcome: Term, left: Term, right: Term) -> Term:
    if left.shape and right.shape:
        if left.shape[1] != right.shape[1]:
            raise UnsupportedError
        product = Term("matrix_mul", left, Term("transpose", right))
    else:
        number, other = (right, left) if left.shape else (left, right)
        product = Term("scale" if other.shape else "mul", number, other)
    return eq(mean(product, outcome), Term("zeros", *product.shape) if product.shape else ZERO)
