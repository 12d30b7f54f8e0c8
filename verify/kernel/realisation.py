"""Turns formulas about chance, at a point, into ones with nothing random, which the kernel judges.

With no draws and no invariants, a random name is just an ordinary one. Otherwise ranges and
recurrences are written out, and each draw becomes a variable until a mean takes it away.

A "for all" with no end gets a case for each index near the listed members, and one for all those
beyond them on each side. There a member of a recurrence is a variable too: all that is used of it
is that it is a function of earlier draws.

Terms have their total values here, and a mean is right only where it exists. So a formula must
come with its conditions of definedness, from `Domain.holds`.

- A mean, conditional or not, becomes a weighted sum over the draws that it does not know. Draws
  that are not finite must stand in a polynomial, or normal ones in the exp of a line.
- `integrable`, on the same condition, says that the powers of a geometric draw with no mean cancel.
- `known` and `independent` are true if the draws differ. Otherwise they become equations, and the
  shared draws must be finite.
- `gaussian` of what is linear in normal draws becomes equations for the mean and the covariance.
- A "for all" with no end must hold whatever a recurrence's value, or by an invariant that the
  kernel confirms by induction.

It refuses the rest, and more than 1,024 outcomes under one mean, 2,000 cases or degree 16. So no
witness has a Gaussian's tail probability.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple

from certiform.verify.kernel import averaging
from certiform.verify.kernel.averaging import reduced, require
from certiform.verify.kernel.building import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    add,
    all_of,
    any_of,
    eq,
    from_on,
    implies,
    joined,
    number,
    range_of,
    sub,
    variable,
)
from certiform.verify.kernel.calculus import has_derivative
from certiform.verify.kernel.draws import Auxiliary, Drawn, Finite, Invariant, Law, Normal
from certiform.verify.kernel.members import Affine
from certiform.verify.kernel.operators import BINDERS, FOLDS, SIGNS
from certiform.verify.kernel.ordering import Ordering
from certiform.verify.kernel.outcomes import is_random
from certiform.verify.kernel.points import INDEX, Listed, Point, parts_of
from certiform.verify.kernel.quadratics import degree
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import MalformedError, Term

MAX_CASES = 2_000
"""Of all the ranges that are written out."""
MARGIN = 1
"""A "for all" is written out so far past the listed members: it may look at t − 1 or t + 1."""


class _Unknown(NamedTuple):
    """What a variable stands for: a draw; or, with no law, a member of a recurrence."""

    name: str
    at: Term
    law: Law | None


@lru_cache(maxsize=50_000)
def has_chance(term: Term) -> bool:
    return term.sort == "outcome" or any(map(has_chance, term.args))


def is_about_chance(statement: Statement) -> bool:
    return any(term.sort == "outcome" for term in statement.terms)


def realised(statement: Statement, point: Point, refuting: bool) -> tuple[Statement, Point]:
    """Hypotheses with nothing random, and their point. If they hold there, so do the given ones.

    If `refuting`, they also say that the conclusion does not hold.
    """
    there, domain = Realisation(statement, point), statement.domain
    formulas = list(statement.conditions)
    # `holds` takes the steps for defined. A proof of the goal shows that, given the true means.
    is_used = refuting and statement.mentions_sequences(all_of(*formulas))
    if is_used or any(part.sort == "source" for e in statement.equations for part in e.subterms()):
        formulas += [recurrence.defined(domain) for recurrence in statement.recurrences]
    if refuting:
        # `holds` asks more of a derivative than that it exists, so its failure shows nothing.
        require(not has_derivative(statement.conclusion), "a derivative must be evaluated")
        formulas.append(Term("not", domain.holds(statement.conclusion)))
    hypotheses = *(there.of(formula, 1) for formula in formulas), *there.inductions()
    plain = {name: x for name, x in point.items() if not isinstance(x, Auxiliary | Drawn)}
    return Statement(statement.id, hypotheses, FALSE, there.recurrences), plain


class Realisation:
    """Raises `MalformedError` for whatever it cannot write exactly."""

    def __init__(self, statement: Statement, point: Point) -> None:
        self._point, self._cases = point, 0
        self._laws = [value for value in point.values() if isinstance(value, Law)]
        self._invariants = {n: x.formula for n, x in point.items() if isinstance(x, Invariant)}
        self._writes_out = bool(self._laws or self._invariants)
        given = [x for v in point.values() if isinstance(v, Drawn) for x in parts_of(v.formula)]
        formulas = (x for x in (*given, *self._invariants.values()) if isinstance(x, Term))
        terms = [term for formula in formulas for term in formula.subterms()]
        require(all(term.sort != "source" for term in terms), "a point's formula has no mean")
        require(not any(map(has_chance, self._invariants.values())), "an invariant is not random")
        self._order = Ordering({x.symbol for x in (*statement.terms, *terms) if x.symbol}, point)
        self._window = self._span(statement, given, terms)

        self._unknowns: dict[Term, _Unknown] = {}
        self._variables: dict[tuple[str, Term], Term] = {}
        self._shapes: dict[str, tuple[Term, ...]] = {}
        self._done: dict[tuple[Term, int], Term] = {}

        noisy = [r for r in statement.recurrences if self._writes_out and is_random(r.head)]
        self._noisy = {r.head.value: r for r in noisy}
        self._heads = {r.head.value for r in statement.recurrences}
        self._lags = dict.fromkeys(self._noisy, 0)
        """Member t of each is known before step t plus this, as `_is_adapted` confirms."""
        self._are_polynomial = False
        """Whether, given the finite draws, each member is a polynomial in the others."""
        self._lags |= {r.head.value: 1 for r in noisy if not self._is_adapted(r)}
        self._done.clear()  # It rested on the first guess of the lags.
        require(all(map(self._is_adapted, noisy)), "a recurrence looks too far ahead")
        members = (member for r in noisy for member in self._members(r)[1].values())
        self._are_polynomial = Normal() in self._laws and all(map(self._is_polynomial, members))
        kept = (r for r in statement.recurrences if r not in noisy)
        self.recurrences = tuple(map(self._recurrence, kept))

    def inductions(self) -> Iterator[Term]:
        """What shows that each invariant holds of every member, almost surely."""
        for name in (name for name in self._noisy if name in self._invariants):
            s, members = self._members(self._noisy[name])
            cases = (self._surely(self._invariant(name, member), 1) for member in members.values())
            yield from (from_on(s, ZERO, each) if s.free <= each.free else each for each in cases)

    def of(self, term: Term, sign: int = 0) -> Term:
        """Its value. With `sign` 1 it may be a stronger formula, and with -1 a weaker one."""
        if (term, sign) not in self._done:
            self._done[term, sign] = self._of(term, sign)
        return self._done[term, sign]

    def _of(self, term: Term, sign: int) -> Term:
        args = term.args
        match term.op:
            case "and" | "or":
                return self._connected(term, sign)
            case "not":
                inner = self.of(args[0], -sign)
                return {TRUE: FALSE, FALSE: TRUE}.get(inner, Term("not", inner))
            case "implies":
                guard = self.of(args[0], -sign)
                return TRUE if guard == FALSE else implies(guard, self.of(args[1], sign))
            case op if op in SIGNS and self._writes_out and "real" not in (a.sort for a in args):
                return self._order.settled(term.with_args(*map(self.of, args)))
            case "forall" if not term.free:  # Such as that each step is after the start.
                return self._bound(term, sign)
            case _ if not has_chance(term):
                return term
            case "almost_surely":
                return self._almost_surely(term, sign)
            case _ if args[0].sort == "source":
                return self._of_source(term, sign)
            case op if op in BINDERS:
                return self._bound(term, sign)
            case _ if term.symbol and term.indices and term.indices[0].sort == "outcome":
                return self._named(term, [self.of(index) for index in term.indices[1:]])
        return term.with_args(*map(self.of, args))

    def _connected(self, formula: Term, sign: int) -> Term:
        """A part that cannot be written is left out, where that errs on the side of `sign`."""
        join, allowed = (all_of, -1) if formula.op == "and" else (any_of, 1)
        parts = []
        for arg in formula.args:
            with suppress(*[MalformedError] * (sign == allowed)):
                parts.append(self.of(arg, sign))
        return join(*parts)

    # Names

    def _named(self, term: Term, indices: list[Term]) -> Term:
        given = None if term.value in self._heads else self._point.get(term.value)
        if recurrence := self._noisy.get(term.value):
            require(len(indices) == 1, "with draws, a random recurrence has one index")
            value = self._member(recurrence, self._order.value(indices[0]))
        elif isinstance(given, Law):
            is_vector = given == Normal() and term.shape[1:] == (ONE,)
            require(len(indices) == 1 and (term.op == "function" or is_vector), "it is no draw")
            value = self._variable(term, self._order.value(indices[0]), given)
        elif isinstance(given, Drawn):
            value = self.of(self._chosen(given.formula, indices))
        else:
            value = _without_outcome(term, indices)
        fits = value.shape == term.shape == self._shapes.setdefault(term.value, term.shape)
        require(fits and value.sort in (term.sort, "integer"), f"{term.value} is of another kind")
        return value

    def _chosen(self, formula: Any, indices: Sequence[Term]) -> Term:
        for index in indices:
            if isinstance(formula, Listed):
                at, end = self._order.value(index), formula.start + len(formula.values)
                if at.op == "number" and formula.start <= at.value < end:
                    formula = formula.values[int(at.value) - formula.start]
                    continue
                is_past = self._order.is_at_most(number(end), at)
                is_before = self._order.is_at_most(at, number(formula.start - 1))
                require(not formula.values or is_past or is_before, "a member is not known")
                formula = formula.rest
        require(isinstance(formula, Term), "a random name needs a formula")
        return substitute(formula, {INDEX: indices[0]} if indices else {})

    def _member(self, recurrence: Recurrence, at: Term) -> Term:
        """Before it starts, a recurrence may be anything. It is 0."""
        head, first = recurrence.head, recurrence.start
        if self._order.is_at_most(at, number(first - 1)):
            return Term("zeros", *head.shape) if head.shape else ZERO
        if at.op != "number":
            return self._variable(head, at, None)
        if at.value - first < len(recurrence.initial):
            return self.of(recurrence.initial[int(at.value) - first])
        return self.of(substitute(recurrence.step, {recurrence.counter: number(at.value - 1)}))

    def _variable(self, head: Term, at: Term, law: Law | None) -> Term:
        require(not self._inside(at), "a draw or a recurrence cannot have a random index")
        if (head.value, at) not in self._variables:
            made = self._variables[head.value, at] = self._order.fresh(_without_outcome(head, ()))
            self._unknowns[made] = _Unknown(head.value, at, law)
        return self._variables[head.value, at]

    # Recurrences

    def _recurrence(self, recurrence: Recurrence) -> Recurrence:
        """One with no draws in it. Its indices get new names, which the point does not give."""
        if not any(map(has_chance, recurrence.equations)):
            return recurrence
        renamed = {i: self._order.fresh(i) for i in recurrence.head.indices if i.sort == "integer"}
        terms = recurrence.head, recurrence.step, *recurrence.initial
        head, step, *initial = (self.of(substitute(term, renamed)) for term in terms)
        require(not any(map(self._inside, (step, *initial))), "a recurrence is not random")
        return Recurrence(head, tuple(initial), step, recurrence.start)

    def _members(self, recurrence: Recurrence) -> tuple[Term, dict[Term, Term]]:
        """A distance s, and by index: those in the window, and last the one s beyond it."""
        listed = map(number, range(recurrence.start, self._window.stop))
        far = add(number(self._window.stop), s := self._order.distance())
        step = self.of(substitute(recurrence.step, {recurrence.counter: sub(far, ONE)}))
        return s, {at: self._member(recurrence, at) for at in listed} | {far: step}

    def _invariant(self, name: str, member: Term) -> Term:
        bare = _without_outcome(self._noisy[name].head, ())
        return substitute(self._invariants[name], {bare: member})

    def _is_adapted(self, recurrence: Recurrence) -> bool:
        """By induction, each member is a function of draws that are known in time."""
        name, order = recurrence.head.value, list(self._noisy)
        _, members = self._members(recurrence)
        *_, (far, step) = members.items()
        for used in map(self._unknowns.__getitem__, self._inside(step)):
            if used.law is None:
                latest = far if order.index(used.name) < order.index(name) else sub(far, ONE)
                require(self._order.is_at_most(used.at, latest), f"{name} is defined by itself")
        return all(
            self._is_known(x, add(at, number(self._lags[name])))
            for at, member in members.items()
            for x in self._inside(member)
        )

    # Ranges

    def _span(self, statement: Statement, given: list[Any], terms: list[Term]) -> range:
        """The indices at which something is listed or starts, and a margin."""
        ends = [0, *(r.start + k for r in statement.recurrences for k in (0, len(r.initial)))]
        ends += [x.start + k for x in given if isinstance(x, Listed) for k in (0, len(x.values))]
        drawn = (term.indices[-1] for term in terms if term.symbol and term.indices[1:])
        fixed = (self._order.value(at) for at in drawn if INDEX.symbol not in at.free)
        ends += [int(at.value) + k for at in fixed if at.op == "number" for k in (0, 1)]
        window = range(min(ends) - MARGIN, max(ends) + MARGIN)
        self._spend(window.start, window.stop)
        return window

    def _spend(self, first: int, last: int) -> None:
        self._cases += max(last - first, 0)
        require(self._cases <= MAX_CASES, "the ranges are too long to write out")

    def _bound(self, binder: Term, sign: int) -> Term:
        sign = sign if binder.op in ("forall", "every") else 0
        index, *bounds, body = self._order.renamed(binder).args

        def case(at: Term) -> Term:
            return self.of(substitute(body, {index: at}), sign)

        bounds = [*map(self.of, bounds)]
        ends = bounds if binder.op in FOLDS else range_of(binder) if binder.op == "forall" else None
        ends = (
            [self._order.value(self.of(end)) for end in ends[:2]]
            if ends and self._writes_out
            else []
        )
        if ends and all(end.op == "number" and end.sort == "integer" for end in ends):
            first, last = (int(end.value) for end in ends)
            self._spend(first, last)
            cases = [case(number(at)) for at in range(first, last + 1)]
            return all_of(*cases) if binder.op == "forall" else joined(binder, cases)
        if binder.op != "forall" or not self._writes_out:
            whole = self._free_of(index, case(index))
            is_trivial = whole == TRUE and binder.op in ("forall", "every")
            return TRUE if is_trivial else binder.with_args(index, *bounds, whole)
        window, s = self._window, self._order.distance()
        self._spend(window.start, window.stop)
        beyond = all_of(case(sub(number(window.start - 1), s)), case(add(number(window.stop), s)))
        rest = from_on(s, ZERO, beyond) if s.free <= self._free_of(s, beyond).free else beyond
        return all_of(*(case(number(at)) for at in window), rest)

    def _free_of(self, index: Term, body: Term) -> Term:
        """One variable cannot stand for another draw at each index."""
        places = (self._unknowns[x].at for x in self._inside(body))
        require(all(index.symbol not in at.free for at in places), "a range of draws has no end")
        return body

    # Chance

    def _inside(self, *terms: Term) -> list[Term]:
        return [x for x in self._unknowns if any(x.symbol in term.free for term in terms)]

    def _is_known(self, x: Term, step: Term) -> bool:
        """For certain."""
        name, at, law = self._unknowns[x]
        return self._order.is_at_most(add(at, number(1 if law else self._lags[name])), step)

    def _draws(self, variables: Sequence[Term]) -> dict[Term, Law]:
        """They must be draws, and certainly distinct."""
        unknowns = [self._unknowns[x] for x in variables]
        for (name, at, _), (other, there, _) in combinations(unknowns, 2):
            require(name != other or self._order.differ(at, there), "two draws may be the same")
        require(all(x.law for x in unknowns), "this needs the law of a recurrence at every index")
        return {x: law for x in variables if (law := self._unknowns[x].law)}

    def _new(self, body: Term, step: Term) -> dict[Term, Law]:
        """The draws from a step on. All else in the body is known before it."""
        draws = self._draws([x for x in self._inside(body) if not self._is_known(x, step)])
        is_later = all(self._order.is_at_most(step, self._unknowns[z].at) for z in draws)
        require(is_later, "a draw may or may not be known")
        return draws

    def _is_affine(self, head: Term) -> bool:
        members = (x for x in parts_of(self._point.get(head.value)) if not isinstance(x, Listed))
        return all(isinstance(member, Affine) for member in members)

    def _is_polynomial(self, term: Term) -> bool:
        unbounded = (x for x in self._inside(term) if not isinstance(self._unknowns[x].law, Finite))
        return degree(term, frozenset(x.symbol for x in unbounded), self._is_affine) < math.inf

    def _is_light(self, body: Term) -> bool:
        """Whether it is a function of finitely many draws, and a polynomial in the normal ones."""
        kinds = {type(law) for law in self._laws} - {Finite}
        is_polynomial = self._are_polynomial and self._is_polynomial(body)
        return not kinds or (kinds == {Normal} and is_polynomial)

    def _almost_surely(self, formula: Term, sign: int) -> Term:
        """It passes through countable conjunctions, and conditions that are not random."""
        require(not is_random(formula), "an outcome is held fixed")
        outcome, body = formula.args
        if body.op == "and":
            return self.of(all_of(*(formula.with_args(outcome, arg) for arg in body.args)), sign)
        if body.op == "forall" or (body.op == "implies" and not is_random(body.args[0])):
            inner = formula.with_args(outcome, body.args[1])
            return self.of(body.with_args(body.args[0], inner), sign)
        return self._surely(reduced(self.of(body, sign)), sign)

    def _surely(self, body: Term, sign: int) -> Term:
        members = [x for x in self._inside(body) if self._unknowns[x].law is None]
        draws = self._draws([x for x in self._inside(body) if x not in members])
        is_exact = not members and all(isinstance(law, Finite) for law in draws.values())
        require(is_exact or sign > 0, "what fails at some value may still hold almost surely")
        body = averaging.surely(body, draws)
        for member in members:
            name, at, _ = self._unknowns[member]
            if name in self._invariants and self._order.is_at_most(
                number(self._noisy[name].start), at
            ):
                body = implies(self._invariant(name, member), body)
            body = Term("every", member, body)
        return body

    def _body(self, source: Term) -> Term:
        require(not is_random(source), "an outcome is held fixed")
        return reduced(self.of(source.args[1]))

    def _of_source(self, term: Term, sign: int) -> Term:
        if term.op == "independent":
            return self._independent(*sorted(term.args, key=lambda source: source.op == "past"))
        body, given = self._body(term.args[0]), term.args[1:]
        if term.op in ("conditional", "known"):
            draws = self._new(body, self._fixed(given[0]))
            mean = averaging.averaged(body, draws, self._is_affine)
            if term.op == "conditional" or not draws:
                return mean if term.op == "conditional" else TRUE
            # A function of draws that equals its mean over the new ones does not depend on them.
            require(all(isinstance(law, Finite) for law in draws.values()), "a draw is not finite")
            return self._surely(eq(body, mean), sign)
        if term.op == "integrable" and self._is_light(body):
            return TRUE
        draws = self._draws(self._inside(body))
        if term.op == "gaussian":
            centre, spread = map(self._fixed, given)
            return averaging.is_gaussian(body, centre, spread, draws, self._is_affine)
        way = averaging.averaged if term.op == "mean" else averaging.has_mean
        return way(body, draws, self._is_affine)

    def _fixed(self, term: Term) -> Term:
        require(not is_random(term), "a step or a parameter cannot be random")
        return self.of(term)

    def _independent(self, one: Term, other: Term) -> Term:
        require(one.op == "random", "the past is compared only with a random variable")
        body = self._body(one)
        own = self._inside(body)
        if other.op == "past":
            new = self._new(body, self._fixed(other.args[0])) if own else {}
            others = [x for x in own if x not in new]
        else:
            others = [self._body(other)]
        if not own or not self._inside(*others):
            return TRUE
        draws = self._draws(self._inside(body, *others))
        if set(own).isdisjoint(self._inside(*others)):
            return TRUE
        return averaging.are_independent([body], others, draws)


def _without_outcome(term: Term, indices: Sequence[Term]) -> Term:
    """The ordinary name that is spelled like a random one."""
    if not term.shape and not indices:
        return variable(term.value, term.sort)
    named = Term("matrix" if term.shape else "function", *term.shape, *indices, value=term.value)
    return Term("floor", named) if term.sort == "integer" else named
