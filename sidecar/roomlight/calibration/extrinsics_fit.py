"""Hand-eye calibration: a camera's pose on the head and its delay, from detections of a stationary board.

The parameters are the camera's pose on the head, the board's pose in the world, the size of its squares and the delay.
A grid search over delays initialises them. Robust least squares then minimises the differences between the observed
rays to the corners and those predicted from the head's poses.
"""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.optimize import OptimizeResult, least_squares
from scipy.spatial.transform import Rotation

from roomlight.calibration.board import BoardDetection
from roomlight.camera import Intrinsics
from roomlight.errors import RoomlightError
from roomlight.xr.history import TrackingHistory
from roomlight.xr.poses import create_pose

CANDIDATE_DELAYS_S = np.arange(-0.1, 0.55, 0.025)
MIN_DETECTION_COUNT, MAX_DETECTION_COUNT = 20, 200
MAX_ERROR_DEG = 1.0
MIN_NOISE_DEG = 0.03
"""A lower bound on tracking noise, however small the residuals are."""
MAX_STANDARD_DEVIATIONS = np.array([*[np.radians(0.5)] * 3, *[0.015] * 3, 0.0025])
"""Of the camera's rotation (radians), its translation (metres) and the delay (seconds)."""

_PARAMETER_COUNT = 14


@dataclass(frozen=True, eq=False)
class ExtrinsicsFit:
    camera_to_head: np.ndarray
    delay_s: float
    error_deg: float


@dataclass(frozen=True, eq=False)
class _Parameters:
    camera_to_head: np.ndarray
    delay_s: float
    board_to_world: np.ndarray
    square_size_m: float

    def apply_update(self, update: np.ndarray) -> "_Parameters":
        """`update` holds the fields in order, with each pose as a rotation vector and a translation."""
        camera, (delay_s,), board, (square_size_m,) = np.split(update, [6, 7, 13])
        return _Parameters(
            self.camera_to_head @ create_pose(*np.split(camera, 2)),
            float(self.delay_s + delay_s),
            self.board_to_world @ create_pose(*np.split(board, 2)),
            self.square_size_m + square_size_m,
        )


def fit_extrinsics(
    detections: Sequence[BoardDetection], intrinsics: Intrinsics, head_history: TrackingHistory
) -> ExtrinsicsFit:
    delay_range_s = np.arange(CANDIDATE_DELAYS_S[0] - 0.05, CANDIDATE_DELAYS_S[-1] + 0.1, 0.05)
    tracked = [d for d in detections if all(head_history.get_sample(d.time_s - delay_s) for delay_s in delay_range_s)]
    if len(tracked) < MIN_DETECTION_COUNT:
        raise RoomlightError(
            f"The head was tracked in {len(tracked)} frames with the board, and {MIN_DETECTION_COUNT} are needed. "
            "Calibrate again."
        )
    tracked = tracked[:: math.ceil(len(tracked) / MAX_DETECTION_COUNT)]

    @lru_cache(maxsize=4)
    def get_head_poses(delay_s: float) -> np.ndarray:
        samples = [
            head_history.get_sample(d.time_s - np.clip(delay_s, delay_range_s[0], delay_range_s[-1])) for d in tracked
        ]
        return np.array([sample.head_to_world if sample else np.eye(4) for sample in samples])

    initial = _initialize_parameters(np.array([d.solve_board_to_camera(intrinsics) for d in tracked]), get_head_poses)
    points = np.concatenate([detection.points for detection in tracked])
    rays = intrinsics.rays(np.concatenate([detection.pixels for detection in tracked]))
    detection_indices = np.repeat(np.arange(len(tracked)), [len(detection.points) for detection in tracked])

    def compute_residuals(update: np.ndarray) -> np.ndarray:
        parameters = initial.apply_update(update)
        camera_to_world = get_head_poses(parameters.delay_s) @ parameters.camera_to_head
        board_to_camera = (np.linalg.inv(camera_to_world) @ parameters.board_to_world)[detection_indices, :3]
        corners = np.einsum("nij,nj->ni", board_to_camera[..., :3], points * parameters.square_size_m)
        corners += board_to_camera[..., 3]
        return (corners / np.linalg.norm(corners, axis=1, keepdims=True) - rays).ravel()

    solution = _solve_robustly(compute_residuals)
    error_deg = float(np.degrees(np.median(np.linalg.norm(solution.fun.reshape(-1, 3), axis=1))))
    if not error_deg <= MAX_ERROR_DEG:
        raise RoomlightError(
            f"The camera does not move as the head does: the error is {error_deg:.1f}°, above {MAX_ERROR_DEG:g}°. "
            "Attach it rigidly to the headset, and keep the board still."
        )
    # A frame's corners share the error of its head pose, so they count as one measurement.
    noise_variance = np.radians(max(error_deg, MIN_NOISE_DEG)) ** 2 * len(points) / len(tracked)
    covariance = noise_variance * np.linalg.inv(solution.jac.T @ solution.jac + 1e-6 * np.eye(_PARAMETER_COUNT))
    if not (np.abs(covariance.diagonal()[: len(MAX_STANDARD_DEVIATIONS)]) <= MAX_STANDARD_DEVIATIONS**2).all():
        raise RoomlightError("The head moved too little. Turn, nod and tilt it, and step around the board.")
    fitted = initial.apply_update(solution.x)
    return ExtrinsicsFit(fitted.camera_to_head, fitted.delay_s, error_deg)


