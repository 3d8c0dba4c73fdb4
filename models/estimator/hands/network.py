"""The hands cue's ResNet. It also learns the arm's normals and shading, and is told the light that they imply."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .. import layers
from ..geometry.vectors import normalize_vectors
from ..layers import Residual, concatenate_channels, make_conv_block, upsample_nearest
from ..lobes import AMBIENT_TERMS, LOBE_SIZE, LOBES
from .crops import CROP_HEIGHT, CROP_WIDTH


class HandsOutput(NamedTuple):
    lobes: Tensor
    ambient: Tensor
    scale: Tensor
    """(N, 3): radiance from the lobes and the ambient terms, times this, is in the image's units."""
    share: Tensor
    """(N, 2) logits: the key's share of the light, if there is a key; and that the light is ambient only."""
    normals: Tensor
    shading: Tensor


class HandsNet(nn.Module):
    plane: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("plane", layers.make_pixel_plane(CROP_WIDTH, CROP_HEIGHT), persistent=False)
        self.fine = nn.Sequential(make_conv_block(8, 32, 2, 4), make_conv_block(32, 64, 2), Residual(64))
        self.middle = nn.Sequential(make_conv_block(64, 96, 2), Residual(96))
        self.up_planes = nn.Linear(4, 96)
        self.coarse = nn.Sequential(make_conv_block(96, 160, 2), Residual(160))
        self.from_coarse, self.from_middle = nn.Conv2d(160, 96, 1), make_conv_block(96, 64)
        self.surface = nn.Sequential(make_conv_block(64, 64, size=1), nn.Conv2d(64, 5 * 4, 1), nn.PixelShuffle(2))
        self.summary = make_conv_block(160, 320, size=1)
        self.head = layers.make_mlp(320 + 64 + 4 + 3 + 4, 256, 128)
        self.shape = nn.Linear(128, LOBES * LOBE_SIZE + AMBIENT_TERMS + 2)
        self.color = layers.make_mlp(128 + 4, 64, 3)

    def forward(self, image: Tensor, view: Tensor, surroundings: Tensor) -> HandsOutput:
        """`image` is (N, H, W, 4) uint8, sRGB and the matte. `view` is (N, 4): up, zero when unknown, and the crop's
        slope. `surroundings` is (N, 3), the mean linear colour of the rest of the frame."""
        image = image.permute(0, 3, 1, 2)
        linear, mask = layers.decode_srgb_bytes(image[:, :3]), image[:, 3:].float() / 255
        mean = (linear * mask).sum((2, 3)) / (mask.sum((2, 3)) + 1) + 3e-4
        # Each channel is divided by its mean, so skin colour never reaches the layers that find the light's shape.
        relative = linear / mean[..., None, None]
        luminance = (relative.mean(1, keepdim=True) * mask).clamp(max=8)
        # A rim of light may lie just outside the matte.
        near = functional.max_pool2d(mask, 3, 1, 1)
        rays = self.plane * view[:, 3, None, None, None]
        fine = self.fine(
            concatenate_channels((relative + 0.08).log() * near, luminance, mask, rays, self.plane[:, 1:] * mask)
        )
        middle = self.middle(fine)
        coarse = self.coarse(middle + self.up_planes(view)[..., None, None])
        decoded = fine + upsample_nearest(self.from_middle(middle + upsample_nearest(self.from_coarse(coarse))))
        surface = self.surface(decoded).float()
        normals, shading = (
            normalize_vectors(surface[:, :3]),
            functional.avg_pool2d(luminance, 2) * (0.3 * surface[:, 3:4]).clamp(-3, 3).exp(),
        )
        with torch.autocast(image.device.type, enabled=False):
            fit = layers.fit_directional_light(
                normals, shading, surface[:, 4:].sigmoid() * functional.avg_pool2d(mask, 2) ** 4
            )
        guess = fit[:, :3] * ((fit[:, :3] ** 2).sum(1, keepdim=True) + 0.1).rsqrt()
        pooled = [self.summary(coarse).mean((2, 3)), decoded.mean((2, 3)), (fit / 3).tanh(), guess, view]
        features = functional.silu(self.head(torch.cat(pooled, 1)))
        raw = self.shape(features).float()
        ambient = raw[:, LOBES * LOBE_SIZE : -2, None].expand(-1, -1, 3) * 0.5
        colors = torch.cat([mean, surroundings + 3e-4], 1).log()
        levels = colors.view(-1, 2, 3).mean(2, keepdim=True)
        # The skin's own hue is withheld, so it cannot leak into the light's.
        hues = 3 * (colors[:, 3:] - levels[:, 1])[:, ::2]
        offset = self.color(torch.cat([features, hues, 0.5 * levels[..., 0] + 1.5], 1)).float()
        scale = (levels[:, 0] + offset[:, :1] + 0.3 * offset).exp()
        return HandsOutput(
            layers.decode_lobes(raw[:, : LOBES * LOBE_SIZE], guess), ambient, scale, raw[:, -2:], normals, shading
        )
