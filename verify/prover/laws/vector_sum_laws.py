"""The laws of a sum of vectors, or of matrices, from `M` to `J`."""

from functools import cache

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, add, eq, for_each, ge, le, lt, mul, number, sub
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.laws.deriving import INDEX, NEXT, J, K, M, N, R, at, inductive, prove
from certiform.verify.prover.laws.range_laws import BEFORE, empty, one_more, over
from certiform.verify.prover.laws.vector_laws import dot, norm2, summand


def other_summand(index: Term = INDEX) -> Term:
    return Term("matrix", N, R, index, value="B")


def _longer(body: Term) -> Fact:
    return at(one_more("matrix_sum", body), {}, rules.assume(ge(K, BEFORE)))


@cache
def congruent() -> Fact:
    """Equal terms give equal sums."""
    bodies = summand(), other_summand()
    given = for_each(INDEX, M, J, eq(*bodies))

    def same(last: Term) -> Term:
        return eq(*(over("matrix_sum", body, last) for body in bodies))

    inside = map(rules.assume, (ge(K, BEFORE), le(NEXT, J)))
    last = at(rules.specialise(rules.assume(given), NEXT), {}, *inside)
    rewriting = *map(_longer, bodies), rules.assume(same(K)), last
    begun = inductive(same(K), BEFORE, le(BEFORE, J), given, rewriting=rewriting, last=J)
    nones = [at(empty("matrix_sum", body, J), {}, rules.assume(lt(J, M))) for body in bodies]
    return prove(same(J), given, by=[begun, prove(same(J), lt(J, M), rewriting=nones)])


def growth() -> Term:
    """What one term adds to the square of the sum of those before it."""
    earlier = Term("matrix_sum", K, M, sub(INDEX, ONE), summand(K))
    return add(norm2(summand()), mul(number(2), dot(earlier, summand())))


@cache
def square_of_sum() -> Fact:
    """‖ΣA(i)‖² is the sum of its `growth`, unless the range runs backwards."""
    wanted = eq(norm2(over("matrix_sum", summand(), K)), over("sum", growth(), K))
    by, rewriting = [one_more("sum", growth())], [_longer(summand())]
    return inductive(wanted, BEFORE, le(BEFORE, J), by=by, rewriting=rewriting, last=J)
