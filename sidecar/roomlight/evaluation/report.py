"""Summarises measurements as Markdown tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from roomlight.evaluation.errors import LightErrors
from roomlight.evaluation.visits import Measurement

_CELL_WIDTH = 22
_COLUMNS = {"key (degrees)": 1, "render": 2, "brightness (stops)": 2, "colour (degrees)": 1}
"""The title and the number of decimals of each field of `LightErrors`."""


def format_report(measurements: Iterable[Measurement]) -> Iterator[str]:
    """Yields lines."""
    stages: dict[str, dict[str, list[LightErrors]]] = defaultdict(lambda: defaultdict(list))
    for stage, method, errors in measurements:
        stages[stage][method].append(errors)
    for stage, methods in stages.items():
        yield _format_row([stage, *_COLUMNS])
        yield _format_row(["-" * _CELL_WIDTH] * (1 + len(_COLUMNS)))
        for method, visits in methods.items():
            columns: np.ndarray = np.concatenate(visits, 1)
            yield _format_row([method, *map(_format_quartiles, columns, _COLUMNS.values())])
        yield ""
    key_count = np.isfinite(columns[0]).sum()
    yield f"Medians, with quartiles, of {len(visits)} visits. The key is scored in the {key_count} with a key light."


def _format_row(cells: list[str]) -> str:
    return f"| {' | '.join(cell.ljust(_CELL_WIDTH) for cell in cells)} |"


def _format_quartiles(values: np.ndarray, decimal_count: int) -> str:
    if np.isnan(values).all():
        return "none"
    lower, median, upper = (f"{value:.{decimal_count}f}" for value in np.nanquantile(values, [0.25, 0.5, 0.75]))
    return f"{median} ({lower} to {upper})"
