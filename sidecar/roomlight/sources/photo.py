"""Reads a colour image and its metadata with Pillow."""

import io
import math
import re
from dataclasses import dataclass
from functools import lru_cache
from numbers import Real
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps

from roomlight.camera import MAX_FOV_DEG, MIN_FOV_DEG, Intrinsics
from roomlight.frame import MAX_PIXELS
from roomlight.images import COMMON_FORMATS, open_image, read_image_bytes

HEIF_SUFFIXES = frozenset({".heic", ".heif", ".hif", ".avif"})
PHOTO_SUFFIXES = HEIF_SUFFIXES | {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".bmp", ".tif", ".tiff"}
MAX_PHOTO_PIXELS = 4 * MAX_PIXELS
"""A photo above `MAX_PIXELS` is read at half its width and height."""

_FULL_FRAME_DIAGONAL_MM = math.hypot(36, 24)
_MM_PER_RESOLUTION_UNIT = {2: 25.4, 3: 10.0, 4: 1.0}


@dataclass(frozen=True, eq=False)
class Photo:
    rgb: np.ndarray
    intrinsics: Intrinsics | None
    """From the EXIF focal length."""
    has_exif_rotation: bool
    panorama_tags: dict[str, str]
    """The XMP properties of the GPano namespace."""


def read_photo(path: Path, apply_orientation: bool = True) -> Photo:
    data = read_image_bytes(path)
    formats = _register_heif_formats() if data[4:8] == b"ftyp" else COMMON_FORMATS
    with open_image(data, str(path), formats, MAX_PHOTO_PIXELS) as header:
        header.verify()
    with open_image(data, str(path), formats, MAX_PHOTO_PIXELS) as image:
        if image.width * image.height > MAX_PIXELS:
            image.draft(None, (image.width // 2, image.height // 2))  # JPEG decodes directly at this size.
        image.load()
        exif = image.getexif()
        focal_length = _compute_relative_focal_length(exif.get_ifd(ExifTags.IFD.Exif))
        has_exif_rotation = exif.get(ExifTags.Base.Orientation) in range(2, 9)
        panorama_tags = dict(re.findall(r"GPano:(\w+)(?:=[\"']|>)([\w.]+)", str(image.info.get("xmp", ""))))
        if apply_orientation:
            ImageOps.exif_transpose(image, in_place=True)
        rgb = _convert_to_rgb(image)
    height, width = rgb.shape[:2]
    intrinsics = None
    if focal_length:
        focal_length_px = focal_length * math.hypot(width, height)
        if MIN_FOV_DEG <= (fov_deg := math.degrees(2 * math.atan(width / 2 / focal_length_px))) <= MAX_FOV_DEG:
            intrinsics = Intrinsics.from_fov(width, height, fov_deg)
    return Photo(rgb, intrinsics, has_exif_rotation, panorama_tags)


def _register_heif_formats() -> tuple[str, ...]:
    import pillow_heif  # Deferred, since it loads 27 MB of codecs.

    pillow_heif.register_heif_opener()
    return "HEIF", "AVIF"


def _convert_to_rgb(image: Image.Image) -> np.ndarray:
    if image.mode.startswith("I"):  # Pillow's conversion clips 16-bit grey at 255.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    profile = image.info.get("icc_profile")
    if image.mode != "RGB":
        image = image.convert("RGBA" if image.has_transparency_data else "RGB").convert("RGB")
    image = image.reduce(2) if image.width * image.height > MAX_PIXELS else image
    if profile and (transform := _create_srgb_transform(profile)):
        image = transform.apply(image)
    return np.array(image)


@lru_cache(maxsize=4)
def _create_srgb_transform(icc_profile: bytes) -> ImageCms.ImageCmsTransform | None:
    """Phones save Display P3. Returns None for a profile that is sRGB already, damaged, or not of RGB data."""
    try:
        profile = ImageCms.getOpenProfile(io.BytesIO(icc_profile))
        if "sRGB" in ImageCms.getProfileDescription(profile):
            return None
        return ImageCms.buildTransform(profile, ImageCms.createProfile("sRGB"), "RGB", "RGB")
    except ImageCms.PyCMSError:
        return None


def _compute_relative_focal_length(tags: dict[int, object]) -> float | None:
    """The focal length divided by the image's diagonal, which neither rotation nor downscaling changes."""

    def get_number(tag: int) -> float:
        value = tags.get(tag)
        return float(value) if isinstance(value, Real) and 0 < float(value) < math.inf else 0.0

    tag = ExifTags.Base
    if equivalent_mm := get_number(tag.FocalLengthIn35mmFilm):
        return equivalent_mm / _FULL_FRAME_DIAGONAL_MM
    mm_per_unit = _MM_PER_RESOLUTION_UNIT.get(int(get_number(tag.FocalPlaneResolutionUnit)) or 2)
    diagonal_px = math.hypot(get_number(tag.ExifImageWidth), get_number(tag.ExifImageHeight))
    if not mm_per_unit or not diagonal_px:
        return None
    return get_number(tag.FocalLength) * get_number(tag.FocalPlaneXResolution) / mm_per_unit / diagonal_px
