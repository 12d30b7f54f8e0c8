"""A smooth function needs its entry in the table of operators, and no other line."""

import subprocess
import sys

import pytest

ADD = """
from certiform.verify.kernel import operators
from certiform.verify.kernel.operators import X, Operator

slope = "pow", ("add", -1, ("pow", X, 2)), ("mul", -1, ("pow", 2, -1))
operators.OPERATORS["acosh"] = Operator(
    "n", "real", slope=slope, arb="acosh", exact={1: 0}, domain=("ge", X, 1), smooth=("gt", X, 1),
    spellings=("acosh", "arcosh"), sympy="acosh", numpy="arccosh",
)
operators.SMOOTH += ("acosh",)
"""
USE = r"""
import math

import sympy
from flint import arb
from pytest import approx

from certiform.verify.agreement.formulas import numeric
from certiform.verify.agreement.instance import Instance
from certiform.verify.checking.certificates.spot.meaning import Budget, Meaning
from certiform.verify.kernel.building import variable
from certiform.verify.kernel.calculus import differentiate
from certiform.verify.kernel.evaluation import Evaluator
from certiform.verify.kernel.statement import Statement
from certiform.verify.language.sympy.exact import from_sympy
from certiform.verify.language.printing.latex import latex
from tests.reading import parse_formula
from certiform.verify.language.printing.text import text
from certiform.verify.language.sympy.typed import formula_of
from certiform.verify.errors import InputError
from certiform.verify.prover.numbers import balls as search
from certiform.verify.prover.decide import decide

symbol, x = sympy.Symbol("x", real=True), variable("x")
claim = parse_formula("arcosh(x) <= 2", {"x": "real"})
assert claim is from_sympy(sympy.acosh(symbol) <= 2) is formula_of(sympy.acosh(symbol) <= 2)
assert text(claim) == "acosh(x) <= 2"
assert latex(claim) == r"\mathrm{acosh}\left( x \right) \le 2"

call, expected = from_sympy(sympy.acosh(symbol)), approx(math.acosh(3))
assert float(Evaluator({"x": 3}).value(call)) == expected
assert float(search.value(call, search.values_of({x: arb(3)}))) == expected
assert float(Instance({"x": 3.0}).value(call)) == expected
assert numeric(sympy.acosh(symbol), symbol)(3) == expected
assert numeric(sympy.acosh(symbol + 1), symbol)(2e-20) == approx(2e-10, rel=1e-9, abs=0)
assert float(Evaluator({"x": 3}).value(differentiate(call, x))) == approx(8**-0.5)

assert Meaning(lambda cell: arb(3), Budget(100)).truth(claim, {}) == "unknown"
assert decide(Statement("false", (), claim), 30).verdict == "refuted"
try:
    parse_formula("acosh(10)^1000000 > 0", {})
except InputError as error:
    print(error)
"""
TEXT_ONLY = """
import sys

import certiform.verify.language.files.claims_file
import certiform.verify.language.printing.latex
import certiform.verify.language.printing.text
import certiform.verify.prover.numbers.balls

print(sorted({"numpy", "sympy"} & sys.modules.keys()))
"""


@pytest.mark.parametrize(
    ("program", "printed"),
    [(ADD + USE, "this constant is too large"), (TEXT_ONLY, "[]")],
    ids=["one entry adds a function", "text needs neither sympy nor numpy"],
)
def test_in_a_fresh_interpreter(program, printed):
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert printed in done.stdout
