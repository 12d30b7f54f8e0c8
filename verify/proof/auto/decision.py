"""Gives a verdict to a statement that comes with no proof."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product

from verify.proof import kernel
from verify.proof.context import Context, Support
from verify.proof.kernel import Judgement, RefusedError
from verify.proof.logic.evaluation import Truth
from verify.proof.logic.evaluation import decide as truth_at
from verify.proof.logic.statement import Statement
from verify.proof.logic.terms import FALSE, Term, all_of
from verify.proof.results import ProvedStep, Result
from verify.proof.witness import describe_failure

_VALUES = tuple(map(Fraction, ("0", "1", "2", "-1", "1/2", "3", "-2", "5", "1/10", "10")))


def decide(
    statement: Statement,
    seconds: float,
    *,
    lemmas: Sequence[Judgement] = (),
    steps: Sequence[Term] = (),
) -> Result:
    """Prove or refute a statement, or show that its hypotheses contradict each other."""
    start = time.perf_counter()
    result = _decide(statement, seconds, lemmas, steps)
    return replace(result, seconds=time.perf_counter() - start)


def _decide(
    statement: Statement, seconds: float, lemmas: Sequence[Judgement], steps: Sequence[Term]
) -> Result:
    example, names = None, [name for name, _ in statement.symbols]
    for values in islice(product(_VALUES, repeat=len(names)), 300):
        point = dict(zip(names, values, strict=True))
        if truth_at(all_of(*statement.hypotheses), point, statement.recurrences) is Truth.TRUE:
            example = point
            with suppress(RefusedError):
                refutation = kernel.refute(statement, point)
                detail = describe_failure(statement, point)
                return Result(statement=statement, judgement=refutation, detail=detail)
    context, facts, shown = Context.of(statement, seconds / 2), [*map(kernel.lemma, lemmas)], []
    if example is None:
        with suppress(RefusedError):
            judgement = kernel.contradict(statement, context.prove(FALSE))
            detail = "the hypotheses contradict each other"
            return Result(statement=statement, judgement=judgement, detail=detail)
    for step in steps:
        with suppress(RefusedError):
            goal = statement.domain.holds(step)
            facts.append(context.prove(goal, lambda _: Support(tuple(facts))))
            shown.append(ProvedStep("given step", step))
    try:
        fact = context.prove(statement.goal, lambda _: Support(tuple(facts)))
        judgement = kernel.conclude(statement, fact, example)
    except RefusedError as error:
        return Result(statement=statement, detail=f"this remains: {error}", steps=tuple(shown))
    return Result(statement=statement, judgement=judgement, steps=tuple(shown))
