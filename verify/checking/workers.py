"""A process that answers requests and is killed when one takes too much CPU time.

Requests and replies are pickled: both ends are our own code, and the pipes are private.

Each job is a process, with 4 GiB on Linux, that is killed at its limit of CPU time. Against hangs
it is also stopped after 60 s plus 20 times the limit, not counting pauses; on Windows that is the
only hard limit.
"""

import atexit
import ctypes
import gc
import importlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from typing import IO, Any

from certiform.verify.kernel import clock

START_SECONDS = 30.0
MAX_MEMORY = 4 * 2**30
_PR_SET_PDEATHSIG = 1
_SETTINGS = {
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    # glibc then keeps the memory of one z3 context for the next, and saves mapping it anew.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**28),
}


_Process = subprocess.Popen[bytes]


class WorkerError(Exception):
    """A request got no answer. The message says why."""


class TimeLimitError(WorkerError):
    """More time might have given an answer."""


class Worker:
    """Calls `handle(request)` of a module in another process, started anew after a failure."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._process: _Process | None = None
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._owner, self._ready, self.closed = os.getpid(), False, False

    def start(self) -> _Process:
        """Begin to load, if the process is not running, without waiting for it."""
        process = self._process
        if process and self._owner == os.getpid() and process.poll() is None:
            return process
        self.stop()
        self._require_open()
        self._owner, self._replies = os.getpid(), queue.SimpleQueue()
        command = [sys.executable, "-P", "-m", __name__, self._module, str(self._owner)]
        started = Future[_Process]()
        threading.Thread(target=_run, args=(command, started, self._replies), daemon=True).start()
        self._process = process = started.result()
        atexit.register(self.stop)
        return process

    def wait(self) -> _Process:
        """Return once the process has loaded, so that loading takes no request's time."""
        process = self.start()
        if not self._ready:
            self._exchange(process, b"", START_SECONDS)
            self._ready = True
        return process

    def ask(self, request: object, seconds: float) -> Any:
        reply = self._exchange(self.wait(), _framed((request, seconds)), seconds)
        if "error" in reply:
            raise WorkerError(f"the solver failed with {reply['error']}")
        return reply["answer"]

    def stop(self) -> None:
        process, self._process, self._ready = self._process, None, False
        atexit.unregister(self.stop)
        if process and process.stdin and self._owner == os.getpid():
            process.kill()
            process.wait()
            with suppress(OSError):
                process.stdin.close()

    def close(self) -> None:
        """Stop for good. What another thread is asking, or asks later, fails at once."""
        self.closed = True
        self.stop()

    def _require_open(self) -> None:
        if self.closed:
            raise WorkerError("the solver was stopped")

    def _exchange(self, process: _Process, message: bytes, seconds: float) -> Any:
        assert process.stdin
        try:
            with suppress(OSError, ValueError):  # The missing reply says that it has ended.
                process.stdin.write(message)
                process.stdin.flush()
            reply = self._reply(seconds)
        except BaseException:
            self.stop()  # Or the next request would get this one's answer.
            raise
        if reply:
            return pickle.loads(reply)
        self.stop()
        if clock.was_killed(process.wait()):
            raise TimeLimitError(f"it was stopped at the time limit of {seconds:g} s")
        raise WorkerError("the solver's process crashed")

    def _reply(self, seconds: float) -> bytes:
        for _ in range(clock.backstop_ticks(seconds)):
            self._require_open()
            with suppress(queue.Empty):
                return self._replies.get(timeout=clock.TICK)
        raise TimeLimitError("it was stopped, because it hung or the machine gave it no time")


def _run(command: list[str], started: Future[_Process], replies: queue.SimpleQueue[bytes]) -> None:
    """Start the process and pass its replies on. Linux ties its life to that of this thread."""
    if hasattr(signal, "pthread_sigmask"):  # Inherited, so Ctrl-C cannot hit it while it loads.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **_SETTINGS, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
    except Exception as error:
        started.set_exception(error)
        return
    started.set_result(process)
    assert process.stdout
    with process.stdout:
        for reply in _messages(process.stdout):
            replies.put(reply)
    replies.put(b"")


def _framed(content: object) -> bytes:
    try:
        return pickle.dumps(pickle.dumps(content))
    except RecursionError:
        raise WorkerError("a formula is nested too deeply") from None


def _messages(stream: IO[bytes]) -> Iterator[bytes]:
    """Until the other end stops, perhaps in the middle of one."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(stream)


def serve(module: str, parent: int) -> None:
    """The worker's side. What a library prints goes nowhere, so it cannot pass for a reply."""
    if sys.platform == "linux":  # This works even in native code that lets no thread run.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    follow(parent)
    gc.set_threshold(50_000)  # Proofs make many small objects and few cycles.
    with open(os.dup(1), "wb") as replies, open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        handle = importlib.import_module(module).handle
        os.dup2(nowhere.fileno(), 2)
        _limit_resources()
        replies.write(_framed("ready"))
        replies.flush()
        for message in _messages(sys.stdin.buffer):
            try:
                request, seconds = pickle.loads(message)
                with clock.killed_after(seconds):
                    reply = _framed({"answer": handle(request)})
            except Exception as error:
                reply = _framed({"error": f"{type(error).__name__}: {error}"[:300]})
            replies.write(reply)
            replies.flush()


def follow(parent: int) -> None:
    """Set a worker up to end with the command. After `kill -9` it would otherwise live on."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C the command ends its workers.

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _limit_resources() -> None:
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))


if __name__ == "__main__":
    _, service, parent_id = sys.argv
    serve(service, int(parent_id))
