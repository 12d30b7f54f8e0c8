"""The functions, maps and sets that a point can give, and what is certain of them.

A point holds one with exact entries; `Evaluator` asks a copy that holds their numbers.
A vector is a matrix of one column, such as ((1,), (2,)). So is a matrix at which a map is taken:
its rows come one after another.

A witness that gives a function or a map at only a few points also rests on an interpolation
theorem: data that satisfy the class's inequality in pairs belong to some member. It is Taylor,
Hendrickx and Glineur's for functions, Kirszbraun's for `lipschitz` and `cocoercive`, and Debrunner
and Flor's for `monotone`. These have no test. The inequalities of `quadratic` and
`monotone_lipschitz` are not enough, so their witnesses are affine maps. Interpolation holds only in
Euclid's norm, so a witness of `smooth(L, N)` is a quadratic whose Hessian is small enough. Such
data say nothing of a `for all` over vectors. For that a witness is a quadratic, which the kernel
evaluates by completing squares, or a formula on a line. A formula is of a class if it is proved to
satisfy the class's inequality between any two points, or at every second derivative.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any

from certiform.verify.kernel import matrices, numbers, spectra
from certiform.verify.kernel.building import ONE, ZERO
from certiform.verify.kernel.classes import CLASSES, DIFFERENTIABLE, step
from certiform.verify.kernel.formulas import Formula
from certiform.verify.kernel.matrices import Matrix, dot, is_matrix, plus, times, transpose
from certiform.verify.kernel.numbers import Number, UndefinedError, UnknownError, exact
from certiform.verify.kernel.terms import Term

MAX_POINTS = 100
Value = Callable[[Term, dict[Any, Number]], Number]
"""Evaluates a term, given the values of its variables by symbol."""


@dataclass(frozen=True)
class Samples:
    """Some member of a class that takes these values: one exists, by its interpolation theorem.

    A row is a point, the gradient or image there, and the function's value, which a map ignores.
    Of rows with one point, the first gives `grad`; the others are subgradients for `prox`.
    """

    kind: str
    parameters: Sequence[Any]
    rows: Sequence[Any]

    def check(self, size: int, value: Value) -> None:
        _require(self.kind in CLASSES and CLASSES[self.kind].interpolates)
        _require(len(self.rows) <= MAX_POINTS and all(len(row) == 3 for row in self.rows))
        for x, g, f in self.rows:
            _require(is_matrix(x, size, 1) and is_matrix(g, size, 1) and _is_number(f))
        forms = _weights(self.kind, self.parameters, value)
        for (u, at_u, f_u), (v, at_v, f_v) in permutations(self.rows, 2):
            dx, dg = plus(u, -1, v), plus(at_u, -1, at_v)
            amounts = f_u - f_v - dot(at_v, dx), dot(dx, dx), dot(dx, dg), dot(dg, dg)
            _require(all(-1 not in numbers.signs(dot((form,), (amounts,))) for form in forms))

    def ask(self, op: str, arguments: Sequence[Any], value: Value) -> Any:
        kind = CLASSES[self.kind]
        if op == self.kind:
            return _require(_same((tuple(arguments),), (tuple(self.parameters),)))
        if op in ("differentiable", "any_function"):
            return _require(op == "any_function" or self.kind in DIFFERENTIABLE)
        if op == kind.field or (op, kind.field) == ("value", "grad"):
            _, g, f = _first(row for row in self.rows if _same(row[0], arguments[0]))
            return f if op == "value" else g
        _require(kind.field == "grad" and op in ("has_prox", "prox"))
        length = arguments[0]
        if numbers.sign(length) <= 0:
            return _without_prox(op)
        scope = {**_scope(self.kind, self.parameters), step.symbol: length}
        _require(_holds(kind.short_step, scope, value))
        if op == "has_prox":
            return True
        return _first(x for x, g, _ in self.rows if _same(plus(x, length, g), arguments[1]))


@dataclass(frozen=True)
class Affine:
    """The map x ↦ Hx + b and, if H is symmetric, the function xᵀHx/2 + bᵀx."""

    matrix: Any
    offset: Any

    def check(self, size: int, value: Value) -> None:
        _require(is_matrix(self.matrix, size, size) and is_matrix(self.offset, size, 1))

    def ask(self, op: str, arguments: Sequence[Any], value: Value) -> Any:
        H, b, identity = self.matrix, self.offset, matrices.identity(len(self.matrix))
        if op != "image" and not (op in CLASSES and CLASSES[op].field == "image"):
            _require(_same(H, transpose(H)))
        if op in ("image", "grad"):
            return plus(times(H, arguments[0]), 1, b)
        if op == "value":
            return dot(arguments[0], times(H, arguments[0])) / 2 + dot(b, arguments[0])
        if op == "smooth_in":
            return _require(spectra.is_smooth(H, *arguments))
        if op in ("has_prox", "prox"):
            curvature = plus(identity, length := arguments[0], H)
            if numbers.sign(length) <= 0 or not matrices.is_psd(curvature, strictly=True):
                return _without_prox(op)
            if op == "has_prox":
                return True
            return times(matrices.inverse(curvature), plus(arguments[1], -length, b))
        _require(op in CLASSES and (op != "quadratic" or not numbers.sign(dot(b, b))))
        # Each form is a quadratic form in Δx.
        twice, square = plus(H, 1, transpose(H)), times(transpose(H), H)
        for gap, xx, xg, gg in _weights(op, arguments, value):
            form = plus(plus(matrices.scaled(xx, identity), gap / 4 + xg / 2, twice), gg, square)
            _require(matrices.is_psd(form))
        return True


@dataclass(frozen=True)
class Hull:
    """The convex hull of some points. A projection is known only if it is one of them."""

    points: Sequence[Any]

    def check(self, size: int, value: Value) -> None:
        _require(0 < len(self.points) <= MAX_POINTS)
        _require(all(is_matrix(point, size, 1) for point in self.points))

    def ask(self, op: str, arguments: Sequence[Any], value: Value) -> Any:
        if op == "convex_set":
            return True
        _require(op in ("proj", "inside"))
        [x] = arguments

        def is_nearest(p: Matrix) -> bool:
            angles = (dot(plus(x, -1, p), plus(q, -1, p)) for q in self.points)
            return all(1 not in numbers.signs(angle) for angle in angles)

        nearest = _first(filter(is_nearest, self.points))
        return nearest if op == "proj" else _same(nearest, x)


Member = Samples | Affine | Hull | Formula


def _require(condition: object) -> bool:
    if not condition:
        raise UnknownError("this is not known of the function, map or set that the point gives")
    return True


def _first(found: Any) -> Any:
    first = next(iter(found), None)
    _require(first is not None)
    return first


def _without_prox(op: str) -> bool:
    if op == "prox":
        raise UndefinedError("a prox whose step is not positive, or is too long")
    return False


def _is_number(value: object) -> bool:
    return isinstance(value, Number)


def _same(one: Matrix, other: Matrix) -> bool:
    """Raises `UnknownError` where balls cannot tell."""
    differences = [entry for row in plus(one, -1, other) for entry in row]
    if any(0 not in numbers.signs(entry) for entry in differences):
        return False
    return not any(map(numbers.sign, differences))


def _scope(op: str, parameters: Sequence[Number]) -> dict[Any, Number]:
    names = CLASSES[op].parameters
    _require(len(parameters) == len(names) and all(map(_is_number, parameters)))
    return {name.symbol: each for name, each in zip(names, parameters, strict=True)}


def _holds(formula: Term, scope: dict[Any, Number], value: Value) -> bool:
    return bool(value(Term("ite", formula, ONE, ZERO), scope) == exact(1))


def _weights(op: str, parameters: Sequence[Number], value: Value) -> list[tuple[Number, ...]]:
    scope = _scope(op, parameters)
    _require(_holds(CLASSES[op].conditions, scope, value))
    return [tuple(value(weight, scope) for weight in form) for form in CLASSES[op].forms]
