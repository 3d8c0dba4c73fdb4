"""The camera model: pixels to rays and back. The camera looks along -Z with +Y up."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyval

from roomlight.errors import RoomlightError

DEFAULT_FOV_DEG = 80.0
MIN_FOV_DEG, MAX_FOV_DEG = 2, 150
"""The range of real perspective lenses. A value outside it is taken for an error of units."""

_MAX_PIXEL_COORDINATE = 3e4  # Fits the int16 maps of cv2.remap.
_MAX_PERSPECTIVE_ANGLE = math.radians(89.9)
_RADIAL_TABLE_SIZE = 8192
_TANGENTIAL_ITERATION_COUNT = 5


@dataclass(frozen=True)
class Intrinsics:
    """In pixels from the top left corner, so the first pixel's centre is (0.5, 0.5).

    A ray at an angle θ to the axis has an undistorted radius r of tan θ, or of θ for a fisheye. Distortion scales
    it by 1 + k1 r² + k2 r⁴ + k3 r⁶ + k4 r⁸ and adds Brown's tangential terms p1 and p2, as nerfstudio does.
    """

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    """OpenCV's k1, k2, p1, p2, k3; or k1 to k4 when `fisheye`. Missing ones are zero."""
    fisheye: bool = False
    extra_distortion: tuple[float, ...] = ()
    """The terms that OpenCV's models lack: k4; or p1, p2 when `fisheye`. Only captures store them."""

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, (self.fx, self.fy, self.cx, self.cy, *self.distortion, *self.extra_distortion))):
            raise RoomlightError("The intrinsics hold a value that is not a finite number.")
        if min(self.width, self.height, self.fx, self.fy) <= 0:
            raise RoomlightError("The intrinsics' size and focal lengths must be above zero.")
        if len(self.distortion) > (max_count := len(get_distortion_names(self.fisheye)[0])):
            raise RoomlightError(f"This lens model takes at most {max_count} distortion coefficients.")

    @classmethod
    def from_fov(cls, width: int, height: int, fov_deg: float = DEFAULT_FOV_DEG) -> "Intrinsics":
        focal_length = width / 2 / math.tan(math.radians(fov_deg) / 2)
        return cls(width, height, focal_length, focal_length, width / 2, height / 2)

    @property
    def is_pinhole(self) -> bool:
        return not self.fisheye and not any(self.distortion) and not any(self.extra_distortion)

    @property
    def coefficients(self) -> dict[str, float]:
        """The distortion coefficients that are given, by name."""
        names, extra_names = get_distortion_names(self.fisheye)
        return dict(
            [*zip(names, self.distortion, strict=False), *zip(extra_names, self.extra_distortion, strict=False)]
        )

    def get_opencv_fields(self) -> dict[str, Any]:
        """The fields that the wire and calibration files hold."""
        return {name: value for name, value in vars(self).items() if name != "extra_distortion"}

    def resized(self, width: int, height: int) -> "Intrinsics":
        x, y = width / self.width, height / self.height
        return replace(self, width=width, height=height, fx=self.fx * x, fy=self.fy * y, cx=self.cx * x, cy=self.cy * y)

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """Unit directions (..., 3) in the camera frame through pixel positions (..., 2)."""
        x, y = (pixels[..., 0] - self.cx) / self.fx, (pixels[..., 1] - self.cy) / self.fy
        if not self.is_pinhole:
            x, y = self._undistort_points(x, y)
        if self.fisheye:
            angle = np.hypot(x, y)
            scale, forward = np.sinc(angle / np.pi), np.cos(angle)
        else:
            scale = forward = 1 / np.sqrt(1 + x * x + y * y)
        return np.stack([x * scale, -y * scale, -forward], -1, dtype=np.float32)

    def project(self, points: np.ndarray) -> np.ndarray:
        """Pixel positions (..., 2) of points (..., 3) in the camera frame. An invisible point lands far outside."""
        x, y, forward = points[..., 0], -points[..., 1], -points[..., 2]
        if self.fisheye:
            off_axis = np.hypot(x, y)
            scale = np.arctan2(off_axis, forward) / np.maximum(off_axis, 1e-12)
            is_hidden = (off_axis == 0) & (forward <= 0)
        else:
            scale, is_hidden = 1 / np.maximum(forward, 1e-6), forward < 1e-6
        x, y = (x * scale).clip(-1e3, 1e3), (y * scale).clip(-1e3, 1e3)
        if not self.is_pinhole:
            radius = np.hypot(x, y)
            is_hidden = is_hidden | (radius > self._compute_max_radius())
            scale, (dx, dy) = _compute_radial_scale(self, radius), self._compute_tangential_offsets(x, y)
            x, y = x * scale + dx, y * scale + dy
        pixels = np.stack([self.cx + self.fx * x, self.cy + self.fy * y], -1)
        pixels[is_hidden] = -_MAX_PIXEL_COORDINATE
        return pixels.clip(-_MAX_PIXEL_COORDINATE, _MAX_PIXEL_COORDINATE).astype(np.float32, copy=False)

    def pixel_centres(self) -> np.ndarray:
        """(height, width, 2)"""
        return np.stack(np.meshgrid(np.arange(self.width) + 0.5, np.arange(self.height) + 0.5), -1)

    def _compute_tangential_offsets(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        p1, p2 = (self.coefficients.get(name, 0.0) for name in ("p1", "p2"))
        r2 = x * x + y * y
        return 2 * p1 * x * y + p2 * (r2 + 2 * x * x), p1 * (r2 + 2 * y * y) + 2 * p2 * x * y

    def _undistort_points(self, distorted_x: np.ndarray, distorted_y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Inverts the radial terms by table lookup, and the tangential terms by fixed-point iteration."""
        radii, distorted_radii = _tabulate_radial_distortion(self)

        def undistort_radially(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            radius = np.maximum(np.hypot(x, y), 1e-12)
            scale = np.interp(radius, distorted_radii, radii) / radius
            return x * scale, y * scale

        x, y = undistort_radially(distorted_x, distorted_y)
        if self.coefficients.get("p1") or self.coefficients.get("p2"):
            for _ in range(_TANGENTIAL_ITERATION_COUNT):
                dx, dy = self._compute_tangential_offsets(x, y)
                x, y = undistort_radially(distorted_x - dx, distorted_y - dy)
        return x, y

    def _compute_max_radius(self) -> float:
        """The largest undistorted radius that the camera sees."""
        radii, distorted_radii = _tabulate_radial_distortion(self)
        if not self.fisheye:
            return radii[-1]
        # Beyond 90°, the corners of a fisheye image are outside its image circle, and black.
        circle_radius = np.interp(max(self.width / self.fx, self.height / self.fy) / 2, distorted_radii, radii)
        return min(radii[-1], max(math.pi / 2, circle_radius))


def get_distortion_names(fisheye: bool) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names of the coefficients in `Intrinsics.distortion`, and of those in `Intrinsics.extra_distortion`."""
    return (("k1", "k2", "k3", "k4"), ("p1", "p2")) if fisheye else (("k1", "k2", "p1", "p2", "k3"), ("k4",))


def _compute_radial_scale(intrinsics: Intrinsics, radius: np.ndarray) -> np.ndarray:
    return polyval(radius * radius, [1.0, *(intrinsics.coefficients.get(f"k{n}", 0.0) for n in (1, 2, 3, 4))])


@lru_cache(maxsize=16)
def _tabulate_radial_distortion(intrinsics: Intrinsics) -> tuple[np.ndarray, np.ndarray]:
    """Undistorted and distorted radii up to the polynomial's first maximum, past which it folds back into the image."""
    angles = np.linspace(0, math.pi if intrinsics.fisheye else _MAX_PERSPECTIVE_ANGLE, _RADIAL_TABLE_SIZE)
    radii = angles if intrinsics.fisheye else np.tan(angles)
    distorted_radii = radii * _compute_radial_scale(intrinsics, radii)
    monotonic_count = 1 + np.logical_and.accumulate(np.diff(distorted_radii) > 0).sum()
    return radii[:monotonic_count], distorted_radii[:monotonic_count]


@lru_cache(maxsize=4)
def unproject_pixel_grid(intrinsics: Intrinsics, step: int) -> np.ndarray:
    """Points (3, N) at a depth of 1, through every `step`th pixel of every `step`th row."""
    columns, rows = np.meshgrid(np.arange(0.5, intrinsics.width, step), np.arange(0.5, intrinsics.height, step))
    rays = intrinsics.rays(np.stack([columns, rows], -1)).reshape(-1, 3).T
    return np.ascontiguousarray(rays / np.maximum(-rays[2], 1e-3))


@lru_cache(maxsize=4)
def compute_pixel_rays(intrinsics: Intrinsics) -> np.ndarray:
    """Unit directions (height, width, 3) through every pixel's centre. Callers must not modify them."""
    return intrinsics.rays(intrinsics.pixel_centres())


def limit_resolution(intrinsics: Intrinsics, max_size: int) -> Intrinsics:
    """The same camera with at most `max_size` pixels on its longer side."""
    scale = min(max_size / max(intrinsics.width, intrinsics.height), 1)
    return intrinsics.resized(max(round(intrinsics.width * scale), 1), max(round(intrinsics.height * scale), 1))
