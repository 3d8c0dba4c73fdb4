"""Measures the gain by comparing each frame with what was seen in the same directions."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..geometry.camera import project_to_panorama
from ..geometry.color import compute_log_chroma, compute_luminance, compute_mean_color, decode_srgb
from ..geometry.panorama import LIGHT_HEIGHT, PanoramaGrid
from ..geometry.posed_image import PosedImage
from ..room.mosaic import find_clipped_pixels

CELL_SIZE = 6
MIN_LUMINANCE = 0.002
"""Below this, sensor noise dominates."""
_DARK_PEAK, _LIT_PEAK = 0.005, 0.02
"""The range of a frame's brightest cell over which it goes from unusable to fully visible."""
_LEVEL_VARIANCE, _LEVEL_VARIANCE_PER_S, _CHROMA_VARIANCE = 0.02, 2.0, 0.002
"""How much a camera's log gain is expected to change between frames."""
_MIN_OVERLAP = 6
_MAP_TIME_CONSTANT_S, _ANCHOR_TIME_CONSTANT_S = 2.0, 20.0
_DRIFT_BLOCK_SIZE = 8
_MAX_LOG_GAIN = 12.0


class MeterState(NamedTuple):
    log_gain: Tensor
    """(N, 3), of the last frame that was not dark."""
    log_mean: Tensor
    """That frame's mean log luminance."""
    dark_s: Tensor
    """The time since that frame."""
    log_radiance: Tensor
    """A panorama that follows the last seconds, since a wearer who walks sees other things in the same directions."""
    anchor: Tensor
    """The same, as first seen. It never changes, and `log_radiance` is drawn back to it, so the gain cannot drift."""
    is_known: Tensor


class Measurement(NamedTuple):
    state: MeterState
    log_gain: Tensor
    mean_color: Tensor
    log_luminance: Tensor
    """(N, 1, H, W), for each cell of the frame."""
    visibility: Tensor
    """(N, 1): 0 for a frame too dark to use, and 1 for a normal one."""
    residual: Tensor
    """(N, 1): the mean log ratio that the gain does not explain."""


