"""Linear queries share one solver, and must not see each other."""

import random

from certiform.verify.kernel import solver
from certiform.verify.kernel.building import add, mul, number, variable
from certiform.verify.kernel.smtlib import Query
from certiform.verify.kernel.terms import Term


def queries(count):
    rng = random.Random(0)
    unknowns = [variable("x"), variable("y"), variable("m", "integer"), variable("n", "integer")]

    def comparison():
        products = (rng.sample(unknowns, rng.choice([1, 1, 1, 2])) for _ in range(2))
        side = add(*(mul(number(rng.randint(-3, 3)), *each) for each in products))
        return Term(rng.choice(["lt", "le", "eq", "eq"]), side, number(rng.randint(-2, 2)))

    return [Query([comparison() for _ in range(rng.randint(2, 7))]) for _ in range(count)]


def test_the_shared_solver_answers_as_a_new_one_does():
    answers = [(solver.decide(x, 0), solver.attempt(x, "linear", 10)[0]) for x in queries(150)]
    assert all(shared in (new, "unknown") for shared, new in answers)
    assert all((shared == "unsat") == (new == "unsat") for shared, new in answers)
    assert 20 < sum(new == "unsat" for _, new in answers) < 130


def test_a_query_that_needs_more_than_a_glance_gets_its_time(monkeypatch):
    expected = [solver.decide(each, 0) for each in queries(20)]
    monkeypatch.setattr(solver, "_GLANCE_OPERATIONS", 1)
    monkeypatch.setattr(solver, "_SHARED", solver._Shared())
    assert [solver.decide(each, 0) for each in queries(20)] == expected
