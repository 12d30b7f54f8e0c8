"""The kernel's logic against a second, naive reading of random terms, in exact arithmetic."""

import math
import operator
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import product
from random import Random

import numpy as np
import pytest

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, TRUE, all_of, eq, for_each, number, variable
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.evaluation import Evaluator, Truth
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import COMPARISONS
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term

REALS = [variable(name) for name in "xy"]
INTEGERS = [variable(name, "integer") for name in ("i", "i'", "#0")]
"""The last two have the names that the kernel itself gives to bound variables."""
VALUES = [Fraction(n) for n in (0, 0, 1, -1, 2, 4, -2)] + [Fraction(1, 4), Fraction(-1, 2)]
EXPONENTS = [Fraction(n) for n in (0, 2, 3, -1, -1, -2)] + [Fraction(n, 2) for n in (1, -1, 3)]
OPERATORS = ["add", "mul", "pow", "pow", "max", "mod", "abs", "ite", "sum", "function", "integer"]
SIZES = [*INTEGERS[:2], ONE]


class InexactError(Exception):
    """The value is irrational, or too large."""


def power(base, exponent):
    if abs(exponent) > 20:
        raise InexactError
    if exponent.denominator == 1:
        return base ** int(exponent) if base or exponent >= 0 else 0
    if base <= 0:
        return 0
    root = Fraction(*map(math.isqrt, base.as_integer_ratio()))
    if exponent.denominator != 2 or root**2 != base:
        raise InexactError
    return root**exponent.numerator


def sign(x):
    return (x > 0) - (x < 0)


def entries(rows, columns, entry):
    """A size below zero counts as zero."""
    matrix = np.zeros((max(int(rows), 0), max(int(columns), 0)), dtype=object)
    for row, column in np.ndindex(matrix.shape):
        matrix[row, column] = entry(row + 1, column + 1)
    return matrix


MEANINGS = {
    **{op: getattr(operator, op) for op in COMPARISONS},
    "add": lambda *xs: sum(xs),
    "mul": lambda *xs: math.prod(xs),
    "pow": power,
    "mod": lambda a, b: a % b if b else a,
    "abs": abs,
    "sign": sign,
    "floor": math.floor,
    "ceil": math.ceil,
    "min": min,
    "max": max,
    "ite": lambda condition, then, otherwise: then if condition else otherwise,
    "function": lambda i: (i * i + i) % 5 - 1,
    "and": lambda *parts: all(parts),
    "or": lambda *parts: any(parts),
    "not": operator.not_,
    "implies": lambda a, b: not a or b,
    "matrix": lambda m, n: entries(m, n, lambda r, c: (r * r + 3 * c + r * c) % 4 - 1),
    "zeros": lambda m, n: entries(m, n, lambda r, c: 0),
    "identity": lambda n: entries(n, n, lambda r, c: int(r == c)),
    "unit": lambda n, i: entries(n, 1, lambda r, c: int(r == i)),
    "matrix_add": lambda *ms: reduce(np.add, ms),
    "matrix_mul": lambda *ms: reduce(np.dot, ms),
    "scale": lambda x, m: m * x,
    "transpose": np.transpose,
    "moment": lambda a, b: a.dot(b.T),
    "entry_sign": np.vectorize(sign, otypes=[object]),
    "trace": lambda m: sum(m.diagonal()),
    "norm2": lambda m: sum((m * m).flat),
    "matrix_eq": np.array_equal,
}


def total(term, point):
    """The value of a term where an operation outside its domain gives 0."""

    def body(at):
        return total(term.args[-1], {**point, term.args[0]: Fraction(at)})

    if term.op in ("number", "variable"):
        return point.get(term, term.value)
    if term.op == "forall":
        return all(body(at) for at in range(-3, 5))
    if term.op in ("sum", "diag"):
        one, other = (int(total(arg, point)) for arg in term.args[1:3])
        if term.op == "diag":
            return entries(one, other, lambda r, c: body(r) if r == c else 0)
        if other - one > 20:
            raise InexactError
        return sum(map(body, range(one, other + 1)), Fraction(0))
    result = MEANINGS[term.op](*(total(arg, point) for arg in term.args))
    return Fraction(result) if term.sort in ("real", "integer") else result


