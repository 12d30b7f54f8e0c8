"""Users' ledgers hold readings, so a formula that the release read right keeps its terms.

The record has each claim of the release's tests and benchmarks, with a checksum of its terms.
"""

import json
import lzma
from hashlib import sha256
from pathlib import Path

from certiform.verify.language.claims import Claim
from certiform.verify.language.elaborate.names import Context

RECORD = Path(__file__).with_name("samples") / "readings.jsonl.xz"


def checksum(statement):
    hypotheses, equations = (
        sorted(map(repr, statement.hypotheses)),
        [*map(repr, statement.equations)],
    )
    return sha256(
        json.dumps([repr(statement.conclusion), hypotheses, equations]).encode()
    ).hexdigest()[:12]


def test_the_releases_readings_are_kept():
    rows = [*map(json.loads, lzma.decompress(RECORD.read_bytes()).splitlines())]
    assert len(rows) > 1000
    for keys, is_implicit, recorded in rows:
        statement = Claim(**keys, _context=Context(is_implicit)).statement
        # A noise is now a random vector, and its ledger entries are migrated instead.
        if any(term.sort == "outcome" for term in statement.terms):
            continue
        assert checksum(statement) == recorded, keys
