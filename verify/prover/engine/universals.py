"""Takes facts apart, with each "for all" and each recurrence at the indices in sight."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from certiform.verify.kernel.building import FALSE, ONE, TRUE, conjuncts, sub
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.operators import BINDERS, COMPARISONS
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.statement import Recurrence
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.numbers.atoms import has_matrices, has_op, linked


def named_values(*formulas: Term) -> frozenset[Term]:
    """The variables, and the members of sequences, that use no bound variable."""
    return frozenset[Term]().union(*map(_named_values, formulas))


def instances(scope: Scope, facts: Iterable[Fact], values: frozenset[Term]) -> list[Fact]:
    """The facts in pieces, with each "for all" at the indices that `values` have."""
    pieces = (piece for fact in facts for piece in _pieces(scope, fact, values))
    found: dict[Term, Fact] = {}
    for piece in pieces:
        found.setdefault(piece.formula, piece)
    return list(found.values())


def evident(scope: Scope, condition: Term) -> Fact | None:
    """A condition such as an index's range, if it follows at a glance."""
    if fact := scope.recall(condition):
        return fact
    parts = conjuncts(condition)
    related = [fact for fact in scope.stated if fact.formula in parts]
    is_flat = not any(part.op in ("forall", "implies", "matrix_eq") for part in parts)
    if is_flat and {fact.formula for fact in related} != set(parts):
        related = [fact for fact in scope.stated if _bears_on(fact.formula, condition)]
    shown = memoised.linearly(condition, related)
    return shown and scope.remember(condition, shown)


def unfoldings(scope: Scope, values: frozenset[Term]) -> Iterator[Fact]:
    """The defining equation of each of the values that is like w(0) or w(t + 1)."""
    for recurrence in scope.recurrences:
        for member in sorted(each for each in values if each.symbol == recurrence.head.symbol):
            at = normal(member.indices[-1])
            if at.op == "number" or any(a.op == "number" and a.value > 0 for a in at.args):
                yield defining_equation(recurrence, member)


def defining_equation(recurrence: Recurrence, member: Term) -> Fact:
    """The initial value of a member of a sequence; or its step, if the sequence has begun."""
    *values, index = member.indices
    *initial, equation = recurrence.equations
    at = normal(index)
    if at.op == "number" and 0 <= at.value - recurrence.start < len(initial):
        equation = initial[int(at.value) - recurrence.start]
    else:
        values.append(normal(sub(index, ONE)))
    fact = memoised.assume(equation)
    for value in values:
        fact = memoised.specialise(fact, value)
    return fact


def _pieces(scope: Scope, fact: Fact, values: frozenset[Term]) -> Iterator[Fact]:
    formula = fact.formula
    if formula.op == "and":
        for part in formula.args:
            yield from _pieces(scope, restated(part, fact), values)
    elif formula.op == "forall":
        for index in _indices(formula, values):
            yield from _pieces(scope, memoised.specialise(fact, index), values)
    elif formula.op == "implies" and (condition := evident(scope, formula.args[0])):
        yield from _pieces(scope, memoised.detach(fact, condition), values)
    else:
        yield fact


def _bears_on(formula: Term, condition: Term) -> bool:
    """Whether a formula is about numbers, and has no real one that the condition lacks."""
    others = (kind for _, kind in formula.free - condition.free)
    is_flat = formula.op != "forall" and not has_matrices(formula)
    return is_flat and bool(formula.free & condition.free) and set(others) <= {"integer"}


@lru_cache(maxsize=50_000)
def _named_values(term: Term) -> frozenset[Term]:
    inner = named_values(*term.args)
    if term.op in BINDERS:
        return frozenset(each for each in inner if term.args[0].symbol not in each.free)
    return inner | {term} if term.symbol else inner


def _indices(formula: Term, values: frozenset[Term]) -> list[Term]:
    """The values of the index that make a named value of a "for all" one of `values`.

    If its index is in no named value, they are the integer variables.
    """
    places = _places(formula)
    found = {each for v in values for at, each in enumerate(v.indices) if (v.symbol, at) in places}
    if not places:
        found = {each for each in values if each.op == "variable" and each.sort == "integer"}
    return sorted(found | ({formula.args[0]} & values))


@lru_cache(maxsize=10_000)
def _places(formula: Term) -> frozenset[object]:
    return frozenset(
        (term.symbol, at)
        for term in formula.subterms()
        if term.symbol
        for at, each in enumerate(term.indices)
        if each == formula.args[0]
    )


def plainly(scope: Scope, condition: Term) -> Fact | None:
    """A condition on indices, if the linear facts about variables give it."""
    if (simple := normal(condition)) in (TRUE, FALSE):
        return restated(condition) if simple == TRUE else None
    if fact := scope.known.get(simple):
        return restated(condition, fact)
    facts = [fact for fact in scope.facts if _is_linear(fact.formula)]
    return memoised.linearly(condition, linked(condition.free, facts, lambda f: f.formula.free))


def applied(scope: Scope, law: Fact, values: dict[Term, Term], *given: Fact) -> Fact:
    """The conclusion of an instance of a law, whose conditions are `given` or plain."""
    fact = memoised.instance(law, values)
    if fact.formula.op != "implies":
        return fact
    condition, shown = fact.formula.args[0], {normal(each.formula): each for each in given}
    parts = [shown.get(normal(part)) or plainly(scope, part) for part in conjuncts(condition)]
    if not all(parts):
        raise RefusedError("a condition on the indices is not plain")
    return memoised.detach(fact, restated(condition, *filter(None, parts)))


def pieces(scope: Scope, fact: Fact) -> Iterator[Fact]:
    """A fact's conjuncts, without the conditions that are plain."""
    formula = fact.formula
    if formula.op == "and":
        for part in formula.args:
            yield from pieces(scope, restated(part, fact))
    elif formula.op != "implies" or not _is_linear(formula.args[0]):
        yield fact
    elif condition := plainly(scope, formula.args[0]):
        yield from pieces(scope, memoised.detach(fact, condition))
    elif not plainly(scope, Term("not", formula.args[0])):
        yield fact


@lru_cache(maxsize=50_000)
def _is_linear(formula: Term) -> bool:
    if formula.op in ("and", "or", "not", "implies"):
        return all(map(_is_linear, formula.args))
    if has_op(formula, "matrix", "map", *BINDERS) or formula.op not in COMPARISONS:
        return False
    monomials = (each for each in expanded(sub(*formula.args)) if each)
    return all([(atom.op, k) for atom, k in each] == [("variable", 1)] for each in monomials)
