"""Applies the `matte` graph's logits and coefficients to a full-resolution image, as the engines' hand shaders do."""

import cv2
import numpy as np

_MAX_REFINED_LOGIT = 3.0
"""Pixels with a logit of greater magnitude are decided by its sign, so that only the outline's band is refined."""
_ALPHA_PER_LOGIT = 100
_ZERO_CODE, _CODES_PER_LOGIT = 128, 12
"""Logits are upsampled as bytes, which is several times as fast as floats."""
_REMAP_COLUMN_COUNT = 1024
"""cv2.remap refuses maps with a side of 32,767 or more."""


def _sample_coefficients(coefficients: np.ndarray, pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Interpolates `coefficients` (h, w, 4) at `pixels` (N, 2), the x and y in an image of `size`."""
    positions = np.zeros((len(pixels) // _REMAP_COLUMN_COUNT + 1, _REMAP_COLUMN_COUNT, 2), np.float32)
    positions.reshape(-1, 2)[: len(pixels)] = pixels
    scale = np.divide(coefficients.shape[1::-1], size)
    positions = np.asarray(cv2.transform(positions, np.c_[np.diag(scale), scale / 2 - 0.5]))
    sampled = cv2.remap(coefficients, positions, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
    return sampled.reshape(-1, 4)[: len(pixels)]


def refine_outline(logits: np.ndarray, coefficients: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    """Returns the uint8 matte for `rgb`, from logit + a . sRGB + b with both maps interpolated bilinearly."""
    height, width = rgb.shape[:2]
    if not logits.max() > -_MAX_REFINED_LOGIT:
        return np.zeros((height, width), np.uint8)
    codes = cv2.resize(
        cv2.addWeighted(logits, _CODES_PER_LOGIT, logits, 0, _ZERO_CODE, dtype=cv2.CV_8U), (width, height)
    )
    matte = cv2.threshold(codes, _ZERO_CODE, 255, cv2.THRESH_BINARY)[1]
    half_band = int(_MAX_REFINED_LOGIT * _CODES_PER_LOGIT) - 1
    pixels = cv2.findNonZero(cv2.inRange(codes, _ZERO_CODE - half_band, _ZERO_CODE + half_band))  # type: ignore[call-overload]
    if pixels is None:
        return matte
    pixels = pixels.reshape(-1, 2)
    indices = (pixels[:, 1] * width + pixels[:, 0]).astype(np.intp)
    sampled, colors = _sample_coefficients(coefficients, pixels, (width, height)), rgb.reshape(-1, 3).take(indices, 0)
    offsets = sum(sampled[:, channel] * colors[:, channel] for channel in range(3)) / 255 + sampled[:, 3]
    refined = (codes.take(indices).astype(np.float32) - _ZERO_CODE) / _CODES_PER_LOGIT + offsets
    matte.put(indices, (128 + _ALPHA_PER_LOGIT * refined).clip(0, 255).astype(np.uint8))
    return matte
