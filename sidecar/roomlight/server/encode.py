"""Value types to messages."""

import math

import cv2
import numpy as np

from roomlight.camera import Intrinsics
from roomlight.frame import Frame, HandJoints, View
from roomlight.lighting import HandsReading, Light, Lighting, PointLighting
from roomlight.v1 import lighting_pb2 as pb

SIDES = {"left": pb.SIDE_LEFT, "right": pb.SIDE_RIGHT}
_LARGEST_RGB9E5 = 65408.0


def encode_vec3(vector: np.ndarray) -> pb.Vec3:
    x, y, z = vector.tolist()
    return pb.Vec3(x=x, y=y, z=z)


def encode_rgb(color: np.ndarray) -> pb.Rgb:
    r, g, b = color.tolist()
    return pb.Rgb(r=r, g=g, b=b)


def encode_pose(matrix: np.ndarray | None) -> pb.Pose | None:
    if matrix is None:
        return None
    turn = cv2.Rodrigues(matrix[:3, :3].astype(float))[0].ravel()
    angle = math.hypot(*turn)
    x, y, z = (turn * (math.sin(angle / 2) / max(angle, 1e-12))).tolist()
    return pb.Pose(position=encode_vec3(matrix[:3, 3]), rotation=pb.Quat(x=x, y=y, z=z, w=math.cos(angle / 2)))


def encode_intrinsics(lens: Intrinsics | None) -> pb.Intrinsics | None:
    return None if lens is None else pb.Intrinsics(**lens.get_opencv_fields())


def encode_frame_info(frame: Frame, frame_id: int = 0) -> pb.FrameInfo:
    return pb.FrameInfo(
        id=frame_id,
        capture_time_s=frame.time_s,
        camera_to_world=encode_pose(frame.camera_to_world),
        space=pb.SPACE_CAMERA if frame.camera_to_world is None else pb.SPACE_STAGE,
    )


def encode_panorama(radiance: np.ndarray) -> pb.Panorama:
    """Three 9-bit mantissas under the 5-bit exponent of the largest, as in GL's EXT_texture_shared_exponent."""
    # fmax turns a NaN into 0.
    planes = np.fmin(np.fmax(radiance.transpose(2, 0, 1), 0, dtype=np.float32, order="C"), _LARGEST_RGB9E5)
    # Rounding the largest first gives it the next exponent when its mantissa would overflow.
    exponent = (((planes.max(0).view(np.int32) + (1 << 14)) >> 23) - 111).clip(0, 31)
    scale = ((151 - exponent) << 23).view(np.float32)  # 2 ** (24 - exponent)
    r, g, b = np.rint(planes * scale).astype(np.uint32)
    packed = r | g << 9 | b << 18 | exponent.view(np.uint32) << 27
    return pb.Panorama(width=radiance.shape[1], height=len(radiance), rgb9e5=packed.astype("<u4").tobytes())


def encode_lighting(value: Lighting, frame: pb.FrameInfo | None = None, panoramas: bool = True) -> pb.Lighting:
    message = pb.Lighting(
        frame=frame or pb.FrameInfo(capture_time_s=value.time_s),
        key=_encode_light(value.key) if value.key else None,
        lesser=[_encode_light(light) for light in value.lesser],
        harmonics=_encode_harmonics(value.harmonics),
        remainder_harmonics=_encode_harmonics(value.remainder_harmonics),
        shape_id=value.shape_id,
        panorama=encode_panorama(value.panorama) if panoramas else None,
        remainder_panorama=encode_panorama(value.remainder_panorama) if panoramas else None,
        gain=encode_rgb(value.gain),
        coverage=value.coverage,
        confidence=value.confidence,
        hands=_encode_hands_reading(value.hands) if value.hands else None,
        points=[_encode_point(point) for point in value.points],
        room_level=value.room_level,
        switch_count=value.switch_count,
    )
    # The light stays world-locked through a frame that has lost its pose, so it names its own space.
    if value.space == "stage":
        message.frame.space = pb.SPACE_STAGE
    else:
        message.frame.space = pb.SPACE_CAMERA
        message.frame.ClearField("camera_to_world")
    return message


def encode_frame(value: Frame, frame_id: int = 0, encoding: pb.Encoding = pb.ENCODING_RGB8) -> pb.Frame:
    """As an engine would push it."""
    message = pb.Frame(
        id=frame_id,
        capture_time_s=value.time_s,
        views=[_encode_view(view, encoding) for view in value.views],
        exposure=value.exposure,
        hands=encode_joints(value.joints),
    )
    if depth := value.depth:
        message.depth.CopyFrom(
            pb.Depth(
                width=depth.metres.shape[1],
                height=depth.metres.shape[0],
                millimetres=depth.millimetres().astype("<u2").tobytes(),
                intrinsics=encode_intrinsics(depth.intrinsics),
                camera_to_world=encode_pose(depth.camera_to_world),
                capture_time_s=depth.time_s,
            )
        )
    return message


def encode_joints(hands: tuple[HandJoints, ...] | None) -> list[pb.HandJoints]:
    if hands is None:
        return []
    tracked = {hand.side: hand.positions.ravel().tolist() for hand in hands}
    return [pb.HandJoints(side=SIDES[side], positions=tracked.get(side)) for side in ("left", "right")]


def encode_jpeg(image: np.ndarray, quality: int = 85) -> bytes:
    bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def _encode_view(view: View, encoding: pb.Encoding) -> pb.View:
    height, width = view.rgb.shape[:2]
    chroma = b""
    if encoding == pb.ENCODING_YCBCR:
        y, cr, cb = cv2.split(cv2.cvtColor(view.rgb, cv2.COLOR_RGB2YCrCb))
        half = (width + 1) // 2, (height + 1) // 2
        data, chroma = y.tobytes(), cv2.resize(cv2.merge([cb, cr]), half, interpolation=cv2.INTER_AREA).tobytes()
    else:
        data = encode_jpeg(view.rgb) if encoding == pb.ENCODING_JPEG else view.rgb.tobytes()
    return pb.View(
        encoding=encoding,
        width=width,
        height=height,
        data=data,
        chroma=chroma,
        intrinsics=encode_intrinsics(view.intrinsics),
        camera_to_world=encode_pose(view.camera_to_world),
    )


def _encode_light(light: Light) -> pb.Light:
    return pb.Light(
        direction=encode_vec3(light.direction),
        position=encode_vec3(light.position),
        color=encode_rgb(light.color),
        intensity=light.intensity,
        kelvin=light.kelvin,
        angular_size_deg=light.angular_size_deg,
        confidence=light.confidence,
        slot=light.slot,
    )


def _encode_harmonics(coefficients: np.ndarray) -> pb.Harmonics:
    return pb.Harmonics(coefficients=coefficients.ravel().tolist())


def _encode_hands_reading(reading: HandsReading) -> pb.HandsReading:
    return pb.HandsReading(
        direction=encode_vec3(reading.direction),
        confidence=reading.confidence,
        ambient_only=bool(reading.ambient_only),
        classes=[pb.LatticeClass(size=size, index=index) for size, index in reading.classes.items()],
    )


def _encode_point(point: PointLighting) -> pb.PointLighting:
    return pb.PointLighting(
        name=point.name,
        position=encode_vec3(point.position),
        key=_encode_light(point.key) if point.key else None,
        harmonics=_encode_harmonics(point.harmonics),
        remainder_harmonics=_encode_harmonics(point.remainder_harmonics),
    )
