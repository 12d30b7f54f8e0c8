"""`python -m certiform`."""

import _thread
import gc
import sys
import threading

_PROVING = ("certify", "check", "explain", "ledger", "prove", "recheck", "report")


def main() -> None:
    """Run the command line. Ctrl-C ends it quietly, even while it loads."""
    sys.unraisablehook = _repeat_interrupt
    # Proofs make many small objects and few cycles: frequent collections only cost time.
    gc.set_threshold(50_000)
    try:
        is_proving = any(command in _PROVING for command in sys.argv[1:2])
        if is_proving and {"-h", "--help"}.isdisjoint(sys.argv):
            from certiform.verify.checking.provers import start_early

            start_early()
        from certiform import cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)


def _repeat_interrupt(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops a Ctrl-C that lands in a destructor, and z3's objects all have one."""
    if lost.exc_type is KeyboardInterrupt:
        threading.Timer(0.01, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(lost)


if __name__ == "__main__":
    main()
