from fractions import Fraction

import pytest

from verify.proof import kernel
from verify.proof.context import Context
from verify.proof.logic.building import FALSE, ONE, ZERO, variable
from verify.proof.logic.obligations import induction_cases, monotone_condition
from verify.proof.logic.statement import Statement
from verify.proof.logic.terms import Term
from verify.user.parser import parse_formula


def formula(text):
    return parse_formula(text, {"x": "real", "y": "real", "n": "integer"})


def statement(name, conclusion, *hypotheses):
    return Statement(name, tuple(map(formula, hypotheses)), formula(conclusion))


@pytest.fixture(scope="session")
def judgements():
    """One of each verdict. Between them, their proofs call every rule of the kernel."""
    x, y, n = variable("x"), variable("y"), variable("n", "integer")
    square = statement("square", "x^2 + 1 >= 2*x")
    lemma = kernel.conclude(square, kernel.arithmetic(square.goal))

    for_all = Term("forall", n, formula("n >= 0 => 2*n >= n"))
    by_induction = kernel.induction(for_all, *map(Context().prove, induction_cases(for_all)))
    double = formula("2*x > 0").args[0]
    slope = Context().prove(monotone_condition(double, x, ZERO, ONE, True))
    ball = kernel.ball(formula("exp(y) < 3"), {y: (Fraction(0), Fraction(1))})
    main = statement("main", "0 < exp(y) < 3 and y^2 + 1 >= 2*y", "0 <= y", "y <= 1")
    inside = kernel.arithmetic(ball.formula.args[0], [*map(kernel.assume, main.conditions)])
    premises = [
        kernel.detach(ball, inside),
        kernel.instance(kernel.lemma(lemma), {x: y}),
        kernel.instance(kernel.textbook("exp-positive"), {x: y}),
        kernel.specialise(by_induction, ONE),
        kernel.monotone(double, x, ZERO, ONE, True, slope),
    ]
    impossible = statement("impossible", "x = 7", "x > 1", "x < 0")
    return [
        kernel.conclude(main, kernel.arithmetic(main.goal, premises), {"y": Fraction(1, 2)}),
        kernel.refute(statement("false", "x^2 > x", "x > 0"), {"x": Fraction(1, 2)}),
        kernel.contradict(impossible, Context.of(impossible).prove(FALSE)),
    ]
