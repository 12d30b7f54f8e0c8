"""The few words in which every law is derived, and the variables that laws are stated in.

A law is a cached function whose fact assumes nothing:

    @cache
    def log_of_exp() -> Fact:
        return prove(eq(log(exp(X)), X), by=[of("exp-of-log", exp(X)), ...])
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from certiform.verify.kernel import classes, rules
from certiform.verify.kernel.building import (
    ONE,
    add,
    all_of,
    conjuncts,
    ge,
    implies,
    le,
    mul,
    variable,
)
from certiform.verify.kernel.obligations import induction_cases
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import restated

A, B, C, X, Y = map(variable, "abcxy")
INDEX, J, K, M, N, R = (variable(name, "integer") for name in "ijkmnr")
NEXT = add(K, ONE)


def prove(
    conclusion: Term, *given: Term, by: Iterable[Fact] = (), rewriting: Sequence[Fact] = ()
) -> Fact:
    """The `given` imply the conclusion, by the solver. The premises may assume the `given`."""
    fact = rules.arithmetic(
        conclusion, [*by, *map(memoised.assume, conjuncts(all_of(*given)))], rewriting
    )
    return rules.discharge(all_of(*given), fact) if given else fact


@cache
def algebraic(conclusion: Term, *given: Term) -> Fact:
    """A small law that the solver proves by itself."""
    return rules.arithmetic(implies(all_of(*given), conclusion))


def at(law: Fact | str, values: Mapping[Term, Term], *conditions: Fact) -> Fact:
    """An instance of a law or of a textbook fact, at the sizes that the values have.

    With facts that give its conditions, it is the conclusion.
    """
    pairs = (
        zip(head.sizes, body.shape or body.sizes, strict=False) for head, body in values.items()
    )
    sizes = {size: value for each in pairs for size, value in each if size.op == "variable"}
    named = {substitute(head, sizes) if head.sizes else head: v for head, v in values.items()}
    fact = memoised.instance(memoised.textbook(law) if isinstance(law, str) else law, sizes | named)
    return (
        memoised.detach(fact, restated(fact.formula.args[0], *conditions)) if conditions else fact
    )


def of_a_map(law: Fact | str, values: Mapping[Term, Term], *conditions: Fact) -> Fact:
    """The same, for a fact of `classes` or a `widened` law, at a map of vectors or of matrices."""
    rows, columns = values[classes.F].point_shape
    if not isinstance(law, str) or columns != ONE:
        values = {classes.widened(head): value for head, value in values.items()}
        values |= {classes.n: rows, classes.r: columns}
    if isinstance(law, str):
        law = law.replace("_", "-") + classes.OF_MATRICES * (columns != ONE)
    return at(law, values, *conditions)


def of(law: Fact | str, x: Term, y: Term = Y) -> Fact:
    """The same, for a law about `X` and `Y`."""
    return at(law, {X: x, Y: y})


def parts(fact: Fact) -> list[Fact]:
    return [restated(part, fact) for part in conjuncts(fact.formula)]


def inductive(
    wanted: Term,
    start: Term,
    *given: Term,
    by: Iterable[Fact] = (),
    rewriting: Sequence[Fact] = (),
    last: Term = N,
) -> Fact:
    """The `given` imply `wanted` at `K` = `last`, by induction on `K` from the start.

    The step rewrites with equations that may assume `K` >= start, or `wanted` itself.
    """
    known = list(by)
    for fact in map(memoised.assume, given):
        places = (start, K, NEXT) if fact.formula.op == "forall" else ()
        known += [rules.specialise(fact, place) for place in places] or [fact]
    claim = Term("forall", K, Term("implies", ge(K, start), implies(le(K, last), wanted)))
    base, step = induction_cases(claim)
    before = ge(K, start), le(NEXT, last), wanted
    stepped = prove(substitute(wanted, {K: NEXT}), *before, by=known, rewriting=rewriting)
    stepped = rules.generalise(K, restated(step.args[1], stepped))
    shown = rules.specialise(rules.induction(claim, prove(base, by=known), stepped), last)
    return prove(substitute(wanted, {K: last}), *given, by=[shown, *known])


def scaled(op: str) -> Fact:
    """`A` op `B` gives `A`·`C` op `B`·`C`: for le, where `C` is not negative."""
    sign = [] if op == "eq" else [ge(C)]
    return algebraic(Term(op, mul(A, C), mul(B, C)), Term(op, A, B), *sign)
