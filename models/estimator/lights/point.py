"""The `point` graph: the light at a named point is the room's, shifted by what the objects near it show.

A host keeps separate state for each point. It runs this graph, then `objects` if `is_point_visible`, then this again.
"""

import torch
from torch import Tensor, nn

from ..fusion.evidence import ShadingEvidence, get_shading_weight
from ..geometry.camera import project_directions
from ..geometry.panorama import upsample_panorama
from ..geometry.vectors import normalize_vectors
from ..objects.crops import Target
from ..tensors import Tensors, name_next_state
from .extraction import LobeExtractor, Lobes
from .graph import describe_lights
from .harmonics import HarmonicProjector

_MEMORY, _ROOM_WEIGHT, _ROOM_SHARPNESS = 4.0, 1.0, 15.0
_CROP_RADIUS_M, _MAX_MOVE_M = 0.2, 0.15


class PointGraph(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.extractor, self.projector = LobeExtractor(1), HarmonicProjector()

    def forward(self, tensors: Tensors) -> dict[str, Tensor]:
        finder, position, observed = self.extractor.finder, tensors["point_position"], tensors["objects_observation"]
        is_near = (position - tensors["point_origin"]).square().sum(1, keepdim=True) < _MAX_MOVE_M**2
        is_valid = is_near & (tensors["point_switch_count"] == tensors["switch_count"])
        sums = tensors["point_evidence"] * is_valid.float() * (-get_shading_weight(observed) / _MEMORY).exp() + observed
        local = ShadingEvidence.unpack_means(sums)
        blend = (local.weight / (local.weight + _ROOM_WEIGHT))[..., None, None]
        radiance = torch.lerp(tensors["coarse_panorama"], upsample_panorama(local.log_radiance, 2).exp(), blend)
        room_key, has_key = tensors["published_key"], 1 - tensors["is_ambient_only"]
        prior = (_ROOM_SHARPNESS * (finder.grid.compute_cosines(room_key) - 1)).exp() + 0.004
        key = finder.find_key(prior * (local.log_key_density * local.weight.clamp(max=2)[..., None, None]).exp())[0]
        lobes: Lobes = self.extractor(radiance, tensors["is_up_known"], key.where(local.weight > 0, room_key))

        offset = position - tensors["camera_position"]
        target = Target(
            normalize_vectors(offset), _CROP_RADIUS_M * (offset.square().sum(1, keepdim=True) + 1e-4).rsqrt()
        )
        x, y = project_directions(tensors["camera_to_world"].mT @ target.direction[..., None], tensors["intrinsics"])
        return (
            name_next_state(
                point_evidence=sums,
                point_origin=tensors["point_origin"].where(is_near, position),
                point_switch_count=tensors["switch_count"],
                objects_observation=0 * observed,
                objects_target=target.pack(),
            )
            | describe_lights(lobes, has_key, position, tensors["key_confidence"])
            | {
                "is_point_visible": (torch.maximum(x.abs(), y.abs()) < 1).float(),
                "harmonics": self.projector(radiance),
                "remainder_harmonics": self.projector(radiance * (1 - lobes.masks * has_key[..., None, None])),
            }
        )
