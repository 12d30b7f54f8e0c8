"""Theorems 1 and 3 with high probability: the slides' "d ≥ poly(n)", with its constants.

In a high dimension all overlaps are probably small (`random_overlaps`), and at each outcome where
they are, the theorems of `near_orthogonal` apply.
"""

from sympy import Abs, Rational, Trace

from certiform.theory import textbook
from certiform.theory.chance import Random, has_probability, in_the_mean
from certiform.theory.claim import Claim, Rewrite, Step, Summed, Surely, Use, listed
from certiform.theory.direction import near_orthogonal
from certiform.theory.direction.coefficients import (
    G,
    alpha,
    alpha_0,
    entries,
    m,
    w,
    w_0,
    w_star,
    x,
    y,
)
from certiform.theory.direction.coordinates import batch, lam, points
from certiform.theory.direction.crossover import eta_2
from certiform.theory.direction.iterates import t
from certiform.theory.direction.min_norm import d, i, n
from certiform.theory.direction.overlaps import OVERLAPS, leader, nu, u
from certiform.theory.direction.random_overlaps import (
    ALL_SMALL,
    DIRECTIONS,
    FAILURE_BOUND,
    RANDOM_OVERLAPS,
    SOME_LARGE,
    overlap,
    xi,
)
from certiform.theory.direction.sgd import J
from certiform.theory.direction.sums import a
from certiform.theory.direction.toy import PAPER, eta, k, s
from certiform.theory.elementary import product
from certiform.theory.notation import Expr, Unit, both, each, eq, functions, given, ne, reals
from certiform.verify.kernel.building import ONE, add, all_of, conjuncts, ge, implies, le, mul
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.outcomes import almost_surely, indicator, probability
from certiform.verify.kernel.terms import Term

zeta, delta = functions("zeta"), reals("delta")
_data = xi(i), x(i, a), y(i), G(i, m), batch(s, i)
random = Random(*_data, w_star(a), w_0(a), w(a, t), alpha_0(i), alpha(i, t))
LEAST_DIMENSION = n**2 / (2 * delta * nu**2)


def _entry(point: Expr) -> Expr:
    return zeta(point) * Trace(Unit(d, a).T * xi(point))


_POINTS = (
    each(points, zeta(i) > 0, zeta(i) <= 1, eq(lam(i), zeta(i) ** 2)),
    each(points, each(entries, eq(x(i, a), _entry(i)))),
)

_first, _second = (leader, 1, n), (u, 1, n)
_lengths = zeta(leader) * zeta(u)
_by_entries = each(entries, eq(x(leader, a) * x(u, a), _entry(leader) * _entry(u)))
_gram = Step(
    "an overlap of two points is that of their directions, times their lengths",
    random(each(_first, each(_second, eq(G(leader, u), _lengths * overlap(leader, u))))),
    (
        Summed(
            Step(
                "entry by entry",
                random(_by_entries),
                tuple(Rewrite(random(eq(x(at, a), _entry(at)))) for at in (leader, u)),
            )
        ),
        Use(textbook.trace_entries, {textbook.n: d, textbook.Q: random(xi(leader) * xi(u).T)}),
    ),
)
_z = reals("z")
_own = Step(
    "so λ is a point's squared length",
    random(each(_first, eq(G(leader, leader), lam(leader)))),
    (Use(_gram, {leader: leader, u: leader}), Rewrite(random(eq(overlap(leader, leader), 1)))),
)
_either_order = Step(
    "an overlap is the same in either order",
    random(each(_first, each(_second, given(ne(leader, u), Abs(overlap(leader, u)) <= nu)))),
    tuple(
        Step(
            text,
            random(given(late > early, Abs(overlap(late, early)) <= nu)),
            (Use(random(ALL_SMALL), {i: late, m: early}),),
        )
        for text, late, early in (("one order", leader, u), ("the other", u, leader))
    ),
)
_shorter = Step(
    "lengths of at most 1 make no overlap larger",
    given(
        (*(f for at in (leader, u) for f in (zeta(at) > 0, zeta(at) <= 1)), Abs(_z) <= nu),
        Abs(_lengths * _z) <= nu,
    ),
    general=True,
)
_others = Step(
    "so the points' overlaps are small too",
    random(each(_first, each(_second, given(ne(leader, u), Abs(G(leader, u)) <= nu)))),
    (
        Use(_gram, {leader: leader, u: u}),
        Use(_either_order, {leader: leader, u: u}),
        Use(_shorter, {_z: random(overlap(leader, u))}),
    ),
)
_rare = Step(
    "in this dimension, a large overlap has probability at most δ",
    given((n >= 1, nu > 0, delta > 0, d >= LEAST_DIMENSION), d > 0, FAILURE_BOUND <= delta),
    general=True,
)

