"""The Stream dropdown."""

import viser

from roomlight.dashboard.status import escape_name
from roomlight.dashboard.stream_monitor import is_receiving_frames
from roomlight.server.streams import Streams

_DEFAULT_LABEL = "default"


class StreamSelector:
    def __init__(self, gui: viser.GuiApi, streams: Streams) -> None:
        self.is_automatic = True
        """True until the user selects a stream. Meanwhile the selection moves to a stream that has frames."""
        self._streams = streams
        self._names_by_label = {_DEFAULT_LABEL: ""}
        self._dropdown = gui.add_dropdown("Stream", [_DEFAULT_LABEL])
        self._dropdown.on_update(self._handle_selection)

    @property
    def name(self) -> str:
        return self._names_by_label.get(self._dropdown.value, "")

    def update(self, may_switch: bool) -> str | None:
        """Refreshes the options. Returns a notice if the selected stream has no frames and another has."""
        self._names_by_label, active_labels = {}, []
        for stream in self._streams:
            label = escape_name(stream.name) or _DEFAULT_LABEL
            while label in self._names_by_label:
                label += " (named)"
            self._names_by_label[label] = stream.name
            if is_receiving_frames(stream):
                active_labels.append(label)
        if self._dropdown.options != tuple(self._names_by_label):
            self._dropdown.options = tuple(self._names_by_label)
        if not active_labels or self._dropdown.value in active_labels:
            return None
        if self.is_automatic and may_switch:
            self._dropdown.value = active_labels[0]  # type: ignore[misc]  # mypy misses viser's setter.
            return None
        return f"Frames are arriving on another stream: {', '.join(active_labels)}. Select it under Stream."

    def _handle_selection(self, event: viser.GuiEvent) -> None:
        if event.client:
            self.is_automatic = False
