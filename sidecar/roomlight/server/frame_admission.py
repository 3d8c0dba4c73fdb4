"""Which client may push frames to a stream, and the monotonic clock that the stream's pipeline receives."""

import time

from roomlight.errors import RoomlightError

_LEASE_DURATION_S = 1.5
_MIN_TIME_STEP_S, _MAX_TIME_STEP_S = 1e-4, 60.0


class FrameAdmission:
    """Leases a stream to one Push call at a time, so that two headsets' frames never interleave. Not thread-safe."""

    def __init__(self) -> None:
        self._call: object = None
        self._client_id: str | None = None  # None until the first frame; empty for an anonymous client.
        self._capture_time_s = 0.0
        self._arrival_time_s = self._stream_time_s = time.perf_counter()

    def is_client_change(self, call: object, client_id: str) -> bool:
        """Whether a different client pushed the previous frame. Each anonymous call counts as a different client."""
        return self._client_id is not None and call is not self._call and not self._is_current_client(client_id)

    def may_read_stored_estimate(self, client_id: str) -> bool:
        """True for the client that pushed the frames, and for anonymous observers while its call is open."""
        return self._client_id is None or self._is_current_client(client_id) or bool(self._call and not client_id)

    def admit_frame(self, call: object, client_id: str, capture_time_s: float) -> float:
        """Returns the frame's stream time, which follows the client's time steps and rises across calls."""
        now_s = time.perf_counter()
        time_step_s = now_s - self._arrival_time_s
        if call is self._call:
            # Stored even for a rejected frame, so that a backward clock jump drops only one frame.
            time_step_s, self._capture_time_s = capture_time_s - self._capture_time_s, capture_time_s
            if time_step_s < 0:
                raise RoomlightError(f"The frame's capture_time_s is {-time_step_s:g} s before the previous frame's.")
        elif self._call and time_step_s < _LEASE_DURATION_S and not self._is_current_client(client_id):
            raise RoomlightError("Another client pushes frames to this stream. Give each headset a stream name.")
        self._call, self._client_id = call, client_id
        self._capture_time_s, self._arrival_time_s = capture_time_s, now_s
        self._stream_time_s += min(max(time_step_s, _MIN_TIME_STEP_S), _MAX_TIME_STEP_S)
        return self._stream_time_s

    def release_lease(self, call: object) -> None:
        if call is self._call:
            self._call = None

    def _is_current_client(self, client_id: str) -> bool:
        return bool(client_id) and client_id == self._client_id
