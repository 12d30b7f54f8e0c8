"""Theorems 1 to 4 on random, nearly orthogonal data. They name no probability and no dimension, so
they are only checked. `probable` proves versions of Theorems 1 and 3 that do.

The rates and the numbers of epochs are those of the orthogonal theorems, with λᵢ = ‖xᵢ‖². The
conclusions are theirs too, with the eigenvalues γᵢ of XXᵀ in place of λᵢ.
"""

from sympy import Sum

from certiform.theory.claim import Claim
from certiform.theory.direction import orthogonal
from certiform.theory.direction.coordinates import lam, points
from certiform.theory.direction.generalisation import BEST, A, mu
from certiform.theory.direction.min_norm import gamma, i, n
from certiform.theory.direction.orthogonal import epsilon
from certiform.theory.direction.toy import PAPER
from certiform.theory.notation import Expr, both, eq, functions, held

_DATA = (
    "The points are xᵢ = ζᵢξᵢ, with ξᵢ uniform on the unit sphere in d dimensions and well "
    "separated lengths ζᵢ in [½, 1]. λᵢ = ζᵢ², and γᵢ are the eigenvalues of XXᵀ in falling order. "
    "The claim is that the conclusion's probability is high once d is large; it does not hold for "
    "every sample. "
)


def _on_random_data(number: int, exact: Claim, title: str) -> Claim:
    return Claim(
        id=f"direction.random.thm{number}",
        title=f"Theorem {number} on random data: {title}",
        citation=PAPER.at(f"Theorem {number}"),
        given=exact.given,
        claim=exact.claim.replace(lam, gamma),
        expect="checked",
        note=_DATA + "c(i, k) is the error along eigenvector i after k epochs on batches of b "
        f"points, at the rates of {exact.id}.",
    )


THEOREM_1 = _on_random_data(
    1, orthogonal.THEOREM_1, "moderate-rate SGD ends along the largest eigenvalue"
)
THEOREM_2 = _on_random_data(2, orthogonal.THEOREM_2, "GD ends along the smallest eigenvalue")
THEOREM_3 = _on_random_data(
    3, orthogonal.THEOREM_3, "small-rate SGD ends along the smallest eigenvalue"
)

ERRORS = c_moderate, c_gd, c_small = functions("c_moderate c_gd c_small")
_best = held(BEST.replace(lam, gamma))


def _test_error(error: Expr) -> Expr:
    return mu * Sum(error(i) ** 2, points)


THEOREM_4 = Claim(
    id="direction.random.thm4",
    title="Theorem 4 on random data: only moderate-rate SGD's test error is near best",
    citation=PAPER.at("Theorem 4"),
    given=(
        mu > 0,
        epsilon > 0,
        A > 0,
        *(eq(A, Sum(gamma(i) * error(i) ** 2, points) / n) for error in ERRORS),
    ),
    claim=both(
        (1 - epsilon) * _test_error(c_moderate) <= _best,
        *(
            _test_error(error) >= gamma(1) / ((1 + epsilon) * gamma(n)) * _best
            for error in (c_gd, c_small)
        ),
    ),
    expect="checked",
    note=_DATA + "c_moderate, c_gd and c_small are the errors along the eigenvectors at the end of "
    "the runs of Theorems 1, 2 and 3, each started so that it ends at the training loss A. The "
    "test covariance is μI, and μnA/γ₁ is the least test error inside the span at that loss.",
)

CLAIMS = (THEOREM_1, THEOREM_2, THEOREM_3, THEOREM_4)
