"""Random terms, printed in varied styles, are read back. Damaged LaTeX is read or refused."""

import json
import random
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from certiform import Claim, InputError
from certiform.verify.kernel.normal import normal
from certiform.verify.language.printing.text import text

NAMES = {
    "x": ["x", "{x}"],
    "eta": [r"\eta ", r"{\eta}"],
    "epsilon": [r"\varepsilon ", r"{\varepsilon}"],
    "beta_1": [r"\beta_1 ", r"\beta_{1}", r"{\beta}_{1}"],
    "mhat": [r"\hat m", r"\widehat{m}"],
    "L_max": [r"L_{\max}", r"L_\mathrm{max}", r"L_{\text{max}}"],
}
VARIABLES = dict.fromkeys(NAMES, "real") | {"n": "integer"}
BRACKETS = ["(@)", "[@]", r"\left(@\right)", r"\Big[@\Big]", r"\bigl\{@\bigr\}", r"\rbr{@}"]
MACROS = r"\newcommand{\rbr}[1]{\left(#1\right)} \def\ratio#1#2{\frac{#1}{#2}}"
FRACTIONS = [r"\frac{@}{#}", r"\dfrac {@} {#}", r"{@ \over #}", r"\ratio{@}{#}"]
BARS = [r"\left|@\right|", r"\lvert @\rvert ", r"\bigl|@\bigr|"]
SUMS = [r"\sum_{i=1}^n ", r"\sum\limits^{n}_{i = 1}", r"\sum_{1 \le i \le n}", r"\sum_{i\in[n]}"]
SPACES = ["", "", " ", r"\,", r"\!", "~", " % a comment\n "]
SUM, PRODUCT, POWER, ATOM = range(4)


class Printer:
    """Makes a term as text with every bracket, and as LaTeX with only those that it needs."""

    def __init__(self, seed):
        self.chance = random.Random(seed)

    def style(self, forms, first="", second=""):
        before, _, after = self.chance.choice(forms).partition("@")
        return before + first + after.replace("#", second)

    def operand(self, depth, level):
        text, latex, own = self.term(depth)
        return f"({text})", latex if own >= level else self.style(BRACKETS, latex)

    def term(self, depth):
        choice = self.chance.choice
        if depth == 0:
            name = choice([*NAMES, "2", "13", "0.5"])
            return name, choice(NAMES.get(name, [name])), ATOM
        kinds = [self.sum, self.product, self.fraction, self.power, self.function, self.series]
        return choice([*kinds, self.sum, self.product])(depth - self.chance.randint(1, depth))

    def sum(self, depth):
        (a, left), (b, right) = self.operand(depth, SUM), self.operand(depth, PRODUCT)
        sign, space = self.chance.choice("+-"), self.style(SPACES)
        if self.chance.random() < 0.2:
            return f"-{b}", f"-{right}", SUM
        return f"{a} {sign} {b}", f"{left}{space}{sign}{space}{right}", SUM

    def product(self, depth):
        (a, left), (b, right) = self.operand(depth, PRODUCT), self.operand(depth, POWER)
        is_numeric = right[:1].isdigit() or b[1:2].isdigit() or "(2)/" in b or "(13)/" in b
        signs = [r"\cdot ", r" \times "] + ([] if is_numeric else [" ", r"\,", " "])
        return f"{a}*{b}", left + self.chance.choice(signs) + right, PRODUCT

    def fraction(self, depth):
        if self.chance.random() < 0.3:
            (a, left), (b, right) = self.operand(depth, PRODUCT), self.operand(depth, POWER)
            return f"{a}/{b}", f"{left}/{right}", SUM
        (a, left), (b, right) = self.operand(depth, SUM), self.operand(depth, SUM)
        return f"{a}/{b}", self.style(FRACTIONS, left, right), POWER

    def power(self, depth):
        (a, base), (b, exponent, _) = self.operand(depth, ATOM), self.term(0)
        return f"{a}^(-{b})", f"{base}^{{-{exponent}}}", POWER

    def function(self, depth):
        a, inner = self.operand(depth, SUM)
        bracketed = self.style(BRACKETS, inner)
        name, latex = self.chance.choice(
            [
                ("sqrt", rf"\sqrt{{{inner}}}"),
                ("exp", rf"e^{{{inner}}}"),
                ("exp", rf"\exp{bracketed}"),
                ("log", rf"\ln{bracketed}"),
                ("log", rf"\operatorname{{log}}{bracketed}"),
                ("abs", self.style(BARS, f"0 + {inner}")),
                ("floor", rf"\left\lfloor {inner}\right\rfloor "),
            ]
        )
        return f"{name}({a})", latex, POWER

    def series(self, depth):
        a, body = self.operand(depth, POWER)
        return f"Sum({a}*i, (i, 1, n))", f"{self.style(SUMS)}{body} i", SUM

    def formula(self):
        (a, left), (b, right) = self.operand(3, SUM), self.operand(4, SUM)
        sign, typed = self.chance.choice([("<=", r"\leq "), (">=", r"\geqslant "), ("=", "=")])
        layouts = [
            f"{left} {typed} {right}",
            rf"\[ {left} \overset{{(i)}}{{{typed}}} {right} \,. \]",
            rf"\begin{{align*}} {left} &{typed} {right} && \text{{(by $a = b$)}} \end{{align*}}",
            rf"\begin{{eqnarray}} && {left} \nonumber \\ &{typed}& {right} \end{{eqnarray}}",
        ]
        return f"{a} {sign} {b}", MACROS + self.chance.choice(layouts)


