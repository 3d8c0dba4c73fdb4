"""Event rate and median latency over a sliding window, for display."""

import statistics
import time
from collections import deque

_WINDOW_S = 3.0


class RateMeter:
    def __init__(self) -> None:
        self._events: deque[tuple[float, float]] = deque(maxlen=256)

    def record_event(self, start_time_s: float) -> None:
        """Record an event that started at `start_time_s` on `time.perf_counter` and ends now."""
        self._events.append((start_time_s, time.perf_counter()))

    def __str__(self) -> str:
        now_s = time.perf_counter()
        recent = [(start_s, end_s) for start_s, end_s in self._events.copy() if now_s - end_s < _WINDOW_S]
        if len(recent) < 2:
            return "idle"
        latency_s = statistics.median(end_s - start_s for start_s, end_s in recent)
        return f"{(len(recent) - 1) / (recent[-1][1] - recent[0][1]):.0f} a second, {latency_s * 1000:.0f} ms"
