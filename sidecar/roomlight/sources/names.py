"""Frame names: their order and their uniqueness."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".wmv", ".flv", ".ogv", ".gif"}
    | {".mpg", ".mpeg", ".ts", ".mts", ".m2ts"}
)


def _normalize_name(name: str) -> str:
    """Names that differ only in case or Unicode normalisation are the same file on Windows or macOS."""
    return unicodedata.normalize("NFC", name).casefold()


def get_natural_sort_key(path: Path) -> list[str | int]:
    """Sorts frame_2 before frame_10."""
    parts = re.split(r"(\d+)", _normalize_name(path.stem))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def create_frame_names(paths: Sequence[Path]) -> list[str]:
    """The stems if they are unique; otherwise the paths below the common directory, without their extensions."""
    names = [path.stem for path in paths]
    if len(set(map(_normalize_name, names))) < len(names):
        absolute_paths = [Path(os.path.abspath(path)) for path in paths]
        common_directory = os.path.commonpath([path.parent for path in absolute_paths])
        names = [path.relative_to(common_directory).with_suffix("").as_posix() for path in absolute_paths]
    return _deduplicate_names(names)


def _deduplicate_names(names: Sequence[str]) -> list[str]:
    """Appends ~2, ~3 and so on to repeated names."""
    reserved_names = set(map(_normalize_name, names))
    use_counts: Counter[str] = Counter()
    unique_names = []
    for name in names:
        key = _normalize_name(name)
        use_counts[key] += 1
        while use_counts[key] > 1 and f"{key}~{use_counts[key]}" in reserved_names:
            use_counts[key] += 1
        unique_names.append(f"{name}~{use_counts[key]}" if use_counts[key] > 1 else name)
    return unique_names
