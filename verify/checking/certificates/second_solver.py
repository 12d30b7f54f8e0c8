"""cvc5, in a worker process. Nothing else of ours is loaded there.

Its own time limits are wall time, so the worker's limit is the only one.
"""

from typing import Any

import cvc5


def handle(request: dict[str, Any]) -> str:
    """`sat`, `unsat` or `unknown`, for declarations and assertions in SMT-LIB."""
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("incremental", "false")
    for name, value in request["options"].items():
        solver.setOption(name, value)
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, request["script"], "goal")
    while not (command := parser.nextCommand()).isNull():
        if complaint := command.invoke(solver, parser.getSymbolManager()).strip():
            raise ValueError(complaint)
    answer = solver.checkSat()
    return "unsat" if answer.isUnsat() else "sat" if answer.isSat() else "unknown"
