"""Theorem 4 for orthogonal data: what the direction does to the test error."""

from sympy import Rational, Sum

from certiform.theory.claim import Claim, Rewrite, Step, Summed
from certiform.theory.direction.coordinates import lam, points
from certiform.theory.direction.min_norm import i, n
from certiform.theory.direction.orthogonal import epsilon
from certiform.theory.direction.toy import PAPER
from certiform.theory.notation import both, each, eq, functions, given, held, reals

c = functions("c")  # the error's coordinates
mu, A = reals("mu A")  # the test covariance is μI; the training loss

_mass, _weighted = Sum(c(i) ** 2, points), Sum(lam(i) * c(i) ** 2, points)
BEST = mu * n * A / lam(1)

x, y = reals("x y")  # stand for Σλc² and Σc²
_conclusions = (
    eq(mu * y, mu * n * A / held(x / y)),
    mu * y >= BEST,
    given(x / y >= (1 - epsilon) * lam(1), (1 - epsilon) * mu * y <= BEST),
    given(
        x / y <= (1 + epsilon) * lam(n), mu * y >= lam(1) / ((1 + epsilon) * lam(n)) * held(BEST)
    ),
)
_weights = Summed(Step("the weights", each(points, lam(i) * c(i) ** 2 <= lam(1) * c(i) ** 2)))
_loss = Step("the training loss", both(eq(n * A, _weighted), _weighted > 0))

THEOREM_4 = Claim(
    id="direction.orthogonal.thm4",
    title="Theorem 4 for orthogonal data: the direction sets the test error",
    citation=PAPER.beyond("Theorem 4"),
    given=(
        n >= 1,
        mu > 0,
        epsilon > 0,
        each(points, lam(i) > 0, lam(i) <= lam(1)),
        A > 0,
        eq(A, _weighted / n),
    ),
    claim=both(*(part.subs({x: _weighted, y: _mass}) for part in _conclusions)),
    steps=(
        _weights,
        _loss,
        Step("so some coordinate is not 0", _mass > 0, (_weights, _loss)),
        Rewrite(eq(n * A, _weighted)),
    ),
    point={n: 2, lam: [4, 1], c: [1, 1], A: Rational(5, 2), mu: 1, epsilon: Rational(1, 10)},
    note="At training loss A, the test error inside the span is μ·Σc². In order: it is μnA/RQ; it "
    "is at least μnA/λ₁; where Theorem 1's bound "
    "holds it is within 1 − ε of that; and where the bound of Theorems 2 and 3 holds it is about "
    "λ₁/λₙ times as large.",
)

CLAIMS = (THEOREM_4,)
