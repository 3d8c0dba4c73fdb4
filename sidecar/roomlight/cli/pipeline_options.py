"""Options of the commands that run a pipeline."""

from collections.abc import Sequence
from typing import Annotated, Literal

import typer

from roomlight.errors import RoomlightError

ALL_CUES = "hands,objects,room,scene"

Cues = Annotated[str, typer.Option(help="A comma-separated list of the cues to use.")]
Device = Annotated[Literal["cpu", "cuda"], typer.Option(help="Where the networks run.")]


def parse_cues(text: str) -> list[str]:
    from roomlight.pipeline import CUES

    return parse_choices("--cues", text, CUES)


def parse_choices(option: str, text: str, choices: Sequence[str]) -> list[str]:
    """Parses a comma-separated subset of `choices`, and returns it in their order."""
    requested = {name.strip().lower() for name in text.split(",")} - {""}
    if not requested or not requested <= set(choices):
        raise RoomlightError(f'{option} takes one or more of {",".join(choices)}, not "{text}".')
    return [name for name in choices if name in requested]
