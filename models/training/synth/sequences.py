"""Turns HDR panoramas into posed, auto-exposed headset sequences with their true light, on any device."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from models.estimator.geometry.camera import compute_rays
from models.estimator.geometry.color import compute_log_chroma, compute_luminance
from models.estimator.geometry.panorama import sample_panorama
from roomlight.host.sizes import THUMBNAIL_HEIGHT, THUMBNAIL_WIDTH

OVERSAMPLING = 2
"""Frames are clipped at this multiple of the thumbnail's size, as a real camera clips before the host downscales."""
TRUTH_HEIGHT = 64


class Cameras(NamedTuple):
    intrinsics: Tensor
    """(N, 4)"""
    camera_to_world: Tensor
    """(N, T, 3, 3)"""


class Sequences(NamedTuple):
    """Per-frame fields have N * T rows, sequence by sequence."""

    srgb: Tensor
    hand_mask: Tensor
    depth_m: Tensor
    intrinsics: Tensor
    camera_to_world: Tensor
    log_gain: Tensor
    truth: Tensor
    """(N, 3, 64, 128), at the reference exposure."""


def sample_uniform(low: float, high: float, *shape: int, device: torch.device) -> Tensor:
    return low + (high - low) * torch.rand(shape, device=device)


def compose_rotation(yaw: Tensor, pitch: Tensor, roll: Tensor) -> Tensor:
    """Angles in degrees, of any one shape, to (..., 3, 3)."""

    def rotate_about(axis: int, angle: Tensor) -> Tensor:
        matrix, i, j = torch.eye(3, device=angle.device).repeat(*angle.shape, 1, 1), (axis + 1) % 3, (axis + 2) % 3
        cos, sin = angle.deg2rad().cos(), angle.deg2rad().sin()
        matrix[..., i, i], matrix[..., i, j], matrix[..., j, i], matrix[..., j, j] = cos, -sin, sin, cos
        return matrix

    return rotate_about(1, yaw) @ rotate_about(0, pitch) @ rotate_about(2, roll)


def sample_cameras(count: int, length: int, device: torch.device, sweep_deg: float | None = None) -> Cameras:
    """Any lens and head motion; or, with `sweep_deg`, a usual lens that turns that far (and up, in a full turn)."""

    def sample(low: float, high: float, column_count: int = 1) -> Tensor:
        return sample_uniform(low, high, count, column_count, device=device)

    if sweep_deg is None:
        step, top, bottom = sample(3, 520 / length), sample(-10, 60), -20 - 55 * sample(0, 1) ** 2
        fov, aspect, offset = 110 - 65 * sample(0, 1) ** 1.2, sample(0.85, 1.8), sample(-0.03, 0.03, 2)
        # Some start at the panorama's middle, where a generated room has its close-up.
        start, roll_deg = sample(0, 360).where(sample(0, 1) < 0.7, sample(-20, 20)), 3 + 20 * sample(0, 1) ** 8
    else:
        step, top, bottom = (
            sweep_deg / length * sample(0.9, 1.1),
            sample(5, 15) + 40 * (sweep_deg > 300),
            sample(-40, -30),
        )
        fov, aspect, offset = sample(70, 95), sample(1.25, 1.5), sample(0, 0, 2)
        start, roll_deg = sample(0, 360), sample(3, 3)
    yaw = start + step * sample(-1, 1).sign() * torch.arange(length, device=device)
    pitch = bottom + (top - bottom) * sample(0, 1, length)
    focal = 0.5 / (fov.deg2rad() / 2).tan()
    rotation = compose_rotation(yaw, pitch, roll_deg * torch.randn_like(pitch))
    return Cameras(torch.cat([focal, focal * aspect, 0.5 + offset], 1), rotation)


def downsample_to_truth(panoramas: Tensor) -> Tensor:
    return functional.adaptive_avg_pool2d(panoramas, (TRUTH_HEIGHT, 2 * TRUTH_HEIGHT))


def _sample_tints(truth: Tensor) -> tuple[Tensor, Tensor]:
    """Log gains (N, 3) before and after the sensor clips: partial white balance, and sometimes a saturated colour."""
    count, device = len(truth), truth.device
    cast = compute_log_chroma((truth + 1e-4).log().mean((2, 3)))
    balance = -cast * sample_uniform(-0.3, 0.8, count, 1, device=device).clamp_min(0)
    saturated = compute_log_chroma(sample_uniform(-1, 1, count, 3, device=device).sign() + 0.5 * torch.randn_like(cast))
    saturated, kind = saturated * sample_uniform(0.3, 1.3, count, 1, device=device), torch.rand(count, 1, device=device)
    before = balance + 0.03 * torch.randn_like(cast) + saturated * (kind < 0.06)
    return before, (saturated - saturated.amax(1, keepdim=True)) * (kind > 0.94)


