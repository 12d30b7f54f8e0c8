"""The laws of means, plain and conditional, and the few words in which they are derived and used.

A `step` is the t of E_t, or None for the plain mean. A law is about numbers, or with `of_matrices`
about matrices. Its random variables are terms at `OUTCOME`.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from certiform.verify.kernel import probability, rules
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    all_of,
    conjuncts,
    eq,
    for_each,
    ge,
    implies,
    le,
    lt,
    mul,
    number,
    power,
    variable,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.obligations import induction_cases
from certiform.verify.kernel.outcomes import (
    OUTCOME,
    body_of,
    conditional,
    integrable,
    is_random,
    known,
    mean,
    source,
)
from certiform.verify.kernel.probability import U, V, X, Y, at_outcome, fixed, t
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.laws.deriving import INDEX, NEXT, A, K, M, N, at, parts
from certiform.verify.prover.laws.range_laws import BEFORE, EXTREMES, empty, one_more, over
from certiform.verify.prover.laws.vector_laws import norm_positive, vanishes


def average(body: Term, step: Term | None) -> Term:
    return mean(body) if step is None else conditional(body, step)


def plus(*terms: Term) -> Term:
    """A sum of numbers, or of matrices."""
    return Term("matrix_add", *terms) if terms[1:] and terms[0].shape else add(*terms)


def times(factor: Term, term: Term) -> Term:
    return Term("scale", factor, term) if term.shape else mul(factor, term)


def minus(left: Term, right: Term) -> Term:
    return plus(left, times(number(-1), right))


def nothing(like: Term) -> Term:
    return Term("zeros", *like.shape) if like.shape else ZERO


def inner(left: Term, right: Term) -> Term:
    return Term("dot", left, right) if left.shape else mul(left, right)


def square(term: Term) -> Term:
    """Of a number, or of a matrix's norm."""
    return Term("norm2", term) if term.shape else power(term, 2)


def square_sign(term: Term) -> Fact:
    """`square(term)` ≥ 0."""
    return norm_positive(term) if term.shape else at(_square_sign(), {A: term})


@cache
def _square_sign() -> Fact:
    return rules.arithmetic(ge(power(A, 2)))


def surely(formula: Term, *facts: Fact, rewriting: Sequence[Fact] = (), seconds: float = 0) -> Fact:
    """A formula at `OUTCOME` almost surely, from facts that hold almost surely or at that outcome.

    The reasoning is linear, unless z3 is given some `seconds`. Between matrices, equations rewrite.
    """
    if formula.op == "matrix_eq" and not rewriting:
        rewriting = [each for each in facts if here(each).formula.op == "matrix_eq"]
    premises, equations = tuple(map(here, facts)), tuple(map(here, rewriting))
    shown = memoised.algebraically(formula, premises, equations, seconds)
    return closed(shown, *facts, *rewriting)


def chained(one: Term, other: Term, first: Fact, second: Fact) -> Fact:
    """one = other almost surely, from two equations that take the same third term to each."""
    third, heads = here(first).formula.args[0], [_named(x, bool(one.shape)) for x in "ABC"]
    values = dict(zip(heads, (one, other, third), strict=True))
    return closed(use(_transitive(*heads), values, here(first), here(second)), first, second)


@cache
def _transitive(one: Term, other: Term, third: Term) -> Fact:
    given = [memoised.assume(eq(third, each)) for each in (one, other)]
    return law_of([rules.arithmetic(eq(one, other), given[1:], given[:1])], *given)


def here(fact: Fact) -> Fact:
    """What a fact says at `OUTCOME`. That is assumed, until the proof is `closed`."""
    there = fact.formula if is_random(fact.formula) else at_outcome(fact.formula)
    return fact if there == fact.formula else memoised.assume(there)


