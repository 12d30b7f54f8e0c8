"""Guesses at which values a "for all" speaks of some terms. Any guess is sound."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.building import ZERO, number, sub
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.operators import BINDERS, NAMED, OPAQUE, SMOOTH
from certiform.verify.kernel.outcomes import OUTCOME
from certiform.verify.kernel.substitution import named_like, substitute
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.prover.numbers import words
from certiform.verify.prover.numbers.atoms import atoms, has_op

MAX_GUESSES = 40
"""For one premise. Two arbitrary points among six give 36."""
_QUANTIFIERS = ("forall", "every")
_FOLDED = tuple(op for op in BINDERS if op not in (*_QUANTIFIERS, "random", "almost_surely"))
KEYS = frozenset(
    (*NAMED, *OPAQUE, *_FOLDED, "value", "grad", "prox", "proj", "image", "mean", "conditional")
)
"""The operators of the terms that a formula is about."""
_SHAPES = frozenset(("norm2", "dot", "norm_in", "abs", "pow", "inside", "min", "max", *SMOOTH))
"""These are matched only for a variable that stands in no key."""
_ANY = "?"
"""The name of a variable that is bound inside a term. No value may have it."""

ANY_POINT = "point"
"""The head of a vector that is a trigger by itself, as z is in "for all z in C: <g, z> >= 0"."""

Values = tuple[tuple[Term, Term], ...]
Targets = Mapping[object, Sequence[Term]]
"""Terms, by their `head`."""


class Pattern(NamedTuple):
    variables: dict[Term, Term]
    """A new name for each of the leading variables, and the premise's own."""
    body: Term
    triggers: tuple[Term, ...]


def head(term: Term) -> object:
    if term.op == "matrix" and term.value.startswith(_ANY):
        return ANY_POINT
    of_a_map = term.args[0].value if term.args and term.args[0].op == "map" else None
    return term.op, term.value, of_a_map


@lru_cache(maxsize=50_000)
def parts(term: Term) -> tuple[Term, ...]:
    """The subterms as they are written, with one name for all that is bound."""
    inner = term.args
    if term.op in BINDERS:
        x, *bounds, body = term.args
        common = OUTCOME if x.sort == "outcome" else named_like(x, _ANY)
        inner = *bounds, substitute(body, {x: common})
    return tuple(dict.fromkeys([term, *(part for arg in inner for part in parts(arg))]))


def is_ground(term: Term) -> bool:
    return all(name != _ANY for name, _ in term.free)


@lru_cache(maxsize=50_000)
def keys(term: Term) -> frozenset[Term]:
    """What a term is about, in normal form."""
    own = (part for part in parts(term) if part.op in KEYS and is_ground(part))
    return frozenset[Term]().union(*map(own_keys, own))


@lru_cache(maxsize=50_000)
def own_keys(term: Term) -> frozenset[Term]:
    if term.op == "sum":
        return frozenset(atom for atom in atoms(term) if atom.op == "sum")
    return frozenset([normal(term)])


@lru_cache(maxsize=5_000)
def pattern_of(formula: Term) -> Pattern:
    variables: dict[Term, Term] = {}
    body = formula
    while body.op in (*_QUANTIFIERS, "implies"):
        if body.op == "implies":
            body = body.args[1]
        else:
            variables[x := named_like(body.args[0], f"{_ANY}{len(variables)}")] = body.args[0]
            body = substitute(body.args[1], {body.args[0]: x})
    open_ = [p for p in parts(body) if p not in variables and any(_has(p, x) for x in variables)]
    triggers = [part for part in open_ if part.op in KEYS]
    lone = [x for x in variables if not any(_has(trigger, x) for trigger in triggers)]
    triggers += [p for p in open_ if p.op in _SHAPES and any(_has(p, x) for x in lone)]
    if len(lone) == 1 or has_op(formula, "inside"):
        triggers += [x for x in lone if x.shape and _has(body, x)]
    return Pattern(variables, body, tuple(triggers))


