"""How many claims the automatic prover decides, beside z3 alone and sympy alone.

    python benchmarks/prover.py [FILE...] [TOOL...]

Targets, with none wrong: 59 of the 65 claims of benchmark.toml at 5 s a claim, in a median of
0.3 s; and at 10 s a claim, the shares in `TARGET_SHARES` of the files with those names. With a
FILE and no TOOL, only certiform runs.

    python benchmarks/prover.py --check [FILE...]

decides every claim in benchmarks/claims, or in the FILEs, and fails if a verdict is wrong or if one
in the record is lost. `--update` then writes the new verdicts and times to the record.

Each tool gets each claim in a new process, with its imports done, and a limit in CPU time. It needs
Linux or macOS.
"""

import argparse
import csv
import importlib
import math
import multiprocessing
import pkgutil
import statistics
import sys
import time
import tomllib
from multiprocessing.connection import wait
from pathlib import Path

import sympy

from certiform import Claim, InputError
from certiform.verify import prover
from certiform.verify.kernel import clock, solver
from certiform.verify.kernel.smtlib import Query
from certiform.verify.kernel.terms import Term
from certiform.verify.language.files.claims_file import read
from certiform.verify.prover.decide import decide

SECONDS = 10
FOLDER = Path(__file__).parent / "claims"
RECORD = FOLDER / "verdicts.csv"
CLAIMS = FOLDER / "benchmark.toml"
TARGET_SECONDS = 5
TARGET_DECIDED = 59
TARGET_MEDIAN = 0.3
TARGET_SHARES = {"structured": 0.85, "rates": 0.6, "metitarski": 0.8, "olympiad": 0.65}
TARGET_SHARES |= {"stochastic": 0.85}
OUTCOMES = ("right", "wrong", "vacuous", "undecided", "unread")
GRACE = 1.0
"""How long after its limit a tool is stopped."""
_KEYS = ("id", "claim", "given", "variables", "steps", "recurrence", "closed_form", "expect")

_RENAMED = {"exp": sympy.exp, "log": sympy.log, "sign": sympy.sign, "floor": sympy.floor}
_RENAMED |= {"ceil": sympy.ceiling, "ite": lambda c, a, b: sympy.Piecewise((a, c), (b, True))}
_RENAMED |= {"sum": lambda index, first, last, body: sympy.Sum(body, (index, first, last))}


def certiform(claim, seconds):
    return decide(claim.statement, seconds, hints=claim.hints).verdict


def z3_alone(claim, seconds):
    """Definedness is part of the goal. exp, log, sums and x^n are unknown numbers."""
    statement = claim.statement
    query = Query([*statement.conditions, Term("not", statement.goal)])
    answer = solver.decide(query, seconds)
    if answer == "unsat":
        return "proved"
    return "refuted" if answer == "sat" and query.exact else "undecided"


def sympy_alone(stated, _seconds):
    """`simplify`, knowing the variables' signs; and then solution sets, for one real variable."""
    statement = stated.statement
    given, claim = [*map(to_sympy, statement.hypotheses)], to_sympy(statement.conclusion)
    unknowns = set().union(*(each.free_symbols for each in (*given, claim)))
    signed = {x: _with_sign(x, given) for x in unknowns}
    simplified = sympy.simplify(claim.subs(signed).doit())
    if simplified in (True, False):
        return "proved" if simplified else "refuted"
    if len(unknowns) == 1 and not any(x.is_integer for x in unknowns):
        allowed = sympy.Intersection(sympy.Reals, *(each.as_set() for each in given))
        return {True: "proved", False: "refuted"}.get(allowed.is_subset(claim.as_set()))
    return "undecided"


