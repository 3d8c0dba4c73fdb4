"""A small client, for scripts, tests and benchmarks."""

import itertools
import queue
import time
from collections.abc import Iterator
from typing import Any, Self

import grpc

from roomlight.server.limits import DEFAULT_PORT, PROTOCOL_VERSION
from roomlight.server.pairing import SERVER_NAME
from roomlight.server.ports import LOOPBACK
from roomlight.server.subscription import Subscription
from roomlight.v1 import lighting_pb2 as pb
from roomlight.v1.lighting_pb2_grpc import LightingServiceStub


class Client:
    """One connection to one stream. Calls end after `timeout_s`, if given, or when the client is closed."""

    def __init__(
        self,
        port: int = DEFAULT_PORT,
        *,
        host: str = LOOPBACK,
        stream: str = "",
        client_id: str = "",
        certificate: str | None = None,
        token: str | None = None,
        timeout_s: float | None = None,
    ) -> None:
        options: list[tuple[str, int | str]] = [
            ("grpc.max_receive_message_length", -1),
            ("grpc.use_local_subchannel_pool", 1),
            ("grpc.enable_http_proxy", 0),
            # A fixed receive window bounds the backlog while the whole process is suspended.
            ("grpc.http2.bdp_probe", 0),
        ]
        if certificate:
            options.append(("grpc.ssl_target_name_override", SERVER_NAME))
            credentials = grpc.ssl_channel_credentials(certificate.encode())
            self.channel = grpc.secure_channel(f"{host}:{port}", credentials, options)
        else:
            self.channel = grpc.insecure_channel(f"{host}:{port}", options)
        self._stub = LightingServiceStub(self.channel)
        self._identity: dict[str, Any] = {"stream": stream, "client_id": client_id}
        self._call_options = {"timeout": timeout_s, "metadata": [("authorization", f"Bearer {token}")] if token else []}
        self._requests: queue.SimpleQueue[pb.PushRequest | None] = queue.SimpleQueue()
        self._replies: Iterator[pb.PushReply] | None = None

    def subscribe(self, **fields: Any) -> Subscription:
        """`fields` are those of `SubscribeRequest`."""
        request = pb.SubscribeRequest(**{"protocol_version": PROTOCOL_VERSION, **self._identity, **fields})
        return Subscription(self._stub.Subscribe(request, **self._call_options))

    def send(self, **kind: Any) -> None:
        """Push `frame=`, `tracking=`, `recentre=` or `points=` without waiting."""
        self._replies = self._replies or self._stub.Push(iter(self._requests.get, None), **self._call_options)
        self._requests.put(pb.PushRequest(**self._identity, **kind))

    def read_reply(self) -> pb.PushReply:
        """Returns the next reply: one for each frame and each rejected request."""
        return next(self._replies or iter(()))

    def push(self, frame: pb.Frame) -> pb.PushReply:
        self.send(frame=frame)
        return self.read_reply()

    def measure_clock_offset_s(self) -> float:
        """Add it to `time.perf_counter()` to get the sidecar's time."""
        reply = self._stub.SyncClock(pb.ClockRequest(client_time_s=time.perf_counter()), **self._call_options)
        return reply.sidecar_time_s - (reply.client_time_s + time.perf_counter()) / 2

    def close(self) -> None:
        self._requests.put(None)
        self.channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def read_next_update(updates: Iterator[pb.Update], kind: str) -> Any:
    """Returns the next "greeting", "lighting" or "hands", skipping the other kinds."""
    return getattr(next(itertools.dropwhile(lambda update: not update.HasField(kind), updates)), kind)
