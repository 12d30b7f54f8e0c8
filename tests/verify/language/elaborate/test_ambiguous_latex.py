"""Each kind of ambiguity is refused, and the ordinary notation next to it is still read."""

import re

import pytest

from certiform import Claim, InputError

KINDS = {
    "@matrices": {"A": "matrix(n, n)", "B": "matrix(n, n)", "u": "vector(n)"},
    "@noise": {"xi": "noise"},
    "@noises": {"xi": "noise", "zeta": "noise"},
    "@f": {"f": "smooth_convex(L)"},
    "@t": {"t": "integer"},
}


def rows(text):
    lines = re.sub(r"\n +@  ", "  @  ", text).strip().splitlines()
    return [tuple(map(str.strip, line.split("  @  "))) for line in lines]


def read(typed):
    """A formula, then its hypotheses and its declarations, parted by ¦."""
    formula, *others = map(str.strip, typed.split("¦"))
    variables = {name: kind for each in others for name, kind in KINDS.get(each, {}).items()}
    claim = Claim(f"${formula}$", [f"${x}$" for x in others if x not in KINDS], variables=variables)
    origin = claim.origin
    return "; ".join([origin.read_as, *origin.given])


READ = r"""
    \mu I \preceq A \preceq LI ¦ @matrices  @  psd(A - mu*I(n)) and psd(L*I(n) - A)
    x^{(i)} (x^{(i)})^\top \succeq 0  @  psd(x_i*x_i^T)
    \|\nabla_x f(x) - \nabla_x f(x_t)\| \ge 0 ¦ @f  @  norm(grad(f, x) - grad(f, x_t)) >= 0
    \frac{d}{dz}\log(1 + z) \le 1  @  d/dz[log(1 + z)] <= 1
    \frac{\partial}{\partial x}(xy) = y  @  d/dx[x*y] = y
    x^2 \ge x \text{ assuming } x \ge 1  @  x^2 >= x; x >= 1
    x^2 \ge x \text{ as long as \(x \ge 1\)}  @  x^2 >= x; x >= 1
    x > 1 \text{ if and only if } 1 < x  @  (x > 1 => 1 < x) and (1 < x => x > 1)
    x \le 2 \eqno(3.1)  @  x <= 2
    \sin x \ge 0 ¦ 0 \le x \le \pi  @  sin(x) >= 0; 0 <= x <= pi
    \eta(1-\beta) \le LD^2  @  eta*(1 - beta) <= L*D^2
    \frac{2}{\mu(k+1)} \le c(a + b)^2  @  2/(mu*(k + 1)) <= c*(a + b)^2
    \sigma(1 - \beta) \le R(1 + x)  @  sigma*(1 - beta) <= R*(1 + x)
    \sigma(x + y) \ge 0 ¦ \sigma > 0  @  sigma*(x + y) >= 0; sigma > 0
    \frac{\Delta L}{\epsilon} \ge 0 ¦ \Delta > 0  @  Delta*L/epsilon >= 0; Delta > 0
    (ac + bd)^2 \ge d\sigma^2  @  (a*c + b*d)^2 >= d*sigma^2
    \sqrt{dT} \ge \delta n  @  sqrt(d*T) >= delta*n
    (1 + 1/n)^n \le e  @  (1 + 1/n)^n <= exp(1)
    x \le 1 - 1/e  @  x <= 1 - 1/exp(1)
    \|x + e\| \ge 0  @  norm(x + e) >= 0
    q^T \le 1 ¦ 0 < q < 1 ¦ T \ge 1  @  q^T <= 1; 0 < q < 1; T >= 1
    (1 - \eta)^T \le 2^T  @  (1 - eta)^T <= 2^T
    x^T y = y^T x  @  x^T*y = y^T*x
    \beta^T x \le \|\beta\| \|x\|  @  beta^T*x <= norm(beta)*norm(x)
    \sum_{k=0}^K (q^k - q^{k+1}) = 1 - q^{K+1} ¦ q > 0
        @  Sum(q^k - q^(k + 1), (k, 0, K)) = 1 - q^(K + 1); q > 0
    \|x^{k+1} - x^k + \eta g^k\| = 0  @  norm(x(k + 1) - x(k) + eta*g(k)) = 0
    \|q^k x\| \le \|x\|  @  norm(q^k*x) <= norm(x)
    \mathbf{x} + \mathbf{y} = \mathbf{y} + \mathbf{x}  @  x + y = y + x
    \|\mathbf{x}\|^2 = \sum_{i=1}^d x_i^2 ¦ \mathbf{x} \in \mathbb{R}^d
        @  norm(x)^2 = Sum(x[i]^2, (i, 1, d))
    (I - \eta A)u = u - \eta A u ¦ @matrices  @  (I(n) - eta*A)*u = u - eta*A*u
    A + C = C + A ¦ @matrices  @  A + C = C + A
    \|x - \tfrac1L g\| \le L\|x\|  @  norm(x - (1/L)*g) <= L*norm(x)
    f(y) - f^* \le f(x) - f^* ¦ @f  @  f(y) - fstar <= f(x) - fstar
    f(x) \ge f^* ¦ f^* = f(x^*) ¦ @f  @  f(x) >= fstar; fstar = f(xstar)
    \sqrt[3]{ab} \ge 0 ¦ a, b > 0  @  (a*b)^(1/3) >= 0; a > 0 and b > 0
    \sqrt[3]{1 - x} \ge 0 ¦ x \le 1  @  (1 - x)^(1/3) >= 0; x <= 1
    \sqrt[5]{x} \le 1  @  sign(x)*abs(x)^(1/5) <= 1
    \frac1n \le 1 ¦ n \in \mathbb{N} ¦ n \ge 1  @  1/n <= 1; n >= 0; n >= 1
    x^2 \overset{x \ge 1}{\ge} x ¦ x > 1  @  x^2 >= x; x > 1
    x^2 \ge x \tag{$1 \le x$} ¦ x \ge 1  @  x^2 >= x; x >= 1
    x^2 \ge x \quad \text{(since $x \ge 1$)} ¦ x \ge 2  @  x^2 >= x; x >= 2
    \underbrace{a^2}_{\ge 0} + \underbrace{b}_{=: B} \ge b  @  a^2 + b >= b and a^2 >= 0
    a + b \overset{\text{def}}{=} s \ge a  @  s = a + b and s >= a; s = a + b
    s \overset{\Delta}{=} a - b ¦ s = a + b  @  s = a - b; s = a + b
    \eta L \le 1 \quad \text{where } \eta = \frac1L  @  eta*L <= 1; eta = 1/L
    \eta L \le 1 \quad \text{for } 0 < \eta \le 1/L  @  eta*L <= 1; 0 < eta; eta <= 1/L
    x \le 1 \quad \text{if } x > 0 \text{ and } xy \le 1  @  x <= 1; x > 0; x*y <= 1
    ab \ge 0 \quad \forall a, b > 0  @  a*b >= 0; a > 0; b > 0
    x^2 \ge 0, \quad x^4 \ge 0  @  x^2 >= 0 and x^4 >= 0
    s = \begin{cases} 1 & x > 0 \\ 0 & x = 0 \\ -1 & x < 0 \end{cases}
        @  s = Piecewise((1, x > 0), (0, x = 0), (-1, True))
    \mathbb{E}_\xi \|x + \xi\|^2 \ge \|x\|^2 ¦ @noise  @  E(norm(x + xi)^2) >= norm(x)^2
    \frac{d}{dx}(ax^2) = 0 ¦ x = 1/a  @  d/dx[a*x^2] = 0; x = 1/a
    \sum_{t=1}^T \eta = \sqrt{T} ¦ \eta = 1/\sqrt{T}
        @  Sum(eta, (t, 1, T)) = sqrt(T); eta = 1/sqrt(T)
    a_i \le \sum_{i=1}^n a_i ¦ a_j \ge 0 \ \forall j
        @  a(i) <= Sum(a(i), (i, 1, n)); for all j: a(j) >= 0
    \max_{1 \le t \le n} \frac1t \le 1 ¦ @t  @  max(1/t, (t, 1, n)) <= 1
    \sum_{k=-n}^{0} k \le \log n \log m  @  Sum(k, (k, -n, 0)) <= log(n)*log(m)
"""

