"""Faults in the simulator's update rules, each with the claim whose check should notice it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from certiform.verify.agreement.simulator import SIMULATOR, Rule, Simulator
from certiform.verify.dynamics.population import DataModel, Moments
from certiform.verify.dynamics.regression import Batch, Regression
from certiform.verify.dynamics.run import Floats
from certiform.verify.optimizers.base import Array, Optimizer, State

SLIGHT = 1e-5


@dataclass(frozen=True)
class Fault:
    claim: str
    change: str
    simulator: Simulator


@dataclass(frozen=True)
class _Faulty:
    """An optimiser that takes `alter(step, previous step, gradient)` in place of its step."""

    rule: Optimizer
    alter: Callable[[Array, Array, Array], Array]

    def init(self, parameter: Array) -> State:
        return self.rule.init(parameter)

    def update(self, gradient: Array, state: State) -> tuple[Array, State]:
        step, following = self.rule.update(gradient, state)
        taken = self.alter(step, state.get("previous", 0 * step), gradient)
        return taken, following | {"previous": step}


_OF_ANY_STEP: dict[str, Callable[[Array, Array, Array], Array]] = {
    "steps uphill": lambda step, *_: -step,
    "takes half a step": lambda step, *_: step / 2,
    f"steps too far by {SLIGHT:g}": lambda step, *_: step * (1 + SLIGHT),
    "leaves out the last row": lambda step, *_: np.concatenate([step[:-1], 0 * step[-1:]]),
    f"adds {SLIGHT:g} of the gradient": lambda step, _, gradient: step + SLIGHT * gradient,
}
_OF_A_RUN: dict[str, Callable[[Array, Array, Array], Array]] = {
    "is one step late": lambda _, previous, __: previous,
    "has momentum 0.01": lambda step, previous, _: step + previous / 100,
}
_NOTICED_BY = {
    "gd": "specgd.gd-closed-form",
    "specgd": "specgd.prop2",
    "ngd": "specgd.ngd",
    "signgd": "specgd.signgd.aligned",
    "muon": "specgd.muon.early",
    "adam": "specgd.adam-is-signgd",
    "shampoo": "specgd.shampoo-is-specgd",
}
_MIX_UPS = (("gd", "ngd"), ("ngd", "specgd"), ("specgd", "ngd"), ("specgd", "signgd"))

_WRONG_SETTINGS: tuple[tuple[str, str, dict[str, Any]], ...] = (
    ("specgd.muon.early", "muon", {"momentum": 0.0}),
    ("specgd.muon.early", "muon", {"nesterov": False}),
    ("specgd.muon-is-specgd", "muon", {"momentum": SLIGHT}),
    ("specgd.muon.newton-schulz", "muon", {"newton_schulz_steps": None}),
    ("specgd.muon.singular-values", "muon", {"coefficients": (3.4445, -4.775, 2.0316)}),
    ("specgd.shampoo.entries", "shampoo", {"beta2": 0.999}),
    ("specgd.shampoo.entries", "shampoo", {"eps": SLIGHT}),
)


class _WithoutNoise(DataModel):
    def moments(self) -> Moments:
        return DataModel(self.priors, self.means, 0).moments()


class _WithoutTheHalf(DataModel):
    def class_loss(self, weights: Floats) -> Floats:
        return 2 * super().class_loss(weights)


class _Whitened(Moments):
    def gradient(self, weights: Floats) -> Floats:
        return weights - self.cross


class _Decaying(Moments):
    def gradient(self, weights: Floats) -> Floats:
        return super().gradient(weights) + SLIGHT * weights


class _Halved(Regression):
    def gradient(self, weights: Floats, batch: Batch = slice(None)) -> Floats:
        return super().gradient(weights, batch) / 2


class _FullBatch(Regression):
    def gradient(self, weights: Floats, batch: Batch = slice(None)) -> Floats:
        return super().gradient(weights)


class _Summed(Regression):
    def gradient(self, weights: Floats, batch: Batch = slice(None)) -> Floats:
        return super().gradient(weights, batch) * len(self.targets[batch])


class _Ridge(Regression):
    def gradient(self, weights: Floats, batch: Batch = slice(None)) -> Floats:
        return super().gradient(weights, batch) + SLIGHT * weights


_OF_THE_PROBLEM: tuple[tuple[str, str, dict[str, Any]], ...] = (
    ("specgd.moments", "the moments leave out the noise", {"model": _WithoutNoise}),
    ("specgd.class-loss", "the loss leaves out its ½", {"model": _WithoutTheHalf}),
    ("specgd.gradient", "the gradient takes Σx for I", {"moments": _Whitened}),
    ("specgd.gd-flow", f"the gradient has weight decay {SLIGHT:g}", {"moments": _Decaying}),
    ("specgd.eq13", f"the gradient has weight decay {SLIGHT:g}", {"moments": _Decaying}),
    ("specgd.cycle-stability", "the gradient takes Σx for I", {"moments": _Whitened}),
    ("direction.toy.gd", "the gradient leaves out its factor 2", {"regression": _Halved}),
    ("direction.toy.sgd", "SGD takes the full batch", {"regression": _FullBatch}),
    ("direction.orthogonal.epoch", "a batch is summed, not averaged", {"regression": _Summed}),
    ("direction.min-norm", f"the gradient has weight decay {SLIGHT:g}", {"regression": _Ridge}),
    ("direction.orthogonal.thm1", "SGD takes the full batch", {"regression": _FullBatch}),
    ("direction.orthogonal.thm1.sgd", "SGD takes the full batch", {"regression": _FullBatch}),
    ("direction.overlap.thm3", "a batch is summed, not averaged", {"regression": _Summed}),
    ("direction.probable.thm1", "SGD takes the full batch", {"regression": _FullBatch}),
    ("specgd.groups.two-outputs", "the gradient takes Σx for I", {"moments": _Whitened}),
    ("direction.general.thm2", f"the gradient has weight decay {SLIGHT:g}", {"regression": _Ridge}),
)


def faults() -> Iterator[Fault]:
    for name, claim in _NOTICED_BY.items():
        one_step = name in ("adam", "shampoo")
        for change, alter in (_OF_ANY_STEP | ({} if one_step else _OF_A_RUN)).items():
            yield _fault(
                claim, f"{name} {change}", {name: _altered(getattr(SIMULATOR, name), alter)}
            )
    for name, other in ("ngd", "specgd"), ("specgd", "signgd"), ("signgd", "ngd"):
        wrong_rule = {name: getattr(SIMULATOR, other)}
        yield _fault(f"specgd.steepest.{name}", f"{name} takes {other}'s step", wrong_rule)
    for name, other in _MIX_UPS:
        yield _fault(_NOTICED_BY[name], f"{name} runs {other}", {name: getattr(SIMULATOR, other)})
    for claim, name, wrong in _WRONG_SETTINGS:
        change = ", ".join(f"{setting} = {value}" for setting, value in wrong.items())
        yield _fault(claim, f"{name} has {change}", {name: _fixed(getattr(SIMULATOR, name), wrong)})
    yield from (_fault(*entry) for entry in _OF_THE_PROBLEM)


def _fault(claim: str, change: str, parts: dict[str, Any]) -> Fault:
    return Fault(claim, f"simulator: {change}", replace(SIMULATOR, **parts))


def _altered(rule: Rule, alter: Callable[[Array, Array, Array], Array]) -> Rule:
    return lambda *settings, **named: _Faulty(rule(*settings, **named), alter)


def _fixed(rule: Rule, wrong: dict[str, Any]) -> Rule:
    return lambda *settings, **named: rule(*settings, **(named | wrong))
