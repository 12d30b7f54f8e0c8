"""A property test for each trusted fact, in floating point, with none of the kernel's code."""

import math
import operator
from functools import cache, reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certiform.verify.kernel.axioms import TEXTBOOK
from certiform.verify.kernel.building import conjuncts, number
from certiform.verify.kernel.terms import Term
from tests.verify.kernel import axiom_norms
from tests.verify.kernel.axiom_members import Member

WINDOW = range(-8, 9)
FAR = 24, 25
"""By here a sequence has died away, or never will."""
POINTS = 150
CERTAIN = [
    name
    for name, fact in TEXTBOOK.items()
    if all(term.sort != "outcome" for term in fact.formula.subterms())
]
"""The facts about chance have tests of their own, on probability spaces."""


def svd_power(matrix, exponent):
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    kept = values > 1e-9
    return (left[:, kept] * values[kept] ** exponent) @ right[kept]


def completion(matrix):
    """QR with a positive diagonal is Gram-Schmidt."""
    kept = np.zeros((len(matrix), 0))
    for vector in (*matrix.T, *np.eye(len(matrix))):
        wider = np.column_stack([kept, vector])
        if wider.size and np.linalg.matrix_rank(wider, tol=1e-9) == wider.shape[1]:
            kept = wider
    basis, triangle = np.linalg.qr(kept)
    return basis * np.sign(triangle.diagonal())


def close(left, right):
    if isinstance(left, np.ndarray):
        return np.allclose(left, right, rtol=1e-9, atol=1e-9)
    return math.isclose(left, right, rel_tol=1e-9, abs_tol=1e-9)


def is_psd(matrix):
    return close(matrix, matrix.T) and all(np.linalg.eigvalsh(matrix) > -1e-9)


OPERATIONS = {
    "add": lambda *xs: sum(xs),
    "mul": lambda *xs: math.prod(xs),
    "pow": lambda x, y: x**y if x or y >= 0 else 0,
    "scale": operator.mul,
    "exp": math.exp,
    "log": math.log,
    "pi": lambda: math.pi,
    "sin": math.sin,
    "cos": math.cos,
    "tan": math.tan,
    "factorial": math.factorial,
    "binomial": lambda n, k: math.comb(n, k) if min(n, k) >= 0 else 0,
    "or": lambda *truths: any(truths),
    "sign": np.sign,
    "entry_sign": np.sign,
    "eq": close,
    "matrix_eq": close,
    "le": lambda a, b: a <= b or close(a, b),
    "ge": lambda a, b: a >= b or close(a, b),
    "lt": operator.lt,
    "gt": operator.gt,
    "ne": operator.ne,
    "identity": lambda size: np.eye(max(size, 0)),
    "completion": completion,
    "sorting": lambda matrix: np.eye(len(matrix))[:, np.argsort(-matrix.diagonal(), kind="stable")],
    "unit": lambda size, at: np.eye(size)[:, [at - 1]],
    "matrix_mul": lambda *factors: np.linalg.multi_dot(factors),
    "transpose": np.transpose,
    "trace": np.trace,
    "svd_power": svd_power,
    "min": min,
    "max": max,
    "zeros": lambda *sizes: np.zeros([max(size, 0) for size in sizes]),
    "matrix_add": lambda *parts: sum(parts),
    "dot": np.vdot,
    "norm2": lambda matrix: np.vdot(matrix, matrix),
    "inverse": lambda matrix: np.linalg.pinv(matrix, 1e-9),
    "psd": is_psd,
    **axiom_norms.OPERATIONS,
}
FOLDS = {
    "sum": lambda values, shape: sum(values),
    "product": lambda values, shape: math.prod(values),
    "range_min": lambda values, shape: min(values, default=0),
    "range_max": lambda values, shape: max(values, default=0),
    "matrix_sum": lambda values, shape: sum(values, np.zeros(shape)),
    "matrix_product": lambda values, shape: reduce(np.matmul, values, np.eye(*shape)),
}


