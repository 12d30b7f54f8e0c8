"""Random text is refused cleanly or read; what is read means what Python's grammar says."""

import ast
import operator
import random
import re
from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from certiform.verify.errors import InputError
from certiform.verify.kernel.building import number
from certiform.verify.kernel.evaluation import Truth, decide
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from tests.reading import parse_formula

KINDS = {"n": "integer", "s": "sequence", "x": "real", "y": "real"}
VALID = [
    "0 < x <= 1 and not ( y != 2 ) or | x | >= ⌊ y ⌋",
    "Sum ( 1 / i ^ 2 , ( i , 1 , n ) ) <= 2 - 1 / n",
    "Piecewise ( ( x , x > 0 ) , ( - x , True ) ) = max ( x , - x )",
    "if x > 0 then ( 1 if y < 0 else √ x ) * log ( x , 2 ) >= s [ n + 1 ] % 1e-3",
]
WORDS = [*{word: None for line in VALID for word in line.split()}, "²", "=>", ".", "9^9", "0", "e"]
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


def is_read(typed):
    try:
        term = parse_formula(typed, KINDS, implicit=True)
    except InputError as error:
        assert 1 <= int(re.search(r"column (\d+)", str(error))[1]) <= len(typed) + 1
        return False
    assert term.sort == "boolean"
    return True


@settings(max_examples=150)
@given(st.text())
def test_any_text_is_read_or_refused(typed):
    is_read(typed)
    is_read(f"x {typed} > 0")


def test_damaged_formulas_are_read_or_refused():
    chance, read = random.Random(0), 0
    for _ in range(2000):
        words = chance.choice(VALID).split()
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(words) + 1)
            removed = chance.choice([0, 1, 1, 2, 99])
            words[at : at + removed] = chance.choices(WORDS, k=chance.randint(0, 1))
        read += is_read(chance.choice([" ", " ", ""]).join(words))
    assert 50 < read < 1500


def expression(chance, depth):
    """Brackets are placed at random, so that precedence decides the meaning."""
    if depth == 0:
        return chance.choice(["x", "y", "0", "1", "2", "3", "0.1", "2.5e-1"])
    left, right = expression(chance, depth - 1), expression(chance, chance.randrange(depth))
    power = chance.choice(["2", "-1", "(-2)", "0", "2**2", "-1**2"])
    return chance.choice(
        [
            *(f"{left} {sign} {right}" for sign in "+-*/%"),
            *(f"{sign}{left}" for sign in "-+"),
            f"({left})",
            f"({left})**{power}",
            f"{left} / x**{power}",
            f"abs({left})",
            f"{chance.choice(['min', 'max'])}({left}, {right})",
        ]
    )


def python_value(node, point):
    match node:
        case ast.Constant():
            return Fraction(repr(node.value))
        case ast.Name():
            return point[node.id]
        case ast.Call():
            function = {"abs": abs, "min": min, "max": max}[node.func.id]
            return function(*(python_value(each, point) for each in node.args))
    operands = [node.operand] if isinstance(node, ast.UnaryOp) else [node.left, node.right]
    return OPERATORS[type(node.op)](*(python_value(each, point) for each in operands))


def test_values_match_python_and_survive_printing():
    chance, undefined = random.Random(1), 0
    for _ in range(500):
        typed = expression(chance, chance.randint(1, 5))
        point = {name: Fraction(chance.randint(-5, 5), chance.randint(1, 3)) for name in "xy"}
        try:
            value, truth = python_value(ast.parse(typed, mode="eval").body, point), Truth.TRUE
        except ZeroDivisionError:
            value, truth, undefined = 0, Truth.UNDEFINED, undefined + 1
        formula = Term("eq", parse_formula(f"{typed} = 0", KINDS).args[0], number(value))
        assert decide(formula, point) is truth, typed
        if truth is Truth.TRUE:
            assert decide(parse_formula(text(formula), KINDS), point) is truth, typed
    assert 10 < undefined < 250
