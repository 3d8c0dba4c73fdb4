"""The client's side of a Subscribe call."""

import threading
from collections.abc import Iterator
from typing import Any, NamedTuple

import grpc

from roomlight.server.latest_value_queue import LatestValueQueue
from roomlight.v1 import lighting_pb2 as pb


class _Received(NamedTuple):
    update: pb.Update
    panorama_source: pb.Lighting | None
    """The latest lighting that carried panoramas."""


class Subscription(Iterator[pb.Update]):
    """Yields the latest unread update of each kind. A thread drains the call, so a slow consumer has no backlog."""

    def __init__(self, call: Any) -> None:
        self._call = call
        self._delivered_shape_id: int | None = None
        queue: LatestValueQueue[_Received | None] = LatestValueQueue(
            lambda item: item and item.update.WhichOneof("kind")
        )
        self._items = iter(iter(queue).__next__, None)
        threading.Thread(target=_drain_call, args=(call, queue), name="roomlight client", daemon=True).start()

    def __next__(self) -> pb.Update:
        if (item := next(self._items, None)) is None:
            return next(self._call)  # The call has ended: this raises its `grpc.RpcError`, or StopIteration.
        update, source = item
        if update.HasField("lighting") and update.lighting.shape_id != self._delivered_shape_id:
            self._delivered_shape_id = update.lighting.shape_id
            # The server sends each shape's panoramas once, possibly in an update that was dropped here.
            if source and not update.lighting.HasField("panorama"):
                update.lighting.panorama.CopyFrom(source.panorama)
                update.lighting.remainder_panorama.CopyFrom(source.remainder_panorama)
        return update

    def cancel(self) -> None:
        self._call.cancel()

    __del__ = cancel


def _drain_call(call: Iterator[pb.Update], queue: LatestValueQueue[_Received | None]) -> None:
    panorama_source = None
    try:
        for update in call:
            if update.lighting.HasField("panorama"):
                panorama_source = update.lighting
            queue.put(_Received(update, panorama_source))
    except grpc.RpcError:
        pass  # The consumer gets it from the call itself.
    finally:
        queue.put(None)