def value(term, point):
    args, shape = term.args, tuple(max(value(size, point), 0) for size in term.shape)

    def at(index):
        return value(args[-1], point | {args[0].value[0]: index})

    match term.op:
        case "number":
            return int(term.value) if term.sort == "integer" else float(term.value)
        case "variable":
            return point[term.value[0]]
        case "function":
            return point[term.value][value(args[0], point)]
        case "matrix" if term.symbol in point:
            return point[term.symbol]
        case "every":
            return all(value(args[1], point | {args[0].symbol: u}) for u in places(args[0], point))
        case "argmin":
            return point["member"].minimiser().reshape(shape)
        case "matrix" if term.value == "V" and point.get("at a minimiser"):
            return point["member"].minimiser().reshape(shape)
        case "matrix":
            return point["matrix"](term.value, shape, *(value(i, point) for i in term.indices))
        case "named_norm":
            return point["N"]
        case "smooth_in":
            rows, columns = (max(value(size, point), 0) for size in args[0].point_shape)
            stretch = axiom_norms.stretch(point["N"], rows, columns)
            return point["member"].smooth(value(args[1], point) / stretch)
        case "map":
            return point["member"]
        case "and":
            return all(value(arg, point) for arg in args)
        case "implies":
            return not value(args[0], point) or value(args[1], point)
        case "forall":
            return all(map(at, (*WINDOW, *FAR)))
        case op if op in FOLDS:
            return FOLDS[op](
                map(at, range(value(args[1], point), value(args[2], point) + 1)), shape
            )
        case "converges":
            return all(close(at(index), 0) for index in FAR)
        case "series":
            converges = value(Term("converges", *args), point)
            return sum(map(at, range(value(args[1], point), max(FAR)))) if converges else 0
        case "diag":
            matrix = np.zeros(shape)
            for index in range(min(shape)):
                matrix[index, index] = at(index + 1)
            return matrix
    values = [value(arg, point) for arg in args]
    if term.op in OPERATIONS:
        return OPERATIONS[term.op](*values)
    if args[-1].shape:  # A member sees a matrix as one column.
        values[-1] = values[-1].reshape(-1, 1)
    answer = getattr(Member, term.op)(*values)
    return answer.reshape(shape) if shape else answer


def places(bound, point):
    """Near and far, along each of the member's axes, from the free matrix V."""
    start = value(Term("matrix", *bound.shape, value="V"), point)
    axes = [axis.reshape(start.shape) for axis in point["member"].basis.T]
    return [start + length * axis for axis in axes for length in (1e-3, -1e-3, 1, -9)]


def random_frame(generator, rows, columns):
    """Orthonormal columns, often along the axes; or orthonormal rows, if there is no room."""
    size = max(rows, columns)
    turned = np.linalg.qr(generator.normal(size=(size, size)))[0]
    square = turned if generator.integers(3) else generator.permutation(np.eye(size))
    return square[:rows, :columns]


def random_matrices(generator, are_frames):
    """By name, shape and indices. Q is often symmetric or singular, and R often its inverse."""

    @cache
    def matrix(name, shape, *indices):
        if name == "R" and not generator.integers(4):
            return svd_power(matrix("Q", shape), 0.5)
        if name == "R" and generator.integers(3):
            return np.linalg.pinv(matrix("Q", shape), 1e-9)
        if name == "Q" and generator.integers(3):
            left, right = (random_frame(generator, *shape) for _ in range(2))
            values = generator.integers(generator.choice([-2, 0]), 4, len(left))
            return left * values @ (left if generator.integers(3) else right).T
        if name in "UV" and are_frames:
            return random_frame(generator, *shape)
        return generator.integers(-4, 5, shape) * generator.integers(2, size=shape) / 2

    return matrix


def random_sequence(generator, first):
    """These values, and then a tail that dies away, stays or swings."""
    ratio = generator.choice([0, 1 / 16, -1 / 16, 1, -1])
    tail = range(WINDOW.stop, max(FAR) + 1)
    return dict(zip(WINDOW, first, strict=True)) | {i: ratio ** (i - max(WINDOW)) for i in tail}


def random_point(generator, has_matrices, has_maps, is_wide=False):
    """Small grids of values, so that zeros, ties, empty ranges and mu = L are common."""
    m, n = generator.integers(-1 if has_matrices else -3, 5, 2).tolist()
    f = generator.integers(generator.choice([-4, 0, 1]), 5, len(WINDOW)) / 2
    f *= generator.choice([1, 1, 1 / 16])
    g = f + generator.integers(2) * generator.integers(3, size=len(WINDOW))
    point = {"m": m, "n": n, "j": int(generator.integers(-1, 5))}
    point |= {"f": random_sequence(generator, f), "g": random_sequence(generator, g)}
    point |= {name: int(generator.integers(-12, 13)) / 4 for name in "xy"}
    point["r"] = int(generator.integers(-1, max(min(m, n), 0) + 2))
    point["N"] = axiom_norms.NORMS[(m + n + point["j"]) % len(axiom_norms.NORMS)]
    point["matrix"] = random_matrices(generator, not has_maps and generator.integers(5))
    if has_maps:
        low, high = sorted(generator.choice([-1, 0, 0, 0.5, 1, 1, 2], 2))
        size = max(n, 0) * (max(point["r"], 0) if is_wide else 1)
        member = Member(generator, random_frame(generator, size, size), low, high)
        tight = max(-low, high)
        L = generator.choice([tight, tight, tight + 1, 1 / (tight or 1), 0.25, 0])
        point |= {"member": member, "mu": generator.choice([low, low, low, 0, 1, -1]), "L": L}
        point["x"] = generator.choice([-1, 0, 0.25, 0.25, 0.75, 3])
    return point


