"""What the kernel takes on trust about means: textbook facts, and the formulas of its rules.

All of it is in Kallenberg, “Foundations of modern probability”, in the chapters on integration, on
independence and on conditioning. Sizes are finite, so a matrix's mean is that of each entry.

Means are linear and positive, and so are conditional means, which obey the tower rule and let known
factors out. What lies between integrable terms is integrable, and Tonelli's theorem holds for a
known factor. Four rules say that what follows at one outcome from countably many almost sure facts
is almost sure; that almost surely equal variables are alike; that being known or independent passes
to a function of the parts; and that a mean over an independent variable may hold the rest fixed.
They are tested on finite spaces, in which a very large value on a very rare outcome stands for what
is not integrable.
"""

from collections.abc import Callable, Collection, Mapping
from fractions import Fraction

from certiform.verify.kernel.building import (
    TRUE,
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
    variable,
)
from certiform.verify.kernel.operators import BINDERS, FOLDS
from certiform.verify.kernel.outcomes import (
    OUTCOME,
    almost_surely,
    body_of,
    conditional,
    independent,
    integrable,
    is_random,
    known,
    mean,
)
from certiform.verify.kernel.substitution import apart, substitute
from certiform.verify.kernel.terms import MalformedError, Term

DRAWN = variable("ω'", "outcome")
"""The outcome of an independent variable, while all else is held at `OUTCOME`."""


def at_outcome(formula: Term, at: Term = OUTCOME) -> Term:
    """What a true formula says of almost every outcome: countably many null sets make one."""
    if at.sort != "outcome" or at.free <= formula.free:
        raise MalformedError("an outcome is needed that the formula does not mention")
    args = formula.args
    match formula.op:
        case "almost_surely":
            return body_of(formula, at)
        case "and":
            return all_of(*(at_outcome(arg, at) for arg in args))
        case "or":
            return formula.with_args(*(at_outcome(arg, at) for arg in args))
        case op if op == "implies" or (op == "forall" and args[0].sort == "integer"):
            return formula.with_args(args[0], at_outcome(args[1], at))
    return formula


def congruence(term: Term, other: Term) -> Term:
    """An operator cannot tell two random variables apart that are almost surely equal."""
    if not term.args or not other.args or other != term.with_args(other.args[0], *term.args[1:]):
        raise MalformedError("the terms may differ only in their random variable")
    sources = term.args[0], other.args[0]
    if any(each.op != "random" for each in sources):
        raise MalformedError("an operator on a random variable is needed")
    same = implies(term, other) if term.sort == "boolean" else eq(term, other)
    return Term("implies", almost_surely(eq(*map(body_of, sources))), same)


def composition(claim: Term, parts: Collection[Term]) -> Term:
    """What is built of known parts is known, and a function of an independent variable is so."""
    if claim.op not in ("known", "independent"):
        raise MalformedError("only being known or independent passes from parts to a whole")
    body, given = body_of(claim.args[0]), claim.args[1]
    if claim.op == "known":
        return implies(_known_parts(body, given, parts), claim)
    if len(parts) != 1:
        raise MalformedError("independence passes on from just one variable")
    [part] = parts
    _require_function_of(part, body, OUTCOME)
    return implies(independent(part, given), claim)


def freezing(body: Term, independence: Term, parts: Collection[Term]) -> Term:
    """A mean over an independent variable, at `DRAWN`, may hold the other or the past fixed."""
    if independence.op != "independent" or is_random(independence):
        raise MalformedError("freezing needs a statement of independence")
    drawn, held = independence.args
    _require_function_of(body_of(drawn, DRAWN), body, DRAWN)
    joint, inner = substitute(body, {DRAWN: OUTCOME}), mean(body, DRAWN)
    exists = almost_surely(integrable(body, DRAWN))
    results = [exists, integrable(inner), eq(mean(joint), mean(inner))]
    if held.op == "past":
        [step] = held.args
        given = _known_parts(body, step, parts)
        results.append(almost_surely(eq(conditional(joint, step), inner)))
    else:
        given = _require_function_of(body_of(held), body, OUTCOME)
    if is_random(given):
        raise MalformedError("what is held fixed cannot depend on the independent variable")
    tonelli = implies(all_of(exists, integrable(mean(_size(body), DRAWN))), integrable(joint))
    fubini = implies(integrable(joint), all_of(*results))
    return implies(all_of(independence, given), all_of(tonelli, fubini))


def _known_parts(body: Term, step: Term, parts: Collection[Term]) -> Term:
    return _of_pieces(body, OUTCOME, parts, step, lambda piece: known(piece, step))


def _require_function_of(part: Term, body: Term, at: Term) -> Term:
    def check(piece: Term) -> Term:
        if piece != part:
            raise MalformedError("the term depends on more than the independent variable")
        return TRUE

    return _of_pieces(body, at, [part], TRUE, check)


