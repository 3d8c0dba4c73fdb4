from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Space(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SPACE_CAMERA: _ClassVar[Space]
    SPACE_STAGE: _ClassVar[Space]

class Eye(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    EYE_BOTH: _ClassVar[Eye]
    EYE_LEFT: _ClassVar[Eye]
    EYE_RIGHT: _ClassVar[Eye]

class Side(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SIDE_UNKNOWN: _ClassVar[Side]
    SIDE_LEFT: _ClassVar[Side]
    SIDE_RIGHT: _ClassVar[Side]

class Encoding(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ENCODING_JPEG: _ClassVar[Encoding]
    ENCODING_RGB8: _ClassVar[Encoding]
    ENCODING_YCBCR: _ClassVar[Encoding]
SPACE_CAMERA: Space
SPACE_STAGE: Space
EYE_BOTH: Eye
EYE_LEFT: Eye
EYE_RIGHT: Eye
SIDE_UNKNOWN: Side
SIDE_LEFT: Side
SIDE_RIGHT: Side
ENCODING_JPEG: Encoding
ENCODING_RGB8: Encoding
ENCODING_YCBCR: Encoding

class Vec3(_message.Message):
    __slots__ = ("x", "y", "z")
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    Z_FIELD_NUMBER: _ClassVar[int]
    x: float
    y: float
    z: float
    def __init__(self, x: _Optional[float] = ..., y: _Optional[float] = ..., z: _Optional[float] = ...) -> None: ...

class Quat(_message.Message):
    __slots__ = ("x", "y", "z", "w")
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    Z_FIELD_NUMBER: _ClassVar[int]
    W_FIELD_NUMBER: _ClassVar[int]
    x: float
    y: float
    z: float
    w: float
    def __init__(self, x: _Optional[float] = ..., y: _Optional[float] = ..., z: _Optional[float] = ..., w: _Optional[float] = ...) -> None: ...

class Rgb(_message.Message):
    __slots__ = ("r", "g", "b")
    R_FIELD_NUMBER: _ClassVar[int]
    G_FIELD_NUMBER: _ClassVar[int]
    B_FIELD_NUMBER: _ClassVar[int]
    r: float
    g: float
    b: float
    def __init__(self, r: _Optional[float] = ..., g: _Optional[float] = ..., b: _Optional[float] = ...) -> None: ...

class Pose(_message.Message):
    __slots__ = ("position", "rotation")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    ROTATION_FIELD_NUMBER: _ClassVar[int]
    position: Vec3
    rotation: Quat
    def __init__(self, position: _Optional[_Union[Vec3, _Mapping]] = ..., rotation: _Optional[_Union[Quat, _Mapping]] = ...) -> None: ...

class Intrinsics(_message.Message):
    __slots__ = ("width", "height", "fx", "fy", "cx", "cy", "distortion", "fisheye")
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    FX_FIELD_NUMBER: _ClassVar[int]
    FY_FIELD_NUMBER: _ClassVar[int]
    CX_FIELD_NUMBER: _ClassVar[int]
    CY_FIELD_NUMBER: _ClassVar[int]
    DISTORTION_FIELD_NUMBER: _ClassVar[int]
    FISHEYE_FIELD_NUMBER: _ClassVar[int]
    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: _containers.RepeatedScalarFieldContainer[float]
    fisheye: bool
    def __init__(self, width: _Optional[int] = ..., height: _Optional[int] = ..., fx: _Optional[float] = ..., fy: _Optional[float] = ..., cx: _Optional[float] = ..., cy: _Optional[float] = ..., distortion: _Optional[_Iterable[float]] = ..., fisheye: _Optional[bool] = ...) -> None: ...

class FrameInfo(_message.Message):
    __slots__ = ("id", "capture_time_s", "camera_to_world", "space")
    ID_FIELD_NUMBER: _ClassVar[int]
    CAPTURE_TIME_S_FIELD_NUMBER: _ClassVar[int]
    CAMERA_TO_WORLD_FIELD_NUMBER: _ClassVar[int]
    SPACE_FIELD_NUMBER: _ClassVar[int]
    id: int
    capture_time_s: float
    camera_to_world: Pose
    space: Space
    def __init__(self, id: _Optional[int] = ..., capture_time_s: _Optional[float] = ..., camera_to_world: _Optional[_Union[Pose, _Mapping]] = ..., space: _Optional[_Union[Space, str]] = ...) -> None: ...

class SubscribeRequest(_message.Message):
    __slots__ = ("stream", "client_name", "client_id", "protocol_version", "skip_lighting", "skip_hands", "skip_panoramas")
    STREAM_FIELD_NUMBER: _ClassVar[int]
    CLIENT_NAME_FIELD_NUMBER: _ClassVar[int]
    CLIENT_ID_FIELD_NUMBER: _ClassVar[int]
    PROTOCOL_VERSION_FIELD_NUMBER: _ClassVar[int]
    SKIP_LIGHTING_FIELD_NUMBER: _ClassVar[int]
    SKIP_HANDS_FIELD_NUMBER: _ClassVar[int]
    SKIP_PANORAMAS_FIELD_NUMBER: _ClassVar[int]
    stream: str
    client_name: str
    client_id: str
    protocol_version: int
    skip_lighting: bool
    skip_hands: bool
    skip_panoramas: bool
    def __init__(self, stream: _Optional[str] = ..., client_name: _Optional[str] = ..., client_id: _Optional[str] = ..., protocol_version: _Optional[int] = ..., skip_lighting: _Optional[bool] = ..., skip_hands: _Optional[bool] = ..., skip_panoramas: _Optional[bool] = ...) -> None: ...

class Update(_message.Message):
    __slots__ = ("greeting", "lighting", "hands")
    GREETING_FIELD_NUMBER: _ClassVar[int]
    LIGHTING_FIELD_NUMBER: _ClassVar[int]
    HANDS_FIELD_NUMBER: _ClassVar[int]
    greeting: Greeting
    lighting: Lighting
    hands: HandCutout
    def __init__(self, greeting: _Optional[_Union[Greeting, _Mapping]] = ..., lighting: _Optional[_Union[Lighting, _Mapping]] = ..., hands: _Optional[_Union[HandCutout, _Mapping]] = ...) -> None: ...

class Greeting(_message.Message):
    __slots__ = ("protocol_version", "sidecar_version", "stream", "cues", "wants_frames", "wants_poses", "max_frame_pixels", "max_message_bytes")
    PROTOCOL_VERSION_FIELD_NUMBER: _ClassVar[int]
    SIDECAR_VERSION_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    CUES_FIELD_NUMBER: _ClassVar[int]
    WANTS_FRAMES_FIELD_NUMBER: _ClassVar[int]
    WANTS_POSES_FIELD_NUMBER: _ClassVar[int]
    MAX_FRAME_PIXELS_FIELD_NUMBER: _ClassVar[int]
    MAX_MESSAGE_BYTES_FIELD_NUMBER: _ClassVar[int]
    protocol_version: int
    sidecar_version: str
    stream: str
    cues: _containers.RepeatedScalarFieldContainer[str]
    wants_frames: bool
    wants_poses: bool
    max_frame_pixels: int
    max_message_bytes: int
    def __init__(self, protocol_version: _Optional[int] = ..., sidecar_version: _Optional[str] = ..., stream: _Optional[str] = ..., cues: _Optional[_Iterable[str]] = ..., wants_frames: _Optional[bool] = ..., wants_poses: _Optional[bool] = ..., max_frame_pixels: _Optional[int] = ..., max_message_bytes: _Optional[int] = ...) -> None: ...

class Light(_message.Message):
    __slots__ = ("direction", "position", "color", "intensity", "kelvin", "angular_size_deg", "confidence", "slot")
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    COLOR_FIELD_NUMBER: _ClassVar[int]
    INTENSITY_FIELD_NUMBER: _ClassVar[int]
    KELVIN_FIELD_NUMBER: _ClassVar[int]
    ANGULAR_SIZE_DEG_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    SLOT_FIELD_NUMBER: _ClassVar[int]
    direction: Vec3
    position: Vec3
    color: Rgb
    intensity: float
    kelvin: float
    angular_size_deg: float
    confidence: float
    slot: int
    def __init__(self, direction: _Optional[_Union[Vec3, _Mapping]] = ..., position: _Optional[_Union[Vec3, _Mapping]] = ..., color: _Optional[_Union[Rgb, _Mapping]] = ..., intensity: _Optional[float] = ..., kelvin: _Optional[float] = ..., angular_size_deg: _Optional[float] = ..., confidence: _Optional[float] = ..., slot: _Optional[int] = ...) -> None: ...

class Panorama(_message.Message):
    __slots__ = ("width", "height", "rgb9e5")
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    RGB9E5_FIELD_NUMBER: _ClassVar[int]
    width: int
    height: int
    rgb9e5: bytes
    def __init__(self, width: _Optional[int] = ..., height: _Optional[int] = ..., rgb9e5: _Optional[bytes] = ...) -> None: ...

class Harmonics(_message.Message):
    __slots__ = ("coefficients",)
    COEFFICIENTS_FIELD_NUMBER: _ClassVar[int]
    coefficients: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, coefficients: _Optional[_Iterable[float]] = ...) -> None: ...

class LatticeClass(_message.Message):
    __slots__ = ("size", "index")
    SIZE_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    size: int
    index: int
    def __init__(self, size: _Optional[int] = ..., index: _Optional[int] = ...) -> None: ...

class HandsReading(_message.Message):
    __slots__ = ("direction", "confidence", "ambient_only", "classes")
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    AMBIENT_ONLY_FIELD_NUMBER: _ClassVar[int]
    CLASSES_FIELD_NUMBER: _ClassVar[int]
    direction: Vec3
    confidence: float
    ambient_only: bool
    classes: _containers.RepeatedCompositeFieldContainer[LatticeClass]
    def __init__(self, direction: _Optional[_Union[Vec3, _Mapping]] = ..., confidence: _Optional[float] = ..., ambient_only: _Optional[bool] = ..., classes: _Optional[_Iterable[_Union[LatticeClass, _Mapping]]] = ...) -> None: ...

class PointLighting(_message.Message):
    __slots__ = ("name", "position", "key", "harmonics", "remainder_harmonics")
    NAME_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    HARMONICS_FIELD_NUMBER: _ClassVar[int]
    REMAINDER_HARMONICS_FIELD_NUMBER: _ClassVar[int]
    name: str
    position: Vec3
    key: Light
    harmonics: Harmonics
    remainder_harmonics: Harmonics
    def __init__(self, name: _Optional[str] = ..., position: _Optional[_Union[Vec3, _Mapping]] = ..., key: _Optional[_Union[Light, _Mapping]] = ..., harmonics: _Optional[_Union[Harmonics, _Mapping]] = ..., remainder_harmonics: _Optional[_Union[Harmonics, _Mapping]] = ...) -> None: ...

class Lighting(_message.Message):
    __slots__ = ("frame", "key", "lesser", "harmonics", "remainder_harmonics", "shape_id", "panorama", "remainder_panorama", "gain", "coverage", "confidence", "hands", "points", "room_level", "switch_count")
    FRAME_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    LESSER_FIELD_NUMBER: _ClassVar[int]
    HARMONICS_FIELD_NUMBER: _ClassVar[int]
    REMAINDER_HARMONICS_FIELD_NUMBER: _ClassVar[int]
    SHAPE_ID_FIELD_NUMBER: _ClassVar[int]
    PANORAMA_FIELD_NUMBER: _ClassVar[int]
    REMAINDER_PANORAMA_FIELD_NUMBER: _ClassVar[int]
    GAIN_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    HANDS_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    ROOM_LEVEL_FIELD_NUMBER: _ClassVar[int]
    SWITCH_COUNT_FIELD_NUMBER: _ClassVar[int]
    frame: FrameInfo
    key: Light
    lesser: _containers.RepeatedCompositeFieldContainer[Light]
    harmonics: Harmonics
    remainder_harmonics: Harmonics
    shape_id: int
    panorama: Panorama
    remainder_panorama: Panorama
    gain: Rgb
    coverage: float
    confidence: float
    hands: HandsReading
    points: _containers.RepeatedCompositeFieldContainer[PointLighting]
    room_level: float
    switch_count: int
    def __init__(self, frame: _Optional[_Union[FrameInfo, _Mapping]] = ..., key: _Optional[_Union[Light, _Mapping]] = ..., lesser: _Optional[_Iterable[_Union[Light, _Mapping]]] = ..., harmonics: _Optional[_Union[Harmonics, _Mapping]] = ..., remainder_harmonics: _Optional[_Union[Harmonics, _Mapping]] = ..., shape_id: _Optional[int] = ..., panorama: _Optional[_Union[Panorama, _Mapping]] = ..., remainder_panorama: _Optional[_Union[Panorama, _Mapping]] = ..., gain: _Optional[_Union[Rgb, _Mapping]] = ..., coverage: _Optional[float] = ..., confidence: _Optional[float] = ..., hands: _Optional[_Union[HandsReading, _Mapping]] = ..., points: _Optional[_Iterable[_Union[PointLighting, _Mapping]]] = ..., room_level: _Optional[float] = ..., switch_count: _Optional[int] = ...) -> None: ...

class HandPatch(_message.Message):
    __slots__ = ("eye", "camera_to_world", "intrinsics", "x", "y", "width", "height", "alpha_png", "color_jpeg", "distance_m", "side", "palm_position", "distances_m")
    EYE_FIELD_NUMBER: _ClassVar[int]
    CAMERA_TO_WORLD_FIELD_NUMBER: _ClassVar[int]
    INTRINSICS_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    ALPHA_PNG_FIELD_NUMBER: _ClassVar[int]
    COLOR_JPEG_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_M_FIELD_NUMBER: _ClassVar[int]
    SIDE_FIELD_NUMBER: _ClassVar[int]
    PALM_POSITION_FIELD_NUMBER: _ClassVar[int]
    DISTANCES_M_FIELD_NUMBER: _ClassVar[int]
    eye: Eye
    camera_to_world: Pose
    intrinsics: Intrinsics
    x: int
    y: int
    width: int
    height: int
    alpha_png: bytes
    color_jpeg: bytes
    distance_m: float
    side: Side
    palm_position: Vec3
    distances_m: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, eye: _Optional[_Union[Eye, str]] = ..., camera_to_world: _Optional[_Union[Pose, _Mapping]] = ..., intrinsics: _Optional[_Union[Intrinsics, _Mapping]] = ..., x: _Optional[int] = ..., y: _Optional[int] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., alpha_png: _Optional[bytes] = ..., color_jpeg: _Optional[bytes] = ..., distance_m: _Optional[float] = ..., side: _Optional[_Union[Side, str]] = ..., palm_position: _Optional[_Union[Vec3, _Mapping]] = ..., distances_m: _Optional[_Iterable[float]] = ...) -> None: ...

class HandCutout(_message.Message):
    __slots__ = ("frame", "patches")
    FRAME_FIELD_NUMBER: _ClassVar[int]
    PATCHES_FIELD_NUMBER: _ClassVar[int]
    frame: FrameInfo
    patches: _containers.RepeatedCompositeFieldContainer[HandPatch]
    def __init__(self, frame: _Optional[_Union[FrameInfo, _Mapping]] = ..., patches: _Optional[_Iterable[_Union[HandPatch, _Mapping]]] = ...) -> None: ...

class View(_message.Message):
    __slots__ = ("encoding", "width", "height", "data", "chroma", "intrinsics", "camera_to_world")
    ENCODING_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    CHROMA_FIELD_NUMBER: _ClassVar[int]
    INTRINSICS_FIELD_NUMBER: _ClassVar[int]
    CAMERA_TO_WORLD_FIELD_NUMBER: _ClassVar[int]
    encoding: Encoding
    width: int
    height: int
    data: bytes
    chroma: bytes
    intrinsics: Intrinsics
    camera_to_world: Pose
    def __init__(self, encoding: _Optional[_Union[Encoding, str]] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., data: _Optional[bytes] = ..., chroma: _Optional[bytes] = ..., intrinsics: _Optional[_Union[Intrinsics, _Mapping]] = ..., camera_to_world: _Optional[_Union[Pose, _Mapping]] = ...) -> None: ...

class Depth(_message.Message):
    __slots__ = ("width", "height", "millimetres", "intrinsics", "camera_to_world", "capture_time_s")
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    MILLIMETRES_FIELD_NUMBER: _ClassVar[int]
    INTRINSICS_FIELD_NUMBER: _ClassVar[int]
    CAMERA_TO_WORLD_FIELD_NUMBER: _ClassVar[int]
    CAPTURE_TIME_S_FIELD_NUMBER: _ClassVar[int]
    width: int
    height: int
    millimetres: bytes
    intrinsics: Intrinsics
    camera_to_world: Pose
    capture_time_s: float
    def __init__(self, width: _Optional[int] = ..., height: _Optional[int] = ..., millimetres: _Optional[bytes] = ..., intrinsics: _Optional[_Union[Intrinsics, _Mapping]] = ..., camera_to_world: _Optional[_Union[Pose, _Mapping]] = ..., capture_time_s: _Optional[float] = ...) -> None: ...

class HandJoints(_message.Message):
    __slots__ = ("side", "positions")
    SIDE_FIELD_NUMBER: _ClassVar[int]
    POSITIONS_FIELD_NUMBER: _ClassVar[int]
    side: Side
    positions: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, side: _Optional[_Union[Side, str]] = ..., positions: _Optional[_Iterable[float]] = ...) -> None: ...

class Frame(_message.Message):
    __slots__ = ("id", "capture_time_s", "views", "depth", "exposure", "hands")
    ID_FIELD_NUMBER: _ClassVar[int]
    CAPTURE_TIME_S_FIELD_NUMBER: _ClassVar[int]
    VIEWS_FIELD_NUMBER: _ClassVar[int]
    DEPTH_FIELD_NUMBER: _ClassVar[int]
    EXPOSURE_FIELD_NUMBER: _ClassVar[int]
    HANDS_FIELD_NUMBER: _ClassVar[int]
    id: int
    capture_time_s: float
    views: _containers.RepeatedCompositeFieldContainer[View]
    depth: Depth
    exposure: float
    hands: _containers.RepeatedCompositeFieldContainer[HandJoints]
    def __init__(self, id: _Optional[int] = ..., capture_time_s: _Optional[float] = ..., views: _Optional[_Iterable[_Union[View, _Mapping]]] = ..., depth: _Optional[_Union[Depth, _Mapping]] = ..., exposure: _Optional[float] = ..., hands: _Optional[_Iterable[_Union[HandJoints, _Mapping]]] = ...) -> None: ...

class Tracking(_message.Message):
    __slots__ = ("time_s", "head_to_world", "hands")
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    HEAD_TO_WORLD_FIELD_NUMBER: _ClassVar[int]
    HANDS_FIELD_NUMBER: _ClassVar[int]
    time_s: float
    head_to_world: Pose
    hands: _containers.RepeatedCompositeFieldContainer[HandJoints]
    def __init__(self, time_s: _Optional[float] = ..., head_to_world: _Optional[_Union[Pose, _Mapping]] = ..., hands: _Optional[_Iterable[_Union[HandJoints, _Mapping]]] = ...) -> None: ...

class Recentre(_message.Message):
    __slots__ = ("old_to_new",)
    OLD_TO_NEW_FIELD_NUMBER: _ClassVar[int]
    old_to_new: Pose
    def __init__(self, old_to_new: _Optional[_Union[Pose, _Mapping]] = ...) -> None: ...

class NamedPoint(_message.Message):
    __slots__ = ("name", "position")
    NAME_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    name: str
    position: Vec3
    def __init__(self, name: _Optional[str] = ..., position: _Optional[_Union[Vec3, _Mapping]] = ...) -> None: ...

class Points(_message.Message):
    __slots__ = ("points",)
    POINTS_FIELD_NUMBER: _ClassVar[int]
    points: _containers.RepeatedCompositeFieldContainer[NamedPoint]
    def __init__(self, points: _Optional[_Iterable[_Union[NamedPoint, _Mapping]]] = ...) -> None: ...

class PushRequest(_message.Message):
    __slots__ = ("stream", "client_id", "frame", "tracking", "recentre", "points")
    STREAM_FIELD_NUMBER: _ClassVar[int]
    CLIENT_ID_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    TRACKING_FIELD_NUMBER: _ClassVar[int]
    RECENTRE_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    stream: str
    client_id: str
    frame: Frame
    tracking: Tracking
    recentre: Recentre
    points: Points
    def __init__(self, stream: _Optional[str] = ..., client_id: _Optional[str] = ..., frame: _Optional[_Union[Frame, _Mapping]] = ..., tracking: _Optional[_Union[Tracking, _Mapping]] = ..., recentre: _Optional[_Union[Recentre, _Mapping]] = ..., points: _Optional[_Union[Points, _Mapping]] = ...) -> None: ...

class PushReply(_message.Message):
    __slots__ = ("frame_id", "error")
    FRAME_ID_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    frame_id: int
    error: str
    def __init__(self, frame_id: _Optional[int] = ..., error: _Optional[str] = ...) -> None: ...

class ClockRequest(_message.Message):
    __slots__ = ("client_time_s",)
    CLIENT_TIME_S_FIELD_NUMBER: _ClassVar[int]
    client_time_s: float
    def __init__(self, client_time_s: _Optional[float] = ...) -> None: ...

class ClockReply(_message.Message):
    __slots__ = ("client_time_s", "sidecar_time_s")
    CLIENT_TIME_S_FIELD_NUMBER: _ClassVar[int]
    SIDECAR_TIME_S_FIELD_NUMBER: _ClassVar[int]
    client_time_s: float
    sidecar_time_s: float
    def __init__(self, client_time_s: _Optional[float] = ..., sidecar_time_s: _Optional[float] = ...) -> None: ...
