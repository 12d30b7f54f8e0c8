"""How long the toy's direction lasts: after the rate decays, e₂ takes over again."""

from typing import Any

from sympy import Abs, Piecewise, Rational, log

from certiform.theory.claim import Claim, Reason, Step, Use
from certiform.theory.direction.toy import (
    FIGURE_1,
    MODERATE,
    PAPER,
    SGD_FACTORS,
    START,
    eta,
    k,
    kappa,
    order,
    s,
    sgd,
    w_1,
    w_2,
)
from certiform.theory.elementary import log_of_product, log_order
from certiform.theory.notation import (
    Expr,
    Formula,
    always,
    both,
    eq,
    functions,
    given,
    held,
    integers,
    ne,
    reals,
)

k_1, j = integers("k_1 j")  # moderate epochs, and decayed ones after them
eta_2 = reals("eta_2")  # the decayed rate η′
DECAYED_FACTORS = tuple(factor.subs(eta, eta_2) for factor in SGD_FACTORS)


def _log_size(value: Expr) -> Expr:
    return log(Abs(held(value)))


LEAD = _log_size(START[0]) - _log_size(START[1])
GAIN = _log_size(SGD_FACTORS[0]) - _log_size(SGD_FACTORS[1])
LOSS = _log_size(DECAYED_FACTORS[1]) - _log_size(DECAYED_FACTORS[0])
"""log|w₁/w₂| starts at LEAD, rises by GAIN a moderate epoch, and falls by LOSS a decayed one."""
CROSSOVER_EPOCH = (LEAD + k_1 * GAIN) / LOSS

x, y, z, q, a = reals("x y z q a")
u = functions("u")

_scaled = Step(
    "a factor adds its logarithm",
    given(
        (ne(x, 0), ne(y, 0), eq(z, x * y)),
        ne(z, 0),
        eq(_log_size(z), _log_size(x) + _log_size(y)),
    ),
    (log_of_product(Abs(x), Abs(y)),),
    general=True,
)
_rule = always(s, given(s < k_1, eq(u(s + 1), q * u(s))), given(s >= k_1, eq(u(s + 1), a * u(s))))


def _size(moderate: Expr, decayed: Expr) -> Formula:
    logs = _log_size(u(0)) + moderate * _log_size(q) + decayed * _log_size(a)
    return both(ne(u(moderate + decayed), 0), eq(_log_size(u(moderate + decayed)), logs))


_moderate = Step(
    "by induction on the moderate epochs",
    always(s, given(s <= k_1, _size(s, 0))),
    (Use(_scaled, {x: q, y: u(s), z: u(s + 1)}),),
    induction=True,
)
_decayed = Step(
    "by induction on the decayed epochs",
    always(s, _size(k_1, s)),
    (Use(_scaled, {x: a, y: u(k_1 + s), z: u(k_1 + s + 1)}),),
    induction=True,
    base=(Use(_moderate, {s: k_1}),),
)
_two_phases = Step(
    "a coordinate's size after both phases",
    given((k_1 >= 0, j >= 0, ne(u(0), 0), ne(q, 0), ne(a, 0), _rule), _size(k_1, j)),
    (Use(_decayed, {s: j}),),
    general=True,
)


def _coordinate(w: Any, place: int) -> tuple[Reason, ...]:
    factors = {q: SGD_FACTORS[place], a: DECAYED_FACTORS[place]}
    return eq(w(0), START[place]), Use(_two_phases, factors | {u(s): w(s)})


_factors = Step(
    "no factor is 0, and the decayed rate favours e₂",
    both(SGD_FACTORS[0] < 0, DECAYED_FACTORS[0] > 0, DECAYED_FACTORS[0] < DECAYED_FACTORS[1]),
)
_last = w_1(k_1 + j), w_2(k_1 + j)
_dominates, _early = Abs(_last[1]) < Abs(_last[0]), j < CROSSOVER_EPOCH
_solved = Step(
    "solve for j",
    given(y > 0, given(j * y < x, j < x / y), given(j < x / y, j * y < x)),
    general=True,
)

CROSSOVER = Claim(
    id="direction.toy.crossover",
    title="SGD's direction e₁ lasts for a number of decayed epochs proportional to k₁",
    citation=PAPER.beyond("the toy example, Figure 1"),
    recurrence=sgd(Piecewise((eta, k < k_1), (eta_2, True))),
    given=(
        *MODERATE,
        ne(eta, Rational(1, 2)),
        eta_2 > 0,
        eta_2 < 1 / (2 * kappa),
        k_1 >= 0,
        j >= 0,
        *(ne(start, 0) for start in START),
    ),
    claim=both(given(_dominates, _early), given(_early, _dominates)),
    steps=(
        _factors,
        *_coordinate(w_1, 0),
        *_coordinate(w_2, 1),
        log_order(Abs(DECAYED_FACTORS[0]), Abs(DECAYED_FACTORS[1])),
        log_order(Abs(_last[1]), Abs(_last[0])),
        Use(_solved, {x: LEAD + k_1 * GAIN, y: LOSS}),
    ),
    point=FIGURE_1 | {eta_2: Rational(1, 40), k_1: 2, j: 3, order: 1},
    note="So Figure 1 shows a transient, and the limit direction is e₂. With its numbers, e₁ "
    "dominates while j < k₁·log(8/3)/log(19/16), about 5.707·k₁. At η = 1/2 the second "
    "coordinate vanishes in one epoch, and e₁ lasts for ever.",
)

CLAIMS = (CROSSOVER,)
