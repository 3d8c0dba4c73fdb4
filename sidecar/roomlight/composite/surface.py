"""Chooses a level, uncluttered surface in view for the balls."""

import math

import cv2
import numpy as np

from roomlight import sphere
from roomlight.camera import Intrinsics, compute_pixel_rays, limit_resolution
from roomlight.composite.depth import DepthSampler
from roomlight.composite.placement import BALL_SPACING, Placement, get_initial_radius_px
from roomlight.frame import Frame

_GRID_SIZE = 128
_PREFERRED_POSITION = (0.5, 0.62)
"""As fractions of the image's width and height."""
_DEFAULT_DISTANCE_M = 0.7
_PITCH_WITH_HANDS_DEG, _PITCH_WITHOUT_HANDS_DEG = 45, 30
"""How far a camera without a pose is assumed to look down."""
_MIN_HAND_FRACTION = 0.005
_MIN_GRAZING_SINE = 0.25
_MIN_LEVEL_COSINE = 0.9
_MIN_LEVEL_FRACTION = 0.7


def find_placement(
    frame: Frame, matte: np.ndarray, depth: DepthSampler, pixel: np.ndarray | None
) -> tuple[Placement, bool]:
    """The placement at `pixel`, or at the best one; and False if the depth or the pose shows no surface there."""
    grid = limit_resolution(frame.lens, _GRID_SIZE)
    rays, size = compute_pixel_rays(grid), (grid.width, grid.height)
    rgb, hands = (
        cv2.resize(image, size, interpolation=cv2.INTER_AREA) / np.float32(255) for image in (frame.rgb, matte)
    )
    distances_m = depth.sample_distances(rays)
    normals = _compute_normals(rays * distances_m[..., None])
    up = _estimate_up(frame, hands, normals)
    is_level = rays @ up < -_MIN_GRAZING_SINE
    if depth.has_depth:
        is_level &= normals @ up > _MIN_LEVEL_COSINE
    level_fraction = _average_over_footprint(is_level, grid)
    if pixel is None:
        cost = _compute_clutter_cost(rgb, hands, grid) + 4 * (1 - level_fraction)
        pixel = (np.array(cv2.minMaxLoc(cost)[2]) + 0.5) * (frame.lens.width, frame.lens.height) / size
    column, row = np.minimum(pixel * size / (frame.lens.width, frame.lens.height), np.array(size) - 1).astype(int)
    nearby_m = distances_m[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
    known_m = next((m[np.isfinite(m)] for m in (nearby_m, distances_m) if np.isfinite(m).any()), _DEFAULT_DISTANCE_M)
    ray = frame.lens.rays(pixel)
    origin_m = ray * np.median(known_m)
    radius_m = float(np.median(known_m)) * max(-ray[2], 0.5) * get_initial_radius_px(frame.lens) / frame.lens.fx
    return Placement(_create_rotation(up, ray), origin_m, radius_m), level_fraction[row, column] > _MIN_LEVEL_FRACTION


def _compute_normals(points: np.ndarray) -> np.ndarray:
    """Unit normals towards the camera; NaN next to unknown points."""
    down, right = (cv2.Sobel(points, -1, dx, 1 - dx, ksize=5) for dx in (0, 1))
    return sphere.normalize_vectors(np.cross(down, right))


def _estimate_up(frame: Frame, hands: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """In the camera frame: the pose's; else an assumed one, moved to the nearest mode of `normals` by mean shift."""
    if frame.camera_to_world is not None:
        return frame.camera_to_world[1, :3]
    pitch = math.radians(_PITCH_WITH_HANDS_DEG if hands.mean() > _MIN_HAND_FRACTION else _PITCH_WITHOUT_HANDS_DEG)
    up = np.array([0, math.cos(pitch), math.sin(pitch)])
    for min_cosine in (0.7, 0.8, 0.9, 0.95):
        up = sphere.normalize_vectors(up + normals[normals @ up > min_cosine].sum(0))
    return up


def _average_over_footprint(values: np.ndarray, grid: Intrinsics, outside_value: float = 0) -> np.ndarray:
    """The mean over the pixels that the row of balls would cover, for each position of its middle."""
    x, y = (math.ceil(extent * get_initial_radius_px(grid)) for extent in (BALL_SPACING + 1.2, 1.4))
    padded = np.pad(values.astype(np.float32), ((y, y), (x, x)), constant_values=outside_value)
    return cv2.blur(padded, (2 * x + 1, 2 * y + 1))[y:-y, x:-x]


def _compute_clutter_cost(rgb: np.ndarray, hands: np.ndarray, grid: Intrinsics) -> np.ndarray:
    """Penalises edges, hands, surfaces too dark to show a shadow, and distance from `_PREFERRED_POSITION`."""
    smooth = cv2.GaussianBlur(rgb, (0, 0), 1.5)
    edges = np.hypot(*(cv2.Sobel(smooth, -1, dx, 1 - dx) for dx in (0, 1))).max(2)
    darkness = (1 - smooth.max(2) / 0.3).clip(0)
    offsets = grid.pixel_centres() / (grid.width, grid.height) - _PREFERRED_POSITION
    clutter = _average_over_footprint(3 * edges + 3 * hands + darkness, grid, outside_value=4)
    return clutter + 5 * np.vecdot(offsets, offsets)


def _create_rotation(up: np.ndarray, ray: np.ndarray) -> np.ndarray:
    """The row is level and across the image. A surface that `ray` would graze or miss is tilted towards the camera."""
    up = sphere.normalize_vectors(up - max(up @ ray + _MIN_GRAZING_SINE / 2, 0) * ray)
    row = sphere.normalize_vectors(np.array([1, 1e-6, 0]) - up[0] * up)
    return np.stack([row, up, np.cross(row, up)], 1)