def _of_pieces(
    body: Term, at: Term, parts: Collection[Term], outer: Term, condition: Callable[[Term], Term]
) -> Term:
    """`condition` of each piece through which a term depends on the outcome.

    A piece is one of the `parts`, or what cannot be taken apart. No index captures one in `outer`.
    """
    taken = outer.free.union(*(part.free for part in parts))

    def walk(term: Term) -> Term:
        if not at.free <= term.free:
            return TRUE
        is_opaque = any(arg == at or arg.sort == "source" for arg in term.args)
        if term in parts or is_opaque or (term.op in BINDERS and term.args[0].sort != "integer"):
            return condition(term)
        if term.op not in BINDERS:
            return all_of(*map(walk, term.args))
        index, *bounds, inner = apart(term, taken).args
        if term.op in FOLDS and not any(at.free <= bound.free for bound in bounds):
            return for_each(index, bounds[0], bounds[1], walk(inner))
        each = walk(inner)
        return all_of(*map(walk, bounds), each if each == TRUE else Term("forall", index, each))

    return walk(body)


def _size(term: Term) -> Term:
    return power(Term("norm2", term), Fraction(1, 2)) if term.shape else Term("abs", term)


a, c = variable("a"), variable("c")
m, n, r, s, t = (variable(name, "integer") for name in "mnrst")
X, Y, Z = (Term("function", OUTCOME, value=name) for name in "XYZ")
U, V = (Term("matrix", m, r, OUTCOME, value=name) for name in "UV")
W, C = Term("matrix", r, n, OUTCOME, value="W"), Term("matrix", m, r, value="C")

PRODUCTS: Mapping[str, tuple[Term, Term]] = {
    "number": (mul(Y, X), Y),
    "dot": (Term("dot", V, U), V),
    "scale": (Term("scale", Y, U), Y),
    "scaled": (Term("scale", X, V), V),
    "left": (Term("matrix_mul", V, W), V),
    "right": (Term("matrix_mul", U, W), W),
}
"""Each kind of product, and its factor that comes out of the mean."""


def fixed(random: Term) -> Term:
    """A name like this one that is not random."""
    if random.shape:
        return Term("matrix", *random.shape, value=random.value)
    return variable(random.value)


def _alike(one: Term, other: Term, constant: Term) -> dict[str, tuple[str, Term]]:
    """The facts that are the same for numbers and for matrices."""

    def combined(left: Term, right: Term) -> Term:
        if left.shape:
            return Term("matrix_add", Term("scale", a, left), right)
        return add(mul(a, left), right)

    both, given = combined(one, other), conditional(one, t)
    linear = all_of(
        integrable(both),
        eq(mean(both), combined(mean(one), mean(other))),
        almost_surely(eq(conditional(both, t), combined(given, conditional(other, t)))),
    )
    tower = all_of(
        known(given, t),
        integrable(given),
        eq(mean(given), mean(one)),
        implies(le(s, t), almost_surely(eq(conditional(given, s), conditional(one, s)))),
    )
    return {
        "mean-constant": (
            "a constant is its own mean",
            all_of(integrable(constant), eq(mean(constant), constant)),
        ),
        "mean-linear": (
            "means are linear",
            implies(all_of(integrable(one), integrable(other)), linear),
        ),
        "known-later": (
            "what is known stays known",
            implies(all_of(known(one, s), le(s, t)), known(one, t)),
        ),
        "conditional-tower": (
            "a conditional mean is known, and has the same earlier means",
            implies(integrable(one), tower),
        ),
        "conditional-known": (
            "what is known is its own conditional mean",
            implies(all_of(integrable(one), known(one, t)), almost_surely(eq(given, one))),
        ),
    }


def _factors(name: str, product: Term, factor: Term) -> dict[str, tuple[str, Term]]:
    [rest] = (arg for arg in product.args if arg != factor)

    def times(one: Term, other: Term) -> Term:
        return product.with_args(*(one if arg == factor else other for arg in product.args))

    scaled = times(fixed(factor), rest)
    outside = all_of(integrable(scaled), eq(mean(scaled), times(fixed(factor), mean(rest))))
    return {
        f"mean-factor-{name}": (
            "a constant factor comes out of a mean",
            implies(integrable(rest), outside),
        ),
        f"conditional-factor-{name}": (
            "a known factor comes out of a conditional mean",
            implies(
                all_of(known(factor, t), integrable(rest), integrable(product)),
                almost_surely(eq(conditional(product, t), times(factor, conditional(rest, t)))),
            ),
        ),
    }


_positive = all_of(integrable(X), almost_surely(ge(X)))

FACTS: Mapping[str, tuple[str, Term]] = {
    **_alike(X, Y, c),
    **{f"{name}-matrix": fact for name, fact in _alike(U, V, C).items()},
    **{name: fact for p in PRODUCTS for name, fact in _factors(p, *PRODUCTS[p]).items()},
    "mean-positive": (
        "what is never negative has no negative mean, and is 0 if its mean is",
        implies(
            _positive,
            all_of(
                ge(mean(X)),
                almost_surely(ge(conditional(X, t))),
                implies(eq(mean(X)), almost_surely(eq(X))),
            ),
        ),
    ),
    "integrable-between": (
        "what lies between integrable terms is integrable",
        implies(
            all_of(integrable(X), integrable(Z), almost_surely(between(X, Y, Z))), integrable(Y)
        ),
    ),
    "integrable-norm": (
        "a matrix is integrable just if its norm is",
        all_of(
            implies(integrable(U), integrable(_size(U))),
            implies(integrable(_size(U)), integrable(U)),
        ),
    ),
    "integrable-factor": (
        "Tonelli's theorem, for a known factor",
        implies(
            all_of(known(Y, t), _positive, integrable(mul(Y, conditional(X, t)))),
            integrable(mul(Y, X)),
        ),
    ),
}
"""By name: each in words, and as a formula."""
