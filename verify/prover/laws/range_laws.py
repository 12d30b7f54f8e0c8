"""The laws of sums, products and extremes over a range, derived by induction when first needed.

Each is a fact that assumes nothing, about the sequences f, g and h from `M` to `N`.
"""

from functools import cache

from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    all_of,
    between,
    eq,
    for_each,
    ge,
    implies,
    le,
    mul,
    power,
    sub,
)
from certiform.verify.kernel.operators import OPERATORS
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.laws.deriving import (
    INDEX,
    NEXT,
    A,
    B,
    C,
    J,
    K,
    M,
    N,
    R,
    X,
    at,
    inductive,
    prove,
    scaled,
)

EXTREMES = ("range_min", "range_max")
SCALAR_FOLDS = ("sum", "product", *EXTREMES)
BEFORE = sub(M, ONE)


def f(index: Term = INDEX) -> Term:
    return Term("function", index, value="f")


def g(index: Term = INDEX) -> Term:
    return Term("function", index, value="g")


def h(index: Term = INDEX) -> Term:
    return Term("function", index, value="h")


def over(op: str, body: Term, last: Term = N, first: Term = M) -> Term:
    return Term(op, INDEX, first, last, body)


def each(formula: Term) -> Term:
    return for_each(INDEX, M, N, formula)


def parts_of(fold: Term) -> dict[Term, Term]:
    """The values that make a law about f from `M` to `N` one about this sum, product or extreme."""
    index, first, last, body = fold.args
    return {f(index): body, M: first, N: last}


def one_more(op: str, body: Term, last: Term = K, first: Term = M, index: Term = INDEX) -> Fact:
    """The value up to `last` + 1, from the value up to `last`. The body may be a matrix."""
    return _of_fold(op, "step", index, first, last, body)


def empty(op: str, body: Term, last: Term = N, first: Term = M, index: Term = INDEX) -> Fact:
    return _of_fold(op, "empty", index, first, last, body)


def _of_fold(op: str, ending: str, index: Term, first: Term, last: Term, body: Term) -> Fact:
    sizes = dict(zip((R, J), body.shape, strict=False))
    member = Term("matrix", *body.shape, index, value="A") if body.shape else f(index)
    law = memoised.textbook(f"{op.removeprefix('range_').replace('_', '-')}-{ending}")
    return memoised.instance(law, {**sizes, M: first, N: last, member: body})


def _ends(op: str, *bodies: Term) -> list[Fact]:
    """What an induction on the upper end needs of each body: its step, and its empty range."""
    nones = [] if op in EXTREMES else [empty(op, body) for body in bodies]
    return [*(one_more(op, body) for body in bodies), *nones]


def _begun(op: str, needs_terms: bool = False) -> tuple[Term, ...]:
    """Where an induction on the upper end starts, and what it needs of the range."""
    return (M, le(M, N)) if needs_terms or op in EXTREMES else (BEFORE,)


@cache
def congruent(op: str) -> Fact:
    """Equal terms give equal results."""
    wanted = eq(over(op, f(), K), over(op, g(), K))
    return inductive(wanted, *_begun(op), each(eq(f(), g())), by=_ends(op, f(), g()))


@cache
def shifted(op: str) -> Fact:
    """The same terms, counted from `R` further on."""
    moved, first = f(sub(INDEX, R)), add(M, R)
    by = [*_ends(op, f()), one_more(op, moved, add(K, R), first)]
    by += [] if op in EXTREMES else [empty(op, moved, add(N, R), first)]
    return inductive(eq(over(op, f(), K), over(op, moved, add(K, R), first)), *_begun(op), by=by)


@cache
def split(op: str) -> Fact:
    """The terms up to `R`, and those after it."""
    later = add(R, ONE)
    start, least = (later, M) if op in EXTREMES else (R, BEFORE)
    halves = Term(OPERATORS[op].folds, over(op, f(), R), over(op, f(), K, later))
    by = one_more(op, f()), one_more(op, f(), K, later), one_more(op, f(), R)
    return inductive(eq(over(op, f(), K), halves), start, le(least, R), le(start, N), by=by)


