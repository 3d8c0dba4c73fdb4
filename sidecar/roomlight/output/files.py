"""Output files and directories. Nothing that exists is ever replaced."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from roomlight.errors import RoomlightError

_FILE_MANAGER_METADATA = {".DS_Store", "Thumbs.db", "desktop.ini"}


def ensure_empty_directory(output_directory: Path) -> None:
    """Raises unless it is absent or empty, so that no input is overwritten and no two runs mix."""
    if not output_directory.exists():
        return
    if not output_directory.is_dir() or any(p.name not in _FILE_MANAGER_METADATA for p in output_directory.iterdir()):
        raise RoomlightError(f"{output_directory} exists and is not an empty directory. Give --out a new directory.")


@contextmanager
def open_new_file(path: Path) -> Iterator[BinaryIO]:
    """Raises `FileExistsError` if `path` exists. A block that fails or is interrupted leaves no partial file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    file = path.open("xb")
    try:
        with file:
            yield file
    except BaseException as error:
        path.unlink()
        if isinstance(error, OSError) and error.filename is None:
            error.filename = str(path)  # Only `open` sets it, and it identifies the disk that is full.
        raise


def write_new_file(path: Path, data: bytes | memoryview) -> None:
    with open_new_file(path) as file:
        file.write(data)