def _estimate_robust_means(values: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
    """The location and spread (N, C, 1) of values (N, C, L), by reweighted least squares with Cauchy weights."""
    weights = weights / (weights.sum(2, keepdim=True) + 1e-9)
    robust = weights
    for _ in range(4):
        mean = (values * robust).sum(2, keepdim=True)
        deviation = (values - mean).abs()
        scale = (deviation * robust).sum(2, keepdim=True) + 1e-3
        robust = weights / (1 + (deviation / (2 * scale)).square())
        robust = robust / (robust.sum(2, keepdim=True) + 1e-9)
    return mean, 2.2 * scale


class ExposureMeter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.grid = PanoramaGrid(LIGHT_HEIGHT)

    def _compute_drift(self, state: MeterState) -> Tensor:
        """The mean difference from the anchor in each 45° block, which ignores where single surfaces are."""
        sums = functional.avg_pool2d(
            torch.cat([state.log_radiance - state.anchor, state.is_known], 1), _DRIFT_BLOCK_SIZE
        )
        total, known_fraction = sums.split([3, 1], 1)
        return (
            functional.interpolate(total / (known_fraction + 1e-6), scale_factor=float(_DRIFT_BLOCK_SIZE))
            * state.is_known
        )

    def forward(
        self, image: PosedImage, state: MeterState, elapsed_s: Tensor, has_exposure: Tensor, log_exposure_change: Tensor
    ) -> Measurement:
        """The last three are (N, 1). `log_exposure_change` is the camera's own report, where `has_exposure` is 1."""
        planes = torch.cat([image.srgb, find_clipped_pixels(image.srgb), image.hand_mask], 1)
        srgb, clipped, hand_mask = functional.avg_pool2d(planes, CELL_SIZE).split([3, 1, 1], 1)
        linear = decode_srgb(srgb)
        luminance = compute_luminance(linear)
        visibility = ((linear.amax((1, 2, 3))[:, None] - _DARK_PEAK) / (_LIT_PEAK - _DARK_PEAK)).clamp(0, 1)
        is_lit, log_luminance = visibility > 0, (luminance + 0.1 * MIN_LUMINANCE).log()
        log_mean = (luminance.mean((2, 3)) + 1e-6).log()

        is_usable = ((clipped < 0.1) & (hand_mask < 0.05) & (luminance > MIN_LUMINANCE)).float()
        planes = torch.cat([(linear + 0.1 * MIN_LUMINANCE).log(), is_usable], 1)
        # Without a pose only the position in the image matters, so a narrow lens covers as many texels as any.
        intrinsics = image.intrinsics.where(image.is_up_known > 0, 0.5)
        planes, visible = project_to_panorama(planes, intrinsics, image.camera_to_world, self.grid)
        seen, is_usable = planes.split([3, 1], 1)
        is_seen = ((is_usable > 0.9) & (visible > 0.1) & is_lit[..., None, None]).float()
        overlap = is_seen * state.is_known

        predicted = state.log_gain + log_exposure_change
        log_radiance = (
            state.log_radiance
            - self._compute_drift(state) * (elapsed_s / _ANCHOR_TIME_CONSTANT_S).clamp(max=1)[..., None, None]
        )
        ratios = (seen - log_radiance - predicted[..., None, None]).flatten(2)
        level_ratios, count = compute_luminance(ratios), overlap.sum((2, 3))[..., None]
        means, spreads = _estimate_robust_means(
            torch.cat([level_ratios, compute_log_chroma(ratios)], 1), overlap.flatten(2)
        )
        (level, chroma), (level_spread, chroma_spread) = means.split([1, 3], 1), spreads.split([1, 3], 1)

        def compute_trust(change: Tensor, spread: Tensor, variance: Tensor | float) -> Tensor:
            """A Kalman gain. Parallax makes the ratios disagree; a change far beyond their spread is real."""
            spread = spread.amax(1, keepdim=True)
            variance = variance + (change.abs().amax(1, keepdim=True) - 2 * spread).clamp_min(0).square()
            noise = spread.square() * (0.25 + 8 / count.clamp_min(1))
            return variance / (variance + noise) * (count >= _MIN_OVERLAP).float()

        gap_s = (elapsed_s + state.dark_s).clamp(max=1)[..., None]
        trust = compute_trust(
            level, level_spread, _LEVEL_VARIANCE + _LEVEL_VARIANCE_PER_S * gap_s * (1 - has_exposure[..., None])
        )
        change = trust * level + compute_trust(chroma, chroma_spread, _CHROMA_VARIANCE) * (
            chroma - compute_luminance(chroma)
        )
        log_gain = (predicted + change[..., 0]).clamp(-_MAX_LOG_GAIN, _MAX_LOG_GAIN)

        radiance, rate = (
            seen - log_gain[..., None, None],
            (gap_s / _MAP_TIME_CONSTANT_S + 1 - trust).clamp(max=1)[..., None],
        )
        updated = torch.lerp(log_radiance, radiance, rate).where(overlap > 0, radiance)
        residual = ((level_ratios - level).abs() * overlap.flatten(2)).sum(2) / count[..., 0].clamp_min(1)
        has_reference = state.is_known.amax((2, 3))
        dimmed = predicted + (log_mean - state.log_mean - log_exposure_change) * has_reference
        next_state = MeterState(
            log_gain,
            log_mean.where(is_lit, state.log_mean + log_exposure_change),
            (state.dark_s + elapsed_s).clamp(max=1) * (1 - is_lit.float()),
            updated.where(is_seen > 0, log_radiance),
            radiance.where(is_seen > overlap, state.anchor),
            torch.maximum(state.is_known, is_seen),
        )
        log_gain = log_gain.where(is_lit, dimmed.clamp(-_MAX_LOG_GAIN, _MAX_LOG_GAIN))
        return Measurement(
            next_state, log_gain, compute_mean_color(linear, hand_mask), log_luminance, visibility, residual
        )
