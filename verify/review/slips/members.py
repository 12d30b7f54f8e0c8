"""The functions and sets of a model: quadratics with a diagonal Hessian, and boxes.

Most inequalities of the field are tight on a quadratic. Its curvatures are unknowns, so a class
such as `smooth` is just a range for them.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from certiform.verify.kernel.building import dual
from certiform.verify.kernel.terms import Term
from certiform.verify.review.slips.arrays import FUNCTIONS, dot
from certiform.verify.review.slips.tape import (
    MOSTLY,
    NUMBER,
    Array,
    Node,
    UnsupportedError,
    Value,
    fingerprint,
)
from certiform.verify.review.slips.valuation import Scope, Valuation

DIFFERENCE = 1e-3
"""The step of a central difference. It is exact for a quadratic, and good to 1e-6 for others."""


def _value(curvature: Array, slope: Array, level: Array, x: Array) -> Array:
    return dot(curvature * x / 2 + slope, x) + level


def _gradient(curvature: Array, slope: Array, x: Array) -> Array:
    return curvature * x + slope


def _prox(curvature: Array, slope: Array, step: Array, x: Array) -> Array:
    return (x - step * slope) / (1 + step * curvature)


def _projection(centre: Array, width: Array, x: Array) -> Array:
    return centre + np.clip(x - centre, -np.abs(width), np.abs(width))


def _depth(centre: Array, width: Array, x: Array) -> Array:
    return np.abs(width) - np.abs(x - centre)


def _slope(ahead: Array, behind: Array, axis: Array) -> Array:
    return (ahead - behind) / (2 * DIFFERENCE) * axis


def taken(
    model: Valuation, term: Term, scope: Scope, values: Sequence[Value], *step: Value
) -> Value:
    """A map at a point, where no definition gives it. `inside` is how deep the point lies."""
    f, apply, (*indices, x) = term.args[0], model.tape.apply, values
    key, shape = (f.symbol, *map(fingerprint, indices)), model.shape(f.point_shape, scope)
    if term.op in ("proj", "inside"):
        box = [model.unknown((key, part), shape) for part in ("centre", "width")]
        return apply(_projection if term.op == "proj" else _depth, *box, x)
    if f.symbol and model.is_computed(f.symbol, "value") and term.op != "value":
        if term.op != "grad":
            model.unsure.add(term.op)
            return model.unknown((key, *map(fingerprint, (x, *step))), _shape_of(x))
        return _differenced(model, Term("value", *term.args), scope, values, shape)
    curvature = model.unknown((key, "curvature"), shape, MOSTLY)
    slope = model.unknown((key, "slope"), shape)
    if term.op == "value":
        return apply(_value, curvature, slope, model.unknown((key, "level"), NUMBER), x)
    return apply(_prox if term.op == "prox" else _gradient, curvature, slope, *step, x)


def _shape_of(x: Value) -> tuple[int, ...]:
    assert isinstance(x, Node)
    return x.value.shape[:-1]


def _differenced(
    model: Valuation, value: Term, scope: Scope, values: Sequence[Value], shape: tuple[int, ...]
) -> Value:
    tape, (*indices, x), parts = model.tape, values, []
    with model.unnoticed():
        for axis in axes(shape):
            moved = (
                tape.apply(np.add, x, tape.constant(h * axis)) for h in (DIFFERENCE, -DIFFERENCE)
            )
            ends = [model.named(value, scope, [*indices, point]) for point in moved]
            parts.append(tape.apply(_slope, *ends, tape.constant(axis)))
    return tape.apply(FUNCTIONS["add"], *parts)


def axes(shape: tuple[int, ...]) -> Array:
    return np.eye(int(np.prod(shape))).reshape(-1, *shape, 1)


def membership(model: Valuation, member: Term, scope: Scope) -> Iterator[Value]:
    """What is at least 0 if a map is in a class: its curvature is in range, in some directions."""
    f, apply = member.args[0], model.tape.apply
    parameters = [model.value(x, scope) for x in member.args[1:] if x.sort != "norm"]
    indices = [model.value(index, scope) for index in f.indices]
    units = axes(model.shape(f.point_shape, scope))
    gradient = Term("grad", f, Term("zeros", *f.point_shape))
    is_diagonal = f.symbol and not model.is_computed(f.symbol, "value") and member.op != "smooth_in"
    for direction in units if is_diagonal else (*units, units.sum(0), units.sum(0) - 2 * units[0]):
        ends = [model.tape.constant(each * direction) for each in (1.0, 0.0)]
        with model.unnoticed():
            slopes = [model.selected(gradient, scope, [*indices, x]) for x in ends]
        change = apply(np.subtract, *slopes)
        if member.op == "smooth_in":
            model.unsure.add(member.op)  # In another norm, a few directions are not enough.
            allowed = apply(np.multiply, parameters[0], model.norm(ends[0], member.args[2]))
            yield apply(np.subtract, allowed, model.norm(change, dual(member.args[2])))
        else:
            curvature = apply(dot, change, model.tape.constant(direction / np.sum(direction**2)))
            low, high = _curvatures(model, member.op, parameters)
            yield apply(np.subtract, curvature, low)
            if high is not None:
                yield apply(np.subtract, high, curvature)


def _curvatures(
    model: Valuation, op: str, parameters: Sequence[Value]
) -> tuple[Value, Value | None]:
    """The least and the greatest that a class allows. A map is taken as a quadratic's gradient."""
    match op:
        case "convex" | "monotone":
            return 0.0, None
        case "strongly_convex":
            return parameters[0], None
        case "smooth" | "lipschitz":
            return model.tape.apply(np.negative, parameters[0]), parameters[0]
        case "smooth_convex" | "monotone_lipschitz":
            return 0.0, parameters[0]
        case "cocoercive":
            return 0.0, model.tape.apply(np.reciprocal, parameters[0])
        case "smooth_strongly_convex" | "quadratic":
            return parameters[0], parameters[1]
    raise UnsupportedError
