"""Selects the frames that `record` writes: one client's, in one world frame, for a limited duration."""

import logging
import math
import threading
import time
from dataclasses import replace
from typing import TypeVar

import numpy as np

from roomlight.errors import RoomlightError
from roomlight.frame import Depth, Frame, View
from roomlight.sources.writer import CaptureWriter
from roomlight.xr.poses import transform_points

log = logging.getLogger(__name__)
_CameraT = TypeVar("_CameraT", View, Frame, Depth)


class Recorder:
    """Thread-safe. A frame is on disk when `add_frame` returns.

    `duration_s` is measured on the frames' clock and, when `is_live`, also on the wall clock, since frames may stop.
    """

    def __init__(self, writer: CaptureWriter, duration_s: float | None, is_live: bool) -> None:
        self._writer, self._duration_s = writer, math.inf if duration_s is None else duration_s
        self._is_live, self._is_stopped = is_live, False
        self._stream_name: str | None = None
        self._client_id = ""
        self._start_time_s, self._deadline_s = 0.0, math.inf
        self._world_to_capture = np.eye(4)
        self._unknown_recentre_count = 0
        self._has_refused_client = False
        self._write_error: OSError | None = None
        self._lock = threading.Lock()

    @property
    def is_finished(self) -> bool:
        return self._is_stopped or time.perf_counter() >= self._deadline_s

    def add_frame(self, stream_name: str, frame: Frame) -> None:
        assert frame.time_s is not None
        with self._lock:
            if self._stream_name is None:
                self._stream_name, self._client_id, self._start_time_s = stream_name, frame.client_id, frame.time_s
                self._deadline_s = time.perf_counter() + self._duration_s if self._is_live else math.inf
            if (stream_name, frame.client_id) != (self._stream_name, self._client_id):
                if not self._has_refused_client:
                    log.warning("A second client's frames are not recorded. Run `roomlight record` again for them.")
                self._has_refused_client = True
                raise RoomlightError("This sidecar is recording another headset's stream.")
            self._is_stopped |= frame.time_s - self._start_time_s >= self._duration_s
            if self.is_finished:
                return
            frame = replace(frame, tracking_space_index=frame.tracking_space_index + self._unknown_recentre_count)
            try:
                self._writer.add(_transform_frame(frame, self._world_to_capture))
            except OSError as error:
                self._write_error, self._is_stopped = error, True

    def recentre(self, stream_name: str, old_to_new: np.ndarray | None) -> None:
        """Compensates later poses for `old_to_new`. If it is None, later frames start a new tracking space."""
        with self._lock:
            if stream_name != self._stream_name:
                return
            if old_to_new is None:
                self._unknown_recentre_count += 1
                self._world_to_capture = np.eye(4)
            else:
                self._world_to_capture = self._world_to_capture @ np.linalg.inv(old_to_new)

    def close(self) -> None:
        """Waits for the current write, and raises the error that ended the recording, if any."""
        with self._lock:
            self._is_stopped = True
        if self._write_error:
            raise RoomlightError(
                f"Recording stopped after {self._writer.count} frames, which are intact: {self._write_error}"
            )


def _transform_frame(frame: Frame, transform: np.ndarray) -> Frame:
    def transform_camera(camera: _CameraT) -> _CameraT:
        pose = camera.camera_to_world
        return camera if pose is None else replace(camera, camera_to_world=transform @ pose)

    return replace(
        transform_camera(frame),
        right_eye=frame.right_eye and transform_camera(frame.right_eye),
        depth=frame.depth and transform_camera(frame.depth),
        joints=frame.joints
        and tuple(replace(hand, positions=transform_points(transform, hand.positions)) for hand in frame.joints),
    )
