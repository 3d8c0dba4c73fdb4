"""A crop is a small pinhole camera that faces its subject, so no network sees the frame's lens or perspective."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from .camera import compute_pixel_centres, project_directions
from .vectors import normalize_vectors


class Crop(NamedTuple):
    crop_to_camera: Tensor
    """(N, 3, 3)"""
    slope: Tensor
    """(N, 1): the tangent of half the horizontal field of view."""


def compute_look_rotation(forward: Tensor, up: Tensor) -> Tensor:
    """(N, 3, 3): the rotation whose -Z is `forward` and whose +Y is nearest to `up`."""
    back = -normalize_vectors(forward)
    right = normalize_vectors(torch.linalg.cross(100 * up, back))
    return torch.stack([right, torch.linalg.cross(back, right), back], 2)


def compute_crop_rays(crop: Crop, height: int, width: int) -> Tensor:
    """(N, 3, H * W) camera-frame rays whose length along the crop's axis is 1."""
    column, row = compute_pixel_centres(height, width, crop.slope.device)
    x, y = torch.broadcast_tensors(2 * column - 1, (1 - 2 * row) * (height / width))
    plane = torch.stack([x, y, -torch.ones_like(x)]).flatten(1)
    scale = torch.cat([crop.slope, crop.slope, torch.ones_like(crop.slope)], 1)
    return (crop.crop_to_camera * scale[:, None]) @ plane


def sample_crop(images: list[Tensor], intrinsics: Tensor, crop: Crop, height: int, width: int) -> list[Tensor]:
    """The crop of each (N, C, H, W) image, 2x2 supersampled, and 0 outside it. The images may differ in size."""
    positions = project_directions(compute_crop_rays(crop, 2 * height, 2 * width), intrinsics)
    grid = torch.stack(positions, 2).unflatten(1, (2 * height, -1))
    return [functional.avg_pool2d(functional.grid_sample(image, grid, align_corners=False), 2) for image in images]
