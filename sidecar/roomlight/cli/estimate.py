"""`roomlight estimate`"""

import math
from pathlib import Path
from typing import Annotated

import typer

from roomlight.cli.camera_options import FileSource, Fov, UpAxis
from roomlight.cli.pipeline_options import ALL_CUES, Cues, Device, parse_choices, parse_cues
from roomlight.cli.progress import track_progress
from roomlight.errors import RoomlightError


def estimate(
    capture: FileSource,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty directory for the results.")],
    write: Annotated[
        str, typer.Option(help="A comma-separated list of the files to write: lights, env, matte, gltf, debug.")
    ] = "lights,env,matte",
    cues: Cues = ALL_CUES,
    stills: Annotated[bool, typer.Option("--stills", help="Treat each frame as unrelated to the others.")] = False,
    debug: Annotated[bool, typer.Option("--debug", help="Also write a sheet of every stage for each frame.")] = False,
    point: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=X,Y,Z", help="Also give the light at this point (metres, Y up). Repeatable."),
    ] = None,
    fov: Fov = None,
    up_axis: UpAxis = None,
    device: Device = "cpu",
) -> None:
    """Write the light and the hand matte of every frame to files."""
    import numpy as np

    from roomlight.output.files import ensure_empty_directory
    from roomlight.output.results import OUTPUTS, estimate_into
    from roomlight.pipeline import Pipeline
    from roomlight.sources import get_frame_count, open_source

    points = _parse_points(point or [])
    outputs = parse_choices("--write", write, OUTPUTS) + ["debug"] * debug
    source = open_source(capture, fov_deg=fov, up_axis=up_axis)
    ensure_empty_directory(out)  # Before the networks load.
    pipeline = Pipeline(parse_cues(cues), device)
    pipeline.set_points({name: np.array(position) for name, position in points.items()})
    processed_frames = estimate_into(out, source.frames(), pipeline, stills, outputs)
    frame_count = sum(1 for _ in track_progress(processed_frames, "Estimating", get_frame_count(source)))
    print(f"Wrote {frame_count} frame{'s' * (frame_count != 1)} to {out}")


def _parse_points(options: list[str]) -> dict[str, list[float]]:
    points: dict[str, list[float]] = {}
    for option in options:
        name, _, numbers = option.rpartition("=")
        try:
            position = [float(number) for number in numbers.split(",")]
        except ValueError:
            position = []
        if not name or len(position) != 3 or not all(map(math.isfinite, position)):
            raise RoomlightError(f'--point takes NAME=X,Y,Z, such as table=0,0.8,-0.5, not "{option}".')
        if name in points:
            raise RoomlightError(f'--point names "{name}" twice.')
        points[name] = position
    return points
