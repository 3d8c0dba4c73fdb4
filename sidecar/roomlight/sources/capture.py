"""A directory of images with a `transforms.json`, which may add intrinsics, poses, depth, times and hands."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from roomlight.frame import DEFAULT_FPS, Depth, Frame, HandJoints, View
from roomlight.sources.depth_file import read_depth_m
from roomlight.sources.intrinsics_fields import INTRINSICS_FIELDS, parse_image_size, parse_intrinsics
from roomlight.sources.mask_file import read_mask
from roomlight.sources.names import create_frame_names, get_natural_sort_key
from roomlight.sources.photo import read_photo
from roomlight.sources.transforms import VERSION_FIELD, Fields, read_document
from roomlight.sources.up_axis import DEFAULT_UP_AXIS, get_file_to_world, infer_up_axis

log = logging.getLogger(__name__)

_INHERITED_FIELDS = INTRINSICS_FIELDS | {"integer_depth_scale"}
_DEPTH_FIELDS = ("depth_file_path", "depth_path")  # nerfstudio's name, and instant-ngp's.


class Capture:
    """Frames play in order of time or, as in nerfstudio, of name."""

    live = False

    def __init__(self, file: Path, up_axis: str | None = None) -> None:
        document = read_document(file)
        entries = _sort_entries(_parse_entries(document))
        names = create_frame_names([entry.get_path("file_path") for entry in entries])
        self._entries = _remove_missing_files(dict(zip(names, entries, strict=True)))
        self._file_to_world = get_file_to_world(up_axis or _select_up_axis(document, list(self._entries.values())))
        self._warn_once = cache(log.warning)
        self.count = len(self._entries)

    def frames(self) -> Iterator[Frame]:
        for index, (name, entry) in enumerate(self._entries.items()):
            view, time_s = self._read_view(entry), entry.get_number("time")
            yield Frame(
                view.rgb,
                view.intrinsics,
                view.camera_to_world,
                time_s=index / DEFAULT_FPS if time_s is None else time_s,
                depth=self._read_depth(entry, view),
                right_eye=self._read_view(entry.get_object("right_eye")) if "right_eye" in entry else None,
                exposure=entry.get_positive_number("exposure"),
                joints=self._parse_joints(entry.get_object("joints")) if "joints" in entry else None,
                hand_mask=_read_hand_mask(entry, view) if "hand_mask_path" in entry else None,
                name=name,
                tracking_space_index=int(entry.get_number("tracking_space") or 0),
            )

    def _parse_pose(self, camera: Fields) -> np.ndarray | None:
        return None if (pose := camera.get_pose()) is None else self._file_to_world @ pose

    def _read_view(self, entry: Fields) -> View:
        path, stated_size = entry.get_path("file_path"), parse_image_size(entry)
        photo = read_photo(path)
        if stated_size and photo.has_exif_rotation:
            # Tools describe a photo either as displayed or as stored. Only the aspect ratio distinguishes them.
            stored_photo = read_photo(path, apply_orientation=False)
            if stored_photo.rgb.shape == photo.rgb.shape:
                raise entry.create_error(
                    f"file_path {path.name} is rotated by its EXIF orientation, and w and h do not show whether the"
                    " camera describes it before or after the rotation. Save it without that tag."
                )
            photo = stored_photo if _is_same_aspect_ratio(stated_size, stored_photo.rgb.shape[1::-1]) else photo
        height, width = photo.rgb.shape[:2]
        if stated_size and not _is_same_aspect_ratio(stated_size, (width, height)):
            raise entry.create_error(
                f"w and h are {stated_size[0]:g}x{stated_size[1]:g}, but {path.name} is {width}x{height}."
            )
        intrinsics = parse_intrinsics(entry, photo.rgb, self._warn_once) or photo.intrinsics
        return View(photo.rgb, intrinsics, self._parse_pose(entry))

    def _read_depth(self, entry: Fields, view: View) -> Depth | None:
        if (field := next((field for field in _DEPTH_FIELDS if field in entry), None)) is None:
            return None
        path, camera = entry.get_path(field), entry.get_object("depth_camera")
        metres_per_unit = entry.get_positive_number("integer_depth_scale")
        with entry.attribute_errors(field):
            depth_m = read_depth_m(path, metres_per_unit)
        intrinsics, (height, width) = parse_intrinsics(camera, depth_m, self._warn_once), depth_m.shape
        if intrinsics is None and width != height and (width > height) != (view.lens.width >= view.lens.height):
            raise entry.create_error(f"{field} {path.name} is {width}x{height}, which is transposed from the image.")
        return Depth(depth_m, intrinsics, self._parse_pose(camera), camera.get_number("time"))

    def _parse_joints(self, hands: Fields) -> tuple[HandJoints, ...]:
        if not hands.values.keys() <= {"left", "right"}:
            raise hands.create_error("the only hands are left and right.")
        rotation = self._file_to_world[:3, :3]
        return tuple(
            HandJoints(side, hands.get_array(side, "26 rows of 3 finite numbers", (26, 3)) @ rotation.T)
            for side in ("left", "right")
            if side in hands
        )


def _parse_entries(document: Fields) -> list[Fields]:
    frames = document.values.get("frames")
    if not frames or not isinstance(frames, list) or not all(isinstance(frame, dict) for frame in frames):
        raise document.create_value_error("frames", "a list of one or more objects")
    defaults = {field: value for field, value in document.values.items() if field in _INHERITED_FIELDS}
    overrides = ({field: value for field, value in frame.items() if value is not None} for frame in frames)
    return [Fields(defaults | values, document.file, f", frames[{index}]") for index, values in enumerate(overrides)]


def _sort_entries(entries: list[Fields]) -> list[Fields]:
    untimed_entries = [entry for entry in entries if "time" not in entry]
    if len(untimed_entries) == len(entries):
        return sorted(entries, key=lambda entry: get_natural_sort_key(entry.get_path("file_path")))
    if untimed_entries:
        raise untimed_entries[0].create_error("time is missing, though other frames have it.")
    return sorted(entries, key=lambda entry: entry.get_number("time") or 0)


def _remove_missing_files(entries: dict[str, Fields]) -> dict[str, Fields]:
    """Drops each frame whose image is missing and each other field whose file is missing, with one warning."""
    remaining_entries, errors = {}, []
    for name, entry in entries.items():
        paths = {field: entry.get_path(field) for field in (*_DEPTH_FIELDS, "hand_mask_path") if field in entry}
        if "right_eye" in entry:
            paths["right_eye"] = entry.get_object("right_eye").get_path("file_path")
        paths = {"file_path": entry.get_path("file_path")} | paths
        missing_fields = [field for field, path in paths.items() if not path.is_file()]
        errors += [
            entry.create_error(f"{field} names {paths[field]}, which does not exist.") for field in missing_fields
        ]
        if "file_path" not in missing_fields:
            remaining_entries[name] = replace(entry, values=entry.values | dict.fromkeys(missing_fields))
    if not remaining_entries:
        raise errors[0]
    if errors:
        log.warning(
            "Missing files: %d. Reading %d of %d frames. The first: %r",
            *(len(errors), len(remaining_entries), len(entries), str(errors[0])),
        )
    return remaining_entries


def _select_up_axis(document: Fields, entries: list[Fields]) -> str:
    poses = [pose for entry in entries if (pose := entry.get_pose()) is not None]
    if VERSION_FIELD in document or not poses:  # `record` always writes the default, however the camera was held.
        return DEFAULT_UP_AXIS
    if (up_axis := infer_up_axis(np.array(poses))) is None:
        raise document.create_error(
            "the poses do not show which axis points up. Give --up z (nerfstudio) or --up y (ARKit, ARCore, OpenXR); "
            "in Python, up_axis."
        )
    if up_axis != DEFAULT_UP_AXIS:
        log.warning("The capture's poses are %s up, and are read as such. --up overrides this.", up_axis.upper())
    return up_axis


def _is_same_aspect_ratio(size: tuple[float, ...], other: tuple[float, ...]) -> bool:
    """Whether one (width, height) is the other scaled, allowing for rounding."""
    return abs(size[0] * other[1] - size[1] * other[0]) <= max(*size, *other) + 0.01 * size[0] * other[1]


def _read_hand_mask(entry: Fields, view: View) -> np.ndarray:
    path, size = entry.get_path("hand_mask_path"), view.rgb.shape[1::-1]
    with entry.attribute_errors("hand_mask_path"):
        mask = read_mask(path)
    if not _is_same_aspect_ratio(mask.shape[::-1], size):
        raise entry.create_error(f"hand_mask_path {path.name} lacks the aspect ratio of the {size[0]}x{size[1]} image.")
    return cv2.resize(mask, size)