REFUSED = r"""
    (I_p - sS)b = b - sSb  @  I may be the identity
    y = x^2 \implies \frac{d}{dx}(xy) = y  @  makes y depend on x
    \|\nabla_x f(Au)\| \ge 0 ¦ @f ¦ @matrices  @  only the gradient
    \frac{d}{dx} \sin x \cos x \le 1  @  how far this derivative reaches
    \frac{d}{dt}(t \dot x) = \dot x  @  may depend on t
    \hat A \hat B = \hat B \hat A ¦ @matrices  @  may be a matrix, as A is
    \pi^2 \le \pi \quad \forall \pi \in [0, 1]  @  about the constant pi
    \pi \le 1 ¦ \pi = 1/(1 + x)  @  about the constant pi
    x^2 \ge x \quad \forall x \in \{0.5, \dots, n\}  @  leaves terms to be guessed
    x^2 \ge x \quad \forall x \in \mathbb{Z} \\ x^4 \ge x^3  @  this says integer
    x^2 \ge x \eqno(x \ge 1)  @  what no hypothesis does
    x^2 \le x \quad \text{as } x \in [0, 1]  @  what no hypothesis does
    x^2 &\ge x && \text{on } [1, \infty)  @  may change the claim
    x &\le y && \text{+ h.o.t.}  @  may change the claim
    x &= y && \text{(mod 2)}  @  may change the claim
    x \le y \quad \text{by Jensen} \quad + z  @  cannot be read
    x^2 \ge 1 \text{ for } x \ge 1. \quad x \ge 2  @  where this condition ends
    \sigma(x + y) \ge 0  @  a call or a product
    \phi(1 - x) \ge 0  @  a call or a product
    \Gamma(x + 1) \ge 0  @  a call or a product
    \eta(t) \le \eta  @  a call or a product
    \rho(2x) = 2\rho(x + 0)  @  a call or a product
    x(t + 1) \le x(t - 1)  @  a call or a product
    \eta(t + 1) \le \eta(t - 1)  @  a call or a product
    \lambda_{\min}(A + B) \ge 0  @  a call or a product
    1/f(x) \ge 0  @  a call or a product
    \Delta x_t \le \Delta y  @  may act on what follows
    dy = 2x\,dx  @  may act on what follows
    \delta x \cdot y = x \cdot \delta y  @  may act on what follows
    E X^2 \ge 0  @  may act on what follows
    \mathbf{E}\|x\|^2 \ge 0  @  may act on what follows
    x + e \ge x  @  Euler's number or a variable
    e^2 \ge 2x e ¦ e > 0  @  Euler's number or a variable
    \sum_{t=1}^T a_t^T b_t \ge 0  @  a transpose or a power
    A^T u = u ¦ T \ge 1 ¦ @matrices  @  a transpose or a power
    V^{k+1} \le \rho V^k  @  or an iterate
    w^t - w^* \le 1  @  or an iterate
    \theta^k \le \theta^0  @  or an iterate
    \eta_{t+1} \le \eta^t  @  a sequence and a value too
    x_{(1)} \le x_{(2)}  @  sorted order
    \boldsymbol{\Sigma}\boldsymbol{\Lambda} = \boldsymbol{\Lambda}\boldsymbol{\Sigma}  @  the bold
    \mathbf{x}\mathbf{y} = \mathbf{y}\mathbf{x}  @  cannot multiply
    \mathrm{x} = x  @  printed in two ways
    \Gamma = \varGamma  @  printed in two ways
    x^* = x_*  @  one variable or two
    \eta = η  @  one variable or two
    (I + P)(I - P) = I - P^2  @  I may be the identity
    \|\theta x\| \ge 0  @  Declare theta, x
    \|X + Y\| \ge 0  @  Declare X, Y
    |x_i| \le \|x\|  @  how many entries
    \|x\|^2 = x_1^2 + x_2^2  @  how many entries
    f(x) \ge f^\star ¦ @f  @  the least value of f
    1/x > 0 ¦ x \in \mathbb{R}_+  @  may or may not hold 0
    \sum_{t=T-1}^{0} a_t \ge 0  @  count down
    \log T \sum_{t=1}^T a_t \ge 0  @  how far \log reaches
    \log(1 + x)(1 - x) \le 0  @  how far \log reaches
    t(1 - t) \le 0 \quad \forall t \in [0, 1] ¦ @t  @  an interval of reals
    c \le 0 ¦ c \le t \ \forall\, 0 < t < 1 ¦ @t  @  may be real
    c \le 0 ¦ C_\epsilon \ge c \ \forall \epsilon > 0  @  may be real
    \sum_{i=1}^n a_i \ge 0 ¦ a_i \ge 0  @  for every i
    a_T \le a_0 ¦ a_{t+1} \le a_t  @  for every t
    \sum_{t=1}^T \eta \le 1 ¦ \eta = 1/t  @  depend on t
    \frac{d}{dx}(xz) = z ¦ y = x^2 ¦ z = 2y  @  depend on x
    \frac{d}{dx}(xy) = y ¦ xy = 1  @  depend on x
    \mathbb{E}\|x\|^2 \le \mathbb{E}\|x + \xi\|^2 ¦ @noise  @  is random, yet it stands in a mean
    \mathbb{E}_t \|\xi\|^2 = \mathbb{E}\|\xi\|^2 ¦ @noise  @  what this mean is over
    \mathbb{E}_\xi \|\xi + \zeta\|^2 \ge 0 ¦ @noises  @  what this mean is over
    \mathbb{E}_i \|g_i + \xi\|^2 \ge 0 ¦ @noise  @  what this mean is over
    x^2 \ge x \quad \text{(since $x \ge 1$)}  @  states what no hypothesis does
    x^2 \ge |x| \quad \text{(since $|x| \ge 1$)}  @  states what no hypothesis does
    x^2 \overset{x \ge 1}{\ge} x ¦ x > 0  @  states what no hypothesis does
    x^2 &\ge 0 && \text{and also } x^3 \ge 0  @  cannot be read
    x^2 &\ge 0 && \text{(note that $x^3 \ge 0$)}  @  states what no hypothesis does
    x^3 &\ge 0 && \text{($x$ positive)}  @  may change the claim
    x &\le y && \text{(in expectation)}  @  may change the claim
    x + y \overset{d}{=} y + x  @  changes what it means
    \underbrace{a}_{A} + b \le A + b  @  only a caption says
    \sum_{i=1}^n \underbrace{a_i}_{\ge 0} \ge 0  @  a claim for each i
    x := x + 1  @  an assignment
    a := 2b, \quad b := 2a  @  circular
    s := 1 \\ s := x \\ x = 1  @  defined twice
    \eta L \le 1 \text{ where } \eta = 1/\mu ¦ \eta = 1/L  @  defined twice
    x \le 1 \text{ for } \eta \le \frac{1}{2L} \le \frac1L  @  may hold a claim
    x^2 \ge 0 \text{ where } x^2 \ge 2x  @  where this condition ends
    x^2 \ge x \text{ for } x \ge 1 \text{ and } x^2 \ge 2x  @  where this condition ends
    x^2 \ge x \text{ for } x \ge 1 \text{ and } y \ge 0  @  where this condition ends
    x + \epsilon \ge 0 \quad \forall x, \epsilon > 0  @  which of these names
    \eta L \le 1, \quad \eta = 1/L  @  a condition or a second claim
    x \ge 1, \quad x^2 \ge x  @  a condition or a second claim
    1 - \eta L \ge 0, \qquad \eta L \le 1  @  a condition or a second claim
    x^2 \le x, \quad x \sim D  @  hides a constant
    x^2 \ge x \ x \ge 1  @  a new formula may start
    a = b + c \\ - d \ge 0  @  may go on with the last
    s = \begin{cases} 1 & x \ge 0 \\ -1 & x \le 0 \end{cases}  @  may overlap or leave a gap
"""


@pytest.mark.parametrize(("typed", "meaning"), rows(READ))
def test_ordinary_notation_is_read(typed, meaning):
    assert read(typed) == meaning


@pytest.mark.parametrize(("typed", "cause"), rows(REFUSED))
def test_what_may_be_meant_otherwise_is_refused(typed, cause):
    with pytest.raises(InputError) as refusal:
        read(typed)
    assert cause in str(refusal.value)
