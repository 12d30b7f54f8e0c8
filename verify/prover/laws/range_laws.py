"""The laws of sums, products and extremes over a range, derived by induction when first needed.

Each is a fact that assumes nothing, about the sequences f, g and h from `M` to `N`.
"""

from collections.abc import Sequence
from functools import cache

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    FALSE,
    ONE,
    ZERO,
    add,
    all_of,
    between,
    eq,
    for_each,
    ge,
    gt,
    implies,
    joined,
    le,
    mul,
    ne,
    number,
    power,
    sub,
    variable,
)
from certiform.verify.kernel.obligations import induction_cases
from certiform.verify.kernel.operators import OPERATORS
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.laws.exp_log import A, B, C, N, X, Y, algebraic

INDEX, J, K, M, R = (variable(name, "integer") for name in "ijkmr")
EXTREMES = ("range_min", "range_max")
SCALAR_FOLDS = ("sum", "product", *EXTREMES)
BEFORE, NEXT, PAST = sub(M, ONE), add(K, ONE), add(N, ONE)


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


def one_more(op: str, body: Term, last: Term = K, first: Term = M) -> Fact:
    """The value up to `last` + 1, from the value up to `last`."""
    law = memoised.textbook(f"{op.removeprefix('range_')}-step")
    return memoised.instance(law, {f(): body, M: first, N: last})


def _empty(op: str, *bodies: Term) -> list[Fact]:
    if op in EXTREMES:
        return []
    return [rules.instance(rules.textbook(f"{op}-empty"), {f(): body}) for body in bodies]


def inductive(
    wanted: Term, start: Term, given: Sequence[Term], *premises: Fact, then: Term | None = None
) -> Fact:
    """The `given` imply `wanted` at `K` = `N`, or what `then` follows from that."""
    known = list(premises)
    for formula in given:
        fact = rules.assume(formula)
        places = (start, K, NEXT) if formula.op == "forall" else ()
        known += [rules.specialise(fact, place) for place in places] or [fact]
    claim = Term("forall", K, Term("implies", ge(K, start), implies(le(K, N), wanted)))
    base, step = induction_cases(claim)
    stepped = rules.generalise(K, rules.arithmetic(step.args[1], known))
    shown = rules.specialise(rules.induction(claim, rules.arithmetic(base, known), stepped), N)
    last = rules.arithmetic(then or substitute(wanted, {K: N}), [shown, *known])
    return rules.discharge(all_of(*given), last) if given else last


def _begun(op: str) -> tuple[Term, list[Term]]:
    """Where an induction on the upper end starts, and what it needs of the range."""
    return (M, [le(M, N)]) if op in EXTREMES else (BEFORE, [])


@cache
def congruent(op: str) -> Fact:
    """Equal terms give equal results."""
    start, given = _begun(op)
    premises = one_more(op, f()), one_more(op, g()), *_empty(op, f(), g())
    wanted = eq(over(op, f(), K), over(op, g(), K))
    return inductive(wanted, start, [*given, each(eq(f(), g()))], *premises)


@cache
def shifted(op: str) -> Fact:
    """The same terms, counted from `R` further on."""
    start, given = _begun(op)
    moved, first = f(sub(INDEX, R)), add(M, R)
    premises = [one_more(op, f()), one_more(op, moved, add(K, R), first), *_empty(op, f())]
    premises += [rules.instance(law, {M: first, N: add(N, R)}) for law in _empty(op, moved)]
    wanted = eq(over(op, f(), K), over(op, moved, add(K, R), first))
    return inductive(wanted, start, given, *premises)


@cache
def split(op: str) -> Fact:
    """The terms up to `R`, and those after it."""
    later = add(R, ONE)
    start, least = (later, M) if op in EXTREMES else (R, BEFORE)
    halves = Term(OPERATORS[op].folds, over(op, f(), R), over(op, f(), K, later))
    premises = one_more(op, f()), one_more(op, f(), K, later), one_more(op, f(), R)
    return inductive(eq(over(op, f(), K), halves), start, [le(least, R), le(start, N)], *premises)


