"""What is assumed about random variables, one claim at a time, at the indices in sight."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from certiform.verify.kernel.building import number, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.outcomes import OUTCOME, body_of
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import apart, substitute
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.universals import plainly
from certiform.verify.prover.laws.expectation_laws import surely
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.prover.numbers.indices import shifts

MEANS = "mean", "conditional"


def has_chance(term: Term) -> bool:
    return has_op(term, "outcome")


def is_random_name(term: Term) -> bool:
    return bool(term.symbol and term.indices) and term.indices[0].sort == "outcome"


@lru_cache(maxsize=5_000)
def clauses(fact: Fact) -> tuple[Fact, ...]:
    """With no "and" left below its "for all"s, its conditions and its "almost surely"."""
    formula = fact.formula
    match formula.op:
        case "and":
            return tuple(each for part in formula.args for each in clauses(restated(part, fact)))
        case "forall":
            taken = frozenset[Symbol]().union(*(each.free for each in fact.assumptions))
            index = apart(formula, taken).args[0]
            inner = clauses(memoised.specialise(fact, index))
            if inner[1:]:
                return tuple(memoised.generalise(index, each) for each in inner)
        case "implies":
            inner = clauses(memoised.detach(fact, memoised.assume(formula.args[0])))
            if inner[1:]:
                return tuple(memoised.discharge(formula.args[0], each) for each in inner)
        case "every" if formula.args[1].op == "and":
            x, body = formula.args  # What does not use x, as that a mean exists, is a clause too.
            there = memoised.specialise(fact, x)
            return fact, *(restated(each, there) for each in body.args if x.symbol not in each.free)
        case "almost_surely" if formula.args[1].op == "and":
            return tuple(surely(part, fact) for part in body_of(formula).args)
    return (fact,)


def all_clauses(scope: Scope) -> list[Fact]:
    found = {each.formula: each for fact in scope.stated for each in clauses(fact)}
    return list(found.values())


def head(formula: Term) -> Term:
    """What a clause says, below its "for all"s and its conditions."""
    return head(formula.args[1]) if formula.op in ("forall", "implies") else formula


def said(fact: Fact) -> Term:
    """A fact's formula, at `OUTCOME` if it holds almost surely."""
    return body_of(fact.formula) if fact.formula.op == "almost_surely" else fact.formula


def step_of(atom: Term) -> Term | None:
    return atom.args[1] if atom.op == "conditional" else None


@lru_cache(maxsize=20_000)
def visible(term: Term) -> frozenset[Term]:
    """The subterms that use no bound variable but the outcome, each at `OUTCOME`."""
    if term.op in ("random", "almost_surely"):
        return visible(substitute(term.args[1], {term.args[0]: OUTCOME}))
    inner = frozenset[Term]().union(*map(visible, term.args))
    if term.op in BINDERS:
        inner = frozenset(each for each in inner if term.args[0].symbol not in each.free)
    return inner | {term}


@lru_cache(maxsize=20_000)
def in_sight(term: Term) -> frozenset[Term]:
    """Of those, the named terms and the means, in normal form."""
    found = (x for x in visible(term) if (x.symbol and x.op != "variable") or x.op in MEANS)
    return frozenset(map(normal_atom, found))


def normal_atom(term: Term) -> Term:
    """In normal form, though a matrix is not made a sum of one."""
    return term.with_args(*term.sizes, *map(normal, term.args[len(term.sizes) :]))


def indices_of(values: Iterable[Term]) -> list[Term]:
    """Of some named terms, and the steps of some conditional means. None is random."""
    found = {at for each in values for at in (each.indices if each.symbol else each.args[1:2])}
    return sorted(at for at in found if not has_chance(at))


def at_indices(scope: Scope, facts: Iterable[Fact], indices: Iterable[Term]) -> list[Fact]:
    """The head of each clause, wherever it is about those indices and its conditions are plain."""
    indices = tuple(indices)

    def heads(fact: Fact) -> Iterator[Fact]:
        formula = fact.formula
        if formula.op == "forall":
            ahead = shifts(formula.args[1], formula.args[0]) or [0]
            for at in dict.fromkeys(normal(sub(i, number(k))) for i in indices for k in ahead):
                yield from heads(memoised.specialise(fact, at))
        elif formula.op != "implies":
            yield fact
        elif condition := plainly(scope, formula.args[0]):
            yield from heads(memoised.detach(fact, condition))

    return [each for fact in facts for each in heads(fact)]


def about(scope: Scope, term: Term, *ops: str) -> list[Fact]:
    """What the hypotheses of some kinds say of the random variables in a term, at its indices."""
    seen = in_sight(term)
    names = {each.symbol for each in term.subterms() if is_random_name(each)}
    related = (f for f in all_clauses(scope) if not names.isdisjoint(f.formula.free))
    return at_indices(scope, (f for f in related if head(f.formula).op in ops), indices_of(seen))