@cache
def reflected(op: str) -> Fact:
    """A sum or a product in the opposite order, with `R` - i for the index i."""
    turned, end, first = f(sub(R, INDEX)), sub(R, M), sub(R, NEXT)
    peeled = at(split(op), {f(): turned, M: first, R: first, N: end})
    by = peeled, *_ends(op, f()), empty(op, turned, end, sub(R, N))
    return inductive(eq(over(op, f(), K), over(op, turned, end, sub(R, K))), BEFORE, by=by)


@cache
def keeps(op: str, comparison: str, mark: Term) -> Fact:
    """Where each term compares so with the mark, so does the whole."""

    def holds(term: Term) -> Term:
        below_one = op == "product" and comparison == "le"
        return between(ZERO, term, mark) if below_one else Term(comparison, term, mark)

    if (op, comparison) == ("sum", "ge"):
        termwise = at("sum-termwise", {f(): mark, g(): f()})
        return prove(holds(over(op, f())), each(holds(f())), by=[termwise])
    begun = _begun(op, op == "sum" and comparison in ("gt", "lt"))
    return inductive(holds(over(op, f(), K)), *begun, each(holds(f())), by=_ends(op, f()))


def for_each_of(i: Term, first: Term, last: Term, fact: Fact) -> Fact:
    """From a fact that assumes of `i` only that it is in the range."""
    return memoised.generalise(i, memoised.discharge(between(first, i, last), fact))


def added_up(i: Term, first: Term, last: Term, step: Fact) -> Fact:
    """From `term` ≥ 0 at an arbitrary `i` in the range: the same of its sum."""
    law = at(keeps("sum", "ge", ZERO), {f(i): step.formula.args[0], M: first, N: last})
    return memoised.detach(law, for_each_of(i, first, last, step))


@cache
def beyond_each_term(op: str) -> Fact:
    """The least value is at most f(`J`), and the greatest is at least that."""
    beats, inside = le if op == "range_min" else ge, (le(M, J), le(J, N))
    law = inductive(implies(le(J, K), beats(over(op, f(), K), f(J))), M, *inside, by=_ends(op, f()))
    return prove(beats(over(op, f()), f(J)), *inside, by=[law])


@cache
def counted() -> Fact:
    """A sum of ones is the number of its terms."""
    wanted = eq(over("sum", ONE, K), sub(NEXT, M))
    return inductive(wanted, BEFORE, le(BEFORE, N), by=[one_more("sum", ONE)])


@cache
def telescoping() -> Fact:
    """The falls of a potential f add up to its whole fall, unless the range runs backwards."""
    fall = sub(f(), f(add(INDEX, ONE)))
    wanted = eq(add(over("sum", fall, K), sub(f(NEXT), f(M))))
    return inductive(wanted, BEFORE, le(BEFORE, N), by=[one_more("sum", fall)])


@cache
def contraction(varies: bool) -> Fact:
    """A potential f that shrinks by the factor `X` at each step; or by g, if the factor varies."""
    factor, count = g() if varies else X, sub(NEXT, M)
    whole = over("product", g(), K) if varies else power(X, count)
    unfolded = one_more("product", g()) if varies else at("power-step", {N: count})
    falls = all_of(ge(factor), le(f(add(INDEX, ONE)), mul(factor, f())))
    values = {A: f(NEXT), B: mul(whole, f(M)), C: substitute(factor, {INDEX: NEXT})}
    by = unfolded, at(scaled("le"), values)
    return inductive(le(f(NEXT), mul(whole, f(M))), BEFORE, le(BEFORE, N), each(falls), by=by)


@cache
def agreeing_later() -> Fact:
    """A sum whose terms after `R` are those of g."""
    same = at(congruent("sum"), {M: add(R, ONE)})
    halves = add(over("sum", f(), R), over("sum", g(), N, add(R, ONE)))
    given = le(BEFORE, R), le(R, N), same.formula.args[0]
    return prove(eq(over("sum", f()), halves), *given, by=[same, split("sum")])
