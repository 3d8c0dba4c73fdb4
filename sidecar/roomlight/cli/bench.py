"""`roomlight bench`"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from roomlight.bundled import DEMO_CAPTURE
from roomlight.cli.camera_options import Fov
from roomlight.cli.pipeline_options import Device
from roomlight.cli.progress import track_progress


def bench(
    source: Annotated[Path | None, typer.Argument(help="A video or a capture to time on. Default: the demo's.")] = None,
    frames: Annotated[int, typer.Option(min=1, help="The number of frames in each measurement.")] = 300,
    mediapipe: Annotated[
        Path | None, typer.Option(metavar="PYTHON", help="A Python executable with MediaPipe 0.10.21.")
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="PYTHON", help="A Python executable with another version of roomlight.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    device: Device = "cpu",
    fov: Fov = None,
) -> None:
    """Measure the time of each stage, and compare it with baselines."""
    from rich.console import Console
    from rich.table import Column, Table

    from roomlight.bench.report import RESNET, measure_rows

    rows = list(
        track_progress(measure_rows(source or DEMO_CAPTURE, fov, frames, device, mediapipe, baseline), "Timing", None)
    )
    if as_json:
        print(json.dumps([asdict(row) for row in rows], indent=1))
        return
    missing = None if any(row.peer == RESNET for row in rows) else 'With the "bench" extra, a ResNet-50 is timed too.'
    table = Table("what", Column("takes", justify="right"), "times as fast as", caption=missing)
    for row in rows:
        table.add_row(
            row.what, f"{row.value:.1f} {row.unit}", f"{row.times_as_fast:.1f} {row.peer}" if row.peer else ""
        )
    Console().print(table)
