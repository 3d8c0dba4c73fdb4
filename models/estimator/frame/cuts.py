"""Detects a cut between two frames that have no pose."""

import torch
from torch import Tensor
from torch.nn import functional

_MIN_CORRELATION = 0.5
_MIN_CONTRAST = 0.01


def compute_cut_signature(log_luminance: Tensor) -> Tensor:
    """(N, 2, 8, 11): coarse gradients, compressed so that no single edge dominates."""
    coarse = functional.interpolate(functional.avg_pool2d(log_luminance, 2, 1), (9, 12), mode="bilinear")
    corner = coarse[..., :-1, :-1]
    return (3 * torch.cat([coarse[..., :-1, 1:] - corner, coarse[..., 1:, :-1] - corner], 1)).tanh()


def detect_cut(previous: Tensor, current: Tensor) -> Tensor:
    """(N, 1) bool: no shift of up to one cell correlates the signatures. A featureless frame is never a cut."""
    shifted = functional.unfold(functional.pad(current, (1, 1, 1, 1)), current.shape[2:])
    covariance = (previous.flatten(1)[:, None] @ shifted).amax(2) / previous[0].numel()
    first, second = (signature.square().mean((1, 2, 3))[:, None] for signature in (previous, current))
    return (covariance < _MIN_CORRELATION * (first * second).sqrt()) & (torch.minimum(first, second) > _MIN_CONTRAST)
