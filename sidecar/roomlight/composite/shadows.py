"""Projects the balls' shadows onto the real surface."""

import cv2
import numpy as np

from roomlight.camera import Intrinsics, compute_pixel_rays, limit_resolution
from roomlight.composite.depth import DepthSampler
from roomlight.composite.placement import Placement
from roomlight.composite.shading import SHADOW_TEXELS_PER_UNIT

_GRID_SIZE = 320
_HEIGHT_TOLERANCE = 0.8
"""A point with known depth that is this many radii off the surface gets no shadow."""


def draw_shadows(
    rgb: np.ndarray, intrinsics: Intrinsics, placement: Placement, depth: DepthSampler, shadow_map: np.ndarray
) -> None:
    """Modifies `rgb`. Shadows are smooth, so they are projected at a low resolution."""
    grid, eye = limit_resolution(intrinsics, _GRID_SIZE), placement.camera_position
    if eye[1] <= 0:
        return
    camera_rays = compute_pixel_rays(grid)
    x, y, z = (placement.rotation.T.astype(np.float32) @ camera_rays.reshape(-1, 3).T).reshape(3, grid.height, -1)
    distances = eye[1] / np.maximum(-y, 1e-3)
    columns = (eye[0] + x * distances) * SHADOW_TEXELS_PER_UNIT + (shadow_map.shape[1] - 1) / 2
    rows = (eye[2] + z * distances) * SHADOW_TEXELS_PER_UNIT + (shadow_map.shape[0] - 1) / 2
    darkening = cv2.remap(shadow_map, columns, rows, cv2.INTER_LINEAR)
    if depth.has_depth:
        heights = np.abs(eye[1] + y * depth.sample_distances(camera_rays) / placement.radius_m)
        is_receiver = cv2.blur(np.nan_to_num((2 - 2 * heights / _HEIGHT_TOLERANCE).clip(0, 1), nan=1), (3, 3))
        darkening = (darkening * is_receiver[..., None]).astype(np.uint8)
    left, top, width, height = cv2.boundingRect(cv2.cvtColor(darkening, cv2.COLOR_RGB2GRAY))
    if width:
        x_scale, y_scale = intrinsics.width / grid.width, intrinsics.height / grid.height
        region = rgb[
            round(top * y_scale) : round((top + height) * y_scale),
            round(left * x_scale) : round((left + width) * x_scale),
        ]
        factors = cv2.resize(255 - darkening[top : top + height, left : left + width], region.shape[1::-1])
        cv2.multiply(region, factors, region, 1 / 255)
