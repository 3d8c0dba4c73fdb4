"""Keeps the balls at one position in the room while the camera moves."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from roomlight.composite.depth import DepthSampler
from roomlight.composite.placement import Placement
from roomlight.composite.surface import find_placement
from roomlight.composite.tracking import TrackingImage, track_placement
from roomlight.errors import RoomlightError
from roomlight.frame import Frame

_MIN_KEYFRAME_INLIER_FRACTION, _MIN_INLIER_FRACTION = 0.75, 0.25


class _PlacedFrame(NamedTuple):
    frame: Frame
    image: TrackingImage
    placement: Placement


class Anchor:
    """Places the balls again once they have left the view, unless `position` is given.

    `position` is in the first frame: fractions of its size if both are from 0 to 1, else pixels.
    """

    def __init__(self, position: tuple[float, float] | None) -> None:
        self._position = position
        self._previous: _PlacedFrame | None = None
        self._keyframe: _PlacedFrame | None = None
        """Tracking starts from it for as long as it matches, so that errors do not accumulate."""
        self._is_metric = False
        """Whether the placement's distance was measured, so that poses alone can follow it."""

    def update_placement(self, frame: Frame, matte: np.ndarray, depth: DepthSampler) -> Placement:
        image = TrackingImage(frame, matte)
        placement = self._previous and self._follow_camera(self._previous, frame, image)
        if placement is None or not (self._position or placement.is_in_view(frame.lens)):
            candidate, has_surface = find_placement(frame, matte, depth, self._get_pixel(frame))
            if placement is None or has_surface:
                placement, self._keyframe, self._is_metric = candidate, None, depth.has_depth
        self._previous = _PlacedFrame(frame, image, placement)
        return placement

    def _follow_camera(self, previous: _PlacedFrame, frame: Frame, image: TrackingImage) -> Placement | None:
        """Returns None after a cut."""
        if frame.tracking_space_index != previous.frame.tracking_space_index:
            return None
        if frame.camera_to_world is None or previous.frame.camera_to_world is None:
            # Tracking also fails on a blank wall and in motion blur, where the balls keep their position in the image.
            tracked = self._track_image(previous, image)
            return tracked or (None if image.is_cut_from(previous.image) else previous.placement)
        posed = previous.placement.apply_motion(np.linalg.inv(frame.pose) @ previous.frame.pose)
        if self._is_metric or not posed.is_in_view(frame.lens):
            self._keyframe = None
            return posed
        return replace(self._track_image(previous, image) or posed, rotation=posed.rotation)

    def _track_image(self, previous: _PlacedFrame, image: TrackingImage) -> Placement | None:
        if (keyframe := self._keyframe) and (
            placement := track_placement(keyframe.placement, keyframe.image, image, _MIN_KEYFRAME_INLIER_FRACTION)
        ):
            return placement
        self._keyframe = previous
        return track_placement(previous.placement, previous.image, image, _MIN_INLIER_FRACTION)

    def _get_pixel(self, frame: Frame) -> np.ndarray | None:
        if self._position is None:
            return None
        (x, y), width, height = self._position, frame.lens.width, frame.lens.height
        if x > width or y > height:
            raise RoomlightError(f"--at {x:g},{y:g} is outside the first frame, which is {width}x{height}.")
        if max(x, y) > 1:
            self._position = x / width, y / height
        return np.multiply(self._position, (width, height))
