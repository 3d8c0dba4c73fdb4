"""Typed access to the fields of nerfstudio's `transforms.json`. `docs/captures.md` lists them."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from roomlight.errors import RoomlightError
from roomlight.frame import check_pose

FILE_NAME = "transforms.json"
VERSION_FIELD, VERSION = "roomlight_version", 1
MAX_FILE_BYTES = 512 * 2**20


@dataclass(frozen=True)
class Fields:
    """One JSON object. Every error names the file, the frame and the field. Null counts as absent."""

    values: dict[str, Any]
    file: Path
    location: str = ""

    def __contains__(self, field: str) -> bool:
        return self.values.get(field) is not None

    def create_error(self, message: str) -> RoomlightError:
        return RoomlightError(f"{self.file}{self.location}: {message}")

    def create_value_error(self, field: str, expected: str) -> RoomlightError:
        actual = json.dumps(self.values.get(field), ensure_ascii=False)
        return self.create_error(f"{field} must be {expected}, not {actual[:60]}{'...' * (len(actual) > 60)}.")

    @contextmanager
    def attribute_errors(self, field: str) -> Iterator[None]:
        try:
            yield
        except RoomlightError as error:
            raise self.create_error(f"{field}: {error}") from None

    def get_object(self, field: str) -> "Fields":
        """A nested object, which is empty when absent."""
        if field in self and not isinstance(self.values[field], dict):
            raise self.create_value_error(field, "an object")
        return Fields(self.values.get(field) or {}, self.file, f"{self.location}.{field}")

    def get_array(self, field: str, expected: str, *shapes: tuple[int, ...]) -> np.ndarray:
        try:
            # Like nerfstudio, this accepts numbers in quotes.
            array = np.array(self.values[field], float)
        except (KeyError, TypeError, ValueError, OverflowError):
            raise self.create_value_error(field, expected) from None
        if array.shape not in shapes or not np.isfinite(array).all() or isinstance(self.values[field], bool):
            raise self.create_value_error(field, expected)
        return array

    def get_number(self, field: str) -> float | None:
        return float(self.get_array(field, "a finite number", ())) if field in self else None

    def get_positive_number(self, field: str, upper_bound: float = math.inf) -> float | None:
        if (number := self.get_number(field)) is not None and not 0 < number < upper_bound:
            expected = "above 0" + f" and below {upper_bound:.6g}" * (upper_bound < math.inf)
            raise self.create_value_error(field, expected)
        return number

    def get_path(self, field: str) -> Path:
        """The file may not exist."""
        if not isinstance(text := self.values.get(field), str) or not text:
            raise self.create_value_error(field, "a file's path")
        path = self.file.parent / text.replace("\\", "/")
        # NeRF's Blender scenes and NeRFCapture omit the extension.
        candidates = (Path(f"{path}{suffix}") for suffix in ("", ".png", ".jpg", ".jpeg"))
        return next(filter(Path.is_file, candidates), path)

    def get_pose(self) -> np.ndarray | None:
        """Camera to the file's world."""
        if "transform_matrix" not in self:
            return None
        rows = self.get_array("transform_matrix", "4 rows of 4 finite numbers", (4, 4), (3, 4))
        if len(rows) == 4 and np.abs(rows[3] - (0, 0, 0, 1)).max() > 1e-4:
            raise self.create_error("the last row of transform_matrix must be 0, 0, 0, 1. Is it transposed?")
        pose = np.vstack([rows[:3], (0, 0, 0, 1)])
        with self.attribute_errors("transform_matrix"):
            check_pose(pose, "It")
        return pose


def read_document(file: Path) -> Fields:
    if file.stat().st_size > MAX_FILE_BYTES:
        raise RoomlightError(f"{file} is larger than the limit of {MAX_FILE_BYTES >> 20} MB. Split the capture.")
    try:
        values = json.loads(file.read_bytes())
    except UnicodeDecodeError:
        raise RoomlightError(f"{file} is not Unicode text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise RoomlightError(f"{file} is not valid JSON. {error}.") from None
    document = Fields(values if isinstance(values, dict) else {}, file)
    if (document.get_number(VERSION_FIELD) or VERSION) > VERSION:
        raise document.create_error(f"{VERSION_FIELD} is above {VERSION}, so a newer roomlight wrote it. Upgrade.")
    return document
