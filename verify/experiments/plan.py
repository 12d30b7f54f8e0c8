"""A request, checked and resolved: which runs, with which settings, on which images."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from certiform.verify.errors import InputError
from certiform.verify.experiments.catalogue import experiment_named
from certiform.verify.experiments.devices import CPU, Device
from certiform.verify.experiments.images import GENERATED, Images, find_images
from certiform.verify.experiments.results import LATER_SETTINGS, Results, Setup
from certiform.verify.experiments.settings import Settings, Value
from certiform.verify.experiments.training import Experiment

MAX_SEEDS = 1000


@dataclass(frozen=True)
class Plan:
    """Each of `optimizers` is to run on the seeds 0 to `seeds` − 1."""

    experiment: Experiment[Any]
    preset: str
    settings: Settings
    optimizers: tuple[str, ...]
    seeds: int
    images: Images | None
    setup: Setup
    overrides: Mapping[str, Value]
    """The settings that the user gave."""
    has_usual_optimizers: bool
    """Whether the user left the optimisers to the preset."""
    device: Device

    def resuming(self, stored: Sequence[Results]) -> "Plan":
        """Under the saved settings, if this preset made them. What the user gave still holds."""
        saved = {name: x for each in stored for name, x in each.setup.settings.items()}
        try:
            if not stored or not all(map(self._has_preset_of, stored)):
                return self
            settings = self.experiment.settings(self.preset, {**saved, **self.overrides})
        except InputError:
            return self  # No run has such settings, so the folder will be refused.
        optimizers, extras = self.optimizers, self.experiment.extra_optimizers
        if self.has_usual_optimizers:
            optimizers = tuple(
                x for x in optimizers if x not in extras or f"{x}_step_size" in saved
            )
        values = settings.values()
        if not {*optimizers} & {*extras}:  # Then the folder still needs no settings for those.
            values = {
                name: x for name, x in values.items() if name in saved or name not in LATER_SETTINGS
            }
        setup = replace(self.setup, settings=values)
        return replace(self, settings=settings, optimizers=optimizers, setup=setup)

    def _has_preset_of(self, stored: Results) -> bool:
        """A checkpoint that names no preset is taken to have the one nearest to its settings."""
        if stored.preset:
            return stored.preset == self.preset
        distances, derived = {}, self.experiment.scaled_step_sizes(self.settings)
        for preset in self.experiment.presets:
            meant = self.experiment.settings(preset, self.overrides).values()
            different = stored.setup.settings.items() - meant.items()
            distances[preset] = sum(name not in derived for name, _ in different)
        return distances[self.preset] == min(distances.values())

    def runs(self) -> list[tuple[str, int]]:
        """Every optimiser and seed, seed by seed."""
        return [(name, seed) for seed in range(self.seeds) for name in self.optimizers]

    def notes(self) -> list[str]:
        """What was calibrated, and where the run cannot be what the settings ask for."""
        notes = [
            f"This preset's {name} was calibrated against a full-size run."
            for name in self.experiment.presets[self.preset].calibration
            if name not in self.overrides
        ]
        if self.settings.tf32 and (self.device == CPU or self.settings.dtype != "float32"):
            notes.append("tf32 has an effect only in float32 on --device cuda.")
        return notes + self._image_notes()

    def _image_notes(self) -> list[str]:
        if self.images is None:
            return []
        if self.images.name == GENERATED:
            return [f"Found no {self.experiment.dataset}: this smoke test uses generated images."]
        sizes = {"samples": self.images.train.labels, "test_samples": self.images.test.labels}
        return [
            f"{name} is {wanted:,}, but there are only {len(labels):,} images: all are used."
            for name, labels in sizes.items()
            if (wanted := getattr(self.settings, name, 0)) > len(labels)
        ]


def make_plan(
    name: str,
    preset: str = "quick",
    overrides: Mapping[str, Value] | None = None,
    *,
    optimizers: Sequence[str] | None = None,
    seeds: int | None = None,
    data_dir: Path | None = None,
    device: Device = CPU,
) -> Plan:
    """Check a request, and only then load its images."""
    experiment = experiment_named(name)
    settings = experiment.settings(preset, overrides)
    usual = experiment.usual_optimizers(preset)
    chosen = usual if optimizers is None else tuple(dict.fromkeys(optimizers))
    for optimizer in chosen or ("",):
        if optimizer not in experiment.all_optimizers:
            known = ", ".join(experiment.all_optimizers)
            raise InputError(f"{name} has no optimiser {optimizer!r:.40}: use {known}.")
    if seeds is None:
        seeds = experiment.presets[preset].seeds
    if not 1 <= seeds <= MAX_SEEDS:
        raise InputError(f"The number of seeds must be from 1 to {MAX_SEEDS:,}, not {seeds}.")
    images = None
    if experiment.dataset:
        images = find_images(experiment.dataset, data_dir, smoke=preset == "smoke")
    setup = Setup(experiment.name, settings.values(), images.identity() if images else None)
    return Plan(
        experiment,
        preset,
        settings,
        chosen,
        seeds,
        images,
        setup,
        overrides or {},
        optimizers is None,
        device,
    )


@contextmanager
def within_memory() -> Iterator[None]:
    """Turn an allocation that fails into a message."""
    try:
        yield
    except MemoryError as error:
        raise InputError(
            f"These settings need more memory than there is ({error}). Choose smaller ones."
        ) from error