def test_random_terms_are_read_back():
    for seed in range(150):
        text, latex = Printer(seed).formula()
        meant, read = (Claim(each, variables=VARIABLES).statement for each in (text, latex))
        assert normal(read.conclusion) == normal(meant.conclusion), latex


def is_read(latex):
    try:
        return bool(Claim(latex, variables={"n": "integer"}).statement)
    except InputError:
        return False


@given(st.text())
def test_any_text_is_read_or_refused(typed):
    is_read(rf"\alpha {typed} \le 1")


PIECES = r"""
    { } ( ) [ ] | \| ^ _ & \\ , . ' ! $ # % - / = < x 1 \frac \sqrt \left \right \sum \max \log \hat
    \text \mathrm \mathbb \forall \in \dots \quad \nabla \top \langle \rangle \underbrace \overset
    \begin{cases} \end{cases} \def \let \iffalse \fi \implies \text{for} \mathbb{R} \succeq := I
""".split()  # noqa: SIM905


def damaged(chance, latex):
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(latex) + 1)
        added = " ".join(chance.choices(PIECES, k=chance.randint(0, 2)))
        latex = f"{latex[:at]}{added} {latex[at + chance.choice([0, 0, 1, 3, 200]) :]}"
    return latex


def kind_of(head):
    """As it is declared, for a name that needs no declaration."""
    words = [] if head.op == "function" and not head.shape else [head.sort]
    if head.shape:
        rows, columns = map(text, head.shape)
        is_plain = (rows, columns) == ("dim", "1")
        words = ["vector" if is_plain else f"matrix({rows}, {columns})"]
    return " ".join([*words, *["sequence"] * bool(head.indices)])


def typed_back(claim):
    """Its reading as plain text, with the same kinds."""
    statement = claim.statement
    heads = (x for x in statement.terms if x.symbol in statement.symbols)
    kinds = {x.symbol[0]: kind_of(x) for x in heads if x.symbol[0] != "dim"}
    return Claim(claim.origin.read_as, claim.origin.given, variables=kinds)


def test_damaged_formulas_are_refused_or_read_as_they_are_shown():
    lines = Path(__file__).with_name("latex.jsonl").read_text().splitlines()
    chance, formulas = random.Random(0), [json.loads(line)["latex"] for line in lines]
    typed = [f"${damaged(chance, chance.choice(formulas))}$" for _ in range(800)]
    read = [Claim(each, variables={"n": "integer"}) for each in typed if is_read(each)]
    assert 20 < len(read) < 600
    for claim in read:
        assert typed_back(claim).statement.conclusion == claim.statement.conclusion, claim.origin
