"""Keeps each cue's evidence twice: a slow sum that lights the scene, and a recent one that reveals a switch."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from roomlight import sphere

from ..room.mosaic import Mosaic
from ..tensors import VIEW_SLOT_COUNT, Tensors
from .evidence import Evidence, get_shading_weight, get_view_count

_RECENT_TIME_CONSTANT_S = 0.35
_MIN_RECENT_WEIGHT = 0.15
_POSED_MEMORY, _UNPOSED_MEMORY = 16.0, 5.0
"""Existing shading evidence decays by exp(-new_weight / memory), independent of elapsed time. Without a pose the
head's turns go unnoticed, so it must decay sooner."""
_POSED_SLOT_MEMORY, _UNPOSED_SLOT_MEMORY, _MAX_SLOT_VIEWS = 6.0, 3.0, 2.0


class EvidenceState(NamedTuple):
    scene_slots: Tensor
    """A sum for each viewing direction, so that staring one way never displaces what was seen in another."""
    scene_recent: Tensor
    hands_evidence: Tensor
    hands_recent: Tensor
    objects_evidence: Tensor
    objects_recent: Tensor
    mosaic_freshness: Tensor
    """1 where the mosaic was seen since the light last changed its shape."""
    mosaic_recency: Tensor


class EvidenceAccumulator(nn.Module):
    slot_directions: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("slot_directions", torch.tensor(sphere.get_lattice(VIEW_SLOT_COUNT)), persistent=False)

    def find_slot(self, tensors: Tensors, direction: Tensor) -> Tensor:
        """(N, VIEW_SLOT_COUNT), one-hot."""
        cosines = ((self.slot_directions + tensors["scene_slot_offsets"]) @ direction[..., None])[..., 0]
        return (torch.arange(VIEW_SLOT_COUNT, device=direction.device) == cosines.argmax(1, keepdim=True)).float()

    def add_observations(self, tensors: Tensors) -> EvidenceState:
        state, is_posed = EvidenceState(*(tensors[name] for name in EvidenceState._fields)), tensors["is_up_known"] > 0
        scene, hands, objects = (tensors[f"{cue}_observation"] for cue in ("scene", "hands", "objects"))
        decay = (-tensors["fuse_elapsed_s"] / _RECENT_TIME_CONSTANT_S).exp()
        memory = torch.where(is_posed, _POSED_MEMORY, _UNPOSED_MEMORY)
        retention = (-(get_shading_weight(hands) + get_shading_weight(objects)) / memory).exp()
        slot = self.find_slot(tensors, tensors["scene_view_direction"]) * get_view_count(scene)
        slot_retention = 1 - slot / torch.where(is_posed, _POSED_SLOT_MEMORY, _UNPOSED_SLOT_MEMORY)
        slots = state.scene_slots * slot_retention[..., None, None, None] + slot[..., None, None, None] * scene[:, None]
        return EvidenceState(
            slots,
            _drop_faint(state.scene_recent * decay[..., None, None], get_view_count(state.scene_recent) * decay)
            + scene,
            _drop_faint(state.hands_evidence * retention, 10 * get_shading_weight(state.hands_evidence)) + hands,
            _drop_faint(state.hands_recent * decay, get_shading_weight(state.hands_recent) * decay) + hands,
            _drop_faint(state.objects_evidence * retention, 100 * get_shading_weight(state.objects_evidence)) + objects,
            _drop_faint(state.objects_recent * decay, get_shading_weight(state.objects_recent) * decay) + objects,
            state.mosaic_freshness,
            state.mosaic_recency,
        )

    def get_evidence(self, state: EvidenceState, mosaic: Mosaic, is_up_known: Tensor) -> Evidence:
        """A batch of 2 N: all the evidence, then the recent evidence alone."""
        counts = get_view_count(state.scene_slots)[..., 0]
        weights = _MAX_SLOT_VIEWS / counts.clamp_min(_MAX_SLOT_VIEWS)
        scene = (weights[:, None] @ state.scene_slots.flatten(2)).view_as(state.scene_recent)
        masks = torch.cat([state.mosaic_freshness, (state.mosaic_recency > _MIN_RECENT_WEIGHT).float()])
        mosaic = Mosaic(*(planes.repeat(2, 1, 1, 1) for planes in mosaic))
        return Evidence(
            torch.cat([scene, state.scene_recent]),
            mosaic._replace(coverage=mosaic.coverage * nn.functional.interpolate(masks, scale_factor=2.0)),
            torch.cat([state.hands_evidence, state.hands_recent]),
            torch.cat([state.objects_evidence, state.objects_recent]),
            is_up_known.repeat(2, 1),
        )

    def finish_update(self, tensors: Tensors, state: EvidenceState, is_switch: Tensor) -> EvidenceState:
        """After a switch only the recent evidence remains. The mosaic keeps its texels, marked as stale."""
        slot, is_kept = self.find_slot(tensors, -tensors["camera_to_world"][:, :, 2]) * is_switch.float(), ~is_switch
        slots = state.scene_slots * is_kept.float()[..., None, None, None]
        is_recent = (state.mosaic_recency > _MIN_RECENT_WEIGHT).float()
        decay = (-tensors["fuse_elapsed_s"].clamp_min(0.2) / _RECENT_TIME_CONSTANT_S).exp()
        return state._replace(
            scene_slots=slots + slot[..., None, None, None] * state.scene_recent[:, None],
            hands_evidence=state.hands_recent.where(is_switch, state.hands_evidence),
            objects_evidence=state.objects_recent.where(is_switch, state.objects_evidence),
            mosaic_freshness=is_recent.where(is_switch[..., None, None], state.mosaic_freshness),
            mosaic_recency=state.mosaic_recency * is_recent * decay[..., None, None],
        )


def _drop_faint(sums: Tensor, weight: Tensor) -> Tensor:
    """Zero where the (N, 1) weight is too low to matter, before it decays into slow subnormal numbers."""
    return sums * (weight > _MIN_RECENT_WEIGHT).float().view(-1, *[1] * (sums.ndim - 1))
