"""Simulates a head-worn camera inside an HDR panorama."""

from typing import NamedTuple

import numpy as np

from roomlight.camera import Intrinsics
from roomlight.color import compute_auto_exposure, encode_srgb
from roomlight.frame import Frame
from roomlight.sources.equirectangular import project_panorama


class RenderedView(NamedTuple):
    frame: Frame
    gain: float
    """From the panorama's units to the image's."""


def render_panorama_view(
    panorama: np.ndarray, intrinsics: Intrinsics, yaw_deg: float, pitch_deg: float, gain: float | None = None
) -> RenderedView:
    """A posed, clipped 8-bit frame without hands. It is auto-exposed unless `gain` is given. Yaw is to the left."""
    radiance, pose = project_panorama(panorama, intrinsics, yaw_deg, pitch_deg)
    gain = compute_auto_exposure(radiance) if gain is None else gain
    no_hands = np.zeros(radiance.shape[:2], np.uint8)
    return RenderedView(Frame(encode_srgb(radiance * gain), intrinsics, pose, hand_mask=no_hands), gain)
