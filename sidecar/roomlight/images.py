"""Image encoding and decoding. The size in the header is checked before any pixel is decoded."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from roomlight.errors import RoomlightError
from roomlight.frame import MAX_PIXELS
from roomlight.output.files import write_new_file

MAX_FILE_BYTES = 9 * MAX_PIXELS  # Uncompressed 16-bit RGBA, with a margin for metadata.
MATTE_PNG = (cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE)
"""A matte is long runs of one value, which compress fastest and smallest unfiltered."""

COMMON_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF")

# `check_pixel_count` enforces our own limit.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def check_pixel_count(width: int, height: int, label: str, max_pixel_count: int = MAX_PIXELS) -> None:
    if width * height > max_pixel_count:
        raise _create_size_error(label, max_pixel_count)


def _create_size_error(label: str, max_pixel_count: int) -> RoomlightError:
    return RoomlightError(f"{label} is larger than the limit of {max_pixel_count:,} pixels. Downscale it.")


@contextmanager
def open_image(
    data: bytes, label: str, formats: Sequence[str] = COMMON_FORMATS, max_pixel_count: int = MAX_PIXELS
) -> Iterator[Image.Image]:
    """Parses the header. A decoding error inside the block becomes a `RoomlightError` that names `label`."""
    try:
        with Image.open(io.BytesIO(data), formats=tuple(formats)) as image:
            check_pixel_count(*image.size, label, max_pixel_count)
            yield image
    except Image.DecompressionBombError:
        raise _create_size_error(label, max_pixel_count) from None
    except (OSError, SyntaxError, ValueError, IndexError, EOFError, RuntimeError, cv2.error):
        raise RoomlightError(f"{label} is damaged, or is not a {' or '.join(formats)} image.") from None


def read_image_bytes(path: Path) -> bytes:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise RoomlightError(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes. Downscale it.")
    return path.read_bytes()


def decode_image(data: bytes, label: str, flags: int = cv2.IMREAD_COLOR_RGB) -> np.ndarray:
    """Decodes with OpenCV's `flags`: by default to (height, width, 3) uint8 RGB, with the EXIF orientation applied."""
    with open_image(data, label) as header:
        header.verify()
        if (pixels := cv2.imdecode(np.frombuffer(data, np.uint8), flags)) is None:
            raise ValueError("OpenCV returned no pixels.")
    return pixels


def read_image(path: Path, flags: int = cv2.IMREAD_COLOR_RGB) -> np.ndarray:
    # cv2.imread cannot open a non-ASCII path on Windows.
    return decode_image(read_image_bytes(path), str(path), flags)


def write_image(path: Path, pixels: np.ndarray, parameters: Sequence[int] = ()) -> None:
    """Writes grey or RGB `pixels` to a new file in the format of its suffix, with OpenCV's encoder `parameters`."""
    data = _encode_radiance(pixels) if path.suffix == ".hdr" else _encode_with_opencv(path, pixels, parameters)
    write_new_file(path, data)


def _encode_with_opencv(path: Path, pixels: np.ndarray, parameters: Sequence[int]) -> memoryview:
    if pixels.ndim == 3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    succeeded, data = cv2.imencode(path.suffix, pixels, parameters)
    if not succeeded:
        raise RoomlightError(f"An image of {pixels.shape[1]}x{pixels.shape[0]} cannot be written as {path}.")
    return data.data


def _encode_radiance(rgb: np.ndarray) -> bytes:
    """Encodes in memory. OpenCV's encoder writes the image to the system's temporary directory."""
    import av  # Deferred, since the server imports this module and does not need FFmpeg.

    frame = av.VideoFrame.from_ndarray(np.maximum(rgb, 0, dtype=np.float32), "gbrpf32le")
    encoder = av.CodecContext.create("hdr", "w")
    assert isinstance(encoder, av.VideoCodecContext)
    encoder.width, encoder.height, encoder.pix_fmt = frame.width, frame.height, frame.format.name
    encoder.sample_aspect_ratio, encoder.thread_count = Fraction(1), 1
    return bytes(encoder.encode(frame)[0])


def downscale_image(image: np.ndarray, width: int, height: int) -> np.ndarray:
    """Approximates area averaging, in a time that does not depend on the input's size."""
    if image.shape[1] > 2.5 * width:
        image = cv2.resize(image, (2 * width, 2 * height))
    return cv2.resize(image, (width, height))
