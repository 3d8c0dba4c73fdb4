"""Encodes timed images, with another video's audio, as H.264 and AAC."""

import itertools
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter
from PIL import Image, ImageOps

from roomlight.errors import RoomlightError
from roomlight.frame import DEFAULT_FPS
from roomlight.output.files import open_new_file

VIDEO_FORMATS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska"}
_TIME_BASE = Fraction(1, 90_000)
_ENCODER_OPTIONS = {"preset": "ultrafast", "crf": "20"}
_AUDIO_RATE = 48_000


def write_video(path: Path, timed_images: Iterator[tuple[float, np.ndarray]], audio: Iterator[av.AudioFrame]) -> int:
    """Writes (seconds, RGB) pairs to a new file, and returns their number. The first image sets the size and time 0."""
    first_images = list(itertools.islice(timed_images, 2))
    start_s, (height, width) = first_images[0][0], first_images[0][1].shape[:2]
    interval_s = first_images[-1][0] - start_s or 1 / DEFAULT_FPS
    next_audio, reformatter, timestamp, frame_count = next(audio, None), VideoReformatter(), -1, 0
    try:
        with open_new_file(path) as file, av.open(file, "w", VIDEO_FORMATS[path.suffix.lower()]) as container:
            stream = _add_video_stream(container, width, height, interval_s)
            audio_stream = container.add_stream("aac", _AUDIO_RATE) if next_audio else None
            for time_s, rgb in itertools.chain(first_images, timed_images):
                if rgb.shape[:2] != (height, width):
                    rgb = np.asarray(ImageOps.pad(Image.fromarray(rgb), (width, height)))
                frame = reformatter.reformat(
                    av.VideoFrame.from_ndarray(rgb),
                    format=stream.codec_context.pix_fmt,
                    dst_colorspace=Colorspace.ITU709,
                    dst_color_range=ColorRange.MPEG,
                    threads=1,
                )
                timestamp = max(round((time_s - start_s) / _TIME_BASE), timestamp + 1)
                frame.pts, frame.time_base = timestamp, _TIME_BASE
                container.mux(stream.encode(frame))
                frame_count += 1
                while audio_stream and next_audio and (next_audio.time or 0) < time_s - start_s + interval_s:
                    container.mux(audio_stream.encode(next_audio))
                    next_audio = next(audio, None)
            container.mux(stream.encode() + (audio_stream.encode() if audio_stream else []))
    except av.FFmpegError as error:
        raise RoomlightError(f"A video of {width}x{height} cannot be written as {path}: {error.strerror}.") from None
    return frame_count


def _add_video_stream(
    container: av.container.OutputContainer, width: int, height: int, interval_s: float
) -> av.VideoStream:
    rate = Fraction(min(max(1 / interval_s, 1), 1000)).limit_denominator(1001)
    stream = container.add_stream("h264", rate, _ENCODER_OPTIONS, width=width, height=height)
    encoder = stream.codec_context
    encoder.time_base = stream.time_base = _TIME_BASE
    encoder.pix_fmt = "yuv444p" if width % 2 or height % 2 else "yuv420p"  # Chroma subsampling needs an even size.
    encoder.colorspace, encoder.color_range = Colorspace.ITU709, ColorRange.MPEG
    encoder.color_primaries, encoder.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
    return stream
