"""Serves the constant light of a panorama in place of an estimate."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from roomlight.color import encode_srgb
from roomlight.frame import Frame
from roomlight.host.outputs import describe_panorama
from roomlight.lighting import CueEstimate, Lighting
from roomlight.pipeline import Pipeline
from roomlight.server.uniform_points import assign_uniform_points
from roomlight.sources import equirectangular, open_source
from roomlight.sources.hdr import is_hdr_file, read_hdr_panorama
from roomlight.sources.photo import PHOTO_SUFFIXES, read_photo


class KnownRoom:
    """A source that repeats one level view of a panorama, with the panorama's light."""

    live = False

    def __init__(self, srgb_panorama: np.ndarray, lighting: Lighting) -> None:
        self._frame = equirectangular.render_view(Frame(srgb_panorama), srgb_panorama, equirectangular.VIEW_COUNT - 1)
        self.lighting = replace(lighting, coverage=1.0)

    def frames(self) -> Iterator[Frame]:
        yield self._frame


class KnownLightPipeline:
    """A `StreamPipeline` that answers every frame with the same light and no hands."""

    cues: tuple[str, ...] = ()

    def __init__(self, lighting: Lighting) -> None:
        self._lighting = lighting
        self.evidence: dict[str, CueEstimate] = {}

    def compute_mattes(self, frame: Frame) -> tuple[np.ndarray, ...]:
        return tuple(np.zeros(view.rgb.shape[:2], np.uint8) for view in frame.views)

    def estimate_light(self, frame: Frame, mattes: tuple[np.ndarray, ...]) -> Lighting:
        return replace(self._lighting, time_s=frame.time_s or 0.0)

    def recentre(self, old_to_new: np.ndarray | None) -> None:
        """The panorama is fixed in the tracking space."""

    def set_points(self, points: Mapping[str, np.ndarray]) -> None:
        self._lighting = assign_uniform_points(self._lighting, points)


def open_known_room(path: Path, make_pipeline: Callable[[], Pipeline]) -> KnownRoom | None:
    """Returns None unless `path` is an HDR panorama or an equirectangular photo."""
    if is_hdr_file(path):
        radiance = read_hdr_panorama(path)
        return KnownRoom(encode_srgb(radiance), describe_panorama(radiance))
    if path.suffix.lower() not in PHOTO_SUFFIXES or not path.is_file():
        return None
    if (panorama := equirectangular.extract_panorama(read_photo(path))) is None:
        return None
    # A photo clips its lamps, so the pipeline restores their power, once.
    pipeline = make_pipeline()
    for frame in open_source(path).frames():
        lighting = pipeline.process(frame).lighting
    return KnownRoom(panorama, lighting)