def _with_sign(x, given):
    lower = [each for each in given if each.is_Relational and each.rel_op in (">", ">=")]
    lower = [each for each in lower if each.lhs == x and each.rhs.is_nonnegative]
    positive = any(each.rel_op == ">" or each.rhs.is_positive for each in lower)
    facts = {"positive": True} if positive else {"nonnegative": True} if lower else {}
    return sympy.Symbol(x.name, real=True, integer=x.is_integer, **facts)


def to_sympy(term):
    if term.op == "number":
        return sympy.Rational(*term.value.as_integer_ratio())
    if term.op == "variable":
        return sympy.Symbol(term.value[0], **{term.sort: True})
    build = _RENAMED.get(term.op) or getattr(sympy, term.op.capitalize())
    return build(*map(to_sympy, term.args))


def _work(tool, claim, seconds, pipe):
    started = time.process_time()
    try:
        with clock.killed_after(seconds + GRACE):
            verdict = tool(claim, seconds) or "undecided"
    except InputError:
        verdict = "unread"
    except Exception as error:
        verdict = "undecided"
        if tool is certiform:
            print(f"{claim.id}: {error!r}", file=sys.stderr)
    pipe.send((verdict, time.process_time() - started))


def run(tool, claims, seconds, jobs):
    """Each claim with its verdict and CPU seconds, as they end."""
    context, waiting, running = multiprocessing.get_context("fork"), claims[::-1], {}
    while waiting or running:
        while waiting and len(running) < jobs:
            claim, (receiving, sending) = waiting.pop(), context.Pipe(duplex=False)
            process = context.Process(target=_work, args=(tool, claim, seconds, sending))
            process.start()
            sending.close()
            running[receiving] = claim, process
        for receiving in wait(running):
            claim, process = running.pop(receiving)
            try:
                verdict, spent = receiving.recv()
            except EOFError:
                verdict, spent = "undecided", seconds + GRACE
            process.join()
            yield claim, verdict, spent


def claims_in(path):
    """If one claim cannot be read, it counts as a miss and the others are still tried."""
    try:
        return read(path)
    except InputError:
        tables = tomllib.loads(path.read_text(encoding="utf-8"))["claim"]
        return [Claim(**{key: table[key] for key in _KEYS if key in table}) for table in tables]


TOOLS = {"certiform": certiform, "z3": z3_alone, "sympy": sympy_alone}


def outcome_of(claim, verdict):
    if verdict in ("undecided", "unread"):
        return verdict
    if (verdict, claim.expect) == ("vacuous", "proved"):  # True, but it says nothing.
        return "vacuous"
    return "right" if verdict == claim.expect else "wrong"


def measure(name, claims, seconds, options):
    """Prints a tool's row. Returns the verdicts and times by id, and the ids by outcome."""
    groups, results = {outcome: [] for outcome in OUTCOMES}, {}
    for claim, verdict, spent in run(TOOLS[name], claims, seconds, options.jobs):
        groups[outcome_of(claim, verdict)].append(claim.id)
        results[claim.id] = verdict, spent
        if options.each:
            print(f"    {claim.id} {verdict} {spent:.2f}", flush=True)
    times = [spent for _, spent in results.values()]
    counts = "".join(f"{len(ids):>10}" for ids in groups.values())
    print(f"{name:<10}{counts}{statistics.median(times):>14.3f}{sum(times):>13.1f}")
    for label in OUTCOMES[1:] if name == "certiform" else ["wrong"]:
        if groups[label]:
            print(f"    {label}: {','.join(groups[label])}", flush=True)
    return results, groups


def missed_targets(path, results, groups):
    right, median = len(groups["right"]), statistics.median(t for _, t in results.values())
    is_short = right < TARGET_SHARES.get(path.stem, 0) * len(results)
    is_short |= path == CLAIMS and (right < TARGET_DECIDED or median > TARGET_MEDIAN)
    return [f"a target is missed: {path.name}"] if is_short else []