def points_for(formula, seed, count=POINTS):
    has_matrices = any(term.shape for term in formula.subterms())
    has_maps = any(term.op == "map" for term in formula.subterms())
    generator = np.random.default_rng(seed)
    is_wide = any(term.op == "map" and term.args[1:] for term in formula.subterms())
    flat = {"at a minimiser": any(term.op == "every" for term in formula.subterms())}
    points = (random_point(generator, has_matrices, has_maps, is_wide) for _ in range(count))
    return (
        (point | (flat if generator.integers(2) else {}) for point in points)
        if any(flat.values())
        else points
    )


def is_noticed(wrong):
    return not all(value(wrong, point) for point in points_for(wrong, 0, 10 * POINTS))


def spoiled(formula):
    """The formula with each of its conclusions, in turn, made wrong."""
    args = formula.args
    if formula.op == "and":
        return [wrong for part in args for wrong in spoiled(part)]
    if formula.op in ("implies", "forall", "every"):
        return [formula.with_args(args[0], wrong) for wrong in spoiled(args[1])]
    if formula.op == "matrix_eq":
        ones = Term("diag", Term("variable", value=("i", "integer")), *args[0].shape, number(1))
        return [formula.with_args(args[0], Term("matrix_add", args[1], ones))]
    if formula.op in ("eq", "le", "lt", "ge", "gt"):
        shift = number(-1 if formula.op in ("le", "lt") else 1)
        return [formula.with_args(args[0], Term("add", args[1], shift))]
    return [Term("implies", formula, Term("or"))]


@pytest.mark.parametrize("name", CERTAIN)
@settings(max_examples=2)
@given(seed=st.integers(0, 2**32))
def test_fact(name, seed):
    formula = TEXTBOOK[name].formula
    assert all(value(formula, point) for point in points_for(formula, seed))


@pytest.mark.parametrize("name", CERTAIN)
def test_the_property_would_notice_a_wrong_conclusion(name):
    assert [wrong for wrong in spoiled(TEXTBOOK[name].formula) if not is_noticed(wrong)] == []


@pytest.mark.parametrize(
    "name",
    [
        *("product-step", "min-step", "max-step", "matrix-sum-step", "matrix-product-step"),
        *("series-bounded", "series-difference", "series-limit"),
        *("one-sided-inverse", "psd-root", "psd-test", "smooth-prox", "quadratic-gradient"),
        *("fermat", "strongly-convex-minimiser", "smooth-in"),
    ],
)
def test_the_property_would_notice_a_lost_condition(name):
    condition, conclusion = TEXTBOOK[name].formula.args
    for lost in conjuncts(condition):
        kept = Term("and", *(each for each in conjuncts(condition) if each != lost))
        assert is_noticed(Term("implies", kept, conclusion))


@pytest.mark.parametrize(
    ("name", "parameter", "factor"),
    [
        *((name, "L", 0.9) for name in ("smooth", "smooth-convex", "smooth-strongly-convex")),
        *((name, "L", 0.9) for name in ("quadratic", "lipschitz", "monotone-lipschitz")),
        *((name, "mu", 1.1) for name in ("strongly-convex", "strongly-convex-prox")),
        *((name, "mu", 1.1) for name in ("smooth-strongly-convex", "quadratic")),
        ("cocoercive", "L", 1.1),
    ],
)
def test_the_members_reach_the_edge_of_their_class(name, parameter, factor):
    condition, conclusion = TEXTBOOK[name].formula.args
    points = (p for p in points_for(conclusion, 0, 10 * POINTS) if p["mu"] != p["L"])
    members = (point for point in points if value(condition, point))
    assert not all(value(conclusion, p | {parameter: factor * p[parameter]}) for p in members)
