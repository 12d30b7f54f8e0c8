"""Claims about matrices: textbook ones, their false neighbours, and random ones against NumPy."""

from collections import Counter
from random import Random

import numpy as np
import pytest

from certiform.verify.prover.decide import decide

KINDS = dict.fromkeys("AB", "matrix(n, n)") | dict.fromkeys("xyz", "vector(n)")
KINDS |= {"X": "matrix(m, n)", "m": "integer", "t": "integer"}
INVERTIBLE = "A*inv(A) = I(n)", "B*inv(B) = I(n)"
BOUNDED = "0 < mu <= L", "psd(A - mu*I(n))", "psd(L*I(n) - A)"
NEIGHBOURS = [
    ("inv(A*B) = inv(B)*inv(A)", "inv(A*B) = inv(A)*inv(B)", INVERTIBLE),
    (
        "inv(A + x*y^T)*x = inv(A)*x/(1 + y^T*inv(A)*x)",
        "inv(A + x*y^T)*x = inv(A)*x/(1 + x^T*inv(A)*y)",
        ("A*inv(A) = I(n)", "1 + y^T*inv(A)*x != 0"),
    ),
    ("psd(inv(X^T*X + I(n)))", "psd(inv(X^T*X))", ()),
    ("psd(A*B*A + B)", "psd(A*B + B*A)", ("psd(A)", "psd(B)")),
    ("trace(A*B) <= trace(A)*trace(B)", "trace(A*B) <= trace(A)*trace(B)/n", ("psd(A)", "psd(B)")),
    ("norm(x - A*x/L) <= (1 - mu/L)*norm(x)", "norm(x - A*x/L) <= (0.99 - mu/L)*norm(x)", BOUNDED),
    ("norm(X*x - X*z) <= norm(X*y - X*z)", "x = z", ("X^T*X*x = X^T*X*z",)),
    ("A[1, n]^2 <= A[1, 1]*A[n, n]", "A[1, n] <= A[1, 1]", ("psd(A)",)),
    ("Sum(x[i]*y[i], (i, 1, n)) = dot(x, y)", "Sum(x[i]*y[1], (i, 1, n)) = dot(x, y)", ()),
    (
        "(I(n) - A)*Sum(A^j, (j, 0, t)) = I(n) - A^(t + 1)",
        "(A*B)^t = A^t*B^t",
        ("t >= 0",),
    ),
]


@pytest.fixture
def settle(written):
    def run(claim, *given, seconds=20, **formulas):
        return decide(written(claim, *given, kinds=KINDS, **formulas).statement, seconds)

    return run


@pytest.mark.parametrize(("true", "false", "given"), NEIGHBOURS)
def test_a_textbook_claim_is_proved_and_its_neighbour_refuted(settle, true, false, given):
    assert settle(true, *given).verdict == "proved"
    assert settle(false, *given).verdict == "refuted"


def test_a_recurrence_is_solved_by_induction_and_unrolled_for_a_witness(settle):
    steps = {"recurrence": ["z(k + 1) = z(k) - A*z(k)"]}
    assert settle("z(t) = (I(n) - A)^t*z(0)", "t >= 0", **steps).verdict == "proved"
    assert settle("z(t) = (I(n) - t*A)*z(0)", "t >= 0", **steps).verdict == "refuted"


def test_a_rate_follows_from_one_step(settle):
    steps = {"recurrence": ["z(k + 1) = z(k) - (A*z(k) - x)/L"]}
    claim = "norm(z(t) - y)^2 <= (1 - mu/L)^(2*t)*norm(z(0) - y)^2"
    assert settle(claim, "t >= 0", "A*y = x", *BOUNDED, **steps).verdict == "proved"


def test_hypotheses_that_no_matrices_satisfy_prove_nothing(settle):
    assert settle("trace(A) = 1", "A*B - B*A = I(n)").verdict == "vacuous"


def rotation(random, size):
    return np.linalg.qr(random.normal(size=(size, size)))[0]


def contraction(random, size):
    basis = rotation(random, size)
    return basis @ np.diag(random.choice([0, 0.3, 1], size)) @ basis.T


def is_contraction(a):
    return np.allclose(a, a.T) and abs(np.linalg.eigvalsh(a) - 0.5).max() <= 0.5 + 1e-9


FAMILIES = [
    ((), lambda random, size: random.normal(size=(size, size)), lambda a: True),
    (("A^T*A = I(n)",), rotation, lambda a: np.allclose(a.T @ a, np.eye(len(a)))),
    (("psd(A)", "psd(I(n) - A)"), contraction, is_contraction),
]
WORDS = {
    "A": lambda a, b: a,
    "A^T": lambda a, b: a.T,
    "B": lambda a, b: b,
    "A*B": lambda a, b: a @ b,
    "B*A": lambda a, b: b @ a,
    "A^T*B": lambda a, b: a.T @ b,
}
MEASURES = {
    "trace(({})^T*({}))": lambda u, v: np.trace(u.T @ v),
    "trace(({})*({}))": lambda u, v: np.trace(u @ v),
    "norm({})*norm({})": lambda u, v: np.linalg.norm(u) * np.linalg.norm(v),
}


def test_every_proof_survives_numpy_and_every_witness_fails_there(settle):
    random, floats, verdicts = Random(1), np.random.default_rng(1), Counter()
    for _ in range(8):
        given, draw, allows = random.choice(FAMILIES)
        u, v = random.choices(list(WORDS), k=2)
        measure, other = random.choice(list(MEASURES)), random.choice((v, "B"))
        share = random.choice(("1/2", "1/2", "499/1000"))
        claim = f"{measure.format(u, v)} <= {share}*(norm({u})^2 + norm({other})^2)"

        def excess(a, b, u=u, v=v, other=other, measure=measure, share=share):
            first, second, third = (WORDS[each](a, b) for each in (u, v, other))
            bound = (0.5 if share == "1/2" else 0.499) * (np.sum(first**2) + np.sum(third**2))
            return MEASURES[measure](first, second) - bound

        result = settle(claim, *given, seconds=1)
        verdicts[result.verdict] += 1
        assert result.verdict != "vacuous", claim
        if result.verdict == "proved":
            for size in (1, 2, 4) * 30:
                a = draw(floats, size)
                assert max(excess(a, a), excess(a, floats.normal(size=a.shape))) < 1e-9, claim
        elif result.verdict == "refuted":
            point = result.judgement.point
            a, b = (np.array(point.get(x, np.eye(int(point["n"]))), dtype=float) for x in "AB")
            assert allows(a) and excess(a, b) > 0, claim
    assert verdicts["proved"] and verdicts["refuted"], verdicts
