"""Pasted LaTeX is read as a reader of the paper would read it, or refused with the fix."""

import json
from pathlib import Path

import pytest

from certiform import Claim, InputError, prove
from certiform.verify.kernel.normal import normal

SAMPLES = [*map(json.loads, Path(__file__).with_name("latex.jsonl").read_text().splitlines())]
INTEGERS = dict.fromkeys("kn", "integer")


def read(latex, given=(), **variables):
    claim = Claim(latex, given, variables=INTEGERS | variables)
    assert claim.statement
    return claim.origin


def table(text):
    """Lines of LaTeX, then two spaces or more, then what is expected. ⏎ is a line break."""
    rows = (line.strip().partition("   ") for line in text.strip().splitlines())
    return [(latex.replace("⏎", "\n"), expected.strip()) for latex, _, expected in rows]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample["id"])
def test_the_labelled_formulas(sample):
    variables = dict.fromkeys(sample["integers"], "integer")
    claim = Claim(
        f"{sample['macros'] or ''} {sample['latex']}", sample["given"], variables=variables
    )
    if sample["truth"] is None:
        with pytest.raises(InputError, match=r"column 11: the bracket \( is never closed"):
            prove(claim)
        return
    meant = Claim(sample["means"], sample["given"], variables=variables).statement
    assert normal(claim.statement.conclusion) == normal(meant.conclusion)
    assert {*claim.statement.hypotheses} == {*meant.hypotheses}


READINGS = r"""
    t(t+1) \ge 2ab                                 t*(t + 1) >= 2*a*b
    \frac12x + \frac a2 \le \frac{1}2              (1/2)*x + a/2 <= 1/2
    \sqrt2x \le \sqrt x^3                          sqrt(2)*x <= sqrt(x)^3
    x^2y \le x^{2y}                                x^2*y <= x^(2*y)
    -x^2 \le a - \frac{b - c}{d}                   -x^2 <= a - (b - c)/d
    a/b \cdot c \le ab/c/d                         a/b*c <= a*b/c/d
    {a \over b + c} \le 1{,}000 + 1\,000           a/(b + c) <= 1000 + 1000
    e^{-x} \le \mathrm{e}^x e^2                    exp(-x) <= exp(x)*exp(2)
    \hat m_t \le \widetilde{v} + \bar{x}^2         mhat_t <= vtilde + xbar^2
    x^* - x^{\star} \le x^+ + {x^*}^2              xstar - xstar <= xplus + xstar^2
    x_i^* \le x'^2 + x^{\prime}                    xstar_i <= x'^2 + x'
    \lambda_{\max} \ge \sigma_{min} + L_{\rm in}   lambda_max >= sigma_min + L_in
    (y^{(i)})^2 \ge \mathcal{L}_0                  y_i^2 >= Lcal_0
    \boldsymbol{\theta} = {\bf w}_1                theta = w_1
    \log^2 n \le \log n^2 + \ln\ln n               log(n)^2 <= log(n^2) + log(log(n))
    \log n \log k \le \log(n)/n                    log(n)*log(k) <= log(n)/n
    n \log n \cdot x \le \log_b{2n}                n*log(n)*x <= log(2*n, b)
    \sin^2\theta \le \cos(\pi x)                   sin(theta)^2 <= cos(pi*x)
    \operatorname{sgn}(x) \le \text{max}(1, x)     sign(x) <= max(1, x)
    |a| - 2|b| \le |1 - |x||                       abs(a) - 2*abs(b) <= abs(1 - abs(x))
    |x||y||z| \ge \big||a| - |b|\big|              abs(x)*abs(y)*abs(z) >= abs(abs(a) - abs(b))
    |x^*| \le \lfloor x \rfloor + (x)_+            abs(xstar) <= floor(x) + max(x, 0)
    \binom{n}{k} \le n! + (2n)!                    binomial(n, k) <= factorial(n) + factorial(2*n)
    \sum_{i=1}^n i + 1 \ge 0                       Sum(i, (i, 1, n)) + 1 >= 0
    \sum\limits_{0 \le i < n} 2^i/n \ge 0          Sum(2^i/n, (i, 0, n - 1)) >= 0
    \sum_{i,j \in [n]} i j \ge 0                   Sum(Sum(i*j, (j, 1, n)), (i, 1, n)) >= 0
    \sum_{i=1}^n i - \sum_{i=2}^n i = 1            Sum(i, (i, 1, n)) - Sum(i, (i, 2, n)) = 1
    \underbrace{ab}_{\le 1} + c \overset{(a)}{\le} 2     a*b + c <= 2 and a*b <= 1
    \color{red} a \stackrel{\text{CS}}{\geq} \boxed{b}.  a >= b
    \boxed{a \le b}                                a <= b
    $a \le b$.                                     a <= b
    x^{2} \ne 0 \implies x \in (-\infty, 0) \lor x > 0     x^2 != 0 => x < 0 or x > 0
    a, b \ge 0                                     a >= 0 and b >= 0
    a = 1, \quad b = 2 \text{ and } c < 3          a = 1 and b = 2 and c < 3
    a &= 1 & b &= 2 \\ -c &= 3                     a = 1 and b = 2 and -c = 3
    a &= b \\[2pt] &\quad - c \\ &\le d            a = b - c <= d
    & a + b \\ ={}& c \\ \le{}& d                  a + b = c <= d
    & a \le b \\ & c \le d                         a <= b and c <= d
    a &= 2\left(b \right. \\ &\left. + c\right)    a = 2*(b + c)
    a &\le b && (\text{since } b^2 > 0) \\ &< c \quad \text{(clear)}     a <= b < c
    \begin{multline} a \le b \\ - c \le d \end{multline}               a <= b - c <= d
    \begin{gather} a \le b, \\ - c \le d \end{gather}                  a <= b and -c <= d
    y = \begin{cases} x & x>0 \\ 0, & x\le0 \end{cases}     y = Piecewise((x, x > 0), (0, True))
    \def\f#1#2{#1^{#2}} \f x2 \ge \f{(a+b)}{3}     x^2 >= (a + b)^3
    \newcommand{\p}[2][2]{#2^#1} \p{x} \ge \p[3]y  x^2 >= y^3
    \newcommand{\s}{a+b} 2\s \ge 0                 2*a + b >= 0
    \let\old\phi \let\phi\eta \old \le \phi        phi <= eta
    \DeclarePairedDelimiter\ab{\lvert}{\rvert} \ab*{x} \ge \ab[\big]{y}     abs(x) >= abs(y)
"""


