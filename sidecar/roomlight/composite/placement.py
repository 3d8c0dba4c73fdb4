"""Where the balls stand.

The surface frame has its origin where the middle ball touches the surface, +Y along the surface's normal and +X along
the row of balls. Its unit is one ball radius.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from roomlight.camera import Intrinsics

BALL_SPACING = 2.5
BALL_CENTRES = np.array([[index * BALL_SPACING, 1, 0] for index in (-1, 0, 1)], np.float32)
_RELATIVE_RADIUS = 0.052
_MIN_RADIUS_RATIO, _MAX_RADIUS_RATIO = 0.35, 4


@dataclass(frozen=True, eq=False)
class Placement:
    """The surface frame, relative to a camera."""

    rotation: np.ndarray
    """(3, 3), from the surface frame to the camera frame."""
    origin_m: np.ndarray
    radius_m: float

    @property
    def camera_position(self) -> np.ndarray:
        """In the surface frame."""
        return (-self.origin_m @ self.rotation / self.radius_m).astype(np.float32)

    def to_camera(self, points: np.ndarray) -> np.ndarray:
        """Transforms points (..., 3) from the surface frame to metres in the camera frame."""
        return points @ (self.radius_m * self.rotation.T).astype(np.float32) + self.origin_m.astype(np.float32)

    def apply_motion(self, old_to_new: np.ndarray) -> "Placement":
        """`old_to_new` is 4x4, between two camera frames."""
        rotation, translation = old_to_new[:3, :3], old_to_new[:3, 3]
        return replace(self, rotation=rotation @ self.rotation, origin_m=rotation @ self.origin_m + translation)

    def is_in_view(self, intrinsics: Intrinsics) -> bool:
        """Whether the middle ball is inside the image, seen from above the surface and at a useful size."""
        x, y = intrinsics.project(self.to_camera(BALL_CENTRES))[1]
        is_inside = 0 <= x < intrinsics.width and 0 <= y < intrinsics.height
        radius_ratio = intrinsics.fx / np.linalg.norm(self.camera_position) / get_initial_radius_px(intrinsics)
        return bool(is_inside and _MIN_RADIUS_RATIO < radius_ratio < _MAX_RADIUS_RATIO and self.camera_position[1] > 0)


def get_initial_radius_px(intrinsics: Intrinsics) -> float:
    """The radius at which balls are placed. They have no real size, since a source's scale may be unknown."""
    return _RELATIVE_RADIUS * min(math.sqrt(intrinsics.width * intrinsics.height), 2 * intrinsics.width)
