"""The streams of one sidecar, by name."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from roomlight.errors import RoomlightError
from roomlight.server import decode
from roomlight.server.limits import MAX_CLIENTS, MAX_STREAMS
from roomlight.server.stream import OnRecentre, Stream, StreamPipeline
from roomlight.server.subscriber import Subscriber
from roomlight.v1 import lighting_pb2 as pb


class Streams:
    """A stream outlives its calls, so that a reconnecting headset keeps its estimate. Idle streams can be evicted."""

    def __init__(self, make_pipeline: Callable[[], StreamPipeline], on_recentre: OnRecentre | None = None) -> None:
        self._make_pipeline, self._on_recentre = make_pipeline, on_recentre
        self.default = Stream("", make_pipeline(), on_recentre)
        self._streams_by_name = {"": self.default}
        self._call_counts: Counter[str] = Counter()
        self._lock = threading.Lock()

    def __iter__(self) -> Iterator[Stream]:
        return iter(self._streams_by_name.copy().values())

    @contextmanager
    def acquire_stream(self, name: str) -> Iterator[Stream]:
        with self._lock:
            if self._call_counts.total() >= MAX_CLIENTS:
                raise RoomlightError(f"The sidecar has {MAX_CLIENTS} open calls, which is its limit.")
            stream = self._streams_by_name.get(name) or self._create_stream(decode.validate_name(name))
            self._call_counts[name] += 1
        try:
            yield stream
        finally:
            with self._lock:
                self._call_counts -= Counter([name])

    @contextmanager
    def watch_stream(self, name: str, client_name: str) -> Iterator[Stream]:
        """Subscribes an in-process viewer, which keeps the source running and is sent no messages."""
        viewer = Subscriber(pb.SubscribeRequest(client_name=client_name, skip_hands=True, skip_lighting=True))
        with self.acquire_stream(name) as stream:
            stream.subscribe(viewer)
            try:
                yield stream
            finally:
                stream.unsubscribe(viewer)

    def close(self) -> None:
        for stream in self:
            stream.close()

    def _create_stream(self, name: str) -> Stream:
        if len(self._streams_by_name) >= MAX_STREAMS:
            unused_names = [other for other in self._streams_by_name if other and not self._call_counts[other]]
            if not unused_names:
                raise RoomlightError(f"The sidecar has {MAX_STREAMS} streams in use, which is its limit.")
            self._streams_by_name.pop(unused_names[0]).close()
        self._streams_by_name[name] = Stream(name, self._make_pipeline(), self._on_recentre)
        return self._streams_by_name[name]
