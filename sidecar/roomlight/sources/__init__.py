"""Frame sources."""

import re
from pathlib import Path

from roomlight.sources.source import Source, get_frame_count

__all__ = ["Source", "get_frame_count", "open_source"]


def open_source(spec: str | Path, *, fov_deg: float | None = None, up_axis: str | None = None) -> Source:
    """Opens a camera index or device, a stream URL, a video, an image, a directory of images or a capture.

    `fov_deg` is each view's horizontal field of view, and overrides the source's intrinsics. `up_axis` is the axis
    of a capture's world that points up, such as "y" or "-z"; by default it is inferred from the poses.
    """
    from roomlight.sources.files import open_files
    from roomlight.sources.mapped import override_fov
    from roomlight.sources.webcam import Webcam

    source: Source
    if isinstance(spec, str) and re.fullmatch(r"\d\d?", spec):  # A longer number is a directory named after a date.
        source = Webcam(int(spec))
    elif isinstance(spec, str) and re.match(r"\w\w+://|/dev/(video|v4l/)", spec):
        source = Webcam(spec)
    else:
        source = open_files(Path(spec), up_axis, detect_panoramas=fov_deg is None)
    return source if fov_deg is None else override_fov(source, fov_deg)
