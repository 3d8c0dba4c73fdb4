"""The messages sent to subscribers. Each variant is serialized once and shared."""

import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from roomlight.frame import Frame
from roomlight.lighting import Lighting
from roomlight.server import encode
from roomlight.server.encode_patches import encode_patches
from roomlight.v1 import lighting_pb2 as pb

if TYPE_CHECKING:
    from roomlight.pipeline import Result


@dataclass(frozen=True)
class HandsUpdate:
    with_color: bytes
    alpha_only: bytes

    @classmethod
    def from_mattes(cls, frame: Frame, mattes: tuple[np.ndarray, ...], info: pb.FrameInfo, include_color: bool) -> Self:
        """Without `include_color`, both variants hold only the alpha."""
        update = pb.Update(hands=pb.HandCutout(frame=info, patches=encode_patches(frame, mattes, include_color)))
        with_color = update.SerializeToString()
        for patch in update.hands.patches:
            patch.ClearField("color_jpeg")
        return cls(with_color, update.SerializeToString() if include_color else with_color)


class LightingUpdate:
    """Serialized lazily, since most updates are sent without their panoramas."""

    def __init__(self, lighting: Lighting, info: pb.FrameInfo) -> None:
        self.lighting, self._info = lighting, info
        self._variants: dict[bool, bytes] = {}
        self._lock = threading.Lock()

    def serialize(self, include_panoramas: bool) -> bytes:
        with self._lock:
            if include_panoramas not in self._variants:
                message = encode.encode_lighting(self.lighting, self._info, include_panoramas)
                self._variants[include_panoramas] = pb.Update(lighting=message).SerializeToString()
            return self._variants[include_panoramas]


def serialize_updates(frame: Frame, result: "Result", known_shape_id: int | None = None) -> tuple[bytes, bytes]:
    """Returns the hands and lighting `Update`s for a subscriber that already has the shape `known_shape_id`."""
    info = encode.encode_frame_info(frame)
    return (
        HandsUpdate.from_mattes(frame, result.mattes, info, include_color=True).with_color,
        LightingUpdate(result.lighting, info).serialize(result.lighting.shape_id != known_shape_id),
    )
