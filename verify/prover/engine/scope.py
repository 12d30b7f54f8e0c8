"""What is known at one place in a proof, and the moves that every tactic makes from there."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, any_of, conjuncts, ge, variable
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.operators import OVER_VALUES
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.statement import Recurrence
from certiform.verify.kernel.substitution import fresh
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.state import State
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import (
    Relation,
    computable,
    has_matrices,
    has_op,
    is_iterated,
    linked,
    operators,
    relation,
    sequences,
    variables,
)
from certiform.verify.prover.numbers.rational_functions import linear
from certiform.verify.prover.numbers.sampling import Sample

_OF_CHANCE = ("almost_surely", "integrable", "known", "independent")
_AS_WRITTEN = ("forall", "every", "matrix_eq", *_OF_CHANCE)
OUTER_SHARE, INNER_SHARE = 0.6, 0.9
"""Of the time that is left, for a move that has a limit: outside any technique, and inside one."""


class Technique(Enum):
    """A family of tactics whose nesting is limited. See `registry.Nesting`."""

    INDUCTION = auto()
    TELESCOPING = auto()
    TERMWISE = auto()
    MEANS = auto()
    CASES = auto()
    ABSTRACTION = auto()
    """Members, sums and traces have become unknown numbers, so no other technique can help."""


def restated(formula: Term, *facts: Fact) -> Fact:
    """A fact with exactly this formula, from facts that give it by linear reasoning."""
    if len(facts) == 1 and facts[0].formula == formula:
        return facts[0]
    if (fact := memoised.linearly(formula, facts)) is None:
        raise RefusedError("it does not follow from what was given")
    return fact


@dataclass(frozen=True)
class Scope:
    state: State
    search: "Method"
    """Proves a formula with the tactics."""
    stated: tuple[Fact, ...] = ()
    """All that is known here, as it was written."""
    assumed: frozenset[Term] = frozenset()
    """What a fact that is proved here may assume."""
    local: tuple[Term, ...] = ()
    """What is assumed beyond the statement's hypotheses, for the reader."""
    bound: frozenset[Symbol] = frozenset()
    """The variables that stand for an arbitrary value, such as the index of a "for all"."""
    recurrences: tuple[Recurrence, ...] = ()
    """Their equations are assumed."""
    path: tuple[Technique, ...] = ()
    """The techniques that have led here, the outermost first."""
    counters: tuple[Term, ...] = ()
    """The variable of each induction whose step this is."""
    asked: frozenset[Term] = frozenset()
    """The terms about which a question is under way, and must not be asked again inside it."""

    @cached_property
    def known(self) -> dict[Term, Fact]:
        """What is stated, by the conjuncts of its normal form."""
        known: dict[Term, Fact] = {}
        for fact in self.stated:
            for formula, piece in _pieces(fact):
                known.setdefault(formula, piece)
        return known

    @cached_property
    def facts(self) -> tuple[Fact, ...]:
        """What most tactics use: the facts about numbers, each in normal form."""
        return tuple(fact for formula, fact in self.known.items() if formula.op not in _AS_WRITTEN)

    @cached_property
    def universals(self) -> tuple[Fact, ...]:
        """Each "for all", as it was written."""
        return tuple(fact for formula, fact in self.known.items() if formula.op == "forall")

    @cached_property
    def key(self) -> object:
        """Two scopes with one key offer the tactics the same."""
        return frozenset(self.known), self.assumed, self.path, self.asked, len(self.recurrences)

    @cached_property
    def operators(self) -> frozenset[str]:
        return frozenset[str]().union(*map(operators, self.known))

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return frozenset[Symbol]().union(*(f.free for f in (*self.known, *self.assumed)))

    def prove(self, formula: Term) -> Fact:
        """A fact whose formula is exactly this one. Raises `RefusedError`."""
        return self.search(self, formula)

    def admits(self, fact: Fact) -> bool:
        """Whether all that a fact assumes may be assumed here."""
        return fact.assumptions <= self.assumed

    def recall(self, formula: Term) -> Fact | None:
        """A fact that was remembered under this formula, and that holds here."""
        return next(filter(self.admits, self.state.shown.get(formula, ())), None)

    def remember(self, formula: Term, fact: Fact) -> Fact:
        self.state.shown.setdefault(formula, []).append(fact)
        return fact

    def attempt(self, formula: Term) -> Fact | None:
        with suppress(RefusedError):
            return self.prove(formula)
        return None

    def apply(self, law: Fact, values: Mapping[Term, Term], *given: Fact) -> Fact:
        """The conclusion of an instance of a law. Its conditions are `given`, or proved here."""
        fact = memoised.instance(law, values)
        if fact.formula.op != "implies":
            return fact
        condition, shown = fact.formula.args[0], {normal(f.formula): f for f in given}
        parts = [shown.get(normal(part)) or self.prove(part) for part in conjuncts(condition)]
        return memoised.detach(fact, parts[0] if len(parts) == 1 else restated(condition, *parts))

    def knowing(self, *facts: Fact) -> "Scope":
        return replace(self, stated=(*self.stated, *facts))

    def forgetting(self, facts: Iterable[Fact]) -> "Scope":
        gone = {fact.formula for fact in facts}
        return replace(self, stated=tuple(f for f in self.known.values() if f.formula not in gone))

    def assuming(self, condition: Term, told: bool = True) -> "Scope":
        """The reader is not `told` of what is a hypothesis already."""
        parts = conjuncts(condition)
        local = (*self.local, *parts) if told else self.local
        wider = replace(self, assumed=self.assumed.union(parts), local=local)
        return wider.knowing(*map(memoised.assume, parts))

    def allowing(self, condition: Term) -> "Scope":
        """Where a fact may assume this, though the tactics do not see it."""
        return replace(self, assumed=self.assumed.union(conjuncts(condition)))

    def told(self, *formulas: Term) -> "Scope":
        """Where the reader is told that these hold."""
        return replace(self, local=(*self.local, *formulas))

    def with_recurrences(self, recurrences: Iterable[Recurrence]) -> "Scope":
        recurrences = tuple(recurrences)
        equations = (equation for each in recurrences for equation in each.equations)
        return replace(self, assumed=self.assumed.union(equations), recurrences=recurrences)

    def using(self, technique: Technique) -> "Scope":
        return replace(self, path=(*self.path, technique))

    def asking(self, *terms: Term) -> "Scope":
        return replace(self, asked=self.asked.union(terms))

    def briefly(self, run: Callable[[], Fact], seconds: float) -> Fact:
        """Within so many seconds in the first round. Each round triples them."""
        share = (INNER_SHARE if self.path else OUTER_SHARE) * self.state.seconds_left()
        with self.state.within(0, at_least=min(share, seconds * 3**self.state.effort)):
            return run()

    def blank(self) -> "Scope":
        """The scope of the same proof in which nothing is assumed."""
        return Scope(self.state, self.search)

    def binding(self, x: Term) -> "Scope":
        """For an arbitrary `x`: what was known of an outer variable of that name is hidden."""
        own = frozenset(filter(None, [x.symbol]))
        return replace(self._without(own), bound=self.bound | own)

    def narrowed(self, formula: Term) -> "Scope":
        """Without the bound variables that a formula lacks, so that its proof serves widely."""
        return self._without(self.bound - formula.free)

    def _without(self, symbols: frozenset[Symbol]) -> "Scope":
        if not symbols:
            return self
        assumed = frozenset(each for each in self.assumed if symbols.isdisjoint(each.free))
        kept = (f for f in self.stated if symbols.isdisjoint(f.formula.free))
        return replace(
            self,
            stated=tuple(fact for fact in kept if fact.assumptions <= assumed),
            assumed=assumed,
            local=tuple(each for each in self.local if each in assumed),
            bound=self.bound - symbols,
        )

    def defining(self, equation: Term) -> "Scope":
        """Where an equation is assumed, to rewrite with, and the tactics do not see it."""
        return replace(self, assumed=self.assumed | {equation}, local=(*self.local, equation))

    def rewritten(self, equations: Sequence[Fact]) -> "Scope":
        """With its facts rewritten by the equations."""
        simplify = partial(normal, equations=tuple(each.formula for each in equations))
        changed = [fact for fact in self.facts if simplify(fact.formula) != fact.formula]
        new = (rules.arithmetic(simplify(f.formula), [f], equations, 0) for f in changed)
        return self.forgetting(changed).knowing(*new)

    def by_rewriting(
        self, formula: Term, equations: Sequence[Fact], prove: "Method | None" = None
    ) -> Fact:
        """Prove a formula with each equation's left side replaced, in it and in the facts."""
        simpler = normal(formula, tuple(each.formula for each in equations))
        shown = (prove or Scope.prove)(self.rewritten(equations), simpler)
        return rules.arithmetic(formula, [shown], equations, 0)

    def by_cases(self, formula: Term, cases: Mapping[Term, "Method"]) -> Fact:
        """Prove a formula in each of some cases that leave nothing out."""
        proofs = {case: prove(self.assuming(case), formula) for case, prove in cases.items()}
        shown = [memoised.discharge(case, fact) for case, fact in proofs.items()]
        with suppress(RefusedError):
            return restated(formula, *shown)
        return restated(formula, *shown, self.prove(any_of(*cases)))

    def fresh(self, name: str, sort: str, *beside: Term) -> Term:
        """A variable of which nothing is known."""
        taken = self.symbols.union(*(term.free for term in beside))
        return fresh(variable(name.rstrip("'"), sort), {(each, sort) for each, _ in taken})

    def about(self, *terms: Term) -> list[Fact]:
        """The facts that a chain of shared variables links to some terms."""
        terms = self._with_parameters(terms)
        free = frozenset[Symbol]().union(*(term.free for term in terms))
        iterated = any(map(is_iterated, terms))
        usable = [fact for fact in self.facts if iterated or not is_iterated(fact.formula)]
        found = set(linked(free, usable, lambda fact: fact.formula.free))
        return [fact for fact in usable if fact in found or not fact.formula.free]

    def _with_parameters(self, terms: tuple[Term, ...]) -> tuple[Term, ...]:
        """A sequence depends on the variables of its recurrence."""
        if not any(has_op(term, "function") for term in terms):
            return terms
        return *terms, *(equation for r in self.recurrences for equation in r.equations)

    def limits(self, x: Term) -> list["Limit"]:
        """The bounds on an atom that the facts give, where they are linear in it."""
        found = []
        for (op, f), fact in self.relations(x):
            if op in ("ge", "gt") and (line := linear(f, x)):
                slope, end = line
                seen = self.signs(slope) if slope.op != "number" else {1 if slope.value > 0 else -1}
                if seen in ({1}, {-1}):
                    found.append(Limit(end, seen == {-1}, op == "gt", fact))
        return found

    def relations(self, *terms: Term) -> list[tuple[Relation, Fact]]:
        """Those of the linked facts that are comparisons."""
        return [(found, f) for f in self.about(*terms) if (found := relation(f.formula))]

    def can_evaluate(self, term: Term) -> bool:
        """Whether values for the variables fix a term: no free sequence, matrix or chance."""
        is_plain = not has_matrices(term) and not has_op(term, "outcome", *OVER_VALUES)
        return is_plain and sequences(term) <= computable(self.recurrences)

    def can_sample(self, *terms: Term) -> bool:
        """Whether a sample can be held to these terms, and to all that is assumed here."""
        return self._can_sample_facts and all(map(self.can_evaluate, terms))

    @cached_property
    def _can_sample_facts(self) -> bool:
        formulas = (part for fact in self.stated for part in conjuncts(fact.formula))
        return all(
            self.can_evaluate(f) and not (f.op == "forall" and f in self.assumed) for f in formulas
        )

    def samples(self, *terms: Term) -> list[Sample]:
        """Points that give a value to the variables of some terms, and satisfy the facts."""
        if not self.can_sample(*terms):
            return []
        formulas = frozenset(fact.formula for fact in self.about(*terms) if fact.formula.free)
        mentioned = self._with_parameters((*terms, *formulas))
        unknowns = frozenset(x for term in mentioned for x in variables(term))
        return self.state.samples(
            formulas, unknowns, self.recurrences, any(map(is_iterated, terms))
        )

    def suggests(self, formula: Term) -> bool:
        """Whether no sample speaks against a formula."""
        return all(sample.truth(formula) is not False for sample in self.samples(formula))

    def signs(self, term: Term) -> set[int]:
        """The signs that a term takes at the samples."""
        seen = set()
        for sample in self.samples(term):
            side = balls.sign(ball := sample.value(term))
            if side or (side == 0 and (sample.is_plain or ball.is_zero())):
                seen.add(side)
        return seen


class Limit(NamedTuple):
    end: Term
    is_upper: bool
    is_strict: bool
    fact: Fact


Method = Callable[[Scope, Term], Fact]
"""A way to prove a formula."""


@lru_cache(maxsize=20_000)
def _pieces(fact: Fact) -> tuple[tuple[Term, Fact], ...]:
    """Each conjunct's normal form, and a fact that says it."""
    pieces = []
    for written in conjuncts(fact.formula):
        for part in map(_tightened, conjuncts(normal(written))):
            as_written = written.op in _AS_WRITTEN and part == normal(written)
            pieces.append((part, restated(written if as_written else part, fact)))
    return tuple(pieces)


def _tightened(formula: Term) -> Term:
    """Between integers, n > 0 is n >= 1."""
    found = relation(formula)
    if found and found.op == "gt" and poly.is_whole(expanded(found.f)):
        return normal(ge(found.f, ONE))
    return formula