def _apply_camera_response(radiance: Tensor, log_balance: Tensor, length: int, augment: bool) -> Tensor:
    """Glare, vignetting, blur, a tone curve and noise, each constant over a sequence."""

    def sample(low: float, high: float, probability: float, default: float = 0) -> Tensor:
        values = sample_uniform(low, high, len(radiance) // length, 1, 1, 1, device=radiance.device)
        return values.where(torch.rand_like(values) < probability * augment, default).repeat_interleave(length, 0)

    size = radiance.shape[2:]
    glare = functional.avg_pool2d(functional.avg_pool2d(radiance.clamp(max=200), 6 * OVERSAMPLING), 3, 1, 1)
    y, x = torch.meshgrid(*(torch.linspace(-1, 1, side, device=radiance.device) for side in size), indexing="ij")
    radiance = torch.lerp(radiance, functional.interpolate(glare, size, mode="bilinear"), sample(0, 0.05, 0.6))
    radiance = (radiance * (1 - sample(0, 0.22, 0.3) * (x**2 + y**2))).clamp(max=8)
    radiance = torch.lerp(
        radiance, functional.avg_pool2d(radiance, 5, 1, 2, count_include_pad=False), sample(-1, 1, 0.5)
    )
    radiance = torch.lerp(compute_luminance(radiance), radiance, sample(0.85, 1.25, 0.3, 1)).clamp_min(0)
    radiance = 0.2 * (radiance / 0.2) ** sample(0.8, 1.25, 0.35, 1)
    radiance = torch.lerp(radiance.clamp(max=1), 1.04 * (1.2 * radiance).tanh(), sample(0, 1, 0.35)).clamp(0, 1)
    radiance = radiance * log_balance.exp()[..., None, None]
    encoded = torch.where(radiance < 0.0031308, 12.92 * radiance, 1.055 * radiance ** (1 / 2.4) - 0.055)
    return (encoded + torch.randn_like(encoded) * sample(0, 0.04, 0.3, 0.005)).clamp(0, 1)


def simulate_sequences(
    panoramas: Tensor, cameras: Cameras, augment: bool, foreground: tuple[Tensor, Tensor] | None = None
) -> Sequences:
    """`foreground` is the layers and the truth of `ForegroundRenderer.render_sequence`, batched."""
    (count, length), device = cameras.camera_to_world.shape[:2], panoramas.device
    size = OVERSAMPLING * THUMBNAIL_HEIGHT, OVERSAMPLING * THUMBNAIL_WIDTH
    rays = compute_rays(cameras.intrinsics, *size).flatten(1, 2)[:, None] @ cameras.camera_to_world.mT
    radiance = sample_panorama(panoramas, rays.view(count, -1, size[1], 3)).unflatten(2, (length, -1))
    radiance, truth = radiance.transpose(1, 2).flatten(0, 1), downsample_to_truth(panoramas)
    hand_mask = depth_m = torch.zeros_like(radiance[:, :1])
    if foreground is not None:
        layers, truth = functional.interpolate(foreground[0].flatten(0, 1).float(), size), foreground[1]
        shaded, coverage, hand_mask, depth_m = layers.split([3, 1, 1, 1], 1)
        radiance = shaded + (1 - coverage).clamp_min(0) * radiance

    before, after = (augment * tint for tint in _sample_tints(downsample_to_truth(panoramas)))
    radiance = radiance * before.exp().repeat_interleave(length, 0)[..., None, None]
    luminance = compute_luminance(radiance[..., ::8, ::8]).flatten(1)
    metered = torch.minimum(luminance, luminance.quantile(0.95, 1, keepdim=True)).mean(1)
    log_gain = (0.2 / metered.clamp_min(1e-5)).log().view(count, length)
    log_gain = torch.lerp(log_gain, log_gain.mean(1, keepdim=True), 0.5 * torch.rand(count, 1, device=device) ** 2)
    bias = 0.4 * torch.randn(count, 1, device=device) - 2.5 * torch.rand(count, 1, device=device) ** 20
    log_gain = (log_gain + augment * bias).view(-1, 1).expand(-1, 3)
    exposed = radiance * log_gain.exp()[..., None, None]
    return Sequences(
        _apply_camera_response(exposed, after.repeat_interleave(length, 0), length, augment),
        hand_mask,
        depth_m,
        cameras.intrinsics.repeat_interleave(length, 0),
        cameras.camera_to_world.flatten(0, 1),
        log_gain,
        truth * (before + after).exp()[..., None, None],
    )
