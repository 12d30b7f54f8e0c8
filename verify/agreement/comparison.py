"""Holds a statement, as in the catalogue or altered, against the simulator."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import count, product
from random import Random
from typing import Any

import numpy as np

from certiform.theory.claim import Claim
from certiform.verify.agreement.checks import CHECKS
from certiform.verify.agreement.families.drawing import MAX_CLASSES, Family, Values
from certiform.verify.agreement.instance import OUTCOMES, Instance, Measured, NoValueError
from certiform.verify.agreement.simulator import SIMULATOR, Simulator
from certiform.verify.kernel.building import ONE, ZERO, add, conjuncts, eq
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.language.sympy.exact import from_sympy

SEEDS = 24
_OUTSIDE_SEEDS = 6
_UNFIT = ArithmeticError, LookupError, TypeError, ValueError


def disagreement(statement: Statement, instance: Instance) -> str | None:
    """What is wrong at an instance of the statement's family, if anything is.

    The instance must meet the hypotheses, follow the statement's own recurrences, match the closed
    forms that its check links, and not contradict the conclusion.
    """
    for hypothesis in statement.hypotheses:
        if not instance.truth(hypothesis).holds:
            return f"the instance does not meet the hypothesis {text(hypothesis)}"
    for recurrence in statement.recurrences:
        if not _follows(recurrence, instance):
            return f"the simulator does not follow the definition of {recurrence.head.value}"
    for written in CHECKS[statement.id].links:
        link = written if isinstance(written, Term) else from_sympy(written)
        if not instance.truth(link).holds:
            return f"the simulator contradicts {text(link)}"
    for part in conjuncts(statement.conclusion):
        if instance.truth(part).fails:
            return f"the conclusion fails: {text(part)}"
    return None


@np.errstate(all="ignore")
def contradicts(statement: Statement, instance: Instance) -> bool:
    """Whether the hypotheses hold, and the conclusion fails by more than the errors allow."""
    with suppress(NoValueError):
        allowed = all(instance.truth(each).holds for each in statement.hypotheses)
        return allowed and instance.truth(statement.conclusion).fails
    return False


def seeded(family: Family, simulator: Simulator = SIMULATOR) -> Iterator[Instance]:
    """The same `SEEDS` instances in every run."""
    return (_seeded(family, simulator, seed) for seed in range(SEEDS))


def outside(family: Family, hypothesis: Term) -> list[Instance]:
    """Instances that break a hypothesis.

    They are the family's own with one of its symbols changed, and those of related families.
    """
    related = dict.fromkeys(c.family for c in CHECKS.values() if c.family.run is family.run)
    found = [each for other in related for each in seeded(other) if _breaks(each, hypothesis)]
    for seed in range(_OUTSIDE_SEEDS):
        drawn, inside = family.draw(_random(family, seed)), _seeded(family, SIMULATOR, seed)
        for name, sort in sorted(hypothesis.free):
            for value in _changed(inside.values[name], sort):
                # The simulator refuses some of these, and others do not fit together.
                with suppress(*_UNFIT), np.errstate(all="ignore"):
                    instance = family.instance(drawn | {name: value})
                    found += [instance] * _breaks(instance, hypothesis)
    return found


def at_point(claim: Claim) -> Instance:
    """The simulator's run at a claim's witness."""
    values: Values = {symbol.name: _plain(value) for symbol, value in claim.point.items()}
    return CHECKS[claim.id].family.instance(values)


def _breaks(instance: Instance, hypothesis: Term) -> bool:
    with suppress(NoValueError):
        return not instance.truth(hypothesis).holds
    return False


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return np.array(value, float)
    return int(value) if value == int(value) else float(value)


def _random(family: Family, seed: int) -> Random:
    return Random(f"{family.name} {seed}")


@lru_cache(maxsize=8 * SEEDS)
def _seeded(family: Family, simulator: Simulator, seed: int) -> Instance:
    return family.instance(family.draw(_random(family, seed)), simulator)


def _changed(value: Any, sort: str) -> Iterable[Any]:
    value = value.value if isinstance(value, Measured) else value
    if callable(value) or (isinstance(value, list) and isinstance(value[0], Measured)):
        return ()
    if sort == "integer":
        return dict.fromkeys((value + 1, value - 1, 0, -1, 1, 2 * value + 3))
    if sort == "real":
        return *(value * by for by in (-1, 0, 0.03, 0.5, 2, 30)), value + 0.3
    value = np.asarray(value)
    return -value, 2 * value, value[::-1], value + 0.1, value * 0


def _follows(recurrence: Recurrence, instance: Instance) -> bool:
    """Whether a sequence obeys its definition as far as the run goes: one step at least."""
    head, counter = recurrence.head, recurrence.counter
    first = eq(substitute(head, {counter: ZERO}), recurrence.initial[0])
    step = eq(substitute(head, {counter: add(counter, ONE)}), recurrence.step)
    symbols, steps = [index.symbol for index in head.indices], 0
    outcomes, entries = range(1, instance.values.get(OUTCOMES, 0) + 1), range(MAX_CLASSES + 1)
    for entry in product(
        *(outcomes if x.sort == "outcome" else entries for x in head.indices[:-1])
    ):
        with suppress(NoValueError):
            for at in count():
                scope = tuple(zip(symbols, (*entry, at), strict=True))
                if not instance.truth(step if at else Term("and", first, step), scope).holds:
                    return False
                steps += 1
    return steps > 0
