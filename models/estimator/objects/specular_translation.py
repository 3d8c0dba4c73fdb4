"""Each highlight goes to the direction that it came from."""

import math

import torch
from torch import Tensor, nn

from .. import layers
from .angular import HEIGHT, RingConv, as_panorama
from .decomposition import IntrinsicMaps

WIDTH = 16


def compute_mirror_directions(normals: Tensor, to_eye: Tensor) -> Tensor:
    """All are (N, 3, H, W) unit vectors in one frame."""
    return 2 * (normals * to_eye).sum(1, keepdim=True) * normals - to_eye


def gather_by_direction(values: Tensor, weights: Tensor, directions: Tensor) -> Tensor:
    """The weighted mean of pixels (N, C, P) in each texel that `directions` (N, 3, P) hit, and a mask of those."""
    row = (directions[:, 1].clamp(-1, 1).arccos() * (HEIGHT / math.pi)).long().clamp(0, HEIGHT - 1)
    column = ((torch.atan2(directions[:, 0], -directions[:, 2]) / math.pi + 1) * HEIGHT).long().clamp(0, 2 * HEIGHT - 1)
    source = torch.cat([values * weights, weights], 1)
    sums = source.new_zeros(len(source), source.shape[1], 2 * HEIGHT**2)
    sums = sums.scatter_add(2, (row * 2 * HEIGHT + column)[:, None].expand_as(source), source)
    return as_panorama((sums / (sums[:, -1:] + 0.1)).mT)


class SpecularTranslation(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.convs = nn.Sequential(RingConv(8, WIDTH), *(RingConv(WIDTH, WIDTH) for _ in range(3)))

    def forward(
        self, parts: IntrinsicMaps, known: Tensor, to_eye: Tensor, crop_to_world: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Features, and the sparse map that they were made from."""
        with torch.autocast(known.device.type, enabled=False):
            directions = crop_to_world @ compute_mirror_directions(parts.normals.detach(), to_eye).flatten(2)
            values = layers.concatenate_channels((10 * parts.specular).log1p(), parts.hints[:, -4:]).flatten(2)
            sparse = gather_by_direction(values, known.flatten(2), directions)
        return self.convs(sparse), sparse
