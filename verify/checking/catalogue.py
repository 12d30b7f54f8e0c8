"""The claims of the two papers: finding them, and what only they have."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import cache

from certiform.theory import catalogue
from certiform.theory.abbreviations import ABBREVIATIONS
from certiform.theory.direction import random_data
from certiform.verify.checking.tasks import Answer
from certiform.verify.errors import InputError
from certiform.verify.kernel.statement import Statement
from certiform.verify.language.claims import Claim
from certiform.verify.language.printing.abbreviations import Abbreviation
from certiform.verify.language.sympy.exact import from_sympy


class UnknownIdError(InputError, KeyError):
    """It is a KeyError too, as a mapping's must be."""

    __str__ = InputError.__str__


class Catalogue(Mapping[str, Claim]):
    """The claims of the two papers by id, in reading order.

    >>> from certiform import catalogue, prove
    >>> prove(catalogue["direction.toy.gd"])
    proved    direction.toy.gd  GD contracts by 1 − ηκ and 1 − η a step
    >>> [name for name in catalogue if name.startswith("specgd.eq17")]
    ['specgd.eq17.printed', 'specgd.eq17']

    An unknown id raises `InputError`, which names the nearest ones.
    """

    def __getitem__(self, claim_id: str) -> Claim:
        return find(claim_id)

    def __iter__(self) -> Iterator[str]:
        return (claim.id for claim in catalogue.CLAIMS)

    def __len__(self) -> int:
        return len(catalogue.CLAIMS)

    def __repr__(self) -> str:
        width = max(map(len, self))
        return "\n".join(f"{claim.id:<{width}}  {claim.title}" for claim in catalogue.CLAIMS)


CATALOGUE = Catalogue()


def select(prefixes: Sequence[str] = ()) -> list[Claim]:
    """The claims whose ids start with one of the prefixes, or all of them."""
    for prefix in prefixes:
        if not any(claim.id.startswith(prefix) for claim in catalogue.CLAIMS):
            raise _unknown(prefix, "No claim's id starts with")
    return [claim for claim in catalogue.CLAIMS if claim.id.startswith(tuple(prefixes) or "")]


def find(claim_id: str) -> Claim:
    for claim in catalogue.CLAIMS:
        if claim.id == claim_id:
            return claim
    raise _unknown(str(claim_id), "No claim has the id")


@cache
def abbreviations() -> tuple[Abbreviation, ...]:
    return tuple((from_sympy(name), from_sympy(formula)) for name, formula in ABBREVIATIONS)


def evidence(statement: Statement) -> Answer | None:
    """The trials of a theorem on random data, or None for any other statement."""
    claim = next((each for each in random_data.CLAIMS if each.statement == statement), None)
    if claim is None:
        return None
    from certiform.verify.agreement import trials

    passed, found = trials.check(claim)
    return Answer(evidence=found) if passed else Answer(detail=found)


def _unknown(name: str, problem: str) -> UnknownIdError:
    ids = [claim.id for claim in catalogue.CLAIMS]
    close = sorted((each for each in ids if name in each), key=len)[:3]
    close = close or get_close_matches(name[:80], ids)
    remedy = f"Did you mean {' or '.join(close)}?" if close else "`certiform certify` lists them."
    return UnknownIdError(f"{problem} {name[:80]!r}. {remedy}")
