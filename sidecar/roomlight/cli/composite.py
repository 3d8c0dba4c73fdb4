"""`roomlight composite`"""

import math
from collections import deque
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from roomlight.cli.camera_options import FileSource, Fov, UpAxis
from roomlight.cli.pipeline_options import Device
from roomlight.cli.progress import track_progress
from roomlight.errors import RoomlightError

_PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp")
_VIDEO_SHADING_SIZE_PX, _PICTURE_SHADING_SIZE_PX = 72, 600
"""A larger ball is shaded at this size and upscaled. The first bounds the time of a video frame."""


def composite(
    source: FileSource,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new video (MP4, MOV, MKV) or image (JPEG, PNG, WebP).")],
    at: Annotated[
        str | None,
        typer.Option(metavar="X,Y", help="Where the middle ball stands in the first frame: pixels, or fractions of 1."),
    ] = None,
    compare: Annotated[bool, typer.Option("--compare", help="Also show the balls under a fixed light.")] = False,
    fov: Fov = None,
    up_axis: UpAxis = None,
    device: Device = "cpu",
) -> None:
    """Stand three balls in a video or an image, under its estimated light."""
    import numpy as np

    from roomlight.composite.scene import Scene, create_scenes
    from roomlight.images import write_image
    from roomlight.output.prefetch import prefetch_items
    from roomlight.output.video import VIDEO_FORMATS, write_video
    from roomlight.pipeline import Pipeline
    from roomlight.sources import get_frame_count, open_source
    from roomlight.sources.video import read_audio_frames

    position = None if at is None else _parse_position(at)
    if out.suffix.lower() not in (suffixes := (*VIDEO_FORMATS, *_PICTURE_SUFFIXES)):
        raise RoomlightError(f'--out must end in one of {", ".join(suffixes)}, not "{out.name}".')
    if out.exists():
        raise RoomlightError(f"{out} exists. Give --out a new file.")
    footage = open_source(source, fov_deg=fov, up_axis=up_axis)
    pipeline, draw = Pipeline(device=device), Scene.draw_comparison if compare else Scene.draw_image
    results = prefetch_items((frame, pipeline.process(frame)) for frame in prefetch_items(footage.frames()))

    def draw_video_frame(scene: Scene) -> tuple[float, np.ndarray]:
        if scene.frame.is_panorama_view:
            raise RoomlightError(f"{source} is equirectangular. Give --out an image, which shows one view of it.")
        return scene.frame.time_s or 0, draw(scene, _VIDEO_SHADING_SIZE_PX)

    scenes = create_scenes(results, position)
    show_progress = partial(track_progress, description="Compositing", total=get_frame_count(footage))
    if out.suffix.lower() in VIDEO_FORMATS:
        timed_images = prefetch_items(map(draw_video_frame, scenes))
        frame_count = write_video(out, show_progress(timed_images), read_audio_frames(source))
        print(f"Wrote {frame_count} frame{'s' * (frame_count != 1)} to {out}")
    else:
        frame_count, last_scene = deque(enumerate(show_progress(scenes), 1), maxlen=1).pop()
        write_image(out, draw(last_scene, _PICTURE_SHADING_SIZE_PX))
        print(f"Wrote the last of {frame_count} frames to {out}" if frame_count > 1 else f"Wrote {out}")


def _parse_position(text: str) -> tuple[float, float]:
    try:
        x, y = map(float, text.split(","))
    except ValueError:
        x = y = math.nan
    if not (0 <= x < math.inf and 0 <= y < math.inf):
        raise RoomlightError(f'--at takes X,Y from the top left corner, such as 320,240 or 0.5,0.7, not "{text}".')
    return x, y