@cache
def reflected(op: str) -> Fact:
    """A sum or a product in the opposite order, with `R` - i for the index i."""
    turned, end, first = f(sub(R, INDEX)), sub(R, M), sub(R, NEXT)
    peeled = rules.instance(split(op), {f(): turned, M: first, R: first, N: end})
    premises = [one_more(op, f()), peeled, *_empty(op, f())]
    premises += [rules.instance(law, {M: sub(R, N), N: end}) for law in _empty(op, turned)]
    wanted = eq(over(op, f(), K), over(op, turned, end, sub(R, K)))
    return inductive(wanted, BEFORE, [], *premises)


@cache
def keeps(op: str, comparison: str, mark: Term) -> Fact:
    """Where each term compares so with the mark, so does the whole."""
    needs_terms = op in EXTREMES or (op == "sum" and comparison in ("gt", "lt"))
    start, given = (M, [le(M, N)]) if needs_terms else (BEFORE, [])

    def holds(term: Term) -> Term:
        below_one = op == "product" and comparison == "le"
        return between(ZERO, term, mark) if below_one else Term(comparison, term, mark)

    premises = one_more(op, f()), *_empty(op, f())
    return inductive(holds(over(op, f(), K)), start, [*given, each(holds(f()))], *premises)


@cache
def smaller_factors() -> Fact:
    wanted = between(ZERO, over("product", f(), K), over("product", g(), K))
    premises = one_more("product", f()), one_more("product", g()), *_empty("product", f(), g())
    return inductive(wanted, BEFORE, [each(between(ZERO, f(), g()))], *premises)


@cache
def beyond_each_term(op: str) -> Fact:
    """The least value is at most f(`J`), and the greatest is at least that."""
    beats = le if op == "range_min" else ge
    wanted = implies(le(J, K), beats(over(op, f(), K), f(J)))
    given = [le(M, J), le(J, N)]
    return inductive(wanted, M, given, one_more(op, f()), then=beats(over(op, f()), f(J)))


@cache
def attained(op: str) -> Fact:
    """An extreme cannot differ from every term."""
    given = [le(M, N), each(ne(f(), X))]
    differs = inductive(ne(over(op, f(), K), X), M, given, one_more(op, f()))
    there = rules.instance(differs, {X: over(op, f())})
    return rules.arithmetic(implies(there.formula.args[0], FALSE), [there])


@cache
def telescoping() -> Fact:
    """A potential f that falls by g at each step."""
    given = [le(BEFORE, N), each(le(add(f(add(INDEX, ONE)), g()), f()))]
    wanted = le(add(f(NEXT), over("sum", g(), K)), f(M))
    return inductive(wanted, BEFORE, given, one_more("sum", g()))


@cache
def contraction(varies: bool) -> Fact:
    """A potential f that shrinks by the factor `X` at each step; or by g, if the factor varies."""
    factor, count = g() if varies else X, sub(NEXT, M)
    if varies:
        whole, unfolded = over("product", g(), K), one_more("product", g())
    else:
        whole, unfolded = power(X, count), rules.instance(rules.textbook("power-step"), {N: count})
    falls = all_of(ge(factor), le(f(add(INDEX, ONE)), mul(factor, f())))
    scaling = algebraic(le(mul(C, A), mul(C, B)), le(A, B), ge(C))
    values = {A: f(NEXT), B: mul(whole, f(M)), C: substitute(factor, {INDEX: NEXT})}
    premises = unfolded, rules.instance(scaling, values)
    return inductive(le(f(NEXT), mul(whole, f(M))), BEFORE, [le(BEFORE, N), each(falls)], *premises)