def closed(fact: Fact, *used: Fact) -> Fact:
    """Almost surely, what was shown from some facts `here`."""
    opened = (each for each in dict.fromkeys(used) if here(each) is not each)
    premises = [each for each in opened if here(each).formula in fact.assumptions]
    return rules.almost_everywhere(OUTCOME, fact, premises)


def granted(implication: Fact, *facts: Fact) -> Fact:
    """The conclusion, where the facts give each condition: at once, or almost surely."""
    if implication.formula.op != "implies":
        return implication
    condition, written = implication.formula.args[0], {each.formula: each for each in facts}

    def shown(part: Term) -> Fact:
        if part in written:
            return written[part]
        if same := next((each for each in facts if normal(each.formula) == normal(part)), None):
            return same
        if part.op != "almost_surely":
            return restated(part, *facts)
        # The double negation keeps the conjuncts that are not random inside.
        return surely(Term("not", Term("not", body_of(part))), *facts)

    return memoised.detach(implication, restated(condition, *map(shown, conjuncts(condition))))


def use(law: Fact | str, values: Mapping[Term, Term], *facts: Fact) -> Fact:
    """The conclusion of an instance of a law, whose conditions are `granted`."""
    return granted(at(law, values), *facts)


def alike(term: Term, body: Term, *facts: Fact) -> Fact:
    """A mean equals the same of another body, or a property passes to it, given that they agree."""
    return granted(rules.almost_equal(term, term.with_args(source(body), *term.args[1:])), *facts)


def passed_on(fact: Fact, body: Term, *facts: Fact) -> Fact:
    """What is almost surely equal to something integrable, or known, is so too."""
    return memoised.detach(alike(fact.formula, body, *facts), fact)


def _named(name: str, of_matrices: bool, *indices: Term) -> Term:
    if of_matrices:
        return Term("matrix", *(variable(size, "integer") for size in "pq"), *indices, value=name)
    return Term("function", *indices, value=name) if indices else variable(name)


def _textbook(name: str, body: Term, values: Mapping[Term, Term], *facts: Fact) -> Fact:
    """A fact that comes in two versions, about this body."""
    return use(
        name + "-matrix" * bool(body.shape), {U if body.shape else X: body, **values}, *facts
    )


def constant(term: Term) -> list[Fact]:
    """What is not random is integrable, and is its own mean."""
    name, head = ("-matrix", probability.C) if term.shape else ("", probability.c)
    return parts(at(f"mean-constant{name}", {head: term}))


def own_mean(exists: Fact, is_known: Fact) -> Fact:
    """From integrable(X) and known(X, t): almost surely E_t(X) = X."""
    body, step = body_of(is_known.formula.args[0]), is_known.formula.args[1]
    return _textbook("conditional-known", body, {t: step}, exists, is_known)


def known_later(fact: Fact, step: Term, order: Fact) -> Fact:
    """From known(X, s) and s ≤ `step`."""
    body, earlier = body_of(fact.formula.args[0]), fact.formula.args[1]
    return _textbook("known-later", body, {probability.s: earlier, t: step}, fact, order)


def tower(exists: Fact, step: Term, earlier: Term = ZERO) -> list[Fact]:
    """From integrable(X): E_t(X) is known, is integrable, has the same mean, and the same E_s."""
    body = body_of(exists.formula.args[0])
    return parts(_textbook("conditional-tower", body, {t: step, probability.s: earlier}, exists))


def positive(exists: Fact, sign: Fact, step: Term | None) -> Fact:
    """From integrable(X), and X ≥ 0 almost surely: its mean is not negative."""
    values = {X: body_of(exists.formula.args[0]), t: step or ZERO}
    return parts(use("mean-positive", values, exists, sign))[step is not None]


def between_integrable(body: Term, low: Fact, high: Fact, *facts: Fact) -> Fact:
    """integrable(body), where the facts put it between two integrable terms."""
    below, above = (body_of(each.formula.args[0]) for each in (low, high))
    return use("integrable-between", {X: below, Y: body, probability.Z: above}, low, high, *facts)


