"""Points whose overlaps are at most ν: how far an epoch, and the quotient, are from orthogonal."""

from sympy import Abs, Matrix, Rational, Sum

from certiform.theory.claim import Claim, Rewrite, Step, Summed, Use
from certiform.theory.direction.coefficients import (
    G,
    alpha,
    coefficients,
    example,
    gram,
    m,
    partners,
)
from certiform.theory.direction.coordinates import b, batch, chosen, factor, lam, points
from certiform.theory.direction.iterates import CLOCK
from certiform.theory.direction.min_norm import i, n
from certiform.theory.direction.sgd import J, j, rate
from certiform.theory.direction.sums import one_term, only_at
from certiform.theory.direction.toy import PAPER, k, s
from certiform.theory.elementary import product
from certiform.theory.notation import (
    Expr,
    Formula,
    always,
    each,
    eq,
    functions,
    given,
    held,
    integers,
    ne,
    reals,
    within,
)

nu = reals("nu")
leader, u = integers("l u")
v, V = functions("v V")
x, y, X, Y = reals("x y X Y")

OVERLAPS = (
    nu >= 0,
    each(points, eq(G(i, i), lam(i))),
    each(points, each(partners, given(ne(i, m), Abs(G(i, m)) <= nu))),
)


def total(coefficient: Expr) -> Expr:
    """Σ|αₘ|."""
    return held(Sum(Abs(coefficient), partners))


def near(value: Expr, centre: Expr, distance: Expr) -> Formula:
    return within(centre - distance, value, centre + distance)


_PRODUCT = Step(
    "the size of a product",
    given((near(x, 0, X), near(y, 0, Y)), near(x * y, 0, X * Y)),
    tuple(product(X + p * x, Y + q * y) for p in (1, -1) for q in (1, -1)),
    general=True,
)


def bounded(first: Expr, first_bound: Expr, second: Expr, second_bound: Expr) -> Use:
    """A product is at most the product of the bounds in size."""
    return Use(_PRODUCT, {x: first, X: first_bound, y: second, Y: second_bound})


_own = lam(leader) * v(leader)
_term = near(G(leader, m) * v(m), only_at(m, leader, _own), nu * V(m))
_NEARLY_DIAGONAL = Step(
    "the other points add little to a residual",
    given(
        (*OVERLAPS, within(1, leader, n), each(partners, Abs(v(m)) <= V(m))),
        near(gram(leader, v(m)), _own, nu * Sum(V(m), partners)),
    ),
    (
        Summed(
            Step(
                "term by term",
                each(partners, _term),
                (
                    Step(
                        "its own",
                        given(eq(m, leader), _term),
                        (product(nu, V(m)), Rewrite(eq(m, leader))),
                    ),
                    Step(
                        "another",
                        given(ne(m, leader), _term),
                        (bounded(G(leader, m), nu, v(m), V(m)),),
                    ),
                ),
            )
        ),
        one_term(leader, _own),
    ),
    general=True,
)


def nearly_diagonal(coefficient: Expr, bound: Expr) -> Use:
    """Point i's residual is within ν·Σ`bound` of λᵢαᵢ, if each |αₘ| is at most `bound`."""
    return Use(_NEARLY_DIAGONAL, {leader: i, v(m): coefficient, V(m): bound})


def _at(step: Expr, point: Expr = i) -> Expr:
    return alpha(point, k * J + step)


_h, _turn = 2 * rate(k + 1) / b, batch(k + 1, i)
_used = chosen(j).subs(batch(i), _turn)
_steps = Step(
    "the steps of the epoch",
    each((j, 0, J - 1), eq(_at(j + 1), _at(j) - _h * _used * gram(i, _at(j, m)))),
    (Rewrite(Use(CLOCK, {s: k})),),
)
_before = Step(
    "a coefficient waits for its batch",
    always(j, given((j <= J, j < _turn), eq(_at(j), _at(0)))),
    (Use(_steps, {j: j}),),
    induction=True,
)
_after = Step(
    "and then it stays",
    always(u, given((u <= J, _turn <= J - u), eq(_at(J - u), _at(J)))),
    (Use(_steps, {j: J - u - 1}),),
    induction=True,
)
_either = Abs(_at(0, m)) + Abs(_at(J, m))
_between = Step(
    "so it has its first value or its last",
    each(points, Abs(_at(j)) <= _either.subs(m, i)),
    (Use(_before, {j: j}), Use(_after, {u: J - j})),
)
_both_totals = total(_at(0, m)) + total(_at(J, m))


def _moved(step: Expr) -> Formula:
    return near(_at(step), factor(rate(k + 1), i) * _at(0), _h * nu * held(_both_totals))


_in_turn = Step(
    "its own step is nearly the orthogonal one",
    given((j < _turn, _turn <= j + 1), _moved(j + 1)),
    (
        _between,
        nearly_diagonal(_at(j, m), _either),
        Step("the rate", _h >= 0),
        bounded(_h, _h, gram(i, _at(j, m)) - lam(i) * _at(j), nu * _both_totals),
        Rewrite(eq(_used, 1)),
        Use(_steps, {j: j}),
        Use(_before, {j: j}),
        Rewrite(eq(_at(j), _at(0))),
    ),
)
_by_step = Step(
    "by induction on the steps",
    always(j, given((j <= J, _turn <= j), _moved(j))),
    (
        _in_turn,
        Step("later steps", given(_turn <= j, eq(_at(j + 1), _at(j))), (Use(_steps, {j: j}),)),
    ),
    induction=True,
)

EXAMPLE = example(Matrix([[3, 0, 0], [Rational(1, 100), 2, 0], [0, Rational(1, 50), 1]]))
EXAMPLE |= {nu: Rational(1, 50)}

EPOCH = Claim(
    id="direction.overlap.epoch",
    title="With small overlaps, an epoch multiplies αᵢ by nearly 1 − 2ηλᵢ/b",
    citation=PAPER.beyond("Theorems 1 and 3"),
    recurrence=(coefficients(rate(s)),),
    given=(
        *OVERLAPS,
        b > 0,
        J >= 1,
        k >= 0,
        rate(k + 1) >= 0,
        each(points, within(1, _turn, J)),
    ),
    claim=each(points, _moved(J)),
    steps=(Use(_by_step, {j: J}),),
    point=EXAMPLE | {k: 1, rate: Rational(1, 5)},
    note="α is that of direction.overlap.coefficients, and this is epoch k + 1. λᵢ = ‖xᵢ‖², and ν "
    "bounds the overlap of any two points.",
)

CLAIMS = (EPOCH,)
