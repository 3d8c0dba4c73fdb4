"""Runs the `arm_distance` graph on a rectified matte."""

import math

import cv2
import numpy as np

from roomlight.camera import Intrinsics
from roomlight.frame import Frame, View
from roomlight.host.graph import load_graph
from roomlight.host.matte import gather_joints
from roomlight.host.resampling import normalize_intrinsics
from roomlight.host.sizes import COVERAGE_HEIGHT, COVERAGE_WIDTH, MAX_PATCH_COUNT

_MAX_DEPTH_M = 2.0  # Farther points are not unprojected, since they cannot be on an arm.
_MAX_DEPTH_AGE_S = 0.15  # The hand has moved since an older depth map.


def _resample_depth(frame: Frame, view: View, pinhole: Intrinsics) -> np.ndarray:
    """Returns the sensor's depth as `pinhole` would see it, and 0 where no sample lands."""
    depth, depth_m = frame.depth, np.zeros((COVERAGE_HEIGHT, COVERAGE_WIDTH), np.float32)
    if depth is None or (depth.time_s and frame.time_s and abs(frame.time_s - depth.time_s) > _MAX_DEPTH_AGE_S):
        return depth_m
    points = frame.depth_points(view, math.ceil(max(depth.metres.shape) / COVERAGE_WIDTH), _MAX_DEPTH_M)
    pixels = pinhole.resized(COVERAGE_WIDTH, COVERAGE_HEIGHT).project(points)
    is_inside = ((pixels >= 0) & (pixels < (COVERAGE_WIDTH, COVERAGE_HEIGHT))).all(1)
    columns, rows = pixels[is_inside].astype(int).T
    depth_m[rows, columns] = -points[is_inside, 2]
    return depth_m


def estimate_distances(
    frame: Frame, view: View, pinhole: Intrinsics, foreground: np.ndarray, boxes: np.ndarray
) -> np.ndarray:
    """Returns the distance at each vertex of each of `boxes`: left, top, right and bottom as fractions of the image.

    `foreground` is 1 on the arms and spans the image of `pinhole`, at any resolution.
    """
    size = (COVERAGE_WIDTH, COVERAGE_HEIGHT)
    inputs = {
        "arm_coverage": cv2.resize(foreground.astype(np.float32), size, interpolation=cv2.INTER_AREA)[None, None],
        "arm_depth_m": _resample_depth(frame, view, pinhole)[None, None],
        "joints": gather_joints(frame, view),
        "intrinsics": np.array([normalize_intrinsics(pinhole)], np.float32),
        "patch_boxes": np.zeros((1, MAX_PATCH_COUNT, 4), np.float32),
    }
    inputs["patch_boxes"][0, : len(boxes)] = boxes
    return load_graph("arm_distance").run(inputs)["patch_distances_m"][0, : len(boxes)]
