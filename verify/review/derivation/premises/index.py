"""The premises of a scope in pieces, each of which is matched by itself."""

from functools import lru_cache
from typing import NamedTuple

from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import apart
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import restated
from certiform.verify.review.derivation.closing.points import is_numerical
from certiform.verify.review.derivation.laws.functions import signs_of
from certiform.verify.review.derivation.premises import matching
from certiform.verify.review.derivation.premises.matching import keys

_OF_CHANCE = ("known", "independent", "integrable", "gaussian")


class Index(NamedTuple):
    premises: list[Fact]
    plain: list[Fact]
    """Those that are about variables alone."""
    shown: dict[tuple[Term, int], Fact | None]
    """The conditions that have been asked, each with how deep inside others."""


@lru_cache(maxsize=64)
def index_of(stated: tuple[Fact, ...]) -> Index:
    every = (piece for fact in stated for piece in pieces(fact))
    premises = [p for p in every if matching.pattern_of(p.formula).body.op not in _OF_CHANCE]
    plain = [p for p in premises if not keys(p.formula) and is_numerical(normal(p.formula))]
    return Index(premises, plain, {})


@lru_cache(maxsize=20_000)
def pieces(fact: Fact) -> tuple[Fact, ...]:
    if fact.formula.op == "and":
        return tuple(p for part in fact.formula.args for p in pieces(restated(part, fact)))
    if fact.formula.op == "implies" and _has_parts(fact.formula):
        condition = fact.formula.args[0]
        inner = pieces(memoised.detach(fact, memoised.assume(condition)))
        return tuple(memoised.discharge(condition, piece) for piece in inner)
    if _has_parts(fact.formula):
        x = apart(
            fact.formula, frozenset[Symbol]().union(*(a.free for a in fact.assumptions))
        ).args[0]
        return tuple(memoised.generalise(x, p) for p in pieces(memoised.specialise(fact, x)))
    return fact, *signs_of(fact)


def _has_parts(formula: Term) -> bool:
    is_wrapped = formula.op in ("forall", "every", "implies")
    return _has_parts(formula.args[1]) if is_wrapped else formula.op == "and"
