"""The objects cue's first stage: normals from filtered depth."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from ..geometry.camera import compute_pixel_centres
from ..geometry.vectors import compute_masked_quantile, normalize_vectors

CROP_SIZE, MAP_SIZE = 64, 32
_RANGE_SIGMA = 0.06
_FILTER_OFFSETS = [(x, y) for x in range(-2, 3) for y in range(-2, 3) if math.hypot(x, y) <= 2]


def _apply_bilateral_filter(values: Tensor) -> Tensor:
    padded = functional.pad(values, (2, 2, 2, 2), "reflect")
    taps = torch.cat([padded[..., 2 + y :, 2 + x :][..., :CROP_SIZE, :CROP_SIZE] for x, y in _FILTER_OFFSETS], 1)
    distances = torch.tensor([x * x + y * y for x, y in _FILTER_OFFSETS], device=values.device)[:, None, None]
    weights = (-0.5 * (((taps - values) / _RANGE_SIGMA).square() + distances)).clamp_min(-30).exp()
    return (taps * weights).sum(1, keepdim=True) / weights.sum(1, keepdim=True)


def _differentiate_rows(values: Tensor) -> Tensor:
    """A central difference in which a neighbour across a depth edge has almost no weight."""
    steps = values[:, :, 1:] - values[:, :, :-1]
    steps = torch.cat([steps[:, :, :1], steps, steps[:, :, -1:]], 2)
    weights = 1 / (steps * steps + 1e-4)
    steps = steps * weights
    return (steps[:, :, 1:] + steps[:, :, :-1]) / (weights[:, :, 1:] + weights[:, :, :-1])


def compute_median_depth(depth_m: Tensor) -> Tensor:
    """(N, 1), from every third pixel of a crop; 0 if none of them is known."""
    samples = depth_m[..., 1::3, 1::3].flatten(1)
    median = compute_masked_quantile(samples, samples > 0, 0.5)
    return median * (median < 1e8).float()


def compute_surface_maps(depth_m: Tensor, slope: Tensor) -> Tensor:
    """A crop's depth (N, 1, 64, 64), 0 where unknown, to (N, 32, 32, 5): normals, relief and the known fraction.

    Relief is the asinh of relative inverse depth in half widths of the crop, so it does not depend on the scene's size.
    """
    median, slope = compute_median_depth(depth_m)[..., None, None], slope[..., None, None]
    is_known = ((depth_m > 0) & (median > 0)).float()
    # Inverse depth is linear across a plane, so the filter leaves planes flat.
    smooth = _apply_bilateral_filter((is_known * median / depth_m.clamp_min(1e-3) - 1) / slope)
    right, up = _differentiate_rows(smooth.mT).mT * (CROP_SIZE / 2), _differentiate_rows(smooth) * (-CROP_SIZE / 2)
    column, row = compute_pixel_centres(CROP_SIZE, CROP_SIZE, depth_m.device)
    towards_camera = 1 + slope * (smooth - (2 * column - 1) * right - (1 - 2 * row) * up)
    normals = normalize_vectors(torch.cat([-right, -up, towards_camera], 1))
    maps = functional.avg_pool2d(torch.cat([normals, smooth.asinh(), torch.ones_like(smooth)], 1) * is_known, 2)
    normals, relief, known = maps.split([3, 1, 1], 1)
    return torch.cat([normalize_vectors(normals), relief / known.clamp_min(1e-3), known], 1).permute(0, 2, 3, 1)
