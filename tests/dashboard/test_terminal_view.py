import io

from rich.console import Console

from roomlight.dashboard.terminal import render_live_view
from tests.dashboard.evidence import create_evidence
from tests.server.scripted import ScriptedSidecar, create_lamp_lighting, wait_until


def render_text(stream):
    console = Console(file=io.StringIO(), width=120)
    console.print(render_live_view(stream))
    return console.file.getvalue()


def test_the_terminal_shows_the_light_and_names_as_plain_text():
    with (
        ScriptedSidecar(create_lamp_lighting((-1, 1, 0))) as sidecar,
        sidecar.streams.watch_stream("", "[/red]\x1b[2J") as stream,
    ):
        assert "waiting for frames" in render_text(stream)
        sidecar.submit_frame()
        wait_until(lambda: stream.latest_lighting)
        text = render_text(stream)
    assert "90° left, 45° up" in text
    assert "Connected     [/red]\\x1b[2J" in text and "\x1b" not in text


def test_a_cues_direction_is_shown():
    with ScriptedSidecar() as sidecar:
        sidecar.pipeline.evidence = {"objects": create_evidence((1, 1, 0), 1)}
        assert "90° right, 45° up" in render_text(sidecar.streams.default)
