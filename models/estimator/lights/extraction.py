"""Finds a panorama's strongest lobes, and the share of each texel that belongs to each."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..geometry.color import compute_luminance
from ..geometry.vectors import compute_masked_quantile
from .peaks import PeakFinder

_SHARPNESS = 20.0
_CORE_COSINE, _RIM_COSINE, _SURROUNDINGS_COSINE = (math.cos(math.radians(angle)) for angle in (28, 42, 70))
_BLUR_DEG = 30.0
"""How much wider than it is a lamp appears in a confident estimate."""


class Lobes(NamedTuple):
    """L lobes, the key first."""

    direction: Tensor
    """(N, L, 3)"""
    irradiance: Tensor
    """(N, L, 3)"""
    size_deg: Tensor
    """(N, L): the diameter of a disc with the same spread."""
    share: Tensor
    """(N, L): the fraction of the panorama's luminous power."""
    masks: Tensor
    """(N, L, 32, 64)"""


class LobeExtractor(nn.Module):
    def __init__(self, lobe_count: int) -> None:
        super().__init__()
        self.finder, self.lobe_count = PeakFinder(), lobe_count

    def _compute_mask(self, luminance: Tensor, cosines: Tensor) -> Tensor:
        """What stands above the lobe's surroundings."""
        ring = ((cosines < _RIM_COSINE) & (cosines > _SURROUNDINGS_COSINE))[..., ::2, ::2]
        floor = compute_masked_quantile(luminance[..., ::2, ::2].flatten(1), ring.flatten(1), 1 / 3)[..., None, None]
        inside = ((cosines - _RIM_COSINE) / (_CORE_COSINE - _RIM_COSINE)).clamp(0, 1)
        return inside * (1 - floor / luminance.clamp_min(1e-20)).clamp(0.01, 1.0)

    def forward(
        self, radiance: Tensor, is_up_known: Tensor, key_hint: Tensor, score_scale: Tensor | float = 1.0
    ) -> Lobes:
        """The key is at `key_hint` (N, 3), unless that is zero. `score_scale` is as in `PeakFinder.find_key`."""
        grid, luminance = self.finder.grid, compute_luminance(radiance)
        kept, lobes = torch.ones_like(luminance), list[Lobes]()
        for index in range(self.lobe_count):
            power = self.finder.mask_below_horizon(luminance * kept, is_up_known)
            start = self.finder.candidates[(self.finder.score_candidates(power, _SHARPNESS) * score_scale).argmax(1)]
            direction = self.finder.refine_peak(power, start, (_SHARPNESS,) * 5)
            if index == 0:
                direction = key_hint.where(key_hint.abs().sum(1, keepdim=True) > 0, direction)
            cosines = grid.compute_cosines(direction)
            mask = kept * self._compute_mask(luminance * kept, cosines)
            weight = grid.integrate(luminance * mask)
            # An even disc of radius r has a mean cosine of (1 + cos r) / 2.
            mean_cosine = grid.integrate(luminance * mask * cosines) / (weight + 1e-30)
            size_deg = (2 * mean_cosine - 1).clamp(-1, 1).acos() * (360 / math.pi)
            share = weight / (grid.integrate(luminance) + 1e-30)
            lobes.append(Lobes(direction[:, None], grid.integrate(radiance * mask)[:, None], size_deg, share, mask))
            kept = kept - mask
        return Lobes(*(torch.cat(parts, 1) for parts in zip(*lobes, strict=True)))


def remove_estimation_blur(size_deg: Tensor, confidence: Tensor) -> Tensor:
    """A confident key casts a shadow as sharp as its lamp's. An uncertain one stays wide and soft."""
    return torch.maximum(size_deg.square() - (confidence * _BLUR_DEG).square(), size_deg.square() / 16).sqrt()
