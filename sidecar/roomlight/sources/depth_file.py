"""Reads a capture's depth maps."""

from pathlib import Path

import cv2
import numpy as np

from roomlight.errors import RoomlightError
from roomlight.images import check_pixel_count, read_image

_MAX_MEDIAN_DEPTH_M = 50
"""Floats with a higher median are millimetres: no room is 50 m deep, and no sensor measures below 50 mm."""


def read_depth_m(path: Path, metres_per_unit: float | None) -> np.ndarray:
    """Without `metres_per_unit`, integers are millimetres, and the unit of floats follows from their magnitude."""
    depth = _load_npy(path) if path.suffix.lower() == ".npy" else read_image(path, cv2.IMREAD_UNCHANGED)
    if depth.ndim != 2 or not depth.size or depth.dtype.kind not in "uif" or depth.dtype.itemsize < 2:
        raise RoomlightError(
            f"{path.name} must be one channel of 16-bit or wider numbers, not {depth.dtype} of shape {depth.shape}."
        )
    check_pixel_count(depth.shape[1], depth.shape[0], str(path))
    if metres_per_unit is None and depth.dtype.kind == "f":
        valid_depths = depth[(depth > 0) & (depth < np.inf)]
        metres_per_unit = 1 if valid_depths.size and np.median(valid_depths) < _MAX_MEDIAN_DEPTH_M else None
    return np.array(depth, np.float32) * np.float32(metres_per_unit or 0.001)


def _load_npy(path: Path) -> np.ndarray:
    try:
        array = np.lib.format.open_memmap(path, "r")  # Reads only the header, and refuses pickles.
    except (ValueError, EOFError):
        raise RoomlightError(f"{path} is damaged, or is not a NumPy array of numbers.") from None
    return array.squeeze() if array.ndim > 2 else array
