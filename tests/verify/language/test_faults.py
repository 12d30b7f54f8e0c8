"""Inputs that an earlier reader misread, skipped or stopped at. Their labels are model-made."""

import json
from pathlib import Path

import pytest

from certiform.verify.checking.api import prove
from certiform.verify.errors import InputError
from certiform.verify.language.files import claims_file, paper

FAULTS = Path(__file__).parents[2] / "faults" / "readings.jsonl"
ROWS = [*map(json.loads, FAULTS.read_text(encoding="utf-8").splitlines())]


def verdicts(path):
    try:
        claims = (paper if paper.is_paper(path) else claims_file).read(path)
    except InputError:
        return ["unread"]
    return ["unread" if x.origin.problem else prove(x, cache=False).verdict for x in claims]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["id"])
def test_what_must_never_happen(row, tmp_path):
    for name, content in row["files"].items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content, encoding="utf-8")
    found = verdicts(tmp_path / next(iter(row["files"])))
    assert {*found} != {"proved"} if row["never"] == "proved" else row["never"] not in found
