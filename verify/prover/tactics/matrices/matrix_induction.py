"""Induction on a number of steps, of terms or of factors."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, ZERO, ge, mul, number, power, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import FOLDS
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.outline import ProvedStep
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Method, Scope, restated
from certiform.verify.prover.laws.exp_log import N, X
from certiform.verify.prover.laws.inference import product
from certiform.verify.prover.numbers import words
from certiform.verify.prover.numbers.atoms import (
    constant_gap,
    depends,
    has_matrices,
    relation,
    replaced,
    variables,
)
from certiform.verify.prover.tactics.sequences.sequence_induction import starts, up_to

_WAY = "induction on matrices"


def ways(scope: Scope, formula: Term, prove: Method) -> Iterator[Callable[[], Fact]]:
    """`prove` takes the first case and the step, in which there is no further induction."""
    if _WAY in scope.methods:
        return
    inner = scope.using(_WAY)
    for order in (1, 2) if scope.state.effort else (1,):
        for n in _counters(formula):
            for start in starts(scope, n):
                yield partial(_by_induction, inner, formula, n, start, order, prove)


def _counters(formula: Term) -> list[Term]:
    places: list[Term] = []
    for term in normal(formula).subterms():
        places += term.indices if term.symbol else term.args[2:3] if term.op in FOLDS else ()
    sizes = {x for each in words.matrices_in(formula) for s in each.shape for x in variables(s)}
    whole = (n for n in variables(formula) if n.sort == "integer" and n not in sizes)
    return [n for n in whole if any(depends(place, n) for place in places)]


def _by_induction(
    scope: Scope, formula: Term, n: Term, start: Term, order: int, prove: Method
) -> Fact:
    def case(inner: Scope, wanted: Term) -> Fact:
        for m in variables(wanted) if relation(wanted) else ():
            if m.symbol not in scope.symbols | formula.free:
                with suppress(RefusedError), inner.state.within(0.7):
                    return _by_one_step(inner, wanted, m, prove)
        return prove(inner, wanted)

    fact = up_to(scope, formula, n, start, order, case)
    line = ProvedStep(f"induction: on {text(n)}, from {text(start)}", formula, scope.local)
    scope.state.accounts[fact] = (line,)
    return fact


def _by_one_step(scope: Scope, wanted: Term, m: Term, prove: Method) -> Fact:
    """The margin is at least the last one, times the factor by which the bound's power grows."""
    if wanted.op not in ("ge", "le"):
        raise RefusedError("only a bound has a margin")
    margin = sub(*wanted.args) if wanted.op == "ge" else sub(*wanted.args[::-1])
    back = {m: sub(m, ONE)}
    ratio, moving, unfolded = ONE, margin, list[Fact]()
    for atom in (t for t in margin.subterms() if t.op == "pow" and depends(t.args[1], m)):
        base, exponent = atom.args
        rise = constant_gap(exponent, substitute(exponent, back))
        if rise not in (1, 2) or exponent.sort != "integer" or unfolded:
            raise RefusedError("the bound is not one geometric sequence")
        ratio, moving = power(base, rise), replaced(margin, {atom: ZERO})
        lower = (sub(exponent, number(k + 1)) for k in range(int(rise)))
        unfolded = [scope.apply(memoised.textbook("power-step"), {X: base, N: k}) for k in lower]
    sign = restated(ge(ratio), prove(scope, ge(ratio)))
    before = product(
        sign, restated(ge(substitute(margin, back)), prove(scope, substitute(wanted, back)))
    )
    earlier = [f for f in scope.facts if has_matrices(f.formula) and depends(f.formula, m)]
    step = prove(scope.forgetting(earlier), ge(moving, mul(ratio, substitute(moving, back))))
    return rules.arithmetic(wanted, [before, step], unfolded, 0)
