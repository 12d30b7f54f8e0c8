import clarabel
import pytest

from certiform import Claim
from certiform.verify.prover.decide import decide

VECTORS = {"x": "vector", "y": "vector"}
CLAIM = Claim("dot(x, y) <= 1 + norm(y)^2/4", given=["norm(x)^2 <= 1"], variables=VECTORS)


def failing_with(monkeypatch, kind):
    calls = []

    def solver(*problem):
        calls.append(problem)
        raise kind("Eigval error")

    monkeypatch.setattr(clarabel, "DefaultSolver", solver)
    return calls


def test_a_panic_of_the_solver_fails_only_its_tactic(monkeypatch):
    calls = failing_with(monkeypatch, type("PanicException", (BaseException,), {}))
    assert decide(CLAIM.statement, 1).verdict in ("proved", "undecided")
    assert calls


def test_an_interrupt_in_the_solver_is_passed_on(monkeypatch):
    failing_with(monkeypatch, KeyboardInterrupt)
    with pytest.raises(KeyboardInterrupt):
        decide(CLAIM.statement, 60)
