"""Colour: sRGB, luminance and temperature."""

from typing import Any

import cv2
import numpy as np

LUMA = np.array([0.2126, 0.7152, 0.0722], np.float32)

_CODES = np.arange(256) / 255
_LINEAR = np.where(_CODES <= 0.04045, _CODES / 12.92, ((_CODES + 0.055) / 1.055) ** 2.4).astype(np.float32)
_TO_XYZ = [[0.4124, 0.3576, 0.1805], LUMA.tolist(), [0.0193, 0.1192, 0.9505]]


def decode_srgb(srgb: np.ndarray) -> np.ndarray:
    """uint8 to float32."""
    return cv2.LUT(srgb, _LINEAR)


def encode_srgb(linear: np.ndarray) -> np.ndarray:
    """Float to uint8, clipped."""
    linear = linear.clip(0, 1)
    encoded = np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return (encoded * 255 + 0.5).astype(np.uint8)


def apply_tone_mapping(radiance: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Exposed for its own weighted mean, with highlights rolled off so that lamps keep their shape."""
    exposed = radiance * (0.4 / max(float(np.average(radiance @ LUMA, weights=weights)), 1e-9))
    return encode_srgb(exposed / (1 + exposed))


def compute_auto_exposure(radiance: np.ndarray) -> float:
    """The gain that brings the mean luminance to middle grey, with the brightest tenth metered as a highlight."""
    luminance = radiance @ LUMA
    metered = np.minimum(luminance, np.quantile(luminance, 0.9)).mean()
    return 0.2 / float(metered or luminance.mean() or 1)


def compute_kelvin(rgb: Any) -> Any:
    """Correlated colour temperature by McCamy's formula, clamped to 1,500 to 15,000 K.

    `rgb` is (..., 3), as a NumPy array or as a PyTorch tensor, so the `publish` graph uses it too.
    """
    x, y, z = (r * rgb[..., 0] + g * rgb[..., 1] + b * rgb[..., 2] for r, g, b in _TO_XYZ)
    total = (x + y + z).clip(1e-20, None)
    n = ((x / total - 0.3320) / (0.1858 - y / total).clip(None, -1e-3)).clip(-1.2, 1.2)
    return (((449 * n + 3525) * n + 6823.3) * n + 5520.33).clip(1500, 15000)
