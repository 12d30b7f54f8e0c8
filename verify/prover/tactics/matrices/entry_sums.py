"""A sum over the entries of matrices, as a trace."""

from collections.abc import Iterator

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, between, eq
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws.deriving import at
from certiform.verify.prover.laws.matrix_laws import Q
from certiform.verify.prover.numbers import words
from certiform.verify.prover.numbers.atoms import all_atoms, has_op
from certiform.verify.prover.tactics.sequences.alignment import with_terms


def contractions(scope: Scope, *terms: Term) -> Iterator[Fact]:
    """For each sum whose index is the place of two entries: the trace that it equals."""
    for atom in dict.fromkeys(a for term in terms for a in all_atoms(term)):
        if atom.op == "sum" and has_op(atom, "unit") and (fact := _contracted(scope, atom)):
            yield fact


def _contracted(scope: Scope, total: Term) -> Fact | None:
    index, first, last, body = total.args
    i = scope.fresh("i", "integer", total)
    body, inner = substitute(body, {index: i}), scope.binding(i).assuming(between(first, i, last))
    if equations := list(contractions(inner, body)):
        simple = normal(body, tuple(each.formula for each in equations))
        same = with_terms(scope, total, i, rules.arithmetic(eq(body, simple), (), equations, 0))
        other = same.formula.args[1]
        onwards = list(contractions(scope, other))
        value = normal(other, tuple(each.formula for each in onwards))
        return restated(eq(total, value), same, rules.arithmetic(eq(other, value), (), onwards, 0))
    if first != ONE or (square := _between(body, Term("unit", last, i))) is None:
        return None
    law = at("trace-entries", {Q: square})
    return memoised.linearly(eq(total, law.formula.args[0]), [law])


def _between(body: Term, unit: Term) -> Term | None:
    """The matrix Q for which a product of traces is unitᵀ·Q·unit."""
    [monomial] = expanded(body) if len(expanded(body)) == 1 else [()]
    ends = []
    for atom in (atom for atom, power in monomial for _ in range(power)):
        turns = words.turns(words.word_of(atom)) if atom.op == "trace" else []
        if (word := next((w for w in turns if w[-1] == unit), None)) is None:
            return None
        ends.append(word[:-1])
    match ends:
        case [(start, *middle)] if start == words.turned(unit):
            return words.product(tuple(middle), unit.shape[0])
        case [one, other] if one and other:
            return words.times(*words.transposed(one), *other)
    return None
