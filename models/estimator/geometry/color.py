"""sRGB decoding and luminance. The colour axis is axis 1."""

import torch
from torch import Tensor


def decode_srgb(srgb: Tensor) -> Tensor:
    """sRGB in [0, 1] to linear."""
    return torch.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def compute_luminance(rgb: Tensor) -> Tensor:
    """(N, 3, ...) to (N, 1, ...)."""
    red, green, blue = rgb.split(1, 1)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def compute_log_chroma(log_rgb: Tensor) -> Tensor:
    return log_rgb - log_rgb.mean(1, keepdim=True)


def compute_mean_color(linear: Tensor, hand_mask: Tensor) -> Tensor:
    """(N, 3): the mean of an (N, 3, H, W) image outside the hands."""
    weights = (hand_mask < 0.05).float()
    return (linear * weights).sum((2, 3)) / (weights.sum((2, 3)) + 1e-6)
