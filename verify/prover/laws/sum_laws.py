"""The laws of sums that a run of a method needs, derived when first used."""

from functools import cache

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    between,
    eq,
    ge,
    implies,
    le,
    sub,
    variable,
)
from certiform.verify.kernel.obligations import induction_cases
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.laws import inference, range_laws
from certiform.verify.prover.laws.exp_log import N
from certiform.verify.prover.laws.range_laws import BEFORE, INDEX, NEXT, K, M, f, over
from certiform.verify.prover.tactics.vectors.potentials import Run

_ROWS, _COLUMNS = variable("r", "integer"), variable("j", "integer")


def telescoped(run: Run, potential: Term, begun: Fact) -> Fact:
    """The changes of a potential add up to its whole change, unless the range runs backwards."""
    values = {f(run.index): potential, M: run.first, N: run.last}
    return inference.used(_telescoping(), values, begun)


@cache
def _telescoping() -> Fact:
    change = sub(f(), f(add(INDEX, ONE)))
    wanted = eq(add(over("sum", change, K), sub(f(NEXT), f(M))))
    return range_laws.inductive(wanted, BEFORE, [le(BEFORE, N)], range_laws.one_more("sum", change))


def opened(vector: Term, total: Term, begun: Fact) -> Fact:
    """An inner product with a sum of vectors, less the sum of the inner products, is 0."""
    index, first, last, body = total.args
    sizes = {_ROWS: body.shape[0], _COLUMNS: body.shape[1]}
    values = {_term(index, *body.shape): body, _other(*body.shape): vector, M: first, N: last}
    return inference.used(_linearity(), sizes | values, begun)


def _term(index: Term, rows: Term = _ROWS, columns: Term = _COLUMNS) -> Term:
    return Term("matrix", rows, columns, index, value="A")


def _other(rows: Term = _ROWS, columns: Term = _COLUMNS) -> Term:
    return Term("matrix", rows, columns, value="W")


@cache
def _linearity() -> Fact:
    product = Term("dot", _other(), _term(INDEX))

    def gap(last: Term) -> Term:
        return sub(
            Term("dot", _other(), over("matrix_sum", _term(INDEX), last)),
            over("sum", product, last),
        )

    begun = ge(K, BEFORE)
    claim = Term("forall", K, Term("implies", begun, eq(gap(K))))
    base, step = induction_cases(claim)
    law = rules.instance(rules.textbook("matrix-sum-step"), {N: K})
    longer = rules.detach(law, restated(law.formula.args[0], rules.assume(begun)))
    known = [rules.assume(begun), rules.assume(eq(gap(K))), range_laws.one_more("sum", product)]
    stepped = rules.discharge(
        step.args[1].args[0], rules.arithmetic(eq(gap(NEXT)), known, [longer], 0)
    )
    shown = rules.specialise(
        rules.induction(claim, restated(base), rules.generalise(K, stepped)), N
    )
    return restated(implies(le(BEFORE, N), eq(gap(N))), shown)


def termwise(run: Run, fact: Fact) -> Fact:
    """From term ≥ 0, where only that the index is in its range is assumed of it: the sum's sign."""
    inside = between(run.first, run.index, run.last)
    everywhere = memoised.generalise(run.index, memoised.discharge(inside, fact))
    values = {f(run.index): fact.formula.args[0], M: run.first, N: run.last}
    return memoised.detach(
        memoised.instance(range_laws.keeps("sum", "ge", ZERO), values), everywhere
    )
