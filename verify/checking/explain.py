"""Finds the claims to explain, in the catalogue or in a user's file."""

from collections.abc import Sequence
from pathlib import Path

from certiform.verify.checking.checker import claims_in
from certiform.verify.errors import InputError
from certiform.verify.language.claims import Claim
from certiform.verify.language.files.paper import is_paper
from certiform.verify.language.spelling import suggestion


def named(words: Sequence[str], file: Path | None) -> list[Claim]:
    """The claim of an id, a file, or both in either order. A file alone means all its claims.

    The id of a display means each of its links.
    """
    ids = list(words)
    if file is None and (ids[1:] or _is_claims_file(ids[0])):
        file = Path(ids.pop(1 if ids[1:] and _is_claims_file(ids[1]) else 0))
    if ids[1:]:
        raise InputError("explain takes one id, and at most one claims file.")
    if file is None:
        from certiform.verify.checking.catalogue import find

        return [*map(find, ids)]
    claims = {claim.id: claim for claim in claims_in(file)}
    if ids and ids[0] not in claims and is_paper(file):
        ids = [each for each in claims if each.rpartition(".")[0] == ids[0]] or ids
    for unknown in set(ids) - claims.keys():
        guess = suggestion(unknown, claims)
        raise InputError(f"No claim in the file has the id {unknown[:80]!r}.{guess}")
    return [claims[claim_id] for claim_id in ids or claims]


def _is_claims_file(word: str) -> bool:
    return word.lower().endswith(".toml") or is_paper(word)
