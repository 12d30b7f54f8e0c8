"""What the solver is told of powers and exponentials that count steps."""

from collections.abc import Iterator, Sequence
from functools import cache

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    all_of,
    exp,
    ge,
    implies,
    le,
    mul,
    power,
    sub,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.laws import exp_log
from certiform.verify.prover.laws.exp_log import A, B, C, N, X, Y
from certiform.verify.prover.laws.range_laws import K, inductive
from certiform.verify.prover.numbers.atoms import is_power


def facts_about(opaque: Sequence[Term]) -> Iterator[Fact]:
    exps = [atom for atom in opaque if atom.op == "exp" and atom.free]
    for atom in exps:
        yield memoised.instance(_tangent(), {X: atom.args[0]})
    for atom in opaque:
        if is_power(atom) and atom.args[1].sort == "integer":
            base, count = atom.args
            yield memoised.instance(_against_one(), {X: base, N: count})
            if exps:
                values = {X: base, N: count}
                yield memoised.instance(_below_exp(), values)
                near = normal(mul(count, sub(base, ONE)))
                for other in (each.args[0] for each in exps if each.args[0] != near):
                    yield memoised.instance(exp_log.exp_increasing(), {X: near, Y: other})


@cache
def _tangent() -> Fact:
    return rules.arithmetic(ge(sub(exp(X), X), ONE), [rules.textbook("exp-tangent")])


def _one_more() -> Fact:
    return rules.instance(rules.textbook("power-step"), {N: K})


@cache
def _against_one() -> Fact:
    whole = power(X, K)
    small = all_of(ge(whole), le(whole, ONE), implies(ge(K, ONE), le(whole, X)))
    wanted = all_of(implies(le(X, ONE), small), implies(ge(X, ONE), ge(whole, ONE)))
    return inductive(wanted, ZERO, [ge(N), ge(X)], _one_more())


@cache
def _below_exp() -> Fact:
    """x^n <= exp(n·(x - 1)), for x >= 0."""
    rate, whole = sub(X, ONE), power(X, K)
    bound = exp(mul(K, rate))
    product = exp_log.algebraic(le(mul(X, A), mul(B, C)), ge(X), ge(A), le(A, B), le(X, C))
    premises = (
        _one_more(),
        rules.instance(rules.textbook("exp-of-sum"), {X: mul(K, rate), Y: rate}),
        rules.instance(_tangent(), {X: rate}),
        rules.instance(exp_log.power_sign(), {Y: K}),
        rules.instance(product, {A: whole, B: bound, C: exp(rate)}),
    )
    return inductive(le(whole, bound), ZERO, [ge(N), ge(X)], *premises)
