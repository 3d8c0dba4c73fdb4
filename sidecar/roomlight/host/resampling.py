"""Resamples a frame, its hand mask and its depth to the graphs' pinhole camera."""

import math
from functools import lru_cache

import cv2
import numpy as np

from roomlight.camera import Intrinsics
from roomlight.frame import Frame
from roomlight.host.sizes import IMAGE_HEIGHT, IMAGE_WIDTH
from roomlight.images import downscale_image

_MAX_DEPTH_M = 1e3


def normalize_intrinsics(lens: Intrinsics) -> tuple[float, ...]:
    """Returns fx, fy, cx and cy as fractions of the image's size, which is how the graphs take them."""
    return lens.fx / lens.width, lens.fy / lens.height, lens.cx / lens.width, lens.cy / lens.height


def _remove_distortion(intrinsics: Intrinsics) -> Intrinsics:
    return Intrinsics(intrinsics.width, intrinsics.height, intrinsics.fx, intrinsics.fy, intrinsics.cx, intrinsics.cy)


@lru_cache(maxsize=8)
def _compute_undistortion_map(intrinsics: Intrinsics) -> np.ndarray:
    return intrinsics.project(_remove_distortion(intrinsics).rays(intrinsics.pixel_centres())) - 0.5


def _undistort_image(image: np.ndarray, intrinsics: Intrinsics, interpolation: int) -> np.ndarray:
    if intrinsics.is_pinhole:
        return image
    positions = _compute_undistortion_map(intrinsics.resized(image.shape[1], len(image)))
    return cv2.remap(image, positions, None, interpolation, None, cv2.BORDER_REPLICATE)  # type: ignore[call-overload]


def resample_image(frame: Frame, matte: np.ndarray, width: int, height: int) -> np.ndarray:
    """(height, width, 4) uint8: sRGB, then the matte."""
    pixels = cv2.cvtColor(downscale_image(frame.rgb, width, height), cv2.COLOR_RGB2RGBA)
    cv2.insertChannel(downscale_image(matte, width, height), pixels, 3)
    return _undistort_image(pixels, frame.lens, cv2.INTER_LINEAR)


def resample_depth(frame: Frame) -> np.ndarray:
    """(IMAGE_HEIGHT, IMAGE_WIDTH) metres along the image's axis, 0 where unknown."""
    depth, size = frame.depth, (IMAGE_WIDTH, IMAGE_HEIGHT)
    if depth is None:
        return np.zeros(size[::-1], np.float32)
    if depth.intrinsics is None and depth.camera_to_world is None:
        depth_m = _resize_depth(depth.metres)
        return _undistort_image(depth_m, frame.lens, cv2.INTER_NEAREST)
    pinhole, step = _remove_distortion(frame.lens), math.ceil(max(depth.metres.shape) / 640)
    points = frame.depth_points(frame, step)
    # A little coarser than the sensor, so that its points leave no gaps.
    sensor_fx = (depth.intrinsics or pinhole).resized(*depth.metres.shape[::-1]).fx / step
    scale = min(0.8 * sensor_fx / pinhole.fx, IMAGE_WIDTH / pinhole.width)
    target = pinhole.resized(max(1, round(scale * pinhole.width)), max(1, round(scale * pinhole.height)))
    # Points outside the image land on a border, which is then cut off.
    nearest = np.full((target.height + 2, target.width + 2), np.inf, np.float32)
    x, y = (
        np.fmin(np.fmax(coordinates + 1, 0), extent - 1).astype(np.int32)
        for coordinates, extent in zip(target.project(points).T, nearest.shape[::-1], strict=True)
    )
    np.minimum.at(nearest.ravel(), y * nearest.shape[1] + x, -points[:, 2].astype(np.float32, copy=False))
    return _resize_depth(nearest[1:-1, 1:-1])


def _resize_depth(depth_m: np.ndarray) -> np.ndarray:
    """Bilinear among the known pixels, since a staircase would bend the normals."""
    size = (IMAGE_WIDTH, IMAGE_HEIGHT)
    if depth_m.shape[1] > 2 * IMAGE_WIDTH:
        depth_m = cv2.resize(depth_m, size, interpolation=cv2.INTER_NEAREST_EXACT)
    is_known = ((depth_m > 0) & (depth_m < _MAX_DEPTH_M)).view(np.uint8)
    total = cv2.resize(cv2.copyTo(depth_m.astype(np.float32, copy=False), is_known), size)
    weight = cv2.resize(is_known.astype(np.float32), size)
    return cv2.copyTo(cv2.divide(total, weight), (weight > 0.5).view(np.uint8))
