"""The running server: its streams, its source and its listening ports."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from typing import Self

from roomlight.errors import RoomlightError
from roomlight.frame import Frame
from roomlight.server import encode, ports
from roomlight.server.grpc_server import run_grpc_server
from roomlight.server.limits import DEFAULT_PORT
from roomlight.server.pairing import Pairing
from roomlight.server.pusher import OnFrame
from roomlight.server.replay import replay_frames
from roomlight.server.service import LightingService
from roomlight.server.stream import Job, OnRecentre, StreamPipeline
from roomlight.server.streams import Streams
from roomlight.server.tls_proxy import TlsProxy
from roomlight.sources import Source
from roomlight.xr.headset import Headset


class Sidecar:
    """Serves from construction until `close`.

    `source` feeds the default stream. Other streams, and the default one without a source, take pushed frames.
    Without a `pairing`, the port accepts plaintext from this process's user. With one, it accepts TLS with the token,
    and that plaintext too if `allow_plaintext` is set. `on_frame` and `on_recentre` receive the stream's name and
    each accepted frame or tracking space transform.
    """

    def __init__(
        self,
        make_pipeline: Callable[[], StreamPipeline],
        source: Source | None = None,
        *,
        port: int = DEFAULT_PORT,
        host: str = ports.LOOPBACK,
        pairing: Pairing | None = None,
        allow_plaintext: bool = False,
        on_frame: OnFrame | None = None,
        on_recentre: OnRecentre | None = None,
    ) -> None:
        if (pairing is None or allow_plaintext) and not ports.is_loopback(host):
            raise RoomlightError(f"Listening on {host} needs TLS and a token. Run `roomlight pair PROJECT` first.")
        self._on_frame = on_frame
        self._has_ended = threading.Event()
        self._source_error: Exception | None = None
        with ExitStack() as stack:
            # Bound first, so that a busy port is reported before the networks load, and with our error message.
            listener = stack.enter_context(ports.create_listener(host, port))
            self.port: int = listener.getsockname()[1]
            self.streams = stack.enter_context(closing(Streams(make_pipeline, on_recentre)))
            service = LightingService(self.streams, source, on_frame)
            if pairing:
                self._tls_context = pairing.create_tls_context()
                self._token_port = stack.enter_context(run_grpc_server(service, token=pairing.token))
                plaintext_port = stack.enter_context(run_grpc_server(service)) if allow_plaintext else None
                stack.callback(TlsProxy(listener, self._tls_context, self._token_port, plaintext_port).close)
            else:
                listener.close()  # grpcio cannot adopt a socket.
                stack.enter_context(run_grpc_server(service, host, self.port))
            if source is not None:
                self._start_source(source, stack)
            self._resources = stack.pop_all()

    def open_tls_port(self, host: str = ports.LOOPBACK, port: int = 0) -> int:
        """Listen on an additional port that accepts only TLS with the token, and return it. Requires a `pairing`."""
        listener = self._resources.enter_context(ports.create_listener(host, port))
        self._resources.callback(TlsProxy(listener, self._tls_context, self._token_port).close)
        return listener.getsockname()[1]

    def wait(self, timeout_s: float | None = None) -> bool:
        """True once the sidecar is closed. If its source has failed, that error is raised."""
        has_ended = self._has_ended.wait(timeout_s)
        if self._source_error:
            raise self._source_error
        return has_ended

    def close(self) -> None:
        self._has_ended.set()
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start_source(self, source: Source, stack: ExitStack) -> None:
        stream = self.streams.default
        if isinstance(source, Headset):
            source.on_recentre = stream.recentre
        frames = source.frames() if source.live else replay_frames(source)
        thread = threading.Thread(target=self._read_source, args=(frames,), name="roomlight source", daemon=True)
        thread.start()
        stack.callback(thread.join, 0.5)
        stack.callback(stream.has_subscribers.set)

    def _read_source(self, frames: Iterator[Frame]) -> None:
        """Reads the first frame immediately, to detect a bad source, and the rest only while there is a consumer."""
        stream = self.streams.default
        try:
            for frame_id, frame in enumerate(frames, 1):
                stream.submit(Job(frame, encode.encode_frame_info(frame, frame_id)))
                if self._on_frame:
                    self._on_frame(stream.name, frame)
                while not (self._on_frame or stream.has_subscribers.wait(1) or self._has_ended.is_set()):
                    pass
                if self._has_ended.is_set():
                    return
            raise RoomlightError("The source has ended.")
        except Exception as error:
            self._source_error = error
            self._has_ended.set()
