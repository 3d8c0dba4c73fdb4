"""The system clock that VR runtimes use for timestamps."""

import ctypes
import sys
import time


def read_system_clock() -> tuple[int, int]:
    """Returns (ticks, ticks per second) of Windows' performance counter, or of CLOCK_MONOTONIC elsewhere."""
    if sys.platform == "win32":
        ticks, frequency = ctypes.c_longlong(), ctypes.c_longlong()
        ctypes.windll.kernel32.QueryPerformanceFrequency(ctypes.byref(frequency))
        ctypes.windll.kernel32.QueryPerformanceCounter(ctypes.byref(ticks))
        return ticks.value, frequency.value
    return time.monotonic_ns(), 10**9
