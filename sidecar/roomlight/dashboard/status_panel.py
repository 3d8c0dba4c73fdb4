"""The HTML of the right panel: notices and the status table. All text is escaped here."""

import html
import time
from collections.abc import Iterable

import viser

from roomlight.dashboard.stream_monitor import format_time

_HEARTBEAT_TIMEOUT_S = 5

# A suspended sidecar can send nothing, so the browser reveals the overlay by a delayed CSS animation.
# Each `show_notices` replaces the element, which restarts the delay.
_STYLE = f"""<style>
.roomlight-notice {{ margin: .4em .8em; padding: .5em .7em; font-size: .85em; overflow-wrap: anywhere;
    color: #ffe8b0; background: #4a3a12; border-radius: 4px }}
.roomlight-status {{ margin: .3em .8em; font-size: .85em }}
.roomlight-status th {{ padding-right: 1em; font-weight: normal; text-align: left; vertical-align: top;
    white-space: nowrap; opacity: .6 }}
.roomlight-status td {{ overflow-wrap: anywhere }}
.roomlight-overlay {{ position: fixed; inset: 0; z-index: 1000; display: grid; place-items: center; padding: 2em;
    color: #ffe8b0; background: #000d; pointer-events: none;
    visibility: hidden; animation: roomlight-reveal 0s {_HEARTBEAT_TIMEOUT_S}s forwards }}
@keyframes roomlight-reveal {{ to {{ visibility: visible }} }}
</style>"""


class StatusPanel:
    def __init__(self, gui: viser.GuiApi) -> None:
        gui.add_html(_STYLE)
        self._heartbeat, self._notices, self._table = (gui.add_html("") for _ in range(3))

    def show_notices(self, notices: Iterable[str | None]) -> None:
        """Skips None. It is also the heartbeat, so call it at least once a second."""
        self._notices.content = "".join(
            f'<p class="roomlight-notice">{html.escape(notice)}</p>' for notice in notices if notice
        )
        self._heartbeat.content = (
            f'<div class="roomlight-overlay">The sidecar has not responded since {format_time(time.perf_counter())}. '
            "It is suspended or has exited.</div>"
        )

    def show_rows(self, rows: Iterable[tuple[str, str]]) -> None:
        cells = "".join(f"<tr><th>{html.escape(label)}</th><td>{html.escape(text)}</td></tr>" for label, text in rows)
        self._table.content = f'<table class="roomlight-status">{cells}</table>'
