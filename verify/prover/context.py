"""Proves a goal from facts: takes its logic apart, and gives the kernel what remains.

Nothing here is trusted. It only chooses which of the kernel's rules to call.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import MINUS_ONE, ONE, add, conjuncts, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.polynomial import TooLargeError
from certiform.verify.kernel.rules import Fact, RefusedError, TimedOutError
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.language.printing import text


class UnprovedError(RefusedError):
    """A goal that remains, and why."""

    def __init__(self, goal: Term, reason: str) -> None:
        super().__init__(f"{text(goal)} ({reason})")
        self.goal = goal


@dataclass(frozen=True)
class Support:
    """The facts offered for a goal, and those whose scalar equations should rewrite it."""

    facts: tuple[Fact, ...] = ()
    rewrites: tuple[Fact, ...] = ()


Supplier = Callable[["Context"], Support]
"""Gives the support for a goal, once it is known what is assumed there."""


@dataclass(frozen=True)
class Context:
    """What may be assumed: the hypotheses, and what the goal's own "if" and "for all" add."""

    hypotheses: tuple[Fact, ...] = ()
    recurrences: tuple[Recurrence, ...] = ()
    local: tuple[Fact, ...] = ()
    bound: frozenset[Symbol] = frozenset()
    seconds: float = rules.SECONDS
    _shown: dict[Term, list[Fact]] = field(default_factory=dict)

    @classmethod
    def of(cls, statement: Statement, seconds: float = rules.SECONDS) -> "Context":
        hypotheses = tuple(map(rules.assume, statement.conditions))
        return cls(hypotheses, statement.recurrences, seconds=seconds)

    @property
    def facts(self) -> tuple[Fact, ...]:
        return self.hypotheses + self.local

    def admits(self, fact: Fact) -> bool:
        """Whether all that a fact assumes may be assumed here."""
        return not fact.assumptions.difference(each.formula for each in self._assumed)

    @property
    def _assumed(self) -> tuple[Fact, ...]:
        return *self.facts, *(fact for each in self.recurrences for fact in _equations(each))

    def assuming(self, condition: Term) -> "Context":
        return replace(self, local=(*self.local, *map(rules.assume, conjuncts(condition))))

    def binding(self, x: Term) -> "Context":
        """For an arbitrary `x`: what was assumed of an outer variable of that name is hidden."""
        hypotheses, local = (
            tuple(fact for fact in facts if x.free.isdisjoint(fact.formula.free))
            for facts in (self.hypotheses, self.local)
        )
        return replace(self, hypotheses=hypotheses, local=local, bound=self.bound | x.free)

    def about(self, free: frozenset[Symbol]) -> "Context":
        """Without the assumptions on bound variables other than these."""
        others = self.bound - free
        local = tuple(fact for fact in self.local if others.isdisjoint(fact.formula.free))
        return replace(self, local=local, bound=self.bound & free)

    def prove(self, goal: Term, supply: Supplier = lambda _: Support()) -> Fact:
        """A fact whose formula is `goal`. Raises `UnprovedError` with the part that remains."""
        for fact in (*self._assumed, *self._shown.get(goal, ())):
            if fact.formula == goal and self.admits(fact):
                return fact
        match goal.op:
            case "and":
                return rules.arithmetic(goal, [self.prove(part, supply) for part in goal.args])
            case "implies":
                condition, consequence = goal.args
                inner = self.assuming(condition).prove(consequence, supply)
                return rules.discharge(condition, inner)
            case "forall":
                index, body = goal.args
                return rules.generalise(index, self.binding(index).prove(body, supply))
        fact = self._close(goal, supply(self))
        self._shown.setdefault(goal, []).append(fact)
        return fact

    def pieces(self, facts: Iterable[Fact], terms: frozenset[Term]) -> list[Fact]:
        """The facts taken apart, with each "for all" at the indices that suit `terms`."""
        found: dict[Term, Fact] = {}
        for fact in facts:
            for piece in self._pieces(fact, terms):
                found.setdefault(piece.formula, piece)
        return list(found.values())

    def _pieces(self, fact: Fact, terms: frozenset[Term]) -> Iterator[Fact]:
        formula = fact.formula
        if formula.op == "and":
            for part in formula.args:
                yield from self._pieces(rules.arithmetic(part, [fact]), terms)
        elif formula.op == "forall":
            for value in _candidates(formula, terms):
                yield from self._pieces(rules.specialise(fact, value), terms)
        elif formula.op == "implies" and (condition := self.evident(formula.args[0])):
            yield from self._pieces(rules.detach(fact, condition), terms)
        else:
            yield fact

    def evident(self, condition: Term) -> Fact | None:
        """A condition such as an index's range, if it follows at a glance."""
        for fact in self._shown.get(condition, ()):
            if self.admits(fact):
                return fact
        parts = conjuncts(condition)
        if any(part.op in ("forall", "implies", "matrix_eq") for part in parts):
            related = [fact for fact in self.facts if fact.formula in parts]
        else:
            related = [f for f in self.facts if f.formula.free & condition.free and _is_flat(f)]
            stated = [fact for fact in related if fact.formula in parts]
            related = stated if {fact.formula for fact in stated} == set(parts) else related
        if (shown := _linearly(condition, tuple(related))) is not None:
            self._shown.setdefault(condition, []).append(shown)
        return shown

    def _close(self, goal: Term, support: Support) -> Fact:
        """Prove a goal that has no logic left in it."""
        offered = self.pieces(support.facts, _ground(goal))
        terms = _ground(goal).union(*(_ground(fact.formula) for fact in offered))
        offered = self.pieces([*support.facts, *self._unfoldings(_ground(goal))], terms)
        terms = terms.union(*(_ground(fact.formula) for fact in offered))
        assumed = self.pieces(self.facts, terms)
        rewrites = self.pieces(support.rewrites, terms)
        if any(_has_matrices(f) for f in (goal, *(fact.formula for fact in offered))):
            rewrites += [fact for fact in assumed + offered if fact.formula.op == "matrix_eq"]
        else:
            assumed = [fact for fact in assumed if not _has_matrices(fact.formula)]
        try:
            return self._solve(goal, offered, assumed, rewrites)
        except (RefusedError, TooLargeError, RecursionError) as error:
            raise UnprovedError(goal, str(error)) from error

    def _solve(
        self, goal: Term, offered: list[Fact], assumed: list[Fact], rewrites: list[Fact]
    ) -> Fact:
        """Linear reasoning from everything; then algebra, from few premises first."""
        premises = offered + assumed
        equations = tuple(fact.formula for fact in rewrites)
        unknowns = {
            f: _unknowns(normal(f, equations)) for f in (goal, *(fact.formula for fact in premises))
        }
        rewrites = rewrites + self._counts(frozenset[Term]().union(*unknowns.values()))
        with suppress(RefusedError):
            return rules.arithmetic(goal, premises, rewrites, 0)
        wider = unknowns[goal].union(*(unknowns[fact.formula] for fact in offered))
        choices = [
            tuple(fact for fact in premises if unknowns[fact.formula] <= scope)
            for scope in (unknowns[goal], wider)
        ]
        choices = list(dict.fromkeys([*choices, tuple(premises)]))
        for share in 0.02, 0.2, 1:
            for choice in tuple(choices):
                try:
                    return rules.arithmetic(goal, choice, rewrites, share * self.seconds)
                except TimedOutError:
                    continue
                except RefusedError:
                    if choice is choices[-1]:
                        raise
                    choices.remove(choice)
        raise TimedOutError("the solver ran out of time")

    def _counts(self, unknowns: frozenset[Term]) -> list[Fact]:
        """A sum of ones is the length of its range, where that is not negative."""
        sums = sorted(term for term in unknowns if term.op == "sum" and term.args[3] == ONE)
        equations = (Term("eq", s, add(sub(s.args[2], s.args[1]), ONE)) for s in sums)
        return [fact for fact in map(self.evident, equations) if fact]

    def _unfoldings(self, terms: frozenset[Term]) -> Iterator[Fact]:
        """The defining equation of each value, such as w(0) or w(t + 1), among `terms`."""
        for recurrence in self.recurrences:
            for term in sorted(terms):
                if term.symbol != recurrence.head.symbol:
                    continue
                *values, index = term.indices
                *initial, fact = _equations(recurrence)
                at = normal(index)
                if at.op == "number" and 0 <= at.value - recurrence.start < len(initial):
                    fact = initial[int(at.value) - recurrence.start]
                elif at.op == "number" or any(a.op == "number" and a.value > 0 for a in at.args):
                    values.append(normal(add(index, MINUS_ONE)))
                else:
                    continue
                for value in values:
                    fact = rules.specialise(fact, value)
                yield fact


