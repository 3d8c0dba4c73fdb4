"""The stages, joined."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .. import layers, lobes
from ..geometry.vectors import normalize_vectors
from . import diffuse_translation, specular_translation
from .angular import GatedMemory, as_panorama, make_texel_directions
from .angular_fusion import PanoramaUNet
from .crop_unet import NormalizedCrop
from .decomposition import SUMMARY, Decomposition, IntrinsicMaps
from .depth import DepthNet

WIDTH = diffuse_translation.WIDTH
Recurrence = Callable[[GatedMemory, Tensor], Tensor]


class ObjectsOutput(NamedTuple):
    panorama: Tensor
    """(N, 3, 16, 32) in the image's units."""
    key: Tensor
    """(N, 1, 16, 32): the log of the key's probability per steradian, up to a constant."""
    share: Tensor
    """(N,) the logit of the key's share of the light."""
    diffuse_light: Tensor
    specular_map: Tensor
    first_guess: Tensor
    """Lobes straight from the crop's summary."""
    parts: IntrinsicMaps


class ObjectsNet(nn.Module):
    texels: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("texels", make_texel_directions(), persistent=False)
        self.depth, self.decomposition = DepthNet(), Decomposition()
        self.guess = layers.make_mlp(SUMMARY + 4 + 5, 192, lobes.LOBES * lobes.LOBE_SIZE + 32)
        self.diffuse = diffuse_translation.DiffuseTranslation()
        self.specular = specular_translation.SpecularTranslation()
        self.fusion = PanoramaUNet(WIDTH + specular_translation.WIDTH + 9, WIDTH, 32)
        self.diffuse_memory, self.fusion_memory = GatedMemory(WIDTH), GatedMemory(WIDTH)
        self.head = nn.Conv2d(WIDTH, 6, 1)
        self.color = layers.make_mlp(SUMMARY + 3, 64, 3)

    def forward(
        self, crop: Tensor, surface: Tensor, view: Tensor, crop_to_world: Tensor, recur: Recurrence
    ) -> ObjectsOutput:
        """`view` is (N, 5): up, zero when unknown; the crop's slope; and 1 when `surface` is from the depth network."""
        image, surface = NormalizedCrop.from_pixels(crop), surface.permute(0, 3, 1, 2)
        parts: IntrinsicMaps = self.decomposition(image, surface, view)
        with torch.autocast(crop.device.type, enabled=False):
            fit = layers.fit_directional_light(
                parts.normals, parts.diffuse.mean(1, keepdim=True).clamp(max=8), parts.trust[:, :1]
            )
        fitted = fit[:, :3] * ((fit[:, :3] ** 2).sum(1, keepdim=True) + 0.1).rsqrt()
        raw = self.guess(torch.cat([parts.summary, (fit / 3).tanh(), view], 1))
        first_guess = layers.decode_lobes(raw[:, 32:], fitted)
        with torch.autocast(crop.device.type, enabled=False):
            directions = self.texels @ crop_to_world
            guessed = (lobes.evaluate_key_density(first_guess, directions)[..., None] + 3e-3).log()
            elevation = directions @ view[:, :3, None]
            flags = torch.stack([(view[:, :3] ** 2).sum(1), view[:, 4]], 1)[:, None].expand(-1, len(self.texels), -1)
            below = (8 * elevation).tanh()
            bearings = as_panorama(
                torch.cat([0.5 * guessed + 1, directions @ fitted[..., None], directions, elevation, below, flags], 2)
            )
            plane = self.decomposition.body.plane * view[:, 3, None, None, None]
            to_eye = normalize_vectors(nn.functional.pad(-plane, (0, 0, 0, 0, 0, 1), value=1))

        diffuse = recur(self.diffuse_memory, self.diffuse(parts, surface, crop_to_world, bearings))
        specular, specular_map = self.specular(parts, surface[:, 4:], to_eye, crop_to_world)
        fused = self.fusion(layers.concatenate_channels(diffuse, specular, bearings.to(diffuse.dtype)), raw[:, :32])
        key, share, luminance, hue = self.head(recur(self.fusion_memory, fused)).float().split([1, 1, 1, 3], 1)

        level = image.mean.log().mean(1, keepdim=True)
        cast = image.mean.log() - level
        offset = self.color(torch.cat([parts.summary, 3 * cast[:, ::2], 0.5 * level + 1], 1)).float()
        scale = (level + 1 + 0.5 * cast + 0.5 * offset[:, :1] + 0.2 * offset)[..., None, None]
        panorama = (scale + luminance + 0.1 * hue).clamp(-14, 9).exp()
        diffuse_light = (scale.detach() + self.diffuse.light(diffuse).float()).clamp(-14, 9).exp()
        key = 2 * key + 0.5 * as_panorama(guessed)
        return ObjectsOutput(panorama, key, share.mean((1, 2, 3)), diffuse_light, specular_map, first_guess, parts)
