"""One frame to patch tokens, through a frozen DINOv2-small."""

from typing import NamedTuple

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from roomlight.host.sizes import THUMBNAIL_HEIGHT, THUMBNAIL_WIDTH

from ..geometry.color import compute_log_chroma
from ..room.mosaic import find_clipped_pixels

_ENCODER_NAME = "vit_small_patch14_dinov2.lvd142m"
_PATCH_SIZE, _ENCODER_WIDTH = 14, 384
_ENCODER_BLOCKS = [5, 11]
TOKEN_WIDTH = len(_ENCODER_BLOCKS) * _ENCODER_WIDTH
_GAMMA = 2.2
_MAX_NATURAL_CAST = 0.45
"""The norm of the log chroma beyond which a frame's mean colour is removed before the encoder sees it."""


class EncodedFrame(NamedTuple):
    tokens: Tensor
    """(N, patches, TOKEN_WIDTH), from the middle block and the last."""
    colors: Tensor
    """(N, 4, H, W): the corrected sRGB and the clipped fraction, in 2x2 cells for each patch."""
    correction: Tensor
    """(N, 3, 1, 1): the log gain that was applied before encoding."""


def create_encoder(pretrained: bool = False) -> nn.Module:
    return timm.create_model(_ENCODER_NAME, pretrained, img_size=(THUMBNAIL_HEIGHT, THUMBNAIL_WIDTH))


def _compute_input_correction(srgb: Tensor) -> Tensor:
    """The log gain that brings a dim or strongly tinted frame into the range of the encoder's training images."""
    log_mean = _GAMMA * (srgb.mean((2, 3), keepdim=True) + 0.01).log()
    cast = compute_log_chroma(log_mean)
    excess = (1 - _MAX_NATURAL_CAST * (cast.square().sum(1, keepdim=True) + 1e-6).rsqrt()).clamp_min(0)
    return (-2.2 - log_mean.mean(1, keepdim=True)).clamp_min(0) - excess * cast


def encode_frames(encoder: nn.Module, srgb: Tensor) -> EncodedFrame:
    """`srgb` is (N, 3, THUMBNAIL_HEIGHT, THUMBNAIL_WIDTH) in [0, 1]."""
    correction = _compute_input_correction(srgb)
    image = ((srgb * (correction / _GAMMA).exp()).clamp(max=1.3) - 0.45) / 0.225
    colors = functional.avg_pool2d(torch.cat([image, 3 * find_clipped_pixels(srgb)], 1), _PATCH_SIZE // 2)
    maps = encoder.forward_intermediates(  # type: ignore[operator]
        image, _ENCODER_BLOCKS, norm=True, intermediates_only=True, output_fmt="NLC"
    )
    return EncodedFrame(torch.cat(maps, 2), colors, correction)
