"""A connection to the OpenXR runtime, through a worker process.

SteamVR does not support OpenVR and OpenXR in one process, and on Linux it can hang in `xrDestroyInstance`.
A separate process also contains a crash of the runtime's library.
"""

import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from queue import Empty, SimpleQueue

from roomlight.errors import RoomlightError
from roomlight.xr.messages import Message, SessionInfo, TrackingUpdate
from roomlight.xr.worker import SHUTDOWN_TIMEOUT_S


class RuntimeConnection:
    """Call `receive_info` once and then `receive_update`. Both raise `RoomlightError` for any runtime failure."""

    def __init__(self) -> None:
        # Ctrl-C must not reach the worker: killing a client with an open session can leave SteamVR unusable.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "roomlight.xr.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._messages: SimpleQueue[Message] = SimpleQueue()
        threading.Thread(target=self._read_messages, name="roomlight openxr reader", daemon=True).start()

    def receive_info(self, timeout_s: float | None = None) -> SessionInfo:
        info = self._receive_message(timeout_s)
        assert isinstance(info, SessionInfo)
        return info

    def receive_update(self, timeout_s: float | None = None) -> TrackingUpdate:
        update = self._receive_message(timeout_s)
        assert isinstance(update, TrackingUpdate)
        return update

    def close(self) -> None:
        """Any thread may call it. The worker exits within `SHUTDOWN_TIMEOUT_S`, and a pending receive then raises."""
        assert self._process.stdin
        self._process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(SHUTDOWN_TIMEOUT_S)
        self._process.kill()

    def _receive_message(self, timeout_s: float | None) -> Message:
        try:
            message = self._messages.get(timeout=timeout_s)
        except Empty:
            raise RoomlightError(f"The OpenXR runtime did not respond within {timeout_s:g} s. Restart it.") from None
        if isinstance(message, RoomlightError):
            raise message
        return message

    def _read_messages(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._messages.put(pickle.load(pipe))
        self._messages.put(RoomlightError(f"The OpenXR worker process exited with status {self._process.wait()}."))
