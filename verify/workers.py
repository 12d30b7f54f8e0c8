"""A process that answers requests in JSON, and is killed when one takes too long."""

import atexit
import faulthandler
import importlib
import json
import os
import queue
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

START_SECONDS = 300.0
ORPHAN_SECONDS = 10.0
"""A worker whose parent is gone ends itself this long after a request's limit."""
MAX_MEMORY = 4 * 2**30

# Our own packages come first, whatever the user's folder holds; nothing else changes its order.
_START = """
import json, sys
root, paths, module = json.loads(sys.argv[1])
sys.path.insert(0, root)
import theory, verify
sys.path = [*sys.path[1:], *paths, root]
from verify.workers import serve
serve(module)
"""


class WorkerError(Exception):
    """A request got no answer. The message says why."""


class Worker:
    """Calls `handle(request)` of a module in another process, started anew after a failure."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._process: subprocess.Popen[bytes] | None = None
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._owner, self._ready = os.getpid(), False

    def start(self) -> None:
        """Begin to load, if the process is not running, without waiting for it."""
        if self._process and self._owner == os.getpid() and self._process.poll() is None:
            return
        self.stop()
        paths = [path for path in map(str, sys.path) if os.path.isabs(path)]
        settings = json.dumps([str(Path(__file__).parents[1]), paths, self._module])
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, settings],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"},
        )
        self._owner, self._replies = os.getpid(), queue.SimpleQueue()
        arguments = self._process.stdout, self._replies
        threading.Thread(target=_forward, args=arguments, daemon=True).start()
        atexit.register(self.stop)

    def wait(self) -> None:
        """Return once the process has loaded, so that loading takes no request's time."""
        self.start()
        if not self._ready:
            self._exchange(b"", START_SECONDS)
            self._ready = True

    def ask(self, request: object, seconds: float) -> Any:
        self.wait()
        reply = self._exchange(json.dumps([request, seconds]).encode() + b"\n", seconds)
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

    def _exchange(self, line: bytes, seconds: float) -> Any:
        assert self._process and self._process.stdin
        try:
            with suppress(OSError):
                self._process.stdin.write(line)
                self._process.stdin.flush()
            reply = self._replies.get(timeout=seconds)
        except queue.Empty:
            self.stop()
            raise WorkerError(f"it was stopped at the time limit of {seconds:g} s") from None
        except BaseException:
            self.stop()  # Or the next request would get this one's answer.
            raise
        if not reply.endswith(b"\n"):
            self.stop()
            raise WorkerError("the solver's process crashed")
        return json.loads(reply)


def _forward(stream: IO[bytes], replies: queue.SimpleQueue[bytes]) -> None:
    with stream:
        for line in stream:
            replies.put(line)
    replies.put(b"")


def serve(module: str) -> None:
    """The worker's side. What a library prints goes nowhere, so it cannot pass for a reply."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with open(os.dup(1), "w") as replies, open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        handle = importlib.import_module(module).handle
        os.dup2(nowhere.fileno(), 2)
        _limit_resources()
        print("{}", file=replies, flush=True)
        for line in sys.stdin.buffer:
            request, seconds = json.loads(line)
            faulthandler.dump_traceback_later(seconds + ORPHAN_SECONDS, exit=True, file=nowhere)
            try:
                reply = json.dumps({"answer": handle(request)})
            except Exception as error:
                reply = json.dumps({"error": f"{type(error).__name__}: {error}"[:300]})
            faulthandler.cancel_dump_traceback_later()
            print(reply, file=replies, flush=True)


def _limit_resources() -> None:
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
