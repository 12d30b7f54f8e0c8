"""How many claims the automatic prover decides, beside z3 alone and sympy alone.

Targets, with none wrong: 59 of the 65 claims of benchmark.toml at 5 s a claim, in a median of
0.3 s; and at 10 s a claim, the shares in `TARGET_SHARES` of the files with those names.
Usage: python benchmarks/prover.py [FILE] [TOOL...] [--seconds S] [--only ID,...] [--each]

Each tool gets each claim in a new process, with its imports done, and a limit in CPU time. With a
FILE and no TOOL, only certiform runs. It needs Linux or macOS.
"""

import argparse
import importlib
import multiprocessing
import statistics
import sys
import time
import tomllib
from pathlib import Path

import sympy

from certiform import Claim, InputError
from certiform.verify.kernel import clock, solver
from certiform.verify.kernel.smtlib import Query
from certiform.verify.kernel.terms import Term
from certiform.verify.language.files.claims_file import read
from certiform.verify.prover.decide import decide

SECONDS = 5
CLAIMS = Path(__file__).parent / "claims" / "benchmark.toml"
TARGET_DECIDED = 59
TARGET_MEDIAN = 0.3
TARGET_SHARES = {"structured": 0.85, "rates": 0.6, "metitarski": 0.8, "olympiad": 0.65}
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


def run(tool, claim, seconds):
    """A verdict and its CPU seconds."""
    context = multiprocessing.get_context("fork")
    receiving, sending = context.Pipe(duplex=False)
    process = context.Process(target=_work, args=(tool, claim, seconds, sending))
    process.start()
    sending.close()
    try:
        return receiving.recv()
    except EOFError:
        return "undecided", seconds + GRACE
    finally:
        process.join()


def claims_in(path):
    """If one claim cannot be read, it counts as a miss and the others are still tried."""
    try:
        return read(path)
    except InputError:
        tables = tomllib.loads(path.read_text(encoding="utf-8"))["claim"]
        return [Claim(**{key: table[key] for key in _KEYS if key in table}) for table in tables]


TOOLS = {"certiform": certiform, "z3": z3_alone, "sympy": sympy_alone}


def measure(name, claims, seconds, verbose):
    """Prints a tool's row. Returns its numbers right and wrong, and its median time."""
    groups, times = {outcome: [] for outcome in OUTCOMES}, []
    for claim in claims:
        verdict, spent = run(TOOLS[name], claim, seconds)
        decided = "right" if verdict == claim.expect else "wrong"
        if (verdict, claim.expect) == ("vacuous", "proved"):  # True, but it says nothing.
            decided = "vacuous"
        groups[verdict if verdict in ("undecided", "unread") else decided].append(claim.id)
        times.append(spent)
        if verbose:
            print(f"    {claim.id} {verdict} {spent:.2f}", flush=True)
    counts, median = (f"{len(ids):>10}" for ids in groups.values()), statistics.median(times)
    print(f"{name:<10}{''.join(counts)}{median:>14.3f}{sum(times):>13.1f}")
    for label in (
        [each for each in OUTCOMES if each != "right"] if name == "certiform" else ["wrong"]
    ):
        if groups[label]:
            print(f"    {label}: {','.join(groups[label])}")
    return len(groups["right"]), len(groups["wrong"]), median


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", metavar="FILE or TOOL")
    parser.add_argument("--seconds", type=float, help="the CPU time for a claim")
    parser.add_argument("--only", help="the ids of the claims to try, with commas between")
    parser.add_argument("--each", action="store_true", help="print each verdict and time")
    options = parser.parse_args()
    path = next((Path(each) for each in options.words if each not in TOOLS), CLAIMS)
    names = [each for each in options.words if each in TOOLS]
    seconds = options.seconds or (10 if path.stem in TARGET_SHARES else SECONDS)
    claims = [c for c in claims_in(path) if not options.only or c.id in options.only.split(",")]
    if not claims:
        return "No claim has such an id."
    for slow in "scipy.optimize", "certiform.verify.prover.tactics.analysis.antiderivatives":
        importlib.import_module(slow)
    print(f"{len(claims)} claims of {path.name}, {seconds:g} s each")
    print(f"tool      {''.join(f'{each:>10}' for each in OUTCOMES)}  median CPU s  total CPU s")
    missed = False
    for name in names or (TOOLS if path == CLAIMS else ["certiform"]):
        right, wrong, median = measure(name, claims, seconds, options.each)
        if name == "certiform":
            short = right < TARGET_SHARES.get(path.stem, 0) * len(claims)
            short |= path == CLAIMS and (right < TARGET_DECIDED or median > TARGET_MEDIAN)
            missed = bool(wrong) or (short and not options.only)
    return "A target is missed." if missed else None


if __name__ == "__main__":
    sys.exit(main())
