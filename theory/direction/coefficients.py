"""SGD on any points, with the error written as a combination Σαᵢxᵢ of them.

Vectors are written by their entries: x(i, a) is entry a of point i, and w(a, t) of the weights.
"""

from sympy import Matrix, Rational, Sum

from certiform.theory.claim import Claim, Recursion, Rewrite, Step, Summed, Use
from certiform.theory.direction.coordinates import b, batch, lam, points
from certiform.theory.direction.iterates import EPOCH_OF_STEP, IN_BATCH, t
from certiform.theory.direction.min_norm import d, i, n
from certiform.theory.direction.sgd import J, rate
from certiform.theory.direction.sums import a, swap
from certiform.theory.direction.toy import PAPER, s
from certiform.theory.notation import (
    Expr,
    always,
    both,
    each,
    eq,
    functions,
    given,
    held,
    integers,
)

x, y, w, w_0, w_star = functions("x y w w_0 w_star")
G, alpha, alpha_0 = functions("G alpha alpha_0")  # G(i, m) is ⟨xᵢ, xₘ⟩
m = integers("m")
entries, partners = (a, 1, d), (m, 1, n)


def inner(point: Expr, entry: Expr) -> Expr:
    """A point's inner product with a vector."""
    return held(Sum(x(point, a) * entry, entries))


def combination(coefficient: Expr) -> Expr:
    """Entry a of Σαₘxₘ."""
    return held(Sum(coefficient * x(m, a), partners))


def gram(point: Expr, coefficient: Expr) -> Expr:
    """A point's inner product with Σαₘxₘ."""
    return held(Sum(G(point, m) * coefficient, partners))


_gradient = Sum(IN_BATCH * held(inner(i, w(a, t)) - y(i)) * x(i, a), points)


def weights(in_epoch: Expr) -> Recursion:
    """SGD, whose rate in epoch s is `in_epoch`."""
    step = 2 * in_epoch.subs(s, EPOCH_OF_STEP) / b * held(_gradient)
    return Recursion(w(a, t), w_0(a), w(a, t) - step)


def coefficients(in_epoch: Expr) -> Recursion:
    step = 2 * in_epoch.subs(s, EPOCH_OF_STEP) / b * IN_BATCH * gram(i, alpha(m, t))
    return Recursion(alpha(i, t), alpha_0(i), alpha(i, t) - step)


def error(step: Expr) -> Expr:
    return held(w(a, step) - w_star(a))


def in_weights(step: Expr) -> tuple[Expr, Expr]:
    """The numerator and the denominator of the error's Rayleigh quotient."""
    return Sum(inner(i, error(step)) ** 2, points), Sum(error(step) ** 2, entries)


def in_coefficients(coefficient: Expr) -> tuple[Expr, Expr]:
    """The same for Σαₘxₘ."""
    residual = gram(i, coefficient)
    return Sum(residual**2, points), Sum(coefficient.subs(m, i) * residual, points)


PROBLEM = (
    each(points, each(partners, eq(G(i, m), inner(i, x(m, a))))),
    each(points, eq(y(i), inner(i, w_star(a)))),
    each(entries, eq(w_0(a), w_star(a) + combination(alpha_0(m)))),
)
"""w* is the solution nearest to w₀: the two differ by a combination of the points."""


def example(columns: Matrix) -> dict[Expr, object]:
    """Three points in three dimensions, and the start w* + x₁ + x₂ + x₃."""
    solution, overlaps = Matrix([1, -1, 2]), columns.T * columns
    start = solution + columns * Matrix([1, 1, 1])
    values = {x: columns.T.tolist(), G: overlaps.tolist(), lam: list(overlaps.diagonal())}
    values |= {y: list(columns.T * solution), w_star: list(solution), w_0: list(start)}
    return values | {d: 3, n: 3, b: 1, J: 3, alpha_0: 1, batch: [[1, 2, 3], [3, 1, 2]] * 24}


