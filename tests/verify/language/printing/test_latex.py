import re
from fractions import Fraction

import pytest

from certiform.verify.kernel.building import add, between, div, mul, neg, number, sub, variable
from certiform.verify.kernel.operators import OPERATORS
from certiform.verify.kernel.outcomes import OUTCOME
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.latex import latex
from certiform.verify.language.printing.text import text

x, y = variable("x"), variable("y")
i, n = variable("i", "integer"), variable("n", "integer")
A = Term("matrix", n, n, value="A")
TWO = number(2)
SUM = Term("sum", i, number(1), n, Term("function", i, value="p"))


def bare(term):
    return re.sub(r"\\left|\\right(?![a-z])|\\[,;]| ", "", latex(term))


@pytest.mark.parametrize(
    ("term", "shown"),
    [
        (variable("eta"), r"\eta"),
        (variable("η₁"), r"\eta_{1}"),
        (variable("Sigma_xy"), r"\Sigma_{{\mathrm{xy}}}"),
        (variable("x_0'"), "x'_{0}"),
        (Term("matrix", n, n, i, value="W_gd"), r"W_{{\mathrm{gd}}}(i)"),
        (number(Fraction(-3, 4)), r"-\frac{3}{4}"),
        (sub(x, sub(y, TWO)), "x-(y-2)"),
        (neg(neg(x)), "-(-x)"),
        (mul(x, number(-2)), "x(-2)"),
        (mul(TWO, div(x, y)), r"2\cdot\frac{x}{y}"),
        (mul(TWO, number(3)), r"2\cdot3"),
        (div(add(x, y), add(x, TWO)), r"\frac{x+y}{x+2}"),
        (Term("pow", neg(x), TWO), "(-x)^{2}"),
        (neg(Term("pow", x, TWO)), "-x^{2}"),
        (Term("pow", Term("pow", x, y), TWO), "(x^{y})^{2}"),
        (Term("pow", number(Fraction(2, 3)), n), r"(\frac{2}{3})^{n}"),
        (Term("pow", x, number(Fraction(-1, 2))), r"\frac{1}{\sqrt{x}}"),
        (mul(x, SUM), r"x\sum_{i=1}^{n}p_{i}"),
        (mul(mul(x, SUM), y), r"(x\sum_{i=1}^{n}p_{i})y"),
        (Term("transpose", Term("matrix_mul", A, A)), r"(AA)^{\top}"),
        (Term("eq", variable("eta"), variable("η")), r"{\text{eta}}={\text{η}}"),
        (between(x, y, TWO), r"x\ley\le2"),
        (Term("eq", Term("function", n, value="x"), variable("x_n")), "x(n)=x_{n}"),
    ],
)
def test_the_formula_keeps_its_meaning(term, shown):
    assert bare(term) == shown


def test_each_operator_has_a_form_of_its_own():
    samples = {"n": x, "i": n, "r": y, "b": Term("lt", x, y), "m": Term("identity", number(1))}
    samples["u"] = samples["q"] = y
    samples |= {"o": OUTCOME, "s": Term("random", OUTCOME, Term("function", OUTCOME, value="X"))}
    samples["f"] = Term("map", number(1), value="g")
    values = {"number": Fraction(7), "variable": ("z", "real"), "function": "f", "matrix": "B"}
    values |= {"map": "h", "random_integer": "N", "named_norm": "M"}
    values |= {"opaque": "D", "opaque_matrix": "G"}
    samples["N"] = Term("named_norm", value="K")
    shown = [
        latex(Term(op, *(samples[x] for x in letters.replace("*", "")), value=values.get(op)))
        for op, letters in ((op, operator.takes) for op, operator in OPERATORS.items())
        # A map is applied as a function is, and a random variable is shown as its value.
        if op not in ("and", "or", "image", "random")
    ]
    shown += [latex(Term(op, samples["b"], samples["b"])) for op in ("and", "or")]
    assert len(set(shown)) == len(shown)
    assert all(each.count("{") == each.count("}") for each in shown)


def test_a_name_that_looks_like_a_number_is_quoted():
    assert latex(variable("2")) == r"\text{“}{\mathit{2}}\text{”}"


@pytest.mark.parametrize(
    "name", [r"\input{a}", "a$b", "<b>", "a_b_c", "_", "a%b^c~", "}{", "frac", "a\nb", "x_\\y", "'"]
)
def test_a_name_stays_text(name):
    shown = latex(variable(name)).removeprefix(r"\text{“}").removesuffix(r"\text{”}")
    words = re.sub(r"\\(text|mathit|mathrm)\{[\w()+']*\}|\\_", "", shown)
    assert re.fullmatch(r"(x_\{)?\{\}\}?", words)


@pytest.mark.parametrize(
    ("name", "plain"),
    [
        ("D", "D(x + 1, y)"),
        (r"#\odot#", r"((x + 1)\odot y)"),
        ("det(#)", "det(x + 1)(y)"),
        ("$\\input{a}%#\n", r"($\input{a}%(x + 1) )(y)"),
    ],
)
def test_an_opaque_term_shows_its_parts_in_their_places_and_stays_text(name, plain):
    term = Term("opaque", Term("add", variable("x"), number(1)), variable("y"), value=name)
    assert text(term) == plain
    shown = latex(term)
    assert shown.count("{") == shown.count("}")
    assert {*re.findall(r"\\[a-z]+|[$%#]", shown)} <= {r"\text", r"\left", r"\right"}
