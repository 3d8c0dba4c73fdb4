"""Options of the commands that open a source."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from roomlight.errors import RoomlightError

if TYPE_CHECKING:
    from roomlight.sources import Source

FileSource = Annotated[Path, typer.Argument(help="A video, an image, a directory of images or a capture.")]
CalibrationFile = Annotated[
    Path | None, typer.Option("--calibration", help="The file that `roomlight calibrate` wrote for this camera.")
]
Fov = Annotated[
    float | None,
    typer.Option(metavar="DEGREES", help="One eye's horizontal field of view. By default the file's own, or else 80."),
]
UpAxis = Annotated[
    str | None,
    typer.Option("--up", metavar="AXIS", help="A capture's vertical axis, such as z or y. By default it is inferred."),
]


def open_optional_source(
    spec: str | None, calibration: Path | None, fov_deg: float | None, up_axis: str | None
) -> "Source | None":
    """Returns None without a `spec`, when the engine pushes the frames."""
    from roomlight.sources.calibrated import open_calibrated

    if spec is not None:
        return open_calibrated(spec, calibration, fov_deg, up_axis)
    for option, value in {"--calibration": calibration, "--fov": fov_deg, "--up": up_axis}.items():
        if value is not None:
            raise RoomlightError(f"{option} is for a SOURCE. Pushed frames carry their own intrinsics and poses.")
    return None
