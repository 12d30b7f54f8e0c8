import pytest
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
from certiform.verify.errors import InputError
from certiform.verify.kernel import rules
from certiform.verify.kernel.rules import RefusedError
from certiform.verify.kernel.terms import MalformedError
from certiform.verify.language.claims import Citation
from certiform.verify.language.encoding import from_sympy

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
    claim = Claim(linear, recursions=(same,), citation=Citation("Authors", "Title"))
    with pytest.raises(InputError, match="bound variable"):
        rules.refute(claim.statement, {"k": 2})


@pytest.mark.parametrize(
    "unknown",
    [Symbol("z", positive=True), Symbol("z", commutative=False), Function("h", positive=True)(i)],
)
def test_assumptions_that_sympy_would_use_silently_are_refused(unknown):
    with pytest.raises(MalformedError, match="as a hypothesis"):
        from_sympy(unknown)
