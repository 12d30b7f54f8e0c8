"""Wall time beside another certiform, such as the release, from one interleaved run.

Usage: python benchmarks/speed.py PATH_OF_ITS_EXECUTABLE [--repeats N] [--only WORD]
Run it on 2 idle cores. It exits 1 if a ratio is over its target.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

OURS = Path(sys.executable).with_name("certiform")
BENCHMARK = Path(__file__).parent / "claims" / "benchmark.toml"
CLAIMS = 60
FILE = "paper.claims.toml"
ROWS = [
    # Its name, the command, whether it is a second run and held against our first, and the target.
    ("prove of an easy claim", ["prove", "x^2 + 1 >= x"], False, 1.0),
    (f"check of {CLAIMS} claims", ["check", FILE], False, 1.0),
    ("certify", ["certify"], False, 0.7),
    ("certify again", ["certify"], True, 0.35),
    ("report again", ["report", "--out", "report"], True, 0.3),
]


def seconds(executable, arguments, folder, again=False):
    """Both get compiled bytecode, as an installed package has, but outside their own folders."""
    for kept in () if again else ("cache", "report"):
        shutil.rmtree(folder / kept, ignore_errors=True)
    environment = os.environ | {
        "CERTIFORM_CACHE": str(folder / "cache"),
        "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),
        "PYTHONDONTWRITEBYTECODE": "",
    }
    started = time.perf_counter()
    done = subprocess.run(
        [executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{executable} {' '.join(arguments)} failed:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - started


def is_on_target(row, other, folder, repeats):
    """The first pair of runs is not counted: it compiles the bytecode."""
    name, arguments, again, target = row
    if arguments == ["certify"]:  # Both get the claims that the other has.
        listed = subprocess.run([other, "certify", "--json", "--no-cache"], capture_output=True)
        arguments = ["certify", *(each["id"] for each in json.loads(listed.stdout)["claims"])]
    _, *pairs = (
        (
            seconds(OURS if again else other, arguments, folder),
            seconds(OURS, arguments, folder, again),
        )
        for _ in range(repeats + 1)
    )
    first, ours = map(statistics.median, zip(*pairs, strict=True))
    ratio = ours / first
    missed = "" if ratio <= target else "  MISSED"
    times = f"{ours:6.2f} s / {first:6.2f} s"
    print(f"{name:<30} {times} = {ratio:.2f}, target {target}{missed}", flush=True)
    return not missed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=lambda path: Path(path).absolute())
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", default="", help="Only the rows whose names have this word.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        tables = re.split(r"(?m)^(?=\[\[claim\]\])", BENCHMARK.read_text("utf-8"))
        Path(temporary, FILE).write_text("".join(tables[: CLAIMS + 1]), "utf-8")
        rows = [row for row in ROWS if options.only in row[0]]
        met = [is_on_target(row, options.other, Path(temporary), options.repeats) for row in rows]
    sys.exit(0 if all(met) else 1)
