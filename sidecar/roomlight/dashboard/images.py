"""Rendering of the dashboard's images, as uint8 sRGB."""

import cv2
import numpy as np

from roomlight.color import apply_tone_mapping
from roomlight.frame import Frame

_WIDTH = 480
_HAND_TINT = np.array([0, 255, 190], np.float32)
_BACKGROUND = np.array([38, 40, 52], np.float32)
_MIN_OPACITY = 0.15

PLACEHOLDER = np.full((40, _WIDTH, 3), _BACKGROUND, np.uint8)


def render_camera(frame: Frame, mattes: tuple[np.ndarray, ...]) -> np.ndarray:
    """Returns the views side by side, with the hands tinted and outlined."""
    height, width = frame.rgb.shape[:2]
    scale = _WIDTH / max(width * len(mattes), height)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    eyes = []
    for view, matte in zip(frame.views, mattes, strict=False):
        rgb, alpha = (cv2.resize(image, size) for image in (view.rgb, matte))
        outline = cv2.morphologyEx(alpha, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        tint = np.maximum(outline, alpha // 5)[..., None] * np.float32(1 / 255)
        eyes.append((rgb + tint * (_HAND_TINT - rgb)).astype(np.uint8))
    return np.hstack(eyes)


def render_panorama(radiance: np.ndarray) -> np.ndarray:
    """Texels with zero radiance have no data: they get the background colour and do not affect the exposure."""
    has_data = radiance.max(-1) > 0
    image = np.where(has_data[..., None], apply_tone_mapping(radiance, has_data + 1e-9), _BACKGROUND)
    return cv2.resize(image.astype(np.uint8), (_WIDTH, _WIDTH // 2))


def fade_colors(colors: np.ndarray, confidence: float) -> np.ndarray:
    """Blends (..., 3) colours towards the background. At zero confidence they remain just visible."""
    opacity = np.float32(np.interp(confidence, (0, 1), (_MIN_OPACITY, 1)))
    return (_BACKGROUND + opacity * (colors - _BACKGROUND)).astype(np.uint8)
