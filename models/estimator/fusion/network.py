"""All the evidence to the key's probability, the look of the unseen, and the light that the camera did not record."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..geometry.color import compute_log_chroma
from ..geometry.panorama import (
    FEATURE_HEIGHT,
    LIGHT_HEIGHT,
    PanoramaGrid,
    blur_panorama,
    pad_azimuth,
    upsample_panorama,
)
from ..layers import make_mlp
from ..room.mosaic import Mosaic, downsample_mosaic
from ..scene.network import LATENT_CHANNELS
from .evidence import Evidence, ShadingEvidence, unpack_scene_means

_WIDTH, _DETAIL_WIDTH, _RING_WIDTH, _BLOCK_COUNT = 64, 16, 8, 5
_MAX_COUNT = 12.0
"""Larger weights and view counts than this do not occur in training, and are clamped."""
KEY_TEMPERATURE = 1.4
"""Calibrates the key's probability in held-out real rooms, where it is less accurate than in its training rooms."""


class FusedLight(NamedTuple):
    """Panoramas of LIGHT_HEIGHT rows, at the reference exposure."""

    log_key_density: Tensor
    appearance: Tensor
    """The radiance of unseen surfaces, without lamps."""
    emission: Tensor
    """The expected radiance of lamps that are unseen or clipped. It is added to the mosaic and the appearance."""


def compose_radiance(light: FusedLight, mosaic: Mosaic) -> Tensor:
    """The whole light. `mosaic` has LIGHT_HEIGHT rows."""
    return torch.lerp(light.appearance, mosaic.log_radiance.exp(), mosaic.coverage) + light.emission


class PanoramaConv(nn.Conv2d):
    def __init__(self, input_width: int, output_width: int, groups: int = 1) -> None:
        super().__init__(input_width, output_width, 3, padding=(1, 0), groups=groups)

    def forward(self, planes: Tensor) -> Tensor:
        return super().forward(pad_azimuth(planes))


class FusionBlock(nn.Module):
    """A local step, then a step that spans the sphere and is equivariant to yaw."""

    def __init__(self) -> None:
        super().__init__()
        self.local = nn.Sequential(
            PanoramaConv(_WIDTH, _WIDTH, _WIDTH),
            nn.GroupNorm(1, _WIDTH),
            nn.Conv2d(_WIDTH, 2 * _WIDTH, 1),
            nn.ReLU(),
            nn.Conv2d(2 * _WIDTH, _WIDTH, 1),
        )
        self.pool, self.reduce = (
            nn.Sequential(nn.AvgPool2d(2), nn.GroupNorm(1, _WIDTH)),
            nn.Conv2d(_WIDTH, _RING_WIDTH, 1),
        )
        row_count = FEATURE_HEIGHT // 2
        self.ring = nn.Conv2d(_RING_WIDTH * row_count, _RING_WIDTH * row_count, (1, 2 * row_count))
        self.expand, self.summary = nn.Conv2d(_RING_WIDTH, _WIDTH, 1), make_mlp(_WIDTH, _WIDTH, _WIDTH)

    def forward(self, planes: Tensor) -> Tensor:
        planes = planes + self.local(planes)
        pooled = self.pool(planes)
        rings = self.reduce(pooled).flatten(1, 2)[:, :, None]
        mixed = self.ring(torch.cat([rings, rings[..., :-1]], 3))[:, :, 0].unflatten(1, (_RING_WIDTH, -1))
        update = self.expand(functional.silu(mixed)) + self.summary(pooled.mean((2, 3)))[..., None, None]
        return planes + functional.interpolate(update, scale_factor=2.0)


def _encode_weight(weight: Tensor) -> tuple[Tensor, Tensor]:
    """(N, 1, 1, 1) each: a presence that saturates at once, and a log count."""
    weight = weight[..., None, None]
    return (20 * weight).clamp(max=1), weight.clamp(max=_MAX_COUNT).log1p()


