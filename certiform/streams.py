"""Standard output that fails with one message, or quietly if nobody reads it any more."""

import io
import sys
from typing import TYPE_CHECKING

from certiform.verify.errors import InputError

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

CLOSED_PIPE = 141
"""What a shell reports for any other program whose reader has gone."""


class _Output(io.FileIO):
    """After a failure it drops the rest, or Python would fail on it again as it exits."""

    _failed = False

    def write(self, data: "ReadableBuffer", /) -> int:
        if self._failed:
            return memoryview(data).nbytes
        try:
            return super().write(data)
        except OSError as error:
            self._failed = True
            if isinstance(error, BrokenPipeError):
                sys.exit(CLOSED_PIPE)
            raise InputError(f"Cannot write to standard output: {error.strerror}.") from error


def prepare_output() -> None:
    stream = sys.stdout
    if not isinstance(stream, io.TextIOWrapper):
        return
    if stream is sys.__stdout__ and not stream.isatty():
        buffer = io.BufferedWriter(_Output(stream.fileno(), "w", closefd=False))
        stream = io.TextIOWrapper(buffer, stream.encoding, line_buffering=stream.write_through)
        sys.stdout = stream
    stream.reconfigure(errors="backslashreplace")