def _added_up(given: Term, body: Term, termwise: Fact) -> Fact:
    """The sum of `body` is not negative, assuming `given` at each index."""
    law = rules.instance(keeps("sum", "ge", ZERO), {f(): body})
    condition = law.formula.args[0]
    index, inside = condition.args
    there = rules.specialise(rules.assume(each(given)), index)
    shown = rules.arithmetic(inside, [there, rules.instance(termwise, {INDEX: index})], (), 0)
    return rules.detach(law, rules.generalise(index, shown))


@cache
def cauchy_schwarz() -> Fact:
    """If h² <= f·g at each index, where f and g are not negative, then so it is with the sums."""
    given = all_of(ge(f()), ge(g()), le(power(h(), 2), mul(f(), g())))
    u, v, w = (over("sum", term) for term in (f(), g(), h()))

    def form(a: Term, b: Term, c: Term, x: Term, y: Term) -> Term:
        return add(mul(y, y, a), mul(number(-2), x, y, c), mul(x, x, b))

    square = algebraic(ge(form(A, B, C, X, Y)), ge(A), ge(B), le(power(C, 2), mul(A, B)))
    pairs = (w, v), (add(u, ONE), w), (ZERO, ONE), (ONE, ZERO)
    values = {A: f(), B: g(), C: h()}
    added = [
        _added_up(given, form(f(), g(), h(), x, y), rules.instance(square, {**values, X: x, Y: y}))
        for x, y in pairs
    ]
    return rules.discharge(each(given), rules.arithmetic(le(power(w, 2), mul(u, v)), added))


@cache
def holder(times: int) -> Fact:
    """Hölder's inequality, for h^(k + 1) <= f·g^k with k = `times`, and a positive sum of g."""
    degree = times + 1

    def fits(a: Term, b: Term, c: Term) -> Term:
        return le(power(c, degree), mul(a, power(b, times)))

    def gap(a: Term, b: Term, c: Term) -> Term:
        return sub(add(a, mul(number(times), b)), mul(number(degree), c))

    given = all_of(ge(f()), ge(g()), ge(h()), fits(f(), g(), h()))
    u, v, w = (over("sum", term) for term in (f(), g(), h()))
    scaled = mul(A, power(Y, degree)), mul(B, power(X, degree)), mul(C, power(X, times), Y)
    means = algebraic(ge(gap(A, B, C)), ge(A), ge(B), fits(A, B, C))
    product = algebraic(ge(mul(A, B)), ge(A), ge(B))
    factors = [(A, power(Y, degree)), (B, power(X, degree))]
    factors.append((sub(*fits(A, B, C).args[::-1]), power(mul(power(X, times), Y), degree)))
    premises = [rules.instance(means, dict(zip((A, B, C), scaled, strict=True)))]
    for left, right in factors:
        premises += [rules.instance(product, {A: left, B: right})]
        premises += [algebraic(ge(right), ge(X), ge(Y))]
    conditions = all_of(ge(A), ge(B), fits(A, B, C), ge(X), ge(Y))
    law = rules.arithmetic(implies(conditions, ge(gap(*scaled))), premises, (), 0)
    values = {A: f(), B: g(), C: h(), X: w, Y: v}
    positive, trivial = rules.assume(gt(v)), rules.arithmetic(implies(given, ge(h())))
    signs = [positive, _added_up(given, h(), trivial)]
    there = rules.instance(law, values)
    termwise = rules.arithmetic(implies(given, there.formula.args[1]), [there, *signs], (), 0)
    added = _added_up(given, substitute(gap(*scaled), values), termwise)
    conclusion = rules.arithmetic(fits(u, v, w), [added, positive])
    return rules.discharge(all_of(each(given), gt(v)), conclusion)


@cache
def agreeing_later() -> Fact:
    """A sum whose terms after `R` are those of g."""
    later = add(R, ONE)
    halves = over("sum", f(), R), over("sum", g(), N, later)
    same = rules.instance(congruent("sum"), {M: later})
    given = all_of(le(BEFORE, R), le(R, N), same.formula.args[0])
    conclusion = eq(over("sum", f()), joined(over("sum", f()), halves))
    return rules.arithmetic(implies(given, conclusion), [same, split("sum")])
