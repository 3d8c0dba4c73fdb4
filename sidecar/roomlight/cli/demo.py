"""`roomlight demo`"""

import logging
import os
import shutil
import subprocess
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from roomlight import bundled
from roomlight.cli.dashboard_options import DashboardPort
from roomlight.cli.network_options import Port, run_sidecar
from roomlight.server.limits import DEFAULT_PORT

if TYPE_CHECKING:
    from roomlight.server.sidecar import Sidecar


def demo(
    port: Port = DEFAULT_PORT,
    dashboard_port: DashboardPort = None,
    open_windows: Annotated[
        bool, typer.Option("--open/--no-open", help="Open the dashboard and the Godot demo.")
    ] = True,
) -> None:
    """Serve a bundled capture and show its light. No headset is needed."""
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        from roomlight.pipeline import Pipeline
        from roomlight.sources import open_source

        sidecar = stack.enter_context(run_sidecar(Pipeline, open_source(bundled.DEMO_CAPTURE), port=port))
        if open_windows:
            stack.enter_context(_run_godot_demo(sidecar.port))

        from roomlight.dashboard.app import Dashboard

        dashboard = stack.enter_context(closing(Dashboard(sidecar.streams, dashboard_port)))
        print(f"Dashboard: {dashboard.url}", flush=True)
        if open_windows:
            threading.Thread(target=webbrowser.open, args=(dashboard.url,), daemon=True).start()
        _show_terminal_status(sidecar)


def _show_terminal_status(sidecar: "Sidecar") -> None:
    from rich.console import Console
    from rich.live import Live

    from roomlight.dashboard.status import build_status_rows
    from roomlight.dashboard.terminal import render_live_view

    logging.getLogger("roomlight.server").setLevel(logging.WARNING)  # The status view lists the connected clients.
    console = Console()
    with sidecar.streams.watch_stream("", "Terminal") as stream:
        if console.is_interactive:
            with Live(console=console, auto_refresh=False) as live:
                while not sidecar.wait(0.25):
                    live.update(render_live_view(stream), refresh=True)
        while not sidecar.wait(1):
            if stream.latest_lighting:
                print(": ".join(build_status_rows(stream)[0]), flush=True)


@contextmanager
def _run_godot_demo(port: int) -> Iterator[None]:
    candidates = filter(
        None, (os.environ.get("GODOT"), "godot4", "godot", "/Applications/Godot.app/Contents/MacOS/Godot")
    )
    if not (godot := next(filter(None, map(shutil.which, candidates)), None)):
        print("To see the light in a game too, put Godot 4.6 or later on the PATH, or set GODOT to its file.")
        yield
        return
    # A copy, since Godot writes its caches into the project.
    with tempfile.TemporaryDirectory(prefix="roomlight-demo-", ignore_cleanup_errors=True) as project_directory:
        shutil.copytree(
            bundled.GODOT_DEMO, project_directory, ignore=shutil.ignore_patterns(".godot"), dirs_exist_ok=True
        )
        print(f"Opening the Godot demo with {godot}. It needs 4.6 or later.")
        null = subprocess.DEVNULL
        command = [godot, "--path", project_directory, "--", f"--port={port}"]
        with subprocess.Popen(command, stdin=null, stdout=null, stderr=null) as process:
            try:
                yield
            finally:
                process.kill()
                process.wait()