@lru_cache(maxsize=1000)
def _equations(recurrence: Recurrence) -> tuple[Fact, ...]:
    return tuple(map(rules.assume, recurrence.equations))


@lru_cache(maxsize=10_000)
def _linearly(goal: Term, premises: Sequence[Fact]) -> Fact | None:
    with suppress(RefusedError):
        return rules.arithmetic(goal, premises, (), 0)
    return None


def _is_flat(fact: Fact) -> bool:
    return fact.formula.op != "forall" and not _has_matrices(fact.formula)


@lru_cache(maxsize=50_000)
def _has_matrices(term: Term) -> bool:
    return bool(term.shape) or any(map(_has_matrices, term.args))


@lru_cache(maxsize=50_000)
def _ground(term: Term) -> frozenset[Term]:
    """The variables and the named values in a term that use no bound variable."""
    inner = frozenset[Term]().union(*map(_ground, term.args))
    if term.op in BINDERS:
        return frozenset(each for each in inner if term.args[0].free.isdisjoint(each.free))
    return inner | {term} if term.symbol else inner


def _candidates(formula: Term, terms: frozenset[Term]) -> list[Term]:
    """The values of the index that make a named value of `formula` one of `terms`."""
    index = formula.args[0]
    places = {
        (term.symbol, at)
        for term in formula.subterms()
        if term.symbol
        for at, each in enumerate(term.indices)
        if each == index
    }
    found = {each for t in terms for at, each in enumerate(t.indices) if (t.symbol, at) in places}
    return sorted(found | ({index} & terms))


@lru_cache(maxsize=50_000)
def _unknowns(term: Term) -> frozenset[Term]:
    """The parts of a normal form that algebra cannot see into."""
    opaque = term.op in ("exp", "log", "trace", "matrix_eq", *BINDERS)
    if term.symbol or opaque or (term.op == "pow" and term.args[1].op != "number"):
        return frozenset([term])
    return frozenset[Term]().union(*map(_unknowns, term.args))
