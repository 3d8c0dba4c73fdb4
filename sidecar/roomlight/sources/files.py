"""Selects the source for a path."""

from pathlib import Path

from roomlight.errors import RoomlightError
from roomlight.sources.capture import Capture
from roomlight.sources.hdr import is_hdr_file
from roomlight.sources.image_sequence import ImageSequence, select_color_images
from roomlight.sources.names import VIDEO_SUFFIXES
from roomlight.sources.photo import PHOTO_SUFFIXES
from roomlight.sources.source import Source
from roomlight.sources.transforms import FILE_NAME


def open_files(path: Path, up_axis: str | None = None, detect_panoramas: bool = True) -> Source:
    suffix = path.suffix.lower()
    if path.is_dir():
        # Hidden files include the ._NAME.jpg that macOS writes beside each image on a FAT volume.
        files = sorted(file for file in path.iterdir() if not file.name.startswith(".") and not file.is_dir())
        if transforms_file := _find_transforms_file(files):
            return Capture(transforms_file, up_axis)
        if not (image_paths := select_color_images(files)):
            raise RoomlightError(f"{path} holds neither images nor a {FILE_NAME}.")
        return ImageSequence(image_paths, detect_panoramas)
    if not path.is_file():
        raise RoomlightError(f"There is no file or directory {path}.")
    if suffix == ".json":
        return Capture(path, up_axis)
    if suffix in PHOTO_SUFFIXES:
        return ImageSequence([path], detect_panoramas)
    if suffix in VIDEO_SUFFIXES:
        from roomlight.sources.video import Video  # Deferred, since it loads FFmpeg.

        return Video(path, detect_panoramas)
    if is_hdr_file(path):
        raise RoomlightError(f"{path} has no camera frames. `serve`, without --fov, and `evaluate` take HDR panoramas.")
    raise RoomlightError(f"{path} is not a file type that roomlight reads. Use MP4, JPEG, PNG or {FILE_NAME}.")


def _find_transforms_file(files: list[Path]) -> Path | None:
    candidates = [file for file in files if file.name.lower().startswith("transforms") and ".json" in file.name.lower()]
    for file in candidates:
        if file.name.lower() == FILE_NAME:
            return file
    if candidates:  # Ignoring it would discard the poses.
        raise RoomlightError(f"{candidates[0]} looks like a capture's list of frames. Rename it to {FILE_NAME}.")
    return None
