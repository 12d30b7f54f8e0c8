"""What runs in a worker process: the prover, the cache, and the replay of certificates.

Judgements stay here. What leaves is a report of them, and their certificates.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from certiform.verify.checking import cache
from certiform.verify.checking.certificates.goals import goals
from certiform.verify.checking.certificates.proofs import replay, written
from certiform.verify.checking.certificates.tables import Proof, checksum
from certiform.verify.checking.tasks import Answer, Report, Task
from certiform.verify.kernel.rules import Judgement, RefusedError
from certiform.verify.prover.decide import Attempt, decide
from certiform.verify.prover.engine.derivation import derivation

SEARCH_SHARE = 0.9
"""The search is asked to stop this early, so that it can still say what it tried."""

_HELD: dict[str, Judgement] = {}
"""Each proved statement, under the checksum of its proof."""


def handle(request: tuple[Any, ...]) -> object:
    name, *arguments = request
    if name == "replay":
        return _replay(*arguments)
    (task,) = arguments
    task = replace(task, lemmas={id: key for id, key in task.lemmas.items() if key in _HELD})
    if name == "recall":
        recalled = cache.recall(task, _held(task.lemmas.values()))
        return recalled and _answer(task, recalled)
    lemmas = {id: _HELD[key] for id, key in task.lemmas.items()}
    seconds = SEARCH_SHARE * task.seconds
    if task.argument:
        from certiform.verify.review.theorems.deciding import Deciding

        theorem = Deciding(task.statement, task.argument, seconds, task.hints, lemmas)
        attempt = theorem.first_gap() if name == "follow" else theorem.decided()
    else:
        attempt = decide(task.statement, seconds, hints=task.hints, lemmas=lemmas, point=task.point)
    cache.keep(task, attempt)
    return _answer(task, attempt)


def _answer(task: Task, attempt: Attempt) -> Answer:
    attempt = cache.as_shown(attempt)
    report = _report(attempt.judgement, task.known) if attempt.judgement else None
    return Answer(
        report=report, steps=attempt.steps, detail=attempt.detail, timed_out=attempt.timed_out
    )


def _report(judgement: Judgement, known: frozenset[str]) -> Report:
    proofs = written(judgement)
    _hold(next(reversed(proofs)), judgement)
    steps = (step for proof in proofs.values() for step in proof["steps"])
    facts = derivation(judgement.fact, judgement.point_fact)
    return Report(
        statement=judgement.statement,
        verdict=judgement.verdict,
        point=judgement.point,
        uses=tuple(sorted({f.arguments[0].statement.id for f in facts if f.rule == "lemma"})),
        textbook=tuple(sorted({name for rule, name, *_ in steps if rule == "textbook"})),
        checksums=tuple(proofs),
        proofs={key: proof for key, proof in proofs.items() if key not in known},
    )


def _replay(proof: Proof, lemmas: list[str], seconds: float, with_goals: bool) -> dict[str, Any]:
    try:
        judgement = replay(proof, _held(lemmas), seconds)
    except RefusedError as error:
        return {"rejected": str(error)}
    _hold(checksum(proof), judgement)
    return {"goals": goals(judgement) if with_goals else []}


def _held(keys: Iterable[str]) -> dict[str, Judgement]:
    return {key: _HELD[key] for key in keys if key in _HELD}


def _hold(key: str, judgement: Judgement) -> None:
    if judgement.verdict == "proved":
        written(judgement)  # Now, or a long chain of lemmas would be written by deep recursion.
        _HELD[key] = judgement
