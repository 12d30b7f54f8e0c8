"""What holds along the segment between two points: of a convex set, and from a minimiser."""

from collections.abc import Iterator, Sequence
from functools import cache

from certiform.verify.kernel import classes, rules
from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.building import (
    ONE,
    add,
    all_of,
    conjuncts,
    div,
    ge,
    implies,
    le,
    mul,
    neg,
    number,
    sub,
    variable,
)
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws.deriving import A, B, X, algebraic, at, of_a_map, prove
from certiform.verify.prover.laws.function_laws import F, U, V
from certiform.verify.prover.laws.vector_laws import dot, norm2, vanishes
from certiform.verify.prover.numbers import words
from certiform.verify.prover.numbers.atoms import coefficients, replaced, written_gap
from certiform.verify.review.derivation.closing.facts import Facts
from certiform.verify.review.derivation.laws import functions

_SHARE = variable("share of the segment")
_ON_IT = all_of(ge(_SHARE), le(_SHARE, ONE))


def combinations(is_set: Fact, point: Term) -> Iterator[Fact]:
    """A point a·u + b·v lies in the convex set, if u and v do and a is between 0 and 1."""
    if len(parts := words.combination(point)) == 2 and () not in parts:
        (u, share), (v, _) = ((words.times(*w), poly.to_term(c)) for w, c in parts.items())
        values = {classes.F: is_set.formula.args[0], classes.U: u, classes.V: v, X: share}
        yield of_a_map(_convexity(), values)


def optimality(
    scope: Scope, least: Fact, point: Term, u: Term, facts: Sequence[Fact]
) -> Fact | None:
    """The first-order condition towards u, of a bound "for all x" that is tight at a point.

    At a share s of the way to u the bound gives s·slope + s²·curve >= 0. So slope >= 0.
    """
    between = _towards(point, u, _SHARE)
    there, given = rules.specialise(least, between), [*map(memoised.assume, _ON_IT.args)]
    ends = []
    if there.formula.op == "implies":
        inside = there.formula.args[0]
        if inside.op != "inside" or inside.args[1] != between:
            return None
        law = of_a_map(
            _convexity(), {classes.F: inside.args[0], classes.U: u, classes.V: point, X: _SHARE}
        )
        ends = [x for x in conjuncts(law.formula.args[0]) if _SHARE.symbol not in x.free]
        shown = restated(law.formula.args[0], *map(memoised.assume, ends), *given)
        there = memoised.detach(there, memoised.detach(law, shown))
    if not (gap := written_gap(there.formula)):
        return None
    above: dict[Term, Term] = {}
    for value in (x for x in gap.subterms() if x.op == "value" and x.args[1] == between):
        members = {
            fact.formula.op: fact for fact in facts if fact.formula.args[:1] == value.args[:1]
        }
        if not (found := _upper_bound(members, point, u, between)):
            return None
        above[value], laws = found
        given += laws
    powers = coefficients(replaced(gap, above), _SHARE)
    if len(powers) not in (2, 3) or any(_SHARE.symbol in each.free for each in powers):
        return None
    values = {A: powers[1], B: add(*powers[2:])}
    along = ge(add(mul(_SHARE, values[A]), mul(_SHARE, _SHARE, values[B])))
    parts = [restated(x, fact) for fact in (there, *given) for x in conjuncts(fact.formula)]
    if not (fact := Facts(scope, parts, along, rewrite=False).derived()):
        return None
    law = at(_slope(), values)
    fact = memoised.detach(law, rules.generalise(_SHARE, rules.discharge(_ON_IT, fact)))
    return rules.discharge(all_of(*ends), fact) if ends else fact


def _towards(start: Term, end: Term, share: Term) -> Term:
    return Term("matrix_add", start, Term("scale", share, words.matrix_sub(end, start)))


def _upper_bound(
    members: dict[str, Fact], point: Term, u: Term, between: Term
) -> tuple[Term, list[Fact]] | None:
    """On a function's value between the two points: the descent lemma's, or the chord."""
    if smooth := members.get("smooth"):
        f, bound = smooth.formula.args
        step = words.matrix_sub(between, point)
        rise = add(dot(Term("grad", f, point), step), div(mul(bound, norm2(step)), number(2)))
        return add(Term("value", f, point), rise), [functions.descent(smooth, between, point)]
    if convex := members.get("convex"):
        start, end = (Term("value", convex.formula.args[0], x) for x in (point, u))
        tangents = [functions.pair(convex, x, between) for x in (point, u)]
        return add(start, mul(_SHARE, sub(end, start))), tangents
    return None


@cache
def _slope() -> Fact:
    """If s·A + s²·B >= 0 for every s from 0 to 1, then A >= 0."""
    along = Term("every", _SHARE, implies(_ON_IT, ge(add(mul(_SHARE, A), mul(_SHARE, _SHARE, B)))))
    short = div(neg(A), sub(mul(number(2), Term("abs", B)), A))
    return prove(ge(A), along, by=[rules.specialise(rules.assume(along), short)])


@cache
def _convexity() -> Fact:
    """A point between two of the set makes an obtuse angle with both, so it is its projection."""
    between, is_set = _towards(V, U, X), rules.assume(Term("convex_set", F))
    given = is_set.formula, Term("inside", F, U), Term("inside", F, V), ge(X), le(X, ONE)
    nearest = Term("proj", F, between)
    gap = words.matrix_sub(nearest, between)
    angles = {
        name: dot(words.matrix_sub(between, nearest), words.matrix_sub(end, nearest))
        for name, end in ((A, U), (B, V))
    }
    mixed = algebraic(le(add(mul(X, A), mul(sub(ONE, X), B))), le(A), le(B), *given[3:])
    by = [functions.pair(is_set, between, end) for end in (U, V)]
    short = restated(le(norm2(gap)), at(mixed, angles), *by, *map(rules.assume, given))
    same = restated(Term("matrix_eq", nearest, between), vanishes(gap, short))
    return prove(
        Term("inside", F, between), *given, by=[functions.inside(is_set, nearest)], rewriting=[same]
    )
