"""`roomlight serve`"""

from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from roomlight.cli.camera_options import CalibrationFile, Fov, UpAxis, open_optional_source
from roomlight.cli.dashboard_options import DashboardPort
from roomlight.cli.network_options import Adb, Host, Paired, Port, run_sidecar
from roomlight.cli.pipeline_options import ALL_CUES, Cues, Device, parse_cues
from roomlight.server.limits import DEFAULT_PORT

_SOURCE_HELP = (
    "A video, image, directory or capture, played in a loop; a panorama, whose light is served; a camera's number or "
    "URL; `openxr` or `openxr:CAMERA`. Without one, the engine pushes frames."
)


def serve(
    source: Annotated[str | None, typer.Argument(help=_SOURCE_HELP, show_default=False)] = None,
    port: Port = DEFAULT_PORT,
    dashboard: Annotated[bool, typer.Option("--dashboard", help="Also serve the dashboard, to this PC.")] = False,
    dashboard_port: DashboardPort = None,
    adb: Adb = False,
    paired: Paired = False,
    host: Host = None,
    calibration: CalibrationFile = None,
    fov: Fov = None,
    up_axis: UpAxis = None,
    cues: Cues = ALL_CUES,
    device: Device = "cpu",
) -> None:
    """Stream light and hands to Godot and Unity."""
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        from roomlight.pipeline import Pipeline
        from roomlight.server.known_light import KnownLightPipeline, open_known_room

        make_estimator = partial(Pipeline, parse_cues(cues), device)
        room = open_known_room(Path(source), make_estimator) if source and not (fov or calibration) else None
        make_pipeline = partial(KnownLightPipeline, room.lighting) if room else make_estimator
        frames = room or open_optional_source(source, calibration, fov, up_axis)
        sidecar = stack.enter_context(run_sidecar(make_pipeline, frames, port=port, host=host, paired=paired, adb=adb))
        if dashboard or dashboard_port is not None:
            from roomlight.dashboard.app import Dashboard

            url = stack.enter_context(closing(Dashboard(sidecar.streams, dashboard_port))).url
            print(f"Dashboard: {url}", flush=True)
        if frames is None:
            print("Waiting for an engine to push frames.", flush=True)
        while not sidecar.wait(0.5):  # On Windows, Ctrl-C does not interrupt a wait.
            pass
