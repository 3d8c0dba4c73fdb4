"""The ChArUco board: drawing and detection. It is measured in squares, so it may be shown at any size."""

from dataclasses import dataclass

import cv2
import numpy as np

from roomlight.camera import Intrinsics
from roomlight.xr.poses import create_pose

COLUMN_COUNT, ROW_COUNT = 8, 6
MIN_CORNER_COUNT = 12
"""More than any one row or column has, so they are never collinear."""

# Larger markers would bias the subpixel refinement of the corners.
_BOARD = cv2.aruco.CharucoBoard(
    (COLUMN_COUNT, ROW_COUNT), 1.0, 0.65, cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
)
_FROM_OPENCV_AXES = np.diag([1.0, -1, -1, 1])


@dataclass(frozen=True, eq=False)
class BoardDetection:
    points: np.ndarray
    """(N, 3) corners on the board, in squares."""
    pixels: np.ndarray
    """(N, 2) the corners in the image."""
    time_s: float

    def solve_board_to_camera(self, intrinsics: Intrinsics) -> np.ndarray:
        rays = intrinsics.rays(self.pixels).astype(float)
        normalized_points = rays[:, :2] / rays[:, 2:] * (-1, 1)
        _, rotation, translation = cv2.solvePnP(
            self.points, normalized_points, np.eye(3), np.zeros(5), flags=cv2.SOLVEPNP_SQPNP
        )
        return _FROM_OPENCV_AXES @ create_pose(rotation, translation)


def draw_board(square_px: int = 240) -> np.ndarray:
    """Grey, with a margin of half a square."""
    return _BOARD.generateImage(
        ((COLUMN_COUNT + 1) * square_px, (ROW_COUNT + 1) * square_px), marginSize=square_px // 2
    )


def detect_board(rgb: np.ndarray, time_s: float) -> BoardDetection | None:
    pixels, ids, *_ = cv2.aruco.CharucoDetector(_BOARD).detectBoard(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY))
    if ids is None or len(ids) < MIN_CORNER_COUNT:
        return None
    points = np.asarray(_BOARD.getChessboardCorners(), float).reshape(-1, 3)[ids.ravel().astype(int)]
    # OpenCV puts the first pixel's centre at 0, and `Intrinsics` at 0.5.
    return BoardDetection(points, pixels.reshape(-1, 2).astype(float) + 0.5, time_s)
