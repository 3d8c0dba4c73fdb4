"""Panoramas are (N, C, H, 2H). Row 0 is up, the middle column is -Z, and +X is to its right."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from roomlight import sphere

FINE_HEIGHT, LIGHT_HEIGHT, FEATURE_HEIGHT = sphere.PANORAMA_HEIGHT, 32, 16
"""The heights of the published panorama, of fusion's outputs, and of the cues' features."""


class PanoramaGrid(nn.Module):
    """The texels of one panorama size."""

    directions: Tensor
    """(H * 2H, 3) unit vectors."""
    solid_angles: Tensor
    """(H, 1)"""

    def __init__(self, height: int) -> None:
        super().__init__()
        self.height = height
        self.register_buffer("directions", torch.tensor(sphere.get_directions(height).reshape(-1, 3)), persistent=False)
        self.register_buffer("solid_angles", torch.tensor(sphere.get_solid_angles(height)[:, :1]), persistent=False)

    def unflatten_texels(self, values: Tensor) -> Tensor:
        """(N, H * 2H, C) to a panorama."""
        return values.mT.unflatten(2, (self.height, -1))

    def compute_cosines(self, direction: Tensor) -> Tensor:
        """(N, 1, H, 2H): each texel's cosine to direction (N, 3)."""
        return (direction @ self.directions.T).view(-1, 1, self.height, 2 * self.height)

    def integrate(self, panorama: Tensor) -> Tensor:
        """(N, C): the integral over the sphere."""
        return (panorama * self.solid_angles).sum((2, 3))

    def normalize_log_density(self, logits: Tensor) -> Tensor:
        """The log probability per steradian, from one-channel logits."""
        log_area = self.solid_angles.log()
        return (logits + log_area).flatten(1).log_softmax(1).view_as(logits) - log_area

    def downsample(self, panorama: Tensor, height: int) -> Tensor:
        """Conserves the integral, unlike a plain average."""
        factor = self.height // height
        ring_areas = self.solid_angles.view(height, factor).mean(1, keepdim=True)
        return functional.avg_pool2d(panorama * self.solid_angles, factor) / ring_areas

    def rotate(self, panorama: Tensor, old_to_new: Tensor) -> Tensor:
        """The value in direction d moves to direction `old_to_new @ d`."""
        return sample_panorama(panorama, (self.directions @ old_to_new).unflatten(1, (self.height, -1)))


def pad_azimuth(panorama: Tensor, column_count: int = 1) -> Tensor:
    return torch.cat([panorama[..., -column_count:], panorama, panorama[..., :column_count]], 3)


def upsample_panorama(panorama: Tensor, factor: int) -> Tensor:
    """Bilinear, and continuous across the left and right edges."""
    return functional.interpolate(pad_azimuth(panorama), scale_factor=factor, mode="bilinear")[..., factor:-factor]


def blur_panorama(panorama: Tensor, radius: int = 1) -> Tensor:
    """A box filter."""
    size = 2 * radius + 1
    rows = functional.avg_pool2d(pad_azimuth(panorama, radius), (1, size), 1)
    return functional.avg_pool2d(rows, (size, 1), 1, (radius, 0), count_include_pad=False)


def sample_panorama(panorama: Tensor, directions: Tensor) -> Tensor:
    """(N, C, H, W) values in the unit directions (N, H, W, 3)."""
    x, y, z = directions.unbind(3)
    width = panorama.shape[3]
    column = torch.atan2(x, -z) * (width / (width + 2) / math.pi)
    row = y.clamp(-1, 1).acos() * (2 / math.pi) - 1
    grid = torch.stack([column, row], 3)
    return functional.grid_sample(pad_azimuth(panorama), grid, padding_mode="border", align_corners=False)
