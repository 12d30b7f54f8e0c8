"""The full mutation run, and every alteration of an equation against the simulator alone.

Targets: at least 200 mutants, no survivor, and 10 minutes on 2 cores.
Usage: python benchmarks/mutate.py [--equations]   (on Linux or macOS)
"""

import json
import resource
import subprocess
import sys
import time
from collections import Counter

TARGET_MUTANTS = 200
TARGET_SECONDS = 600
COMMAND = [sys.executable, "-m", "certiform", "mutate", "--json"]


def full_run():
    started = time.perf_counter()
    mutants = json.loads(subprocess.run(COMMAND, stdout=subprocess.PIPE).stdout)["mutants"]
    seconds, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    rows = Counter(
        (each["outcome"], " and ".join(each["caught_by"]), each["counterexample"], each["proof"])
        for each in mutants
    )
    for (outcome, catchers, known, proof), count in sorted(rows.items(), key=str):
        print(f"{count:4} {outcome:<11}{catchers:<21} counterexample: {known!s:<6} proof: {proof}")
    wrong = [each for each in mutants if each["closed_form"] and each["counterexample"]]
    both = sum(len(each["caught_by"]) == 2 for each in wrong)
    print(f"{both} of {len(wrong)} wrong closed forms are caught by each check alone.")
    for each in mutants:
        if each["outcome"] != "caught" or not each["counterexample"]:
            print(f"{each['outcome']:<11}{each['proof']!s:<10}{each['claim']}  {each['change']}")
    print(
        f"{len(mutants)} mutants: {usage.ru_utime + usage.ru_stime:.0f} s CPU, {seconds:.0f} s wall"
    )
    print(f"That is {seconds / TARGET_SECONDS:.2f} of the {TARGET_SECONDS} s target.")
    survived = any(each["outcome"] == "survived" for each in mutants)
    return int(survived or len(mutants) < TARGET_MUTANTS or seconds > TARGET_SECONDS)


def equations():
    """List the altered equations that the simulator lets pass. Each should be true."""
    from certiform.theory.catalogue import CLAIMS
    from certiform.verify.mutation.alterations import alterations
    from certiform.verify.mutation.mutants import is_contradicted

    statements = (claim.statement for claim in CLAIMS if claim.expect == "proved")
    altered = [each for one in statements for each in alterations(one) if each.in_equation]
    passing = [each for each in altered if not is_contradicted(each)]
    for each in passing:
        print(f"{each.statement.id}  {each.change}")
    print(f"The simulator contradicts {len(altered) - len(passing)} of {len(altered)}.")
    return 0


if __name__ == "__main__":
    sys.exit(equations() if "--equations" in sys.argv else full_run())
