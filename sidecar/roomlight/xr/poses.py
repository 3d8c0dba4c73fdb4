"""Rigid poses as 4x4 matrices."""

import numpy as np
import scipy  # It loads `spatial` on first use, which takes 0.5 s and is needed only with tracked poses.


def create_pose(rotation_vector: np.ndarray, translation: np.ndarray) -> np.ndarray:
    """`rotation_vector` is the axis times the angle in radians."""
    return _compose_pose(
        scipy.spatial.transform.Rotation.from_rotvec(np.ravel(rotation_vector)).as_matrix(), translation
    )


def create_pose_from_quaternion(xyzw: np.ndarray, translation: np.ndarray) -> np.ndarray:
    return _compose_pose(scipy.spatial.transform.Rotation.from_quat(xyzw).as_matrix(), translation)


def compute_relative_rotation(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Returns the rotation vector from pose `a` to pose `b`, in the frame of `a`."""
    return scipy.spatial.transform.Rotation.from_matrix(a[:3, :3].T @ b[:3, :3]).as_rotvec()


def compute_angle_deg(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.degrees(np.linalg.norm(compute_relative_rotation(a, b))))


def compute_distance_m(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.linalg.norm(a[:3, 3] - b[:3, 3]))


def interpolate_poses(a: np.ndarray, b: np.ndarray, fraction: float) -> np.ndarray:
    """Returns `a` at 0 and `b` at 1. Outside that range it extrapolates at constant velocity, which `Slerp` cannot."""
    pose = a @ create_pose(fraction * compute_relative_rotation(a, b), np.zeros(3))
    pose[:3, 3] += fraction * (b[:3, 3] - a[:3, 3])
    return pose


def transform_points(pose: np.ndarray, points: np.ndarray) -> np.ndarray:
    return points @ pose[:3, :3].T + pose[:3, 3]


def _compose_pose(rotation: np.ndarray, translation: np.ndarray) -> np.ndarray:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = rotation, np.ravel(translation)
    return pose
