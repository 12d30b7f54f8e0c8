"""The results file: an experiment's settings, its data, and the curves of its finished runs."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import msgspec

from certiform.verify.documents import damaged, json_pieces, parse_document
from certiform.verify.errors import InputError
from certiform.verify.experiments.settings import Value
from certiform.verify.files import read_text, write_text

FORMAT = 1
MAX_BYTES = 10**9
FINISHED, DIVERGED = "finished", "diverged"
LATER_SETTINGS = frozenset(
    {
        "muon_step_size",
        "muon_nesterov",
        "muon_scaled",
        "muon_newton_schulz",
        "nmd_step_size",
        "signum_step_size",
    }
)
"""A file may lack these: it was then made before there were such optimisers to run."""
_History = Annotated[str, msgspec.Meta(pattern=r"\A[a-z0-9+]+\Z", max_length=40)]
_KIND = "a file of certiform's results"
_REMEDY = "Choose another --out, or discard it with --overwrite."


@dataclass(frozen=True)
class Setup:
    """All that decides a run's result, apart from its optimiser and its seed."""

    experiment: str
    settings: Mapping[str, Value]
    data: Mapping[str, str | int] | None

    def changes(self, stored: "Setup") -> list[str]:
        """How its settings differ from the `stored` ones, in words."""
        return [
            f"{name} was {stored.settings.get(name)!r:.40}, not {self.settings.get(name)!r:.40}"
            for name in sorted({*stored.settings, *(self.settings.keys() - LATER_SETTINGS)})
            if stored.settings.get(name) != self.settings.get(name)
        ]

    def continues(self, stored: "Setup") -> bool:
        """Whether the runs in a file with the `stored` setup are runs of this one."""
        same_task = (stored.experiment, stored.data) == (self.experiment, self.data)
        return same_task and not self.changes(stored)

    def require_same(self, stored: "Setup", path: Path) -> None:
        """Refuse to add to, or go on from, a file that was made with another setup."""
        if self.continues(stored):
            return
        changes = self.changes(stored)
        if stored.experiment != self.experiment:
            cause = "another experiment"
        elif changes:
            cause = f"other settings ({'; '.join(changes[:4])}{'; ...' if changes[4:] else ''})"
        else:
            cause = "other images"
        raise InputError(f"{path} was made with {cause}. {_REMEDY}")


@dataclass(frozen=True)
class Run:
    """One optimiser on one seed. Each metric has a value for each entry of `metrics["step"]`."""

    optimizer: str
    seed: int
    status: str
    steps: int
    """The number of steps taken."""
    seconds: float
    """The processor time that they took, or on a GPU the time on the clock."""
    metrics: Mapping[str, list[int | float]]
    device: _History | None = None
    """`cpu` or `cuda`, or both joined by `+` in the order of their first use. A run from before
    there was a choice has none: it used the CPU, at its settings' `dtype`."""
    precision: _History | None = None
    """Of its matrix products: `float64`, `float32` or `tf32`, joined likewise."""


@dataclass(frozen=True)
class Results:
    """The content of a results file."""

    setup: Setup
    preset: str
    runs: tuple[Run, ...] = ()

    def with_runs(self, runs: Iterable[Run]) -> "Results":
        """The same experiment with these runs, sorted by seed and optimiser."""
        return replace(self, runs=tuple(sorted(runs, key=lambda run: (run.seed, run.optimizer))))

    def require_whole(self, optimizers: Sequence[str], metrics: Sequence[str], path: Path) -> None:
        """Refuse runs that the experiment cannot have made, as after an edit of the file."""
        grids: dict[str, object] = {}
        for run in self.runs:
            name = f"the run of {run.optimizer!r:.40} on seed {run.seed}"
            if run.optimizer not in optimizers or run.status not in (FINISHED, DIVERGED):
                raise _damaged(path, f"{name} has an unknown optimiser or status")
            if run.status == DIVERGED and not run.metrics:
                continue
            if lacking := [metric for metric in metrics if not run.metrics.get(metric)]:
                raise _damaged(path, f"{name} has no {lacking[0]}")
            steps = run.metrics["step"]
            if run.status == FINISHED and grids.setdefault(run.optimizer, steps) != steps:
                raise _damaged(path, f"{name} was measured at other steps than the other seeds")

    def fields(self) -> dict[str, Any]:
        """As JSON, without the format."""
        runs = [{key: x for key, x in asdict(run).items() if x is not None} for run in self.runs]
        return {**asdict(self.setup), "preset": self.preset, "runs": runs}


class _Document(msgspec.Struct, forbid_unknown_fields=True):
    """A results file, or a checkpoint's header. The next write would drop any other key."""

    format: int
    experiment: str
    settings: dict[str, Value]
    data: dict[str, str | int] | None
    preset: str
    runs: tuple[Run, ...]

    def __post_init__(self) -> None:
        if len({(run.optimizer, run.seed) for run in self.runs}) < len(self.runs):
            raise ValueError("a run is listed twice")
        for run in self.runs:
            for name, values in run.metrics.items():
                finite = all(abs(value) <= sys.float_info.max for value in values)
                if not finite or len(values) != len(run.metrics.get("step", ())):
                    raise ValueError(f"{name!r:.40} is not one finite number for each step")


def write_results(path: Path, results: Results) -> None:
    """Replace the file, with one line for each run."""
    fields = {"format": FORMAT, **results.fields()}
    write_text(path, "".join(json_pieces(fields | {"runs": iter(fields["runs"])})) + "\n")


def read_results(path: Path) -> Results:
    """Read a results file, or say what is wrong with it."""
    return parse_results(read_text(path, MAX_BYTES), path)


def parse_results(content: str | bytes, path: Path) -> Results:
    """The results in `content`, which came from `path`."""
    stored = parse_document(content, _Document, FORMAT, path, _KIND, _REMEDY)
    if "muon_step_size" in stored.settings:  # Before this setting, Muon's step was not scaled.
        stored.settings.setdefault("muon_scaled", False)
    stored.settings.setdefault("tf32", False)  # Before this setting, there was only the CPU.
    setup = Setup(stored.experiment, stored.settings, stored.data)
    return Results(setup, stored.preset, stored.runs)


def _damaged(path: Path, cause: str) -> InputError:
    return damaged(path, _KIND, cause, _REMEDY)