def combined(weighted: Sequence[tuple[Term, Fact]], step: Term = ZERO) -> list[Fact]:
    """From weights that are not random, each with an integrable term: the weighted sum is
    integrable, its mean is that of the means, and almost surely so is its E_t."""
    bodies = [body_of(exists.formula.args[0]) for _, exists in weighted]
    of_matrices, values = bool(bodies[0].shape), {t: step}
    for k, ((weight, _), body) in enumerate(zip(weighted, bodies, strict=True)):
        values |= {variable(f"a{k}"): weight, _named(f"X{k}", of_matrices, OUTCOME): body}
    law = _linear(len(weighted), of_matrices)
    return parts(use(law, values, *(exists for _, exists in weighted)))


@cache
def _linear(count: int, of_matrices: bool) -> Fact:
    weights = [variable(f"a{k}") for k in range(count)]
    bodies = [_named(f"X{k}", of_matrices, OUTCOME) for k in range(count)]
    given = [memoised.assume(integrable(each)) for each in bodies]
    if count > 1:
        rest = parts(granted(_linear(count - 1, of_matrices), *given))
    else:
        rest = constant(nothing(bodies[0]))
        rest.append(own_mean(rest[0], rules.composed(known(nothing(bodies[0]), t))))
    others = {V if of_matrices else Y: body_of(rest[0].formula.args[0]), probability.a: weights[-1]}
    exists, *means = parts(_textbook("mean-linear", bodies[-1], others, given[-1], rest[0]))
    whole, shown = body_of(exists.formula.args[0]), [exists]
    for step, last, earlier in zip((None, t), means, rest[1:], strict=True):
        each = (times(a, average(x, step)) for a, x in zip(weights, bodies, strict=True))
        shown.append(surely(eq(average(whole, step), plus(*each)), last, earlier))
    return law_of(shown, *given)


def law_of(shown: Sequence[Fact], *given: Fact) -> Fact:
    """The facts that were `given` as assumptions imply all that is shown."""
    whole = restated(all_of(*(each.formula for each in shown)), *shown)
    return rules.discharge(all_of(*(each.formula for each in given)), whole)


def member(of_matrices: bool, index: Term = INDEX) -> Term:
    """A random sequence, which the laws of ranges are about."""
    return _named("F", of_matrices, OUTCOME, index)


def each_one(formula: Term) -> Fact:
    return memoised.assume(for_each(INDEX, M, N, formula))


def by_range(
    op: str, wanted: Term, first: Callable[[Term, Fact], Fact], step: Callable[[Fact], Fact]
) -> Fact:
    """`wanted` at `K` = `N`, by induction along a range from `M`. An extreme assumes `M` ≤ `N`.

    `first` shows it at a last index, from a fact that the range is empty or has just begun.
    `step` shows it at `NEXT` from itself, and may use `at_next` and `one_longer`.
    """
    start = M if op in EXTREMES else BEFORE
    claim = Term("forall", K, Term("implies", ge(K, start), implies(le(K, N), wanted)))
    base, successor = induction_cases(claim)
    begun = memoised.assume(le(M, N)) if op in EXTREMES else restated(lt(start, M))
    initial = memoised.discharge(begun.formula, first(start, begun))
    stepped = step(memoised.assume(wanted))
    for formula in wanted, le(NEXT, N), le(M, NEXT), ge(K, M):
        stepped = (
            memoised.discharge(formula, stepped) if formula in stepped.assumptions else stepped
        )
    stepped = rules.generalise(K, restated(successor.args[1], stepped))
    shown = rules.specialise(rules.induction(claim, restated(base, initial), stepped), N)
    if op not in EXTREMES:
        begun = memoised.discharge(lt(N, M), first(N, memoised.assume(lt(N, M))))
    return restated(substitute(wanted, {K: N}), shown, begun)


