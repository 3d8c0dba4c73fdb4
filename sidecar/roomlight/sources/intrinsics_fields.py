"""Converts between the intrinsics fields of `transforms.json` and `Intrinsics`, and rejects implausible values."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyfit, polyval

from roomlight.camera import MAX_FOV_DEG, MIN_FOV_DEG, Intrinsics, get_distortion_names
from roomlight.sources.transforms import Fields

_COEFFICIENT_NAMES = ("k1", "k2", "k3", "k4", "p1", "p2", "k5", "k6")  # `distortion_params` lists the first six.
_PERSPECTIVE_MODELS = ("OPENCV", "FULL_OPENCV", "PINHOLE", "SIMPLE_PINHOLE", "RADIAL", "SIMPLE_RADIAL")
_FISHEYE_MODELS = ("OPENCV_FISHEYE", "RADIAL_FISHEYE", "SIMPLE_RADIAL_FISHEYE")
INTRINSICS_FIELDS = frozenset(
    {"w", "h", "fl_x", "fl_y", "cx", "cy", "camera_angle_x", "camera_angle_y"}
    | {"camera_model", "is_fisheye", "distortion_params", *_COEFFICIENT_NAMES}
)

_MAX_FISHEYE_FOV_DEG = 360
_MAX_PIXEL_ASPECT_RATIO = 2.5
_MIN_PRINCIPAL_POINT_MARGIN = 0.05
"""As a fraction of the image's size."""
_SCALE_TOLERANCE = 0.15
"""How far twice the principal point may differ from the image's size, as a log ratio."""
_DISTORTION_RATIO_RANGE = (0.75, 1.5)
"""The plausible ratios of a ray's angle to its angle without distortion, near the image's nearest edge."""


def parse_image_size(fields: Fields) -> tuple[float, float] | None:
    width, height = fields.get_positive_number("w"), fields.get_positive_number("h")
    if (width is None) != (height is None):
        raise fields.create_error("w and h must be given together.")
    return (width, height) if width and height else None


def parse_intrinsics(fields: Fields, pixels: np.ndarray, warn: Callable[[str], None]) -> Intrinsics | None:
    """The intrinsics of the image or depth map `pixels`, or None if `fields` gives none."""
    cx, cy = fields.get_number("cx"), fields.get_number("cy")
    width, height = parse_image_size(fields) or _infer_image_size(pixels, cx, cy, warn)
    model, coefficients = _parse_distortion(fields)
    fisheye = model in _FISHEYE_MODELS or fields.values.get("is_fisheye") is True
    fx, fy = _parse_focal_length(fields, "x", width, fisheye), _parse_focal_length(fields, "y", height, fisheye)
    if not (focal_length := fx or fy):
        if fisheye or any(coefficients.values()) or cx is not None or cy is not None:
            raise fields.create_error("the lens is described, but its focal length fl_x is missing.")
        return None
    fx, fy = fx or focal_length, fy or focal_length
    if max(fx / fy, fy / fx) > _MAX_PIXEL_ASPECT_RATIO:
        raise fields.create_error(
            f"fl_x is {fx:g} and fl_y is {fy:g}, which imply a field of view of "
            f"{_compute_fov_deg(width, fx, fisheye):.1f}° by {_compute_fov_deg(height, fy, fisheye):.1f}°."
        )
    cx, cy = _parse_principal_point(fields, "cx", width), _parse_principal_point(fields, "cy", height)
    with fields.attribute_errors("w and h"):
        intrinsics = Intrinsics(round(width), round(height), fx, fy, cx, cy, fisheye=fisheye)
    stated_coefficients = ", ".join(f"{name} is {value:g}" for name, value in coefficients.items() if value)
    if coefficients["k5"] or coefficients["k6"] or (model == "FULL_OPENCV" and coefficients["k4"]):
        if fisheye:
            raise fields.create_error(f"{stated_coefficients}, but a fisheye model has no k5 or k6.")
        coefficients |= _fit_rational_model(intrinsics, tuple(coefficients[f"k{n}"] for n in range(1, 7)))
    distortion, extra_distortion = (
        tuple(np.trim_zeros([coefficients[name] for name in names], "b")) for names in get_distortion_names(fisheye)
    )
    intrinsics = replace(intrinsics, distortion=distortion, extra_distortion=extra_distortion)
    if stated_coefficients and (problem := _find_distortion_problem(intrinsics)):
        raise fields.create_error(f"{stated_coefficients}, {problem}. Correct the coefficients or camera_model.")
    return intrinsics


def format_intrinsics(intrinsics: Intrinsics) -> dict[str, Any]:
    """The inverse of `parse_intrinsics`."""
    return {
        "camera_model": "OPENCV_FISHEYE" if intrinsics.fisheye else "OPENCV",
        "w": intrinsics.width,
        "h": intrinsics.height,
        "fl_x": intrinsics.fx,
        "fl_y": intrinsics.fy,
        "cx": intrinsics.cx,
        "cy": intrinsics.cy,
        **intrinsics.coefficients,
    }


