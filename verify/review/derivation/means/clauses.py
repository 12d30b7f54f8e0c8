"""Finds what the premises say of one term: its definition, its mean, or when it is known."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from certiform.verify.kernel.building import sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.outcomes import body_of, is_random
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.numbers.atoms import coefficients, has_op
from certiform.verify.prover.numbers.presentation import tidied
from certiform.verify.prover.tactics.processes.hypotheses import MEANS
from certiform.verify.review.derivation import ground
from certiform.verify.review.derivation.typical import here

EQUATIONS = "eq", "matrix_eq"
APPLICATIONS = "value", "grad", "opaque", "opaque_matrix"
Subjects = Callable[[Term], Iterable[Term]]
"""The terms that a formula is about, if it is of the kind that is looked for."""


def stating(scope: Scope, subjects: Subjects, term: Term) -> Iterator[Fact]:
    """The instances of the premises that have this term as a subject, at the typical outcome."""
    term = tidied(term)
    for fact in scope.stated:
        for path, unknowns, subject in _clauses(fact.formula, subjects):
            values: dict[Term, Term] = {}
            is_match = subject.op == term.op and _matches(subject, term, unknowns, values)
            if is_match and (found := _followed(scope, fact, fact.formula, path, values)):
                yield found


@lru_cache(maxsize=20_000)
def _clauses(
    formula: Term, subjects: Subjects
) -> tuple[tuple[tuple[int, ...], frozenset[Term], Term], ...]:
    """Each subject, with the arguments that lead to it and the variables bound on the way."""
    if formula.op not in ("and", "implies", "forall", "every", "almost_surely"):
        return tuple(((), frozenset(), tidied(each)) for each in subjects(formula))
    bound = formula.args[: formula.op in ("forall", "every")]
    parts = enumerate(formula.args) if formula.op == "and" else [(1, _body(formula))]
    return tuple(
        ((at, *path), unknowns.union(bound), subject)
        for at, part in parts
        for path, unknowns, subject in _clauses(part, subjects)
    )


def _body(formula: Term) -> Term:
    return body_of(formula) if formula.op == "almost_surely" else formula.args[1]


def _followed(
    scope: Scope, fact: Fact, pattern: Term, path: tuple[int, ...], values: dict[Term, Term]
) -> Fact | None:
    for at in path:
        formula = fact.formula
        if pattern.op == "and" and formula.op == "and":
            fact = restated(formula.args[at], fact)
        elif pattern.op == "implies":
            if (condition := ground.evident(scope, formula.args[0])) is None:
                return None
            fact = memoised.detach(fact, condition)
        elif pattern.op == "almost_surely":
            fact = here(scope, fact)
        else:
            value = values.get(pattern.args[0], formula.args[0])
            if is_random(value) and has_op(formula, "almost_surely", "random"):
                return None  # It would be held fixed under the mean.
            fact = memoised.specialise(fact, value)
        pattern = pattern.args[at] if pattern.op == "and" else _body(pattern)
    return fact


def _matches(
    pattern: Term, term: Term, unknowns: frozenset[Term], values: dict[Term, Term]
) -> bool:
    """Whether values for the unknowns make the pattern this term. An index may be shifted."""
    missing = [x for x in unknowns if x not in values and x.symbol in pattern.free]
    if not missing:
        return normal(substitute(pattern, values)) == normal(term)
    if pattern in missing:
        values[pattern] = term
        return pattern.shape == term.shape and term.sort in (pattern.sort, "integer")
    if pattern.op == "add" and term.sort == "integer" == pattern.sort:
        offset, *slope = coefficients(substitute(pattern, values), missing[0])
        values[missing[0]] = normal(sub(term, offset))
        return not missing[1:] and [each.value for each in slope] == [1]
    if (pattern.op, pattern.value, len(pattern.args)) != (term.op, term.value, len(term.args)):
        return False
    if pattern.op == "random":
        return _matches(body_of(pattern), body_of(term), unknowns, values)
    pairs = zip(pattern.args, term.args, strict=True)
    return pattern.op not in BINDERS and all(_matches(*x, unknowns, values) for x in pairs)


def _is_name(term: Term) -> bool:
    return bool(term.symbol) or term.op in APPLICATIONS


def defined(formula: Term) -> list[Term]:
    """The name that an equation gives a value. A finite sum or a mean of functions stays whole."""
    if formula.op not in EQUATIONS or not _is_name(name := formula.args[0]):
        return []
    value = formula.args[1]
    if name.op in APPLICATIONS:
        is_at_an_iterate = any(arg.shape and is_random(arg) for arg in name.args)
        if is_at_an_iterate or has_op(value, "sum", "matrix_sum", *MEANS):
            return []
    return [name]


def averaged(formula: Term) -> list[Term]:
    """The mean of a name, such as an oracle's answer, of which an equation gives the value."""
    sides = formula.args if formula.op in EQUATIONS else ()
    return [
        one
        for one, other in zip(sides, sides[::-1], strict=True)
        if one.op in MEANS and _is_name(body_of(one.args[0])) and not has_op(other, *MEANS)
    ]


def factorised(formula: Term) -> list[Term]:
    """The mean of an inner product that is given as that of the means, as for a batch's members."""
    if formula.op != "eq" or formula.args[0].op not in MEANS or formula.args[1].op != "dot":
        return []
    return [formula.args[0]] if all(x.op in MEANS for x in formula.args[1].args) else []


def measurable(formula: Term) -> list[Term]:
    return [body_of(formula.args[0])] if formula.op == "known" else []
