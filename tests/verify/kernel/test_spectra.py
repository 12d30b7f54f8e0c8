"""The kernel's norms and spectra, against NumPy's."""

from fractions import Fraction

import numpy as np
import pytest
from flint import ctx

from certiform.verify.kernel import norms
from certiform.verify.kernel.building import ONE, ZERO, eq, ge, number
from certiform.verify.kernel.evaluation import Evaluator, Truth, decide
from certiform.verify.kernel.members import Affine, Samples
from certiform.verify.kernel.terms import Term
from tests.verify.kernel import axiom_norms

NAMED = {
    "2": norms.EUCLIDEAN,
    "oo": norms.MAX,
    "1": norms.SUM,
    "op": norms.OPERATOR,
    "nuc": norms.NUCLEAR,
}
TWO = number(2)
A = Term("matrix", TWO, TWO, value="A")


def floats(term, rows):
    with ctx.workprec(128):
        value = Evaluator({"A": rows}).value(term)
    return np.array([[*map(float, row)] for row in value]) if term.shape else float(value)


@pytest.mark.parametrize("seed", range(12))
def test_norms_directions_and_spectra_agree_with_numpy(seed):
    random = np.random.default_rng(seed)
    rows, columns, rank = random.integers(1, 5, 3)
    matrix = random.integers(-2, 3, (rows, rank)) @ random.integers(-1, 2, (rank, columns))
    named = Term("matrix", number(int(rows)), number(int(columns)), value="A")
    for word, norm in NAMED.items():
        for op in "norm_in", "steepest":
            expected = axiom_norms.OPERATIONS[op](matrix.astype(float), word)
            assert np.allclose(floats(Term(op, named, norm), matrix.tolist()), expected)
    inexact = Term("scale", Term("pi"), named)
    for place in range(1, min(rows, columns) + 1):
        expected, at = axiom_norms.sv(matrix, place), number(place)
        assert floats(norms.eig(norms.gram(named), at), matrix.tolist()) == pytest.approx(
            expected**2, abs=1e-9
        )
        with ctx.workprec(128):
            ball = Evaluator({"A": matrix.tolist()}).value(Term("sv", inexact, at))
        assert abs(float(ball.mid()) - np.pi * expected) <= float(ball.rad()) + 1e-9 < 1e-3


@pytest.mark.parametrize(("tiny", "rank"), [(0, 1), (Fraction(1, 10**12), 2)])
def test_rank_is_exact(tiny, rank):
    square = Term("norm2", Term("svd_power", A, ZERO))
    assert floats(square, [[1, 1], [1, 1 + tiny]]) == pytest.approx(rank)


def test_eigenvalues_that_are_too_close_are_given_up_at_once():
    tiny = Fraction(1, 10**900)
    point = {"A": [[1, tiny], [tiny, 1 + tiny]]}
    assert decide(eq(norms.eig(A, ONE), norms.eig(A, TWO)), point) is Truth.UNKNOWN


@pytest.mark.parametrize(
    "term",
    [
        norms.eig(A, ONE),
        Term("sv", A, number(3)),
        Term("trace", Term("matrix_root", A)),
        Term("weighted_norm", A, A),
    ],
)
def test_outside_its_domain_it_is_undefined(term):
    assert decide(ge(term), {"A": [[1, 1], [0, 1]]}) is Truth.UNDEFINED


def test_a_function_that_is_smooth_in_euclids_norm_is_not_taken_for_smooth_in_another():
    member = Term("smooth_in", Term("map", TWO, value="f"), ONE, norms.MAX)
    half, origin = Fraction(1, 2), [[0], [0]]
    assert decide(member, {"f": Affine([[half, 0], [0, half]], origin)}) is Truth.TRUE
    assert decide(member, {"f": Affine([[1, 0], [0, 1]], origin)}) is Truth.UNKNOWN
    for table in Samples("smooth", [1], []), Samples("smooth_in", [1, norms.MAX], []):
        assert decide(member, {"f": table}) is Truth.UNKNOWN
