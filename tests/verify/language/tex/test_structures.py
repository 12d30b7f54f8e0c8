"""Sequences, vectors, matrices, functions and noise, in LaTeX."""

import re

import pytest

from certiform import Claim, InputError, prove

KINDS = {
    "A": "matrix(n, n)",
    "B": "matrix(n, n)",
    "u": "vector(n)",
    "z": "vector sequence",
    "f": "smooth_convex(L)",
    "F": "monotone",
    "C": "convex_set",
    "xi": "noise",
    "r": "sequence",
}


def claim(latex, given=(), **keys):
    """With those of the kinds that it mentions."""
    typed = " ".join([latex, *given]).replace(r"\xi", " xi ")
    words = re.findall("xi|[a-zA-Z]", re.sub(r"\\[a-zA-Z]+(\{[a-zA-Z]{2,}\})?|_F", " ", typed))
    return Claim(latex, given, variables={x: KINDS[x] for x in words if x in KINDS}, **keys)


def rows(text):
    return [tuple(re.split(r"\n\s+", each.strip())) for each in text.strip().split("\n\n")]


@pytest.mark.parametrize(
    ("latex", "meaning", "kinds"),
    rows(r"""
    x_{t+1} \le x_t + x_0 - x_{\min}
    x(t + 1) <= x(t) + x(0) - x_min
    t integer, x function, x_min real

    \left(\sum_{i=1}^n a_i b^{(i)}\right)^2 \le \sum_{i=1}^n a_i^2 \sum_{j=1}^n (b^{(j)})^2
    Sum(a(i)*b(i), (i, 1, n))^2 <= Sum(a(i)^2, (i, 1, n))*Sum(b(j)^2, (j, 1, n))
    a function, b function

    \min_{0 \le k < T} a_k \le r^{k+1} + r(k)
    min(a(k), (k, 0, T - 1)) <= r(k + 1) + r(k)
    T integer, k integer

    \prod_{i=1}^n (1 - a_i) \le \sum_{k \ge 0} q^k
    Product(1 - a(i), (i, 1, n)) <= Sum(q^k, (k, 0, oo))
    q real

    \|x - \eta g\|_2^2 = ||x||^2 - 2\eta \langle x, g \rangle + \eta^2 g^\top g
    norm(x - eta*g)^2 = norm(x)^2 - 2*eta*dot(x, g) + eta^2*g^T*g
    g matrix, x matrix, eta real

    |x \cdot y| \le \left\lVert x \right\rVert \Vert y \Vert
    abs(dot(x, y)) <= norm(x)*norm(y)
    x matrix, y matrix

    \|z_{k+1} - x^\star\| \le \|z^k - x^*\|
    norm(z(k + 1) - xstar) <= norm(z(k) - xstar)
    xstar matrix

    f(y) \le f(x) + \nabla f(x)^T (y - x) + \frac L2 \|y - x\|^2
    f(y) <= f(x) + grad(f, x)^T*(y - x) + (L/2)*norm(y - x)^2
    x matrix, y matrix

    \operatorname{tr}(AB) \le \|A\|_F \|B^{-1}\|_F + u^{\mathsf T} A v
    trace(A*B) <= norm(A)*norm(inv(B)) + u^T*A*v
    v matrix

    0 \preceq A^\top A \preceq \mu I
    psd(A^T*A) and psd(mu*I(n) - A^T*A)
    mu real

    \sum_{i=1}^n u_i A_{ii} = (Au)_1 + B_{1,2}
    Sum(u[i]*A[i, i], (i, 1, n)) = (A*u)[1] + B[1, 2]
    n integer

    \mathbb{E}\|x + \xi\|^2 = \|x\|^2 + \mathbb{E}\left[\|\xi\|^2\right]
    E(norm(x + xi)^2) = norm(x)^2 + E(norm(xi)^2)
    x matrix

    \langle F(x), \Pi_C(y) - \operatorname{prox}_{\gamma f}(y) \rangle \ge 0
    dot(F(x), proj(C, y) - prox(f, gamma, y)) >= 0
    gamma real, y matrix

    \frac{d}{dx}\left(x^2\right) = 2x
    d/dx[x^2] = 2*x
    x real
    """),
)
def test_readings(latex, meaning, kinds):
    read = claim(latex)
    assert read.origin.read_as == meaning
    assert {tuple(each.split()) for each in kinds.split(", ")} <= {*read.statement.symbols}


@pytest.mark.parametrize(
    ("latex", "cause"),
    rows(r"""
    \|A\|_2 \ge 0
    a matrix has several norms

    \|gh\| \ge 0
    Declare g, h

    \|MN\|_F = \|NM\|_F
    Declare M, N

    x^\top M x \ge 0
    a matrix or a number

    \nabla g(x) = 0
    declare what g is

    A \succeq 1
    Multiply a number by I

    \sum_{t=1}^T \|w_t - w\| \ge 0
    a sequence and a value too

    \sum_{t=1}^T g_t(w) \ge 0
    a call or a product

    \|u_{t+1}\| \le 1
    an entry, where a vector is needed

    \|u[k]\| \le 1
    u is no function

    f \ge 0
    no value by itself
    """),
)
def test_refusals(latex, cause):
    with pytest.raises(InputError, match=cause):
        prove(claim(latex))


@pytest.mark.parametrize(
    ("given", "meaning"),
    rows(r"""
    a_t \ge 0 \quad \forall t \ge 1
    for all t >= 1: a(t) >= 0

    a_i \ge 0, \quad i = 1, \dots, n
    for all i = 1..n: a(i) >= 0

    \forall i \in [n]: a_i \ge 0
    for all i = 1..n: a(i) >= 0

    a_{t+1} \le a_t \text{ for all } 0 \le t < n
    for all t: (0 <= t and t < n => a(t + 1) <= a(t))

    a_1 \ge 0 \quad \text{if } n > 1
    n > 1 => a(1) >= 0
    """),
)
def test_a_hypothesis_is_quantified_by_its_condition(given, meaning):
    read = claim(r"\sum_{i=1}^n a_i \ge 0", [given])
    assert read.statement
    assert read.origin.given == (meaning,)


@pytest.mark.parametrize("condition", [r"x > 0", r"x \in \mathbb{N}"])
def test_a_hypothesis_cannot_be_quantified_over_an_unclear_set(condition):
    with pytest.raises(InputError, match=r"may be real|may or may not hold 0"):
        prove(r"c \le 0", rf"c \le x \quad \forall {condition}")


def test_a_recurrence():
    halving = claim(r"x_n \le 1", [r"n \ge 0"], recurrence=["x_0 = 1", r"x_{k+1} = \frac{x_k}{2}"])
    assert halving.origin.given == ("x(0) = 1", "x(k + 1) = x(k)/2", "n >= 0")
    assert prove(halving)
    step = r"x^{k+1} = x^k - \frac1L \nabla f(x^k)"
    descent = claim(r"f(x^n) \le f(x^0)", [r"n \ge 0"], recurrence=step)
    assert descent.statement
    assert descent.origin.given[0] == "x(k + 1) = x(k) - (1/L)*grad(f, x(k))"
