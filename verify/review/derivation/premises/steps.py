"""Which steps of a method a term is about."""

from fractions import Fraction
from functools import lru_cache

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.normal import expanded
from certiform.verify.kernel.terms import Term
from certiform.verify.review.derivation.premises.matching import Values, own_keys, parts


@lru_cache(maxsize=20_000)
def steps_of(term: Term) -> frozenset[tuple[Term, Fraction]]:
    """The last index of each member of a sequence: its part that varies, and the constant rest."""
    members = (x for x in parts(term) if x.op in ("matrix", "function") and x.indices)
    steps = (expanded(x.indices[-1]) for x in members if x.indices[-1].sort == "integer")
    return frozenset(
        (poly.to_term({m: c for m, c in step.items() if m}), step.get((), Fraction(0)))
        for step in steps
    )


def earlier_members(left: Term, right: Term) -> frozenset[Term]:
    """The members of sequences on the right that come before the left side."""
    members = (x for x in parts(right) if x.op in ("matrix", "function"))
    before = (
        x for x in members for s, a in steps_of(x) for t, b in steps_of(left) if s == t and a < b
    )
    return frozenset[Term]().union(*map(own_keys, before))


def looks_back(values: Values) -> bool:
    """Whether a rule for step k + 1 is taken at k - 1, where unfolding would never end."""
    steps = (expanded(value) for x, value in values if x.sort == "integer")
    return any(step.get((), 0) < 0 for step in steps)
