"""Detects a truncated video file from its container. FFmpeg reports one as a normal end of file."""

from pathlib import Path

import av

_MATROSKA_SEGMENT_ID = bytes.fromhex("18538067")
_TRANSPORT_PACKET_SIZES = (188, 192, 204)


def is_truncated(path: Path, stream: av.VideoStream, last_packet: av.Packet) -> bool:
    """Call it after demuxing. Durations are not used, since edit lists, offsets and audio make them inexact."""
    file_size = path.stat().st_size
    if last_packet.is_corrupt:
        return True
    match stream.container.format.name.partition(",")[0]:
        case "mov":
            return any(entry.pos + entry.size > file_size for entry in stream.index_entries)
        case "avi":  # Its timestamps are frame indices, and count dropped frames.
            return (last_packet.dts or 0) + max(last_packet.duration or 0, 1) < stream.frames
        case "matroska":
            return file_size < _read_matroska_size(path)
        case "mpegts":
            return all(file_size % packet_size for packet_size in _TRANSPORT_PACKET_SIZES)
    return False


def _read_matroska_size(path: Path) -> int:
    """The offset of the segment's end, or 0 if a live recording left it unknown."""
    with path.open("rb") as file:
        before, segment_id, after = file.read(1024).partition(_MATROSKA_SEGMENT_ID)
    if not after:
        return 0
    # An EBML variable-length integer: the leading zeros give its length, and all ones means unknown.
    byte_count = 9 - after[0].bit_length()
    value_mask = (1 << 7 * byte_count) - 1
    segment_size = int.from_bytes(after[:byte_count]) & value_mask
    return 0 if segment_size == value_mask else len(before + segment_id) + byte_count + segment_size
