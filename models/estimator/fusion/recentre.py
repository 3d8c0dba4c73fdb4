"""The `recentre` graph: rotates the state when the tracking space moves."""

import torch
from torch import Tensor, nn

from ..geometry.panorama import FEATURE_HEIGHT, FINE_HEIGHT, LIGHT_HEIGHT, PanoramaGrid
from ..room.mosaic import Mosaic, downsample_mosaic
from ..tensors import Tensors, name_next_state
from .accumulator import EvidenceAccumulator
from .evidence import ShadingEvidence

_PANORAMAS = ("key_density", "appearance", "emission", "mosaic_recency", "scene_recent", "scene_observation")
_SHADING = [f"{cue}_{kind}" for cue in ("hands", "objects") for kind in ("evidence", "recent", "observation")]
_VECTORS = (
    "key_direction",
    "previous_direction",
    "scene_view_direction",
    "hands_offset_m",
    "objects_offset_m",
    "displacement_m",
)
_CLEARED = (
    "published_key",
    "scene_recency",
    "hands_slot",
    *(f"objects_{name}" for name in ("target", "queued_target", "is_group", "sums", "clarity", "memory")),
)
"""Not worth rotating. Without a published key, the next update is published."""


class RecentreGraph(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.accumulator = EvidenceAccumulator()
        self.grids = nn.ModuleDict(
            {str(height): PanoramaGrid(height) for height in (FEATURE_HEIGHT, LIGHT_HEIGHT, FINE_HEIGHT)}
        )

    def forward(self, tensors: Tensors) -> dict[str, Tensor]:
        old_to_new = tensors["old_to_new"]

        def rotate(panorama: Tensor) -> Tensor:
            grid = self.grids[str(panorama.shape[2])]
            assert isinstance(grid, PanoramaGrid)
            return grid.rotate(panorama, old_to_new)

        def rotate_weighted(values: Tensor, weight: Tensor) -> Tensor:
            return rotate(values * weight) / (rotate(weight) + 1e-4)

        state = {name: rotate(tensors[name]) for name in _PANORAMAS}
        state |= {name: (old_to_new @ tensors[name][..., None])[..., 0] for name in _VECTORS}
        state |= {name: torch.zeros_like(tensors[name]) for name in _CLEARED}
        for name in _SHADING:
            mean = ShadingEvidence.unpack_means(tensors[name])
            state[name] = mean._replace(
                log_key_density=rotate(mean.log_key_density), log_radiance=rotate(mean.log_radiance)
            ).pack_sums()
        old, slots, is_known = Mosaic.unpack(tensors["mosaic"]), tensors["scene_slots"], tensors["meter_is_known"]
        mosaic = Mosaic(rotate_weighted(old.log_radiance, old.coverage), rotate(old.clipped), rotate(old.coverage))
        slot_directions = self.accumulator.slot_directions
        return name_next_state(
            **state,
            mosaic=mosaic.pack(),
            small_mosaic=downsample_mosaic(mosaic).pack(),
            mosaic_freshness=(rotate(tensors["mosaic_freshness"]) > 0.3).float(),
            meter_log_radiance=rotate_weighted(tensors["meter_log_radiance"], is_known),
            meter_anchor=rotate_weighted(tensors["meter_anchor"], is_known),
            meter_is_known=(rotate(is_known) > 0.5).float(),
            scene_slots=rotate(slots.flatten(1, 2)).view_as(slots),
            scene_slot_offsets=(slot_directions + tensors["scene_slot_offsets"]) @ old_to_new.mT - slot_directions,
            slot_directions=tensors["slot_directions"] @ old_to_new.mT,
            previous_position=(old_to_new @ tensors["previous_position"][..., None])[..., 0] + tensors["old_origin"],
            needs_fusion=torch.ones_like(tensors["hands_slot"]),
        )
