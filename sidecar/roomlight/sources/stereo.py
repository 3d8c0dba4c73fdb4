"""Recognises two eyes packed in one image, by block matching. Headsets record them without metadata."""

import itertools
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from roomlight.camera import Intrinsics
from roomlight.frame import Frame, View
from roomlight.images import downscale_image

# Sizes are in pixels of an eye's image, downscaled to `_EYE_SIZE` squared.
_EYE_SIZE, _BLOCK_SIZE = 128, 16
_MAX_DISPARITY, _MAX_VERTICAL_OFFSET = 24, 2
_MIN_BLOCK_CONTRAST = 0.6
_MIN_CORRELATION = 0.7
_MIN_CORRELATION_MARGIN = 0.1
"""Over the best match elsewhere in the row, so that tiles and blinds do not count."""
_MIN_BLOCK_COUNT = 6
_MIN_MATCH_FRACTION = 0.5
_LAYOUT_NAMES = {1: "side by side", 0: "one above the other"}


class StereoSplitter:
    """Decides once for each image size, at the first image that has enough texture."""

    def __init__(self, report_layout: Callable[[str], None]) -> None:
        self._report_layout = report_layout
        self._split_axes: dict[tuple[int, ...], int | None] = {}

    def split_frame(self, frame: Frame) -> Frame:
        if frame.rgb.shape not in self._split_axes and min(frame.rgb.shape[:2]) >= _EYE_SIZE:
            self._detect_layout(frame.rgb)
        if (axis := self._split_axes.get(frame.rgb.shape)) is None:
            return frame
        left, right = split_image(frame.rgb, axis)
        height, width = frame.rgb.shape[:2]
        # Eyes of 32:9 were squeezed to half height. Eyes of 8:9 are ambiguous, since headsets have that shape.
        intrinsics = Intrinsics.from_fov(width, height) if axis == 0 and 9 * width == 16 * height else None
        return replace(frame, rgb=left, intrinsics=intrinsics, right_eye=View(right, intrinsics), stereo_axis=axis)

    def _detect_layout(self, rgb: np.ndarray) -> None:
        grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
        fractions = {axis: _compute_match_fraction(*split_image(grey, axis)) for axis in _LAYOUT_NAMES}
        for axis, fraction in fractions.items():
            if fraction and fraction >= _MIN_MATCH_FRACTION:
                self._split_axes[rgb.shape] = axis
                self._report_layout(f"The images hold two eyes, {_LAYOUT_NAMES[axis]}. The first is taken as the left.")
                return
        if None not in fractions.values():
            self._split_axes[rgb.shape] = None


def split_image(image: np.ndarray, axis: int) -> tuple[np.ndarray, np.ndarray]:
    """Contiguous copies of the two halves along `axis`. An odd last row or column is dropped."""
    size = image.shape[axis] // 2
    first, second, _ = np.split(image, [size, 2 * size], axis)
    return first.copy(), second.copy()


def _compute_match_fraction(left: np.ndarray, right: np.ndarray) -> float | None:
    """The fraction of textured blocks in `left` with a unique match in `right`; None if too few are textured."""
    both = np.hstack([downscale_image(eye, _EYE_SIZE, _EYE_SIZE) for eye in (left, right)]).astype(np.float32)
    # The mixed derivative ignores horizontal and vertical edges, which continue from one half of a room to the other.
    gradients = cv2.Sobel(cv2.GaussianBlur(both, (0, 0), 1.2), cv2.CV_32F, 1, 1)
    matches = []
    for top, column in itertools.product(range(_BLOCK_SIZE // 2, _EYE_SIZE - _BLOCK_SIZE, _BLOCK_SIZE), repeat=2):
        block = gradients[top : top + _BLOCK_SIZE, column : column + _BLOCK_SIZE]
        if block.std() < _MIN_BLOCK_CONTRAST:
            continue
        rows = gradients[top - _MAX_VERTICAL_OFFSET : top + _BLOCK_SIZE + _MAX_VERTICAL_OFFSET]
        correlations = cv2.matchTemplate(rows, block, cv2.TM_CCOEFF_NORMED).max(0)
        offsets = np.arange(len(correlations)) - column
        is_stereo_offset = np.abs(offsets - _EYE_SIZE) <= _MAX_DISPARITY
        best_elsewhere = correlations[~is_stereo_offset & (np.abs(offsets) > _MAX_DISPARITY)].max()
        required_correlation = max(_MIN_CORRELATION, best_elsewhere + _MIN_CORRELATION_MARGIN)
        matches.append(correlations[is_stereo_offset].max() > required_correlation)
    return float(np.mean(matches)) if len(matches) >= _MIN_BLOCK_COUNT else None
