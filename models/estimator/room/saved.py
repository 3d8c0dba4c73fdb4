"""The `save` and `restore` graphs. A saved room holds physical quantities only, so it outlives the networks' state.

The `saved_` tensors are a stored format: their names and shapes must not change.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..geometry.panorama import FINE_HEIGHT, LIGHT_HEIGHT, PanoramaGrid
from ..lights.peaks import PeakFinder
from ..tensors import Tensors, name_next_state
from .mosaic import Mosaic, downsample_mosaic

_RESTORED_SETTLED_S = 12.0
"""Fusion smooths as it does for an estimate of this age, so new evidence takes over within a few seconds."""
_MIN_RADIANCE = 1e-4


class SaveGraph(nn.Module):
    def forward(self, tensors: Tensors) -> dict[str, Tensor]:
        return {
            # In the last frame's units: the next run's first frame has a gain of 1, and a similar exposure.
            "saved_radiance": tensors["panorama"].permute(0, 3, 1, 2) * tensors["gain"][..., None, None],
            "saved_coverage": Mosaic.unpack(tensors["mosaic"]).coverage,
            "saved_key_density": tensors["key_density"] * (1 - tensors["is_ambient_only"])[..., None, None],
            "saved_is_up_known": tensors["is_up_known"],
        }


class RestoreGraph(nn.Module):
    """Its outputs replace an all-zero state."""

    def __init__(self) -> None:
        super().__init__()
        self.grid, self.finder = PanoramaGrid(FINE_HEIGHT), PeakFinder()

    def forward(self, tensors: Tensors) -> dict[str, Tensor]:
        radiance, coverage, density = (tensors[f"saved_{name}"] for name in ("radiance", "coverage", "key_density"))
        visible = radiance.clamp(_MIN_RADIANCE, 1.0)
        mosaic = Mosaic(visible.log(), (radiance.amax(1, keepdim=True) > 1).float(), coverage)
        coarse, appearance = (self.grid.downsample(planes, LIGHT_HEIGHT) for planes in (radiance, visible))
        has_key = (density.amax((2, 3)) > 0).float()
        key, confidence = self.finder.find_key(density)
        one = torch.ones_like(has_key)
        return name_next_state(
            panorama=radiance.permute(0, 2, 3, 1),
            mosaic=mosaic.pack(),
            small_mosaic=downsample_mosaic(mosaic).pack(),
            mosaic_freshness=(functional.avg_pool2d(coverage, FINE_HEIGHT // LIGHT_HEIGHT) > 0).float(),
            coverage=self.grid.integrate(coverage) / (4 * torch.pi),
            appearance=appearance,
            emission=(coarse - appearance).clamp_min(0),
            published_radiance=coarse,
            key_density=density,
            key_direction=key * has_key,
            published_key=key * has_key,
            key_confidence=confidence * has_key,
            is_ambient_only=1 - has_key,
            is_up_known=tensors["saved_is_up_known"],
            settled_s=_RESTORED_SETTLED_S * one,
            update_rate=one,
        ) | {"gain": one.expand(-1, 3), "room_level": one, "visibility": one, "run_lights": one}
