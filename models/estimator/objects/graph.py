"""The `objects` graph: one pass observes one crop."""

import torch
from torch import Tensor, nn

from ..geometry.posed_image import PosedImage
from ..lights.peaks import PeakFinder
from ..tensors import Tensors, name_next_state
from .crops import Target
from .cue import ObjectsCue, ObjectsPass, ObjectsState

_MEMORY_TIME_CONSTANT_S = 0.5


class ObjectsGraph(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.cue, self.finder = ObjectsCue(network), PeakFinder()

    def forward(self, tensors: Tensors) -> dict[str, Tensor]:
        image = PosedImage.from_tensors(tensors, "image")
        state = ObjectsState(*(tensors[f"objects_{name}"] for name in ObjectsState._fields))
        recall = (-tensors["objects_elapsed_s"] / _MEMORY_TIME_CONSTANT_S).exp()
        result: ObjectsPass = self.cue(image, tensors["depth_m"], state, recall)
        evidence, parts = result.evidence, result.output.parts
        density = self.finder.mask_below_horizon(evidence.log_key_density.exp(), image.is_up_known)
        direction, confidence = self.finder.find_key(density)
        return (
            name_next_state("objects_", **result.state._asdict())
            | name_next_state(
                objects_observation=tensors["objects_observation"] + evidence.pack_sums(),
                objects_offset_m=result.offset_m.where(result.is_main > 0, tensors["objects_offset_m"]),
            )
            | {
                "run_objects": (Target.unpack(result.state.target).slope > 0).float() * tensors["has_spare_time"],
                "objects_panorama": (evidence.log_radiance + image.log_gain[..., None, None]).exp(),
                "objects_direction": direction,
                "objects_confidence": confidence * torch.maximum(evidence.weight, result.state.clarity).clamp(max=1),
                # Each stage, for `estimate --debug`.
                "stage_crop": result.pixels.permute(0, 3, 1, 2),
                "stage_surface": result.surface.permute(0, 3, 1, 2),
                "stage_normals": parts.normals,
                "stage_albedo": parts.albedo,
                "stage_diffuse": parts.diffuse,
                "stage_specular": parts.specular,
                "stage_objectness": parts.objectness.sigmoid(),
                "stage_diffuse_light": result.output.diffuse_light,
                "stage_specular_map": result.output.specular_map,
                "stage_panorama": result.output.panorama,
            }
        )