@pytest.mark.parametrize(("latex", "meaning"), [(x, y) for x, y in table(READINGS) if y])
def test_readings(latex, meaning):
    assert read(latex).read_as == meaning


REFUSALS = r"""
    L/2\alpha \le 1                       how far this / reaches
    1/2 (a + b) \le 1                     how far this / reaches
    1/{2a} \le 1                          how far this / reaches
    \log 1/\epsilon \ge 0                 how far \log reaches
    \log d/s \ge 0                        how far \log reaches
    \log 2n \ge 0                         how far \log reaches
    \log(1+x)^2 \ge 0                     how far \log reaches
    \log{a+b} \ge 0                       how far \log reaches
    \cos \omega t \le 1                   how far \cos reaches
    \sin^{-1} x \le 2                     an inverse
    1 + \dots + n \ge 0                   Write \sum
    \sum_i i \ge 0                        both its bounds
    \sum_{i=1}^n a - i \ge 0              i occurs after the next + or -
    \prod_{i=1}^n (1 - i) x \ge 0         in front of \prod
    \max_{0 \le x \le 1} x \le 1          over integers only
    x \le O(\sqrt{n})                     hides a constant
    x \le \tilde{\mathcal{O}}(1/n)        hides a constant
    x \approx y                           hides a constant
    x \lesssim y                          hides a constant
    x \le \foo y                          the macro \foo is not known
    (x + 1] \le y                         closed by ]
    x + 1) \le y                          never opened
    \frac{x}{y \le 1                      never closed
    x^10 \ge 0                            one digit only
    \beta_12 \ge 0                        one digit only
    e^-x \ge 0                            raises the sign alone
    x^2^3 \ge 0                           double script
    2{a+b} \ge 0                          braces are not printed
    c - \underbrace{a+b}_{s} \ge 0        braces are not printed
    {ab}^2 \ge 0                          braces are not printed
    \frac{a}{b}^2 \ge 0                   needs brackets
    2\frac12 \ge 0                        mixed number
    x \le 1e-6                            10^{-6}
    x \le 1,000                           no plain number
    x \le 0{,}5                           , is not expected
    x1 \ge 0                              a number follows directly
    log(x) \le x                          reads log as a product
    eta \le 1                             reads eta as a product
    f(x + y) \le f(x) + f(y)              a call or a product
    \operatorname{Var}(x) \ge 0           Var needs something random
    \frac{dy}{dx} \ge 0                   a derivative
    |a|b|c| \ge 0                         in two ways
    \|x\|_p \ge 0                         a norm is needed
    \|Ax\| \ge 0                          a matrix or a number
    \mathbb{E}[X^2] = \mathbb{E}[X]^2     "random"
    x \pm y \ge 0                         two formulas
    0 < a, b \le 1                        this comma
    2<x+u, y> + 1 \ge 0                   \langle
    x^2 \ge x, \quad x \ge 1              a condition or a second claim
    x \le y \quad (1)                     no relation
    x \le y \quad \text{w.p. } 1 - p      cannot be read
    x \le y && \text{w.p. } 1 - p         cannot be read
    x \le y \text{ otherwise}             cannot be read
    a = b \quad -c = d                    a new statement
    & a \le b \\ & -c \le d               may go on with the last
    a &= b & c &= d \\ &= p & &= q        side by side
    \le x                                 on each side
    \frac{x}{y}                           no relation
    \left(\begin{array}{c} a \\ -b \end{array}\right) = 0     a matrix of entries
    \frac{a}{p = 1} \le 2                 a relation inside brackets
    \sum_{t=1}^n \eta_t \le \eta          a sequence and a value too
    x_k \le x^{(k)}                       above and an index below
    \epsilon \le \varepsilon              printed in two ways
    \mathbf{A}\mathbf{B} = 0              the bold
    x^{k+1} = x^k - \eta g                or an iterate
    x \le 5 % 2                           starts a comment
    m \ge 0, \forall m \in \mathbb{N}     may or may not hold 0
    \def\a{\a x} \a \le 1                 recursive
    \def\a#1{#1#1} \a\a \le 1             recursive
"""


