"""How many claims the automatic prover decides, beside z3 alone and sympy alone.

Targets: 59 of the 65 claims of benchmark.toml with none wrong, in a median of 0.3 s.
Usage: python benchmarks/prover.py [FILE] [TOOL...]   (on Linux or macOS)

Each tool gets each claim in a new process, with its imports done, and is stopped after 5 s.
"""

import multiprocessing
import statistics
import sys
import time
from pathlib import Path

import sympy

from certiform.verify.kernel import solver
from certiform.verify.kernel.smtlib import Query
from certiform.verify.kernel.terms import Term
from certiform.verify.language.claims_file import read
from certiform.verify.prover.decision import decide

SECONDS = 5
CLAIMS = Path(__file__).parent / "claims" / "benchmark.toml"
TARGET_DECIDED = 59
TARGET_MEDIAN = 0.3

_RENAMED = {"exp": sympy.exp, "log": sympy.log, "sign": sympy.sign, "floor": sympy.floor}
_RENAMED |= {"ceil": sympy.ceiling, "ite": lambda c, a, b: sympy.Piecewise((a, c), (b, True))}
_RENAMED |= {"sum": lambda index, first, last, body: sympy.Sum(body, (index, first, last))}


def certiform(statement):
    return decide(statement, SECONDS).verdict


def z3_alone(statement):
    """Definedness is part of the goal. exp, log, sums and x^n are unknown numbers."""
    query = Query([*statement.conditions, Term("not", statement.goal)])
    answer = solver.decide(query, SECONDS)
    if answer == "unsat":
        return "proved"
    return "refuted" if answer == "sat" and query.exact else "undecided"


def sympy_alone(statement):
    """`simplify`, knowing the variables' signs; and then solution sets, for one real variable."""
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


def _work(tool, statement, pipe):
    started = time.process_time()
    try:
        verdict = tool(statement)
    except Exception:
        verdict = "undecided"
    pipe.send((verdict or "undecided", time.process_time() - started))


def run(tool, statement):
    """A verdict and its CPU seconds. A tool that is stopped is charged the whole limit."""
    context = multiprocessing.get_context("fork")
    receiving, sending = context.Pipe(duplex=False)
    process = context.Process(target=_work, args=(tool, statement, sending))
    process.start()
    outcome = receiving.recv() if receiving.poll(SECONDS) else ("undecided", SECONDS)
    process.kill()
    process.join()
    return outcome


TOOLS = {"certiform": certiform, "z3": z3_alone, "sympy": sympy_alone}


def main(arguments):
    path = next((Path(each) for each in arguments if each not in TOOLS), CLAIMS)
    names = [each for each in arguments if each in TOOLS] or list(TOOLS)
    claims = read(path)
    outcomes = [{name: run(TOOLS[name], claim.statement) for name in names} for claim in claims]
    print(f"{len(claims)} claims of {path.name}, {SECONDS} s each")
    print(f"{'tool':<10} {'right':>6} {'wrong':>6} {'undecided':>10} {'median CPU s':>13}")
    missed = False
    for name in names:
        verdicts = [(claim, each[name][0]) for claim, each in zip(claims, outcomes, strict=True)]
        left = [claim.id for claim, verdict in verdicts if verdict == "undecided"]
        wrong = [claim.id for claim, v in verdicts if v not in (claim.expect, "undecided")]
        right = len(claims) - len(left) - len(wrong)
        median = statistics.median(each[name][1] for each in outcomes)
        print(f"{name:<10} {right:>6} {len(wrong):>6} {len(left):>10} {median:>13.3f}")
        for label, ids in ("wrong", wrong), ("undecided", left if name == "certiform" else []):
            if ids:
                print(f"    {label}: {', '.join(ids)}")
        if name == "certiform":
            short = path == CLAIMS and (right < TARGET_DECIDED or median > TARGET_MEDIAN)
            missed = bool(wrong) or short
    return "A target is missed." if missed else None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
