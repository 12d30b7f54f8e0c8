"""Measures `certiform review`: what it reads and derives, its false alarms, and the slips it finds.

    python benchmarks/review.py                          # the drafts in benchmarks/drafts
    python benchmarks/review.py FOLDER/documents.json    # real papers, each in a folder beside it

Each slip is put into a copy of its paper, alone. The exit code is 1 if one of them follows.
"""

import argparse
import json
import os
import shutil
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from certiform.verify.checking.provers import LINK_SECONDS, Settings
from certiform.verify.checking.reviewing.run import review
from certiform.verify.review.findings import Finding, Review

DRAFTS = Path(__file__).parent / "drafts"


class Document(NamedTuple):
    main: Path
    slips: list[dict[str, Any]]
    claims: list[int] | None = None
    """The lines of a draft that are claimed. In a real paper all links count."""

    @property
    def name(self) -> str:
        return self.main.parent.name if self.claims is None else self.main.stem


def documents(path: Path) -> Iterator[Document]:
    if path.is_dir():
        for each in sorted(path.glob("*.json")):
            labels = json.loads(each.read_text("utf-8"))
            yield Document(each.with_suffix(".tex"), labels["slips"], labels["claims"])
    else:
        for each in json.loads(path.read_text("utf-8")):
            yield Document(path.parent / each["name"] / each["main"], each["slips"])


def with_slip(document: Document, slip: dict[str, Any], folder: Path) -> Path:
    """The main file of a copy."""
    shutil.copytree(document.main.parent, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    path = folder / slip.get("file", document.main.name)
    lines = path.read_bytes().split(b"\n")
    old, new, at = slip["old"].encode(), slip["new"].encode(), slip["line"] - 1
    assert old in lines[at], slip
    lines[at] = lines[at].replace(old, new, 1)
    path.write_bytes(b"\n".join(lines))
    return folder / document.main.name


def on_line(found: Review, slip: dict[str, Any]) -> list[Finding]:
    place = slip.get("file", found.main.name), slip["line"]
    return [x for x in found.findings if (found.file(x.entry), x.entry.at.line) == place]


def measured(document: Document, settings: Settings, with_slips: bool) -> Counter[str]:
    start = time.perf_counter()
    found = review(document.main, settings)
    seconds, claims = time.perf_counter() - start, document.claims
    counted = [x for x in found.findings if claims is None or x.entry.at.line in claims]
    counts = Counter[str](each.status for each in counted)
    print(f"{document.name}: {len(counted)} links in {seconds:.0f} s, {dict(counts)}")
    print("".join(f"  {line}\n" for line in [*found.lines()][:-1]), end="", flush=True)
    counts["links"] = len(counted)
    for slip in document.slips if with_slips else ():
        with TemporaryDirectory() as folder:
            slipped = review(with_slip(document, slip, Path(folder)), settings)
        statuses = {each.status for each in on_line(slipped, slip)}
        more = len(slipped.suspects) - len(found.suspects)
        counts["slips"] += 1
        counts["slips that are suspect"] += "suspect" in statuses
        counts["slips that follow"] += statuses == {"follows"}
        print(f"  slip on line {slip['line']}: {sorted(statuses)}, {more:+} suspects", flush=True)
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("path", nargs="?", type=Path, default=DRAFTS)
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--no-slips", action="store_true")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    total = Counter[str]()
    with TemporaryDirectory() as cache:
        os.environ["CERTIFORM_CACHE"] = cache
        for each in documents(options.path):
            if not options.only or each.name in options.only:
                total += measured(each, Settings(LINK_SECONDS, options.jobs), not options.no_slips)
    total["read"] = total["links"] - total["unread"]
    for name in ("read", "follows", "suspect", "slips that are suspect", "slips that follow"):
        whole = total["slips" if name.startswith("slips") else "links"]
        print(f"{name}: {total[name]} of {whole} ({total[name] / max(whole, 1):.1%})")
    return 1 if total["slips that follow"] else 0


if __name__ == "__main__":
    sys.exit(main())