def _initialize_parameters(board_to_camera: np.ndarray, get_head_poses: Callable[[float], np.ndarray]) -> _Parameters:
    """`board_to_camera` is (N, 4, 4), with translations in squares."""
    camera_rotation_vectors = _compute_relative_rotation_vectors(np.linalg.inv(board_to_camera))

    def align_rotations(delay_s: float) -> tuple[Rotation, float]:
        # Each relative rotation of the camera equals the head's, expressed in another frame.
        head_rotation_vectors = _compute_relative_rotation_vectors(get_head_poses(delay_s))
        with warnings.catch_warnings(action="ignore"):  # The covariance test reports degenerate motion.
            return Rotation.align_vectors(head_rotation_vectors, camera_rotation_vectors)

    delay_s = float(min(CANDIDATE_DELAYS_S, key=lambda delay_s: align_rotations(delay_s)[1]))
    head_to_world, camera_rotation = get_head_poses(delay_s), align_rotations(delay_s)[0]
    camera_axes = head_to_world[:, :3, :3] @ camera_rotation.as_matrix()
    board_rotation = Rotation.from_matrix(camera_axes @ board_to_camera[:, :3, :3]).mean()
    # head position + head rotation @ camera offset + square size * vector to the board = board position
    terms = [
        head_to_world[:, :3, :3],
        camera_axes @ board_to_camera[:, :3, 3:],
        np.broadcast_to(-np.eye(3), camera_axes.shape),
    ]
    solution = np.linalg.lstsq(np.concatenate(terms, 2).reshape(-1, 7), -head_to_world[:, :3, 3].ravel())[0]
    camera_offset, (square_size_m,), board_position = np.split(solution, [3, 4])
    return _Parameters(
        create_pose(camera_rotation.as_rotvec(), camera_offset),
        delay_s,
        create_pose(board_rotation.as_rotvec(), board_position),
        max(square_size_m, 0.005),
    )


def _compute_relative_rotation_vectors(poses: np.ndarray) -> np.ndarray:
    """Between poses three frames apart, so that the rotations exceed the noise."""
    rotations = Rotation.from_matrix(poses[:, :3, :3])
    return (rotations[:-3].inv() * rotations[3:]).as_rotvec()


def _solve_robustly(compute_residuals: Callable[[np.ndarray], np.ndarray]) -> OptimizeResult:
    """Minimises the Huber loss, from zero. The second pass sets its threshold from the residuals of the first."""
    update = np.zeros(_PARAMETER_COUNT)
    for _ in range(2):
        threshold = 3 * np.median(np.abs(compute_residuals(update))) + 1e-9
        solution = least_squares(compute_residuals, update, loss="huber", f_scale=threshold, ftol=1e-5, max_nfev=20)
        update = solution.x
    return solution
