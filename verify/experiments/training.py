"""What an experiment is, and the parts of a training loop that the experiments share."""

import time
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

import numpy as np

from certiform.verify.errors import InputError
from certiform.verify.experiments.devices import CPU, Device
from certiform.verify.experiments.network import Network, Parameters
from certiform.verify.experiments.settings import Settings, Value
from certiform.verify.optimizers.arrays import to_host
from certiform.verify.optimizers.base import Array, Optimizer, State, checks_read_together
from certiform.verify.optimizers.nesting import nest, unnest

S = TypeVar("S", bound=Settings)


def stream(seed: int, purpose: str, number: int = 0) -> np.random.Generator:
    """Random numbers that depend on these alone, so that no generator needs a checkpoint."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode()), number])


def _layout(parameters: Parameters) -> dict[str, object]:
    return {name: (array.shape, array.dtype) for name, array in parameters.items()}


class Batches:
    """Mini-batches from a fresh shuffle in each epoch. An epoch's last batch may be smaller."""

    def __init__(self, samples: int, size: int, seed: int) -> None:
        self.samples, self.size, self.seed = samples, size, seed
        self.per_epoch = -(-samples // size)
        self._epoch, self._order = -1, np.arange(samples)
        self._device = CPU

    def move(self, device: Device) -> None:
        """Give indices on `device`, which gets each epoch's order in one piece."""
        self._epoch, self._device = -1, device

    def __getitem__(self, step: int) -> Array:
        epoch, position = divmod(step, self.per_epoch)
        if epoch != self._epoch:
            self._epoch = epoch
            order = stream(self.seed, "shuffle", epoch).permutation(self.samples)
            self._order = self._device.put(order)
        return self._order[position * self.size : (position + 1) * self.size]


class Training(ABC):
    """One optimiser on one seed. All that changes from step to step is in `snapshot`."""

    steps: int
    inputs: Array
    batches: Batches | None = None
    device = CPU
    spacing = 1
    """Measurements are even in step^(1/spacing): a higher value puts more of them early."""
    period = 1
    """The number of steps after which their cost repeats."""

    def __init__(self, parameters: Parameters, optimizer: Optimizer) -> None:
        self.parameters, self.optimizer = parameters, optimizer
        self.states = {name: optimizer.init(array) for name, array in parameters.items()}

    @abstractmethod
    def gradient(self, step: int) -> Parameters:
        """The gradient for the step after `step` steps."""

    @abstractmethod
    def measure(self, step: int) -> dict[str, float]:
        """The metrics after `step` steps."""

    def advance(self, step: int) -> None:
        """Take the step after `step` steps."""
        self.descend(self.gradient(step))

    def descend(self, gradient: Parameters) -> None:
        """Let the optimiser move each parameter that has a gradient."""
        with checks_read_together():
            for name, array in gradient.items():
                change, self.states[name] = self.optimizer.update(array, self.states[name])
                self.parameters[name] -= change

    def move(self, device: Device) -> None:
        """Go from the host to `device`, with all that a step reads. Step counters stay behind."""
        self.device, self.inputs = device, device.put(self.inputs)
        for arrays in (self.parameters, *self.states.values()):
            arrays |= {name: device.put(array) for name, array in arrays.items() if name != "step"}
        if self.batches:
            self.batches.move(device)

    def measured_steps(self, measurements: int) -> set[int]:
        """The steps after which to measure, with the start and the end."""
        shares = np.linspace(0, 1, measurements + 1) ** self.spacing
        return {round(self.steps * share) for share in shares.tolist()}

    def timed(self, action: Callable[[], object]) -> float:
        """The seconds until the device has done `action`."""
        self.device.wait()
        start = time.perf_counter()
        action()
        self.device.wait()
        return time.perf_counter() - start

    def time_step(self, step: int) -> float:
        """The seconds of one step, for an estimate. It may spoil the run."""
        return self.timed(lambda: self.advance(step))

    def time_measurement(self) -> float:
        """The seconds of one measurement, for an estimate."""
        return self.timed(lambda: self.measure(0))

    def snapshot(self) -> State:
        """The arrays that a checkpoint must hold, on the host."""
        arrays = nest("parameter", self.parameters)
        for name, state in self.states.items():
            arrays |= nest(f"optimizer/{name}", state)
        return {name: to_host(array) for name, array in arrays.items()}

    def fits(self, arrays: State) -> bool:
        """Whether a `snapshot` has this run's parameters."""
        stored = unnest("parameter", arrays)
        return _layout(stored) == _layout(self.parameters)

    def restore(self, arrays: State) -> None:
        """Go back to a `snapshot`, before any `move`."""
        self.parameters = unnest("parameter", arrays)
        self.states = {name: unnest(f"optimizer/{name}", arrays) for name in self.states}


class NetworkTraining(Training):
    """Of a network on labelled inputs."""

    network: Network
    labels: Array

    def move(self, device: Device) -> None:
        """With the labels, and in chunks that suit the device."""
        super().move(device)
        self.labels = device.put(self.labels)
        self.network = replace(self.network, chunk=device.chunk_size(self.network.chunk))


@dataclass(frozen=True)
class Preset:
    """Changes to the paper's settings, and the default number of seeds."""

    changes: Mapping[str, Value]
    seeds: int
    extras: bool = False
    """Whether the experiment's `extra_optimizers` run by default."""
    calibration: Mapping[str, float] = field(default_factory=dict)
    """Factors on the experiment's `scaled_step_sizes`, found by comparison with a full-size run."""


def _none_scaled(settings: Settings) -> Mapping[str, float]:
    return {}


@dataclass(frozen=True)
class Experiment(Generic[S]):
    """`start(settings, optimizer, seed, images)` sets up a run; `dataset` names its images.

    Every run has at least the `metrics`, which are what the figure needs. `optimizers` are those
    that the paper compares. `scaled_step_sizes` carries its step sizes to another model size.
    """

    name: str
    paper: S
    presets: Mapping[str, Preset]
    optimizers: tuple[str, ...]
    metrics: tuple[str, ...]
    start: Callable[[S, str, int, Any], Training]
    dataset: str | None = None
    extra_optimizers: tuple[str, ...] = ()
    scaled_step_sizes: Callable[[S], Mapping[str, float]] = _none_scaled

    @property
    def all_optimizers(self) -> tuple[str, ...]:
        """The paper's, then the others."""
        return self.optimizers + self.extra_optimizers

    def usual_optimizers(self, preset: str) -> tuple[str, ...]:
        """Those that a preset runs unless others are asked for."""
        return self.all_optimizers if self.presets[preset].extras else self.optimizers

    def settings(self, preset: str, overrides: Mapping[str, Value] | None = None) -> S:
        """The settings of a preset, with the user's overrides. Step sizes not given are scaled."""
        if preset not in self.presets:
            raise InputError(f"There is no preset {preset!r:.40}: use {', '.join(self.presets)}.")
        given = {**self.presets[preset].changes, **(overrides or {})}
        settings = self.paper.changed(given)
        factors = self.presets[preset].calibration
        scaled: dict[str, Value] = {
            name: f"{size * factors.get(name, 1):.3g}"
            for name, size in self.scaled_step_sizes(settings).items()
        }
        return settings.changed(scaled | given)
