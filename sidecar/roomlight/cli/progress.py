"""A progress bar over frames."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

_ItemT = TypeVar("_ItemT")


def track_progress(items: Iterable[_ItemT], description: str, total: int | None) -> Iterator[_ItemT]:
    """Draws on standard error, and only when that is a terminal."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    if not console.is_terminal:  # In rich 13, even a disabled bar prints an empty line.
        yield from items
        return
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task(description, total=total or None)
        for item in items:
            yield item
            bar.advance(task)
