"""Time and peak memory of `certiform simulate` as k grows, start-up included.

Targets: k = 10,250 and 1,000 steps in 5 s; time and memory linear in k.
Usage: python benchmarks/simulate.py   (on Linux or macOS)
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CLASSES = 10_250
STEPS = 1_000
TARGET_SECONDS = 5
# Linear growth gives at most 4, less with a fixed start-up cost; quadratic growth gives up to 16.
MAX_GROWTH = 5
COMMAND = [sys.executable, "-c", "from certiform.cli import main; main()", "simulate"]


def measure(label, counts, *flags):
    """Print and return the CPU seconds and peak megabytes of one run."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "counts.csv"
        path.write_text("".join(f"class {row},{count}\n" for row, count in enumerate(counts)))
        options = f"--noise-var 1/100 --step-size 1/1000 --steps {STEPS}".split()
        started = time.perf_counter()
        with subprocess.Popen(
            [*COMMAND, "--priors", path, *options, *flags],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as process:
            written = sum(map(len, iter(lambda: process.stdout.read(2**20), b"")))
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{label}: simulate failed")
    seconds = usage.ru_utime + usage.ru_stime
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(
        f"{label:<34} k = {len(counts):>6,}  {seconds:5.2f} s CPU  "
        f"{time.perf_counter() - started:5.2f} s wall  {megabytes:4.0f} MB  "
        f"{written / 2**20:5.1f} MB of output",
        flush=True,
    )
    return seconds, megabytes


def distinct(classes):
    """Counts proportional to 1/c, no two alike: the slowest kind to print."""
    return [10**9 // rank for rank in range(1, classes + 1)]


def main():
    base = measure("table", distinct(CLASSES))
    larger = measure("table", distinct(4 * CLASSES))
    measure("table, all four rules", distinct(CLASSES), "--optimizers", "gd,ngd,specgd,signgd")
    with tempfile.TemporaryDirectory() as folder:
        measure("table and --plot", distinct(CLASSES), "--plot", Path(folder) / "losses.png")
    measure("--json --every 100", distinct(CLASSES), "--json", "--every", "100")
    measure("--json, two distinct priors", [5000] * 10 + [5] * (CLASSES - 10), "--json")
    measure("--json, all priors distinct", distinct(CLASSES), "--json")
    growth = [big / small for big, small in zip(larger, base, strict=True)]
    print(f"The table takes {base[0] / TARGET_SECONDS:.2f} of the {TARGET_SECONDS} s target.")
    print(f"4 times the classes: {growth[0]:.1f} times the time, {growth[1]:.1f} times the memory.")
    return int(base[0] > TARGET_SECONDS or max(growth) > MAX_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
