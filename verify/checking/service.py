"""What runs in the worker process: the prover, and the replay of certificates.

Judgements stay here. What leaves is a report of them, and their certificates.
"""

from typing import Any

import scipy.optimize  # noqa: F401  The search would load it on a claim's time.

from certiform.verify.checking.certificates.document import checksum
from certiform.verify.checking.certificates.goals import goals
from certiform.verify.checking.certificates.proofs import replay, written
from certiform.verify.checking.certificates.tables import Reader, Writer
from certiform.verify.checking.results import Result
from certiform.verify.kernel.rules import Judgement, RefusedError
from certiform.verify.language.hints import Step
from certiform.verify.language.names import Names
from certiform.verify.language.reading import read_claim
from certiform.verify.prover.decision import decide

_HELD: dict[str, Judgement] = {}
"""Each proved statement, under the checksum of its proof."""


def handle(request: dict[str, Any]) -> Any:
    match request["task"]:
        case "decide":
            return _decide(request)
        case "replay":
            return _replay(request)
    return [key for key in request["proofs"] if key not in _HELD]


def _decide(request: dict[str, Any]) -> dict[str, Any]:
    table = Reader(request["terms"])
    statement = table.statement(request["statement"])
    hints = [Step("", each) for each in table.terms(request["steps"])]
    attempt = decide(statement, request["seconds"], lemmas=_lemmas(request), hints=hints)
    result = Result(statement=statement, **vars(attempt))
    proofs = {}
    if result.judgement and result.judgement.verdict == result.verdict:
        proofs = written(result.judgement)
        _hold(next(reversed(proofs)), result.judgement)
    shown = Writer()
    return {
        "proofs": proofs,
        "evidence": result.evidence,
        "detail": result.detail,
        "timed_out": result.timed_out,
        "uses": result.uses,
        "textbook": result.textbook,
        "steps": [[s.text, shown.term(s.formula), shown.terms(s.assuming)] for s in result.steps],
        "terms": shown.rows,
    }


def _replay(request: dict[str, Any]) -> dict[str, Any]:
    try:
        judgement = replay(request["proof"], _lemmas(request), request["seconds"])
    except RefusedError as error:
        return {"rejected": str(error)}
    _hold(checksum(request["proof"]), judgement)
    return {"goals": goals(judgement) if request["goals"] else []}


def _lemmas(request: dict[str, Any]) -> dict[str, Judgement]:
    return {key: _HELD[key] for key in request["lemmas"] if key in _HELD}


def _hold(key: str, judgement: Judgement) -> None:
    if judgement.verdict == "proved":
        _HELD[key] = judgement


# What loads on first use loads now, before any claim's clock starts.
decide(read_claim("first", "x^2 + 1 >= x", Names({"x": "real"})).statement, 1.0)
