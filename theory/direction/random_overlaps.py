"""Independent isotropic unit vectors are nearly orthogonal, with high probability."""

from sympy import Abs, Identity, Sum, Trace

from certiform.theory import textbook
from certiform.theory.chance import (
    Random,
    has_probability,
    in_the_mean,
    in_unit_interval,
    mean_of_sum,
)
from certiform.theory.claim import Claim, Law, Rewrite, Step, Summed, Surely, Use
from certiform.theory.direction.coefficients import m
from certiform.theory.direction.coordinates import points
from certiform.theory.direction.min_norm import d, i, n
from certiform.theory.direction.overlaps import leader, nu, u
from certiform.theory.direction.toy import PAPER
from certiform.theory.elementary import last_term, term_below_sum
from certiform.theory.notation import (
    Expr,
    Norm2,
    always,
    each,
    eq,
    functions,
    given,
    held,
    reals,
    sequence_of_matrices,
)
from certiform.verify.kernel import building, probability
from certiform.verify.kernel.building import ZERO, all_of, for_each, le, neg
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.outcomes import almost_surely, independent, indicator, integrable, mean
from certiform.verify.kernel.terms import Term

xi = sequence_of_matrices("xi", d, 1)
random = Random(xi(i))
earlier = (m, 1, i - 1)


def overlap(one: Expr, other: Expr) -> Expr:
    return Trace(xi(one).T * xi(other))


def _each(span: tuple[Expr, Expr, Expr], *formulas: Term) -> Term:
    index, first, last = map(random, span)
    return for_each(index, first, last, all_of(*formulas))


def _mean_is(body: Term, value: Expr) -> tuple[Term, Term]:
    return integrable(body), building.eq(mean(body), random(value))


_outer, _other = (random(xi(point) * xi(point).T) for point in (i, m))
_isotropic = _each(points, building.eq(mean(_outer), random(Identity(d) / d)))
DIRECTIONS = (
    n >= 1,
    d >= 1,
    _each(points, almost_surely(random(eq(Norm2(xi(i)), 1)))),
    _isotropic,
    _each(points, _each(earlier, independent(random(xi(i)), random(xi(m))))),
)
"""Uniform points on the sphere are like this, and so are random signs over √d."""

ALL_SMALL = each(points, each(earlier, Abs(overlap(i, m)) <= nu))
SOME_LARGE = Term("not", random(ALL_SMALL))
FAILURE_BOUND = n * (n - 1) / (2 * d * nu**2)

_square = held(overlap(i, m) ** 2)
_row = held(Sum(_square, earlier))
_total = Sum(_row, points)
x = reals("x")

_gap = xi(i) - overlap(i, m) * xi(m)
_bounded = in_unit_interval(
    random(_square),
    Use(textbook.norm_positive, {textbook.m: d, textbook.r: 1, textbook.U: random(_gap)}),
)
_factors = {probability.U: _outer, probability.V: _other, textbook.m: d, textbook.r: d}
_pairs: Step[object] = Step(
    "a squared overlap is the inner product of two independent matrices, so its mean is 1/d",
    _each(points, _each(earlier, *_mean_is(random(_square), 1 / d))),
    (
        *(Rewrite(Use(Domain({}).holds(_isotropic), {i: point})) for point in (i, m)),
        _bounded,
        Use(Law("independent-matrices"), _factors),
    ),
)
_terms: Step[object] = Step(
    "term by term", _each(earlier, _mean_is(random(_square), 1 / d)[1]), (_pairs,)
)
_row_means = _mean_is(random(_row), (i - 1) / d)
_rows: Step[object] = Step(
    "over the earlier points",
    _each(points, *_row_means),
    (_pairs, mean_of_sum(random(_row)), Summed(_terms)),
)
_by_rows: Step[object] = Step("row by row", _each(points, _row_means[1]), (_rows,))
_count: Step[object] = Step(
    "count the pairs",
    always(n, eq(Sum(i - 1, points), n * (n - 1) / 2)),
    (last_term(i - 1, (i, 1, n + 1)),),
    induction=True,
    general=True,
)
_mean: Step[object] = Step(
    "over all pairs",
    all_of(*_mean_is(random(_total), n * (n - 1) / (2 * d))),
    (
        _rows,
        mean_of_sum(random(_total)),
        Summed(_by_rows),
        Rewrite(Use(_count, {n: n})),
    ),
)

# At one outcome. Here c(i, m) stands for an overlap.

c = functions("c")
_plain = held(c(i, m) ** 2)
_plain_row = held(Sum(_plain, earlier))
_plain_total = Sum(_plain_row, points)
_squares = Step("a square", held(x**2) >= held(0), general=True)
_no_term = Step(
    "no term is negative", each(earlier, _plain >= held(0)), (Use(_squares, {x: c(i, m)}),)
)
_no_row = Step("nor is any row", each(points, _plain_row >= held(0)), (Summed(_no_term),))
_no_terms = Step("in any row", each(points, _no_term.formula), (_no_term,))
_pair = c(leader, u)
_positive: Step[object] = Step(
    "nor is the total", _plain_total >= held(0), (Summed(_no_row),), general=True
)
_UNION: Step[object] = Step(
    "if the squares add up to at most ν², then no overlap exceeds ν",
    given(
        (nu > 0, _plain_total <= nu**2),
        each((leader, 1, n), each((u, 1, leader - 1), Abs(_pair) <= nu)),
    ),
    (
        _no_row,
        term_below_sum(_plain_row, points, leader),
        Use(_no_terms, {i: leader}),
        term_below_sum(_plain.subs(i, leader), (m, 1, leader - 1), u),
    ),
    general=True,
)
_overlaps: dict[Expr, object] = {c(i, m): random(overlap(i, m))}
_weight = neg(random(nu**2))
_union: Step[object] = Step(
    "the union bound",
    building.implies(random(_total <= nu**2), random(ALL_SMALL)),
    (Use(_UNION, _overlaps),),
)
_markov: Step[object] = Step(
    "so the sum of the squares is at least ν² wherever an overlap exceeds ν",
    le(ZERO, building.add(building.mul(_weight, indicator(SOME_LARGE)), random(_total))),
    (Use(_positive, _overlaps), _union),
)

RANDOM_OVERLAPS = Claim(
    id="direction.random.overlaps",
    title="For independent isotropic unit vectors, some overlap exceeds ν with probability at most "
    "n(n − 1)/(2dν²)",
    citation=PAPER.beyond("Theorems 1 and 3"),
    given=(*DIRECTIONS, nu > 0),
    claim=le(mean(indicator(SOME_LARGE)), random(FAILURE_BOUND)),
    steps=(
        _mean,
        has_probability(SOME_LARGE),
        Surely(_markov),
        in_the_mean(ZERO, _weight, indicator(SOME_LARGE), random(_total)),
    ),
    point={n: 2, d: 1, nu: 2, "xi": [[1]]},
    note="By Markov's inequality and the union bound. Independence is needed only in pairs.",
)

CLAIMS = (RANDOM_OVERLAPS,)
