"""The process that loads the OpenXR runtime. It writes pickled messages to stdout until stdin is closed."""

import os
import pickle
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

from roomlight.errors import RoomlightError
from roomlight.xr.messages import Message, NonRetryableError

SAMPLE_INTERVAL_S = 0.01
"""A runtime need keep only 50 ms of past poses, less than a camera's latency, so the parent keeps its own history."""
SHUTDOWN_TIMEOUT_S = 2.0


def main() -> None:
    # Runtimes log to stdout, and on Windows a DLL can block while loading if another thread is reading stdin.
    stdin_descriptor, pipe = _detach_descriptor(0), os.fdopen(_detach_descriptor(1), "wb")
    stop_requested = threading.Event()
    threading.Thread(target=_watch_stdin, args=(stdin_descriptor, stop_requested), daemon=True).start()

    def send_message(message: Message) -> None:
        with suppress(OSError):  # The parent has exited, which also closes stdin.
            pipe.write(pickle.dumps(message))
            pipe.flush()

    # An error is sent before the stack calls xrDestroyInstance, which may never return.
    with ExitStack() as stack:
        try:
            _load_bindings()
            _stream_tracking(stack, send_message, stop_requested)
        except RoomlightError as error:
            send_message(error)
    os._exit(0)  # SteamVR's client library also hangs in its exit handlers.


def _detach_descriptor(descriptor: int) -> int:
    """Returns a private duplicate of `descriptor`, and redirects the original to the null device."""
    duplicate = os.dup(descriptor)
    os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    return duplicate


def _watch_stdin(descriptor: int, stop_requested: threading.Event) -> None:
    """Ends the process after the parent closes stdin or dies, even if the main thread is blocked in the runtime."""
    os.read(descriptor, 1)
    stop_requested.set()
    time.sleep(SHUTDOWN_TIMEOUT_S)
    os._exit(1)


def _load_bindings() -> None:
    if sys.platform == "darwin":
        raise NonRetryableError("macOS has no OpenXR runtime.")
    # The loader and Monado would each log many lines to stderr.
    os.environ.setdefault("OXR_NO_PRINTING", "1")
    os.environ.setdefault("XR_LOADER_DEBUG", "none")
    try:
        import xr  # noqa: F401
    except ModuleNotFoundError as error:
        raise NonRetryableError("pyopenxr is not installed; roomlight's `openxr` extra has it.") from error
    except (ImportError, OSError, AttributeError) as error:  # PyOpenGL raises the last when libGL is missing.
        raise NonRetryableError(f"pyopenxr failed to load; the OpenGL library may be missing: {error}.") from error


def _stream_tracking(
    stack: ExitStack, send_message: Callable[[Message], None], stop_requested: threading.Event
) -> None:
    from roomlight.xr.session import HeadlessSession, open_instance, translate_errors

    with translate_errors():
        session = HeadlessSession(*stack.enter_context(open_instance()))
        send_message(session.info)
        while not stop_requested.wait(SAMPLE_INTERVAL_S):
            send_message(session.poll_tracking())


if __name__ == "__main__":
    main()
