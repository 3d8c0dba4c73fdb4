"""Collects detections of the board from frames, and fits a calibration to them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from roomlight.calibration.board import BoardDetection, detect_board
from roomlight.calibration.extrinsics_fit import fit_extrinsics
from roomlight.calibration.intrinsics_fit import fit_intrinsics
from roomlight.calibration.model import Calibration, Lens
from roomlight.errors import RoomlightError
from roomlight.frame import Frame
from roomlight.xr.history import MAX_SAMPLE_GAP_S, TrackingHistory

DETECTION_TIMEOUT_S = 120


@dataclass(frozen=True)
class CalibrationFit:
    calibration: Calibration
    error_px: float
    error_deg: float | None
    """None when there were no head poses, so that the extrinsics and the delay were not fitted."""


class Calibrator:
    """Stores corners and poses, but no images. A frame's pose is taken as the head's, at the frame's time."""

    def __init__(self) -> None:
        self._image_shapes: list[tuple[int, ...]] = []
        self._detections_by_eye: tuple[list[BoardDetection], list[BoardDetection]] = [], []
        self._head_history = TrackingHistory(max_sample_count=None)
        self.has_poses = False

    def add_frame(self, frame: Frame) -> bool:
        """Returns whether the board was detected."""
        shapes = [view.rgb.shape for view in frame.views]
        self._image_shapes = self._image_shapes or shapes
        if shapes != self._image_shapes:
            raise RoomlightError(f"{frame.name or 'A frame'} is not the size of those before it. Calibrate one camera.")
        time_s = frame.time_s or 0.0
        self._head_history.add_sample(time_s, frame.camera_to_world)
        self.has_poses |= frame.camera_to_world is not None
        new_detections = [detect_board(view.rgb, time_s) for view in frame.views]
        for detections, detection in zip(self._detections_by_eye, new_detections, strict=False):
            if detection:
                detections.append(detection)
        return any(new_detections)

    def add_live_frames(self, frames: Iterable[Frame], duration_s: int, needs_poses: bool) -> Iterator[None]:
        """Adds frames until the board has been visible for `duration_s`, and yields once for each second of that."""
        visible_s, absent_s, previous_time_s = 0.0, 0.0, np.inf
        for frame in frames:
            assert frame.time_s is not None
            step_s, previous_time_s = np.clip(frame.time_s - previous_time_s, 0, MAX_SAMPLE_GAP_S), frame.time_s
            is_usable = self.add_frame(frame) and (self.has_poses or not needs_poses)
            if is_usable and int(visible_s + step_s) > int(visible_s):
                yield
            visible_s, absent_s = (visible_s + step_s, 0.0) if is_usable else (visible_s, absent_s + step_s)
            if visible_s >= duration_s or absent_s >= DETECTION_TIMEOUT_S:
                break
        if needs_poses and not self.has_poses:
            raise RoomlightError("No head poses arrived. Start the OpenXR runtime, or a game with roomlight's plugin.")

    def fit_calibration(self, fisheye: bool = False, initial_fov_deg: float | None = None) -> CalibrationFit:
        lenses, errors_px, extrinsics = [], [], []
        for detections, (height, width, _) in zip(self._detections_by_eye, self._image_shapes, strict=False):
            intrinsics, error_px = fit_intrinsics(detections, width, height, fisheye, initial_fov_deg)
            errors_px.append(error_px)
            if self.has_poses:
                extrinsics.append(fit_extrinsics(detections, intrinsics, self._head_history))
            lenses.append(Lens(intrinsics, extrinsics[-1].camera_to_head if extrinsics else np.eye(4)))
        delay_s = float(np.mean([fit.delay_s for fit in extrinsics])) if extrinsics else 0.0
        error_deg = max((fit.error_deg for fit in extrinsics), default=None)
        return CalibrationFit(Calibration(tuple(lenses), delay_s), max(errors_px), error_deg)
