"""A video file, decoded with PyAV, with its own timestamps."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import ColorPrimaries, ColorTrc, VideoReformatter

from roomlight.errors import RoomlightError
from roomlight.frame import DEFAULT_FPS, Frame
from roomlight.images import check_pixel_count
from roomlight.sources import equirectangular
from roomlight.sources.names import VIDEO_SUFFIXES
from roomlight.sources.stereo import StereoSplitter
from roomlight.sources.truncation import is_truncated

log = logging.getLogger(__name__)

# FFmpeg selects a demuxer by content, and others render text files or follow playlists.
_DEMUXERS = "mov,matroska,avi,asf,mpeg,mpegts,mpegvideo,m4v,h264,hevc,flv,ogg,gif"
_MIN_CONTRAST = 10
"""The projection is decided at the first frame with this standard deviation, since a video may fade in."""


class Video:
    live = False

    def __init__(self, path: Path, detect_panoramas: bool) -> None:
        self._path, self._detect_panoramas = path, detect_panoramas
        self._warn_once = cache(log.warning)
        self._reformatter = VideoReformatter()  # Shared by replays, since its tables for HDR take seconds to build.
        with _open_stream(self._path) as (container, stream):
            self._frame_interval_s = 1 / float(stream.average_rate or stream.guessed_rate or DEFAULT_FPS)
            self.count = stream.frames or round((container.duration or 0) / av.time_base / self._frame_interval_s)

    def frames(self) -> Iterator[Frame]:
        splitter, is_panorama = StereoSplitter(self._warn_once), None if self._detect_panoramas else False
        for index, frame in enumerate(self._read_packed_frames()):
            if is_panorama is None and frame.rgb[::16, ::16].std() > _MIN_CONTRAST:
                is_panorama = equirectangular.is_equirectangular(frame.rgb)
            if is_panorama:
                panorama = equirectangular.resize_panorama(frame.rgb)
                yield equirectangular.render_view(frame, panorama, index % equirectangular.VIEW_COUNT)
            else:
                yield splitter.split_frame(frame)

    def _read_packed_frames(self) -> Iterator[Frame]:
        with _open_stream(self._path) as (container, stream):
            time_s = -self._frame_interval_s
            time_base_s, start_timestamp = float(stream.time_base or 0), None
            pixel_aspect_ratio = float(stream.sample_aspect_ratio or 1)
            for index, frame in enumerate(self._decode_frames(container, stream)):
                if index == 0:  # Reading side data creates a reference cycle, which would delay freeing each frame.
                    display_matrix = _get_display_matrix(frame)
                # AVI stores no presentation timestamps, and FFmpeg's substitutes are out of order with B-frames.
                timestamp = frame.dts if container.format.name == "avi" else frame.pts
                start_timestamp = timestamp if start_timestamp is None else start_timestamp
                # Phones vary their frame rate, so timestamps take precedence wherever they increase.
                timestamp_s = time_s if timestamp is None else (timestamp - (start_timestamp or 0)) * time_base_s
                time_s = timestamp_s if timestamp_s > time_s else time_s + self._frame_interval_s
                display_width = max(round(frame.width * pixel_aspect_ratio), 1)
                check_pixel_count(display_width, frame.height, str(self._path))
                rgb = _apply_display_matrix(_convert_to_srgb(self._reformatter, frame, display_width), display_matrix)
                yield Frame(rgb, time_s=time_s, name=f"{index:06}")

    def _decode_frames(self, container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
        """Yields every decodable frame. Then it raises if the file is truncated, or warns of damaged frames."""
        packet_count = frame_count = error_count = concealed_count = 0
        last_packet: av.Packet = av.Packet()
        for packet in container.demux(stream):
            if packet.size:  # The final, empty packet flushes the decoder.
                packet_count += not packet.is_discard
                last_packet = packet
            try:
                frames = stream.decode(packet)
            except av.FFmpegError:
                error_count += 1
                continue
            frame_count += len(frames)
            concealed_count += sum(frame.is_corrupt for frame in frames)
            yield from frames
        if not frame_count or is_truncated(self._path, stream, last_packet):
            expected_count = f" of {self.count}" if self.count >= max(frame_count, 1) else ""
            raise RoomlightError(
                f"{self._path} is damaged or cut short: {frame_count}{expected_count} frames were read."
            )
        if error_count or concealed_count:
            self._warn_once(
                "%r is damaged: %d of %d frames could not be decoded, and %d were decoded with errors.",
                *(str(self._path), max(packet_count - frame_count, 0), packet_count, concealed_count),
            )


def read_audio_frames(path: Path) -> Iterator[av.AudioFrame]:
    """The first audio track, timed from the first video frame. It is empty for a source that is not a video."""
    if path.suffix.lower() not in VIDEO_SUFFIXES or not path.is_file():
        return
    with _open_stream(path) as (container, video):
        start_s = (video.start_time or 0) * (video.time_base or 0)
        if (audio := next(filter(_is_playable, container.streams.audio), None)) is None:
            return
        for packet in container.demux(audio):
            with suppress(av.FFmpegError):  # A damaged packet leaves a gap.
                for frame in audio.decode(packet):
                    if frame.pts is not None and frame.time_base and (frame.time or 0) >= start_s:
                        frame.pts -= round(start_s / frame.time_base)
                        yield frame


@contextmanager
def _open_stream(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    # FFmpeg never sees the path, which may not be UTF-8 or may resemble a protocol such as "concat:".
    with path.open("rb") as file, open(file.fileno(), "rb", closefd=False) as unnamed_file:
        try:
            with av.open(unnamed_file, "r", container_options={"format_whitelist": _DEMUXERS}) as container:
                if (stream := next(filter(_is_playable, container.streams.video), None)) is None:
                    raise RoomlightError(f"{path} is damaged, or has no video in a supported codec.")
                check_pixel_count(stream.codec_context.width, stream.codec_context.height, str(path))
                stream.codec_context.thread_count = 1
                yield container, stream
        except (av.FFmpegError, OSError) as error:
            raise RoomlightError(f"{path} is damaged or cut short, or is not a video: {error.strerror}.") from None


def _is_playable(stream: av.VideoStream | av.AudioStream) -> bool:
    """Headsets add depth tracks that have no decoder, and editors add cover art."""
    return stream.codec_context is not None and not stream.disposition & av.stream.Disposition.attached_pic


def _convert_to_srgb(reformatter: VideoReformatter, frame: av.VideoFrame, width: int) -> np.ndarray:
    is_hdr = frame.color_trc in (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)  # PQ and HLG.
    return reformatter.reformat(
        frame,
        width=width,
        format="rgb24",
        dst_color_trc=ColorTrc.IEC61966_2_1 if is_hdr else None,
        dst_color_primaries=ColorPrimaries.BT709 if is_hdr else None,
        threads=1,
    ).to_ndarray()


def _get_display_matrix(frame: av.VideoFrame) -> np.ndarray:
    """The 2x2 rotation and mirroring, up to scale: a stored (x, y) is displayed at (x, y) @ matrix."""
    side_data = frame.side_data.get("DISPLAYMATRIX")
    return np.eye(2) if side_data is None else np.frombuffer(bytes(side_data), np.int32).reshape(3, 3)[:2, :2]


def _apply_display_matrix(rgb: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    if abs(matrix[0, 1]) > abs(matrix[0, 0]):
        rgb, matrix = cv2.transpose(rgb), matrix[::-1]
    for axis in np.flatnonzero(matrix.diagonal() < 0):
        rgb = cv2.flip(rgb, 1 - int(axis))
    return np.ascontiguousarray(rgb)
