"""Simulates image sensors and depth sensors."""

from functools import cache

import cv2
import numpy as np

from models.training.synth.sampling import Rng, sample_log_uniform, sample_smooth_noise
from roomlight.color import encode_srgb

_LEVELS = np.linspace(0, 2, 4096, dtype=np.float32) ** 2


@cache
def _get_noise_table() -> np.ndarray:
    return np.random.default_rng(0).standard_normal(1 << 22, np.float32)


def sample_noise(rng: Rng, shape: tuple[int, ...]) -> np.ndarray:
    """Normal noise, sliced from a precomputed table because generating it costs more than shading."""
    count = int(np.prod(shape))
    start = rng.integers(len(_get_noise_table()) - count)
    return _get_noise_table()[start : start + count].reshape(shape)


@cache
def _get_tone_curves() -> np.ndarray:
    """Plain sRGB, then curves with more or less contrast and a shoulder."""
    rng, curves = np.random.default_rng(0), [encode_srgb(_LEVELS)]
    for _ in range(63):
        toned, shoulder = 0.18 * (_LEVELS / 0.18) ** rng.uniform(0.85, 1.25), rng.uniform(0, 0.8)
        curves.append(encode_srgb(toned * (1 + 0.3 * shoulder) / (1 + shoulder * toned)))
    return np.array(curves)


def apply_motion_blur(rng: Rng, image: np.ndarray, max_length: float) -> np.ndarray:
    size = 2 * int(max_length / 2) + 3
    streak, angle, half = np.zeros((size, size), np.float32), rng.uniform(0, np.pi), rng.uniform(0.3, max_length / 2)
    ends = [(round(size // 2 + s * np.cos(angle)), round(size // 2 + s * np.sin(angle))) for s in (-half, half)]
    cv2.line(streak, ends[0], ends[1], (1,))
    return cv2.filter2D(image, -1, streak / streak.sum())


def simulate_sensor(rng: Rng, exposed: np.ndarray, noise: float = 0.012) -> np.ndarray:
    """Exposed linear light to 8-bit sRGB, with shot noise up to `noise` and often a non-standard tone curve."""
    root = np.sqrt(exposed.clip(0, 4)) + sample_log_uniform(rng, noise / 12, noise) * sample_noise(rng, exposed.shape)
    curve = _get_tone_curves()[0 if rng.random() < 0.55 else rng.integers(64)]
    return curve.take((root * 2047.5).astype(np.int32), mode="clip")


def simulate_jpeg(rng: Rng, srgb: np.ndarray, min_quality: int = 45) -> np.ndarray:
    encoded = cv2.imencode(".jpg", srgb, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(min_quality, 98))])[1]
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))


def simulate_depth_sensor(rng: Rng, depth_m: np.ndarray, slope: float) -> np.ndarray:
    """Adds low resolution, noise, low-frequency error, edge blur and holes. `slope` is the crop's."""
    height, width = depth_m.shape
    coarseness = 1.0 if rng.random() < 0.7 else rng.uniform(1, 3)
    small = cv2.resize(depth_m, None, None, 1 / coarseness, 1 / coarseness, cv2.INTER_NEAREST_EXACT)
    noisy = small * (1 + slope * sample_log_uniform(rng, 3e-4, 0.015) * sample_noise(rng, small.shape))
    sensed = cv2.resize(noisy, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    sensed *= 1 + slope * sample_log_uniform(rng, 3e-4, 0.01) * sample_smooth_noise(rng, 12, width, height)
    if rng.random() < 0.7:
        known, blur = (sensed > 0).astype(np.float32), rng.uniform(0.35, 0.7)
        sensed = known * cv2.GaussianBlur(sensed, (3, 3), blur) / (cv2.GaussianBlur(known, (3, 3), blur) + 1e-9)
    if rng.random() < 0.3:
        sensed *= sample_smooth_noise(rng, int(rng.integers(6, 40)), width, height) < rng.uniform(1, 2.2)
    return sensed
