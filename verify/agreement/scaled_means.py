"""Whether the bounds for means of any norm apply to a user's numbers."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from certiform.theory.notation import Formula
from certiform.theory.specgd import scaled
from certiform.theory.specgd.model import c, p, t
from certiform.verify.agreement.rationals import rational
from certiform.verify.agreement.setting import Setting
from certiform.verify.dynamics.problem import Problem

_PARTS = {
    "minority": (scaled.MINORITY, "rare_enough"),
    "balanced": (scaled.BALANCED, "short_means"),
}
"""Each claim, and the hypothesis that it alone has."""
_NEEDS = {
    "short_step": "a short step",
    "rare_enough": "μp ≤ 1",
    "short_means": "μ ≤ k",
    "horizon": "t* ≥ 1",
}


class ScaledMeans:
    def __init__(self, problem: Problem, setting: Setting, last_step: int) -> None:
        self._last_step, self._horizon = last_step, setting.value(scaled.BEFORE_FIT.rhs)
        commonest = p(c), rational(max(problem.priors))
        self.hypotheses = {
            "short_step": setting.compare(
                scaled.SHORT_STEP,
                "a short step: η(σ² + μ² × the largest prior) = {} {} {}",
                commonest,
            ),
            "rare_enough": setting.compare(scaled.RARE_ENOUGH, "a rare class: μp = {} {} {}"),
            "short_means": setting.compare(scaled.SHORT_MEANS, "short means: μ = {} {} k = {}"),
            "horizon": setting.compare(
                scaled.BEFORE_FIT, "the last step: t = {} {} t* = {}", (t, problem.steps)
            ),
        }

    def failing(self, part: str) -> list[str]:
        """The hypotheses that rule out the minority or the balanced bound at every step."""
        _, own = _PARTS[part]
        names = [name for name in ("short_step", own) if not self.hypotheses[name].holds]
        return [*names, "horizon"] if self._horizon < 1 else names

    @property
    def guarantees(self) -> dict[str, Formula]:
        """The conclusions about GD's gaps that hold until t*."""
        return {x: claim.claim for x, (claim, _) in _PARTS.items() if not self.failing(x)}

    def to_json(self) -> dict[str, Any]:
        parts = {
            part: {"applies_until": 0 if failing else self._last_step, "failing": failing}
            for part in _PARTS
            for failing in [self.failing(part)]
        }
        return {"hypotheses": {name: asdict(x) for name, x in self.hypotheses.items()}, **parts}

    def describe(self) -> Iterator[str]:
        yield from map(str, self.hypotheses.values())
        for part, (claim, _) in _PARTS.items():
            if needs := [_NEEDS[name] for name in self.failing(part)]:
                yield f"GD's {part} bound does not apply: it needs {' and '.join(needs)}."
            else:
                yield f"GD's {part} bound applies up to t = {self._last_step:,} ({claim.id})."
        yield "The paper's own theorems, and the bounds on NGD, assume means of norm 1."
