"""The live view in a terminal."""

import cv2
import numpy as np
from rich.color import Color
from rich.style import Style
from rich.table import Table
from rich.text import Text

from roomlight.color import apply_tone_mapping
from roomlight.dashboard.status import build_status_rows
from roomlight.server.stream import Stream

_ROW_COUNT, _COLUMN_COUNT = 9, 36  # A character is about twice as tall as wide.


def render_live_view(stream: Stream) -> Table:
    """Returns the panorama beside the status rows."""
    status = Table.grid(padding=(0, 2))
    for label, text in build_status_rows(stream):
        status.add_row(Text(label, "dim"), Text(text))
    view = Table.grid(padding=(0, 2))
    update = stream.latest_lighting
    view.add_row(_render_blocks(update.lighting.panorama) if update else "", status)
    return view


def _render_blocks(panorama: np.ndarray) -> Text:
    text = Text(no_wrap=True, overflow="crop")
    for row in apply_tone_mapping(
        cv2.resize(panorama, (_COLUMN_COUNT, _ROW_COUNT), interpolation=cv2.INTER_AREA)
    ).tolist():
        for rgb in row:
            text.append(" ", Style(bgcolor=Color.from_rgb(*rgb)))
        text.append("\n")
    return text
