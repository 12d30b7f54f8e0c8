"""A property test for each trusted fact, in floating point, with none of the kernel's code."""

import math
import operator

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certiform.verify.kernel.axioms import TEXTBOOK
from certiform.verify.kernel.building import conjuncts, number
from certiform.verify.kernel.terms import Term

WINDOW = range(-8, 9)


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
    return np.allclose(left, right, rtol=1e-9, atol=1e-9)


OPERATIONS = {
    "add": lambda *xs: sum(xs),
    "mul": lambda *xs: math.prod(xs),
    "pow": operator.pow,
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
}


def value(term, point):
    args = term.args

    def at(index):
        return value(args[-1], point | {args[0].value[0]: index})

    match term.op:
        case "number":
            return int(term.value) if term.sort == "integer" else float(term.value)
        case "variable":
            return point[term.value[0]]
        case "function":
            return point[term.value][value(args[0], point)]
        case "matrix":
            return point[term.value]
        case "and":
            return all(value(arg, point) for arg in args)
        case "implies":
            return not value(args[0], point) or value(args[1], point)
        case "forall":
            return all(map(at, WINDOW))
        case "sum":
            return sum(map(at, range(value(args[1], point), value(args[2], point) + 1)))
        case "diag":
            matrix = np.zeros([max(value(size, point), 0) for size in term.shape])
            for index in range(min(matrix.shape)):
                matrix[index, index] = at(index + 1)
            return matrix
    return OPERATIONS[term.op](*(value(arg, point) for arg in args))


def random_frame(generator, rows, columns):
    """Orthonormal columns, often along the axes; or orthonormal rows, if there is no room."""
    size = max(rows, columns)
    turned = np.linalg.qr(generator.normal(size=(size, size)))[0]
    square = turned if generator.integers(3) else generator.permutation(np.eye(size))
    return square[:rows, :columns]


def random_point(generator, has_matrices):
    """Small grids of values, so that zeros, ties and empty ranges are common."""
    m, n = generator.integers(-1 if has_matrices else -3, 5, 2).tolist()
    floor = generator.choice([-4, 0, 1])
    f = {i: generator.integers(floor, 5) / 2 for i in WINDOW}
    step = generator.integers(2)
    point = {"m": m, "n": n, "j": int(generator.integers(-1, 5)), "f": f}
    point |= {"g": {i: f[i] + step * generator.integers(3) for i in WINDOW}}
    point |= {name: int(generator.integers(-12, 13)) / 4 for name in "xy"}
    if has_matrices:
        r = int(generator.integers(-1, max(min(m, n), 0) + 2))
        U, V = (random_frame(generator, max(size, 0), max(r, 0)) for size in (m, n))
        point |= {"r": r, "U": U, "V": V, "Q": generator.normal(size=(max(n, 0),) * 2)}
    return point


def points_for(formula, seed):
    has_matrices = any(term.shape for term in formula.subterms())
    generator = np.random.default_rng(seed)
    return [random_point(generator, has_matrices) for _ in range(150)]


@pytest.mark.parametrize("name", TEXTBOOK)
@settings(max_examples=3)
@given(seed=st.integers(0, 2**32))
def test_fact(name, seed):
    formula = TEXTBOOK[name].formula
    points = points_for(formula, seed)
    assert all(value(formula, point) for point in points)
    if formula.op == "implies":
        assert any(value(formula.args[0], point) for point in points)


@pytest.mark.parametrize("name", TEXTBOOK)
def test_the_property_would_notice_a_wrong_fact(name):
    formula = TEXTBOOK[name].formula
    condition, last = formula.args if formula.op == "implies" else (Term("and"), formula)
    relation = conjuncts(last)[0]
    left, right = relation.args
    if left.shape:
        wrong = relation.with_args(left, Term("scale", number(2), right))
    else:
        shift = number(-1 if relation.op in ("le", "lt") else 1)
        wrong = relation.with_args(left, Term("add", right, shift))
    wrong = Term("implies", condition, wrong)
    assert not all(value(wrong, point) for point in points_for(formula, 0))
