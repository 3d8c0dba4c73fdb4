"""Plays a file source in real time."""

import time
from collections.abc import Iterator
from dataclasses import replace

from roomlight.errors import RoomlightError
from roomlight.frame import DEFAULT_FPS, Frame
from roomlight.sources import Source

_MAX_FRAME_INTERVAL_S = 2.0
_MAX_LATENESS_S = 0.1  # Beyond this, the schedule restarts from the current time instead of catching up.


def replay_frames(source: Source) -> Iterator[Frame]:
    """Yields the source's frames in a loop at their recorded intervals, with times on the sidecar's clock."""
    deadline_s, interval_s = -float("inf"), 1 / DEFAULT_FPS
    while True:
        previous = None
        for frame in source.frames():
            if previous and previous.time_s is not None and frame.time_s is not None and frame.time_s > previous.time_s:
                interval_s = min(frame.time_s - previous.time_s, _MAX_FRAME_INTERVAL_S)
            previous, deadline_s, now_s = frame, deadline_s + interval_s, time.perf_counter()
            if deadline_s < now_s - _MAX_LATENESS_S:
                deadline_s = now_s
            time.sleep(max(0.0, deadline_s - now_s))
            yield retime_frame(frame, deadline_s)
        if previous is None:
            raise RoomlightError("The source has no frames.")


def retime_frame(frame: Frame, time_s: float) -> Frame:
    """Returns the frame at `time_s`, preserving its depth map's time offset."""
    depth = frame.depth
    if depth and depth.time_s is not None and frame.time_s is not None:
        depth = replace(depth, time_s=depth.time_s - frame.time_s + time_s)
    return replace(frame, time_s=time_s, depth=depth)
