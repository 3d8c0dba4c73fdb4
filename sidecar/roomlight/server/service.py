"""`roomlight.v1.LightingService`."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack
from importlib.metadata import version

import grpc
from google.protobuf.message import DecodeError

from roomlight.errors import RoomlightError
from roomlight.frame import MAX_PIXELS
from roomlight.server.limits import MAX_MESSAGE_BYTES, PROTOCOL_VERSION
from roomlight.server.pusher import OnFrame, Pusher
from roomlight.server.stream import Stream
from roomlight.server.streams import Streams
from roomlight.server.subscriber import Subscriber
from roomlight.server.wire_check import check_field_count
from roomlight.sources import Source
from roomlight.v1 import lighting_pb2 as pb
from roomlight.xr.headset import Headset

SERVICE_NAME = pb.DESCRIPTOR.services_by_name["LightingService"].full_name

log = logging.getLogger(__name__)


class LightingService:
    def __init__(self, streams: Streams, source: Source | None, on_frame: OnFrame | None) -> None:
        self._streams, self._source, self._on_frame = streams, source, on_frame
        self._version = version("roomlight")

    def create_handler(self) -> grpc.GenericRpcHandler:
        """Unlike the generated handler, it sends shared serialized updates and survives a malformed PushRequest."""
        methods = {
            "Subscribe": grpc.unary_stream_rpc_method_handler(self._subscribe, pb.SubscribeRequest.FromString),
            "Push": grpc.stream_stream_rpc_method_handler(self._push, None, pb.PushReply.SerializeToString),
            "SyncClock": grpc.unary_unary_rpc_method_handler(
                self._sync_clock, pb.ClockRequest.FromString, pb.ClockReply.SerializeToString
            ),
        }
        return grpc.method_handlers_generic_handler(SERVICE_NAME, methods)

    def _subscribe(self, request: pb.SubscribeRequest, context: grpc.ServicerContext) -> Iterator[bytes]:
        if request.protocol_version > PROTOCOL_VERSION:
            context.abort(
                grpc.StatusCode.FAILED_PRECONDITION,
                f"The client speaks protocol {request.protocol_version} and this sidecar {PROTOCOL_VERSION}. "
                "Update roomlight.",
            )
        try:
            subscriber = Subscriber(request)
            with self._streams.acquire_stream(request.stream) as stream:
                if not context.add_callback(subscriber.queue.close):
                    return
                stream.subscribe(subscriber)
                log.info("%s has connected.", subscriber.name)
                try:
                    yield pb.Update(greeting=self._create_greeting(stream)).SerializeToString()
                    yield from subscriber.iterate_messages()
                finally:
                    stream.unsubscribe(subscriber)
                    log.info("%s has disconnected.", subscriber.name)
        except RoomlightError as error:
            context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, str(error))

    def _push(self, messages: Iterator[bytes], context: grpc.ServicerContext) -> Iterator[pb.PushReply]:
        pusher = None
        try:
            with ExitStack() as stack:
                for message in messages:
                    try:
                        request = _parse_push_request(message)
                    except RoomlightError as error:
                        yield pb.PushReply(error=str(error))
                        continue
                    if pusher is None:
                        stream = stack.enter_context(self._streams.acquire_stream(request.stream))
                        pusher = Pusher(stream, request.client_id, self._get_source(stream), self._on_frame)
                        stack.callback(pusher.close)
                    if reply := pusher.handle_request(request):
                        yield reply
        except RoomlightError as error:
            context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, str(error))

    def _sync_clock(self, request: pb.ClockRequest, context: grpc.ServicerContext) -> pb.ClockReply:
        return pb.ClockReply(client_time_s=request.client_time_s, sidecar_time_s=time.perf_counter())

    def _get_source(self, stream: Stream) -> Source | None:
        return self._source if stream is self._streams.default else None

    def _create_greeting(self, stream: Stream) -> pb.Greeting:
        return pb.Greeting(
            protocol_version=PROTOCOL_VERSION,
            sidecar_version=self._version,
            stream=stream.name,
            cues=stream.pipeline.cues,
            wants_frames=self._get_source(stream) is None,
            wants_poses=isinstance(self._get_source(stream), Headset),
            max_frame_pixels=MAX_PIXELS,
            max_message_bytes=MAX_MESSAGE_BYTES,
        )


def _parse_push_request(message: bytes) -> pb.PushRequest:
    try:
        check_field_count(message, pb.PushRequest.DESCRIPTOR)
        return pb.PushRequest.FromString(message)
    except DecodeError as error:
        raise RoomlightError("The message is not a valid PushRequest; it may be truncated.") from error
