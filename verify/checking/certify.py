"""Verdicts for the catalogue."""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import cache

from certiform.theory.abbreviations import ABBREVIATIONS
from certiform.theory.catalogue import CLAIMS
from certiform.theory.claim import Claim
from certiform.theory.direction import random_data
from certiform.verify.agreement import trials
from certiform.verify.checking.results import Result
from certiform.verify.errors import InputError
from certiform.verify.prover.certifier import Certifier

CERTIFIER = Certifier(abbreviations=ABBREVIATIONS)
"""Shared, so that one process proves each claim once."""
_tried = cache(trials.check)


def select(prefixes: Sequence[str] = ()) -> list[Claim]:
    """The claims whose ids start with one of the prefixes, or all of them."""
    for prefix in prefixes:
        if not any(claim.id.startswith(prefix) for claim in CLAIMS):
            raise _unknown(prefix, "No claim's id starts with")
    return [claim for claim in CLAIMS if claim.id.startswith(tuple(prefixes) or "")]


def find(claim_id: str) -> Claim:
    for claim in CLAIMS:
        if claim.id == claim_id:
            return claim
    raise _unknown(claim_id, "No claim has the id")


def certify(claim: Claim) -> Result:
    return _tried(claim) if claim in random_data.CLAIMS else CERTIFIER.result(claim)


def _unknown(name: str, problem: str) -> InputError:
    ids = [claim.id for claim in CLAIMS]
    close = [each for each in ids if name in each][:3] or get_close_matches(name[:80], ids)
    remedy = f"Did you mean {' or '.join(close)}?" if close else "`certiform certify` lists them."
    return InputError(f"{problem} {name[:80]!r}. {remedy}")
