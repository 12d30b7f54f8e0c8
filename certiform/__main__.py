"""`python -m certiform`."""

import os
import sys

if __name__ == "__main__":
    # Python puts the working folder first on the path, where the user's theory.py would hide ours.
    root, here = os.path.dirname(os.path.dirname(os.path.abspath(__file__))), os.getcwd()
    sys.path[:] = [path for path in sys.path if here == root or os.path.abspath(path) != here]

    from certiform.cli import main

    main()