def guesses(pattern: Pattern, targets: Targets, names: frozenset[object]) -> Iterator[Values]:
    """A variable that no trigger fixes stands for itself, if it is among the `names` in sight."""
    found: dict[Values, None] = {(): None}
    waiting: list[Values] = [()]
    while waiting and len(found) < 3 * MAX_GUESSES:
        values = waiting.pop(0)
        for trigger in pattern.triggers:
            for target in targets.get(head(trigger), ()):
                more = _matched(trigger, target, values)
                if more and more not in found:
                    found[more] = None
                    waiting += [more] * (len(more) < len(pattern.variables))
    own = {x: name for x, name in pattern.variables.items() if name.symbol in names}
    unused = {x: _zero(x) for x in pattern.variables if not _has(pattern.body, x)}
    whole = (unused | own | dict(values) for values in found)
    ordered = (
        tuple((x, v[x]) for x in pattern.variables)
        for v in whole
        if len(v) == len(pattern.variables)
    )
    yield from list(dict.fromkeys(ordered))[:MAX_GUESSES]


@lru_cache(maxsize=50_000)
def body_at(body: Term, values: Values) -> Term:
    return substitute(body, dict(values))


@lru_cache(maxsize=200_000)
def _matched(pattern: Term, target: Term, values: Values) -> Values | None:
    """More values, which make the pattern the target."""
    try:
        pattern = body_at(pattern, values)
    except MalformedError:
        return None
    unbound = [
        symbol for symbol in pattern.free if symbol[0].startswith(_ANY) and symbol[0] != _ANY
    ]
    if pattern.shape != target.shape:
        return None
    if not unbound:
        return values if normal(pattern) == normal(target) else None
    if len(unbound) == 1 and (solved := _solved(pattern, target, unbound[0])):
        x, value = solved
        fits = is_ground(value) and (x.sort != "integer" or value.sort == "integer")
        return tuple(sorted([*values, solved])) if fits else None
    if (pattern.op, pattern.value, len(pattern.args)) != (
        target.op,
        target.value,
        len(target.args),
    ):
        return None
    pairs = list(zip(pattern.args, target.args, strict=True))
    if pattern.op in BINDERS:
        pairs = pairs[1:-1]  # The parts of its body are triggers themselves.
    for one, other in pairs:
        if (more := _matched(one, other, values)) is None:
            return None
        values = more
    return values


def _solved(pattern: Term, target: Term, symbol: object) -> tuple[Term, Term] | None:
    """The variable and its value, if the pattern is a multiple of it plus something else."""
    if pattern.symbol == symbol:
        return pattern, normal(target) if target.sort == "integer" else target
    if pattern.op not in ("add", "mul", "matrix_add", "scale"):
        return None
    x = next(part for part in pattern.subterms() if part.symbol == symbol)
    if x.shape != pattern.shape:
        return None if x.shape else _coefficient(pattern, target, x)
    if x.shape:
        slope = poly.as_constant(words.combination(pattern).get((x,), {}))
    else:
        slope = expanded(pattern).get(((x, 1),))
    if not slope:
        return None
    less, times = (words.matrix_sub, "scale") if x.shape else (sub, "mul")
    if symbol in (rest := normal(less(pattern, Term(times, number(slope), x)))).free:
        return None
    return x, normal(Term(times, number(1 / slope), less(target, rest)))


def _coefficient(pattern: Term, target: Term, x: Term) -> tuple[Term, Term] | None:
    """The same for a number that multiplies a vector, as a step size does."""
    wanted = words.combination(target)
    for word, factor in words.combination(pattern).items():
        if list(factor) == [((x, 1),)] and word in wanted:
            return x, poly.to_term(poly.scaled(wanted[word], 1 / factor[((x, 1),)]))
    return None


def _zero(x: Term) -> Term:
    return words.zeros(x) if x.shape else ZERO


def _has(term: Term, x: Term) -> bool:
    return x.symbol in term.free
