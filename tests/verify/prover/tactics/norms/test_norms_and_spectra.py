"""Claims about norms and spectra: decided, checked again, and held against NumPy."""

from random import Random

import numpy as np
import pytest

from certiform import Claim
from certiform.verify.checking import recheck
from certiform.verify.checking.certificates.opinions import SecondSolver
from certiform.verify.checking.certificates.proofs import written
from certiform.verify.kernel.norms import EUCLIDEAN, MAX, NUCLEAR, OPERATOR, SUM
from certiform.verify.prover.decide import attempt_proof, decide
from certiform.verify.prover.laws import spectral_laws
from tests.verify.kernel import axiom_norms

SECONDS = 60
KINDS = {
    **dict.fromkeys("xy", "vector(d)"),
    **dict.fromkeys("AB", "matrix(d, d)"),
    **dict.fromkeys("GM", "matrix(p, q)"),
    **dict.fromkeys("dkpq", "integer"),
    "L": "real",
    "N": "norm",
}
MUON = (
    "f(G - polar(M)) <= f(G) - norm(grad(f, G), nuc) + 2*norm(grad(f, G) - M, {}) + L/2",
    [],
    {"f": "smooth(L, op)"},
)
TRUE = [
    (MUON[0].format("nuc"), *MUON[1:]),
    ("f(x - sign(y)) <= f(x) - dot(grad(f, x), sign(y)) + L*d/2", [], {"f": "smooth(L)"}),
    ("abs(norm(x, N) - norm(y, N)) <= norm(x - y, N)", [], {}),
    ("x = y", ["norm(x - y, N) = 0"], {}),
    ("norm(x, 1) = Sum(abs(x[i]), (i, 1, d))", [], {"i": "integer"}),
    ("norm(x, oo) <= L", ["for all i = 1..d: abs(x[i]) <= L"], {"i": "integer"}),
    ("norm(A*B, nuc) <= norm(A, nuc)*norm(B, op)", [], {}),
    ("abs(eig(A + B, k) - eig(A, k)) <= norm(B, op)", ["A^T = A", "B^T = B", "1 <= k <= d"], {}),
    ("abs(sv(A + B, k) - sv(A, k)) <= norm(B, op)", ["1 <= k <= d"], {}),
    ("norm(inv(A), op) = 1/eig_min(A)", ["pd(A)"], {}),
    ("norm(G, nuc) = trace(sqrt(G^T*G))", [], {}),
    ("norm((3*G - G*G^T*G)/2, op) <= 1", ["norm(G, op) <= 1"], {}),
]
FALSE = [
    (MUON[0].format("op"), *MUON[1:]),
    # Smoothness in another norm gives neither Euclid's descent lemma nor its inequality.
    ("f(y) <= f(x) + dot(grad(f, x), y - x) + L/2*norm(y - x)^2", [], {"f": "smooth(L, 1)"}),
    ("dot(x, y) <= norm(x, N)*norm(y, N)", [], {}),
    ("norm(polar(G))^2 = min(p, q)", [], {}),
    ("eig(A, 1) = eig(A, 1)", [], {}),
    ("norm(x, A) >= 0", ["A^T = A"], {}),
    ("psd(sqrt(A))", [], {}),
]


@pytest.fixture(scope="module")
def solver():
    with SecondSolver() as running:
        yield running


@pytest.mark.parametrize(
    ("claim", "given", "more", "verdict"),
    [*((*each, "proved") for each in TRUE[:3]), *((*each, "refuted") for each in FALSE)],
)
def test_it_is_decided_saved_and_checked_again(solver, claim, given, more, verdict):
    attempt = decide(Claim(claim, given, variables=KINDS | more).statement, SECONDS)
    [again] = recheck.recheck_proofs(written(attempt.judgement).values(), solver, SECONDS)
    assert again.verdict == verdict
    assert verdict == "proved" or again.witness == "confirmed"


@pytest.mark.parametrize(("claim", "given", "more"), TRUE[3:])
def test_it_is_proved(claim, given, more):
    statement = Claim(claim, given, variables=KINDS | more).statement
    assert decide(statement, SECONDS).verdict == "proved"


def test_every_comparison_of_two_norms_is_derived_from_no_assumption():
    named = EUCLIDEAN, MAX, SUM, OPERATOR, NUCLEAR
    pairs = [
        (a, b) for a in named for b in named if spectral_laws.ratio(a, b, spectral_laws.U.shape)
    ]
    assert len(pairs) == 12
    assert not any(spectral_laws.compared(*pair).assumptions for pair in pairs)


def test_each_proved_random_claim_holds_on_numbers():
    random, numbers, proved = Random(0), np.random.default_rng(0), 0
    words = {"euclid": "2", "max": "oo", "dual(max)": "1", "op": "op", "nuc": "nuc"}
    matrices = {"A": lambda a, b: a, "A + B": np.add, "A - 2*B": lambda a, b: a - 2 * b}
    points = [numbers.integers(-2, 3, (2, size, size)) * 1.0 for size in (1, 2, 3) * 20]
    for _ in range(6):
        left, (one, other) = random.choice([*matrices]), random.choices([*words], k=2)
        claim = f"norm({left}, {one}) <= norm(A, {other}) + 2*norm(B, {other})"
        point = {"d": 1, "A": [[0]], "B": [[0]]}
        if attempt_proof(Claim(claim, variables=KINDS).statement, 0.4, point=point).judgement:
            proved += 1
            for a, b in points:
                bound = sum(axiom_norms.norm_in(x, words[other]) for x in (a, 2 * b))
                assert axiom_norms.norm_in(matrices[left](a, b), words[one]) <= bound + 1e-9
    assert proved
