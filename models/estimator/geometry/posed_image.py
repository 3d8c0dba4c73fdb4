"""A frame as the cues see it."""

from collections.abc import Mapping
from typing import NamedTuple

from torch import Tensor


class PosedImage(NamedTuple):
    srgb: Tensor
    """(N, 3, H, W) in [0, 1]."""
    hand_mask: Tensor
    """(N, 1, H, W) in [0, 1]."""
    intrinsics: Tensor
    camera_to_world: Tensor
    """(N, 3, 3); the identity when up is unknown."""
    is_up_known: Tensor
    """(N, 1)"""
    log_gain: Tensor
    """(N, 3): from the reference exposure to this frame."""

    @classmethod
    def from_tensors(cls, tensors: Mapping[str, Tensor], image_name: str) -> "PosedImage":
        srgb, hand_mask = (tensors[image_name].permute(0, 3, 1, 2).float() / 255).split([3, 1], 1)
        return cls(srgb, hand_mask, *(tensors[name] for name in cls._fields[2:]))
