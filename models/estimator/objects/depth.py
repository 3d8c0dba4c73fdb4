"""Depth for cameras that have none. The view's up vector tells it the camera's pitch."""

from torch import Tensor, nn

from ..geometry.vectors import normalize_vectors
from ..layers import concatenate_channels
from .crop_unet import CropUNet, NormalizedCrop


class DepthNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body, self.head = CropUNet(0, (32, 48, 64)), nn.Conv2d(32, 5, 1)

    def forward(self, image: Tensor, view: Tensor) -> Tensor:
        """The maps of `cues.normals.surface_maps`, (N, H, W, 5)."""
        raw = self.head(self.body(NormalizedCrop.from_pixels(image), view)[0]).float()
        return concatenate_channels(
            normalize_vectors(raw[:, :3] + view[:, :3, None, None]), raw[:, 3:4], raw[:, 4:].sigmoid()
        ).permute(0, 2, 3, 1)
