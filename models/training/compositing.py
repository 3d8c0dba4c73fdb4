"""Composites the matte's layers and simulates the camera, on the training device.

Images are (N, C, H, W). Nothing here synchronises with the host, so that a step can be recorded as a CUDA graph.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional

from models.training.replay_buffer import Batch


class Sampler:
    """Draws per-sample random parameters of shape (N, channels, 1, 1)."""

    def __init__(self, batch: Tensor) -> None:
        self._count, self._device = len(batch), batch.device

    def draw_uniform(self, low: float, high: float, channels: int = 1) -> Tensor:
        return torch.empty(self._count, channels, 1, 1, device=self._device).uniform_(low, high)

    def draw_log_uniform(self, low: float, high: float, channels: int = 1) -> Tensor:
        return self.draw_uniform(math.log(low), math.log(high), channels).exp()

    def draw_normal(self, std: float, channels: int = 1) -> Tensor:
        return std * torch.randn(self._count, channels, 1, 1, device=self._device)

    def draw_bernoulli(self, probability: float, channels: int = 1) -> Tensor:
        return (self.draw_uniform(0, 1, channels) < probability).float()

    def draw_sign(self) -> Tensor:
        return 2 * self.draw_bernoulli(0.5) - 1

    def draw_smooth_noise(self, cells: int, like: Tensor, channels: int = 1) -> Tensor:
        noise = torch.randn(self._count, channels, cells, cells, device=self._device)
        return functional.interpolate(noise, like.shape[2:], mode="bilinear")


def _make_coordinates(image: Tensor) -> tuple[Tensor, Tensor]:
    """Returns x (W,) and y (H, 1) of the pixel centres, from -1 to 1."""
    y, x = ((torch.arange(size, device=image.device) + 0.5) * (2 / size) - 1 for size in image.shape[2:])
    return x, y[:, None]


def warp_image(image: Tensor, scale_x: Tensor, scale_y: Tensor, roll: Tensor, shift: Tensor) -> Tensor:
    """Samples `image` at R(roll) (scale_x x, scale_y y) + shift, in coordinates from -1 to 1."""
    x, y = _make_coordinates(image)
    x, y, cos, sin = scale_x * x, scale_y * y, roll.cos(), roll.sin()
    grid = torch.stack([(cos * x + shift[:, :1]) - sin * y, (sin * x + shift[:, 1:]) + cos * y], 4)[:, 0]
    return functional.grid_sample(image, grid, padding_mode="border", align_corners=False)


def _warp_joints(joints: Tensor, scale_x: Tensor, scale_y: Tensor, roll: Tensor, shift: Tensor) -> Tensor:
    """Moves `joints` (N, 2, J, 2) as `warp_image` moves the pixels, and swaps the hands of mirrored samples."""
    x, y = (2 * joints - 1 - shift.permute(0, 2, 3, 1)).split(1, 3)
    cos, sin = roll.cos(), roll.sin()
    moved = torch.cat([(cos * x + sin * y) / scale_x, (cos * y - sin * x) / scale_y], 3) / 2 + 0.5
    return torch.where(scale_x < 0, moved.flip(1), moved)


def decode_bytes(maps: Tensor) -> Tensor:
    """Converts (N, H, W, C) uint8 to (N, C, H, W) in [0, 1]."""
    return maps.permute(0, 3, 1, 2).contiguous() / 255


def _draw_crop_scale(random: Sampler) -> Tensor:
    """Half the samples keep scale 1, since resampling blurs."""
    return random.draw_uniform(0.72, 1.28).clamp(max=1)


def _draw_backdrops(random: Sampler, batch: Batch) -> Tensor:
    scale = _draw_crop_scale(random)
    shift = (1 - scale) * random.draw_uniform(-1, 1, 2)
    backdrop = decode_bytes(batch["backdrop"].roll(1, 0))
    backdrop = warp_image(backdrop, scale * random.draw_sign(), scale, 0 * scale, shift).square()
    means = backdrop.mean((2, 3), keepdim=True) + 1e-4
    level = means.mean(1, keepdim=True)
    cast = (means / level) ** random.draw_uniform(0, 0.6) * random.draw_normal(0.08, 3).exp()
    return backdrop * (batch["backdrop_level"].view(-1, 1, 1, 1) * random.draw_normal(0.4).exp() / (level * cast))


def _draw_shadow(random: Sampler, matte: Tensor) -> Tensor:
    """Returns the gain of an arm's shadow. Half are sharp and far from the arm, and so resemble another arm."""
    is_sharp = random.draw_bernoulli(0.5)
    scale_x, scale_y = random.draw_uniform(0.8, 1.8), random.draw_uniform(0.8, 1.4)
    shift = torch.cat([random.draw_normal(0.15) * (1 + 2 * is_sharp), 1 - scale_y - random.draw_uniform(0, 0.3)], 1)
    shadow = warp_image(matte, scale_x, scale_y, random.draw_normal(0.25), shift)
    blurred = functional.avg_pool2d(functional.avg_pool2d(shadow, 4), 3, 1, 1)
    shadow = torch.lerp(functional.interpolate(blurred, matte.shape[2:], mode="bilinear"), shadow, is_sharp)
    # The light that fills a shadow is often warmer than the lamp, which brings the shadow's colour nearer to skin's.
    warmth = 0.08 + random.draw_normal(0.12)
    fill = random.draw_log_uniform(0.12, 0.75) * torch.cat([warmth, 0 * warmth, -warmth], 1).exp()
    return 1 + shadow * random.draw_bernoulli(0.7) * (fill - 1)


