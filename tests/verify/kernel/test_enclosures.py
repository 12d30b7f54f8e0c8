"""The rule `enclose`, held against the evaluator of `recheck`."""

from fractions import Fraction
from random import Random

import pytest
from flint import arb, ctx, fmpq

from certiform.verify.checking.certificates.spot.meaning import Budget, Meaning
from certiform.verify.kernel import enclosures, intervals, rules
from certiform.verify.kernel.building import PI, between, number, variable
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from tests.reading import parse_formula

x, y = variable("x"), variable("y")
OPERATORS = [*sorted(intervals.ENCLOSED - {"pi"}), *["add", "add", "mul", "pow"] * 3]
NUMBERS = [Fraction(each) for each in ("0", "1", "-1", "2", "3", "-2", "1/2", "-1/2", "1/3")]


def random_term(random, depth, leaves):
    if depth == 0:
        return random.choice([*leaves, *leaves, number(random.choice(NUMBERS)), PI])
    op = random.choice(OPERATORS)
    first, second = (random_term(random, random.randrange(depth), leaves) for _ in range(2))
    if op == "pow" and random.random() < 0.8:
        second = number(random.choice(NUMBERS))
    return Term(op, first, second) if op in ("add", "mul", "pow", "min", "max") else Term(op, first)


def random_range(random):
    """A value, and a range that holds it, often as an end."""
    at, scale = random.choice(NUMBERS), random.choice((Fraction(1, 64), Fraction(1, 2), 3))
    reaches = [0, scale, scale, scale / Fraction(3), None]
    below, above = random.choice(reaches), random.choice(reaches)
    return at, (None if below is None else at - below, None if above is None else at + above)


def missed_values(seeds):
    """Terms that take a value at a point, though the rule says that they never do."""
    enclosures._obstacle.cache_clear()
    for random in map(Random, seeds):
        drawn = {each: random_range(random) for each in random.choice(([x], [x], [x, y]))}
        term = Term("add", *(random_term(random, 3, [*drawn]) for _ in range(2)))
        point = {each.value[0]: fmpq(*at.as_integer_ratio()) for each, (at, _) in drawn.items()}
        try:
            with ctx.workprec(300):
                ball = arb(Meaning(lambda cell, p=point: p[cell.name], Budget(999)).value(term, {}))
                digits = (ball * 2**100).mid().floor().unique_fmpz() if abs(ball) < 1e20 else None
        except ArithmeticError:
            continue
        if digits is not None:
            low, high = (number(Fraction(int(digits) + step, 2**100)) for step in (-1, 2))
            avoids = Term("not", between(low, term, high))
            region = {each: ends for each, (_, ends) in drawn.items()}
            if enclosures.obstacle(avoids, region, 3) is None:
                yield text(term), drawn


def test_no_value_is_missed():
    assert not list(missed_values(range(600)))


@pytest.mark.parametrize(
    "fault",
    [
        (enclosures, "arb_poly", lambda terms, whole=enclosures.arb_poly: whole(terms[:-1])),
        (intervals, "_absolute", lambda interval: interval),
        (intervals, "_corner", lambda a, b: abs(a * b) if (a * b).is_finite() else a),
    ],
    ids=["no remainder", "no folding", "no signs"],
)
def test_a_fault_that_is_put_in_is_found(monkeypatch, fault):
    monkeypatch.setattr(*fault)
    try:
        assert next(missed_values(range(600)), None)
    finally:
        enclosures._obstacle.cache_clear()


@pytest.mark.parametrize(
    ("true", "false", "low", "high"),
    [
        ("1/x >= 1", "1/x > 1", 0, 1),
        ("1/x^2 >= 1", "1/x >= 1", -1, 1),
        ("asin(x) + sqrt(1 - x) > 0.99", "asin(x) + sqrt(1 - x) > 1", 0, 1),
        ("sin(x)*exp(-x) < 0.33", "sin(x)*exp(-x) < 0.32", 0, None),
        ("abs(atan(x)) < 1.571", "abs(atan(x)) < 1.57", None, None),
        ("x^x > 0.69", "x^x > 0.7", 0.125, 2),
        ("tan(x) > 1.5 or x > 1.5", "tan(x) > 1.5 or x > 1.6", 1, 2),
        ("sin(x)^2 + cos(x)^2 < 1 + 1e-15", "sin(x)^2 + cos(x)^2 < 1", 0, 1),
        ("x^2 <= 1 => cos(x) > 0.54", "x^2 <= 1 => cos(x) > 0.55", None, None),
    ],
)
def test_a_true_bound_passes_and_its_neighbour_does_not(true, false, low, high):
    true, false = (parse_formula(each, {"x": "real"}) for each in (true, false))
    assert rules.enclose(true, {x: (low, high)}, 500).formula.args[-1] in (true, true.args[-1])
    with pytest.raises(rules.RefusedError):
        rules.enclose(false, {x: (low, high)}, 500)


def test_the_fact_holds_only_where_the_formula_is_defined():
    fact = rules.enclose(parse_formula("1/x >= 1", {"x": "real"}), {x: (0, 1)}, 1)
    assert text(fact.formula) == "if x >= 0 and x <= 1 and x != 0 then 1/x >= 1"
    either = parse_formula("x > 2 or 1/x >= 1", {"x": "real"})
    assert "x != 0" in text(rules.enclose(either, {x: (0, 1)}, 1).formula)
