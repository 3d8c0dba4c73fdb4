"""A buffer of recent tracking samples, interpolated at each frame's capture time."""

import math
import threading
from bisect import bisect_left
from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from roomlight.calibration.model import Calibration
from roomlight.errors import RoomlightError
from roomlight.frame import Frame, HandJoints, check_pose
from roomlight.xr.poses import interpolate_poses, transform_points

Joints = tuple[HandJoints, ...] | None

MAX_SAMPLE_GAP_S = 0.25
"""Poses are not interpolated between samples that are further apart."""
MAX_EXTRAPOLATION_S = 0.05
"""The limit on the time from the nearest sample, when no pair of samples encloses the requested time."""


@dataclass(frozen=True, eq=False)
class TrackingSample:
    time_s: float
    head_to_world: np.ndarray | None
    joints: Joints


class TrackingHistory:
    """Thread-safe."""

    def __init__(self, max_sample_count: int | None = 1024) -> None:
        self._samples: deque[TrackingSample] = deque(maxlen=max_sample_count)
        self._lock = threading.Lock()

    def add_sample(self, time_s: float, head_to_world: np.ndarray | None, joints: Joints = None) -> None:
        """The pose is None while tracking is lost. Samples at or after `time_s` are dropped as clock errors."""
        if not math.isfinite(time_s):
            raise RoomlightError(f"The time of a head pose must be finite, not {time_s}.")
        check_pose(head_to_world, "The head's pose")
        with self._lock:
            while self._samples and self._samples[-1].time_s >= time_s:
                self._samples.pop()
            self._samples.append(TrackingSample(time_s, head_to_world, joints))

    def recentre(self, old_to_new: np.ndarray | None) -> None:
        """Transforms the samples into the new tracking space, or clears them if `old_to_new` is None."""
        with self._lock:
            transformed = (
                [] if old_to_new is None else [_transform_sample(sample, old_to_new) for sample in self._samples]
            )
            self._samples = deque(transformed, maxlen=self._samples.maxlen)

    def get_sample(self, time_s: float) -> TrackingSample | None:
        """Returns None if the head's pose at `time_s` is unknown."""
        with self._lock:
            next_index = bisect_left(self._samples, time_s, key=lambda sample: sample.time_s)
            first_index = max(0, min(next_index - 1, len(self._samples) - 2))
            pair = [self._samples[i] for i in range(first_index, min(first_index + 2, len(self._samples)))]
        if not pair:
            return None
        a, b = pair[0], pair[-1]
        nearest = min(pair, key=lambda sample: abs(sample.time_s - time_s))
        is_near = abs(nearest.time_s - time_s) <= MAX_EXTRAPOLATION_S
        if a.head_to_world is None or b.head_to_world is None or not 0 < b.time_s - a.time_s <= MAX_SAMPLE_GAP_S:
            return nearest if is_near and nearest.head_to_world is not None else None
        if not is_near and not a.time_s <= time_s <= b.time_s:
            return None
        # Closely spaced samples give a noisy velocity, so extrapolation is limited to three sample intervals.
        fraction = min(max((time_s - a.time_s) / (b.time_s - a.time_s), -3), 4)
        joints = _interpolate_joints(a.joints, b.joints, fraction) if a.joints and b.joints else nearest.joints
        return TrackingSample(time_s, interpolate_poses(a.head_to_world, b.head_to_world, fraction), joints)

    def attach_tracking(self, frame: Frame, calibration: Calibration | None = None) -> Frame:
        """Returns `frame` with its intrinsics, its capture time and, if known, the poses and joints at that time."""
        calibration = calibration or Calibration()
        sample = None if frame.time_s is None else self.get_sample(frame.time_s - calibration.delay_s)
        if sample is None:
            return calibration.apply(frame)
        return replace(calibration.apply(frame, sample.head_to_world), joints=sample.joints)


def _interpolate_joints(a: tuple[HandJoints, ...], b: tuple[HandJoints, ...], fraction: float) -> Joints:
    start_positions = {hand.side: hand.positions for hand in a}
    return tuple(
        replace(
            hand, positions=(1 - fraction) * start_positions.get(hand.side, hand.positions) + fraction * hand.positions
        )
        for hand in b
    )


def _transform_sample(sample: TrackingSample, old_to_new: np.ndarray) -> TrackingSample:
    head = None if sample.head_to_world is None else old_to_new @ sample.head_to_world
    joints = sample.joints and tuple(
        replace(h, positions=transform_points(old_to_new, h.positions)) for h in sample.joints
    )
    return TrackingSample(sample.time_s, head, joints)
