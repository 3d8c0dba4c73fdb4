"""The interface of a frame source."""

from collections.abc import Iterator
from typing import Protocol

from roomlight.frame import Frame


class Source(Protocol):
    @property
    def live(self) -> bool:
        """A live source waits for the newest frame, stamps it with `time.perf_counter()` and reconnects if unplugged.

        Any other yields each frame once, without pacing, with its `name` and `time_s` set.
        """

    def frames(self) -> Iterator[Frame]:
        """Each call restarts the source."""


def get_frame_count(source: Source) -> int | None:
    """An estimate for progress bars; None or 0 if unknown."""
    return getattr(source, "count", None)
