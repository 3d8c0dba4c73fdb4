"""Connected regions of (N, 1, H, W) masks of 0 and 1, with a fixed number of steps."""

import torch
from torch import Tensor
from torch.nn import functional


def dilate_mask(mask: Tensor, radius: int) -> Tensor:
    return functional.max_pool2d(mask, 2 * radius + 1, 1, radius)


def blur_mask(mask: Tensor, radius: int) -> Tensor:
    size = 2 * radius + 1
    return functional.avg_pool2d(functional.avg_pool2d(mask, (size, 1), 1, (radius, 0)), (1, size), 1, (0, radius))


def fill_region(mask: Tensor, score: Tensor, radius: int, step_count: int) -> Tensor:
    """The region of `mask` that holds the highest `score`. Each step grows it by `radius`, across narrower gaps too."""
    index = torch.arange(mask[0].numel(), device=mask.device)
    region = (index == (score * mask).flatten(1).argmax(1, keepdim=True)).float().view_as(mask) * mask
    for _ in range(step_count):
        region = dilate_mask(region, radius) * mask
    return region


def compute_masked_range(values: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """The minimum and maximum (N, 1) of values (N, L) where mask (N, L) is 1. An empty mask gives them reversed."""
    penalty = 1e3 * (1 - mask)
    return (values + penalty).amin(1, keepdim=True), (values - penalty).amax(1, keepdim=True)
