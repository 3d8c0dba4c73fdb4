"""A head-mounted camera: its frames, with the poses and joints at their capture time.

Tracking comes from the sidecar's OpenXR session. The engine's is used when the session has none, and when the two
disagree: the game then uses a reference space other than the stage, and the light must be expressed in that space.
"""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np

from roomlight.calibration.model import Calibration
from roomlight.frame import Frame
from roomlight.sources import Source
from roomlight.xr.follower import RuntimeFollower
from roomlight.xr.history import Joints, TrackingHistory, TrackingSample
from roomlight.xr.poses import compute_angle_deg, compute_distance_m

log = logging.getLogger(__name__)

SWITCH_DELAY_S = 2.0
MAX_POSE_DIFFERENCE_DEG = 5.0
MAX_POSE_DIFFERENCE_M = 0.1


class Headset:
    """A live source. Frames have no pose until tracking starts; from then on, frames without a pose are dropped."""

    live = True

    def __init__(self, camera: Source, calibration: Calibration | None = None) -> None:
        self.on_recentre: Callable[[np.ndarray | None], None] = lambda old_to_new: None
        """Called for each change of the tracking space, just before the first frame in the new one."""
        self._camera, self._calibration = camera, calibration
        self._runtime_history, self._engine_history = TrackingHistory(), TrackingHistory()
        self._active_history: TrackingHistory | None = None
        self._last_selected_s = 0.0
        self._pending_changes: list[np.ndarray | None] = []
        self._lock = threading.Lock()

    def add_tracking(self, time_s: float, head_to_world: np.ndarray | None, joints: Joints) -> None:
        """Adds a sample from the engine. `time_s` is on the sidecar's clock."""
        self._engine_history.add_sample(time_s, head_to_world, joints)

    def recentre(self, old_to_new: np.ndarray | None) -> None:
        """Applies a change of the engine's tracking space."""
        self._recentre_history(self._engine_history, old_to_new)

    def frames(self) -> Iterator[Frame]:
        last_posed_s = np.inf
        on_recentre = partial(self._recentre_history, self._runtime_history)
        with closing(RuntimeFollower(self._runtime_history, on_recentre)) as follower:
            for frame in self._camera.frames():
                follower.connect_if_due()
                with self._lock:
                    frame = self._attach_tracking(frame)
                    changes, self._pending_changes = self._pending_changes, []
                for old_to_new in changes:
                    self.on_recentre(old_to_new)
                assert frame.time_s is not None
                if frame.camera_to_world is not None:
                    last_posed_s = frame.time_s
                elif self._active_history is not None:
                    if frame.time_s - last_posed_s > SWITCH_DELAY_S:
                        log.warning("The head is not tracked. The light is not updated until tracking resumes.")
                        last_posed_s = np.inf
                    continue
                yield frame

    def _recentre_history(self, history: TrackingHistory, old_to_new: np.ndarray | None) -> None:
        with self._lock:
            history.recentre(old_to_new)
            if history is self._active_history:
                self._pending_changes.append(old_to_new)

    def _attach_tracking(self, frame: Frame) -> Frame:
        assert frame.time_s is not None
        calibration = self._calibration or getattr(self._camera, "calibration", None) or Calibration()
        capture_time_s = frame.time_s - calibration.delay_s
        runtime = self._runtime_history.get_sample(capture_time_s)
        engine = self._engine_history.get_sample(capture_time_s)
        is_same_space = _are_poses_close(runtime, engine)
        if runtime or engine:
            preferred = self._engine_history if engine and not is_same_space else self._runtime_history
            self._select_history(preferred, capture_time_s, is_same_space)
        frame = (self._active_history or self._runtime_history).attach_tracking(frame, calibration)
        # Some runtimes report hands only to the focused application.
        return replace(frame, joints=engine.joints) if engine and is_same_space and not frame.joints else frame

    def _select_history(self, history: TrackingHistory, time_s: float, is_same_space: bool) -> None:
        if history is not self._active_history:
            if self._active_history is not None and time_s - self._last_selected_s < SWITCH_DELAY_S:
                return
            log.info("Head poses come from %s.", "OpenXR" if history is self._runtime_history else "the engine")
            self._active_history = history
            if not is_same_space:
                self._pending_changes.append(None)
        self._last_selected_s = time_s


def _are_poses_close(a: TrackingSample | None, b: TrackingSample | None) -> bool:
    if a is None or b is None or a.head_to_world is None or b.head_to_world is None:
        return False
    poses = a.head_to_world, b.head_to_world
    return compute_angle_deg(*poses) < MAX_POSE_DIFFERENCE_DEG and compute_distance_m(*poses) < MAX_POSE_DIFFERENCE_M
