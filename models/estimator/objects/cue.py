"""The objects cue's passes: the whole view, then the densest group of objects, then its two largest."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..fusion.evidence import ShadingEvidence, compute_robust_log_density
from ..geometry.panorama import LIGHT_HEIGHT, PanoramaGrid, upsample_panorama
from ..geometry.posed_image import PosedImage
from .angular import GatedMemory
from .crops import Target, find_group, find_objects, get_whole_view, make_crop, sample_object_crop
from .network import ObjectsNet, ObjectsOutput
from .surface import CROP_SIZE, compute_median_depth, compute_surface_maps

_MIN_DEPTH_FRACTION = 0.02
_DEFAULT_DISTANCE_M = 0.7
_CLEAR_OBJECT_FRACTION = 0.04
"""The fraction of a crop that objects must fill for it to have full weight."""


class ObjectsState(NamedTuple):
    """All zeros starts a round of passes."""

    target: Tensor
    """The packed `Target` of the next pass."""
    queued_target: Tensor
    is_group: Tensor
    sums: Tensor
    """The `ShadingEvidence` of the round's passes so far."""
    clarity: Tensor
    """The round's best, from 0 for a blank wall to 1."""
    memory: Tensor
    """The two recurrent convolutions' state, from the previous round."""


class ObjectsPass(NamedTuple):
    state: ObjectsState
    evidence: ShadingEvidence
    """Its weight is 0 until the round's last pass."""
    is_main: Tensor
    """(N, 1): 1 for the round's widest pass that counts."""
    offset_m: Tensor
    """(N, 3): from the camera to the crop's subject."""
    pixels: Tensor
    surface: Tensor
    output: ObjectsOutput


class ObjectsCue(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        assert isinstance(network, ObjectsNet)
        self.network, self.grid = network, PanoramaGrid(LIGHT_HEIGHT)

    def forward(self, image: PosedImage, depth_m: Tensor, state: ObjectsState, recall: Tensor) -> ObjectsPass:
        """depth_m is (N, 1, H, W), 0 where unknown. recall (N, 1) is how much of `state.memory` may be used."""
        is_whole = Target.unpack(state.target).slope <= 0
        is_search = is_whole | (state.is_group > 0)
        target = Target.unpack(
            get_whole_view(image.intrinsics, image.camera_to_world).pack().where(is_whole, state.target)
        )
        crop = make_crop(target, image.camera_to_world)
        crop_to_world = image.camera_to_world @ crop.crop_to_camera
        pixels, crop_depth_m = sample_object_crop(image.srgb, image.hand_mask, depth_m, image.intrinsics, crop)

        lacks_depth = (depth_m[..., ::6, ::6] > 0).float().mean((2, 3)) < _MIN_DEPTH_FRACTION
        view = torch.cat([crop_to_world[:, 1] * image.is_up_known, crop.slope, lacks_depth.float()], 1)
        measured = compute_surface_maps(crop_depth_m, crop.slope)
        surface = self.network.depth(pixels, view).where(lacks_depth[..., None, None], measured)
        # Single objects recall nothing: independent passes make a better mean.
        has_memory = state.memory[:, 0, :, 0, 0].abs().sum(1, keepdim=True) > 0
        recall, memories = (recall * (is_search & has_memory).float())[..., None, None], list[Tensor]()

        def recur(memory: GatedMemory, features: Tensor) -> Tensor:
            memories.append(memory.step(features, state.memory[:, len(memories)], recall))
            return memories[-1]

        output: ObjectsOutput = self.network(pixels, surface, view, crop_to_world, recur)
        objectness = output.parts.objectness.sigmoid()
        # Zooming past the image's own resolution adds no detail.
        min_slope = 0.4 * CROP_SIZE / (image.intrinsics[:, :1] * image.srgb.shape[3])
        group = find_group(objectness, crop_to_world, crop.slope, min_slope)
        first, second = find_objects(objectness, crop_to_world, crop.slope, min_slope)
        has_group, has_first = is_whole & (group.slope > 0), first.slope > 0
        is_main = is_search & ~has_group
        single = first.pack().where(has_first, second.pack())
        next_target = group.pack().where(has_group, single.where(is_search, state.queued_target))
        queued_target = second.pack() * (is_main & has_first).float()

        clarity = (objectness.pow(3).mean((2, 3)) / _CLEAR_OBJECT_FRACTION).clamp(max=1)
        clarity = (clarity + 0.01) * (1 - has_group.float())
        log_radiance = output.panorama.log() - image.log_gain[..., None, None]
        observation = ShadingEvidence(
            upsample_panorama(output.key, 2), log_radiance, output.share.sigmoid()[:, None], clarity
        )
        sums, clarity = state.sums + observation.pack_sums(), torch.maximum(state.clarity, clarity)
        continues = (Target.unpack(next_target).slope > 0).float()
        mean = ShadingEvidence.unpack_means(sums)
        log_density = compute_robust_log_density(self.grid.normalize_log_density(mean.log_key_density).exp())
        evidence = mean._replace(log_key_density=log_density, weight=clarity.clamp(max=1) * (1 - continues))

        memory = torch.stack(memories, 1).where(is_main[..., None, None, None], state.memory)
        state = ObjectsState(
            next_target, queued_target, has_group.float(), sums * continues, clarity * continues, memory
        )
        distance_m = compute_median_depth(crop_depth_m)
        offset_m = target.direction * distance_m.where((distance_m > 0) & ~lacks_depth, _DEFAULT_DISTANCE_M)
        return ObjectsPass(state, evidence, is_main.float(), offset_m, pixels, surface, output)
