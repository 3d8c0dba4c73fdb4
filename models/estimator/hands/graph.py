"""The `hands` graph: one pass observes one arm."""

import torch
from torch import Tensor, nn

from roomlight import sphere
from roomlight.lighting import LATTICE_SIZES

from ..fusion.evidence import MAX_AMBIENT_SHARE, ShadingEvidence
from ..geometry.posed_image import PosedImage
from ..lights.peaks import PeakFinder
from ..tensors import Tensors, name_next_state
from .crops import compute_arm_crop, find_arms
from .cue import HandsCue, compute_arm_weights

_REACH_M = 0.45


class HandsGraph(nn.Module):
    lattices: Tensor

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.cue, self.finder = HandsCue(network), PeakFinder()
        self.register_buffer(
            "lattices", torch.cat([torch.tensor(sphere.get_lattice(n)) for n in LATTICE_SIZES]), persistent=False
        )

    def forward(self, tensors: Tensors) -> dict[str, Tensor]:
        image, is_second = PosedImage.from_tensors(tensors, "image"), tensors["hands_slot"] > 0
        arms, is_present = find_arms(PosedImage.from_tensors(tensors, "thumbnail").hand_mask)
        (first, second), (first_weight, second_weight) = arms.split(1, 1), compute_arm_weights(is_present).split(1, 1)
        crop = compute_arm_crop(second.where(is_second[..., None, None], first), image.intrinsics)
        observed = self.cue(
            image, crop, tensors["mean_color"], second_weight.where(is_second, first_weight)
        ).pack_sums()
        sums, continues = (
            observed + tensors["hands_sums"] * is_second.float(),
            (~is_second & (second_weight > 0)).float(),
        )
        mean = ShadingEvidence.unpack_means(sums)
        direction, confidence = self.finder.find_key(
            self.finder.mask_below_horizon(mean.log_key_density.exp(), image.is_up_known)
        )
        cosines = (direction[:, None] @ image.camera_to_world)[:, 0] @ self.lattices.T
        return name_next_state(
            hands_observation=tensors["hands_observation"] + observed * tensors["hands_weight"],
            hands_sums=sums,
            hands_slot=continues,
            hands_offset_m=-_REACH_M * (image.camera_to_world @ crop.crop_to_camera)[:, :, 2],
        ) | {
            "run_hands": continues * tensors["has_spare_time"],
            "hands_panorama": (mean.log_radiance + image.log_gain[..., None, None]).exp(),
            "hands_direction": direction,
            "hands_confidence": confidence * (mean.weight > 0).float(),
            "hands_is_ambient_only": (mean.key_share < MAX_AMBIENT_SHARE).float(),
            "hands_classes": torch.stack([part.argmax(1) for part in cosines.split(list(LATTICE_SIZES), 1)], 1).float(),
        }