def at_next(fact: Fact) -> Fact:
    """What holds of `each_one`, at the index that the step of `by_range` adds."""
    inside = map(memoised.assume, (le(M, NEXT), le(NEXT, N)))
    return granted(rules.specialise(fact, NEXT), *inside)


def one_longer(op: str, body: Term) -> Fact:
    """In that step: the value up to `NEXT`, from the value up to `K`."""
    return granted(one_more(op, body), memoised.assume(ge(K, M) if op in EXTREMES else le(M, NEXT)))


@cache
def mean_of_sum(of_matrices: bool) -> Fact:
    """A sum of integrable terms is integrable, and both kinds of mean go inside it."""
    op, body, steps = "matrix_sum" if of_matrices else "sum", member(of_matrices), (None, t)
    given = each_one(integrable(body))

    def shown(last: Term, simpler: list[Fact], same: Fact, ends: list[Fact], *more: Fact) -> Fact:
        whole, (exists, *means) = over(op, body, last), simpler
        back = surely(eq(body_of(exists.formula.args[0]), whole), same)
        facts = [passed_on(exists, whole, back)]
        for step, *own in zip(steps, means, ends, *[more] * bool(more), strict=True):
            moved = alike(average(whole, step), body_of(exists.formula.args[0]), same)
            total = over(op, average(body, step), last)
            facts.append(surely(eq(average(whole, step), total), moved, *own))
        return restated(all_of(*(each.formula for each in facts)), *facts)

    def first(last: Term, none: Fact) -> Fact:
        zero = constant(nothing(body))
        zero.append(own_mean(zero[0], rules.composed(known(nothing(body), t))))
        same, *ends = (
            granted(empty(op, each, last), none) for each in (body, mean(body), average(body, t))
        )
        return shown(last, zero, same, ends)

    def step(before: Fact) -> Fact:
        exists, *means = parts(before)
        both = combined([(ONE, exists), (ONE, at_next(given))], t)
        ends = [one_longer(op, average(body, each)) for each in steps]
        return shown(NEXT, both, one_longer(op, body), ends, *means)

    whole = over(op, body, K)
    means = [eq(average(whole, each), over(op, average(body, each), K)) for each in steps]
    wanted = all_of(integrable(whole), means[0], Term("almost_surely", OUTCOME, means[1]))
    return law_of([by_range(op, wanted, first, step)], given)


def pulled_out(product: Term, place: int, step: Term | None, *facts: Fact) -> Fact:
    """The factor at a `place` in a product of two comes out of its mean.

    The facts say that the other is integrable. For E_t they also say that the product is, and that
    the factor is known. For the plain mean it is not random, and the result says that the product
    is integrable too.
    """
    kind = {"scale": ("scale", "scaled"), "matrix_mul": ("left", "right")}.get(product.op)
    name = kind[place] if kind else "dot" if product.op == "dot" else "number"
    pattern, factor = probability.PRODUCTS[name]
    given = product.args[::-1] if place and not kind else product.args
    heads = (fixed(x) if x == factor and step is None else x for x in pattern.args)
    values = dict(zip(heads, given, strict=True))
    if step is None:
        return use(f"mean-factor-{name}", values, *facts)
    return use(f"conditional-factor-{name}", {**values, t: step}, *facts)


@cache
def mean_of_transpose() -> Fact:
    """E(Uᵀ) = E(U)ᵀ, since their difference is orthogonal to itself."""
    turned = Term("transpose", U)
    given = [memoised.assume(integrable(each)) for each in (U, turned)]
    gap = minus(mean(turned), Term("transpose", mean(U)))
    products = Term("dot", Term("transpose", gap), U), Term("dot", gap, turned)
    facts = (pulled_out(x, 0, None, exists) for x, exists in zip(products, given, strict=True))
    same = vanishes(gap, restated(le(square(gap)), *facts))
    return law_of([restated(eq(mean(turned), Term("transpose", mean(U))), same)], *given)
