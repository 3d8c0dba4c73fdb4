"""Routes each frame to the state of its world frame: the tracking space's, or the camera's own when it has no pose."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from roomlight.frame import DEFAULT_FPS, Depth, Frame
from roomlight.host.session import Session
from roomlight.lighting import Lighting

_MAX_DEPTH_AGE_S = 1.2
_TRACKING_TIMEOUT_S = 3.0
"""The last light holds through a loss of tracking this long. The room is kept however long the loss lasts."""


class Estimator:
    def __init__(self, cues: Sequence[str], device: str) -> None:
        self._posed, self._unposed = Session(cues, device), Session(cues, device)
        self.reset_state()

    def reset_state(self) -> None:
        self._posed.reset_state()
        self._unposed.reset_state()
        self.session = self._posed
        """The one that made the last estimate."""
        self._held_depth: tuple[Depth, float] | None = None
        self._time_s: float | None = None

    def rotate_state(self, old_to_new: np.ndarray) -> None:
        self._held_depth = None
        if self._posed.lighting:
            self._posed.rotate_state(old_to_new)

    def estimate(self, frame: Frame, matte: np.ndarray, points: Mapping[str, np.ndarray], wait: bool) -> Lighting:
        default_time_s = 0.0 if self._time_s is None else self._time_s + 1 / DEFAULT_FPS
        time_s = default_time_s if frame.time_s is None else frame.time_s
        if self._time_s is not None and time_s < self._time_s:
            self.reset_state()
        self._time_s, has_pose, last_posed = time_s, frame.camera_to_world is not None, self._posed.lighting
        if not has_pose and last_posed and time_s - last_posed.time_s < _TRACKING_TIMEOUT_S:
            return replace(last_posed, time_s=time_s)
        if has_pose and self._unposed.lighting:
            self._unposed.reset_state()
        self.session = self._posed if has_pose else self._unposed
        return self.session.estimate(self._attach_held_depth(frame, time_s), matte, time_s, points, wait)

    def _attach_held_depth(self, frame: Frame, time_s: float) -> Frame:
        """Depth with a pose of its own serves later frames too, since headsets send it less often than images."""
        if frame.depth is not None:
            self._held_depth = None if frame.depth.camera_to_world is None else (frame.depth, time_s)
        elif (
            self._held_depth
            and frame.camera_to_world is not None
            and 0 < time_s - self._held_depth[1] < _MAX_DEPTH_AGE_S
        ):
            return replace(frame, depth=self._held_depth[0])
        return frame
