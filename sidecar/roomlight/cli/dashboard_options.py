"""The option of the commands that serve the dashboard."""

from typing import Annotated

import typer

DashboardPort = Annotated[
    int | None,
    typer.Option(min=0, max=65535, help="Serve the dashboard on this port, or the next free one; 0 selects any."),
]
