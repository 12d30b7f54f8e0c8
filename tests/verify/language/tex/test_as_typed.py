"""What authors type around a formula changes nothing, and no part of one goes unsaid."""

import pytest

from certiform import Claim, InputError


def rows(text):
    return [tuple(map(str.strip, line.split("  @  "))) for line in text.strip().splitlines()]


def read(latex, given=(), **variables):
    claim = Claim(latex, given, variables=variables)
    assert claim.statement
    return claim.origin


READINGS = r"""
    x {\color{red} + y^2} \ge x  @  x + y^2 >= x
    x \textcolor[rgb]{1,0,0}{- y} \le x  @  x - y <= x
    x + \underbrace{y}_{\text{bias}} \ge \sqrt[3]{y^2}  @  x + y >= (y^2)^(1/3)
    \def\m{2L} \frac1\m \le \frac\m{\m} + \m  @  1/(2*L) <= 2*L/(2*L) + 2*L
    2\hspace{0pt}a\mkern2mu b \le c \kern-1pt + d  @  2*a*b <= c + d
    a \le b ~~~~ c \le 1  @  a <= b and c <= 1
    {\sum}_{i=1}^n i \ge {\rm log}(n)  @  Sum(i, (i, 1, n)) >= log(n)
    \eta g(x_t - x^\star) \le g^2 h\,(1 - \eta)  @  eta*g*(x_t - xstar) <= g^2*h*(1 - eta)
    \sum_{t=1}^n g_t(x_t - y) \le 1  @  Sum(g(t)*(x(t) - y), (t, 1, n)) <= 1
    \log(T) \sqrt{T} \ge \ln 2 \cdot x  @  log(T)*sqrt(T) >= log(2)*x
    \beta_{1t} \le \beta_1  @  beta_1_t <= beta_1
    x_{\text{t+1}} \le x_{\mathrm{t-1}}  @  x(t + 1) <= x(t - 1)
    \sum_{t=1}^n e_t \ge \pi_{n+1}  @  Sum(e(t), (t, 1, n)) >= pi(n + 1)
    \parallel x \parallel \le \varGamma \eqno(1)  @  norm(x) <= Gamma
    a &= b & \mathrm{gap} &= c  @  a = b and gap = c
    a &\le b \\ &\quad (\mathrm{OPT} + 1)  @  a <= b*(OPT + 1)
    a &= b \times \\ &\times c = \\ &= d  @  a = b*c = d
    a &\le b && \text{$L$-smooth} \\ &\le c & \mathrm{(Jensen)}  @  a <= b <= c
    a &\le b \; \text{(by Jensen)} \\ &\le c && \text{since } 2b \le 2c  @  a <= b <= c
    \left\{\begin{aligned} a &= 1 \\ b &= 2 \end{aligned}\right.  @  a = 1 and b = 2
    \resizebox{\linewidth}{!}{$a \le b$}  @  a <= b
"""


@pytest.mark.parametrize(("latex", "meaning"), rows(READINGS))
def test_readings(latex, meaning):
    assert read(latex).read_as == meaning


@pytest.mark.parametrize(
    ("latex", "given"),
    rows(r"""
    x^3 \ge 0 \quad (\text{if } x > 0)  @  x > 0
    x^3 \ge 0 && \text{(Lemma 1)} \quad \forall x > 0  @  x > 0
    \forall x \ge 0\ \forall y \ge 0, \quad xy \ge 0  @  x >= 0; y >= 0
    a \le b & &\forall b \ge 0, & &\forall a \le 0  @  b >= 0; a <= 0
    a \le b \quad \text{where} \quad a = 1 \quad \text{and} \quad b = 2  @  a = 1; b = 2
    """),
)
def test_conditions(latex, given):
    assert "; ".join(read(latex).given) == given


@pytest.mark.parametrize(
    ("latex", "cause"),
    rows(r"""
    |x| = x \text{ if } x > 0, \quad |x| = 2x \text{ if } x < 0  @  where this condition ends
    x^2 \ge 0 \quad \forall x, \qquad y^2 \ge 2y  @  where this condition ends
    x^2 &\ge 0 \quad \forall x > 0 & x^2 &\ge 2x  @  where this condition ends
    x^2 \ge 0 \quad \forall x > 0 \implies x > 1  @  where this condition ends
    \forall x \ge 0, x^2 \ge 2x, x^3 \ge 0  @  where this condition ends
    x^3 \ge 0 \quad (x > 0)  @  a condition or a reason
    x \le C && \text{for some } C > 0  @  cannot be read
    a &= b && \text{hence } c \le d  @  cannot be read
    a &= b \quad \text{by (3)}, \qquad c \le d  @  cannot be read
    a \le b \quad \text{thus } x \le 1  @  cannot be read
    0 \le |a|, |b| \le 1  @  this comma
    a &= b \\ &\quad (c + d) \le 1  @  may go on with the last
    a &\le b, \\ & -c \le d  @  may go on with the last
    a &= b - \\ & - c  @  only repeat
    [x] {+ y} \ge 0  @  Put it before the {
    \sum_{i=1}^n {1 + i} \ge 0  @  braces are not printed
    \log\frac1n\sum_{i=1}^n e^{x_i} \ge 0  @  how far \log reaches
    x \le O_p(1/n)  @  hides a constant
    x^{[t]} \ge 0  @  for an index
    x^{new} \le x  @  reads new as a product
    x \le 1\mathrm{e}{-3}  @  10^{-6}
    x^3 \ge 0 \quad \text{(if x>0)}  @  the remark `(if x>0)`
    x^3 \ge 0 \tag{$x \ge y$}  @  the remark `$x \ge y$`
    x^3 \ge 0 && \text{for large } x  @  the remark `for large x`
    a &\le b \intertext{and when b is positive} &\le 2b  @  when b is positive
    \frac{\Delta y}{\Delta x} \ge 0  @  may act on what follows
    \mathrm{relu}\,x \ge 0  @  may act on what follows
    \log n \sqrt{n} \ge 0  @  how far \log reaches
    g(1/x) \ge 0  @  a call or a product
    g(x + \eta) = 0  @  a call or a product
    f(x + y) \ge 0  @  a call or a product
    """),
)
def test_refusals(latex, cause):
    with pytest.raises(InputError) as refusal:
        read(latex)
    assert cause in str(refusal.value)


@pytest.mark.parametrize("latex", [r"a^2(t) \ge 0", r"a^2 \ge a_t"])
def test_a_square_of_a_sequence_is_not_its_second_value(latex):
    with pytest.raises(InputError, match="power of"):
        read(f"${latex}$", a="sequence")


def test_a_hypothesis_never_loses_its_condition():
    with pytest.raises(InputError, match=r"given, column \d+: the remark"):
        read(r"x \ge 0", [r"x \ge 1 \quad \text{(if $y > 0$)}"])