class Draw(Random):
    """Random terms, with so few names that binders often shadow one another."""

    def point(self):
        reals = {x: self.choice(VALUES) for x in REALS}
        return reals | {i: Fraction(self.randint(-1, 3)) for i in INTEGERS}

    def integer(self, depth):
        op = self.choice(["leaf", "leaf", "add", "mul", "mod", "min", "floor", "ceil", "sign"])
        if depth <= 0 or op == "leaf":
            return self.choice([*INTEGERS, number(self.randint(-1, 2))])
        if op in ("floor", "ceil", "sign"):
            return Term(op, self.real(depth - 1))
        return Term(op, self.integer(depth - 1), self.integer(depth - 1))

    def real(self, depth):
        if depth <= 0:
            return self.choice([*REALS, *INTEGERS, number(self.choice(VALUES))])
        inner = depth - 1
        match op := self.choice(OPERATORS):
            case "pow":
                exponent = number(self.choice(EXPONENTS)) if self.random() < 0.8 else self.real(0)
                return Term(op, self.real(inner), exponent)
            case "abs":
                return Term(op, self.real(inner))
            case "ite":
                return Term(op, self.formula(inner - 1), self.real(inner), self.real(inner))
            case "sum":
                ends = self.integer(0), self.integer(min(inner, 1))
                return Term(op, self.choice(INTEGERS), *ends, self.real(inner))
            case "function":
                return Term(op, self.integer(inner), value="f")
            case "integer":
                return self.integer(depth)
        return Term(op, self.real(inner), self.real(inner))

    def formula(self, depth):
        op = self.choice(["compare", "compare", "and", "or", "implies", "not", "forall"])
        if depth <= 0 or op == "compare":
            sides = self.real(max(depth, 1)), self.real(self.randint(0, 1))
            return Term(self.choice(COMPARISONS), *sides)
        if op == "forall":
            index, last = self.sample(INTEGERS, 2)
            last = Term("min", last, number(3))
            return for_each(index, number(self.randint(-1, 1)), last, self.formula(depth - 1))
        return Term(op, *(self.formula(depth - 1) for _ in range(1 if op == "not" else 2)))

    def matrix(self, rows, columns, depth):
        if depth <= 0:
            leaves = [
                Term("matrix", rows, columns, value="A"),
                Term("diag", self.choice(INTEGERS), rows, columns, self.real(self.randint(0, 1))),
            ]
            if rows == columns:
                leaves.append(Term("identity", rows))
            if columns == ONE:
                leaves.append(Term("unit", rows, self.integer(0)))
            return self.choice(leaves)

        def part(m=rows, n=columns):
            return self.matrix(m, n, self.randint(0, depth - 1))

        size = self.choice(SIZES)
        builders = {
            "matrix_mul": lambda: (part(n=size), part(m=size)),
            "moment": lambda: (part(n=size), part(columns, size)),
            "matrix_add": lambda: (part(), part()),
            "transpose": lambda: (part(columns, rows),),
            "scale": lambda: (self.real(0), part()),
            "entry_sign": lambda: (part(),),
        }
        op = self.choice([*builders, "matrix_mul", "matrix_mul"])
        return Term(op, *builders[op]())

    def with_matrices(self):
        rows, columns = self.choice(SIZES), self.choice(SIZES)
        matrix, square = self.matrix(rows, columns, 3), self.matrix(rows, rows, 3)
        trace = Term("trace", square)
        summed = Term("sum", self.choice(INTEGERS), ONE, self.choice(INTEGERS), trace)
        equation = eq(matrix, self.matrix(rows, columns, 1))
        return self.choice([matrix, Term("norm2", matrix), trace, summed, equation])

    def term(self):
        return self.choice([lambda: self.real(3), lambda: self.formula(2), self.with_matrices])()


def normal_form_keeps_the_value(draw):
    term, point = draw.term(), draw.point()
    assert np.array_equal(total(term, point), total(normal(term), point)), (term, point)
    assert normal(normal(term)) == normal(term)
    return True


