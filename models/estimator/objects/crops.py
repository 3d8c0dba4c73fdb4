"""Chooses where the objects cue looks, and samples the image and the depth there."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from ..geometry.camera import compute_pixel_centres
from ..geometry.crop import Crop, compute_crop_rays, compute_look_rotation, sample_crop
from ..geometry.regions import blur_mask, compute_masked_range, dilate_mask, fill_region
from ..geometry.vectors import normalize_vectors
from .surface import CROP_SIZE, MAP_SIZE

_MAX_SLOPE = 1.1
_MIN_OBJECT_CELLS = 6
_MAX_ZOOM_RATIO = 0.8


class Target(NamedTuple):
    """A crop that outlives the frame that it was chosen in. A slope of 0 means that there is none."""

    direction: Tensor
    """(N, 3) in the world."""
    slope: Tensor

    @classmethod
    def unpack(cls, values: Tensor) -> "Target":
        return cls(*values.split([3, 1], 1))

    def pack(self) -> Tensor:
        return torch.cat(list(self), 1)


def get_whole_view(intrinsics: Tensor, camera_to_world: Tensor) -> Target:
    fx, fy, cx, cy = intrinsics.split(1, 1)
    middle = normalize_vectors(torch.cat([(0.5 - cx) / fx, (cy - 0.5) / fy, -torch.ones_like(fx)], 1))
    return Target((camera_to_world @ middle[..., None])[..., 0], 0.5 / torch.minimum(fx, fy))


def make_crop(target: Target, camera_to_world: Tensor) -> Crop:
    """Upright in the world, as in training. The camera's own up breaks the tie when it looks straight down."""
    up = camera_to_world[:, 1] + functional.pad(torch.full_like(target.slope, 0.05), (1, 1))
    forward = (target.direction[:, None] @ camera_to_world)[:, 0]
    return Crop(compute_look_rotation(forward, up), target.slope.clamp(1e-3, _MAX_SLOPE))


def sample_object_crop(
    srgb: Tensor, hand_mask: Tensor, depth_m: Tensor, intrinsics: Tensor, crop: Crop
) -> tuple[Tensor, Tensor]:
    """(N, 64, 64, 4) sRGB and validity in [0, 255]; and (N, 1, 64, 64) depth along the crop's axis, 0 if unknown."""
    free = 1 - dilate_mask((hand_mask > 0).float(), 2)
    planes = [srgb, free, depth_m, (depth_m > 0).float()]
    srgb, free, depth_sum, known = sample_crop(planes, intrinsics, crop, CROP_SIZE, CROP_SIZE)
    is_valid = (free > 0.94).float()
    camera_depth_ratio = -compute_crop_rays(crop, CROP_SIZE, CROP_SIZE)[:, 2].view_as(known)
    depth_m = depth_sum / known.clamp_min(0.5) / camera_depth_ratio.clamp_min(0.05) * (known > 0.5).float() * is_valid
    return 255 * torch.cat([srgb, is_valid], 1).permute(0, 2, 3, 1), depth_m


def _frame_region(region: Tensor, margin: float, crop_to_world: Tensor, slope: Tensor, min_slope: Tensor) -> Target:
    """A target around a region of a crop's map, unless the region is empty or the target would hardly be closer."""
    column, row = compute_pixel_centres(MAP_SIZE, MAP_SIZE, region.device)
    left, right = compute_masked_range(2 * column[None] - 1, region.amax(2)[:, 0])
    bottom, top = compute_masked_range(1 - 2 * row.T, region.amax(3)[:, 0])
    centre = normalize_vectors(
        torch.cat([slope * (left + right) / 2, slope * (bottom + top) / 2, -torch.ones_like(top)], 1)
    )
    half_size = torch.maximum(right - left, top - bottom) / 2 + 2 / MAP_SIZE
    closer = torch.maximum(margin * half_size * slope * -centre[:, 2:], min_slope)
    is_useful = (right >= left) & (closer < _MAX_ZOOM_RATIO * slope)
    return Target((crop_to_world @ centre[..., None])[..., 0], closer * is_useful.float())


def find_group(objectness: Tensor, crop_to_world: Tensor, slope: Tensor, min_slope: Tensor) -> Target:
    """The densest group of objects in a crop's (N, 1, 32, 32) map."""
    is_object = (objectness > (0.3 * objectness.amax((2, 3), keepdim=True)).clamp_min(0.15)).float()
    group = fill_region(is_object, blur_mask(is_object * objectness.square(), 3), 5, 5)
    return _frame_region(group, 1.25, crop_to_world, slope, min_slope)


def find_objects(objectness: Tensor, crop_to_world: Tensor, slope: Tensor, min_slope: Tensor) -> list[Target]:
    """The two thickest objects in a crop's map, each with room for its shadow."""
    remaining, targets = (objectness > 0.6).float(), []
    thickness = blur_mask(remaining, 3)
    for _ in range(2):
        region = fill_region(remaining, thickness, 1, 12)
        is_large = (region.sum((2, 3), keepdim=True) >= _MIN_OBJECT_CELLS).float()
        targets.append(_frame_region(region * is_large, 1.6, crop_to_world, slope, min_slope))
        remaining = remaining - region
    return targets
