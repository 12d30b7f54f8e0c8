"""The results file: an experiment's settings, its data, and the curves of its finished runs."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from verify.errors import InputError
from verify.experiments.settings import Value
from verify.files import write_text

FORMAT = 1
MAX_BYTES = 2**30
FINISHED, DIVERGED = "finished", "diverged"


@dataclass(frozen=True)
class Setup:
    """All that decides a run's result, apart from its optimiser and its seed."""

    experiment: str
    settings: Mapping[str, Value]
    data: Mapping[str, str | int] | None

    def require_same(self, stored: "Setup", path: Path) -> None:
        """Refuse to add to, or go on from, a file that was made with another setup."""
        if stored == self:
            return
        changes = [
            f"{name} was {stored.settings.get(name)!r:.40}, not {self.settings.get(name)!r:.40}"
            for name in sorted({*stored.settings, *self.settings})
            if stored.settings.get(name) != self.settings.get(name)
        ]
        if stored.experiment != self.experiment:
            cause = "another experiment"
        elif changes:
            cause = f"other settings ({'; '.join(changes[:4])}{'; ...' if changes[4:] else ''})"
        else:
            cause = "other images"
        raise InputError(
            f"{path} was made with {cause}. Choose another --out, or discard it with --overwrite."
        )


@dataclass(frozen=True)
class Run:
    """One optimiser on one seed. Each metric has a value for each entry of `metrics["step"]`."""

    optimizer: str
    seed: int
    status: str
    steps: int
    """The number of steps taken."""
    seconds: float
    """The processor time that they took."""
    metrics: Mapping[str, list[float]]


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
        runs = [asdict(run) for run in self.runs]
        return {**asdict(self.setup), "preset": self.preset, "runs": runs}


def write_results(path: Path, results: Results) -> None:
    """Replace the file, with one line for each run."""
    fields = {"format": FORMAT, **results.fields()}
    runs = [json.dumps(run, allow_nan=False, separators=(",", ":")) for run in fields.pop("runs")]
    head = json.dumps(fields, indent=1).removesuffix("\n}")
    write_text(path, head + ',\n "runs": [\n  ' + ",\n  ".join(runs) + "\n ]\n}\n")


def read_results(path: Path) -> Results:
    """Read a results file, or say what is wrong with it."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES:,} bytes: it is not a results file.")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    return parse_results(content, path)


def parse_results(content: bytes, path: Path) -> Results:
    """The results in `content`, which came from `path`."""
    try:
        fields = json.loads(content)
        version = _typed(fields["format"], int)
        if version <= FORMAT:
            return _results(fields)
    except (ValueError, KeyError, TypeError, RecursionError, OverflowError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise _damaged(path, cause) from error
    raise InputError(
        f"{path} has format {version}, and this version reads up to {FORMAT}. Upgrade certiform."
    )


def _damaged(path: Path, cause: object) -> InputError:
    return InputError(
        f"{path} is damaged, or was not written by certiform: {cause}. "
        "Choose another --out, or discard it with --overwrite."
    )


def _typed(value: Any, *kinds: type) -> Any:
    if type(value) not in kinds:
        raise TypeError(f"{value!r:.40} stands where {kinds[0].__name__} is expected")
    return value


def _results(fields: dict[str, Any]) -> Results:
    setup = Setup(
        _typed(fields["experiment"], str),
        _typed(fields["settings"], dict),
        _typed(fields["data"], dict, type(None)),
    )
    runs = tuple(_run(_typed(run, dict)) for run in _typed(fields["runs"], list))
    if len({(run.optimizer, run.seed) for run in runs}) < len(runs):
        raise ValueError("a run is listed twice")
    return Results(setup, _typed(fields["preset"], str), runs)


def _run(fields: dict[str, Any]) -> Run:
    metrics = _typed(fields["metrics"], dict)
    for name, values in metrics.items():
        finite = all(math.isfinite(_typed(value, float, int)) for value in _typed(values, list))
        if not finite or len(values) != len(metrics["step"]):
            raise ValueError(f"{name!r:.40} is not one finite number for each step")
    return Run(
        _typed(fields["optimizer"], str),
        _typed(fields["seed"], int),
        _typed(fields["status"], str),
        _typed(fields["steps"], int),
        _typed(fields["seconds"], float, int),
        metrics,
    )