def read_record(path):
    """The verdict and the CPU seconds of each claim, by its file's name and its id."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file)
        return {(row["set"], row["id"]): (row["verdict"], float(row["seconds"])) for row in rows}


def write_record(path, record):
    rows = [(*key, verdict, f"{spent:.2f}") for key, (verdict, spent) in sorted(record.items())]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [("set", "id", "verdict", "seconds"), *rows]
        )


def lost_verdicts(path, results, record):
    """Prints the verdicts that are gained, and the time beside the record's."""
    lost, now, before = [], 0, 0
    for name, (verdict, spent) in results.items():
        recorded, spent_then = record.get((path.stem, name), ("undecided", spent))
        now, before = now + spent, before + spent_then
        if verdict != recorded and recorded in ("undecided", "unread"):
            print(f"    gained: {name} is {verdict}")
        elif verdict != recorded:
            lost.append(f"lost: {name} of {path.name} was {recorded}, and is {verdict}")
    print(f"    {now:.1f} s, and {before:.1f} s in the record", flush=True)
    return lost


def chosen(path, options, record):
    claims = []
    for claim in claims_in(path):
        verdict, spent = record.get((path.stem, claim.id), (None, 0))
        is_skipped = (options.decided and verdict == "undecided") or spent > options.under
        if not is_skipped and (not options.only or claim.id in options.only.split(",")):
            claims.append(claim)
    return claims[:: options.every]


def import_prover():
    """With all that it loads on demand, so that no claim's time includes an import."""
    modules = pkgutil.walk_packages(prover.__path__, f"{prover.__name__}.")
    for name in "scipy.optimize", *(each.name for each in modules):
        importlib.import_module(name)


def parse():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("words", nargs="*", metavar="FILE or TOOL")
    add("--seconds", type=float, help="the CPU time for a claim")
    add("--jobs", type=int, default=1, help="how many claims run at once")
    add("--each", action="store_true", help="print each verdict and time")
    add("--check", action="store_true", help="hold the verdicts against the record")
    add("--update", action="store_true", help="check, and write the verdicts to the record")
    add("--record", type=Path, default=RECORD, help="another record")
    add("--only", metavar="ID,...", help="only these claims")
    add("--every", type=int, default=1, metavar="N", help="only every N-th claim")
    add("--decided", action="store_true", help="skip those recorded as undecided")
    add("--under", type=float, default=math.inf, metavar="S", help="skip those recorded as slower")
    return parser.parse_intermixed_args()


def main():
    options = parse()
    is_check = options.check or options.update
    paths = [Path(each) for each in options.words if each not in TOOLS]
    names = [each for each in options.words if each in TOOLS]
    names = names or (["certiform"] if paths or is_check else list(TOOLS))
    is_new = options.update and not options.record.exists()
    record = {} if is_new else read_record(options.record)
    is_whole = not (
        options.only or options.decided or options.every > 1 or options.under < math.inf
    )
    import_prover()
    faults, count = [], 0
    for path in paths or (sorted(FOLDER.glob("*.toml")) if is_check else [CLAIMS]):
        if not (claims := chosen(path, options, record)):
            continue
        count += len(claims)
        seconds = options.seconds or (SECONDS if is_check or path != CLAIMS else TARGET_SECONDS)
        print(f"{len(claims)} claims of {path.name}, {seconds:g} s each")
        print(f"tool      {''.join(f'{each:>10}' for each in OUTCOMES)}  median CPU s  total CPU s")
        for name in names:
            results, groups = measure(name, claims, seconds, options)
            if name != "certiform":
                continue
            faults += [f"wrong: {each} of {path.name}" for each in groups["wrong"]]
            if is_check:
                faults += lost_verdicts(path, results, record)
                record |= {(path.stem, each): result for each, result in results.items()}
            elif is_whole:
                faults += missed_targets(path, results, groups)
    if options.update:
        write_record(options.record, record)
    return "\n".join(faults) or None if count else "No claim is chosen."


if __name__ == "__main__":
    sys.exit(main())
