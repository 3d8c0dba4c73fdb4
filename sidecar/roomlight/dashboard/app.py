"""The dashboard in the browser: its layout and its update loop."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import viser

from roomlight.dashboard.image_panel import ImagePanel
from roomlight.dashboard.lamp import Lamp
from roomlight.dashboard.private_viser import PrivateViser
from roomlight.dashboard.stage import Stage
from roomlight.dashboard.status import build_status_rows, get_cue_estimates
from roomlight.dashboard.status_panel import StatusPanel
from roomlight.dashboard.stream_monitor import StreamMonitor
from roomlight.dashboard.stream_selector import StreamSelector
from roomlight.dashboard.viewport import configure_camera, reset_camera
from roomlight.errors import RoomlightError
from roomlight.server.limits import DEFAULT_PORT
from roomlight.server.neutral_lighting import NEUTRAL_LIGHTING
from roomlight.server.ports import LOOPBACK
from roomlight.server.stream import Stream
from roomlight.server.streams import Streams

log = logging.getLogger(__name__)

_DEFAULT_PORT = DEFAULT_PORT + 1
_TICK_INTERVAL_S = 0.1
"""The interval for the camera image and the lamp."""
_REFRESH_INTERVAL_S = 0.4
"""The interval for everything else."""


class Dashboard:
    """While no browser is connected it does no work and does not keep the source running."""

    def __init__(self, streams: Streams, port: int | None = None) -> None:
        self._streams = streams
        self._server = server = PrivateViser(_DEFAULT_PORT if port is None else port, "roomlight")
        self.url = f"http://{LOOPBACK}:{server.get_port()}"
        self._wake, self._lamp_changed, self._closed = threading.Event(), threading.Event(), threading.Event()
        self._active_errors: dict[str, str] = {}
        self._logged_errors: dict[str, str] = {}

        gui = server.gui
        gui.configure_theme(dark_mode=True, show_logo=False, show_share_button=False)
        self._selector = StreamSelector(gui, streams)
        self._status = StatusPanel(gui)
        self._lamp = Lamp(server, self._lamp_changed.set)
        gui.add_button("Reset lamp and view").on_click(lambda event: self._reset_controls(event.client))
        self._stage = Stage(server)
        self._images = ImagePanel(gui, streams.default.pipeline.cues)
        gui.main_panel.dock_right()
        gui.main_panel.set_width(340)

        server.on_client_connect(configure_camera)
        server.on_client_connect(lambda _: self._wake.set())
        self._thread = threading.Thread(target=self._run, name="roomlight dashboard", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._wake.set()
        self._thread.join(timeout=1)
        self._server.stop()

    def _reset_controls(self, client: viser.ClientHandle | None) -> None:
        self._lamp.reset()
        if client:
            reset_camera(client.camera)

    def _run(self) -> None:
        while self._wake.wait() and not self._closed.is_set():
            self._wake.clear()
            while self._wait_for_tick():
                # `watching` raises at the limit of clients, where games have priority.
                with (
                    self._catch_errors("stream"),
                    self._streams.watch_stream(self._selector.name, "Dashboard") as stream,
                ):
                    try:
                        self._show_stream(stream)
                    finally:
                        self._lamp.set_enabled(False)
                        stream.set_override(None)
                self._status.show_notices(self._active_errors.values())
            self._selector.is_automatic = True

    def _wait_for_tick(self) -> bool:
        """Returns False once the dashboard is closed or no browser is connected."""
        return not self._closed.wait(_TICK_INTERVAL_S) and bool(self._server.get_clients())

    def _show_stream(self, stream: Stream) -> None:
        """Runs until the last browser disconnects or another stream is selected."""
        monitor, next_refresh_s = StreamMonitor(stream), 0.0
        while self._wait_for_tick() and self._selector.name == stream.name:
            if self._lamp_changed.is_set():
                self._lamp_changed.clear()
                next_refresh_s = 0.0
                with self._catch_errors("lamp"):
                    stream.set_override(self._lamp.compute_lighting())
            with self._catch_errors("camera image"):
                monitor.update()
                job = stream.latest_job
                self._images.show_camera(job, monitor.notice is None)
                self._stage.show_camera(job.frame if job else None)
            if time.monotonic() >= next_refresh_s:
                next_refresh_s = time.monotonic() + _REFRESH_INTERVAL_S
                self._refresh_page(stream, monitor.notice)

    def _refresh_page(self, stream: Stream, stream_notice: str | None) -> None:
        lighting = update.lighting if (update := stream.latest_lighting) else None
        is_live = stream_notice is None
        with self._catch_errors("lighting"):
            self._lamp.move_to_key_light(lighting.key if lighting else None)
            self._stage.show_lighting(lighting or NEUTRAL_LIGHTING)
            self._images.show_panorama(lighting, is_live or stream.is_overridden)
        with self._catch_errors("cues"):
            cues = get_cue_estimates(stream) if is_live else dict.fromkeys(stream.pipeline.cues)
            self._stage.show_cues(cues)
            self._images.show_cues(cues)
        with self._catch_errors("status"):
            self._status.show_rows(build_status_rows(stream, is_live))
        selector_notice = self._selector.update(may_switch=not stream.is_overridden)
        self._status.show_notices([*self._active_errors.values(), selector_notice, stream_notice])

    @contextmanager
    def _catch_errors(self, component: str) -> Iterator[None]:
        """Shows an exception on the page until `component` next updates. Repeats of an error are logged once."""
        self._active_errors.pop(component, None)
        try:
            yield
        except Exception as error:
            message = self._active_errors[component] = f"The dashboard failed to update the {component}: {error}"
            if self._logged_errors.get(component) != message:
                log.error("%s", message, exc_info=not isinstance(error, RoomlightError))
            self._logged_errors[component] = message
