"""A source with a function applied to each frame."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

from roomlight.camera import MAX_FOV_DEG, MIN_FOV_DEG, Intrinsics
from roomlight.errors import RoomlightError
from roomlight.frame import Frame, View
from roomlight.sources.source import Source, get_frame_count

_ViewT = TypeVar("_ViewT", View, Frame)


class MappedSource:
    def __init__(self, source: Source, transform_frame: Callable[[Frame], Frame]) -> None:
        self._source, self._transform_frame = source, transform_frame
        self.live, self.count = source.live, get_frame_count(source)

    def frames(self) -> Iterator[Frame]:
        return (self._transform_frame(frame) for frame in self._source.frames())


def override_fov(source: Source, fov_deg: float) -> Source:
    """Gives each view the intrinsics of a pinhole camera with a horizontal field of view of `fov_deg`."""
    if not MIN_FOV_DEG <= fov_deg <= MAX_FOV_DEG:
        raise RoomlightError(f"--fov must be from {MIN_FOV_DEG} to {MAX_FOV_DEG} degrees, not {fov_deg:g}.")

    def transform_frame(frame: Frame) -> Frame:
        def set_intrinsics(view: _ViewT) -> _ViewT:
            # The intrinsics of a packed eye have the size at which it is displayed.
            displayed = view.lens if frame.stereo_axis is None else view.intrinsics or view.lens
            return replace(view, intrinsics=Intrinsics.from_fov(displayed.width, displayed.height, fov_deg))

        return replace(set_intrinsics(frame), right_eye=frame.right_eye and set_intrinsics(frame.right_eye))

    return MappedSource(source, transform_frame)
