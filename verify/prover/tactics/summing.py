"""Adds what holds at each index up over a range. Every tactic on sums does that here."""

from certiform.verify.kernel.building import ONE, ZERO, add, between, conjuncts, le, sub
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Method, Scope, restated
from certiform.verify.prover.engine.universals import applied, plainly
from certiform.verify.prover.laws import range_laws
from certiform.verify.prover.laws.deriving import M, N
from certiform.verify.prover.laws.range_laws import f, for_each_of, parts_of
from certiform.verify.prover.numbers.indices import range_in


def in_range(scope: Scope, first: Term, last: Term, *beside: Term) -> tuple[Scope, Term]:
    """An arbitrary index in a range, and the scope that knows it."""
    i = scope.fresh("i", "integer", first, last, *beside)
    return scope.assuming(between(first, i, last)), i


def by_terms(scope: Scope, law: Fact, values: dict[Term, Term], prove: Method) -> Fact:
    """An instance of a law, where `prove` shows what it needs at each index of a range."""
    needs = conjuncts(memoised.instance(law, values).formula.args[0])
    if not all(plainly(scope, need) for need in needs if _is_on_indices(need)):
        raise RefusedError("a condition on the indices is not plain")
    given = []
    for need in needs:
        if need.op == "forall":
            index, first, last, body = range_in(need)
            assert first is not None and last is not None
            inner, i = in_range(scope, first, last, need)
            given.append(for_each_of(i, first, last, prove(inner, substitute(body, {index: i}))))
        elif not _is_on_indices(need):
            given.append(prove(scope, need))
    return applied(scope, law, values, *given)


def _is_on_indices(formula: Term) -> bool:
    return all(side.sort == "integer" for side in formula.args)


def summed(scope: Scope, total: Term, op: str, prove: Method = Scope.prove) -> Fact:
    """A sum compares with 0 as each of its terms does."""
    return by_terms(scope, range_laws.keeps("sum", op, ZERO), parts_of(total), prove)


def telescoped(
    scope: Scope, i: Term, first: Term, last: Term, potential: Term, cost: Term, prove: Method
) -> Fact:
    """From a potential that falls by the cost at each `i`: its whole fall bounds the whole cost."""
    fall = sub(potential, substitute(potential, {i: add(i, ONE)}))
    steps = summed(scope, Term("sum", i, first, last, sub(fall, cost)), "ge", prove)
    falls = applied(scope, range_laws.telescoping(), {f(i): potential, M: first, N: last})
    start, end = (substitute(potential, {i: place}) for place in (first, add(last, ONE)))
    return restated(le(add(end, Term("sum", i, first, last, cost)), start), steps, falls)
