"""The pipeline's input. Only the image is required; the other fields are used when present."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from roomlight.camera import Intrinsics, unproject_pixel_grid
from roomlight.errors import RoomlightError

DEFAULT_FPS = 30.0
MAX_PIXELS = 7680 * 4320

_MAX_MASK_LABEL = 8
"""A mask with no higher value holds class labels, not opacities."""


def check_pose(pose: np.ndarray | None, label: str) -> None:
    if pose is None:
        return
    if pose.shape != (4, 4) or not np.isfinite(pose).all():
        raise RoomlightError(f"{label} must be a 4x4 matrix of finite numbers.")
    rotation = pose[:3, :3]
    if np.abs(rotation.T @ rotation - np.eye(3)).max() > 0.02 or np.linalg.det(rotation) < 0:
        raise RoomlightError(f"{label} must be a rotation and a translation, with no scale or mirroring.")


def normalize_mask(mask: np.ndarray) -> np.ndarray:
    """Converts booleans, labels, or opacities from 0 to 1, 255 or 65535, to uint8 opacities. It is idempotent."""
    max_value = float(mask.max())
    if mask.dtype.kind == "f":
        if not np.isfinite(mask).all():
            raise RoomlightError("The hand mask holds a value that is not a finite number.")
        full_scale = 1 if max_value < 1.5 else 255  # Resampling overshoots 1 slightly.
    elif max_value <= _MAX_MASK_LABEL or 255 < max_value < 2**15:
        return (mask > 0) * np.uint8(255)
    elif mask.dtype == np.uint8:
        return mask
    else:
        full_scale = 255 if max_value <= 255 else 65535
    opacities = np.rint(mask.astype(np.float32) * (255 / full_scale)).clip(0, 255).astype(np.uint8)
    return opacities if opacities.max() > _MAX_MASK_LABEL else np.zeros_like(opacities)


@dataclass(frozen=True, eq=False)
class View:
    """One camera's image."""

    rgb: np.ndarray
    """(height, width, 3) uint8 sRGB."""
    intrinsics: Intrinsics | None = None
    camera_to_world: np.ndarray | None = None
    """4x4, at the time of capture."""

    def __post_init__(self) -> None:
        if self.rgb.dtype != np.uint8 or self.rgb.ndim != 3 or self.rgb.shape[2] != 3 or not self.rgb.size:
            raise RoomlightError(f"An image must be (height, width, 3) uint8, not {self.rgb.shape} {self.rgb.dtype}.")
        check_pose(self.camera_to_world, "The camera's pose")

    @property
    def lens(self) -> Intrinsics:
        """The intrinsics at the image's size, or the default ones."""
        height, width = self.rgb.shape[:2]
        return self.intrinsics.resized(width, height) if self.intrinsics else Intrinsics.from_fov(width, height)

    @property
    def pose(self) -> np.ndarray:
        """With no pose, the camera frame is the world frame."""
        return np.eye(4) if self.camera_to_world is None else self.camera_to_world

    def to_camera(self, points: np.ndarray) -> np.ndarray:
        """Transforms points (..., 3) from the world frame to the camera frame."""
        return (points - self.pose[:3, 3]) @ self.pose[:3, :3]


@dataclass(frozen=True, eq=False)
class Depth:
    """Without intrinsics it spans the image's field of view, at any resolution; without a pose it shares its pose."""

    metres: np.ndarray
    """(height, width) float32 along the view axis. Zero, negative or not finite means unknown."""
    intrinsics: Intrinsics | None = None
    camera_to_world: np.ndarray | None = None
    time_s: float | None = None

    def __post_init__(self) -> None:
        if self.metres.ndim != 2 or not self.metres.size:
            raise RoomlightError(f"Depth must be (height, width), not {self.metres.shape}.")
        check_pose(self.camera_to_world, "The depth camera's pose")

    def millimetres(self) -> np.ndarray:
        """uint16, as captures and the wire store it: zero where unknown or out of range."""
        in_range = (self.metres > 0) & (self.metres < 65.535)
        return np.rint(np.where(in_range, self.metres, 0) * 1000).astype(np.uint16)


@dataclass(frozen=True, eq=False)
class HandJoints:
    side: Literal["left", "right"]
    positions: np.ndarray
    """(26, 3) in the world, in OpenXR's order: the palm, the wrist, then the fingers."""

    def __post_init__(self) -> None:
        if self.side not in ("left", "right"):
            raise RoomlightError(f'side must be "left" or "right", not {self.side!r}.')
        if self.positions.shape != (26, 3) or not np.isfinite(self.positions).all():
            raise RoomlightError(f"The {self.side} hand must have 26 joints of three finite numbers.")


@dataclass(frozen=True, eq=False)
class Frame(View):
    """One headset's data at one time. It is the left eye's view when there is a `right_eye`."""

    time_s: float | None = None
    depth: Depth | None = None
    right_eye: View | None = None
    exposure: float | None = None
    """Exposure time times sensor gain, in any fixed unit."""
    joints: tuple[HandJoints, ...] | None = None
    """The tracked hands. None and empty mean the same: hands are then found from the image alone."""
    hand_mask: np.ndarray | None = None
    """(height, width), used in place of the matte network. `normalize_mask` converts it to uint8, 255 on hands."""
    name: str = ""
    tracking_space_index: int = 0
    """Changes where the world frame moved by an unknown transform. The pipeline then resets its estimate."""
    client_id: str = ""
    """Identifies the client that pushed the frame."""
    is_panorama_view: bool = False
    """One of the views of an equirectangular image, which together are one still."""
    stereo_axis: int | None = None
    """The array axis along which the source's image held both eyes: 0 for top and bottom, 1 for side by side."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.time_s is not None and not np.isfinite(self.time_s):
            raise RoomlightError("A frame's time must be a finite number.")
        if self.exposure is not None and not 0 < self.exposure < np.inf:
            raise RoomlightError("A frame's exposure must be a finite number above zero.")
        if self.hand_mask is not None:
            if self.hand_mask.shape != self.rgb.shape[:2]:
                raise RoomlightError(f"The hand mask is {self.hand_mask.shape}, but the image is {self.rgb.shape[:2]}.")
            object.__setattr__(self, "hand_mask", normalize_mask(self.hand_mask))

    @property
    def views(self) -> tuple[View, ...]:
        return (self,) if self.right_eye is None else (self, self.right_eye)

    def depth_points(self, view: View, step: int = 1, within_m: float = 1e3) -> np.ndarray:
        """Unprojects every `step`th pixel of the depth map to points (N, 3) in the camera frame of `view`."""
        if (depth := self.depth) is None:
            return np.zeros((0, 3))
        metres = depth.metres[::step, ::step].ravel()
        valid = np.flatnonzero((metres > 0) & (metres < within_m))
        intrinsics = (depth.intrinsics or self.lens).resized(*depth.metres.shape[::-1])
        has_poses = depth.camera_to_world is not None and view.camera_to_world is not None
        to_view = (np.linalg.inv(view.pose) @ (depth.camera_to_world if has_poses else self.pose)).astype(np.float32)
        # The (3, N) layout is several times as fast as (N, 3).
        points = to_view[:3, :3] @ (unproject_pixel_grid(intrinsics, step).take(valid, 1) * metres.take(valid))
        points += to_view[:3, 3:]
        return points.T
