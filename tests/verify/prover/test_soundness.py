"""Random claims, tight and slightly false ones included, held against mpmath.

The oracle reads the claim's text with Python's parser, and shares no code with the prover.
"""

import ast
import operator
from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random

import mpmath
import pytest

from certiform.verify.language.printing.text import text

DIGITS = 120
TIE = mpmath.mpf(10) ** -90
CLAIMS_A_KIND = 12
SECONDS = 3

SHAPES = ("exp({})", "log(1 + {})", "sqrt(1 + {})", "1/(1 + {})", "({})**2", "exp(-{})")
CIRCULAR = ("sin({})", "cos({})", "tan({})", "atan({})", "asin({}/9)", "acos({}/3)", "asinh({})")
PARTS = ("x", "x/2", "x**2", "2*x")
NUDGES = ("0", "0", "1/10**3", "1/10**9", "1/10**25", "-1/10**9")
SHARP = (
    ("exp(x) >= 1 + x + (1/2 + {})*x**2", "x >= 0"),
    ("log(1 + x) <= x - (1/2 + {})*x**2/(1 + x)", "x >= 0"),
    ("x*log(x) >= x - 1 + {}", "x > 0"),
    ("x*log(x/y) >= (1 + {})*(x - y)", "x > 0", "y > 0"),
    ("(1 + x)**n >= 1 + (1 + {})*n*x", "x >= 0", "n >= 1"),
    ("sqrt(x*y) <= (x + y)/(2 + {})", "x >= 0", "y >= 0"),
    ("log(x) <= x - 1", "x > -({})"),
    ("abs(x)/sqrt(x) >= 0", "x >= -({})"),
)
SHARP_CIRCULAR = (
    ("sin(x) >= (1 + {})*x - x**3/6", "x >= 0"),
    ("cos(pi*x/2) >= 1 - x + {}", "x >= 0", "x <= 1"),
    ("atan(x) <= (1 - {})*x", "x >= 0"),
    ("asin(x) <= pi*x/2", "x >= 0", "x <= 1 + {}"),
    ("binomial(n + 1, 2) <= factorial(n + 1)/2 - {}", "n >= 1"),
)


class UndefinedError(Exception):
    pass


def real(result):
    if not isinstance(result, mpmath.mpf) or not mpmath.isfinite(result):
        raise UndefinedError
    return result


OPERATIONS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    "exp": mpmath.exp,
    "log": mpmath.log,
    "sqrt": mpmath.sqrt,
    **{name: getattr(mpmath, name) for name in ("sin", "cos", "tan", "asin", "acos", "atan")},
    **{name: getattr(mpmath, name) for name in ("asinh", "factorial", "binomial")},
    "abs": abs,
    "min": min,
    "max": max,
}


def value(node, point):
    match node:
        case str():
            return value(ast.parse(node.replace("^", "**"), mode="eval").body, point)
        case ast.Constant():
            return mpmath.mpf(node.value)
        case ast.Name():
            return +mpmath.pi if node.id == "pi" else point[node.id]
        case ast.UnaryOp():
            return -value(node.operand, point)
        case ast.BinOp():
            operation, parts = OPERATIONS[type(node.op)], (node.left, node.right)
        case ast.Call():
            operation, parts = OPERATIONS[node.func.id], node.args
    try:
        return real(operation(*(value(part, point) for part in parts)))
    except ZeroDivisionError:
        raise UndefinedError from None


def holds(formula, point):
    node = ast.parse(formula, mode="eval").body
    try:
        gap = value(node.left, point) - value(node.comparators[0], point)
    except UndefinedError:
        return False
    gap = gap if isinstance(node.ops[0], ast.Gt | ast.GtE) else -gap
    return gap > TIE if isinstance(node.ops[0], ast.Gt | ast.Lt) else gap >= -TIE


def expression(random):
    return random.choice(SHAPES).format(random.choice(PARTS))


