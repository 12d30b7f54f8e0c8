"""Proves what evaluation leaves open at a point.

A "for all" with no end is evaluated as far as the sequences are listed, and proved from there on.
"""

from contextlib import suppress
from functools import cached_property, partial
from itertools import pairwise
from typing import cast

from flint import ctx

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    FALSE,
    ONE,
    ZERO,
    add,
    all_of,
    between,
    conjuncts,
    div,
    eq,
    for_each,
    ge,
    implies,
    le,
    mul,
    number,
    power,
    sub,
    variable,
)
from certiform.verify.kernel.classes import CLASSES, F, L, U
from certiform.verify.kernel.evaluation import PRECISIONS, Evaluator, Truth, decide
from certiform.verify.kernel.members import Affine
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.numbers import is_exact
from certiform.verify.kernel.obligations import definitions
from certiform.verify.kernel.operators import BINDERS, EXTREMA, FOLDS
from certiform.verify.kernel.points import Listed, Point
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import apart, fresh, substitute
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.universals import applied, defining_equation, pieces
from certiform.verify.prover.laws import deriving, range_laws
from certiform.verify.prover.laws.deriving import R
from certiform.verify.prover.laws.range_laws import for_each_of, g, parts_of
from certiform.verify.prover.laws.vector_laws import isotropic_quadratic, substituting
from certiform.verify.prover.numbers.atoms import by_size, has_op, replaced
from certiform.verify.prover.numbers.indices import indexed, range_in, shifts
from certiform.verify.prover.numbers.rational_functions import rational
from certiform.verify.prover.numbers.words import matrix_sub, zeros
from certiform.verify.prover.tactics.induction import along
from certiform.verify.prover.tactics.sequences.series import Tail, ending
from certiform.verify.prover.witnesses.point_values import as_term, in_basis

MAX_TRANSIENT = 8
"""A recurrence may take so many steps, past the listed values, to reach a closed form."""
CHECKED_STEPS = 3
ANY_CURVATURE = 1_000
"""A formula is shown to be differentiable by being so smooth. The samplers' are far smoother."""
MAX_FAILING_INDEX = 60
_ON_MATRICES = matrix_sub, partial(Term, "matrix_add"), partial(Term, "scale")
_ARRAYS = "matrix", "grad", "image", "prox", "proj", "inverse"


