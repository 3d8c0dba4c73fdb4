"""Diffuse shading to features for each direction, by comparing it with what a lamp there would have made."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from .. import layers
from ..geometry.vectors import normalize_vectors
from .angular import RingConv, as_panorama, make_texel_directions
from .decomposition import FITS, IntrinsicMaps
from .surface import MAP_SIZE

WIDTH = 32
_HINTS = 6
_COMPASS = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]
_STRIDES = (1, 2, 4, 7)


def make_cube_directions() -> Tensor:
    """(384, 3): the texels of an 8x8x6 cube map."""
    a, b = (t.flatten() for t in torch.meshgrid(*[torch.linspace(-7 / 8, 7 / 8, 8)] * 2, indexing="ij"))
    faces = [torch.stack([a, b, torch.full_like(a, side)], 1).roll(axis, 1) for axis in range(3) for side in (-1, 1)]
    return normalize_vectors(torch.cat(faces))


def compute_horizons(relief: Tensor, known: Tensor) -> Tensor:
    """(N, 8, pixels): in each compass direction, the sine of the steepest rise directions the camera."""
    reach = _STRIDES[-1]
    height = relief.sinh()
    padded = functional.pad(torch.where(known > 0.5, height, -100), [reach] * 4, value=-100)
    steepest = []
    for right, up in _COMPASS:
        rises = [
            (padded[..., reach - up * s :, reach + right * s :][..., :MAP_SIZE, :MAP_SIZE] - height)
            * (MAP_SIZE / 2 / s / math.hypot(right, up))
            for s in _STRIDES
        ]
        steepest.append(torch.cat(rises, 1).amax(1).flatten(1))
    tangent = torch.stack(steepest, 1)
    return tangent * (1 + tangent * tangent).rsqrt()


def compute_irradiance_maps(normals: Tensor, horizon: Tensor, directions: Tensor) -> Tensor:
    """(N, D, pixels): visibility * max(n·l, 0) for the directions (N, D, 3)."""
    bearing = torch.arange(len(_COMPASS), device=directions.device) * (2 * math.pi / len(_COMPASS))
    compass = torch.stack([bearing.cos(), bearing.sin()])
    nearness = (10 * normalize_vectors(directions[..., :2], 2) @ compass).softmax(2)
    # A light is seen when it is above the horizon in its own compass direction; the edge is soft.
    rows = torch.cat([-4 * nearness, 4 * directions[..., 2:] + 1], 2)
    visibility = (rows @ functional.pad(horizon, (0, 0, 0, 1), value=1)).clamp_(0, 1)
    return (directions @ normals.flatten(2).contiguous()).clamp_(min=0).mul_(visibility)


def fit_each_lamp(maps: Tensor, shading: Tensor, trust: Tensor, hints: Tensor) -> Tensor:
    """(N, 3 * FITS + hints, D): least squares for one lamp in each direction, and the hints that it would light."""
    weights = trust.flatten(2) / (trust.sum((2, 3))[..., None] + 1e-3)
    centred = shading.flatten(2) - (shading.flatten(2) * weights).sum(2, keepdim=True)
    spread = (centred * centred * weights).sum(2, keepdim=True) + 1e-3
    hints = hints.flatten(2) - hints.mean((2, 3))[..., None]
    sums = torch.cat([weights, weights * centred, hints * (8 / MAP_SIZE**2)], 1).contiguous() @ maps.mT
    mean, together = sums[:, :FITS], sums[:, FITS : 2 * FITS]
    variance = (weights.contiguous() @ (maps * maps).mT - mean * mean).clamp(min=0) + 1e-3
    correlation = together * (variance * spread).rsqrt()
    nearly_best = (25 * (correlation - correlation.amax(2, keepdim=True))).exp()
    return torch.cat([2 * correlation, 2 * nearly_best, (together / variance).asinh(), sums[:, 2 * FITS :]], 1)


class DiffuseTranslation(nn.Module):
    cube: Tensor
    cube_to_panorama: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("cube", make_cube_directions(), persistent=False)
        self.register_buffer(
            "cube_to_panorama", (120 * self.cube @ make_texel_directions().T).softmax(0), persistent=False
        )
        self.convs = nn.Sequential(RingConv(3 * FITS + _HINTS + 9, WIDTH), RingConv(WIDTH, WIDTH))
        self.light = nn.Conv2d(WIDTH, 1, 1)

    def forward(self, parts: IntrinsicMaps, surface: Tensor, crop_to_world: Tensor, bearings: Tensor) -> Tensor:
        """`bearings` (N, 9, 16, 32) say where each texel is to the crop, and what simpler estimates think of it."""
        with torch.autocast(surface.device.type, enabled=False):
            horizon = compute_horizons(surface[:, 3:4], surface[:, 4:])
            maps = compute_irradiance_maps(parts.normals.detach(), horizon, self.cube @ crop_to_world)
            fits = fit_each_lamp(
                maps, parts.diffuse.mean(1, keepdim=True).clamp(max=8), parts.trust, parts.hints[:, :_HINTS]
            )
        return self.convs(layers.concatenate_channels(as_panorama((fits @ self.cube_to_panorama).mT), bearings))