def arbitrary(random):
    left = f"{expression(random)} {random.choice('+-*')} {expression(random)}"
    right = random.choice(("{}", "max({}, 1)", "2 + {}", "min({}, x)")).format(expression(random))
    start = random.choice(("x >= 0", "x > 1", "x >= -1"))
    return f"{left} {random.choice(('<=', '>=', '>'))} {right}", start, "x <= 3"


def tight(random):
    """A function against its own value at an end of the range, nudged."""
    f, end = f"{expression(random)} + {expression(random)}", random.choice(("1", "2"))
    bound = f.replace("exp", "EXP").replace("x", f"({end})").replace("EXP", "exp")
    rises = value(f"{f} - ({bound})", {"x": mpmath.mpf(end) + 0.01}) > 0
    nudge = random.choice(NUDGES)
    claim = f"{f} >= {bound} + {nudge}" if rises else f"{f} <= {bound} - ({nudge})"
    return claim, f"x >= {end}", "x <= 3"


def sharp(random):
    nudge = random.choice(NUDGES)
    return tuple(each.format(nudge) for each in random.choice(SHARP))


def circular(random):
    one, other = (random.choice(CIRCULAR).format(random.choice(PARTS)) for _ in range(2))
    left, right = f"{one} {random.choice('+-*')} {other}", f"{random.randint(-2, 4)}*x"
    start = random.choice(("x >= 0", "x > 1/2", "x >= -1"))
    return f"{left} {random.choice(('<=', '>=', '>'))} {right}", start, "x <= 1"


def sharp_circular(random):
    nudge = random.choice(NUDGES)
    return tuple(each.format(nudge) for each in random.choice(SHARP_CIRCULAR))


def points(formulas):
    near = [side * mpmath.mpf(10) ** -digits for digits in (2, 11, 28) for side in (1, -1)]
    reals = [mark + step for mark in (0, 1, 2) for step in (0, *near)]
    reals += [mpmath.mpf(k) / 4 for k in (-4, -3, -1, 1, 2, 3, 5, 6, 10, 12, 200)]
    words = {
        node.id for each in formulas for node in ast.walk(ast.parse(each)) if hasattr(node, "id")
    }
    ranges = {"x": reals, "y": reals[1::3], "n": (1, 2, 7)}
    names = [name for name in ranges if name in words]
    for chosen in product(*(ranges[name] for name in names)):
        yield dict(zip(names, map(mpmath.mpf, chosen), strict=True))


def exactly(given):
    if isinstance(given, Fraction):
        return mpmath.mpf(given.numerator) / given.denominator
    return value(text(given), {})


@pytest.mark.parametrize("kind", [arbitrary, tight, sharp, circular, sharp_circular])
def test_every_proof_survives_evaluation_and_every_witness_fails_the_text(settle, kind):
    random, verdicts = Random(2), Counter()
    for _ in range(CLAIMS_A_KIND):
        claim, *given = formulas = kind(random)
        result = settle(claim, *given, seconds=SECONDS)
        verdicts[result.verdict] += 1
        assert result.verdict != "vacuous", formulas
        with mpmath.workdps(DIGITS):
            if result.verdict == "proved":
                allowed = [p for p in points(formulas) if all(holds(each, p) for each in given)]
                assert allowed, formulas
                assert all(holds(claim, point) for point in allowed), formulas
            elif result.verdict == "refuted":
                witness = {name: exactly(each) for name, each in result.judgement.point.items()}
                assert all(holds(each, witness) for each in given), formulas
                assert not holds(claim, witness), formulas
    assert verdicts["proved"] and verdicts["refuted"], verdicts


@pytest.mark.parametrize("formulas", SHARP + SHARP_CIRCULAR)
def test_the_oracle_notices_the_smallest_nudge(formulas):
    claim, *given = formulas = [each.format("1/10**25") for each in formulas]
    with mpmath.workdps(DIGITS):
        allowed = [p for p in points(formulas) if all(holds(each, p) for each in given)]
        assert not all(holds(claim, point) for point in allowed)
