"""`roomlight evaluate`"""

import logging
from pathlib import Path
from typing import Annotated

import typer

from roomlight.cli.pipeline_options import ALL_CUES, Cues, Device, parse_cues
from roomlight.cli.progress import track_progress
from roomlight.errors import RoomlightError

log = logging.getLogger(__name__)


def evaluate(
    panoramas: Annotated[Path, typer.Argument(help="A directory of .hdr or .exr panoramas, or one such file.")],
    cues: Cues = ALL_CUES,
    device: Device = "cpu",
) -> None:
    """Print the light's errors in HDR panoramas of rooms, beside two baselines."""
    from roomlight.evaluation.report import format_report
    from roomlight.evaluation.visits import measure_room
    from roomlight.pipeline import Pipeline
    from roomlight.sources.hdr import is_hdr_file, read_hdr_panorama

    candidates = sorted(panoramas.glob("[!.]*")) if panoramas.is_dir() else [panoramas]
    if not (paths := list(filter(is_hdr_file, candidates))):
        raise RoomlightError(f"{panoramas} is neither an .hdr or .exr panorama nor a directory that holds one.")
    pipeline, measurements, errors = Pipeline(parse_cues(cues), device), [], []
    for path in track_progress(paths, "Evaluating", len(paths)):
        try:
            panorama = read_hdr_panorama(path)
        except RoomlightError as error:
            errors.append(error)
        else:
            measurements += list(measure_room(pipeline, panorama, path.stem))
    if not measurements:
        raise errors[0]
    for skipped in errors:
        log.warning("Skipped a panorama: %r", str(skipped))
    print(*format_report(measurements), sep="\n")
