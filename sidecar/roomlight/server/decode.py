"""Messages to value types. Invalid input raises `RoomlightError`. Sizes are checked before pixels are decoded."""

import math
from collections.abc import Sequence
from typing import Literal

import cv2
import numpy as np

from roomlight.camera import Intrinsics
from roomlight.errors import RoomlightError
from roomlight.frame import MAX_PIXELS, Depth, Frame, HandJoints, View
from roomlight.images import decode_image
from roomlight.server.limits import MAX_DEPTH_PIXELS, MAX_NAME_LENGTH
from roomlight.v1 import lighting_pb2 as pb

_SIDES: dict[int, Literal["left", "right"]] = {pb.SIDE_LEFT: "left", pb.SIDE_RIGHT: "right"}
_MAX_SIDE_LENGTH = 16384


def validate_name(text: str) -> str:
    if len(text) > MAX_NAME_LENGTH:
        raise RoomlightError(f"A name has {len(text)} characters; the limit is {MAX_NAME_LENGTH}.")
    return text


def decode_vec3(message: pb.Vec3) -> np.ndarray:
    if not math.isfinite(message.x + message.y + message.z):
        raise RoomlightError("A position has a non-finite coordinate.")
    return np.array([message.x, message.y, message.z])


def decode_pose(message: pb.Pose) -> np.ndarray:
    x, y, z, w = message.rotation.x, message.rotation.y, message.rotation.z, message.rotation.w
    if not abs((length := math.hypot(x, y, z, w)) - 1) < 0.05:
        raise RoomlightError(f"A pose's rotation must be a quaternion of length 1, not {length:g}.")
    # OpenCV, as in `encode_pose`: importing SciPy's rotations would delay the first light by 0.5 s.
    pose, sine = np.eye(4), math.hypot(x, y, z)
    pose[:3, :3] = cv2.Rodrigues(np.array([x, y, z]) * (2 * math.atan2(sine, w) / max(sine, 1e-12)))[0]
    pose[:3, 3] = decode_vec3(message.position)
    return pose


def decode_intrinsics(message: pb.Intrinsics) -> Intrinsics:
    m = message  # Six coefficients suffice for `Intrinsics` to reject an excess.
    return Intrinsics(m.width, m.height, m.fx, m.fy, m.cx, m.cy, tuple(m.distortion[:6]), m.fisheye)


def decode_panorama(message: pb.Panorama) -> np.ndarray:
    packed = np.frombuffer(message.rgb9e5, "<u4").reshape(message.height, message.width, 1)
    return ((packed >> np.array([0, 9, 18]) & 511) * np.exp2((packed >> 27) - 24.0)).astype(np.float32)


def decode_joints(hands: Sequence[pb.HandJoints]) -> tuple[HandJoints, ...] | None:
    if not hands:
        return None
    if len(hands) > 2 or len({hand.side for hand in hands} & _SIDES.keys()) != len(hands):
        raise RoomlightError("Joints must be of a left hand, a right hand, or one of each.")
    tracked_hands = [hand for hand in hands if hand.positions]
    if any(len(hand.positions) != 78 for hand in tracked_hands):
        raise RoomlightError("A tracked hand must have 78 numbers: x, y and z for each of 26 joints.")
    return tuple(HandJoints(_SIDES[hand.side], np.array(list(hand.positions)).reshape(26, 3)) for hand in tracked_hands)


def decode_frame(message: pb.Frame) -> Frame:
    if len(message.views) not in (1, 2):
        raise RoomlightError(f"A frame has one view or two, not {len(message.views)}.")
    for view in message.views:
        if view.encoding != pb.ENCODING_JPEG or view.width or view.height:  # A JPEG has its size in its header.
            _check_size(view.width, view.height, MAX_PIXELS, "image")
    left, *right = (View(_decode_pixels(view), *_decode_camera(view)) for view in message.views)
    return Frame(
        left.rgb,
        left.intrinsics,
        left.camera_to_world,
        time_s=message.capture_time_s or None,
        depth=_decode_depth(message.depth) if message.HasField("depth") else None,
        right_eye=right[0] if right else None,
        exposure=message.exposure or None,
        joints=decode_joints(message.hands),
    )


def _check_size(width: int, height: int, max_pixel_count: int, description: str) -> None:
    if not 0 < width * height <= max_pixel_count or max(width, height) > _MAX_SIDE_LENGTH:
        raise RoomlightError(
            f"The {description} is {width}x{height}; "
            f"it must have 1 to {max_pixel_count:,} pixels, and at most {_MAX_SIDE_LENGTH} a side."
        )


def _decode_camera(message: pb.View | pb.Depth) -> tuple[Intrinsics | None, np.ndarray | None]:
    return (
        decode_intrinsics(message.intrinsics) if message.HasField("intrinsics") else None,
        decode_pose(message.camera_to_world) if message.HasField("camera_to_world") else None,
    )


def _decode_plane(data: bytes, shape: tuple[int, ...], description: str) -> np.ndarray:
    if len(data) != math.prod(shape):
        raise RoomlightError(
            f"The {description} has {len(data)} bytes, but {shape[1]}x{shape[0]} needs {math.prod(shape)}."
        )
    return np.frombuffer(data, np.uint8).reshape(shape)


def _decode_pixels(view: pb.View) -> np.ndarray:
    width, height = view.width, view.height
    if view.encoding == pb.ENCODING_JPEG:
        return _decode_jpeg(view.data, width, height)
    if view.encoding == pb.ENCODING_RGB8:
        return _decode_plane(view.data, (height, width, 3), "RGB image")
    if view.encoding == pb.ENCODING_YCBCR:
        y = _decode_plane(view.data, (height, width), "Y plane")
        chroma = _decode_plane(view.chroma, ((height + 1) // 2, (width + 1) // 2, 2), "CbCr plane")
        # OpenCV's own two-plane conversions assume limited-range values.
        cb, cr = (cv2.resize(plane, None, fx=2, fy=2)[:height, :width] for plane in cv2.split(chroma))
        return cv2.cvtColor(cv2.merge([y, cr, cb]), cv2.COLOR_YCrCb2RGB)
    raise RoomlightError(f"Image encoding {view.encoding} is unknown to this sidecar. Update roomlight.")


def _decode_jpeg(data: bytes, width: int, height: int) -> np.ndarray:
    rgb = decode_image(data, "The pushed image", cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)
    _check_size(rgb.shape[1], rgb.shape[0], MAX_PIXELS, "JPEG")
    if (width or height) and rgb.shape[:2] != (height, width):
        raise RoomlightError(f"The JPEG is {rgb.shape[1]}x{rgb.shape[0]}, but its view says {width}x{height}.")
    return rgb


def _decode_depth(message: pb.Depth) -> Depth:
    _check_size(message.width, message.height, MAX_DEPTH_PIXELS, "depth map")
    if not math.isfinite(message.capture_time_s):
        raise RoomlightError("The depth map's capture_time_s must be a finite number.")
    millimetres = _decode_plane(message.millimetres, (message.height, message.width, 2), "depth map").view("<u2")[
        ..., 0
    ]
    return Depth(millimetres * np.float32(0.001), *_decode_camera(message), message.capture_time_s or None)