def rewriting_keeps_the_value_where_the_equations_hold(draw):
    term, point = draw.term(), draw.point()
    parts = [part for part in term.subterms() if part.sort != "boolean" and part.op != "number"]
    equations = []
    for part in draw.sample(parts, min(len(parts), 3)):
        for _ in range(8):
            other = draw.matrix(*part.shape, 1) if part.shape else draw.real(draw.randint(0, 1))
            if np.array_equal(total(part, point), total(other, point)):
                equations.append(eq(part, other))
                break
    with suppress(rules.MalformedError, rules.TooLargeError, RecursionError):
        rewritten = normal(term, tuple(equations))
        assert np.array_equal(total(term, point), total(rewritten, point)), (term, equations, point)
        return rewritten != normal(term)


def substitution_captures_nothing(draw):
    term, point = draw.term(), draw.point()
    new = {draw.choice(REALS): draw.real(1), draw.choice(INTEGERS): draw.choice(INTEGERS)}
    moved = point | {old: total(value, point) for old, value in new.items()}
    assert np.array_equal(total(substitute(term, new), point), total(term, moved)), (
        term,
        new,
        point,
    )
    return True


def prover_and_evaluator_agree_on_definedness(draw):
    formula, point, domain = draw.formula(3), draw.point(), Domain({})
    values = {x.value[0]: value for x, value in point.items()}
    values["f"] = [MEANINGS["function"](i) for i in range(1, 30)]
    if (truth := Evaluator(values).truth(formula)) is Truth.UNKNOWN:
        return False
    assert total(domain.holds(formula), point) == (truth is Truth.TRUE), (formula, point)
    assert total(domain.fails(formula), point) == (truth is Truth.FALSE), (formula, point)
    return True


def arithmetic_proves_nothing_that_a_point_refutes(draw):
    """Each premise holds at the point and the goal fails there, so a proof would be wrong."""
    point, formulas = draw.point(), [draw.formula(2) for _ in range(3)]
    formulas += [eq(x, number(value)) for x, value in point.items() if draw.random() < 0.8]
    true = [each if total(each, point) else Term("not", each) for each in formulas]
    with pytest.raises(rules.RefusedError):
        rules.arithmetic(Term("not", true[0]), [*map(rules.assume, true[1:])], seconds=0.05)
    return True


def ball_proves_nothing_that_a_point_refutes(draw):
    pinned = {i: number(draw.randint(-1, 3)) for i in INTEGERS}
    formula = substitute(draw.formula(2), pinned)
    box = {x: tuple(sorted(draw.sample(VALUES, 2))) for x in REALS}
    try:
        rules.ball(formula, box, 20)
    except rules.RefusedError:
        return False
    inside = ([v for v in VALUES if low <= v <= high] for low, high in box.values())
    for values in product(*inside):
        point = dict(zip(REALS, values, strict=True))
        assert total(Domain({}).holds(formula), point), (formula, point)
    return True


def contradictory_hypotheses_are_never_found_satisfiable(draw):
    formula, point = draw.formula(2), draw.point()
    false = Term("not", formula) if total(formula, point) else formula
    pins = all_of(*(eq(x, number(value)) for x, value in point.items()))
    statement = rules.Statement("contradictory", (pins, false), TRUE)
    with pytest.raises(rules.RefusedError):
        rules.conclude(statement, rules.arithmetic(statement.goal))
    return True


@pytest.mark.parametrize(
    ("check", "trials"),
    [
        (normal_form_keeps_the_value, 300),
        (rewriting_keeps_the_value_where_the_equations_hold, 150),
        (substitution_captures_nothing, 300),
        (prover_and_evaluator_agree_on_definedness, 300),
        (arithmetic_proves_nothing_that_a_point_refutes, 12),
        (ball_proves_nothing_that_a_point_refutes, 100),
        (contradictory_hypotheses_are_never_found_satisfiable, 20),
    ],
)
def test_on_random_terms(check, trials):
    """A check returns whether its trial tested anything, and enough of them must."""
    tested = 0
    for seed in range(trials):
        with suppress(InexactError):
            tested += bool(check(Draw(seed)))
    assert tested >= trials // 10
