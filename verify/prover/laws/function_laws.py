"""Laws of a function `F` between two points. Each is for matrices: take it with `of_a_map`."""

from functools import cache

from certiform.verify.kernel import classes, rules
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    all_of,
    div,
    eq,
    ge,
    gt,
    implies,
    le,
    lt,
    mul,
    number,
    sub,
    variable,
)
from certiform.verify.kernel.obligations import monotone_condition
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.laws.deriving import A, B, C, algebraic, at, of_a_map, prove
from certiform.verify.prover.numbers.words import matrix_sub

F, U, V = map(classes.widened, (classes.F, classes.U, classes.V))
S, TWO = variable("s"), number(2)
_STEP = matrix_sub(U, V)
_BETWEEN = Term("matrix_add", V, Term("scale", S, _STEP))
_INSIDE = all_of(lt(ZERO, S), lt(S, ONE))


def bregman(f: Term, u: Term, v: Term) -> Term:
    """f(u) − f(v) − ⟨∇f(v), u − v⟩."""
    rise = sub(Term("value", f, u), Term("value", f, v))
    return sub(rise, Term("dot", Term("grad", f, v), matrix_sub(u, v)))


def bending(f: Term, u: Term, v: Term) -> Term:
    """⟨∇f(u) − ∇f(v), u − v⟩."""
    return Term("dot", matrix_sub(Term("grad", f, u), Term("grad", f, v)), matrix_sub(u, v))


def minimises(f: Term, point: Term, u: Term) -> Term:
    return Term("every", u, le(Term("value", f, point), Term("value", f, u)))


@cache
def along_a_segment() -> Fact:
    """`A`·bregman(U, V) ≤ `B`, if `A`·bending(W, V) ≤ 2s²·`B` at each W = V + s·(U − V).

    It is the chain rule and the sign of a derivative, and gives a descent lemma in any norm.
    """
    bent = le(mul(A, bending(F, _BETWEEN, V)), mul(TWO, S, S, B))
    given = Term("differentiable", F), Term("every", S, implies(_INSIDE, bent))
    turn = mul(A, Term("dot", matrix_sub(Term("grad", F, _BETWEEN), Term("grad", F, V)), _STEP))
    divided = at(algebraic(le(A, C), gt(S), le(mul(S, A), mul(S, C))), {A: turn, C: mul(TWO, S, B)})
    slack = sub(mul(S, S, B), mul(A, bregman(F, _BETWEEN, V)))
    known = rules.assume(given[0]), rules.specialise(rules.assume(given[1]), S), divided
    rising = restated(monotone_condition(slack, S, ZERO, ONE, False), *known)
    ends = rules.monotone(slack, S, ZERO, ONE, False, rising)
    return prove(le(mul(A, bregman(F, U, V)), B), *given, by=[ends])


@cache
def descent_lemma() -> Fact:
    """`A`·bregman ≤ `C`·‖U − V‖²/2, if `A`·bending ≤ `C`·‖U − V‖² between any two points."""
    square = mul(C, Term("norm2", _STEP))
    bounded = Term("every", U, Term("every", V, le(mul(A, bending(F, U, V)), square)))
    there = rules.specialise(rules.specialise(rules.assume(bounded), _BETWEEN), V)
    law = at(along_a_segment(), {B: div(square, TWO)})
    smooth, segment = law.formula.args[0].args
    shown = rules.generalise(S, restated(segment.args[1], there))
    return prove(law.formula.args[1], smooth, bounded, by=[law, shown])


@cache
def quadratic_growth() -> Fact:
    """A strongly convex function rises at least as a parabola from a minimiser `V`.

    No gradient need be 0 there, so this compares with a point between, which is close enough to V.
    """
    mu, slope = classes.mu, variable("g")
    rest, halfway = sub(ONE, S), div(sub(B, A), mul(TWO, B))
    from_u = ge(sub(A, C), add(mul(rest, slope), mul(rest, rest, B)))
    from_v = ge(mul(S, slope), add(C, mul(S, S, B)))
    numbers = algebraic(ge(A, B), from_u, from_v, ge(A), ge(C), eq(S, halfway))
    rise = sub(Term("value", F, U), Term("value", F, V))
    parabola = div(mul(mu, Term("norm2", _STEP)), TWO)
    given = Term("strongly_convex", F, mu), minimises(F, V, U)
    values = {A: rise, B: parabola, C: sub(Term("value", F, _BETWEEN), Term("value", F, V))}
    known = [at(numbers, values | {slope: Term("dot", Term("grad", F, _BETWEEN), _STEP)})]
    known += [rules.specialise(rules.assume(given[1]), each) for each in (U, _BETWEEN)]
    for end in U, V:
        known.append(of_a_map(given[0].op, {classes.F: F, classes.U: end, classes.V: _BETWEEN}))
    chosen = eq(S, share := div(sub(parabola, rise), mul(TWO, parabola)))
    shown = restated(implies(chosen, ge(rise, parabola)), rules.assume(given[0]), *known)
    return prove(ge(rise, parabola), *given, by=[at(shown, {S: share})])
