"""Writes the captures that `Capture` reads."""

import json
import os
from io import FileIO
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np

from roomlight.camera import Intrinsics
from roomlight.frame import DEFAULT_FPS, Depth, Frame, View
from roomlight.images import write_image
from roomlight.output.files import ensure_empty_directory, write_new_file
from roomlight.sources.intrinsics_fields import format_intrinsics
from roomlight.sources.transforms import FILE_NAME, VERSION, VERSION_FIELD
from roomlight.sources.up_axis import DEFAULT_UP_AXIS, get_file_to_world

# Lossless images cannot be written at a camera's frame rate.
_JPEG_PARAMETERS = (
    *(cv2.IMWRITE_JPEG_QUALITY, 95),
    *(cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444),
)
_HEADER, _FOOTER = f'{{"{VERSION_FIELD}": {VERSION}, "frames": [\n'.encode(), b"\n]}\n"
_WORLD_TO_FILE = get_file_to_world(DEFAULT_UP_AXIS).T


class CaptureWriter:
    """No file exists before the first `add`, and the capture is complete after each, so the process may be killed.

    A frame's images are written first. Then one write replaces the footer with its entry and a new footer.
    """

    def __init__(self, output_directory: Path) -> None:
        ensure_empty_directory(output_directory)
        output_directory.mkdir(parents=True, exist_ok=True)
        self._directory = output_directory
        self._file: FileIO | None = None
        self.count = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._file:
            self._file.close()

    def add(self, frame: Frame) -> None:
        name = frame.name or f"{self.count:06}"
        entry = self._write_view(frame, f"images/{name}.jpg")
        entry["time"] = self.count / DEFAULT_FPS if frame.time_s is None else frame.time_s
        if frame.tracking_space_index:
            entry["tracking_space"] = frame.tracking_space_index
        if frame.right_eye is not None:
            entry["right_eye"] = self._write_view(frame.right_eye, f"right_eye/{name}.jpg")
        if frame.depth is not None:
            entry |= self._write_depth(frame.depth, f"depth/{name}.png")
        if frame.exposure is not None:
            entry["exposure"] = frame.exposure
        if frame.joints is not None:
            entry["joints"] = {
                hand.side: (hand.positions @ _WORLD_TO_FILE[:3, :3].T).round(6).tolist() for hand in frame.joints
            }
        if frame.hand_mask is not None:
            entry["hand_mask_path"] = f"hand_masks/{name}.png"
            write_image(self._directory / entry["hand_mask_path"], frame.hand_mask)
        data = json.dumps(entry, default=float).encode() + _FOOTER
        if self._file:
            _replace_footer(self._file, b",\n" + data)
        else:
            write_new_file(self._directory / FILE_NAME, _HEADER + data)
            self._file = FileIO(self._directory / FILE_NAME, "r+")
        self.count += 1

    def _write_view(self, view: View, path: str) -> dict[str, Any]:
        write_image(self._directory / path, view.rgb, _JPEG_PARAMETERS)
        return {"file_path": path} | _format_camera(view.intrinsics and view.lens, view.camera_to_world)

    def _write_depth(self, depth: Depth, path: str) -> dict[str, Any]:
        write_image(self._directory / path, depth.millimetres())
        camera = _format_camera(depth.intrinsics, depth.camera_to_world)
        if depth.time_s is not None:
            camera["time"] = depth.time_s
        return {"depth_file_path": path} | ({"depth_camera": camera} if camera else {})


def _replace_footer(file: FileIO, data: bytes) -> None:
    footer_offset = file.seek(-len(_FOOTER), os.SEEK_END)
    try:
        while data:
            data = data[file.write(data) :]
    except OSError:  # The disk is full, and part of the entry may have been written.
        file.truncate(footer_offset + len(_FOOTER))
        file.seek(footer_offset)
        file.write(_FOOTER)
        raise


def _format_camera(intrinsics: Intrinsics | None, pose: np.ndarray | None) -> dict[str, Any]:
    fields = {} if intrinsics is None else format_intrinsics(intrinsics)
    if pose is not None:
        fields["transform_matrix"] = (_WORLD_TO_FILE @ pose).round(8).tolist()
    return fields
