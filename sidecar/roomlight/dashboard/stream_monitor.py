"""Detection of a stream that is not live, with a notice that says what stopped and when."""

import time
from datetime import datetime, timedelta

import cv2

from roomlight.frame import Frame
from roomlight.server.stream import Stream

STALL_TIMEOUT_S = 3.0
_MAX_BLACK_LEVEL = 13
"""In sRGB codes. About the level below which the estimator skips its cues."""

_NO_FRAMES_NOTICE = (
    "No frames yet. Run a game that pushes its camera, or restart the sidecar with a source, such as 0 for "
    "the first camera. To light a game without frames, drag the lamp."
)


def is_receiving_frames(stream: Stream) -> bool:
    return stream.last_frame_time_s is not None and time.perf_counter() - stream.last_frame_time_s < STALL_TIMEOUT_S


class StreamMonitor:
    """Times are on `time.perf_counter`. A condition that precedes the first `update` is dated from that call."""

    def __init__(self, stream: Stream) -> None:
        self.notice: str | None = None
        """None while the stream is live."""
        self._stream = stream
        self._last_update = stream.latest_lighting
        self._last_update_time_s = time.perf_counter()
        self._black_start_time_s: float | None = None

    def update(self) -> None:
        stream, now_s = self._stream, time.perf_counter()
        update, job = stream.latest_lighting, stream.latest_job
        if update is not self._last_update or not is_receiving_frames(stream):
            self._last_update, self._last_update_time_s = update, now_s
        self._black_start_time_s = (self._black_start_time_s or now_s) if job and _is_black(job.frame) else None
        self.notice = self._describe_stall()

    def _describe_stall(self) -> str | None:
        if self._stream.last_frame_time_s is None:
            return _NO_FRAMES_NOTICE
        if not is_receiving_frames(self._stream):
            return (
                f"Frames stopped at {format_time(self._stream.last_frame_time_s)}. "
                "Check that the game or camera is running, and that the headset is awake and tracked."
            )
        if self._black_start_time_s is not None:
            return (
                f"The camera image has been black since {format_time(self._black_start_time_s)}. "
                "Check that the camera is uncovered and the room is lit."
            )
        if time.perf_counter() - self._last_update_time_s > STALL_TIMEOUT_S:
            return (
                f"The estimate stopped at {format_time(self._last_update_time_s)}, although frames arrive. "
                "See the sidecar's log."
            )
        return None


def format_time(time_s: float) -> str:
    """Returns the local time of day at `time_s`, which is on `time.perf_counter`."""
    return f"{datetime.now() - timedelta(seconds=time.perf_counter() - time_s):%H:%M:%S}"


def _is_black(frame: Frame) -> bool:
    """Averages over blocks, so that sensor noise and hot pixels do not count."""
    subsampled = cv2.resize(frame.rgb, (160, 120), interpolation=cv2.INTER_NEAREST)
    return bool(cv2.resize(subsampled, (20, 15), interpolation=cv2.INTER_AREA).max() <= _MAX_BLACK_LEVEL)
