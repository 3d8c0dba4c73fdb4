"""Opens the sources that the commands accept: those of `open_source` and head-mounted cameras."""

from pathlib import Path

from roomlight.calibration.model import Calibration
from roomlight.errors import RoomlightError
from roomlight.sources import Source, open_source
from roomlight.sources.mapped import MappedSource
from roomlight.sources.tracked_camera import TrackedCamera
from roomlight.xr.headset import Headset


def open_calibrated(
    spec: str, calibration: Calibration | Path | None = None, fov_deg: float | None = None, up_axis: str | None = None
) -> Source:
    """`spec` is as for `open_source`; or `openxr:CAMERA` for a head-mounted camera; or `openxr` for SteamVR's."""
    kind, _, camera_spec = spec.partition(":")
    if fov_deg is not None and (calibration or (kind == "openxr" and not camera_spec)):
        raise RoomlightError("--fov is for an uncalibrated camera, and this one has a calibration. Omit --fov.")
    if isinstance(calibration, Path):
        calibration = Calibration.load(calibration)
    if kind != "openxr":
        source = open_source(spec, fov_deg=fov_deg, up_axis=up_axis)
        return MappedSource(source, calibration.apply) if calibration else source
    camera = open_source(camera_spec, fov_deg=fov_deg) if camera_spec else TrackedCamera()
    if not camera.live:
        raise RoomlightError(f"`openxr:` takes a camera or a stream, and {camera_spec} is neither.")
    return Headset(camera, calibration)
