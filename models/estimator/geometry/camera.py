"""Pinhole cameras that look along -Z with +Y up.

`intrinsics` are (N, 4): fx, fy, cx and cy, as fractions of the image's width and height.
"""

import torch
from torch import Tensor
from torch.nn import functional

from .panorama import PanoramaGrid
from .vectors import normalize_vectors


def compute_pixel_centres(height: int, width: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """x (W,) and y (H, 1), as fractions of the image from its top left corner."""
    x, y = ((torch.arange(count, device=device) + 0.5) / count for count in (width, height))
    return x, y[:, None]


def compute_rays(intrinsics: Tensor, height: int, width: int) -> Tensor:
    """(N, H, W, 3) unit directions in the camera frame."""
    fx, fy, cx, cy = intrinsics[..., None, None].unbind(1)
    column, row = compute_pixel_centres(height, width, intrinsics.device)
    x, y = torch.broadcast_tensors((column - cx) / fx, (cy - row) / fy)
    return normalize_vectors(torch.stack([x, y, -torch.ones_like(x)], 3), 3)


def project_directions(directions: Tensor, intrinsics: Tensor) -> tuple[Tensor, Tensor]:
    """Camera-frame directions (N, 3, L) to x and y (N, L), where the image spans -1 to 1 as in `grid_sample`."""
    fx, fy, cx, cy = intrinsics[..., None].unbind(1)
    x, y, z = directions.unbind(1)
    # The offset sends directions behind the camera far outside the image.
    inverse_depth, offset = 2 / (-z).clamp_min(1e-3), 1e4 * z.clamp_min(0)
    return x * inverse_depth * fx + offset + (2 * cx - 1), (2 * cy - 1) - y * inverse_depth * fy


def project_to_panorama(
    planes: Tensor, intrinsics: Tensor, camera_to_world: Tensor, grid: PanoramaGrid
) -> tuple[Tensor, Tensor]:
    """Image planes (N, C, H, W) as a panorama, and a weight that falls to 0 at the image's border."""
    projected = project_directions(camera_to_world.mT @ grid.directions.T, intrinsics)
    x, y = (coordinates.unflatten(1, (grid.height, -1)) for coordinates in projected)
    weight = (8 - 8 * torch.maximum(x.abs(), y.abs())).clamp(0, 1)[:, None]
    # ONNX Runtime is ten times as fast with zero padding as with border padding.
    limit_x, limit_y = 1 - 1 / planes.shape[3], 1 - 1 / planes.shape[2]
    positions = torch.stack([x.clamp(-limit_x, limit_x), y.clamp(-limit_y, limit_y)], 3)
    return functional.grid_sample(planes, positions, align_corners=False), weight
