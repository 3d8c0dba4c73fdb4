"""Recognises an equirectangular image, and renders it as posed pinhole views that cover the sphere."""

from dataclasses import replace

import cv2
import numpy as np

from roomlight import sphere
from roomlight.camera import Intrinsics, compute_pixel_rays
from roomlight.frame import Frame
from roomlight.sources.photo import Photo

_VIEW_INTRINSICS = Intrinsics.from_fov(640, 480)
_PANORAMA_SIZE = (2560, 1280)
"""About the angular resolution of a view."""
_VIEW_ANGLES_DEG = [
    (-360 * (index + 1) / count, pitch) for pitch, count in ((-60, 6), (60, 6), (0, 8)) for index in range(count)
]
"""Yaw and pitch. The last view is level and faces the middle column, which is -Z."""
VIEW_COUNT = len(_VIEW_ANGLES_DEG)

_SECTOR_COUNT = 8


def is_equirectangular(rgb: np.ndarray) -> bool:
    """Tests the content, since editors strip metadata: 2:1, continuous across the seam, and stretched at the poles."""
    height, width = rgb.shape[:2]
    if abs(width - 2 * height) > 2 or height < 64:
        return False
    grey = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (256, 128), interpolation=cv2.INTER_AREA).astype(
        np.float32
    )
    # Column 0 is the difference across the seam.
    gradients = np.abs(grey - np.roll(grey, 1, axis=1))
    column_gradients = gradients.mean(0)
    is_continuous = column_gradients[0] < 2 * column_gradients[[-2, -1, 1, 2]].mean() + 1
    # A black border or a plain backdrop is also continuous and uniform at the poles, but lacks detail elsewhere.
    equator_gradients = gradients[32:96].reshape(64, _SECTOR_COUNT, -1).mean((0, 2))
    pole_gradient = np.median(gradients[[0, -1]], axis=1).max()
    has_detail = grey[:, 0].std() > 3 and np.sort(equator_gradients)[1] > 0.3
    return bool(is_continuous and has_detail and equator_gradients.mean() > 3 * pole_gradient)


def extract_panorama(photo: Photo) -> np.ndarray | None:
    """Returns the whole sphere, or None for a perspective photo. A cropped panorama's edge rows extend to the poles."""
    tags = photo.panorama_tags
    if tags.get("ProjectionType", "").lower() != "equirectangular":
        return resize_panorama(photo.rgb) if is_equirectangular(photo.rgb) else None
    height, width = photo.rgb.shape[:2]
    crop_width, full_width, full_height, top = (
        int(value) if (value := tags.get(f"{name}Pixels", "")).isdecimal() else 0
        for name in ("CroppedAreaImageWidth", "FullPanoWidth", "FullPanoHeight", "CroppedAreaTop")
    )
    if crop_width < 0.99 * full_width:
        return None
    panorama_width, panorama_height = _PANORAMA_SIZE
    row_count = min(max(round(panorama_width * height / width), 1), panorama_height)
    padding = panorama_height - row_count
    top_padding = min(round(panorama_height * top / full_height), padding) if full_height else padding // 2
    rows = cv2.resize(photo.rgb, (panorama_width, row_count), interpolation=cv2.INTER_AREA)
    return cv2.copyMakeBorder(rows, top_padding, padding - top_padding, 0, 0, cv2.BORDER_REPLICATE)


def resize_panorama(rgb: np.ndarray) -> np.ndarray:
    """Limits the resolution, so that the views do not alias."""
    return cv2.resize(rgb, _PANORAMA_SIZE, interpolation=cv2.INTER_AREA) if len(rgb) > _PANORAMA_SIZE[1] else rgb


def project_panorama(
    panorama: np.ndarray, intrinsics: Intrinsics, yaw_deg: float, pitch_deg: float
) -> tuple[np.ndarray, np.ndarray]:
    """The image and the pose of a camera that is turned left by `yaw_deg` and up by `pitch_deg`."""
    pose = np.eye(4)
    pose[:3, :3] = cv2.Rodrigues(np.radians([0, yaw_deg, 0]))[0] @ cv2.Rodrigues(np.radians([pitch_deg, 0, 0]))[0]
    return sphere.sample_panorama(panorama, compute_pixel_rays(intrinsics) @ pose[:3, :3].T.astype(np.float32)), pose


def render_view(frame: Frame, panorama: np.ndarray, view_index: int) -> Frame:
    """Returns `frame` with one view of `panorama` as its image. A panorama does not show the wearer's hands."""
    rgb, pose = project_panorama(panorama, _VIEW_INTRINSICS, *_VIEW_ANGLES_DEG[view_index])
    no_hands = np.zeros(rgb.shape[:2], np.uint8)
    return replace(
        frame, rgb=rgb, intrinsics=_VIEW_INTRINSICS, camera_to_world=pose, hand_mask=no_hands, is_panorama_view=True
    )
