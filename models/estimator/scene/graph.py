"""The `scene` graph. It reads no state of its own, so a live host can run it asynchronously."""

from torch import Tensor, nn

from ..fusion.evidence import pack_scene_sums
from ..geometry.panorama import upsample_panorama
from ..geometry.posed_image import PosedImage
from ..lights.peaks import PeakFinder
from ..tensors import Tensors, name_next_state
from .encoder import encode_frames
from .network import SceneFeatures


class SceneGraph(nn.Module):
    def __init__(self, encoder: nn.Module, network: nn.Module) -> None:
        super().__init__()
        self.encoder, self.network, self.finder = encoder, network, PeakFinder()

    def forward(self, tensors: Tensors) -> dict[str, Tensor]:
        image = PosedImage.from_tensors(tensors, "thumbnail")
        frame = encode_frames(self.encoder, image.srgb)
        features: SceneFeatures = self.network(frame, image.intrinsics, image.camera_to_world, image.is_up_known)
        density = self.finder.grid.normalize_log_density(upsample_panorama(features.key_logits, 2)).exp()
        direction, confidence = self.finder.find_key(density)
        return name_next_state(
            scene_observation=pack_scene_sums(features, image.log_gain),
            scene_view_direction=-image.camera_to_world[:, :, 2],
        ) | {
            "scene_panorama": features.log_radiance.exp(),
            "scene_direction": direction,
            "scene_confidence": confidence,
        }
