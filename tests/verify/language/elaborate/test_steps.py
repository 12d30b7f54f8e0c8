"""The statement is built without the steps, which are then read against it."""

import pytest
from sympy import IndexedBase, Symbol

from certiform import Claim, InputError, prove


@pytest.mark.parametrize(
    ("claim", "step"),
    [
        ("x^3 > 0", Symbol("x", positive=True) > 5),
        ("a_t >= 0", "a_{t+1} = a_{t+1}"),
        ("y = y", "||z + w|| >= 0"),
        ("Sum(1, (i, 1, 3)) > c", "for all j: j^2 >= j"),
    ],
)
def test_a_step_does_not_change_the_statement(claim, step):
    assert Claim(claim, steps=[step]).statement == Claim(claim).statement


@pytest.mark.parametrize("step", ["a_{k+1} > 0", Symbol("k", integer=True) > 5, "dot(k, y) > 0"])
def test_a_step_cannot_give_a_name_of_the_statement_another_kind(step):
    with pytest.raises(InputError):
        prove("k^2 >= k", steps=[step])


def test_an_assumption_of_an_indexed_base_is_not_dropped():
    with pytest.raises(InputError, match="no assumption"):
        prove(IndexedBase(Symbol("a"), positive=True)[1] + Symbol("y") ** 2 > 0)


def test_a_function_does_not_take_its_dimension_from_an_unused_vector():
    statement = Claim(
        "norm(grad(f, 0)) >= 0", variables={"f": "convex", "u": "vector(1)"}
    ).statement
    assert ("dim", "integer") in statement.symbols
