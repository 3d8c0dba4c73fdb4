"""`roomlight record`"""

import atexit
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Annotated

import typer

from roomlight.cli.camera_options import CalibrationFile, Fov, UpAxis, open_optional_source
from roomlight.cli.network_options import Adb, Host, Paired, Port, run_sidecar
from roomlight.cli.progress import track_progress
from roomlight.errors import RoomlightError
from roomlight.server.limits import DEFAULT_PORT

if TYPE_CHECKING:
    from roomlight.sources import Source
    from roomlight.sources.recorder import Recorder
    from roomlight.sources.writer import CaptureWriter

_POLL_INTERVAL_S = 0.1


def record(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty directory for the capture.")],
    source: Annotated[
        str | None, typer.Argument(help="Any source that `serve` takes. Without one, the engine pushes frames.")
    ] = None,
    seconds: Annotated[float | None, typer.Option(min=0, help="Stop this long after the first frame.")] = None,
    calibration: CalibrationFile = None,
    fov: Fov = None,
    up_axis: UpAxis = None,
    port: Port = DEFAULT_PORT,
    adb: Adb = False,
    paired: Paired = False,
    host: Host = None,
) -> None:
    """Save a source, or the frames that an engine pushes, as a capture. Ctrl-C stops."""
    from roomlight.pipeline import Pipeline
    from roomlight.sources import get_frame_count
    from roomlight.sources.recorder import Recorder
    from roomlight.sources.writer import CaptureWriter
    from roomlight.xr.headset import Headset

    camera = open_optional_source(source, calibration, fov, up_axis)
    writer = CaptureWriter(out)
    with suppress(KeyboardInterrupt), writer, ExitStack() as stack:
        recorder = stack.enter_context(closing(Recorder(writer, seconds, is_live=camera is None or camera.live)))
        wait_for_end: Callable[[float], bool]
        if camera is None or isinstance(camera, Headset):  # The engine supplies frames or poses.
            server = run_sidecar(
                Pipeline,
                camera,
                port=port,
                host=host,
                paired=paired,
                adb=adb,
                on_frame=recorder.add_frame,
                on_recentre=recorder.recentre,
            )
            wait_for_end = stack.enter_context(server).wait
        else:
            wait_for_end = _start_reader_thread(camera, recorder)
        frame_count = get_frame_count(camera) if camera else None
        for _ in track_progress(_poll_written_frames(writer, recorder, wait_for_end), "Recording", frame_count):
            pass
    if not writer.count:
        raise RoomlightError("No frames were recorded.")
    print(f"Recorded {writer.count} frame{'s' * (writer.count != 1)} in {out}")


def _start_reader_thread(source: "Source", recorder: "Recorder") -> Callable[[float], bool]:
    """Reads on a thread, since an unplugged camera blocks. Returns the equivalent of `Sidecar.wait`."""
    outcome: Future[bool] = Future()

    def read_frames() -> None:
        try:
            for frame in source.frames():
                recorder.add_frame("", frame)
                if recorder.is_finished:
                    break
            outcome.set_result(True)
        except Exception as error:
            outcome.set_exception(error)

    def wait_for_end(timeout_s: float) -> bool:
        thread.join(timeout_s)
        return outcome.done() and outcome.result()

    thread = Thread(target=read_frames, name="roomlight source", daemon=True)
    thread.start()
    # A thread that returns from native code during interpreter shutdown aborts the process.
    atexit.register(thread.join, 1)
    return wait_for_end


def _poll_written_frames(
    writer: "CaptureWriter", recorder: "Recorder", wait_for_end: Callable[[float], bool]
) -> Iterator[None]:
    """Yields once for each frame that another thread has written, until the recording or its source ends."""
    reported_count = 0
    while not (recorder.is_finished or wait_for_end(_POLL_INTERVAL_S)):
        while reported_count < writer.count:
            reported_count += 1
            yield
