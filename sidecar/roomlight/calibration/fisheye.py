"""Rectifies a fisheye image. Its black rim would be measured as a dark room, and separate arms from the border."""

from functools import lru_cache

import cv2
import numpy as np

from roomlight.camera import Intrinsics
from roomlight.frame import View

MAX_RECTIFIED_FOV_DEG = 110
"""About a headset's field of view."""


def rectify_view(view: View) -> View:
    pinhole, integer_map, fraction_map = _build_rectification_maps(view.lens)
    return View(cv2.remap(view.rgb, integer_map, fraction_map, cv2.INTER_LINEAR), pinhole, view.camera_to_world)


@lru_cache(maxsize=4)
def _build_rectification_maps(fisheye: Intrinsics) -> tuple[Intrinsics, np.ndarray, np.ndarray]:
    """The widest pinhole camera inside both the image and the image circle, and the maps for cv2.remap."""
    margins = np.array([min(fisheye.cx, fisheye.width - fisheye.cx), min(fisheye.cy, fisheye.height - fisheye.cy)])
    for fov_deg in range(MAX_RECTIFIED_FOV_DEG, 10, -2):
        pinhole = Intrinsics.from_fov(fisheye.width, fisheye.height, fov_deg)
        corner_and_sides = np.array([[0, 0], [0, pinhole.cy], [pinhole.cx, 0]])
        offsets = np.abs(fisheye.project(pinhole.rays(corner_and_sides)) - (fisheye.cx, fisheye.cy))
        if (offsets <= margins).all() and np.linalg.norm(offsets[0]) <= margins.max():
            break
    source_pixels = fisheye.project(pinhole.rays(pinhole.pixel_centres())) - 0.5
    integer_map, fraction_map = cv2.convertMaps(source_pixels[..., 0], source_pixels[..., 1], cv2.CV_16SC2)
    return pinhole, integer_map, fraction_map
