"""One Push call."""

import time
import uuid
from collections.abc import Callable
from dataclasses import replace

from roomlight.errors import RoomlightError
from roomlight.frame import Frame
from roomlight.server import decode, encode
from roomlight.server.limits import MAX_POINTS
from roomlight.server.replay import retime_frame
from roomlight.server.stream import Job, Stream
from roomlight.sources import Source
from roomlight.v1 import lighting_pb2 as pb
from roomlight.xr.headset import Headset

OnFrame = Callable[[str, Frame], None]


class Pusher:
    def __init__(self, stream: Stream, client_id: str, source: Source | None, on_frame: OnFrame | None) -> None:
        """`source` is the stream's own, if it has one."""
        self._stream, self._client_id, self._source, self._on_frame = (
            stream,
            decode.validate_name(client_id),
            source,
            on_frame,
        )
        self._call_id = uuid.uuid4().hex

    def handle_request(self, request: pb.PushRequest) -> pb.PushReply | None:
        try:
            match request.WhichOneof("kind"):
                case "frame":
                    self._handle_frame(request.frame)
                    return pb.PushReply(frame_id=request.frame.id)
                case "tracking":
                    self._handle_tracking(request.tracking)
                case "recentre":
                    self._handle_recentre(request.recentre)
                case "points":
                    self._handle_points(request.points)
        except RoomlightError as error:
            return pb.PushReply(frame_id=request.frame.id, error=str(error))
        return None

    def close(self) -> None:
        self._stream.release_call(self)

    def _handle_frame(self, message: pb.Frame) -> None:
        arrival_time_s = time.perf_counter()
        if self._source is not None:
            raise RoomlightError("This stream has a source of its own. Name another, or run `roomlight serve` alone.")
        frame = decode.decode_frame(message)
        capture_time_s = frame.time_s or arrival_time_s
        frame = replace(frame, time_s=capture_time_s, client_id=self._client_id or self._call_id)
        info = encode.encode_frame_info(frame, message.id)
        frame = retime_frame(frame, self._stream.admit_frame(self, self._client_id, capture_time_s))
        self._stream.submit(Job(frame, info, self._client_id, arrival_time_s))
        if self._on_frame:
            self._on_frame(self._stream.name, frame)

    def _handle_tracking(self, message: pb.Tracking) -> None:
        head = decode.decode_pose(message.head_to_world) if message.HasField("head_to_world") else None
        joints = decode.decode_joints(message.hands)
        if isinstance(self._source, Headset):
            self._source.add_tracking(message.time_s, head, joints)

    def _handle_recentre(self, message: pb.Recentre) -> None:
        old_to_new = decode.decode_pose(message.old_to_new) if message.HasField("old_to_new") else None
        if isinstance(self._source, Headset):
            self._source.recentre(old_to_new)
        elif self._source is None:  # A file's poses do not move with the engine's space.
            self._stream.recentre(old_to_new)

    def _handle_points(self, message: pb.Points) -> None:
        if len(message.points) > MAX_POINTS:
            raise RoomlightError(f"{len(message.points)} points were named; the limit is {MAX_POINTS}.")
        self._stream.set_points(
            self, {decode.validate_name(p.name): decode.decode_vec3(p.position) for p in message.points}
        )
