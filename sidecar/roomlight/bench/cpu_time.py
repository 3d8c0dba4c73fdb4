"""Prints the CPU milliseconds for each second of 30 fps footage: for everything, then for the converged light alone.

Usage: python -P cpu_time.py SOURCE FRAME_COUNT. It uses only the documented API, so that any version can run it.
"""

import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice

import cv2

import roomlight

_FPS = 30
_MAX_LOADED_FRAME_COUNT = 150


def measure_cpu_ms_per_second(frames: Sequence[roomlight.Frame], frame_count: int) -> float:
    """Plays `frames` forwards and backwards for twice `frame_count` frames, and measures the second half."""
    pipeline, start_s = roomlight.Pipeline(), 0.0
    for index, frame in enumerate(islice(cycle([*frames, *frames[-2:0:-1]]), 2 * frame_count)):
        if index == frame_count:
            start_s = time.process_time()
        pipeline.process(replace(frame, time_s=index / _FPS))
    return 1000 * (time.process_time() - start_s) * _FPS / frame_count


def main() -> None:
    cv2.setNumThreads(1)
    frames = list(islice(roomlight.open_source(sys.argv[1]).frames(), _MAX_LOADED_FRAME_COUNT))
    # With a mask in the frame, the matte does not run.
    static_view = replace(frames[0], hand_mask=roomlight.Pipeline().process(frames[0]).mattes[0])
    print(*(measure_cpu_ms_per_second(footage, int(sys.argv[2])) for footage in (frames, [static_view])))


if __name__ == "__main__":
    main()
