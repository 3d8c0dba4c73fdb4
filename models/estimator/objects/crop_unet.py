"""What the two networks that look at the crop have in common."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .. import layers
from ..layers import Residual, concatenate_channels, make_conv_block, upsample_nearest
from .surface import MAP_SIZE


class NormalizedCrop(NamedTuple):
    relative: Tensor
    """Linear RGB, each channel over its mean."""
    valid: Tensor
    mean: Tensor
    """(N, 3)"""

    @classmethod
    def from_pixels(cls, crop: Tensor) -> "NormalizedCrop":
        """From (N, H, W, 4) uint8: sRGB, and 255 where the frame reaches and shows no hand."""
        crop = crop.permute(0, 3, 1, 2)
        valid = crop[:, 3:].float() / 255
        linear = layers.decode_srgb_bytes(crop[:, :3]) * valid
        mean = linear.sum((2, 3)) / (valid.sum((2, 3)) + 1) + 3e-4
        return cls(linear / mean[..., None, None], valid, mean)

    def get_planes(self) -> Tensor:
        return concatenate_channels((self.relative + 0.05).log() * self.valid, self.valid)


class CropUNet(nn.Module):
    """Features at MAP_SIZE, and a summary of the whole crop."""

    plane: Tensor

    def __init__(self, maps: int, widths: tuple[int, int, int]) -> None:
        super().__init__()
        fine, middle, coarse = widths
        self.register_buffer("plane", layers.make_pixel_plane(MAP_SIZE, MAP_SIZE), persistent=False)
        self.stem, self.fine = make_conv_block(4, fine - maps - 2, 2, 4), make_conv_block(fine, fine)
        self.middle = nn.Sequential(make_conv_block(fine, middle, 2), make_conv_block(middle, middle))
        self.view = nn.Linear(5, middle)
        self.coarse = nn.Sequential(make_conv_block(middle, coarse, 2), Residual(coarse))
        self.whole = nn.Sequential(make_conv_block(coarse, coarse, 2), make_conv_block(coarse, coarse))
        self.up_coarse, self.up_middle = make_conv_block(coarse, middle), make_conv_block(middle, fine)
        self.out = make_conv_block(fine, fine)

    def forward(self, image: NormalizedCrop, view: Tensor, *maps: Tensor) -> tuple[Tensor, Tensor]:
        stem = self.stem(image.get_planes())
        rays = self.plane * (0.3 + view[:, 3, None, None, None])
        fine = self.fine(concatenate_channels(stem, *(m.to(stem.dtype) for m in (rays, *maps))))
        middle = self.middle(fine)
        coarse = self.coarse(middle + self.view(view)[..., None, None])
        whole = self.whole(coarse)
        middle = middle + upsample_nearest(self.up_coarse(coarse + upsample_nearest(whole)))
        return self.out(fine + upsample_nearest(self.up_middle(middle))), torch.cat(
            [whole.mean((2, 3)), coarse.mean((2, 3))], 1
        )
