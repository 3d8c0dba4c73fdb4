"""A viser server that accepts only its own page, opened by this process's user.

viser accepts a WebSocket from any origin and user, lets a link point its page at another server, and can open a public
tunnel. Each would expose camera frames and none has a setting, so its listener is replaced with a guarded one.
"""

import asyncio
import contextlib
import html
import io
import logging
import socket
from concurrent.futures import Future
from http import HTTPStatus
from importlib.resources import files

import viser
from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.http11 import Request, Response
from websockets.sync.client import connect
from websockets.typing import Subprotocol

from roomlight.errors import RoomlightError
from roomlight.server import ports
from roomlight.server.ports import LOOPBACK
from roomlight.server.socket_owner import is_same_user

_SUBPROTOCOLS = [Subprotocol(f"viser-v{viser.__version__}")]
_PORT_ATTEMPT_COUNT = 16
_START_TIMEOUT_S, _STOP_TIMEOUT_S = 30.0, 2.0

# Browsers open speculative connections and close them unused, which websockets logs as errors.
logging.getLogger("websockets.server").addFilter(lambda record: record.msg != "opening handshake failed")


class PrivateViser(viser.ViserServer):
    """Listens on the first free port from `port` up. `label` is also the page's title."""

    def __init__(self, port: int, label: str) -> None:
        page = (files("viser") / "client/build/index.html").read_text("utf-8")
        self._page = page.replace("<title>Viser</title>", f"<title>{html.escape(label)}</title>")
        listener = _listen_on_first_free_port(port)
        self._guarded_port: int = listener.getsockname()[1]
        with _suppress_stdout():
            super().__init__(LOOPBACK, 0, label, verbose=False)
        replacement = self._replace_server(self._find_builtin_server(), listener)
        self._guarded_server = asyncio.run_coroutine_threadsafe(replacement, self._event_loop).result(_START_TIMEOUT_S)

    def get_port(self) -> int:
        return self._guarded_port

    def request_share_url(self, verbose: bool = True) -> None:
        return None

    def stop(self) -> None:
        with contextlib.suppress(TimeoutError):  # A frozen tab does not complete the closing handshake.
            closed = asyncio.run_coroutine_threadsafe(_close_server(self._guarded_server), self._event_loop)
            closed.result(_STOP_TIMEOUT_S)
        with _suppress_stdout():
            super().stop()

    def _find_builtin_server(self) -> Server:
        """viser keeps no reference to its WebSocket server, but each connection has one."""
        result: Future[Server] = Future()

        def handle_connection(client: viser.infra.WebsockClientConnection) -> None:
            if not result.done():
                result.set_result(self._websock_server._live_connections[client.client_id].server)

        self._websock_server.on_client_connect(handle_connection)
        direct_socket = socket.create_connection((LOOPBACK, super().get_port()))  # Bypasses any HTTP proxy setting.
        with connect(f"ws://{LOOPBACK}", sock=direct_socket, subprotocols=_SUBPROTOCOLS):
            return result.result(_START_TIMEOUT_S)

    async def _replace_server(self, builtin_server: Server, listener: socket.socket) -> Server:
        await _close_server(builtin_server)  # This also closes its connections, before any data is published.
        return await serve(
            builtin_server.handler,
            sock=listener,
            process_request=self._process_request,
            subprotocols=_SUBPROTOCOLS,
            compression=None,
        )

    async def _process_request(self, connection: ServerConnection, request: Request) -> Response | None:
        """Returns the HTTP response, or None to accept the WebSocket."""
        port = self._guarded_port
        if not await asyncio.to_thread(is_same_user, connection.remote_address, connection.local_address):
            return connection.respond(HTTPStatus.FORBIDDEN, "Only the user who started the sidecar may open this.\n")
        # Any other Host header indicates DNS rebinding.
        if (hosts := request.headers.get_all("Host")) not in ([f"{LOOPBACK}:{port}"], [f"localhost:{port}"]):
            return connection.respond(HTTPStatus.FORBIDDEN, f"Open http://{LOOPBACK}:{port}\n")
        if request.path != "/":
            response = connection.respond(HTTPStatus.FOUND, "")
            response.headers["Location"] = "/"
            return response
        if "Upgrade" not in request.headers:
            response = connection.respond(HTTPStatus.OK, self._page)
            del response.headers["Content-Type"]
            response.headers["Content-Type"] = "text/html; charset=utf-8"
            response.headers["Content-Security-Policy"] = (
                "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'none'; "
                f"connect-src 'self' data: blob: ws://{hosts[0]}"
            )
            return response
        if request.headers.get_all("Origin") != [f"http://{hosts[0]}"]:
            return connection.respond(HTTPStatus.FORBIDDEN, "Only the dashboard's own page may connect.\n")
        return None


def _listen_on_first_free_port(first_port: int) -> socket.socket:
    for port in range(first_port, min(first_port + _PORT_ATTEMPT_COUNT, 65536)):
        with contextlib.suppress(RoomlightError):
            return ports.create_listener(LOOPBACK, port)
    return ports.create_listener(LOOPBACK, first_port, "--dashboard-port")  # Raises the first port's error.


async def _close_server(server: Server) -> None:
    server.close()
    await server.wait_closed()


def _suppress_stdout() -> contextlib.AbstractContextManager:
    """viser prints banners regardless of `verbose`."""
    return contextlib.redirect_stdout(io.StringIO())