_line = [1, Rational(2, 3), Rational(1, 3)]
_on_a_line = {d: 1, "xi": [[1]], zeta: _line, lam: [each**2 for each in _line]}
_on_a_line |= {x: [[each] for each in _line], G: [[p * q for p in _line] for q in _line]}
_on_a_line |= {w_star: [1], y: _line, w_0: [3], nu: Rational(1, 10**6), delta: 10**13}
"""The points of `phases.EXAMPLE` at a third of their length, so its rates are 9 times as large.

With δ < 1 the dimension is far too large to write out, so the example has a δ above 1.
"""


def success(exact: Claim) -> Term:
    """The event that the quotient exists, and is as the exact theorem concludes."""
    return random(both(ne(near_orthogonal.SQUARED_ERROR, 0), exact.claim))


def _probably(number: int, exact: Claim, title: str) -> Claim:
    kept = (each for each in listed(exact.given) if each not in OVERLAPS)
    hypotheses = [almost_surely(random(each)) for each in (*_POINTS, *kept)]
    event, recursions = success(exact), tuple(map(random.recursion, listed(exact.recurrence)))
    domain = Domain({each.head.symbol: 0 for each in recursions})
    defined = conjuncts(domain.defined(random(near_orthogonal.SGD_QUOTIENT)))
    begun: Step[object] = Step(
        "the run has begun", all_of(*(f for f in defined if f.op != "ne")), (product(k, J),)
    )
    applies: Step[object] = Step(
        f"where no overlap is large, {exact.id} applies",
        implies(random(ALL_SMALL), event),
        (_own, _others, Use(exact, random.names)),
    )
    either = le(ONE, add(mul(ONE, indicator(event)), indicator(SOME_LARGE)))
    rates = {rate: 9 * exact.point[rate] for rate in (eta, eta_2)}
    return Claim(
        id=f"direction.probable.thm{number}",
        title=f"Theorem {number} with probability 1 − δ, for a large enough d: {title}",
        citation=PAPER.beyond(f"Theorem {number}"),
        recurrence=recursions,
        given=(*DIRECTIONS, *hypotheses, nu > 0, delta > 0, d >= LEAST_DIMENSION),
        claim=ge(probability(event), random(1 - delta)),
        steps=(
            begun,
            Surely(Step("the event is defined", domain.defined(indicator(event)), (begun,))),
            has_probability(event),
            RANDOM_OVERLAPS,
            Use(_rare, {}),
            Surely(Step("so the conclusion holds, or some overlap is large", either, (applies,))),
            in_the_mean(ONE, ONE, indicator(event), indicator(SOME_LARGE)),
        ),
        point={**exact.point, **_on_a_line, **rates},
        note=f"The letters are those of {exact.id}. Point i is ζᵢξᵢ, with a fixed length ζᵢ and a "
        "random direction ξᵢ. The start, the solution and the batches may be random too, and may "
        "depend on the points, if they meet their conditions almost surely. The dimension is far "
        "from sharp, and with δ < 1 too large to write out: the example only shows that the "
        "hypotheses are consistent.",
    )


THEOREM_1 = _probably(1, near_orthogonal.THEOREM_1, "moderate-rate SGD ends near the largest λ")
THEOREM_3 = _probably(3, near_orthogonal.THEOREM_3, "small-rate SGD ends near the smallest λ")

CLAIMS = (THEOREM_1, THEOREM_3)
