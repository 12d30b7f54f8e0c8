"""Time and peak memory of `certify`, `--help` and the tests, as shares of their targets.

Usage: python benchmarks/certify.py [--tests]   (on Linux or macOS)
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

CERTIFORM = [sys.executable, "-m", "certiform"]
TARGET_MEGABYTES = 500


def run(command):
    """Wall seconds, CPU seconds and the peak megabytes of its largest process."""
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=Path(__file__).parents[1]) as job:
        _, status, usage = os.wait4(job.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes


def report(label, command, target, repeats):
    runs = [run(command) for _ in range(repeats)]
    wall, cpu, megabytes = map(statistics.median, zip(*runs, strict=True))
    print(
        f"{label:<8} {wall:6.2f} s wall, {wall / target:.2f} of {target} s; {cpu:6.2f} s CPU; "
        f"{megabytes:4.0f} MB, {megabytes / TARGET_MEGABYTES:.2f} of {TARGET_MEGABYTES} MB",
        flush=True,
    )


if __name__ == "__main__":
    report("--help", [*CERTIFORM, "--help"], 0.3, repeats=9)
    report("certify", [*CERTIFORM, "certify", "--no-cache"], 20, repeats=3)
    if "--tests" in sys.argv:
        report("pytest", [sys.executable, "-m", "pytest", "-q"], 300, repeats=1)
