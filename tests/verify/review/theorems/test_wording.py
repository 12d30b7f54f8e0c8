"""No word of a theorem is passed over, and ordinary wordings are understood."""

import re
import tomllib
from pathlib import Path

import pytest

from certiform.verify.checking.checker import Checker, claims_in
from certiform.verify.checking.provers import Settings

HERE = Path(__file__).parent
CASES = tomllib.loads((HERE / "wordings.toml").read_text())
SGD = (HERE.parents[3] / "examples/sgd.tex").read_text()
PREAMBLE = SGD[: SGD.index(r"\section")] + r"\newcommand{\R}{\mathbb{R}}"
PROOF = SGD[SGD.index(r"\begin{proof}") : SGD.index(r"\end{document}")].replace(
    r"\frac{L\eta}{2}\sigma^2", r"\frac{L\eta^2}{2}\sigma^2"
)
BOUND = (
    r"\frac1T\sum_{t=0}^{T-1}\E\norm{\nabla f(x_t)}^2"
    r"\le \frac{2(f(x_0)-f^\star)}{\eta T} + L\eta\sigma^2"
)
PROVED_IN_FULL = 2
"""Of the wordings of SGD. The others need only give its statement."""


@pytest.fixture
def claim(tmp_path):
    def read(case):
        body = case if "<<" in case else f"<<{case}>>"
        body = body.replace("<<", "\n% certiform: check\n\\begin{theorem}")
        body = body.replace(">>", r"\end{theorem}")
        (path := tmp_path / "paper.tex").write_text(f"{PREAMBLE}{body}\n\\end{{document}}")
        return claims_in(path)[-1]

    return read


def judged(claim):
    return Checker(Settings(cache=False, jobs=1)).result(claim)


@pytest.mark.parametrize("case", CASES["false"])
def test_a_false_theorem_is_not_proved(claim, case):
    assert judged(claim(case)).verdict != "proved"


@pytest.mark.parametrize("case", CASES["true"])
def test_a_true_theorem_is_not_refuted(claim, case):
    assert judged(claim(case)).verdict != "refuted"


@pytest.mark.parametrize("case", CASES["provable"])
def test_an_ordinary_true_theorem_is_proved(claim, case):
    assert judged(claim(case)).verdict == "proved"


@pytest.mark.parametrize("case", CASES["refutable"])
def test_an_ordinary_false_theorem_is_refuted(claim, case):
    assert judged(claim(case)).verdict == "refuted"


@pytest.mark.parametrize("case", CASES["sgd"])
def test_wordings_of_sgd(claim, case):
    body = re.sub("@([.,]?)", lambda found: rf"\[{BOUND}{found[1]}\]", case)
    read = claim(f"{CASES['setting']}<<{body}>>{PROOF}")
    assert not read.origin.problem
    assert "1/T*Sum(E(||grad(f, x(t))||^2), (t, 0, T - 1)) <= " in read.origin.read_as
    if case in CASES["sgd"][:PROVED_IN_FULL]:
        assert judged(read).verdict == "proved"


@pytest.mark.parametrize(
    ("case", "gap"),
    [
        ("Then $a^2 \\ge 0$\nsharply.", 'line 12 has words that are not understood: "sharply"'),
        (r"Then $a^2 \ge 0$.\footnote{And more.}", r"line 11 has \footnote"),
        (r"Let $k \ge 0$. If $x_k \ge 0$, then $x_{k+1} \ge 0$.", "may be meant of one k"),
        (
            r"Let $a \ge 0$. Then $a^3 \ge 0$. Let $a \le 0$. Then $a^2 \le 0$.",
            r'may or may not be meant under "a \ge 0"',
        ),
    ],
)
def test_the_gap_names_the_words(claim, case, gap):
    assert gap in judged(claim(case)).detail
