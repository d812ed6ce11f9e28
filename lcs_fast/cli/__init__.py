"""The `lcs-fast` command. Results go to standard output, and everything else to standard error."""

import atexit
import functools
import gc
import io
import os
import sys
import warnings
from typing import Annotated

import typer

from lcs_fast import __version__
from lcs_fast.cli import experiments, models, papers, scores, screen, show, strata, sweeps, warmup
from lcs_fast.cli.output import tell
from lcs_fast.sweeps import GaveUpError, PoolLostError, RunFailedError

__all__ = ["main"]

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    experiments.run,
    experiments.bisect,
    sweeps.sweep,
    sweeps.report,
    papers.reproduce,
    models.fit,
    models.predict,
    show.show,
    scores.cv,
    scores.score,
    screen.screen,
    strata.strata,
    warmup.warmup,
):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"lcs-fast {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Fast learning classifier systems: XCSF, XCS, UCS, and GAssist with ILAS."""


def main(arguments: list[str] | None = None) -> None:
    """Run a command. It exits with 2 for bad input, 1 if a run, a search or a cluster failed, and 130 on Ctrl-C."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    atexit.register(gc.freeze)  # collecting Numba's objects would delay the exit, and so Ctrl-C
    os.environ.setdefault("MPLBACKEND", "Agg")
    try:
        with warnings.catch_warnings():
            tell_once = functools.cache(tell)
            warnings.showwarning = lambda message, *_, **__: tell_once(f"warning: {message}")
            app(arguments, prog_name="lcs-fast")
    except (GaveUpError, RunFailedError) as error:
        tell(f"error: {error}")
        sys.exit(1)
    except PoolLostError as error:
        tell(f"error: {error}. The finished runs are stored, and the same command resumes the sweep.")
        sys.exit(1)
    except OSError as error:
        tell(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        sys.exit(2)
    except (ValueError, ImportError, MemoryError) as error:
        tell(f"error: {str(error) or 'out of memory'}")
        sys.exit(2)
