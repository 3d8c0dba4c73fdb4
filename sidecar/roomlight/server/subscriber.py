"""One Subscribe call's outgoing queue."""

from collections.abc import Iterator

from roomlight.server import decode
from roomlight.server.latest_value_queue import LatestValueQueue
from roomlight.server.updates import LightingUpdate
from roomlight.v1 import lighting_pb2 as pb


class Subscriber:
    """Cut-outs are queued serialized. Lighting is serialized on dequeue, when it is known whether panoramas are due."""

    def __init__(self, request: pb.SubscribeRequest) -> None:
        self.request = request
        self.name = repr(decode.validate_name(request.client_name)) if request.client_name else "A client"
        """Safe to print: control characters are escaped."""
        self.queue: LatestValueQueue[bytes | LightingUpdate] = LatestValueQueue()

    def needs_color(self, pusher_id: str) -> bool:
        return not pusher_id or pusher_id != self.request.client_id

    def send_lighting(self, update: LightingUpdate) -> None:
        if not self.request.skip_lighting:
            self.queue.put(update)

    def iterate_messages(self) -> Iterator[bytes]:
        sent_shape_id = None
        for update in self.queue:
            if isinstance(update, bytes):
                yield update
            else:
                is_new_shape, sent_shape_id = update.lighting.shape_id != sent_shape_id, update.lighting.shape_id
                yield update.serialize(include_panoramas=is_new_shape and not self.request.skip_panoramas)