class FusionNetwork(nn.Module):
    """Every radiance is relative to the evidence's mean colour, so a tint or a gain passes through unchanged."""

    def __init__(self) -> None:
        super().__init__()
        self.grid = PanoramaGrid(LIGHT_HEIGHT)
        self.mosaic_stem, self.scene_stem = nn.Conv2d(6, _DETAIL_WIDTH, 2, 2), nn.Conv2d(5 + LATENT_CHANNELS, _WIDTH, 1)
        self.shading_detail, self.shading_stem = nn.Conv2d(4, _DETAIL_WIDTH, 1, bias=False), nn.Conv2d(12, _WIDTH, 1)
        self.scene_detail, self.detail_down = nn.Conv2d(1, _DETAIL_WIDTH, 1), nn.Conv2d(_DETAIL_WIDTH, _WIDTH, 2, 2)
        self.context = nn.Linear(7, _WIDTH)
        self.row_embedding = nn.Parameter(torch.zeros(_WIDTH, FEATURE_HEIGHT, 1))
        self.blocks = nn.Sequential(*(FusionBlock() for _ in range(_BLOCK_COUNT)), nn.GroupNorm(1, _WIDTH))
        self.upsample = nn.Sequential(nn.Conv2d(_WIDTH, 4 * _DETAIL_WIDTH, 1), nn.PixelShuffle(2))
        self.head = nn.Sequential(PanoramaConv(2 * _DETAIL_WIDTH, 24), nn.ReLU(), nn.Conv2d(24, 9, 1))
        self.summary = make_mlp(2 * _WIDTH, _WIDTH, 13)
        for layer in self.shading_detail, self.shading_stem, self.head.get_submodule("2"), self.summary[-1]:
            nn.init.zeros_(layer.get_parameter("weight"))

    def forward(self, evidence: Evidence) -> FusedLight:
        mosaic, coarse = evidence.mosaic, downsample_mosaic(evidence.mosaic)
        scene, view_count = unpack_scene_means(evidence.scene)
        has_scene, log_view_count = _encode_weight(view_count)
        cues = [ShadingEvidence.unpack_means(sums) for sums in (evidence.hands, evidence.objects)]
        presences, log_counts = zip(*(_encode_weight(cue.weight) for cue in cues), strict=True)

        # The level is the mean log radiance of the most direct source that is present.
        seen_fraction = coarse.coverage.mean((2, 3), keepdim=True)
        sources = torch.stack([scene.log_radiance, *(cue.log_radiance for cue in cues)], 1)
        source_weights = torch.stack([has_scene, *(0.02 * presence for presence in presences)], 1)
        prior_sum, prior_weight = (source_weights * sources.mean((3, 4), keepdim=True)).sum(1), source_weights.sum(1)
        seen_sum = (coarse.log_radiance * coarse.coverage).mean((2, 3), keepdim=True)
        level = (prior_sum + 20 * seen_sum) / (prior_weight + 20 * seen_fraction + 1e-9)

        relative = (mosaic.log_radiance - level).clamp(-6, 8)
        brightness = (0.5 * relative.mean(1, keepdim=True)).exp().clamp(max=12) / 2
        seen = (
            torch.cat([relative / 2, brightness, 2 * mosaic.clipped, torch.ones_like(brightness)], 1) * mosaic.coverage
        )
        scene_key = upsample_panorama(scene.key_logits - scene.key_logits.mean((2, 3), keepdim=True), 2)
        cue_keys = [(cue.log_key_density + 2.5) * presence for cue, presence in zip(cues, presences, strict=True)]
        key_planes = torch.cat([plane for key in cue_keys for plane in (key / 3, (key / 2).exp() / 3 - 1 / 3)], 1)
        detail = functional.silu(
            self.mosaic_stem(seen) + self.scene_detail(scene_key / 3) + self.shading_detail(key_planes)
        )

        cue_planes = [
            torch.cat([(cue.log_radiance - level).clamp(-6, 8) / 2, facts.expand(-1, -1, *sources.shape[3:])], 1)
            * presence
            for cue, presence, log_count in zip(cues, presences, log_counts, strict=True)
            for facts in [torch.cat([3 * cue.key_share[..., None, None], log_count, torch.ones_like(log_count)], 1)]
        ]
        scene_planes = [functional.avg_pool2d(scene_key, 2) / 3, scene.log_radiance - level, scene.latent, scene.weight]
        context = [has_scene, log_view_count, 4 * seen_fraction, (2 * compute_log_chroma(level)).tanh()]
        planes = self.blocks(
            self.detail_down(detail)
            + self.scene_stem(torch.cat(scene_planes, 1) * has_scene)
            + self.shading_stem(torch.cat(cue_planes, 1))
            + self.context(torch.cat([*(part.flatten(1) for part in context), evidence.is_up_known], 1))[
                ..., None, None
            ]
            + self.row_embedding * evidence.is_up_known[..., None, None]
        )
        maps = self.head(torch.cat([self.upsample(planes).to(detail.dtype), detail], 1)).float()
        summary = self.summary(torch.cat([planes.mean((2, 3)), planes.amax((2, 3)) / 3], 1)).float()[..., None, None]
        key, appearance, unseen, clipped, tint = maps.split([1, 3, 1, 1, 3], 1)
        gates, source_logits, key_power, key_tint, cast = summary.split([3, 3, 1, 3, 3], 1)

        gates = 1.44 * functional.softplus(2 * gates)
        # The blocks assume an upright room, so without a pose the key comes from the cues alone.
        key = key * evidence.is_up_known[..., None, None]
        logits = 3 * key + (gates * torch.cat([scene_key, *(0.5 * key for key in cue_keys)], 1)).sum(1, keepdim=True)
        log_key_density = self.grid.normalize_log_density(logits if self.training else logits / KEY_TEMPERATURE)
        # The prior is a mix of the cues' own panoramas, in which a cue counts more the more it has observed.
        mix = (3 * source_logits).clamp(-9, 9).exp() * torch.cat([0.5 * has_scene, *log_counts], 1)
        mix = mix / (mix.sum(1, keepdim=True) + 1e-9)
        prior = upsample_panorama((mix[:, :, None] * (sources - level[:, None])).sum(1), 2)
        emission = (
            (1 - coarse.coverage) * (prior + 2 * unseen - 0.5).clamp(max=9).exp()
            + coarse.clipped * coarse.coverage * (coarse.log_radiance - level + 2 * clipped).clamp(max=9).exp()
            + blur_panorama(log_key_density.exp()) * (2 * key_power + 0.3 * key_tint + 0.5).clamp(max=9).exp()
        )
        scale = (level + 0.3 * cast).exp()
        appearance = (appearance.mean(1, keepdim=True) + 0.3 * appearance + 0.3 * prior - 0.4).clamp(max=6).exp()
        return FusedLight(log_key_density, scale * appearance, scale * emission * (0.2 * tint).exp())
