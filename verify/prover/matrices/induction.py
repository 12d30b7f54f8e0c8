"""Induction on a number of steps, of terms or of factors."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from certiform.verify.kernel.building import ONE, ZERO, all_of, ge, mul, power, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import FOLDS
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.outline import ProvedStep
from certiform.verify.language.printing import text
from certiform.verify.prover.formulas import (
    constant_gap,
    depends,
    has_matrices,
    relation,
    replaced,
    variables,
)
from certiform.verify.prover.gram.steps import norm_positive
from certiform.verify.prover.matrices import words
from certiform.verify.prover.scope import Method, Scope
from certiform.verify.prover.tactics.naming import by_names
from certiform.verify.prover.tactics.sequences.induction import starts, up_to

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
    found = relation(wanted)
    if found is None or found.op not in ("ge", "gt"):
        raise RefusedError("only a bound has a margin")
    margin, back = sub(*wanted.args), {m: sub(m, ONE)}
    margin = margin if wanted.op in ("ge", "gt") else sub(*wanted.args[::-1])
    ratio, moving = ONE, margin
    for atom in (t for t in margin.subterms() if t.op == "pow" and depends(t.args[1], m)):
        base, exponent = atom.args
        rise = constant_gap(exponent, substitute(exponent, back))
        if rise is None or ratio != ONE:
            raise RefusedError("the bound is not one geometric sequence")
        ratio, moving = power(base, rise), replaced(margin, {atom: ZERO})
    step = ge(moving, mul(ratio, substitute(moving, back)))
    earlier = [f for f in scope.facts if has_matrices(f.formula) and depends(f.formula, m)]
    shown = prove(scope.forgetting(earlier), step)
    plain = [fact for fact in scope.facts if not has_matrices(fact.formula)]
    written = all_of(wanted, substitute(wanted, back)).subterms()
    signs = [norm_positive(*t.args) for t in written if t.op == "norm2" and t.free <= wanted.free]
    return by_names(scope, wanted, [shown, *earlier, *plain, *signs])
