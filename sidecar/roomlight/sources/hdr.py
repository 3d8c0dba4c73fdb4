"""Reads an equirectangular Radiance or OpenEXR panorama."""

from pathlib import Path

import cv2
import numpy as np

from roomlight import sphere
from roomlight.color import compute_auto_exposure
from roomlight.errors import RoomlightError
from roomlight.images import read_image_bytes

_MAX_WIDTH = 8192
_MAX_RESULT_HEIGHT = 1024
_MAX_HALF_FLOAT = 65504


def is_hdr_file(path: Path) -> bool:
    return path.suffix.lower() in (".hdr", ".exr") and path.is_file()


def read_hdr_panorama(path: Path) -> np.ndarray:
    """(height, 2 * height, 3) float32 radiance, auto-exposed as a whole, since the file's units are arbitrary."""
    channels = _decode_channels(path)
    height, width = channels[0].shape
    if abs(width - 2 * height) > 2:
        raise RoomlightError(f"{path} is {width}x{height}. An equirectangular panorama is twice as wide as it is high.")
    panorama = np.stack([_resize_channel(channel) for channel in channels], -1)
    if not panorama.any():
        raise RoomlightError(f"{path} is black.")
    return panorama * np.float32(compute_auto_exposure(sphere.resize_panorama(panorama, sphere.PANORAMA_HEIGHT)))


def _decode_channels(path: Path) -> list[np.ndarray]:
    """Red, green and blue. FFmpeg's planes are read directly, since its pixel format conversion clips at 1."""
    import av  # Deferred, since `serve` imports this module and does not otherwise need FFmpeg.

    decoder = av.CodecContext.create(path.suffix.lower()[1:], "r")
    assert isinstance(decoder, av.VideoCodecContext)
    decoder.options, decoder.thread_count = {"max_pixels": str(_MAX_WIDTH**2 // 2)}, 1
    try:
        (frame,) = decoder.decode(av.Packet(read_image_bytes(path)))
    except (av.FFmpegError, ValueError):
        raise RoomlightError(f"{path} is damaged, or is not an HDR image up to {_MAX_WIDTH} pixels wide.") from None
    components = frame.format.components[:3] if frame.format.is_rgb else frame.format.components[:1] * 3
    planes = [np.array(frame.planes[c.plane], copy=False).view(f"<f{c.bits // 8}") for c in components]
    return [plane.reshape(frame.height, -1)[:, : frame.width] for plane in planes]


def _resize_channel(channel: np.ndarray) -> np.ndarray:
    radiance = np.fmax(channel, 0, dtype=np.float32)  # Colour conversion leaves negative values and NaNs.
    radiance[radiance == np.inf] = _MAX_HALF_FLOAT  # A sun overflows half floats.
    height = min(max(len(channel), sphere.PANORAMA_HEIGHT), _MAX_RESULT_HEIGHT)
    return cv2.resize(radiance, (2 * height, height), interpolation=cv2.INTER_AREA)
