"""Vector arithmetic."""

import math

from torch import Tensor


def normalize_vectors(vectors: Tensor, dim: int = 1) -> Tensor:
    return vectors * ((vectors * vectors).sum(dim, keepdim=True) + 1e-8).rsqrt()


def compute_angle_deg(first: Tensor, second: Tensor) -> Tensor:
    """The angle between unit vectors on the last axis."""
    return (first * second).sum(-1).clamp(-1, 1).acos() * (180 / math.pi)


def select_rows(values: Tensor, index: Tensor) -> Tensor:
    """values[n, index[n]] for values (N, L, C) and index (N,)."""
    return values.gather(1, index[:, None, None].expand(-1, 1, values.shape[2]))[:, 0]


def compute_masked_quantile(values: Tensor, is_valid: Tensor, fraction: float) -> Tensor:
    """(N, 1): a quantile of the valid entries of each row of values (N, L), or 1e9 if none is valid."""
    ordered = values.where(is_valid, 1e9).topk(int(fraction * values.shape[1]) + 1, largest=False).values
    return ordered.gather(1, (fraction * is_valid.float().sum(1, keepdim=True)).long())
