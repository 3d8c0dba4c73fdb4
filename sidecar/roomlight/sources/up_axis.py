"""Infers which axis of a capture's world points up, assuming that cameras are held level: they yaw and pitch."""

import math

import numpy as np

from roomlight.errors import RoomlightError

DEFAULT_UP_AXIS = "z"

_ROTATIONS_TO_Y_UP = {
    "z": [[1, 0, 0], [0, 0, 1], [0, -1, 0]],
    "y": [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
    "x": [[0, -1, 0], [1, 0, 0], [0, 0, 1]],
    "-z": [[1, 0, 0], [0, 0, -1], [0, 1, 0]],
    "-y": [[1, 0, 0], [0, -1, 0], [0, 0, -1]],
    "-x": [[0, 1, 0], [-1, 0, 0], [0, 0, 1]],
}
_MAX_ROLL = math.sin(math.radians(20))
_ROLL_NOISE = math.sin(math.radians(3))
_MIN_UPRIGHTNESS, _DECISIVE_UPRIGHTNESS = -0.2, 0.7
_USUAL_PITCH_RANGE = (math.sin(math.radians(-65)), math.sin(math.radians(45)))


def get_file_to_world(up_axis: str) -> np.ndarray:
    """The 4x4 rotation from a world whose `up_axis` points up to roomlight's, which is Y up."""
    if (rotation := _ROTATIONS_TO_Y_UP.get(up_axis.lower().removeprefix("+"))) is None:
        raise RoomlightError(f"--up must be one of {', '.join(_ROTATIONS_TO_Y_UP)}, not {up_axis!r}.")
    file_to_world = np.eye(4)
    file_to_world[:3, :3] = rotation
    return file_to_world


def infer_up_axis(poses: np.ndarray) -> str | None:
    """Returns None if the (N, 4, 4) camera-to-world `poses` do not determine it."""
    axes = np.array(list(_ROTATIONS_TO_Y_UP))
    up_vectors = np.array(list(_ROTATIONS_TO_Y_UP.values()))[:, 1]
    # Each is (axis, frame): the vertical component of the camera's right, up or backward vector.
    right, up, backward = np.einsum("ai,nij->jan", up_vectors, poses[:, :3, :3])
    roll, uprightness = np.sqrt((right**2).mean(1)), up.mean(1)
    is_candidate = (roll < _MAX_ROLL) & (uprightness > _MIN_UPRIGHTNESS)
    if is_candidate.any():
        # Under a wrong axis, yaw appears as varying roll.
        is_candidate &= right.std(1) <= 2 * roll[is_candidate].min() + _ROLL_NOISE
    else:
        is_candidate = uprightness > _DECISIVE_UPRIGHTNESS
    candidates: list[str] = axes[is_candidate].tolist()
    if DEFAULT_UP_AXIS in candidates:
        # Without yaw, a Z-up camera that looks down has the same pose as a Y-up camera that looks ahead.
        has_usual_pitch = _USUAL_PITCH_RANGE[0] < -backward[0].mean() < _USUAL_PITCH_RANGE[1]
        return DEFAULT_UP_AXIS if has_usual_pitch or set(candidates) <= {"z", "-z"} else None
    if "y" in candidates:
        return "y"
    return candidates[0] if len(candidates) == 1 else None
