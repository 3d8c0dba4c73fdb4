"""A network's prediction as a few lobes that can be read in any direction."""

import math

import torch
from torch import Tensor

LOBES = 3
LOBE_SIZE = 9
"""Direction (3), sharpness and weight as a guess at the key; then width and RGB power as a light."""
AMBIENT_TERMS = 11


def evaluate_key_density(lobes: Tensor, directions: Tensor) -> Tensor:
    """The key light's probability per steradian, (N, D), from lobes (N, LOBES, LOBE_SIZE) and directions (N, D, 3).

    Each lobe falls with the angle itself, not its square (Bae et al. 2021), so rare large misses do not blunt it.
    """
    angle = torch.arccos((directions @ lobes[..., :3].mT).clip(-0.999999, 0.999999))
    sharpness, weight = lobes[:, None, :, 3], lobes[:, None, :, 4]
    height = weight * (sharpness * sharpness + 1) / (2 * math.pi * (1 + torch.exp(-math.pi * sharpness)))
    return (height * torch.exp((-sharpness * angle).clip(-30, 0))).sum(-1)


def evaluate_radiance(lobes: Tensor, ambient: Tensor, directions: Tensor, up: Tensor) -> Tensor:
    """(N, D, 3). `ambient` is (N, AMBIENT_TERMS, 3), and `up` (N, 3) is zero when unknown."""
    x, y, z = directions[..., 0], directions[..., 1], directions[..., 2]
    height = (directions @ up[..., None])[..., 0]
    terms = torch.stack(
        [torch.ones_like(x), x, y, z, x * y, y * z, x * z, x * x - y * y, height, height**2, torch.tanh(8 * height)], -1
    )
    narrowness = lobes[:, None, :, 5]
    shapes = narrowness / (2 * math.pi) * torch.exp((narrowness * (directions @ lobes[..., :3].mT - 1)).clip(-30, 0))
    return torch.exp((terms @ ambient).clip(-12, 6)) + shapes @ lobes[..., 6:]
