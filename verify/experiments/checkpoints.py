"""The folder in which unfinished runs keep their state and show their progress."""

import json
import os
import secrets
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from certiform.verify.errors import InputError
from certiform.verify.experiments.results import FORMAT, Results, parse_results
from certiform.verify.files import replacing, write_text
from certiform.verify.optimizers.base import State
from certiform.verify.optimizers.nesting import nest

_DAMAGE = (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)
_SET_ASIDE = ".overwritten"


def run_name(optimizer: str, seed: int) -> str:
    """What a run's files are called."""
    return f"{optimizer}-{seed}"


class Position(NamedTuple):
    """How far a run has come, and how long that took on the clock."""

    step: int
    steps: int
    seconds_per_step: float


@dataclass(frozen=True)
class Checkpoints:
    """The file `owner` says which command may write here."""

    folder: Path

    def path(self, run: str) -> Path:
        """The checkpoint of a run."""
        return self.folder / f"{run}.npz"

    def save(self, run: str, results: Results, arrays: State) -> None:
        """Store a run's curves so far, as the only run of `results`, and its arrays."""
        header = json.dumps({"format": FORMAT, **results.fields()}).encode()
        members: dict[str, Any] = nest("state", arrays)
        with replacing(self.path(run)) as stream:
            np.savez(stream, header=np.frombuffer(header, np.uint8), **members)

    def load(self, run: str, *, arrays: bool = True) -> tuple[Results, State]:
        """What `save` stored. Nothing is unpickled."""
        path = self.path(run)
        try:
            with path.open("rb") as stream, np.lib.npyio.NpzFile(stream) as archive:
                results = parse_results(bytes(archive["header"]), path)
                names = [name for name in archive if arrays and name != "header"]
                state = {name.removeprefix("state/"): archive[name] for name in names}
            if len(results.runs) != 1:
                raise ValueError("it does not hold one run")
        except InputError:
            raise
        except _DAMAGE as error:
            raise InputError(
                f"The checkpoint {path} is damaged ({error}). Delete it to start that run again."
            ) from error
        return results, state

    def runs(self) -> list[str]:
        """The runs that have a checkpoint."""
        return sorted(path.stem for path in self.folder.glob("*-*.npz"))

    def discard(self, run: str) -> None:
        """Remove a run's checkpoint."""
        self.path(run).unlink(missing_ok=True)

    @contextmanager
    def overwriting(self, results: Path, token: str) -> Iterator[None]:
        """Set the `results` and all checkpoints aside, for `tidy` to remove.

        They come back if the block fails before it has saved anything, as when memory is short.
        """
        if results.is_dir():
            raise InputError(f"Cannot remove {results}: it is a folder.")
        paths = [path for path in (results, *map(self.path, self.runs())) if os.path.lexists(path)]
        try:
            moved = {path: path.replace(self.folder / (path.name + _SET_ASIDE)) for path in paths}
        except OSError as error:
            raise InputError(f"Cannot remove {error.filename}: {error.strerror}.") from error
        try:
            yield
        except Exception:
            if self.owner() == token and not results.exists() and not self.runs():
                for path, aside in moved.items():
                    aside.replace(path)
            raise

    def claim(self) -> str:
        """Take the folder over, which stops the runs of any earlier owner. Returns a token."""
        token = secrets.token_hex(8)
        write_text(self.folder / "owner", token)
        return token

    def owner(self) -> str | None:
        """The current owner's token, if the folder can be seen from here."""
        try:
            return (self.folder / "owner").read_text(errors="replace")
        except OSError:
            return None

    def require_owner(self, token: str) -> None:
        """Stop, if the folder has changed hands."""
        if self.owner() != token:
            raise InputError(f"Stopped: another command has taken over {self.folder}.")

    def tidy(self) -> None:
        """Remove all that is not a checkpoint, and the folder if that leaves it empty."""
        with suppress(OSError):
            for pattern in ("owner", "*.progress", ".*.partial", f"*{_SET_ASIDE}"):
                for path in self.folder.glob(pattern):
                    path.unlink(missing_ok=True)
            self.folder.rmdir()

    def report(self, run: str, position: Position) -> None:
        """Show a run's progress. It is only for display, so it is neither synced nor checked."""
        with suppress(OSError):
            (self.folder / f"{run}.progress").write_text(json.dumps(position))

    def position(self, run: str) -> Position | None:
        """What a run last reported."""
        try:
            return msgspec.json.decode(
                (self.folder / f"{run}.progress").read_bytes(), type=Position
            )
        except (OSError, msgspec.DecodeError):
            return None
