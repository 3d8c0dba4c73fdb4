"""Recording the OpenXR runtime's tracking on a thread, with reconnection."""

import logging
import math
import threading
import time
from collections.abc import Callable
from contextlib import closing

import numpy as np

from roomlight.errors import RoomlightError
from roomlight.xr.history import TrackingHistory
from roomlight.xr.messages import NonRetryableError
from roomlight.xr.runtime import RuntimeConnection

log = logging.getLogger(__name__)

MIN_RETRY_DELAY_S, MAX_RETRY_DELAY_S = 1.0, 30.0


class RuntimeFollower:
    def __init__(self, history: TrackingHistory, on_recentre: Callable[[np.ndarray | None], None]) -> None:
        self._history, self._on_recentre = history, on_recentre
        self._connection: RuntimeConnection | None = None
        self._is_closed = False
        self._next_attempt_s, self._retry_delay_s = 0.0, MIN_RETRY_DELAY_S
        self._last_error_text = ""

    def connect_if_due(self) -> None:
        """Call on each frame. Connecting can launch a runtime, so it is not attempted while no frames arrive."""
        if time.perf_counter() >= self._next_attempt_s:
            self._next_attempt_s = math.inf
            self._connection = connection = RuntimeConnection()
            threading.Thread(target=self._run, args=(connection,), name="roomlight openxr", daemon=True).start()

    def close(self) -> None:
        self._is_closed = True
        if self._connection:
            self._connection.close()

    def _run(self, connection: RuntimeConnection) -> None:
        with closing(connection):
            try:
                self._record_tracking(connection)
            except RoomlightError as error:
                if not self._is_closed:
                    self._handle_error(error)

    def _record_tracking(self, connection: RuntimeConnection) -> None:
        log.info("Tracking the head with %s.", connection.receive_info())
        self._last_error_text, self._retry_delay_s = "", MIN_RETRY_DELAY_S
        # The transform from the previous session's stage space to this one's is unknown.
        self._on_recentre(None)
        while True:
            update = connection.receive_update()
            for old_to_new in update.stage_changes:
                self._on_recentre(old_to_new)
            self._history.add_sample(update.sample.time_s, update.sample.head_to_world, update.sample.joints)

    def _handle_error(self, error: RoomlightError) -> None:
        if str(error) != self._last_error_text:
            log.warning("%s Head poses will come from the engine's plugin.", error)
        self._last_error_text = str(error)
        if not isinstance(error, NonRetryableError):
            self._next_attempt_s = time.perf_counter() + self._retry_delay_s
            self._retry_delay_s = min(2 * self._retry_delay_s, MAX_RETRY_DELAY_S)
