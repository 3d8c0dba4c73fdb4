"""Evidence is a weighted sum of observations, so accumulating is adding and forgetting is scaling."""

from typing import NamedTuple

import torch
from torch import Tensor

from ..geometry.panorama import FEATURE_HEIGHT, LIGHT_HEIGHT
from ..room.mosaic import Mosaic
from ..scene.network import LATENT_CHANNELS, SceneFeatures

SCENE_CHANNELS = 1 + 3 + LATENT_CHANNELS + 2
_SHADING_SIZES = [2 * LIGHT_HEIGHT**2, 3 * 2 * FEATURE_HEIGHT**2, 1, 1]
SHADING_SIZE = sum(_SHADING_SIZES)
MAX_AMBIENT_SHARE = 0.13
"""No room has so small a share of its light near the key: only even light does."""
_OUTLIER_DENSITY = 0.02 / (4 * torch.pi)


class ShadingEvidence(NamedTuple):
    """What the hands cue or the objects cue has observed."""

    log_key_density: Tensor
    """(N, 1, 32, 64), per steradian."""
    log_radiance: Tensor
    """(N, 3, 16, 32), at the reference exposure."""
    key_share: Tensor
    """(N, 1): the fraction of the light that comes from within 30° of the key."""
    weight: Tensor
    """(N, 1): 1 for one clear observation."""

    def pack_sums(self) -> Tensor:
        means = [self.log_key_density.flatten(1), self.log_radiance.flatten(1), self.key_share]
        return torch.cat([*means, torch.ones_like(self.weight)], 1) * self.weight

    @classmethod
    def unpack_means(cls, sums: Tensor) -> "ShadingEvidence":
        weight = get_shading_weight(sums)
        key, radiance, share, _ = (sums / weight.clamp_min(1e-12)).split(_SHADING_SIZES, 1)
        return cls(
            key.unflatten(1, (1, LIGHT_HEIGHT, -1)), radiance.unflatten(1, (3, FEATURE_HEIGHT, -1)), share, weight
        )


def get_shading_weight(sums: Tensor) -> Tensor:
    return sums[:, -1:]


def get_view_count(sums: Tensor) -> Tensor:
    """(..., 1), from scene evidence (..., SCENE_CHANNELS, 16, 32)."""
    return sums[..., -1:, 0, 0]


def compute_robust_log_density(density: Tensor) -> Tensor:
    """Any observation may be an outlier, so none excludes a direction."""
    return (density + _OUTLIER_DENSITY).log()


def pack_scene_sums(features: SceneFeatures, log_gain: Tensor) -> Tensor:
    """One frame's term of the scene evidence, (N, SCENE_CHANNELS, 16, 32). The last channel counts views."""
    ones = torch.ones_like(features.weight)
    values = torch.cat(
        [features.key_logits, features.log_radiance - log_gain[..., None, None], features.latent, ones], 1
    )
    return torch.cat([values * features.weight, ones], 1)


def unpack_scene_means(sums: Tensor) -> tuple[SceneFeatures, Tensor]:
    """The mean features at the reference exposure, and the number of views (N, 1)."""
    values, weight, view_count = sums.split([SCENE_CHANNELS - 2, 1, 1], 1)
    key, radiance, latent = (values / weight.clamp_min(1e-12)).split([1, 3, LATENT_CHANNELS], 1)
    return SceneFeatures(key, radiance, latent, weight / view_count.clamp_min(1e-12)), get_view_count(sums)


class Evidence(NamedTuple):
    """Fusion's input. A cue that is absent is all zeros."""

    scene: Tensor
    mosaic: Mosaic
    """64 rows."""
    hands: Tensor
    objects: Tensor
    is_up_known: Tensor
    """(N, 1)"""
