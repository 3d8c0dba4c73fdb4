"""Fits a lens's intrinsics to detections of the board."""

from collections.abc import Sequence

import cv2
import numpy as np

from roomlight.calibration.board import BoardDetection
from roomlight.camera import Intrinsics
from roomlight.errors import RoomlightError

MIN_VIEW_COUNT, MAX_VIEW_COUNT = 10, 40
MIN_TILT_DEG = 20.0
"""Parallel views of the board fit any focal length."""
MAX_RELATIVE_ERROR = 0.002
"""As a fraction of the image's width."""
DEFAULT_FISHEYE_FOV_DEG = 130.0


def fit_intrinsics(
    detections: Sequence[BoardDetection], width: int, height: int, fisheye: bool, initial_fov_deg: float | None
) -> tuple[Intrinsics, float]:
    """Returns the intrinsics and their RMS reprojection error in pixels."""
    if len(detections) < MIN_VIEW_COUNT:
        raise RoomlightError(
            f"The board was found in {len(detections)} frames, and {MIN_VIEW_COUNT} are needed. Come closer and move "
            "slowly. `roomlight calibrate --board board.png` draws it."
        )
    views = _select_diverse_views(detections)
    poor_fit_message = "The lens model does not fit the board. Keep the board flat, move slowly, and try " + (
        "--fov, or without --fisheye." if fisheye else "--fisheye if the lens is very wide."
    )
    try:
        calibrate_camera = _calibrate_fisheye if fisheye else _calibrate_perspective
        error_px, matrix, distortion = calibrate_camera(views, (width, height), initial_fov_deg)
        (fx, _, cx), (_, fy, cy), _ = matrix.tolist()
        intrinsics = Intrinsics(width, height, fx, fy, cx, cy, tuple(distortion.ravel().tolist()), fisheye)
        normals = np.array([view.solve_board_to_camera(intrinsics)[:3, 2] for view in views])
    except (cv2.error, RoomlightError) as error:
        raise RoomlightError(poor_fit_message) from error
    if not error_px <= MAX_RELATIVE_ERROR * width:
        raise RoomlightError(poor_fit_message)
    if (normals @ normals.T).min() > np.cos(np.radians(MIN_TILT_DEG)):
        raise RoomlightError("The board was seen from one side only. Look at it from left, right, above and below.")
    return intrinsics, error_px


def _select_diverse_views(detections: Sequence[BoardDetection]) -> list[BoardDetection]:
    """Farthest-point sampling on the board's position and size in the image."""
    features = np.array([[*detection.pixels.mean(0), *(3 * detection.pixels.std(0))] for detection in detections])
    # Fast motion causes blur and rolling-shutter distortion.
    speeds = np.linalg.norm(np.gradient(features, axis=0), axis=1)
    slowest_indices = speeds.argsort()[: max(len(features) // 3, 2 * MAX_VIEW_COUNT)]
    features, views, distances = features[slowest_indices], [], np.full(len(slowest_indices), np.inf)
    for _ in range(min(MAX_VIEW_COUNT, len(features))):
        index = int(distances.argmax())
        views.append(detections[slowest_indices[index]])
        distances = np.minimum(distances, np.linalg.norm(features - features[index], axis=1))
        distances[index] = -1
    return views


def _create_camera_matrix(size: tuple[int, int], focal_length: float) -> np.ndarray:
    return np.array([[focal_length, 0, size[0] / 2], [0, focal_length, size[1] / 2], [0, 0, 1]])


# Both fits fix the highest-order terms at zero, since those diverge where the board was not observed.
def _calibrate_perspective(
    views: list[BoardDetection], size: tuple[int, int], initial_fov_deg: float | None
) -> tuple[float, np.ndarray, np.ndarray]:
    points, pixels = [v.points.astype(np.float32) for v in views], [v.pixels.astype(np.float32) for v in views]
    matrix, flags = np.eye(3), cv2.CALIB_FIX_K3
    if initial_fov_deg:
        matrix = _create_camera_matrix(size, Intrinsics.from_fov(*size, initial_fov_deg).fx)
        flags |= cv2.CALIB_USE_INTRINSIC_GUESS
    return cv2.calibrateCamera(points, pixels, size, matrix, np.zeros(5), flags=flags)[:3]


def _calibrate_fisheye(
    views: list[BoardDetection], size: tuple[int, int], initial_fov_deg: float | None
) -> tuple[float, np.ndarray, np.ndarray]:
    points, pixels = [view.points[None] for view in views], [view.pixels[None] for view in views]
    flags = cv2.CALIB_USE_INTRINSIC_GUESS | cv2.CALIB_RECOMPUTE_EXTRINSIC | cv2.CALIB_FIX_SKEW
    flags |= cv2.CALIB_FIX_K3 | cv2.CALIB_FIX_K4
    matrix = _create_camera_matrix(size, size[0] / np.radians(initial_fov_deg or DEFAULT_FISHEYE_FOV_DEG))
    return cv2.fisheye.calibrate(points, pixels, size, matrix, np.zeros(4), flags=flags)[:3]
