"""Foreground layers for the matte, and the 2D operations that its generators share."""

from dataclasses import dataclass

import cv2
import numpy as np

from models.training.assets import Assets
from models.training.synth.materials import sample_materials
from models.training.synth.mesh import Part
from models.training.synth.sampling import Rng, choose_item, make_rotation, sample_log_uniform, sample_smooth_noise
from roomlight.color import decode_srgb
from roomlight.host.sizes import MATTE_HEIGHT, MATTE_WIDTH

SIZE = (MATTE_WIDTH, MATTE_HEIGHT)
OUT_OF_VIEW = -1.0
"""The image coordinate of a joint that is not in view."""


@dataclass(frozen=True, eq=False)
class Layer:
    """Maps are float32 at the network's resolution."""

    color: np.ndarray
    """Linear RGB, not premultiplied."""
    alpha: np.ndarray
    matte: np.ndarray
    is_right: np.ndarray
    """1 on the right arm and 0 on the left; undefined outside the matte."""
    joints: np.ndarray
    """(2, 26, 2) image coordinates in [0, 1], left hand first."""
    backdrop_level: float
    """The mean radiance of a plausible backdrop."""


def blend_images(front: np.ndarray, alpha: np.ndarray, back: np.ndarray) -> np.ndarray:
    alpha = alpha.astype(np.float32)
    return cv2.blendLinear(front.astype(np.float32), back.astype(np.float32), alpha, 1 - alpha)


def crop_randomly(rng: Rng, image: np.ndarray, min_scale: float, max_scale: float, roll_std: float) -> np.ndarray:
    """Returns a rotated, possibly mirrored crop of sRGB `image` as linear RGB at the network's resolution."""
    size = np.array(image.shape[1::-1])
    scale = (size / SIZE).min() * rng.uniform(min_scale, max_scale)
    linear = (
        make_rotation(z=rng.normal(0, roll_std))[:2, :2]
        * scale
        * [choose_item(rng, [1, -1]), sample_log_uniform(rng, 0.8, 1.2)]
    )
    center = size / 2 + (size - scale * np.array(SIZE)) * rng.uniform(-0.5, 0.5, 2)
    matrix = np.c_[linear, center - linear @ SIZE / 2]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return decode_srgb(cv2.warpAffine(image, matrix, SIZE, None, flags, cv2.BORDER_REFLECT))


def sample_cloth(rng: Rng, assets: Assets) -> np.ndarray:
    """Returns an image filled with cloth albedo: a photograph of a garment, or generated stripes and mottling."""
    if assets.clothes and rng.random() < 0.7:
        photo = choose_item(rng, assets.clothes)
        height, width = photo.shape[:2]
        cloth = crop_randomly(rng, photo[height // 4 : -height // 4, width // 3 : -width // 3], 1, 3.5, 2)
        cloth = cloth[..., rng.permutation(3)] if rng.random() < 0.4 else cloth
        return cloth * np.float32(sample_log_uniform(rng, 0.015, 0.6) / (cloth.mean() + 0.01))
    noise = sample_smooth_noise(rng, int(rng.integers(10, 90)), *SIZE)
    phase = np.add.outer(np.arange(MATTE_HEIGHT) * rng.normal(0, 0.4), np.arange(MATTE_WIDTH) * rng.normal(0, 0.3))
    mix = 0.5 + (3 * np.sin(phase + 2 * sample_smooth_noise(rng, 4, *SIZE)) if rng.random() < 0.4 else 0.3 * noise)
    first, second = sample_materials(rng).tones[Part.SLEEVE]
    return (
        (first + mix.clip(0, 1)[..., None] * (second - first)) * np.exp(rng.uniform(0, 0.6) * noise)[..., None]
    ).astype(np.float32)
