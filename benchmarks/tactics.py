"""How often each tactic succeeds, and whether the claim that its record names needs it.

    python benchmarks/tactics.py [FILE...]

decides the claims of the FILEs, or of benchmarks/claims, and prints for each tactic the moves that
it tried, those that proved their goal, and the claims in which one did.

    python benchmarks/tactics.py --ablate [--only NAME,...]

decides each tactic's `needed_by` without that tactic, and fails if it is decided all the same.

Each claim gets a new process and 10 s of CPU time. It needs Linux or macOS.
"""

import argparse
import multiprocessing
import sys
from collections import Counter
from pathlib import Path

from certiform.verify.kernel import clock
from certiform.verify.language.files.claims_file import read
from certiform.verify.prover.decide import decide
from certiform.verify.prover.tactics.table import TACTICS

SECONDS, GRACE = 10, 1
FOLDER = Path(__file__).parent / "claims"


def _work(claim, without, pipe):
    TACTICS.tactics = [tactic for tactic in TACTICS.tactics if tactic.name != without]
    with clock.killed_after(SECONDS + GRACE):
        verdict = decide(claim.statement, SECONDS, hints=claim.hints).verdict
    pipe.send((verdict, TACTICS.attempts, TACTICS.successes))


def run(claim, without=None):
    """The verdict, and each tactic's attempts and successes."""
    context = multiprocessing.get_context("fork")
    receiving, sending = context.Pipe(duplex=False)
    process = context.Process(target=_work, args=(claim, without, sending))
    process.start()
    sending.close()
    try:
        return receiving.recv()
    except EOFError:
        return "undecided", Counter(), Counter()
    finally:
        process.join()


def count(claims):
    attempts, successes, users = Counter(), Counter(), Counter()
    for claim in claims:
        _, tried, succeeded = run(claim)
        attempts, successes, users = (
            attempts + tried,
            successes + succeeded,
            users + Counter([*succeeded]),
        )
    print(f"{'tactic':<52}{'attempts':>10}{'successes':>10}{'claims':>10}")
    for name in (tactic.name for tactic in TACTICS.tactics):
        print(f"{name:<52}{attempts[name]:>10}{successes[name]:>10}{users[name]:>10}")


def idle(tactics, claims):
    """The tactics without which their claim is decided."""
    for tactic in tactics:
        verdict, _, _ = run(claims[tactic.needed_by], tactic.name)
        print(f"{tactic.name:<52}{tactic.needed_by:<42}{verdict}", flush=True)
        if verdict != "undecided":
            yield tactic.name


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--ablate", action="store_true", help="leave each tactic out in turn")
    parser.add_argument("--only", help="the names of the tactics to leave out, with commas between")
    options = parser.parse_args()
    claims = [
        each for path in options.files or sorted(FOLDER.glob("*.toml")) for each in read(path)
    ]
    loaded = [
        tactic for tactic in TACTICS.tactics if tactic.moves
    ]  # Once, and not in each process.
    if not options.ablate:
        return count(claims)
    chosen = [each for each in loaded if not options.only or each.name in options.only.split(",")]
    if not chosen:
        return "No tactic has such a name."
    names = list(idle(chosen, {claim.id: claim for claim in claims}))
    return f"Their claims do not need these tactics: {', '.join(names)}" if names else None


if __name__ == "__main__":
    sys.exit(main())
