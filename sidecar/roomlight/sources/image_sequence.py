"""A list of image files, played in order."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from roomlight.errors import RoomlightError
from roomlight.frame import DEFAULT_FPS, Frame
from roomlight.images import open_image, read_image_bytes
from roomlight.sources import equirectangular
from roomlight.sources.names import create_frame_names, get_natural_sort_key
from roomlight.sources.photo import HEIF_SUFFIXES, PHOTO_SUFFIXES, Photo, read_photo
from roomlight.sources.stereo import StereoSplitter

log = logging.getLogger(__name__)

_COLOR_WORDS = {"color", "colour", "rgb", "image", "img", "frame"}
_AUXILIARY_WORDS = {"depth", "disparity", "confidence", "conf", "normal", "normals", "mask", "matte", "label", "seg"}
_PANORAMA_VIEW_INTERVAL_S = 0.25


class ImageSequence:
    """Skips unreadable files with a warning, unless none is readable."""

    live = False

    def __init__(self, paths: Sequence[Path], detect_panoramas: bool) -> None:
        self._paths, self._names, self._detect_panoramas = paths, create_frame_names(paths), detect_panoramas
        self._warn_once = cache(log.warning)
        self.count = len(paths)

    def frames(self) -> Iterator[Frame]:
        splitter, panorama_duration_s, space_index = StereoSplitter(self._warn_once), 0.0, 0
        for index, (name, photo) in enumerate(self._read_photos()):
            time_s = index / DEFAULT_FPS + panorama_duration_s
            frame = Frame(photo.rgb, photo.intrinsics, time_s=time_s, name=name, tracking_space_index=space_index)
            panorama = equirectangular.extract_panorama(photo) if self._detect_panoramas else None
            if panorama is None:
                yield splitter.split_frame(frame)
            else:
                # Its world frame is unrelated to those of the images before and after it.
                frame, space_index = replace(frame, tracking_space_index=space_index + 1), space_index + 2
                for view_index in range(equirectangular.VIEW_COUNT):
                    is_last = view_index == equirectangular.VIEW_COUNT - 1
                    yield replace(
                        equirectangular.render_view(frame, panorama, view_index),
                        name=name if is_last else f"{name}.view{view_index:02}",
                        time_s=time_s + view_index * _PANORAMA_VIEW_INTERVAL_S,
                    )
                panorama_duration_s += equirectangular.VIEW_COUNT * _PANORAMA_VIEW_INTERVAL_S

    def _read_photos(self) -> Iterator[tuple[str, Photo]]:
        errors = []
        for name, path in zip(self._names, self._paths, strict=True):
            try:
                yield name, read_photo(path)
            except (RoomlightError, OSError) as error:
                errors.append(str(error))
        if len(errors) == len(self._paths):
            raise RoomlightError(errors[0])
        if errors:
            self._warn_once("Skipped %d of %d images. The first error: %r", len(errors), len(self._paths), errors[0])


def select_color_images(files: Sequence[Path]) -> list[Path]:
    """The images in playback order, without the depth maps, masks and HEIF originals that accompany other images."""
    groups = defaultdict(list)
    for path in files:
        if path.suffix.lower() in PHOTO_SUFFIXES:
            groups[tuple(word for word in _split_stem(path) if word not in _COLOR_WORDS | _AUXILIARY_WORDS)].append(
                path
            )
    selected_paths, auxiliary_paths = [], []
    for group in groups.values():
        color_paths = ([path for path in group if not _is_auxiliary(path)] if len(group) > 1 else []) or group
        auxiliary_paths += [path for path in group if path not in color_paths]
        exported_stems = {path.stem for path in color_paths if path.suffix.lower() not in HEIF_SUFFIXES}
        selected_paths += [
            path for path in color_paths if path.suffix.lower() not in HEIF_SUFFIXES or path.stem not in exported_stems
        ]
    if auxiliary_paths:
        log.warning("Skipped %d depth maps or masks, such as %r.", len(auxiliary_paths), auxiliary_paths[0].name)
    return sorted(selected_paths, key=get_natural_sort_key)


def _split_stem(path: Path) -> list[str]:
    return re.findall(r"\d+|[^\W\d_]+", path.stem.casefold())


def _is_auxiliary(path: Path) -> bool:
    """Whether its name says so, or it is 16-bit grey, as depth maps are."""
    if not _AUXILIARY_WORDS.isdisjoint(_split_stem(path)):
        return True
    try:
        with open_image(read_image_bytes(path), str(path)) as header:
            return header.mode.startswith("I")
    except RoomlightError:  # Playback reports it.
        return False
