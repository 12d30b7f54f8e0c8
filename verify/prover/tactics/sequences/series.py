"""Infinite sums: whether they converge, their values, and bounds on them."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import islice, product

from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    all_of,
    conjuncts,
    div,
    eq,
    ge,
    gt,
    le,
    mul,
    neg,
    number,
    power,
    sub,
    variable,
)
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, COMMITTING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.universals import applied
from certiform.verify.prover.laws import series_laws
from certiform.verify.prover.laws.deriving import A, B, C, M, R, X, Y, algebraic
from certiform.verify.prover.laws.range_laws import f, g
from certiform.verify.prover.laws.series_laws import absolute
from certiform.verify.prover.numbers.atoms import all_atoms, atoms, depends, replaced
from certiform.verify.prover.numbers.indices import indexed
from certiform.verify.prover.numbers.rational_functions import linear
from certiform.verify.prover.tactics.sequences import tails
from certiform.verify.prover.tactics.sequences.alignment import aligned
from certiform.verify.prover.tactics.sequences.elimination import by_link, links

HEADS = (0, 1, 2, 4, 10, 60)
"""So many first terms are added up exactly, before a bound on the others."""
MAX_DEGREE = 6
MAX_BOUNDS = 3


class Tail:
    """The terms of a series from `start` on, at one arbitrary index `i`."""

    def __init__(self, scope: Scope, series: Term, start: Term | None = None) -> None:
        index, first, body = series.args
        self.scope, self.series, self.start = scope, Term("series", *series.args), start or first
        self.i = scope.fresh("i", "integer", series, self.start)
        self.body = normal(substitute(body, {index: self.i}))
        self.inner = scope.assuming(ge(self.i, self.start))
        self.count = add(sub(self.i, self.start), ONE)
        self.head = Term("sum", index, first, sub(self.start, ONE), body)
        self.values = {f(index): body, M: first, R: self.start}

    def at(self, term: Term, place: Term) -> Term:
        return substitute(term, {self.i: place})

    def fall(self, tail: Term) -> Term:
        return sub(tail, self.at(tail, add(self.i, ONE)))

    def prove(self, formula: Term) -> Fact:
        """At the arbitrary index, with q^(i + 1) written with q^i."""
        return self.inner.by_rewriting(formula, aligned(self.inner, [formula]))

    def by(self, law: Fact, values: dict[Term, Term], *known: Fact) -> Fact:
        """An instance of a law. What it needs of each term is `known`, or proved here."""
        values, given = self.values | values, list(known)
        for need in conjuncts(memoised.instance(law, values).formula.args[0]):
            if need.op == "forall":
                formula = substitute(need.args[1].args[1], {need.args[0]: self.i})
                shown = memoised.linearly(formula, known) or self.prove(formula)
                shown = memoised.discharge(ge(self.i, self.start), shown)
                given.append(memoised.generalise(self.i, shown))
            elif normal(need) not in (normal(each.formula) for each in known):
                given.append(self.scope.prove(need))
        return applied(self.scope, law, values, *given)

    def levels(self, term: Term) -> Iterator[Term]:
        """Guesses for a bound on a term at all indices, from its first value."""
        first = absolute(normal(self.at(term, self.start)))
        yield from (normal(mul(number(k), add(first, ONE))) for k in (1, 10, 1_000))

    def fading(self, term: Term) -> Fact:
        """That n² times the size of a term at the n-th index is bounded, by its powers."""
        total, bound = ZERO, ZERO
        fact = restated(le(mul(absolute(total), self.count, self.count), bound))
        parts = le(mul(absolute(X), Y), B), le(mul(absolute(A), Y), C), ge(Y)
        k = variable("k")
        whole = le(mul(absolute(add(X, mul(k, A))), Y), add(B, mul(absolute(k), C)))
        for geometric, factor in tails.by_powers(term, self.i).items():
            for monomial, coefficient in expanded(factor).items():
                moving = mul(*(power(a, n) for a, n in monomial if depends(a, self.i)))
                fixed = [power(a, n) for a, n in monomial if not depends(a, self.i)]
                one = self._fading(geometric, moving)
                values = {
                    X: total,
                    B: bound,
                    A: mul(moving, geometric.term),
                    C: one.formula.args[1],
                }
                values |= {Y: mul(self.count, self.count), k: mul(number(coefficient), *fixed)}
                fact = self.inner.apply(algebraic(whole, *parts), values, fact, one)
                total, bound = add(total, mul(values[k], values[A])), fact.formula.args[1]
        return fact

    def _fading(self, geometric: tails.Geometric, factor: Term) -> Fact:
        options = product(range(MAX_DEGREE + 1), self.levels(factor))
        for degree, level in options:
            growth = le(absolute(factor), mul(level, power(self.count, degree)))
            if self.inner.suggests(growth):
                break
        else:
            raise RefusedError("a factor grows faster than a small power")
        values = {g(self.i): geometric.term, X: geometric.ratio}
        decay = self.by(series_laws.geometric_decay(degree + 2), values)
        decay = self.inner.apply(memoised.specialise(decay, self.i), {})
        rate = div(sub(ONE, absolute(geometric.ratio)), number(degree + 2))
        values = {A: factor, B: geometric.term, C: level, X: rate, Y: self.count}
        values[series_laws.LEVEL] = decay.formula.args[1]
        return self.inner.apply(series_laws.outgrown(degree), values, decay)


def convergence(goal: Goal) -> Iterator[Move]:
    """The comparison test: with 1/n^2, with a telescoping series, or with the harmonic one.

    Before: Sum(q^j*sqrt(j), (j, 1, oo)) converges
    After: j^2*abs(q^j*sqrt(j)) <= C, for a constant C
    """
    if goal.f.op == "converges":
        yield Move("", partial(_convergence, goal.scope, goal.f), COMMITTING)
    elif goal.f.op == "not" and goal.f.args[0].op == "converges":
        yield Move("", partial(_divergence, goal.scope, goal.f), COMMITTING)


def _convergence(scope: Scope, formula: Term) -> Fact:
    if indexed(formula):
        raise RefusedError("no bound on the partial sums is known")
    tail = Tail(scope, formula)
    if all(each.ratio != ONE for each in tails.by_powers(tail.body, tail.i)):
        small = tail.fading(tail.body)
        return tail.by(series_laws.quadratic_decay(), {C: small.formula.args[1]}, small)
    scaled = mul(absolute(tail.body), tail.count, tail.count)
    for level in (each for each in tail.levels(scaled) if tail.inner.suggests(le(scaled, each))):
        with suppress(RefusedError):
            return tail.by(series_laws.quadratic_decay(), {C: level})
        break
    for later in (Tail(scope, formula, add(tail.start, number(k))) for k in (1, 10)):
        for guess in tails.estimates(later.body, later.i, later.start):
            for size in guess, neg(guess):
                needs = all_of(le(absolute(later.body), later.fall(size)), ge(size))
                if size.free and later.inner.suggests(needs):
                    with suppress(RefusedError):
                        return later.by(series_laws.dominated(), {g(later.i): size})
    raise RefusedError("no convergent series is found to compare it with")


def _divergence(scope: Scope, formula: Term) -> Fact:
    """That a series does not converge, since its terms are no smaller than the harmonic ones."""
    converges = formula.args[0]
    for skipped in () if indexed(formula) else (0, 1, 10):
        tail = Tail(scope, converges, normal(add(converges.args[1], number(skipped))))
        for side, part in product((1, -1), (1, 10, 1_000)):
            level = normal(mul(number(Fraction(side, part)), tail.at(tail.body, tail.start)))
            if tail.inner.suggests(
                all_of(gt(level), ge(mul(number(side), tail.body, tail.count), level))
            ):
                with suppress(RefusedError):
                    return tail.by(series_laws.diverges(side), {C: level})
    raise RefusedError("the series is not shown to diverge")


def moves(goal: Goal) -> Iterator[Move]:
    """A series has a closed form, or a bound from a guess at its tail or on its partial sums.

    Before: Sum(j*q^j, (j, 1, oo)) <= 2
    After: q/(1 - q)^2 <= 2
    """
    for atom in [each for each in all_atoms(goal.f) if each.op == "series"][:1]:
        if indexed(atom):
            yield Move(
                f"partial sums: of {text(atom)}", partial(_by_partial_sums, goal, atom), CLOSING
            )
        else:
            yield Move(f"a series: {text(atom)}", partial(_by_tail, goal, atom), CLOSING)


def as_a_bound(goal: Goal) -> Iterator[Move]:
    """A finite sum of geometric terms with no closed form is at most its series.

    Before: Sum(q^j*sqrt(j), (j, 1, n)) <= c
    After: Sum(q^j*sqrt(j), (j, 1, oo)) <= c
    """
    for atom in (each for each in atoms(goal.f) if each.op == "sum" and goal.is_inequality):
        index, first, last, body = atom.args
        falls = all(each.ratio != ONE for each in tails.by_powers(body, index))
        if falls and last.free.isdisjoint(body.free) and tails.closed(body, index) is None:
            whole = Term("series", index, first, body)
            needs = Term("converges", *whole.args), replaced(goal.formula, {atom: whole})
            if last.free and goal.scope.suggests(all_of(*needs, le(atom, whole))):
                run = partial(_by_series, goal, atom, whole)
                yield Move(f"a bound on a sum: {text(whole)}", run, CLOSING)


def _by_series(goal: Goal, atom: Term, whole: Term) -> Fact:
    law, past = series_laws.above_partial_sums(), add(atom.args[2], ONE)
    return _with_bound(goal, atom, Tail(goal.scope, whole).by(law, {R: past}))


def ending(tail: Tail, zero: Fact) -> list[Fact]:
    """A series whose later terms are 0 converges, and equals the sum of the others."""
    values = {g(tail.i): ZERO, C: ZERO}
    converges = tail.by(series_laws.dominated(), values, zero)
    sides = [tail.by(series_laws.with_tail(side), values, zero, converges) for side in (1, -1)]
    return [converges, restated(eq(tail.series, tail.head), *sides)]


def _by_tail(goal: Goal, atom: Term) -> Fact:
    scope, tail = goal.scope, Tail(goal.scope, atom)
    if (exact := tails.exact(tail.body, tail.i)) is not None:
        same = tail.prove(eq(tail.body, tail.fall(exact)))
        sides = [bounded_by(tail, side, mul(number(side), exact), same) for side in (1, -1)]
        value = restated(eq(atom, tail.at(exact, tail.start)), *sides)
        return scope.by_rewriting(goal.formula, [value])
    for tail, side, guess in islice(_usable(goal, atom), MAX_BOUNDS):
        with suppress(RefusedError):
            return _with_bound(goal, atom, bounded_by(tail, side, guess))
    raise RefusedError("no bound on the series is close enough")


def _usable(goal: Goal, atom: Term) -> Iterator[tuple[Tail, int, Term]]:
    """The bounds that hold at the samples, and that the goal survives."""
    scope, line = goal.scope, linear(goal.f, atom)
    if not goal.is_inequality or line is None:
        return
    side = -1 if scope.suggests(ge(line[0])) else 1
    for skipped in HEADS:
        tail = Tail(scope, atom, normal(add(atom.args[1], number(skipped))))
        for guess in tails.estimates(tail.body, tail.i, tail.start):
            value = add(tail.head, tail.at(guess, tail.start))
            needs = (
                Domain({}).defined(guess),
                le(mul(number(side), tail.body), mul(number(side), tail.fall(guess))),
            )
            if scope.suggests(replaced(goal.formula, {atom: value})) and tail.inner.suggests(
                all_of(*needs)
            ):
                yield tail, side, mul(number(side), guess)


def bounded_by(tail: Tail, side: int, guess: Term, *known: Fact) -> Fact:
    """`side` times a series is at most that of its head, plus the guess for the tail."""
    scope, facts, level = tail.scope, [*known], ZERO
    facts.append(scope.prove(Term("converges", *tail.series.args)))
    size = mul(guess, guess, tail.count)
    if all(each.ratio != ONE for each in tails.by_powers(guess, tail.i)):
        small = tail.fading(guess)
        level = power(small.formula.args[1], 2)
        law = algebraic(le(mul(X, X, Y), power(C, 2)), le(mul(absolute(X), Y, Y), C), ge(Y, ONE))
        facts.append(
            tail.inner.apply(law, {X: guess, Y: tail.count, C: small.formula.args[1]}, small)
        )
    elif tail.inner.suggests(ge(guess)):
        facts.append(tail.prove(ge(guess)))
    else:
        level = next(
            (each for each in tail.levels(size) if tail.inner.suggests(le(size, each))), ONE
        )
        facts.append(tail.prove(le(size, level)))
    return tail.by(series_laws.with_tail(side), {g(tail.i): guess, C: level}, *facts)


def _with_bound(goal: Goal, atom: Term, bound: Fact) -> Fact:
    for link in links(goal.f, bound, atom, goal.scope.attempt):
        return by_link(goal, link, goal.scope.prove(goal.like(link.rest)))
    raise RefusedError("the bound is on the wrong side")


def _by_partial_sums(goal: Goal, atom: Term) -> Fact:
    """An upper bound on a series of members that are not negative. It shows convergence too."""
    if goal.op != "ge" or (line := linear(goal.f, atom)) is None:
        raise RefusedError("only an upper bound follows from the partial sums")
    fact = Tail(goal.scope, atom).by(series_laws.bounded(), {X: line[1]})
    converges, bound = (restated(part, fact) for part in conjuncts(fact.formula))
    goal.scope.remember(normal(converges.formula), converges)
    return _with_bound(goal, atom, bound)