@pytest.mark.parametrize(("latex", "cause"), table(REFUSALS))
def test_refusals(latex, cause):
    with pytest.raises(InputError, match=r"claim, column \d+: ") as refusal:
        read(latex)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("latex", "given"),
    table(r"""
    x^2 \ge x, \quad \forall x \ge 1                       x >= 1
    \forall x \in (0, 1]: x^2 \le x                        0 < x; x <= 1
    x^2 \le x \quad \text{for all $0 \le x \le 1$.}        0 <= x; x <= 1
    ab \ge 0 && \text{if } a, b > 0                        a > 0; b > 0
    i \le n, \quad i = 1, \dots, n                         1 <= i; i <= n
    s := a + b \ge a \quad \forall a \in \mathbb{R}        s = a + b
    """),
)
def test_a_closing_condition_is_a_hypothesis(latex, given):
    assert "; ".join(read(latex).given) == given


def test_a_condition_of_one_statement_does_not_help_another():
    outcome = prove(r"x^2 \ge x \quad \forall x \ge 1 \\ x^3 \ge 0")
    assert outcome.verdict == "refuted"


def test_a_definition_holds_only_under_its_condition():
    assert read(r"s := 1 \quad \text{if } x > 0 \\ s \ge 1").given == ()


def test_a_hypothesis_may_be_latex_with_or_without_a_backslash():
    origin = read(r"\eta ab \ge 0", [r"\eta \in [0, 1]", "2ab > 0", "eta < 1/2"])
    assert origin.given == ("0 <= eta and eta <= 1", "2*a*b > 0", "eta < 1/2")


def test_a_declaration_changes_the_reading():
    assert read(r"e^2 \ge f(x)", e="real", f="real").read_as == "e^2 >= f*x"


def test_the_verdict_comes_with_the_reading_and_the_authors_symbols():
    outcome = prove(r"\hat{m}\varepsilon > 0", r"\varepsilon = 1")
    assert outcome.read_as == outcome.to_json()["read_as"] == "mhat*epsilon > 0"
    assert outcome.witness.keys() == {"mhat", "epsilon"}
    assert "read as: mhat*epsilon > 0" in repr(outcome)
    assert r"witness: \varepsilon = 1, \hat{m} = " in repr(outcome)


@pytest.mark.parametrize(
    "latex",
    [
        r"\sqrt{" * 200 + "x" + "}" * 200,
        "(" * 200 + "x" + ")" * 200,
        r"\log" * 500 + " x",
        "|x" * 900,
        r"x \quad " * 900,
    ],
    ids=["braces", "brackets", "functions", "bars", "gaps"],
)
def test_limits(latex):
    with pytest.raises(InputError, match=r"at most|bars"):
        read(rf"{latex} \ge 0")
