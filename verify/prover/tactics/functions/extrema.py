"""An `inf`, a `sup` or an `argmin` becomes an unknown, of which a "for all" says what it is."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from certiform.verify.kernel import classes, rules
from certiform.verify.kernel.building import (
    ZERO,
    add,
    all_of,
    div,
    eq,
    for_each,
    ge,
    gt,
    implies,
    le,
    mul,
    neg,
    number,
    sub,
    variable,
)
from certiform.verify.kernel.extrema import qualifies
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import EXTREMA
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import apart, fresh, named_like, substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import COMMITTING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.engine.universals import instances, named_values
from certiform.verify.prover.laws.deriving import of_a_map, parts
from certiform.verify.prover.laws.function_laws import bregman
from certiform.verify.prover.numbers.atoms import by_size, has_op, relation, replaced
from certiform.verify.prover.numbers.rational_functions import linear
from certiform.verify.prover.numbers.words import matrix_sub, zeros
from certiform.verify.prover.squares.interpolation import memberships
from certiform.verify.prover.tactics.functions.instantiation import quantified
from certiform.verify.prover.tactics.functions.points import Sight, stationary_points

SECONDS = 1.0
"""For each guess at a lower bound or a minimiser."""
MAX_GUESSES = 8
_CONVEX = "convex", "smooth_convex", "strongly_convex", "smooth_strongly_convex"


def characterised(goal: Goal) -> Iterator[Move]:
    """An infimum is at least each lower bound, and at most each value. An argmin is a minimiser.

    Before: inf(f) <= f(x), given for all u: f(u) >= c
    After: z <= f(x), given z >= c and for all u: z <= f(u)
    """
    if summed := next(_in_sums(goal.written), None):
        yield Move("", partial(_as_a_sequence, goal.scope, goal.written, *summed), COMMITTING)
        return
    formulas = goal.written, *(fact.formula for fact in goal.scope.known.values())
    found = [x for each in formulas for x in _extrema(each)]
    if found:
        term = _as_lowest(max(found, key=by_size))
        text = "a minimiser" if term.op == "argmin" else "the greatest lower bound"
        yield Move(
            f"what {text} is", partial(_Extremum(goal.scope, term).prove, goal.written), COMMITTING
        )


def _in_sums(formula: Term) -> Iterator[tuple[Term, Term]]:
    """Each sum with an `inf` that depends on its index, such as that of each member of a family."""
    for total in (x for x in formula.subterms() if x.op == "sum" and x.free <= formula.free):
        own = (x for x in _extrema(total.args[3]) if total.args[0].symbol in x.free)
        yield from ((total, each) for each in own if each.op == "inf")


def _as_a_sequence(scope: Scope, formula: Term, total: Term, term: Term) -> Fact:
    index, first, last, _ = total.args
    name = fresh(variable("lowest"), {(x, "real") for x, _ in scope.symbols | formula.free})
    z = Term("function", index, value=name.value[0])
    exists = scope.prove(for_each(index, first, last, qualifies(term, term)))
    given, wanted = for_each(index, first, last, qualifies(term, z)), replaced(formula, {term: z})
    shown = memoised.discharge(given, scope.assuming(given, told=False).prove(wanted))
    return restated(formula, memoised.instance(shown, {z: term}), exists)


def _extrema(formula: Term) -> list[Term]:
    terms = formula.subterms() if has_op(formula, *EXTREMA) else ()
    return [each for each in terms if each.op in EXTREMA and each.free <= formula.free]


def _as_lowest(term: Term) -> Term:
    return Term("inf", term.args[0], neg(term.args[1])) if term.op == "sup" else term


def _proved(scope: Scope, formula: Term) -> Fact:
    """That u is v or higher comes from an equation: one that is no higher is v."""
    if formula.op == "every":
        u, body = apart(formula, scope.symbols).args
        return restated(formula, memoised.generalise(u, _proved(scope.binding(u), body)))
    if formula.op == "or" and [each.op for each in formula.args] == ["matrix_eq", "lt"]:
        same, higher = formula.args
        return restated(formula, scope.prove(implies(ge(*higher.args), same)))
    return scope.prove(formula)


class _Extremum:
    def __init__(self, scope: Scope, term: Term) -> None:
        self._scope, self._term, self._key = scope, term, normal(term)
        self._about = [fact for fact in scope.known.values() if self._occurs(fact.formula)]
        self._others = scope.forgetting(self._about)
        self._u, self._body = apart(term, scope.symbols).args

    def prove(self, formula: Term) -> Fact:
        scope, term = self._scope, self._term
        u = self._u if term.op == "argmin" else scope.fresh("z", "real")
        name = "minimiser" if term.op == "argmin" else "lowest"
        z = fresh(named_like(u, name), scope.symbols | formula.free)
        wanted = self._replaced(formula, z)
        facts = [*self._about, *self._facts(wanted, z)]
        given = all_of(*(self._replaced(fact.formula, z) for fact in facts))
        shown = memoised.discharge(given, _proved(self._others.assuming(given, told=False), wanted))
        return restated(formula, memoised.instance(shown, {z: term}), *facts)

    def _occurs(self, formula: Term) -> bool:
        return any(normal(_as_lowest(each)) == self._key for each in _extrema(formula))

    def _replaced(self, term: Term, z: Term) -> Term:
        if term.op in EXTREMA and normal(_as_lowest(term)) == self._key:
            return neg(z) if term.op == "sup" else z
        if not has_op(term, *EXTREMA):
            return term
        return term.with_args(*(self._replaced(arg, z) for arg in term.args))

    def _at(self, point: Term) -> Term:
        return substitute(self._body, {self._u: point})

    def _is_of(self, f: Term) -> bool:
        """Whether the body is just f(u)."""
        fits = f.point_shape == self._u.shape
        return fits and normal(self._body) == normal(Term("value", f, self._u))

    def _facts(self, wanted: Term, z: Term) -> list[Fact]:
        """That it exists, if that can be shown, and how it compares with what the goal suggests."""
        scope, term = self._scope, self._term
        key = normal(qualifies(term, term))
        found = [*filter(None, [scope.known.get(key) or scope.recall(key)])]
        if term.op == "argmin" and not found and (lowest := self._of_strongly_convex()):
            return [lowest]
        guesses = [*self._suggested(wanted, z)]
        if term.op == "inf" and (guesses or not found):
            guesses[:0] = map(self._at, self._likely_minimisers())
        if not found or (term.op == "inf" and guesses):
            guesses += self._guesses(wanted, z)
        for guess in [*{normal(each): each for each in guesses}.values()][:MAX_GUESSES]:
            law = rules.extremum(term, guess)
            with suppress(*FAILURES):
                prove = partial(_proved, self._others, law.formula.args[0])
                found += parts(memoised.detach(law, scope.briefly(prove, SECONDS)))
                scope.remember(key, found[-2])
                break
        if term.op == "argmin" and found:
            return [self._minimal(found[0]), *found[1:], *found[:1] * (not found[1:])]
        return found

    def _minimal(self, unique: Fact) -> Fact:
        """It is at most each value, since it is that point or below it."""
        u, lower = self._u, le(self._at(self._term), self._body)
        cases = memoised.specialise(restated(qualifies(self._term, self._term), unique), u)
        same = eq(u, self._term)
        there = memoised.discharge(same, rules.arithmetic(lower, (), [memoised.assume(same)], 0))
        return memoised.generalise(u, restated(lower, cases, there))

    def _suggested(self, wanted: Term, z: Term) -> Iterator[Term]:
        """What the goal says that it is, or is at least."""
        if wanted.op == "matrix_eq":
            yield from (x for x, y in (wanted.args, wanted.args[::-1]) if y == z)
        elif not z.shape and (found := relation(wanted)) and (line := linear(found.f, z)):
            slope, root = line
            is_upper_bound = slope.op == "number" and slope.value < 0
            if found.op == "eq" or not (is_upper_bound or self._is_negative(slope)):
                yield root

    def _is_negative(self, term: Term) -> bool:
        numbers = self._others.forgetting(
            x for x in self._others.known.values() if not self._others.can_evaluate(x.formula)
        )
        return numbers.signs(term) == {-1}

    def _likely_minimisers(self) -> Iterator[Term]:
        """The value at one is the best of all lower bounds, so these come first."""
        yield from stationary_points(self._u, self._body)
        for equation in (fact.formula for fact in self._others.known.values()):
            left, right = equation.args if equation.op == "matrix_eq" else (ZERO, ZERO)
            if left.op == "grad" and self._is_of(left.args[0]) and right.op == "zeros":
                yield left.args[1]
        if self._of_strongly_convex():
            yield Term("argmin", self._u, self._body)

    def _guesses(self, wanted: Term, z: Term) -> Iterator[Term]:
        """Minimisers; or the values there, and the bounds that the facts have."""
        u, is_place = self._u, self._term.op == "argmin"
        points = [*stationary_points(u, self._body)] if is_place else []
        named = named_values(self._body)
        for fact in () if is_place else instances(self._others, quantified(self._others), named):
            if fact.formula.op == "every" and fact.formula.args[0].shape == u.shape:
                found = relation(substitute(fact.formula.args[1], {fact.formula.args[0]: u}))
                rest = found and normal(sub(self._body, found.f))
                yield from [rest] if rest and u.symbol not in rest.free else []
        if u.shape:
            seen = Sight(self._others, [wanted])
            points += [x for x in seen.points(u, self._body) if x.free <= self._scope.symbols]
        points = [each for each in points if z.symbol not in each.free]
        if not is_place:
            yield from self._below_tangents(next(iter(points), None))
            parts = (x for fact in quantified(self._others) for x in fact.formula.subterms())
            sides = (x.args[x.op == "ge"] for x in parts if x.op in ("le", "ge"))
            yield from (x for x in sides if x.sort == "real" and x.free <= self._scope.symbols)
        yield from points if is_place else [*map(self._at, points), ZERO]

    def _below_tangents(self, point: Term | None) -> Iterator[Term]:
        """The least value with each convex function's tangent, or parabola, in its place."""
        u, table = self._u, {}
        for member in (fact.formula for fact in memberships(self._scope)):
            f = member.args[0]
            if member.op in _CONVEX and f.point_shape == u.shape:
                x = point or zeros(u)
                mu = member.args[1] if "strongly" in member.op else ZERO
                parabola = div(mul(mu, Term("norm2", matrix_sub(u, x))), number(2))
                table[Term("value", f, u)] = add(
                    Term("value", f, u), neg(bregman(f, u, x)), parabola
                )
        if (lower := replaced(self._body, table)) != self._body:
            lower = normal(lower)
            yield from (substitute(lower, {u: each}) for each in stationary_points(u, lower))

    def _of_strongly_convex(self) -> Fact | None:
        """That argmin(f) is a minimiser, if the body is f(u) for such a function."""
        for member in memberships(self._scope):
            kind, (f, *parameters) = member.formula.op, member.formula.args
            if self._is_of(f) and kind in ("strongly_convex", "smooth_strongly_convex"):
                names = classes.CLASSES[kind].parameters
                values = {classes.F: f, **dict(zip(names, parameters, strict=True))}
                with suppress(RefusedError):
                    curved = self._others.prove(gt(parameters[0]))
                    return of_a_map(f"{kind}-minimiser", values, member, curved)
        return None
