"""Wall-clock timing of a function."""

import time
from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np

T = TypeVar("T")
WARM_UP_COUNT = 8


def measure_times_ms(function: Callable[[T], object], items: Iterable[T]) -> np.ndarray:
    """Returns the duration of each call after the first WARM_UP_COUNT."""
    durations_s = []
    for item in items:
        start_s = time.perf_counter()
        function(item)
        durations_s.append(time.perf_counter() - start_s)
    return 1000 * np.array(durations_s[WARM_UP_COUNT:])


def measure_median_ms(function: Callable[[], object], count: int = 30) -> float:
    return float(np.median(measure_times_ms(lambda _: function(), range(WARM_UP_COUNT + count))))