class ProofAtPoint:
    """Proves formulas at one point. A fact may assume what evaluation finds true there."""

    def __init__(self, scope: Scope, statement: Statement, point: Point) -> None:
        self._statement, self._point = statement, point
        self._definitions = definitions(statement, point)
        self.scope = scope.allowing(all_of(*self._definitions))
        listed = [each for each in point.values() if isinstance(each, Listed)]
        starts = [each.start for each in listed] + [each.start for each in statement.recurrences]
        ends = [each.start + len(each.values) for each in listed]
        ends += [each.start + len(each.initial) for each in statement.recurrences]
        self._first, self._end = min(starts, default=0), max(ends, default=0)
        self._evaluator = Evaluator(point, statement.recurrences)

    def show(self, scope: Scope, formula: Term) -> Fact:
        scope.state.seconds_left()
        if formula in self._definitions or (truth := self._truth(scope, formula)) is Truth.TRUE:
            return memoised.assume(formula)
        if truth is not Truth.UNKNOWN:
            raise RefusedError("it does not hold there")
        args = formula.args
        match formula.op:
            case "and":
                return restated(formula, *(self.show(scope, part) for part in args))
            case "forall":
                return restated(formula, self._for_all(scope, apart(formula, self._taken(scope))))
            case "every":
                return restated(
                    formula, self._every(scope, *apart(formula, self._taken(scope)).args)
                )
            case op if op in CLASSES:
                return self._of_class(scope, formula)
            case "not" if args[0].op == "forall":
                return self._not_for_all(scope, args[0])
            case "not" if args[0].op == "and":
                for part in args[0].args:
                    with suppress(RefusedError):
                        return restated(formula, self.show(scope, Term("not", part)))
                raise RefusedError("no part is shown to fail")
            case "converges" if indexed(formula):
                return restated(formula, *self._ended(scope, formula))
            case "implies" if self._truth(scope, args[0]) is Truth.TRUE:
                return memoised.discharge(args[0], self.show(scope, args[1]))
            case "implies" if args[1].op == "and" and args[0].free & scope.bound:
                parts = (formula.with_args(args[0], part) for part in args[1].args)
                return restated(formula, *(self.show(scope, part) for part in parts))
            case "implies" if args[1].op == "every" and args[0].free & scope.bound:
                return memoised.discharge(args[0], self.show(scope.assuming(args[0]), args[1]))
        try:
            return self._by_values(scope, formula)
        except RefusedError:
            if not any(kind == "matrix" for _, kind in formula.free & scope.bound):
                raise
        return scope.prove(formula)  # As it is written, a sum of squares is still plain to see.

    def _taken(self, scope: Scope) -> frozenset[Symbol]:
        return scope.symbols.union(self._statement.symbols)

    def _truth(self, scope: Scope, formula: Term) -> Truth:
        if formula.free & scope.bound:
            return Truth.UNKNOWN
        return decide(formula, self._point, self._statement.recurrences)

    def _number(self, term: Term) -> Term | None:
        with suppress(ArithmeticError), ctx.workprec(PRECISIONS[0]):
            if is_exact(value := self._evaluator.value(term)):
                return number(rational(value))
        return None

    def _whole(self, scope: Scope, end: Term | None) -> int | None:
        found = None if end is None or end.free & scope.bound else self._number(end)
        return None if found is None else int(found.value)

    def _every(self, scope: Scope, u: Term, body: Term) -> Fact:
        """On a line, a vector is a multiple of the one axis."""
        if (on_line := self._defined(scope, u)) is None:
            return memoised.generalise(u, self.show(scope.binding(u), body))
        s, w = scope.fresh("s", "real", body), fresh(u, body.free | u.free)
        multiple = on_line.formula.args[1]
        along = substitute(body, {u: Term("scale", s, multiple.args[1])})
        shown = memoised.instance(self.show(scope.binding(s), along), {s: multiple.args[0]})
        law = substituting(eq(u, w), implies(substitute(body, {u: w}), body))
        moved = memoised.detach(memoised.instance(law, {w: multiple}), on_line)
        return memoised.generalise(u, restated(body, moved, shown))

    def _defined(self, scope: Scope, term: Term) -> Fact | None:
        """What the point's making says of a function's value, of its gradient, or of any vector."""
        point = term.args[-1] if term.op in ("value", "grad") else term
        for each in (x for x in self._definitions if x.op == "every"):
            if each.args[0].shape and each.args[0].shape == point.shape:
                fact = memoised.specialise(memoised.assume(each), point)
                found = [fact]
                if fact.formula.op == "forall" and point != term:  # It is about a family.
                    cases = (memoised.specialise(fact, at) for at in term.args[0].indices)
                    found = [x for case in cases for x in pieces(scope, case)]
                for equation in (x for x in found if x.formula.args[0] == term):
                    return equation if equation.formula.args[1] != term else None
        return None

    def _of_class(self, scope: Scope, member: Term) -> Fact:
        """By one of the tests that the kernel offers for a function's formula."""
        for test in map(memoised.assume, self._definitions):
            if test.formula.op == "every" and test.formula.args[1].args[-1] == member:
                test = memoised.specialise(test, number(ANY_CURVATURE))
            if test.formula.op == "implies" and test.formula.args[1] == member:
                with suppress(RefusedError):
                    return memoised.detach(test, self.show(scope, test.formula.args[0]))
        raise RefusedError("the function is not shown to be of its class")

    def _not_for_all(self, scope: Scope, formula: Term) -> Fact:
        index, first, _, _ = range_in(formula)
        start = self._whole(scope, first) or 0
        nearby = (start + k for step in range(MAX_FAILING_INDEX) for k in (step, -1 - step))
        for at in (number(k) for k in nearby if first is None or k >= start):
            case = substitute(formula.args[1], {index: at})
            if self._truth(scope, Term("not", case)) is Truth.TRUE:
                assumed = memoised.specialise(memoised.assume(formula), at)
                absurd = restated(FALSE, assumed, memoised.assume(Term("not", case)))
                return restated(Term("not", formula), memoised.discharge(formula, absurd))
        raise RefusedError("no index is found at which it fails")

    def _for_all(self, scope: Scope, formula: Term) -> Fact:
        """Before the listed values, among them, and after them."""
        (t, whole), (_, first, last, body) = formula.args, range_in(formula)
        ahead = shifts(body, t) or [0]
        begins, ends = (self._whole(scope, end) for end in (first, last))
        low = self._first - max(ahead) if begins is None else begins
        high = max(self._settled_from(body) - min(ahead), low) - 1 if ends is None else ends
        inner = scope.binding(t)
        cases = [self._among(inner, t, low, high, whole)]
        for side, end in (le(t, number(low - 1)), begins), (ge(t, number(high + 1)), ends):
            outer = inner.assuming(side)
            if end is not None:
                known = (self._value_of(each) for each in filter(None, (first, last)))
                shown = restated(whole, memoised.assume(side), *known)
            elif whole is body:
                shown = self.show(outer, body)
            else:
                shown = self.show(outer.assuming(whole.args[0]), body)
                shown = memoised.discharge(whole.args[0], shown)
            cases.append(memoised.discharge(side, shown))
        return memoised.generalise(t, restated(whole, *cases))

    def _among(self, scope: Scope, t: Term, low: int, high: int, body: Term) -> Fact:
        listed = for_each(t, number(low), number(high), body)
        if self._truth(scope, listed) is Truth.TRUE:
            return memoised.specialise(memoised.assume(listed), t)
        cases = []
        for at in map(number, range(low, high + 1)):
            shown = self.show(scope, substitute(body, {t: at}))
            moved = rules.arithmetic(body, [shown], [memoised.assume(eq(t, at))], 0)
            cases.append(memoised.discharge(eq(t, at), moved))
        return restated(listed.args[1], *cases)

    def _array(self, term: Term) -> Fact | None:
        """The value of a vector or a matrix, in the terms in which sequences of them go on."""
        with suppress(ArithmeticError), ctx.workprec(PRECISIONS[0]):
            column = [row[0] for row in self._evaluator.value(term)]
            if all(map(is_exact, column)):
                equation = eq(term, in_basis(term, [number(rational(x)) for x in column]))
                if self._evaluator.truth(equation) is Truth.TRUE:
                    return memoised.assume(equation)
        return None

    def _of_quadratic(self, scope: Scope, use: Term) -> dict[Term, Fact]:
        """A gradient or a value at a point that moves, by a formula or from one curvature."""
        function, at = use.args
        if defined := self._defined(scope, use):
            return {use: defined}
        given = self._point[function.value]
        if isinstance(member := given.rest if isinstance(given, Listed) else given, Affine):
            curvature = as_term(member.matrix[0][0])
            isotropic = Term("smooth_strongly_convex", function, curvature, curvature)
            if self._truth(self.scope, isotropic) is Truth.TRUE and at != zeros(at):
                return {
                    use: deriving.at(
                        isotropic_quadratic()[use.op], {F: function, U: at, L: curvature}
                    )
                }
        return {}

    def _value_of(self, term: Term) -> Fact:
        return memoised.assume(eq(term, self._number(term) or term))

    def _by_values(self, scope: Scope, formula: Term) -> Fact:
        """With a formula for each member at an arbitrary index, and a number for what has one."""
        equations = self._continued(scope, formula)
        simple = replaced(
            formula, {each.formula.args[0]: each.formula.args[1] for each in equations}
        )
        if self._truth(scope, simple) is Truth.TRUE:
            return rules.arithmetic(formula, [memoised.assume(simple)], equations, 0)
        while more := [f for f in self._numbers(scope, simple) if f not in equations]:
            scope.state.seconds_left()
            equations += more
            simple = normal(formula, tuple(each.formula for each in equations))
        scope = scope.allowing(all_of(*(f for each in equations for f in each.assumptions)))
        if indexed(normal(formula, tuple(each.formula for each in equations))):
            scope = self._with_all_values(scope, formula)
        if has_op(formula, *EXTREMA):  # No equation reaches a function's value under a binder.
            every = (x for x in self._definitions if x.op == "every" and x.args[1].op == "eq")
            scope = scope.knowing(*map(memoised.assume, every))
        return scope.by_rewriting(formula, equations, _by_coefficients)

    def _with_all_values(self, scope: Scope, formula: Term) -> Scope:
        """For the tactics: how each listed sequence goes on, and its listed values."""
        known = []
        for name, head in self._statement.heads.items():
            if head.symbol in self._goes_on and head.symbol in indexed(formula) and not head.shape:
                given = cast(Listed, self._point[name])
                known.append(self._goes_on[head.symbol])
                listed = range(given.start, given.start + len(given.values))
                known += [self._value_of(head.with_args(number(at))) for at in listed]
        return scope.allowing(all_of(*(each.formula for each in known))).knowing(*known)

    def _numbers(self, scope: Scope, term: Term) -> list[Fact]:
        """An equation for each largest part that has a value and is no arithmetic on others."""
        found: dict[Term, Fact] = {}

        def visit(part: Term, bound: frozenset[Symbol]) -> None:
            is_leaf = part.symbol or part.op in FOLDS or any(arg.shape for arg in part.args)
            if is_leaf and part.sort in ("real", "integer") and part.free.isdisjoint(bound):
                if value := self._number(part):
                    found[part] = memoised.assume(eq(part, value))
                    return
                for given in (each for each in self._definitions if each.args[0] == part):
                    found[part] = memoised.assume(given)
            if part.op in _ARRAYS and part.free.isdisjoint(bound) and (fact := self._array(part)):
                found[part] = fact
                return
            if part.op in ("grad", "value") and part.free & bound == part.free & scope.bound:
                found.update(self._of_quadratic(scope, part))
            for arg in part.args:
                visit(
                    arg,
                    bound | frozenset(filter(None, [part.args[0].symbol]))
                    if part.op in BINDERS
                    else bound,
                )

        visit(term, scope.bound)
        return [found[part] for part in sorted(found, key=by_size, reverse=True)]

    def _continued(self, scope: Scope, formula: Term) -> list[Fact]:
        """For each member that is past the listed values, and each sum that runs into them."""
        found = []
        for term in sorted(formula.subterms(), key=by_size):
            if not term.free <= formula.free:
                continue
            with suppress(RefusedError):
                if term.op == "sum" and indexed(term) and term.args[2].free & scope.bound:
                    found.append(self._later_terms(scope, term))
                elif term.op == "series" and indexed(term):
                    found += [f for f in self._ended(scope, term) if f.formula.op == "eq"]
                elif term.symbol and len(term.indices) == 1:
                    found += self._member(scope, term)
        return found

    def _member(self, scope: Scope, member: Term) -> list[Fact]:
        if not member.free & scope.bound and (self._array if member.shape else self._number)(
            member
        ):
            return []
        law = self._goes_on.get(member.symbol)
        if law is None and member.symbol in self._statement.domain.starts:
            law = self._closed_forms[1]
        there = pieces(scope, memoised.specialise(law, member.indices[0])) if law else ()
        equations = (each for each in there if each.formula.op in ("eq", "matrix_eq"))
        return [each for each in equations if each.formula.args[0].symbol == member.symbol]

    def _ended(self, scope: Scope, series: Term) -> list[Fact]:
        index, first, body = series.args
        start = self._settled_from(body) - min(shifts(body, index), default=0)
        tail = Tail(scope, series, number(max(start, self._whole(scope, first) or 0)))
        inner = scope.binding(tail.i).assuming(ge(tail.i, tail.start))
        return ending(tail, self._by_values(inner, eq(tail.body)))

    def _later_terms(self, scope: Scope, total: Term) -> Fact:
        index, first, last, body = total.args
        cut = number(self._settled_from(body) - min(shifts(body, index), default=0) - 1)
        cut = number(max(cut.value, (self._whole(scope, first) or 0) - 1))
        i, later = scope.fresh("i", "integer", total, *self._definitions), add(cut, ONE)
        inner, body = (
            scope.binding(i).assuming(between(later, i, last)),
            substitute(body, {index: i}),
        )
        equations = self._continued(inner, body)
        new = normal(body, tuple(each.formula for each in equations))
        same = for_each_of(i, later, last, rules.arithmetic(eq(body, new), (), equations, 0))
        values = {**parts_of(total), g(i): new, R: cut}
        return applied(scope, range_laws.agreeing_later(), values, same)

    @cached_property
    def _goes_on(self) -> dict[Symbol | None, Fact]:
        own = set(self._definitions).difference(self._statement.equations)
        laws = (each for each in own if each.op == "forall")
        return {law.args[1].args[1].args[0].symbol: memoised.assume(law) for law in laws}

    def _settled_from(self, formula: Term) -> int:
        """The index from which each sequence in a formula is known to go on in one way."""
        return self._closed_forms[0] if self._statement.mentions_sequences(formula) else self._end

    @cached_property
    def _closed_forms(self) -> tuple[int, Fact | None]:
        """An index from which each recurrence has a closed form, and the proof that it does."""
        recurrences = [each for each in self._statement.recurrences if len(each.head.indices) == 1]
        t = self.scope.fresh("t", "integer", *self._statement.heads.values())
        order = max((len(each.initial) for each in recurrences), default=1)
        for end in range(self._end, self._end + MAX_TRANSIENT):
            with suppress(RefusedError, ArithmeticError):
                guess = all_of(*(self._progression(each.head, t, end) for each in recurrences))
                checks = for_each(t, number(end), number(end + order + CHECKED_STEPS), guess)
                if self._truth(self.scope, checks) is Truth.TRUE:
                    scope = self.scope.binding(t)
                    return end, along(scope, t, number(end), None, guess, order, self._step)
        return self._end, None

    def _progression(self, head: Term, t: Term, end: int) -> Term:
        """The guess that from `end` on, a sequence's differences are a geometric progression."""
        now, *known = (
            head.with_args(*head.sizes, at) for at in (t, *map(number, range(end, end + 3)))
        )
        minus, plus, times = (sub, add, mul) if not head.shape else _ON_MATRICES
        first, second = (minus(b, a) for a, b in pairwise(known))
        dot = partial(Term, "dot") if head.shape else mul
        if self._truth(self.scope, eq(*known[:2])) is Truth.TRUE:
            return eq(now, known[0])
        if (ratio := self._number(div(dot(second, first), dot(first, first)))) in (None, ZERO):
            raise RefusedError("the differences have no rational ratio")
        total = sub(t, number(end))
        if ratio and ratio != ONE:
            total = div(sub(div(power(ratio, t), power(ratio, end)), ONE), sub(ratio, ONE))
        return eq(now, plus(known[0], times(total, first)))

    def _step(self, scope: Scope, formula: Term) -> Fact:
        """Each recurrence in turn takes a step from its closed form, and keeps to it."""
        if self._truth(scope, formula) is Truth.TRUE:
            return memoised.assume(formula)
        earlier = [fact for fact in scope.stated if indexed(fact.formula)]
        known = [part for fact in earlier for part in pieces(scope, fact)]
        recurrences = {each.head.symbol: each for each in self._statement.recurrences}
        for part in conjuncts(formula):
            member, value = part.args
            [defined] = pieces(scope, defining_equation(recurrences[member.symbol], member))
            step = defined.formula.args[-1]
            inputs = (each for each in step.subterms() if each.symbol in self._goes_on)
            equations = known + [fact for each in inputs for fact in self._member(scope, each)]
            rest = normal(step, tuple(each.formula for each in equations))
            fixed = self._by_values(scope, eq(rest, value))
            same = rules.arithmetic(eq(step, value), [fixed], equations, 0)
            known.append(rules.arithmetic(part, [same], [defined], 0))
        return restated(formula, *known)


def _by_coefficients(scope: Scope, formula: Term) -> Fact:
    """An equation between matrices in normal form holds if each of its coefficients is 0."""
    if formula.op != "matrix_eq":
        return scope.prove(formula)
    *parts, zeros = formula.args[0].args
    weights = {variable(f"weight {at}"): part for at, part in enumerate(parts)}
    total = Term("matrix_add", *(Term("scale", c, x.args[1]) for c, x in weights.items()), zeros)
    law = rules.arithmetic(eq(total, zeros), (), [memoised.assume(eq(c)) for c in weights], 0)
    law = memoised.discharge(all_of(*map(eq, weights)), law)
    return scope.apply(law, {c: part.args[0] for c, part in weights.items()})
