"""Losses that compare lights by their renders. Panoramas are (N, H * 2H, 3)."""

import math
from functools import cache

import torch
from torch import Tensor

from models.estimator.geometry.panorama import PanoramaGrid, upsample_panorama
from models.estimator.lights.peaks import PeakFinder
from roomlight.color import LUMA
from roomlight.evaluation.errors import MIN_KEY_SHARE, compute_render_error

HEIGHT = 16


@cache
def get_grid(height: int, device: torch.device) -> PanoramaGrid:
    return PanoramaGrid(height).to(device)


@cache
def get_peak_finder(device: torch.device) -> PeakFinder:
    return PeakFinder().to(device)


@cache
def _get_luma_weights(device: torch.device) -> Tensor:
    return torch.from_numpy(LUMA).to(device)


def _get_texel_areas(grid: PanoramaGrid) -> Tensor:
    return grid.solid_angles.expand(-1, 2 * grid.height).flatten()


def _get_height(panorama: Tensor) -> int:
    return math.isqrt(panorama.shape[1] // 2)


def compute_brightness_error(estimate: Tensor, truth: Tensor, is_up_known: Tensor) -> Tensor:
    """(N,) the error in the light that falls on a table, or on a ball when up is unknown."""
    grid = get_grid(_get_height(truth), truth.device)
    weights = _get_texel_areas(grid) * torch.where(is_up_known[:, None], grid.directions[:, 1].clamp(0), 1)
    actual, expected = ((p @ _get_luma_weights(p.device) * weights).sum(1) + 1e-6 for p in (estimate, truth))
    return (actual / expected).log2().abs()


def compute_panorama_losses(estimate: Tensor, truth: Tensor, is_up_known: Tensor) -> dict[str, Tensor]:
    with torch.autocast(truth.device.type, enabled=False):
        floor = 0.1 * truth.mean((1, 2), keepdim=True) + 1e-6
        texels = torch.nn.functional.huber_loss((estimate + floor).log(), (truth + floor).log(), reduction="none")
        return {
            "render": 3 * compute_render_error(estimate, truth, is_up_known).mean(),
            "stops": 0.3 * compute_brightness_error(estimate, truth, is_up_known).mean(),
            "texels": 0.4 * (texels.mean(2) @ _get_texel_areas(get_grid(HEIGHT, truth.device))).mean() / (4 * torch.pi),
        }


def compute_key_weight(share: Tensor) -> Tensor:
    """Uniform light has no key, so its key loss has no weight."""
    return (share / MIN_KEY_SHARE).clamp(max=1) ** 2


def compute_key_error_deg(found: Tensor, keys: Tensor) -> Tensor:
    """(N,) to the nearest of each sample's labels."""
    return (keys * found[:, None]).sum(2).amax(1).clamp(-1, 1).arccos().rad2deg()


def summarize_light_errors(
    prefix: str, chosen: Tensor, degrees: Tensor, errors: Tensor, share: Tensor
) -> dict[str, float]:
    clear = degrees[chosen & (share > MIN_KEY_SHARE)]
    return {
        f"{prefix}_median": clear.median().item(),
        f"{prefix}_mean": clear.mean().item(),
        f"{prefix}_render": errors[chosen].mean().item(),
    }


def compute_key_entropy(log_density: Tensor, keys: Tensor, share: Tensor, sharpness: float) -> Tensor:
    """Cross-entropy of a panorama of log densities (N, 1, H, W) against soft labels around `keys`."""
    with torch.autocast(keys.device.type, enabled=False):
        grid = get_grid(log_density.shape[2], keys.device)
        expected = (sharpness * keys @ grid.directions.T + _get_texel_areas(grid).log()).softmax(2).mean(1)
        found = grid.normalize_log_density(log_density).flatten(1)
        return (compute_key_weight(share) * -(expected * found).sum(1)).mean()


def find_key_direction(log_density: Tensor) -> Tensor:
    """(N, 3): each panorama's key, as the product reads it."""
    finder = get_peak_finder(log_density.device)
    return finder.find_key(finder.grid.normalize_log_density(upsample_panorama(log_density.float(), 2)).exp())[0]
