"""One arm to evidence about the light."""

import torch
from torch import Tensor, nn

from .. import lobes
from ..fusion.evidence import ShadingEvidence, compute_robust_log_density
from ..geometry.crop import Crop, sample_crop
from ..geometry.panorama import FEATURE_HEIGHT, LIGHT_HEIGHT, PanoramaGrid
from ..geometry.posed_image import PosedImage
from .crops import CROP_HEIGHT, CROP_WIDTH
from .network import HandsOutput


def compute_arm_weights(is_present: Tensor) -> Tensor:
    """(N, 2). Two arms share their skin and their surroundings, and so some errors: together they count 1.5."""
    return is_present * (1 - 0.25 * is_present.prod(1, keepdim=True))


class HandsCue(nn.Module):
    mirror: Tensor

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network, self.grid, self.coarse_grid = network, PanoramaGrid(LIGHT_HEIGHT), PanoramaGrid(FEATURE_HEIGHT)
        self.register_buffer("mirror", torch.tensor([-1.0, 1, 1]), persistent=False)

    def forward(self, image: PosedImage, crop: Crop, mean_color: Tensor, weight: Tensor) -> ShadingEvidence:
        """The mean over the crop and its mirror image, whose errors differ. mean_color (N, 3) leaves out the hands."""
        planes = sample_crop([image.srgb, image.hand_mask], image.intrinsics, crop, CROP_HEIGHT, CROP_WIDTH)
        pixels, crop_to_world = (
            255 * torch.cat(planes, 1).permute(0, 2, 3, 1),
            image.camera_to_world @ crop.crop_to_camera,
        )
        pixels, crop_to_world = (
            torch.cat([pixels, pixels.flip(2)]),
            torch.cat([crop_to_world, crop_to_world * self.mirror]),
        )
        up = crop_to_world[:, 1] * image.is_up_known.repeat(2, 1)
        output: HandsOutput = self.network(pixels, torch.cat([up, crop.slope.repeat(2, 1)], 1), mean_color.repeat(2, 1))
        # Rotating the lobes is cheaper than rotating every texel.
        world_lobes = torch.cat([output.lobes[..., :3] @ crop_to_world.mT, output.lobes[..., 3:]], 2)
        density = lobes.evaluate_key_density(world_lobes, self.grid.directions)
        radiance = lobes.evaluate_radiance(
            output.lobes, output.ambient, self.coarse_grid.directions @ crop_to_world, up
        )
        share, ambient_only = output.share.sigmoid().split(1, 1)
        parts = (
            self.grid.unflatten_texels(compute_robust_log_density(density)[..., None]),
            self.coarse_grid.unflatten_texels((radiance * output.scale[:, None] + 1e-9).log()),
            share * (1 - ambient_only),
        )
        log_density, log_radiance, key_share = (part.unflatten(0, (2, -1)).mean(0) for part in parts)
        return ShadingEvidence(log_density, log_radiance - image.log_gain[..., None, None], key_share, weight)
