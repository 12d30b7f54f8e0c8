"""How the powers with a variable exponent in a condition are related, for a solver to use."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import permutations

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    ZERO,
    add,
    all_of,
    eq,
    ge,
    gt,
    le,
    log,
    mul,
    neg,
    power,
    sub,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.laws.deriving import (
    A,
    B,
    K,
    M,
    N,
    X,
    Y,
    algebraic,
    at,
    inductive,
    of,
    prove,
)
from certiform.verify.prover.numbers.atoms import is_power

MAX_POWERS = 4


def related(atoms: Iterable[Term]) -> Iterator[Fact]:
    """With one exponent they are ordered as their bases. With one base, their exponents add."""
    powers = sorted(filter(is_power, atoms))[:MAX_POWERS]
    for (x, m), (y, n) in permutations((each.args for each in powers), 2):
        rest, are_whole = normal(sub(n, m)), m.sort == n.sort == "integer"
        if m == n and are_whole:
            yield memoised.instance(_ordered(), {X: x, Y: y, N: n})
        elif x == y and (power(x, rest) in powers or (rest.op == "number" and rest.value > 0)):
            yield memoised.instance(_of_a_positive_base(), {X: x, A: m, B: rest})
            if are_whole:
                yield memoised.instance(_of_a_sum(), {X: x, M: m, N: rest})


@cache
def _ordered() -> Fact:
    """|x| <= y gives |x^n| <= y^n."""
    small, large, given = power(X, K), power(Y, K), (le(X, Y), le(neg(X), Y))
    wanted = all_of(le(small, large), le(neg(small), large))
    products = all_of(le(mul(X, A), mul(Y, B)), le(neg(mul(X, A)), mul(Y, B)))
    by = [at("power-step", {X: base, N: K}) for base in (X, Y)]
    by.append(at(algebraic(products, *given, le(A, B), le(neg(A), B)), {A: small, B: large}))
    return inductive(wanted, ZERO, ge(N), *given, by=by)


@cache
def _of_a_sum() -> Fact:
    wanted = eq(power(X, add(M, K)), mul(power(X, M), power(X, K)))
    return inductive(
        wanted, ZERO, ge(N), ge(M), by=[at("power-step", {N: n}) for n in (K, add(M, K))]
    )


@cache
def _of_a_positive_base() -> Fact:
    exponents, positive = (add(A, B), A, B), rules.assume(gt(X))
    by_exp = [at("power-by-exp", {Y: each}, positive) for each in exponents]
    whole, *factors = (power(X, each) for each in exponents)
    by = [of("exp-of-sum", mul(A, log(X)), mul(B, log(X)))]
    return prove(eq(whole, mul(*factors)), gt(X), by=by, rewriting=by_exp)
