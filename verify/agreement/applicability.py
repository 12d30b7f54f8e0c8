"""Which theorems apply to a user's numbers, and the gaps that they guarantee.

Hypotheses and bounds are the theory's own, evaluated in rationals, at O(1) a class.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any, NamedTuple

from flint import fmpq

from certiform.theory.notation import Expr
from certiform.theory.specgd import cycle, general, proposition2, scaled, theorem3
from certiform.theory.specgd.model import (
    BEFORE_FIT,
    ENOUGH_NOISE,
    FEW_MAJORITY,
    LITTLE_NOISE,
    ON_A_LEVEL,
    alpha,
    c,
    eta,
    k_M,
    m,
    p,
    p_M,
    t,
    v,
)
from certiform.theory.specgd.ngd import LEADS
from certiform.verify.agreement.rationals import exactly, rational
from certiform.verify.agreement.scaled_means import ScaledMeans
from certiform.verify.agreement.setting import Hypothesis, Setting, short
from certiform.verify.dynamics.problem import Problem
from certiform.verify.dynamics.run import Floats
from certiform.verify.dynamics.summary import TITLES, table

_GUARANTEES = {
    "gd": (general.MINORITY.claim, general.BALANCED.claim),
    "ngd": LEADS,
}
_WINDOW = ("window_lower", "window_upper")
_NEEDS = {"window": "the window", "step": "STEP", "horizon": "t* ≥ 1"}


class _Part(NamedTuple):
    claim: str
    hypotheses: tuple[str, ...]
    """Those besides t ≤ t*."""
    bound: Expr
    """For the loss with the ½."""


class _Cycle(NamedTuple):
    target: fmpq
    fraction: fmpq
    """The fractional part of the target over the step size."""


_THEOREM_3 = {
    "minority": _Part(theorem3.MINORITY.id, _WINDOW, theorem3.minority_bound(t) / 2),
    "balanced": _Part(
        theorem3.BALANCED.id,
        (*_WINDOW, "step_levels", "step_majority"),
        theorem3.balanced_bound(t),
    ),
}


class Applicability:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._priors = [rational(prior) for prior in problem.priors]
        self._noise, self._step_size = rational(problem.noise_var), rational(problem.step_size)
        self._setting = Setting(problem)
        self.horizon = self._setting.value(scaled.BEFORE_FIT.rhs)
        """t*, when SpecGD fits the rarest class."""
        self.last_step = min(problem.steps, int(self.horizon.floor()))
        """The last step of the run that is no later than t*."""
        self._scaled = None
        """The only bounds for means of another norm than 1."""
        if problem.mean_norm != 1:
            self._scaled = ScaledMeans(problem, self._setting, self.last_step)

    @cached_property
    def hypotheses(self) -> dict[str, Hypothesis]:
        """Theorem 3's, by name. The theory lists the majority classes first."""
        ordered = sorted(self._priors, reverse=True)
        largest, least = max(ordered), min(ordered)
        majority = max(1, len(ordered) - ordered.count(least))
        on_a_level = exactly(ON_A_LEVEL, p(c), c, k_M, p_M, p(m))
        between = sum(
            1
            for place, prior in enumerate(ordered, 1)
            if not on_a_level(prior, place, majority, largest, least)
        )
        levels = f"STEP, two levels: {_classes(between)} between the largest and the smallest prior"
        return {
            "window_lower": self._setting.compare(
                ENOUGH_NOISE, "window, lower end: 7p = {} {} σ² = {}"
            ),
            "window_upper": self._setting.compare(
                LITTLE_NOISE, "window, upper end: σ² = {} {} (1 − p)/k = {}"
            ),
            "step_levels": Hypothesis(not between, str(between), "0", levels),
            "step_majority": self._setting.compare(
                FEW_MAJORITY,
                "STEP, few majority classes: k_M = {} {} (1 − p)k/4 = {}",
                (k_M, majority),
            ),
            "horizon": self._setting.compare(
                BEFORE_FIT, "the last step: t = {} {} t* = {}", (t, self.problem.steps)
            ),
        }

    def failing(self, part: str) -> list[str]:
        """The hypotheses that rule out Theorem 3's minority or balanced part at every step."""
        if self._scaled:
            return ["unit_means"]
        names = [name for name in _THEOREM_3[part].hypotheses if not self.hypotheses[name].holds]
        return [*names, "horizon"] if self.horizon < 1 else names

    def guaranteed_gaps(self, optimizer: str, steps: Sequence[int]) -> dict[str, Floats]:
        """The least by which SpecGD's losses, with the ½, are below GD's or NGD's, up to t*."""
        conclusions = dict(zip(_THEOREM_3, _GUARANTEES.get(optimizer, ()), strict=False))
        if self._scaled:
            conclusions = self._scaled.guarantees if optimizer == "gd" else {}
        if max(steps, default=0) > self.horizon:
            raise ValueError("Nothing is guaranteed after t*.")
        return {part: self._setting.at_steps(x.rhs / 2, steps) for part, x in conclusions.items()}

    def _covered(self, steps: Sequence[int]) -> list[int]:
        return [step for step in steps if step < self.last_step] + [self.last_step]

    def _all_gaps(
        self, optimizers: Sequence[str], steps: list[int]
    ) -> dict[str, dict[str, Floats]]:
        names = [name for name in _GUARANTEES if name == "gd" or name in optimizers]
        parts = {part: each.bound for part, each in _THEOREM_3.items() if not self.failing(part)}
        found = {name: self.guaranteed_gaps(name, steps) for name in names}
        return found | {
            "theorem3": {x: self._setting.at_steps(bound, steps) for x, bound in parts.items()}
        }

    @cached_property
    def _cycling(self) -> dict[int, _Cycle]:
        """The classes that never land on their targets."""
        target = exactly(alpha(c), p(c), v)
        fraction = exactly(cycle.FRACTIONAL_PART, cycle.alpha, eta)
        targets = (target(prior, self._noise) for prior in self._priors)
        pairs = (_Cycle(each, fraction(each, self._step_size)) for each in targets)
        return {index: pair for index, pair in enumerate(pairs) if pair.fraction > 0}

    @cached_property
    def printed_proposition2(self) -> dict[str, Any]:
        """Whether eq. (5) is exact throughout the run, and where it would first be wrong."""
        if not self._cycling:
            return {"exact": True, "first_wrong_step": None, "class": None}
        index = min(self._cycling, key=lambda index: self._cycling[index].target)
        target, condition = self._cycling[index].target, proposition2.NO_OVERSHOOT
        exact = self._setting.value(
            condition, (proposition2.alpha, target), (t, self.problem.steps)
        )
        first = int((target / self._step_size).floor()) + 1
        return {"exact": exact, "first_wrong_step": first, "class": index}

    @cached_property
    def _multipliers(self) -> dict[int, fmpq]:
        multiplier = exactly(cycle.multiplier(cycle.alpha, cycle.f), cycle.alpha, cycle.f)
        return {index: multiplier(*pair) for index, pair in self._cycling.items()}

    @cached_property
    def unstable_classes(self) -> list[int]:
        """The indices of the classes whose 2-cycle amplifies an error orthogonal to the means."""
        return [index for index, multiplier in self._multipliers.items() if abs(multiplier) > 1]

    def to_json(self, optimizers: Sequence[str], steps: Sequence[int]) -> dict[str, Any]:
        covered = self._covered(steps)
        gaps = {
            name: {part: values.tolist() for part, values in parts.items()}
            for name, parts in self._all_gaps(optimizers, covered).items()
        }
        last = {part: 0 if self.failing(part) else self.last_step for part in _THEOREM_3}
        found: dict[str, Any] = {
            "hypotheses": {name: asdict(each) for name, each in self.hypotheses.items()},
            "theorem3": {
                part: {"applies_until": last[part], "failing": self.failing(part)} for part in last
            },
            "printed_proposition2": self.printed_proposition2,
            "two_cycle": {
                "stable": not self.unstable_classes,
                "unstable_classes": self.unstable_classes,
            },
            "guaranteed_gaps": {"steps": covered, **gaps},
        }
        if self._scaled is None:
            return found | {"scaled": None}
        unused: dict[str, Any] = {"hypotheses": {}, "printed_proposition2": None, "two_cycle": None}
        return found | unused | {"scaled": self._scaled.to_json()}

    def _gap_lines(self, optimizers: Sequence[str], steps: Sequence[int]) -> Iterator[str]:
        covered = [step for step in self._covered(steps) if step]
        columns = {
            f"{TITLES.get(name, 'Thm 3')} {part}": values
            for name, parts in self._all_gaps(optimizers, covered).items()
            for part, values in parts.items()
        }
        if not self.last_step:
            yield f"No gap is guaranteed: no step lies from 1 to t* = {short(self.horizon)}."
        elif not columns:
            yield "No gap is guaranteed: each bound has a hypothesis that fails."
        else:
            more = "" if self._scaled else " GD's and NGD's need no other hypothesis."
            yield f"Guaranteed gaps until t*, with the ½.{more}"
            yield from table(covered, columns)

    def describe(self, optimizers: Sequence[str], steps: Sequence[int]) -> Iterator[str]:
        """Lines for people, to follow the tables of losses."""
        yield from ("", *self._gap_lines(optimizers, steps), "")
        rarest = f"the smallest prior p = {short(min(self._priors))}"
        if self._scaled:
            yield f"The hypotheses of the bounds for means of any norm, for {rarest}"
            yield from self._scaled.describe()
            return
        yield f"Theorem 3's hypotheses, for {rarest}"
        yield from map(str, self.hypotheses.values())
        yield from map(self._theorem3_line, _THEOREM_3)
        yield self._proposition2_line()
        yield self._cycle_line()

    def _theorem3_line(self, part: str) -> str:
        start = f"Theorem 3's {part} bound"
        if needs := dict.fromkeys(_NEEDS[name.partition("_")[0]] for name in self.failing(part)):
            return f"{start} does not apply: it needs {' and '.join(needs)}."
        halved = ", at half its printed size" if part == "minority" else ""
        return f"{start} applies up to t = {self.last_step:,}{halved} ({_THEOREM_3[part].claim})."

    def _proposition2_line(self) -> str:
        found, start = self.printed_proposition2, "Proposition 2 as printed is"
        if found["class"] is None:
            return f"{start} exact at every step: each target α is a multiple of η."
        first, target = rational(found["first_wrong_step"]), self._cycling[found["class"]].target
        so_far = "exact in this run, but " if found["exact"] else ""
        return (
            f"{start} {so_far}wrong from t = {short(first)}: "
            f"class {found['class'] + 1:,} overshoots α = {short(target)}, by less than η."
        )

    def _cycle_line(self) -> str:
        if not self._multipliers:
            return "SpecGD has no 2-cycle: every class stops on its target."
        worst = max(self._multipliers, key=lambda index: abs(self._multipliers[index]))
        size = f"the worst multiplier is {short(self._multipliers[worst])}, for class {worst + 1:,}"
        if not self.unstable_classes:
            return f"SpecGD's 2-cycle is stable: {size}."
        return (
            f"SpecGD's 2-cycle is unstable when d > k, for {_classes(len(self.unstable_classes))}: "
            f"{size}."
        )


def _classes(count: int) -> str:
    return "1 class" if count == 1 else f"{count:,} classes"
