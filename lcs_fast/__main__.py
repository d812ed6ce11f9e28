"""The command's process, which Ctrl-C ends quietly at any time. So this file imports nothing slow."""

import _thread
import os
import signal
import sys
import threading
from typing import Any

_INTERRUPTED = 130


def main() -> None:
    interrupted = False

    def interrupt(*_: Any) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    ours = signal.getsignal(signal.SIGINT) is signal.default_int_handler  # a background job ignores it
    try:
        if ours:  # nothing needs tidying yet
            signal.signal(signal.SIGINT, lambda *_: os._exit(_INTERRUPTED))
        from lcs_fast import cli

        if ours:
            sys.unraisablehook = _repeat_if_lost
            signal.signal(signal.SIGINT, interrupt)
        cli.main()
    except BaseException:
        if interrupted:  # a library may have turned it into an error of its own, as imports do
            sys.exit(_INTERRUPTED)
        raise


def _repeat_if_lost(unraisable: Any) -> None:
    """Python prints and drops a KeyboardInterrupt that arrives in a destructor, and Numba's compiler runs many."""
    if unraisable.exc_type is KeyboardInterrupt:
        threading.Timer(0.01, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(unraisable)


if __name__ == "__main__":
    main()
