"""`python -m certiform`."""

import gc
import importlib
import os
import sys


def main() -> None:
    """Run the command line, whatever modules the user's folder or PYTHONPATH holds."""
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
