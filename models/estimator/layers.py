"""Layers and formulas that several networks share. Images are (N, C, H, W)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .geometry.vectors import normalize_vectors
from .lobes import LOBE_SIZE, LOBES


def make_conv_block(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, size, stride, (size - stride + 1) // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(make_conv_block(width, width), make_conv_block(width, width)[:2])

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu(x + self.body(x))


def make_mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, hidden), nn.SiLU(), nn.Linear(hidden, hidden), nn.SiLU(), nn.Linear(hidden, outputs)
    )


def concatenate_channels(*parts: Tensor) -> Tensor:
    """Joins channels in the layout that convolutions are fastest in."""
    return torch.cat([part.permute(0, 2, 3, 1) for part in parts], 3).permute(0, 3, 1, 2)


def upsample_nearest(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2.0)


def decode_srgb_bytes(srgb: Tensor) -> Tensor:
    """From 0 to 255. A cubic within 0.002 of the standard's curve."""
    x = srgb.float() / 255
    return x * (0.0325 + x * (0.6221 + x * 0.3454))


def make_pixel_plane(width: int, height: int) -> Tensor:
    """(1, 2, H, W): right and up, with the image's width running from -1 to 1."""
    x, y = ((torch.arange(count) + 0.5 - count / 2) * 2 / width for count in (width, height))
    return torch.stack(torch.meshgrid(x, -y, indexing="xy"))[None]


def fit_directional_light(normals: Tensor, shading: Tensor, weights: Tensor) -> Tensor:
    """(N, 4): the light vector and the ambient term that best explain `shading` (N, 1, H, W) as n·l + a."""
    weights = weights.flatten(2) / (weights.sum((2, 3))[..., None] + 1e-4)
    both = torch.cat([normals, shading], 1).flatten(2)
    mean = (both * weights).sum(2, keepdim=True)
    moments = ((both - mean) * weights) @ (both - mean).mT
    rows = moments[:, :3, :3] + 0.003 * torch.eye(3, device=normals.device)
    # Cramer's rule, which every runtime has the operators for.
    cofactors = torch.linalg.cross(rows.roll(-1, 1), rows.roll(1, 1))
    light = (cofactors * moments[:, :3, 3:]).sum(1) / (cofactors[:, 0] * rows[:, 0]).sum(1, keepdim=True)
    return torch.cat([light, mean[:, 3] - (light * mean[:, :3, 0]).sum(1, keepdim=True)], 1)


def decode_lobes(raw: Tensor, guess: Tensor) -> Tensor:
    """A layer's LOBES * LOBE_SIZE outputs as the lobes of `lobes`. The first starts from the direction `guess`."""
    raw = raw.float().view(-1, LOBES, LOBE_SIZE)
    directions = normalize_vectors(raw[..., :3] + functional.pad(guess[:, None], (0, 0, 0, LOBES - 1)), 2)
    sharpness = (5 * torch.sigmoid(raw[..., 3:4] - 1)).exp() - 0.9
    narrowness = (1 + 3 * torch.sigmoid(raw[..., 5:6])).exp()
    power = (raw[..., 6:7] + 0.2 * raw[..., 6:]).clamp(-12, 6).exp()
    return torch.cat([directions, sharpness, raw[..., 4:5].softmax(1), narrowness, power], 2)
