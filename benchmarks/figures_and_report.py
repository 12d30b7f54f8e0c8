"""Time of `certiform figures` and `certiform report`, start-up and proofs included.

Targets: all figures in 30 s, the report in 60 s.
Usage: python benchmarks/figures_and_report.py [--gallery]   (on Linux or macOS)
With --gallery, it redraws figures/gallery instead.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET_SECONDS = {"figures": 30, "report": 60}
GALLERY = Path(__file__).parents[1] / "figures" / "gallery"


def share_of_target(command):
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        arguments = [sys.executable, "-m", "certiform", command, "--out", folder]
        arguments += ["--no-cache"] if command == "report" else []
        with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        written = sum(path.stat().st_size for path in Path(folder).rglob("*.*"))
    if status:
        sys.exit(f"certiform {command} failed")
    seconds, target = usage.ru_utime + usage.ru_stime, TARGET_SECONDS[command]
    print(
        f"{command:<8} {seconds:5.1f} s CPU  {wall:5.1f} s wall  {written / 2**20:3.1f} MB  "
        f"{seconds / target:.2f} of the {target} s target",
        flush=True,
    )
    return seconds / target


def redraw_gallery():
    from certiform.figures.catalogue import CHECKS
    from certiform.figures.style import small_png

    for check in CHECKS:
        (GALLERY / f"{check.name}.png").write_bytes(small_png(check.draw()))


if __name__ == "__main__":
    if sys.argv[1:] == ["--gallery"]:
        redraw_gallery()
    else:
        sys.exit(max(map(share_of_target, TARGET_SECONDS)) > 1)