def _in_span(step: Expr) -> Expr:
    return each(entries, eq(w(a, step), w_star(a) + combination(alpha(m, step))))


_combined = Step(
    "an inner product with a combination of the points",
    each(points, eq(inner(i, combination(alpha(m, t))), gram(i, alpha(m, t)))),
    (
        swap(x(i, a) * alpha(m, t) * x(m, a), m, a),
        Summed(
            Step(
                "by the overlaps",
                each(partners, eq(G(i, m) * alpha(m, t), inner(i, x(m, a)) * alpha(m, t))),
                (Rewrite(eq(G(i, m), inner(i, x(m, a)))),),
            )
        ),
    ),
)
_entry = Rewrite(eq(w(a, t), w_star(a) + combination(alpha(m, t))))
_residuals = Step(
    "the residuals",
    each(points, eq(inner(i, w(a, t)), inner(i, w_star(a)) + gram(i, alpha(m, t)))),
    (
        Summed(
            Step(
                "entry by entry",
                each(entries, eq(x(i, a) * error(t), x(i, a) * combination(alpha(m, t)))),
                (_entry,),
            )
        ),
        _combined,
    ),
)
_residual = Rewrite(Use(_residuals, {i: i}))
_share = 2 * rate(EPOCH_OF_STEP) / b * _gradient.function
_by_step = Step(
    "the error stays Σαᵢxᵢ",
    always(t, _in_span(t)),
    (
        Summed(
            Step(
                "each point's share of the step",
                each(points, eq(alpha(i, t + 1) * x(i, a), alpha(i, t) * x(i, a) - _share)),
                (
                    _residual,
                    Rewrite(eq(y(i), inner(i, w_star(a)))),
                    Rewrite(eq(alpha(i, t + 1), coefficients(rate(s)).step)),
                ),
            )
        ),
    ),
    induction=True,
    base=(Summed(each(points, eq(alpha(i, 0) * x(i, a), alpha_0(i) * x(i, a)))),),
)
_numerators, _denominators = zip(in_weights(t), in_coefficients(alpha(m, t)), strict=True)
_by_points = each(
    points,
    eq(inner(i, error(t)) ** 2, gram(i, alpha(m, t)) ** 2),
    eq(alpha(i, t) * inner(i, error(t)), alpha(i, t) * gram(i, alpha(m, t))),
)
_by_entries = each(entries, eq(error(t) ** 2, error(t) * combination(alpha(m, t))))
_parts = both(eq(*_numerators), eq(*_denominators))
_TWO_PARTS = Step(
    "the quotient's two parts",
    given((*PROBLEM, n >= 1, _in_span(t)), _parts),
    (
        Summed(Step("by points", _by_points, (_residual,))),
        Summed(Step("by entries", _by_entries, (_entry,))),
        swap(error(t) * alpha(m, t) * x(m, a), m, a),
    ),
    general=True,
)

COEFFICIENTS = Claim(
    id="direction.overlap.coefficients",
    title="On any data, SGD's error is Σαᵢxᵢ, and the overlaps alone move α",
    citation=PAPER.beyond("Theorems 1 and 3"),
    recurrence=(weights(rate(s)), coefficients(rate(s))),
    given=(*PROBLEM, n >= 1, b > 0, J >= 1, t >= 0),
    claim=both(_in_span(t), _parts),
    steps=(Use(_by_step, {t: t}), Use(_TWO_PARTS, {})),
    point=example(Matrix([[2, 1, 0], [0, 1, 1], [1, 0, 1]])) | {t: 5, rate: Rational(1, 20)},
    note="x(i, a) is entry a of point i, G(i, m) the overlap ⟨xᵢ, xₘ⟩, and w(a, t) entry a of the "
    "weights after t steps. w* is the solution nearest to w₀, so the error is its own projection "
    "onto the points' span. The last two equations are the numerator and the denominator of its "
    "Rayleigh quotient.",
)

CLAIMS = (COEFFICIENTS,)
