"""Reads a capture's hand masks, in the encodings that labelling tools write."""

from pathlib import Path

import cv2
import numpy as np
from PIL import ImageOps

from roomlight.frame import normalize_mask
from roomlight.images import decode_image, open_image, read_image_bytes


def read_mask(path: Path) -> np.ndarray:
    """(height, width) uint8, 255 on hands."""
    data = read_image_bytes(path)
    with open_image(data, str(path)) as image:
        if image.has_transparency_data:
            ImageOps.exif_transpose(image, in_place=True)
            if (alpha := np.array(image.convert("RGBA").getchannel("A"))).min() < 128:
                return _binarize_labels(alpha)
    # Pillow would reduce 16-bit colour to its high byte, which erases labels.
    pixels = decode_image(data, str(path), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
    channels = cv2.split(pixels)
    intensity = np.maximum.reduce(channels)
    if any(not np.array_equal(channel, intensity) for channel in channels):
        return normalize_mask(intensity > intensity.max() / 8)  # Any colour is a label; JPEG noise is not.
    return _binarize_labels(normalize_mask(intensity))


def _binarize_labels(mask: np.ndarray) -> np.ndarray:
    """A file with no value of 128 or more holds labels, not opacities."""
    return normalize_mask(mask > 0) if mask.max() < 128 else mask
