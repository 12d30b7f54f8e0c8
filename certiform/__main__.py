"""`python -m certiform`."""

import _thread
import gc
import importlib
import os
import sys
import threading


def main() -> None:
    """Run the command line. Ctrl-C ends it quietly, even while it loads."""
    sys.unraisablehook = _repeat_interrupt
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(130)


def _repeat_interrupt(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops a Ctrl-C that lands in a destructor, and z3's objects all have one."""
    if lost.exc_type is KeyboardInterrupt:
        threading.Timer(0.01, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(lost)


def _run() -> None:
    """Load our own packages, whatever modules the user's folder or PYTHONPATH holds."""
    root, here = os.path.dirname(os.path.dirname(os.path.abspath(__file__))), os.getcwd()
    sys.path[:] = [root, *(path for path in sys.path if os.path.abspath(path) != here)]
    for package in "theory", "verify", "figures":
        importlib.import_module(package)
    sys.path.append(sys.path.pop(0))

    # Proofs make many small objects and few cycles: frequent collections only cost time.
    gc.set_threshold(50_000)

    from certiform import cli

    cli.main()


if __name__ == "__main__":
    main()