def _infer_image_size(
    pixels: np.ndarray, cx: float | None, cy: float | None, warn: Callable[[str], None]
) -> tuple[float, float]:
    """The size that the intrinsics describe: that of `pixels`, unless the principal point shows it was rescaled."""
    height, width = pixels.shape[:2]
    if not cx or not cy or min(cx, cy) <= 1:
        return width, height
    log_scale_x, log_scale_y = math.log(2 * cx / width), math.log(2 * cy / height)
    log_scale = (log_scale_x + log_scale_y) / 2
    if abs(log_scale) < _SCALE_TOLERANCE or abs(log_scale_x - log_scale_y) > _SCALE_TOLERANCE:
        return width, height
    # Most tools rescale by an integer factor.
    integer_log_scale = math.copysign(math.log(round(math.exp(abs(log_scale)))), log_scale)
    scale = math.exp(integer_log_scale if abs(integer_log_scale - log_scale) < _SCALE_TOLERANCE / 2 else log_scale)
    warn(f"w and h are missing, and cx and cy describe images {scale:.2g} times as large. The intrinsics are rescaled.")
    return scale * width, scale * height


def _compute_fov_deg(size: float, focal_length: float, fisheye: bool) -> float:
    return math.degrees(size / focal_length if fisheye else 2 * math.atan(size / 2 / focal_length))


def _parse_focal_length(fields: Fields, axis: str, size: float, fisheye: bool) -> float | None:
    field, unit = f"fl_{axis}", "pixels"
    if (focal_length := fields.get_positive_number(field)) is None:
        field, unit = f"camera_angle_{axis}", "radians"
        if (angle := fields.get_positive_number(field, upper_bound=math.pi)) is None:
            return None
        focal_length = size / 2 / math.tan(angle / 2)
    fov_deg = _compute_fov_deg(size, focal_length, fisheye)
    if not MIN_FOV_DEG <= fov_deg <= (_MAX_FISHEYE_FOV_DEG if fisheye else MAX_FOV_DEG):
        raise fields.create_error(
            f"{field} is {fields.values[field]}, which implies a field of view of {fov_deg:.4g}° over {size:g} pixels. "
            f"Give it in {unit}."
        )
    return focal_length


def _parse_principal_point(fields: Fields, field: str, size: float) -> float:
    if (coordinate := fields.get_number(field)) is None:
        return size / 2
    if not _MIN_PRINCIPAL_POINT_MARGIN <= coordinate / size <= 1 - _MIN_PRINCIPAL_POINT_MARGIN:
        raise fields.create_error(
            f"{field} is {coordinate:g}, which puts the whole field of view of {size:g} pixels on one side of the "
            "optical axis. Give it in pixels from the top left corner, with the w and h that it describes."
        )
    return coordinate


def _parse_distortion(fields: Fields) -> tuple[str, dict[str, float]]:
    """The camera model's name, and every coefficient by name."""
    model = str(fields.values.get("camera_model") or "OPENCV").strip().upper()
    if model not in _PERSPECTIVE_MODELS + _FISHEYE_MODELS:
        raise fields.create_value_error("camera_model", "OPENCV, PINHOLE or OPENCV_FISHEYE")
    coefficients = {name: fields.get_number(name) or 0.0 for name in _COEFFICIENT_NAMES}
    if "distortion_params" in fields:
        values = fields.get_array("distortion_params", "the six numbers k1, k2, k3, k4, p1, p2", (6,))
        coefficients.update(zip(_COEFFICIENT_NAMES, values.tolist(), strict=False))
    return model, coefficients


@lru_cache(maxsize=4)
def _fit_rational_model(pinhole: Intrinsics, k: tuple[float, ...]) -> dict[str, float]:
    """Least-squares k1 to k4 over the image, for OpenCV's rational model, whose k4 to k6 are a denominator."""
    radii = np.linspace(0, math.tan(math.radians(MAX_FOV_DEG / 2)), 1000)
    scales = polyval(radii**2, [1, *k[:3]]) / polyval(radii**2, [1, *k[3:]])
    corner_radius = math.hypot(pinhole.width / pinhole.fx, pinhole.height / pinhole.fy) / 2
    sample_count = max(np.logical_and.accumulate(np.abs(radii * scales) < corner_radius).sum(), 8)
    fitted = polyfit(radii[:sample_count] ** 2, scales[:sample_count] - 1, [1, 2, 3, 4])
    return {f"k{n}": float(fitted[n]) for n in range(1, 5)}


@lru_cache(maxsize=4)
def _find_distortion_problem(intrinsics: Intrinsics) -> str | None:
    """Checks four pixels near the nearest edge, since valid calibrations often diverge in the corners."""
    radius_px = 0.4 * min(intrinsics.width, intrinsics.height)
    pixels = (intrinsics.cx, intrinsics.cy) + radius_px * np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
    rays, undistorted_rays = (
        intrinsics.rays(pixels),
        replace(intrinsics, distortion=(), extra_distortion=()).rays(pixels),
    )
    angles, undistorted_angles = (np.arctan2(np.hypot(*r.T[:2]), -r.T[2]) for r in (rays, undistorted_rays))
    ratios, (min_ratio, max_ratio) = angles / undistorted_angles, _DISTORTION_RATIO_RANGE
    is_invertible = np.abs(intrinsics.project(rays) - pixels).max() < 0.02 * radius_px
    if is_invertible and min_ratio <= ratios.min() and ratios.max() <= max_ratio:
        return None
    side_rays = intrinsics.rays(np.array([[0, intrinsics.cy], [intrinsics.width, intrinsics.cy]]))
    fov_deg = np.degrees(np.arccos(-side_rays[:, 2].clip(-1, 1)).sum())
    undistorted_fov_deg = _compute_fov_deg(intrinsics.width, intrinsics.fx, intrinsics.fisheye)
    return f"which implies a field of view of {fov_deg:.0f}° where the focal length gives {undistorted_fov_deg:.0f}°"
