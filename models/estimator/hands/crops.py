"""Finds a crop for each arm in a hand mask, rotated so that the fingers point up."""

import torch
from torch import Tensor
from torch.nn import functional

from ..geometry.camera import compute_pixel_centres, compute_rays
from ..geometry.crop import Crop, compute_look_rotation
from ..geometry.regions import blur_mask, compute_masked_range, fill_region
from ..geometry.vectors import normalize_vectors, select_rows

CROP_WIDTH, CROP_HEIGHT = 64, 96
_MIN_AREA_FRACTION = 0.002
_MIN_ENTRY_LENGTH, _MIN_ENTRY_DISTANCE = 2, 0.16
"""For two arms in one region: the cells of each on the border, and their distance as a fraction of the image."""


def _get_lower_border(planes: Tensor) -> Tensor:
    """(N, C, L): down the left edge, along the bottom and up the right. What crosses higher up is usually fingers."""
    lower = planes[:, :, planes.shape[2] // 2 :]
    return torch.cat([lower[..., :-1, 0], lower[..., -1, :], lower[..., :-1, -1].flip(2)], 2)


def _split_touching_arms(region: Tensor, positions: Tensor) -> Tensor:
    """The part of `region` nearer to its last entry into the image, or nothing if it has only one entry."""
    border = _get_lower_border(region)
    run_index = (border * (1 - functional.pad(border[..., :-1], (1, 0)))).cumsum(2) * border
    runs = torch.cat([run_index == 1, run_index == run_index.amax(2, keepdim=True).clamp_min(2)], 1).float()
    lengths = runs.sum(2, keepdim=True)
    first, last = (runs @ _get_lower_border(positions).mT / lengths.clamp_min(1))[..., None, None].unbind(1)
    is_long = lengths.amin(1, keepdim=True)[..., None] >= _MIN_ENTRY_LENGTH
    is_apart = (last - first).square().sum(1, keepdim=True) > _MIN_ENTRY_DISTANCE**2
    is_nearer = ((positions - (first + last) / 2) * (last - first)).sum(1, keepdim=True) > 0
    return region * (is_long & is_apart & is_nearer).float()


def find_arms(hand_mask: Tensor) -> tuple[Tensor, Tensor]:
    """Two arms' masks (N, 2, H / 2, W / 2), and (N, 2) flags that are 1 for those present."""
    mask = (functional.avg_pool2d(hand_mask, 2) > 0.5).float()
    x, y = compute_pixel_centres(mask.shape[2], mask.shape[3], mask.device)
    positions, thickness = torch.stack(torch.broadcast_tensors(x, y))[None], blur_mask(mask, 6)
    first = fill_region(mask, thickness, 2, 36)
    touching = _split_touching_arms(first, positions)
    is_split = touching.amax((2, 3), keepdim=True)
    second = touching + (1 - is_split) * fill_region(mask - first, thickness, 2, 20)
    arms = torch.cat([first - touching, second], 1)
    return arms, (arms.mean((2, 3)) > _MIN_AREA_FRACTION).float()


def compute_arm_crop(arm: Tensor, intrinsics: Tensor) -> Crop:
    """`arm` is an (N, 1, H, W) mask. An empty mask gives an arbitrary finite crop."""
    height, width = arm.shape[2:]
    rays, mask = compute_rays(intrinsics, height, width).flatten(1, 2), arm.flatten(1)
    x, y = compute_pixel_centres(height, width, arm.device)
    edge_distance = torch.minimum(torch.minimum(x, 1 - x) * width, torch.minimum(y, 1 - y) * height).view(1, -1)
    is_elbow = mask * (edge_distance < compute_masked_range(edge_distance, mask)[0] + 0.75).float()
    weights = torch.stack([is_elbow, mask], 1) + 1e-6
    elbow, middle = (weights @ rays / weights.sum(2, keepdim=True)).unbind(1)
    along = middle - elbow + functional.pad(torch.full_like(mask[:, :1], 1e-3), (1, 1))
    tip = select_rows(rays, ((rays @ along[..., None])[..., 0] + mask).argmax(1))
    axes = compute_look_rotation(normalize_vectors(middle) + 0.5 * tip, along)

    local = (rays @ axes).mT
    right, up = (local[:, :2] / (-local[:, 2:]).clamp_min(0.3)).unbind(1)
    cell = 0.5 / (width * intrinsics[:, :1])
    bottom, top = compute_masked_range(up, mask)
    # A long, thin arm is cut short, so that its hand still fills the crop.
    low, high = compute_masked_range(right, mask * (up >= (top + bottom) / 2).float())
    length = torch.minimum(top - bottom, 2.6 * (high - low + cell))
    low, high = compute_masked_range(right, mask * (up >= top - length).float())
    half_width = 0.53 * (torch.maximum(high - low, length * (CROP_WIDTH / CROP_HEIGHT)) + cell)
    centre = torch.cat([(low + high) / 2, top - length / 2, -torch.ones_like(top)], 1)
    slope = (half_width * centre.square().sum(1, keepdim=True).rsqrt()).clamp(0.02, 0.9)
    return Crop(compute_look_rotation((axes @ centre[..., None])[..., 0], axes[..., 1]), slope)
