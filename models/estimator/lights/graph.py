"""The `lights` graph: a panorama as four lights in stable slots, a remainder and harmonics."""

from itertools import permutations

import torch
from torch import Tensor, nn
from torch.nn import functional

from roomlight.lighting import MAX_LIGHT_COUNT

from ..geometry.panorama import FINE_HEIGHT, LIGHT_HEIGHT, PanoramaGrid
from ..tensors import Tensors, name_next_state
from .extraction import LobeExtractor, Lobes, remove_estimation_blur
from .harmonics import HarmonicProjector

_MIN_KEY_SHARE = 0.004
_EXIT_SHARE, _ENTRY_SHARE, _LATE_ENTRY_SHARE = 0.01, 0.04, 0.12
"""Hysteresis for lesser lights. The last applies when no new direction has come into view."""
_LAMP_DISTANCE_M = 2.0


def describe_lights(lobes: Lobes, slots: Tensor, position: Tensor, confidence: Tensor) -> dict[str, Tensor]:
    """The fields of `roomlight.Light`, each (N, MAX_LIGHT_COUNT, ...): the key, the lesser lights from the strongest,
    and then the absent lights, which are all zeros."""
    intensity = lobes.irradiance.amax(2)
    fields = {
        "light_slot": slots,
        "light_direction": lobes.direction,
        "light_position": position[:, None] + _LAMP_DISTANCE_M * lobes.direction,
        "light_color": lobes.irradiance / (intensity[..., None] + 1e-30),
        "light_intensity": intensity,
        "light_size_deg": remove_estimation_blur(lobes.size_deg, confidence),
    }
    lobe_count = slots.shape[1]
    priority = torch.cat([torch.full_like(slots[:, :1], torch.inf), intensity.where(slots > 0, -1)[:, 1:]], 1)
    is_selected = priority.topk(lobe_count).indices[..., None] == torch.arange(lobe_count, device=slots.device)
    selection = functional.pad((is_selected & (slots[:, None] > 0)).float(), (0, 0, 0, MAX_LIGHT_COUNT - lobe_count))
    return {
        name: selection @ values if values.ndim == 3 else (selection @ values[..., None])[..., 0]
        for name, values in fields.items()
    }


class LightsGraph(nn.Module):
    assignments: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.grid, self.extractor, self.projector = (
            PanoramaGrid(FINE_HEIGHT),
            LobeExtractor(MAX_LIGHT_COUNT),
            HarmonicProjector(),
        )
        assignments = torch.eye(MAX_LIGHT_COUNT)[torch.tensor(list(permutations(range(MAX_LIGHT_COUNT))))]
        self.register_buffer("assignments", assignments, persistent=False)

    def forward(self, tensors: Tensors) -> dict[str, Tensor]:
        panorama, previous, key_hint = tensors["panorama"], tensors["slot_directions"], tensors["key_direction"]
        radiance = self.grid.downsample(panorama.permute(0, 3, 1, 2), LIGHT_HEIGHT)
        score_scale = self.extractor.finder.favor_directions(previous)
        lobes: Lobes = self.extractor(radiance, tensors["is_up_known"], key_hint, score_scale)

        # An empty slot has a zero direction. Ties go to the identity, which is the first assignment.
        was_occupied = (previous.square().sum(2) > 0.5).float()
        affinity = (
            (lobes.direction @ previous.mT + 1.1) * was_occupied[:, None] * (0.05 + lobes.share[..., None]).sqrt()
        )
        assignment = self.assignments[(affinity.flatten(1) @ self.assignments.flatten(1).T).argmax(1)]
        entry_share = _LATE_ENTRY_SHARE + (_ENTRY_SHARE - _LATE_ENTRY_SHARE) * tensors["update_rate"]
        min_share = torch.where((assignment @ was_occupied[..., None])[..., 0] > 0, _EXIT_SHARE, entry_share)
        # A key that fusion names is kept however faint, so that it fades where it would otherwise blink.
        has_key = (lobes.share[:, :1] > _MIN_KEY_SHARE) | (key_hint.abs().sum(1, keepdim=True) > 0)
        has_key = has_key & (tensors["is_ambient_only"] <= 0)
        is_present = (torch.cat([has_key, (lobes.share > min_share)[:, 1:]], 1) & has_key).float()

        kept = (1 - (lobes.masks * is_present[..., None, None]).sum(1, keepdim=True)).clamp_min(0)
        fine_kept = functional.interpolate(kept, scale_factor=float(FINE_HEIGHT // LIGHT_HEIGHT))
        slot_numbers = assignment @ torch.arange(1.0, MAX_LIGHT_COUNT + 1, device=panorama.device)
        return (
            name_next_state(
                coarse_panorama=radiance, slot_directions=assignment.mT @ (lobes.direction * is_present[..., None])
            )
            | describe_lights(lobes, slot_numbers * is_present, tensors["lit_position"], tensors["key_confidence"])
            | {
                "harmonics": self.projector(radiance),
                "remainder_harmonics": self.projector(radiance * kept),
                "remainder_panorama": panorama * fine_kept.permute(0, 2, 3, 1),
            }
        )
