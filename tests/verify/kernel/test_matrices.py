import numpy as np
import pytest
from flint import fmpq
from sympy import Function, Identity, MatrixSymbol, Sum, Symbol, Trace

from certiform.theory.claim import Claim, Recursion
from certiform.theory.notation import (
    Diag,
    Norm2,
    Unit,
    each,
    eq,
    functions,
    integers,
    polar,
    sequence_of_matrices,
)
from certiform.verify.agreement.instance import Instance
from certiform.verify.checking.certificates.spot import matrices as spot
from certiform.verify.errors import InputError
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import number
from certiform.verify.kernel.evaluation import Evaluator
from certiform.verify.kernel.rules import RefusedError
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.claims import Citation
from certiform.verify.language.sympy.exact import from_sympy

i, j, k, d = integers("i j k d")
f, g = functions("f g")
A, B, C = (MatrixSymbol(name, k, k) for name in "ABC")
M = MatrixSymbol("M", d, k)
ORTHONORMAL = eq(M.T * M, Identity(k))


def follows(goal, *equations):
    facts = [rules.assume(from_sympy(equation)) for equation in equations]
    return rules.arithmetic(from_sympy(goal), facts, facts)


@pytest.mark.parametrize(
    "identity",
    [
        eq((A + B) * (A - B), A * A - A * B + B * A - B * B),
        eq(Trace(A * B * C), Trace(C * A * B)),
        eq(Trace(A * B), Trace(B.T * A.T)),
        eq(Diag(i, k, k, f(i)) * Diag(j, k, d, g(j)), Diag(i, k, d, f(i) * g(i))),
        eq(Norm2(Diag(i, k, k, f(i)) * M.T), Sum(f(i) ** 2, (i, 1, k))),
        eq(Diag(i, k, k, f(i)) * Unit(k, j), f(j) * Unit(k, j)),
    ],
)
def test_true_identities(identity):
    assert follows(identity, ORTHONORMAL).assumptions == {from_sympy(ORTHONORMAL)}


@pytest.mark.parametrize(
    "identity",
    [
        eq(A * B, B * A),
        eq(M * M.T, Identity(d)),
        eq(Trace(A * B * C), Trace(A * C * B)),
        eq(Trace(A * B), Trace(A * B.T)),
        eq(Diag(i, k, d, 1) * Diag(i, d, k, 1), Identity(k)),
        eq(Diag(i, k, k, f(i)) * A, A * Diag(i, k, k, f(i))),
        eq(Diag(i, k, k, f(j)), Diag(j, k, k, f(j))),
        eq(polar(A + B), polar(A) + polar(B)),
        eq(Norm2(Unit(k, j)), 1),
        eq(Trace(Identity(k)), k),
    ],
)
def test_false_identities(identity):
    with pytest.raises(RefusedError):
        follows(identity, ORTHONORMAL)


def test_shapes_must_agree():
    with pytest.raises(MalformedError):
        from_sympy(eq(M, A))
    with pytest.raises(RefusedError):
        rules.instance(follows(eq(A * B, A * B)), {from_sympy(A): from_sympy(M)})


def test_a_witness_cannot_give_a_sequence_another_shape():
    X = sequence_of_matrices("X", k, k)
    same = Recursion(X(j), Identity(k), X(j))
    linear = each((k, 1, 1), eq(Trace(X(0) + Identity(k)), Trace(X(0)) + Trace(Identity(k))))
    claim = Claim(linear, recurrence=(same,), citation=Citation("Authors", "Title"))
    with pytest.raises(InputError, match="bound variable"):
        rules.refute(claim.statement, {"k": 2})


@pytest.mark.parametrize(
    "unknown",
    [Symbol("z", positive=True), Symbol("z", commutative=False), Function("h", positive=True)(i)],
)
def test_assumptions_that_sympy_would_use_silently_are_refused(unknown):
    with pytest.raises(MalformedError, match="as a hypothesis"):
        from_sympy(unknown)


def _values(op, rows):
    """By the kernel, by the evaluator of `recheck`, and by that of the agreement tests."""
    cells = np.array([[fmpq(x) for x in row] for row in rows], dtype=object)
    term = Term(op, Term("matrix", *map(number, cells.shape), value="A"))
    found = Evaluator({"A": rows}).value(term), getattr(spot, op)(cells)
    measured = Instance({"A": np.array(rows, dtype=float)}).value(term).value
    return [*(np.array([[float(x) for x in row] for row in each]) for each in found), measured]


@pytest.mark.parametrize(
    ("op", "rows", "expected"),
    [
        ("completion", [[3], [4]], [[0.6, 0.8], [0.8, -0.6]]),
        ("completion", [[0], [0]], [[1, 0], [0, 1]]),
        ("completion", [[0, 0], [-2, 5], [0, 0]], [[0, 1, 0], [-1, 0, 0], [0, 0, 1]]),
        ("completion", [[1, 0, 7], [1, 1, 7]], np.array([[1, -1], [1, 1]]) / np.sqrt(2)),
        ("sorting", [[1, 9, 9], [9, 3, 9], [9, 9, 2]], [[0, 0, 1], [1, 0, 0], [0, 1, 0]]),
        ("sorting", [[-1, 0, 0], [0, -1, 0], [0, 0, 0]], [[0, 1, 0], [0, 0, 1], [1, 0, 0]]),
    ],
)
def test_every_evaluator_gives_the_same_canonical_value(op, rows, expected):
    for value in _values(op, rows):
        np.testing.assert_allclose(value, expected, atol=1e-14)


def test_only_a_square_matrix_is_sorted():
    with pytest.raises(MalformedError):
        Term("sorting", from_sympy(M))
