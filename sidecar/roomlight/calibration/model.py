"""A camera's calibration, and its file format."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from roomlight.calibration.fisheye import rectify_view
from roomlight.camera import Intrinsics
from roomlight.errors import RoomlightError
from roomlight.frame import Frame, View, check_pose
from roomlight.output.files import write_new_file
from roomlight.sources.stereo import split_image

FILE_VERSION = 1
MAX_DELAY_S = 1.0


@dataclass(frozen=True, eq=False)
class Lens:
    intrinsics: Intrinsics | None = None
    camera_to_head: np.ndarray = field(default_factory=lambda: np.eye(4))
    """The head is OpenXR's VIEW space: between the eyes, looking along -Z."""

    def __post_init__(self) -> None:
        check_pose(self.camera_to_head, "camera_to_head")


@dataclass(frozen=True, eq=False)
class Calibration:
    """The default is a camera between the eyes, with no delay, whose frames keep their own intrinsics."""

    lenses: tuple[Lens, ...] = (Lens(),)
    """One, or the left and the right of a side-by-side image."""
    delay_s: float = 0.0
    """From capture to the time that the source stamps on a frame."""

    def __post_init__(self) -> None:
        if len(self.lenses) not in (1, 2):
            raise RoomlightError(f"A camera has one lens or two, not {len(self.lenses)}.")
        if not abs(self.delay_s) <= MAX_DELAY_S:
            raise RoomlightError(f"delay_s is in seconds and at most {MAX_DELAY_S:g}, not {self.delay_s}.")

    def apply(self, frame: Frame, head_to_world: np.ndarray | None = None) -> Frame:
        """Splits a frame into one posed view for each lens, and subtracts the delay from its time."""
        views = _split_side_by_side(frame) if len(self.lenses) == 2 else frame.views[:1]
        left, *right = (_apply_lens(lens, view, head_to_world) for lens, view in zip(self.lenses, views, strict=True))
        if left.rgb is not frame.rgb:  # A capture's mask and depth are aligned with the original image.
            frame = replace(frame, hand_mask=None, depth=None)
        return replace(
            frame,
            rgb=left.rgb,
            intrinsics=left.intrinsics,
            camera_to_world=left.camera_to_world,
            right_eye=right[0] if right else None,
            time_s=None if frame.time_s is None else frame.time_s - self.delay_s,
        )

    def save(self, path: Path) -> None:
        """Raises `FileExistsError` if `path` exists."""
        lenses = [_format_lens(lens) for lens in self.lenses]
        text = json.dumps({"version": FILE_VERSION, "delay_s": self.delay_s, "lenses": lenses}, indent=2)
        write_new_file(path, f"{text}\n".encode())

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        try:
            document = json.loads(path.read_bytes())
            if document["version"] != FILE_VERSION:
                raise RoomlightError(f"It is version {document['version']!r}, and this roomlight reads {FILE_VERSION}.")
            return cls(tuple(map(_parse_lens, document["lenses"])), float(document["delay_s"]))
        except OSError as error:
            raise RoomlightError(f"Cannot read {path}: {error.strerror}. `roomlight calibrate` writes it.") from error
        except KeyError as error:
            raise RoomlightError(f"{path} is not a calibration: it has no field {error}.") from error
        except (RoomlightError, TypeError, ValueError) as error:
            raise RoomlightError(f"{path} is not a usable calibration. {error}") from error


def _split_side_by_side(frame: Frame) -> tuple[View, ...]:
    """The left and the right view. A frame that already has both is not split."""
    if frame.right_eye is not None:
        return frame.views
    return tuple(View(rgb, None, frame.camera_to_world) for rgb in split_image(frame.rgb, axis=1))


def _apply_lens(lens: Lens, view: View, head_to_world: np.ndarray | None) -> View:
    height, width = view.rgb.shape[:2]
    intrinsics = lens.intrinsics
    # A different aspect ratio is a different crop of the sensor, which scaling cannot correct.
    if intrinsics and abs(width / height * intrinsics.height / intrinsics.width - 1) > 0.01:
        raise RoomlightError(
            f"The calibration is for views of {intrinsics.width}x{intrinsics.height}, "
            f"but this camera's are {width}x{height}. Run `roomlight calibrate` on it."
        )
    pose = view.camera_to_world if head_to_world is None else head_to_world @ lens.camera_to_head
    view = View(view.rgb, intrinsics or view.intrinsics, pose)
    return rectify_view(view) if intrinsics and intrinsics.fisheye else view


def _format_lens(lens: Lens) -> dict:
    intrinsics = lens.intrinsics and lens.intrinsics.get_opencv_fields()
    return {"intrinsics": intrinsics, "camera_to_head": lens.camera_to_head.tolist()}


def _parse_lens(document: dict) -> Lens:
    fields = document["intrinsics"]
    intrinsics = None if fields is None else Intrinsics(**fields)
    return Lens(
        intrinsics and replace(intrinsics, distortion=tuple(intrinsics.distortion)),
        np.array(document["camera_to_head"], float),
    )
