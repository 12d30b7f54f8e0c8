"""The trusted facts about Gaussians, by Gauss and Hermite's quadrature and none of the kernel."""

import math
from functools import reduce
from itertools import product

import numpy as np
import pytest

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, add, div, exp, mul, number, power, variable
from certiform.verify.kernel.gaussians import FACTS, NUMBER, VECTOR
from certiform.verify.kernel.outcomes import OUTCOME, gaussian, integrable
from certiform.verify.kernel.rules import RefusedError
from certiform.verify.kernel.terms import Term

LAWS = 12
NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(14)
OPERATIONS = {
    **dict.fromkeys(("add", "matrix_add"), lambda *xs: sum(xs)),
    **dict.fromkeys(("mul", "scale"), lambda *xs: math.prod(xs)),
    "matrix_mul": lambda *xs: reduce(np.dot, xs),
    "dot": np.vdot,
    "norm2": lambda a: np.vdot(a, a),
    "pow": pow,
    "exp": math.exp,
    "trace": np.trace,
    "transpose": np.transpose,
    "eq": lambda a, b: math.isclose(a, b, rel_tol=1e-7, abs_tol=1e-9),
}
OF_A_NUMBER, OF_A_VECTOR = gaussian(*NUMBER[:3]), gaussian(*VECTOR[:3])
y, k = variable("y"), variable("k", "integer")
u, H = VECTOR[3], VECTOR[2]
z, A = Term("matrix", *u.shape, value="z"), Term("matrix", *H.shape, value="A")


class Gaussian:
    """m + R·z in two dimensions, where R has any rank. With `skew`, only nearly so."""

    def __init__(self, seed, is_vector, skew=0):
        draw, size = np.random.default_rng(seed), 2 if is_vector else 1
        root = draw.uniform(-0.8, 0.8, (size, seed % (size + 1)))
        centre, rate = draw.uniform(-1, 1, (2, size, 1))
        names = {"m": centre, "H": root @ root.T, "u": rate, "A": draw.normal(size=(size, size))}
        self.outcomes = []
        for at in map(list, product(range(len(NODES)), repeat=root.shape[1])):
            point = centre + root @ (NODES[at] + skew * (NODES[at] ** 2 - 1)).reshape(-1, 1)
            weight = np.prod(WEIGHTS[at] / WEIGHTS.sum())
            self.outcomes.append((weight, point if is_vector else point.item()))
        if not is_vector:
            names = {"m": centre.item(), "v": names["H"].item(), "l": rate.item()}
        self.names = names

    def value(self, term, drawn=None):
        if term.op == "number":
            return float(term.value)
        if term.op == "mean":
            return sum(p * self.value(term.args[0].args[1], x) for p, x in self.outcomes)
        if term.symbol:
            return drawn if term.indices else self.names[term.symbol[0]]
        return OPERATIONS[term.op](*(self.value(arg, drawn) for arg in term.args))


def holds(equation, is_vector, skew=0):
    return all(Gaussian(seed, is_vector, skew).value(equation) for seed in range(LAWS))


@pytest.mark.parametrize("name", FACTS)
def test_the_generating_function_is_that_of_a_gaussian_and_of_no_law_near_it(name):
    there, back = rules.textbook(name).formula.args
    assert there.args == back.args[::-1]
    sign, everywhere = there.args[1].args
    exists, equation = everywhere.args[1].args
    assert sign in (Term("psd", H), Term("ge", NUMBER[2], number(0)))
    assert exists.args == equation.args[0].args
    assert holds(equation, "vector" in name)
    assert not holds(equation, "vector" in name, skew=0.05)


def times(*factors):
    return Term("matrix_mul", *factors)


def outer(left, right):
    return times(left, Term("transpose", right))


FIELDS = [
    (OF_A_NUMBER, y, add(power(y, 5), y), add(mul(number(5), power(y, 4)), ONE)),
    (OF_A_NUMBER, y, power(add(y, NUMBER[1]), 2), mul(number(2), add(y, NUMBER[1]))),
    (
        OF_A_VECTOR,
        z,
        Term("scale", Term("dot", u, z), times(A, z)),
        Term("matrix_add", Term("scale", Term("dot", u, z), A), outer(times(A, z), u)),
    ),
    (
        OF_A_VECTOR,
        z,
        Term("scale", power(Term("norm2", z), 2), u),
        Term("scale", mul(number(4), Term("norm2", z)), outer(u, z)),
    ),
]


@pytest.mark.parametrize(("law", "x", "field", "jacobian"), FIELDS)
def test_steins_identity(law, x, field, jacobian):
    given, equation = rules.stein(law, x, field, jacobian).formula.args
    assert given == law
    assert holds(equation, x.shape)
    assert not holds(equation, x.shape, skew=0.05)


def test_a_polynomial_of_a_gaussian_is_integrable():
    fact = rules.gaussian_moment(OF_A_VECTOR, z, outer(z, z))
    assert fact.formula.args == (OF_A_VECTOR, integrable(outer(VECTOR[0], VECTOR[0])))


@pytest.mark.parametrize(
    "step",
    [
        lambda: rules.gaussian_moment(OF_A_NUMBER, y, exp(power(y, 2))),
        lambda: rules.gaussian_moment(OF_A_NUMBER, y, div(ONE, y)),
        lambda: rules.gaussian_moment(OF_A_NUMBER, y, power(y, k)),
        lambda: rules.gaussian_moment(OF_A_NUMBER, k, k),
        lambda: rules.gaussian_moment(OF_A_NUMBER, y, mul(y, Term("function", OUTCOME, value="Y"))),
        lambda: rules.gaussian_moment(integrable(NUMBER[0]), y, power(y, 2)),
        lambda: rules.gaussian_moment(OF_A_VECTOR, y, y),
        lambda: rules.gaussian_moment(
            OF_A_VECTOR, z, Term("value", Term("map", z.shape[0], value="f"), z)
        ),
        lambda: rules.stein(OF_A_NUMBER, y, power(y, 2), y),
        lambda: rules.stein(OF_A_VECTOR, z, times(A, z), Term("transpose", A)),
        lambda: rules.stein(OF_A_VECTOR, z, Term("norm2", z), z),
    ],
)
def test_what_the_rules_refuse(step):
    with pytest.raises(RefusedError):
        step()
