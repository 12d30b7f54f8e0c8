"""What is known at one place in a proof, and the moves that every tactic makes from there."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, ZERO, any_of, conjuncts, ge, variable
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import fresh
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.prover import numeric
from certiform.verify.prover.algebra import linear
from certiform.verify.prover.formulas import (
    Relation,
    has_op,
    is_iterated,
    opaque_atoms,
    relation,
    variables,
)
from certiform.verify.prover.sampling import Sample

if TYPE_CHECKING:
    from certiform.verify.prover.prover import Prover


def restated(formula: Term, *facts: Fact) -> Fact:
    """A fact with exactly this formula, from facts that give it by linear reasoning."""
    if len(facts) == 1 and facts[0].formula == formula:
        return facts[0]
    return rules.arithmetic(formula, facts, (), 0)


@dataclass(frozen=True)
class Scope:
    prover: "Prover"
    facts: tuple[Fact, ...] = ()
    """What the tactics may use. Each is in normal form, and no conjunction."""
    assumed: frozenset[Term] = frozenset()
    """What a fact that is proved here may assume."""
    local: tuple[Term, ...] = ()
    """What is assumed beyond the statement's hypotheses, for the reader."""

    @cached_property
    def known(self) -> dict[Term, Fact]:
        return {fact.formula: fact for fact in self.facts}

    @cached_property
    def key(self) -> tuple[frozenset[Term], frozenset[Term]]:
        return frozenset(self.known), self.assumed

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return frozenset[Symbol]().union(*(f.free for f in (*self.known, *self.assumed)))

    def prove(self, formula: Term) -> Fact:
        """A fact whose formula is exactly this one. Raises `RefusedError`."""
        return self.prover.prove(self, formula)

    def attempt(self, formula: Term) -> Fact | None:
        with suppress(RefusedError):
            return self.prove(formula)
        return None

    def apply(self, law: Fact, values: Mapping[Term, Term], *given: Fact) -> Fact:
        """The conclusion of an instance of a law. Its conditions are `given`, or proved here."""
        fact = rules.instance(law, values)
        if fact.formula.op != "implies":
            return fact
        condition, shown = fact.formula.args[0], {normal(f.formula): f for f in given}
        parts = [shown.get(normal(part)) or self.prove(part) for part in conjuncts(condition)]
        return rules.detach(fact, parts[0] if len(parts) == 1 else restated(condition, *parts))

    def knowing(self, *facts: Fact) -> "Scope":
        known = dict(self.known)
        for fact in facts:
            for part in conjuncts(normal(fact.formula)):
                piece = restated(_tightened(part), fact)
                known.setdefault(piece.formula, piece)
        return replace(self, facts=tuple(known.values()))

    def forgetting(self, facts: Iterable[Fact]) -> "Scope":
        gone = {fact.formula for fact in facts}
        return replace(self, facts=tuple(f for f in self.facts if f.formula not in gone))

    def assuming(self, condition: Term) -> "Scope":
        parts = conjuncts(condition)
        wider = replace(self, assumed=self.assumed.union(parts), local=(*self.local, *parts))
        return wider.knowing(*map(rules.assume, parts))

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
        shown = [rules.discharge(c, prove(self.assuming(c), formula)) for c, prove in cases.items()]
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
        while True:
            linked = [f for f in usable if not f.formula.free or f.formula.free & free]
            if (wider := free.union(*(fact.formula.free for fact in linked))) == free:
                return linked
            free = wider

    def _with_parameters(self, terms: tuple[Term, ...]) -> tuple[Term, ...]:
        """A sequence depends on the variables of its recurrence."""
        if not any(has_op(term, "function") for term in terms):
            return terms
        return *terms, *(equation for r in self.prover.recurrences for equation in r.equations)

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

    def samples(self, *terms: Term) -> list[Sample]:
        """Points that give a value to the variables of some terms, and satisfy the facts."""
        formulas = frozenset(fact.formula for fact in self.about(*terms) if fact.formula.free)
        mentioned = self._with_parameters((*terms, *formulas))
        unknowns = frozenset(x for term in mentioned for x in variables(term))
        return self.prover.samples(formulas, unknowns, any(map(is_iterated, terms)))

    def suggests(self, formula: Term) -> bool:
        """Whether no sample speaks against a formula."""
        return all(sample.truth(formula) is not False for sample in self.samples(formula))

    def signs(self, term: Term) -> set[int]:
        """The signs that a term takes at the samples."""
        seen = set()
        for sample in self.samples(term):
            side = numeric.sign(ball := sample.value(term))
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


def _tightened(formula: Term) -> Term:
    """Between integers, n > 0 is n >= 1."""
    found = relation(formula)
    if found and found.op == "gt" and poly.is_whole(expanded(found.f)):
        return normal(ge(found.f, ONE))
    return formula


@dataclass(frozen=True)
class Goal:
    """To show that `f op 0`, where `op` is ge, gt, eq or ne."""

    scope: Scope
    op: str
    f: Term

    @cached_property
    def formula(self) -> Term:
        return self.like(self.f)

    @property
    def is_inequality(self) -> bool:
        return self.op in ("ge", "gt")

    @property
    def is_algebraic(self) -> bool:
        """Whether exp, log, sums and the like occur in constants only."""
        return not any(atom.free for atom in opaque_atoms(self.f))

    def like(self, other: Term) -> Term:
        """The same comparison with zero, of another term."""
        return Term(self.op, other, ZERO)

    def by_cases(self, *cases: Term) -> Fact:
        return self.scope.by_cases(self.formula, dict.fromkeys(cases, Scope.prove))


class Step(NamedTuple):
    """One way to go on from a goal. Only `run` may call the kernel."""

    text: str
    run: Callable[[], Fact]
    weight: int = 1
    """How far its failure counts against the steps after it."""


CLOSING, SIMPLIFYING = 0, 4
"""The weights of a step that leaves no subgoal, and of one that loses nothing."""

Tactic = Callable[[Goal], Iterator[Step]]
