"""`roomlight calibrate`"""

import itertools
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from roomlight.cli.network_options import Port, run_sidecar
from roomlight.cli.progress import track_progress
from roomlight.errors import RoomlightError
from roomlight.server.limits import DEFAULT_PORT

if TYPE_CHECKING:
    from roomlight.calibration.calibrator import CalibrationFit, Calibrator
    from roomlight.calibration.model import Calibration
    from roomlight.frame import Frame
    from roomlight.sources import Source

LIVE_DURATION_S = 30
"""How long the board must be visible to a live camera."""


def calibrate(
    source: Annotated[
        str | None, typer.Argument(help="`openxr:1` for camera 1 on a headset, or any other source.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The file to write.")] = Path("calibration.json"),
    board: Annotated[Path | None, typer.Option(help="Write the board to this PNG, to print or show, and stop.")] = None,
    fisheye: Annotated[bool, typer.Option("--fisheye", help="The lens is wider than about 120 degrees.")] = False,
    stereo: Annotated[bool, typer.Option("--stereo", help="The image is two views side by side.")] = False,
    fov: Annotated[
        float | None,
        typer.Option(metavar="DEGREES", min=2, max=360, help="One eye's horizontal field of view, to start the fit."),
    ] = None,
    port: Port = DEFAULT_PORT,
) -> None:
    """Fit a camera's intrinsics, its pose on the head and its delay, from a ChArUco board."""
    from roomlight.calibration.board import draw_board
    from roomlight.calibration.model import Calibration, Lens
    from roomlight.images import write_image
    from roomlight.sources.calibrated import open_calibrated

    if board:
        if board.suffix.lower() != ".png":
            raise RoomlightError(f"The board is a PNG, so {board} must end in .png.")
        _ensure_new_file(board)
        write_image(board, draw_board())
        print(f"Wrote {board}. Show it on a flat screen or print it, at any size.")
        return
    if source is None:
        raise RoomlightError("Name the camera to calibrate, or get the board first with --board board.png.")
    _ensure_new_file(out)
    # With the lenses at the head's centre and no delay, each frame's pose is the head's.
    identity = Calibration((Lens(),) * (2 if stereo else 1))
    # The result does not depend on the world frame, so any up axis will do.
    calibrator = _collect_detections(open_calibrated(source, identity, up_axis="z"), port)
    fit = calibrator.fit_calibration(fisheye, fov)
    _print_fit(fit)
    _save_calibration(fit.calibration, out)
    print(f"Wrote {out}. Give it to `roomlight serve` with --calibration.")


def _ensure_new_file(path: Path) -> None:
    if path.exists():
        raise RoomlightError(f"{path} exists, and is never replaced. Name a new file.")
    if not path.parent.is_dir():
        raise RoomlightError(f"There is no directory {path.parent} to write {path.name} in.")


def _save_calibration(calibration: "Calibration", path: Path) -> None:
    """If `path` was created during the run, both that file and the result are kept."""
    try:
        calibration.save(path)
    except FileExistsError:
        candidates = (path.with_stem(f"{path.stem}-{index}") for index in itertools.count(2))
        unused_path = next(candidate for candidate in candidates if not candidate.exists())
        calibration.save(unused_path)
        raise RoomlightError(f"{path} now exists, and is never replaced. The result is in {unused_path}.") from None


def _collect_detections(source: "Source", port: int) -> "Calibrator":
    from roomlight.calibration.calibrator import Calibrator
    from roomlight.sources import get_frame_count
    from roomlight.xr.headset import Headset

    calibrator = Calibrator()
    if not source.live:
        steps: Iterator[object] = map(calibrator.add_frame, source.frames())
    else:
        print("Keep the board still and in view. Step around it, near and far; turn, nod and tilt your head.")
        is_headset = isinstance(source, Headset)
        frames = _read_frames_while_serving(source, port) if is_headset else source.frames()
        steps = calibrator.add_live_frames(frames, LIVE_DURATION_S, needs_poses=is_headset)
    for _ in track_progress(steps, "Detecting the board", LIVE_DURATION_S if source.live else get_frame_count(source)):
        pass
    return calibrator


def _read_frames_while_serving(headset: "Source", port: int) -> Iterator["Frame"]:
    """The server runs because the head's poses may come from a game."""
    from roomlight.pipeline import Pipeline

    latest: deque[Frame] = deque(maxlen=1)
    with run_sidecar(lambda: Pipeline(["room"]), headset, port=port, on_frame=lambda _, f: latest.append(f)) as sidecar:
        while not sidecar.wait(0.005):
            if latest:
                yield latest.pop()


def _print_fit(fit: "CalibrationFit") -> None:
    import numpy as np

    from roomlight.xr.poses import compute_angle_deg

    for lens in fit.calibration.lenses:
        intrinsics = lens.intrinsics
        assert intrinsics
        print(
            f"Lens: {intrinsics.width}x{intrinsics.height}, focal length {intrinsics.fx:.1f}, {intrinsics.fy:.1f}, "
            f"centre {intrinsics.cx:.1f}, {intrinsics.cy:.1f}"
        )
        if fit.error_deg is not None:
            x, y, z = 100 * lens.camera_to_head[:3, 3]
            angle_deg = compute_angle_deg(np.eye(4), lens.camera_to_head)
            print(f"  {x:+.1f} cm right, {y:+.1f} up and {-z:+.1f} ahead of the eyes, rotated by {angle_deg:.1f}°")
    print(f"The lens fits within {fit.error_px:.2f} pixels.")
    if fit.error_deg is None:
        print("There were no head poses, so offset and delay are zero. For a headset, calibrate `openxr:CAMERA`.")
    else:
        print(
            f"Delay: {1000 * fit.calibration.delay_s:.0f} ms. The head's poses fit within {fit.error_deg:.2f} degrees."
        )
