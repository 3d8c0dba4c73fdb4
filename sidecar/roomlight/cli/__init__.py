"""The `roomlight` command. Command NAME is the function `roomlight.cli.NAME.NAME`."""

import logging
import os
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from roomlight.errors import RoomlightError

# In the order that --help lists them.
COMMANDS = [
    "demo",
    "serve",
    "pair",
    "composite",
    "estimate",
    "record",
    "install",
    "calibrate",
    "doctor",
    "bench",
    "evaluate",
]

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for _name in COMMANDS:
    app.command()(getattr(import_module(f"roomlight.cli.{_name}"), _name))


def _print_version(is_requested: bool) -> None:
    if is_requested:
        from importlib.metadata import version

        print(f"roomlight {version('roomlight')}")
        raise typer.Exit


@app.callback()
def _parse_global_options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Light a virtual scene like the room the player stands in, and show their real hands in it."""


def _interrupt_on_termination_signals() -> None:
    """Make SIGTERM, SIGHUP and Windows' SIGBREAK raise KeyboardInterrupt, so that they clean up as Ctrl-C does."""
    is_terminating = False

    def handle_signal(*_: object) -> None:
        nonlocal is_terminating
        if not is_terminating:  # A closing terminal can send SIGHUP twice, which must not abort the clean-up.
            is_terminating = True
            raise KeyboardInterrupt

    for name in "SIGTERM", "SIGHUP", "SIGBREAK":
        # nohup starts the process with SIGHUP ignored.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, handle_signal)


def main() -> None:
    _interrupt_on_termination_signals()
    # Silence OpenCV's and FFmpeg's logs, so that a corrupt file gives one error line.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    # These thread pools would otherwise busy-wait on every core, which the game needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "2")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("roomlight").setLevel(logging.INFO)
    # On Windows, output sent to a pipe has a code page that lacks most of Unicode.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="roomlight")
    except (RoomlightError, OSError) as error:
        # A file's name may contain line breaks or terminal escape sequences.
        sys.exit("".join(c if c.isprintable() else repr(c)[1:-1] for c in str(error)))
