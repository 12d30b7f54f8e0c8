from fractions import Fraction

import pytest

from certiform.verify.kernel import probability, rules
from certiform.verify.kernel.building import FALSE, ONE, ZERO, eq, variable
from certiform.verify.kernel.obligations import induction_cases, monotone_condition
from certiform.verify.kernel.outcomes import OUTCOME, gaussian, independent, known, mean
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.backtracking import Backtracking
from certiform.verify.prover.engine.state import State
from certiform.verify.prover.tactics.table import TACTICS
from tests.reading import parse_formula


def formula(text):
    return parse_formula(text, {"x": "real", "y": "real", "n": "integer"})


def statement(name, conclusion, *hypotheses):
    return Statement(name, tuple(map(formula, hypotheses)), formula(conclusion))


def facts_about_chance():
    X, Y, z = probability.X, probability.Y, variable("z")
    law, drawn = gaussian(X, ZERO, ONE), substitute(X, {OUTCOME: probability.DRAWN})
    return [
        rules.almost_everywhere(OUTCOME, rules.arithmetic(eq(X, X))),
        rules.almost_equal(mean(X), mean(Y)),
        rules.composed(known(X, ZERO)),
        rules.freeze(drawn, independent(X, Y)),
        rules.gaussian_moment(law, z, z),
        rules.stein(law, z, z, ONE),
    ]


@pytest.fixture(scope="session")
def judgements():
    """One of each verdict. Between them, their proofs call every rule of the kernel."""
    x, y, n = variable("x"), variable("y"), variable("n", "integer")
    blank = Backtracking(TACTICS, State()).blank
    square = statement("square", "x^2 + 1 >= 2*x")
    lemma = rules.conclude(square, rules.arithmetic(square.goal))

    for_all = Term("forall", n, formula("n >= 0 => 2*n >= n"))
    by_induction = rules.induction(for_all, *map(blank.prove, induction_cases(for_all)))
    double = formula("2*x > 0").args[0]
    slope = blank.prove(monotone_condition(double, x, ZERO, ONE, True))
    ball = rules.ball(formula("exp(y) < 3"), {y: (Fraction(0), Fraction(1))})
    main = statement("main", "0 < exp(y) < 3 and y^2 + 1 >= 2*y", "0 <= y", "y <= 1")
    inside = rules.arithmetic(ball.formula.args[0], [*map(rules.assume, main.conditions)])
    premises = [
        rules.detach(ball, inside),
        rules.instance(rules.lemma(lemma), {x: y}),
        rules.instance(rules.textbook("exp-positive"), {x: y}),
        rules.enclose(formula("exp(-x) <= 1"), {x: (Fraction(0), None)}, 1),
        rules.specialise(by_induction, ONE),
        rules.extremum(Term("inf", x, double), y),
        rules.monotone(double, x, ZERO, ONE, True, slope),
        *facts_about_chance(),
    ]
    impossible = statement("impossible", "x = 7", "x > 1", "x < 0")
    contradictory = blank.assuming(Term("and", *impossible.conditions))
    return [
        rules.conclude(main, rules.arithmetic(main.goal, premises), {"y": Fraction(1, 2)}),
        rules.refute(statement("false", "x^2 > x", "x > 0"), {"x": Fraction(1, 2)}),
        rules.contradict(impossible, contradictory.prove(FALSE)),
    ]