def _add_opposite_arms(random: Sampler, backdrop: Tensor, color: Tensor, matte: Tensor) -> Tensor:
    """Adds another sample's arms upside down, as those of a person across the table."""
    layer = torch.cat([color, matte], 1).roll(2, 0)
    scale = random.draw_uniform(1.1, 1.8)
    shift = torch.cat([random.draw_normal(0.2), 1 - scale - random.draw_uniform(0, 0.2)], 1)
    color, matte = warp_image(layer, scale, -scale, 0 * scale, shift).split([3, 1], 1)
    # Arms that reach the top of their own image would be extended to the bottom of this one.
    is_usable = layer[:, 3:, :1].amax((2, 3), keepdim=True) < 0.1
    return torch.lerp(backdrop, color, matte * (random.draw_bernoulli(0.05) * is_usable))


def _blur_motion(random: Sampler, maps: Tensor) -> Tensor:
    """Blurs the first fifth of the batch along a random direction."""
    count = len(maps) // 5
    step, one = random.draw_normal(0.008, 2)[:count], torch.ones_like(maps[:count, :1, :1, :1])
    taps = [warp_image(maps[:count], one, one, 0 * one, index * step) for index in (-2, -1, 0, 1, 2)]
    return torch.cat([torch.stack(taps).mean(0), maps[count:]])


def _draw_illumination(random: Sampler, image: Tensor) -> Tensor:
    """Returns gains for white-balance errors, coloured LEDs and uneven light."""
    warmth = random.draw_normal(0.14)
    log_gain = torch.cat([warmth, 0 * warmth, -1.3 * warmth], 1) + random.draw_normal(0.04, 3)
    log_gain = log_gain + random.draw_bernoulli(0.2) * random.draw_uniform(-1.7, 1.7, 3)
    unevenness = random.draw_bernoulli(0.4) * random.draw_uniform(0, 0.6) * random.draw_smooth_noise(4, image)
    return (log_gain + unevenness + random.draw_bernoulli(0.08) * 0.5 * random.draw_smooth_noise(2, image, 3)).exp()


def simulate_camera(random: Sampler, radiance: Tensor) -> Tensor:
    """Returns 8-bit sRGB levels in [0, 1] for linear `radiance` of any scale."""
    gray = radiance.mean(1, keepdim=True)
    # Some headset cameras are monochrome.
    is_color = random.draw_bernoulli(0.96)
    radiance = torch.lerp(gray, radiance, random.draw_uniform(0.7, 1.4)).clamp(min=0) * _draw_illumination(random, gray)
    radiance = torch.lerp(radiance.mean(1, keepdim=True), radiance, is_color)
    level = random.draw_log_uniform(0.06, 0.45) * random.draw_log_uniform(0.03, 1) ** random.draw_bernoulli(0.15)
    level = level * (1 + random.draw_bernoulli(0.06))
    exposed = radiance * (level / (radiance.mean((2, 3), keepdim=True).amax(1, keepdim=True) + 1e-6))
    exposed = exposed / (1 + random.draw_uniform(-0.6, 0.8).clamp(min=0) * exposed)
    image = exposed.clamp(1e-7, 1) ** (random.draw_log_uniform(0.85, 1.4) / 2.2)
    image = image + torch.randn_like(image) * random.draw_log_uniform(0.001, 0.02)
    # Compression blurs chroma more than luma; a negative weight is a camera's sharpening.
    blurred = functional.avg_pool2d(image, 3, 1, 1, count_include_pad=False)
    detail = image - blurred
    luma_detail = detail.mean(1, keepdim=True)
    image = blurred + luma_detail * random.draw_uniform(0.4, 2.0) + (detail - luma_detail) * random.draw_uniform(0, 1)
    return (255 * image.clamp(0, 1)).round() / 255


def _draw_field_of_view(random: Sampler, image: Tensor) -> Tensor:
    """Returns 0 outside a fisheye's circle or on a letterbox's bars, and 1 elsewhere."""
    x, y = _make_coordinates(image)
    radius = 1 / (random.draw_bernoulli(0.05) + 1e-3) * random.draw_uniform(1, 1.35)
    extent = 1 - random.draw_bernoulli(0.03, 2) * random.draw_uniform(0.05, 0.27, 2)
    in_bars = (x.abs() > extent[:, :1]) | (y.abs() > extent[:, 1:])
    return (random.draw_log_uniform(4, 100) * (radius - (x * x + y * y).sqrt())).clamp(0, 1) * ~in_bars


def composite_batch(batch: Batch) -> Batch:
    """Returns `image`, `matte`, `is_right` and `joints` for samples from `generate_samples`."""
    random = Sampler(batch["color"])
    scale = _draw_crop_scale(random)
    side, shift = random.draw_sign(), (1 - scale) * random.draw_uniform(-1, 1, 2)
    warp = (side * scale, scale, random.draw_normal(0.08) * (scale < 1), shift)
    layer = warp_image(decode_bytes(torch.cat([batch["color"], batch["labels"]], 3)), *warp)
    color, alpha, matte, is_right = layer.split([3, 1, 1, 1], 1)
    color, is_right = color.square(), 0.5 + side * (is_right - 0.5)

    backdrop = _add_opposite_arms(random, _draw_backdrops(random, batch), color, matte)
    has_layer, shadow = random.draw_bernoulli(0.82), _draw_shadow(random, matte)
    alpha, matte = alpha * has_layer, matte * has_layer
    radiance = torch.lerp(backdrop * shadow, color * (shadow + matte * (1 - shadow)), alpha)
    radiance, matte = _blur_motion(random, torch.cat([radiance, matte], 1)).split([3, 1], 1)
    field_of_view = _draw_field_of_view(random, radiance)
    return {
        "image": simulate_camera(random, radiance) * field_of_view,
        "matte": matte * (field_of_view > 0.15),
        "is_right": is_right,
        "joints": _warp_joints(batch["joints"], *warp) + 9 * (1 - has_layer),
    }
