"""Random sampling and rotations that the generators share."""

import math
from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np

Rng = np.random.Generator
T = TypeVar("T")


def choose_item(rng: Rng, items: Sequence[T]) -> T:
    return items[int(rng.integers(len(items)))]


def sample_log_uniform(rng: Rng, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def sample_tint(rng: Rng, spread: float) -> np.ndarray:
    """An RGB gain, mostly along warm to cool, as lamps and white balance differ."""
    return np.exp(spread * (rng.normal() * np.array([1, 0, -1.3]) + 0.25 * rng.normal(size=3))).astype(np.float32)


def make_rotation(x: float = 0, y: float = 0, z: float = 0) -> np.ndarray:
    """The rotation about the vector (x, y, z) by its length in radians."""
    return cv2.Rodrigues(np.array([x, y, z], float))[0]


def make_head_rotation(yaw: float, pitch: float, roll: float) -> np.ndarray:
    return make_rotation(y=yaw) @ make_rotation(x=pitch) @ make_rotation(z=roll)


def make_pose(rotation: np.ndarray, position: np.ndarray) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation, position
    return matrix


def sample_smooth_noise(rng: Rng, cells: int, width: int, height: int) -> np.ndarray:
    return cv2.resize(rng.standard_normal((cells, cells), np.float32), (width, height), interpolation=cv2.INTER_CUBIC)
