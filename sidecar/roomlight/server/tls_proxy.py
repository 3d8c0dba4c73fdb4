"""Terminates TLS and relays to grpcio on loopback, since grpcio drops clients without ALPN, such as Godot and Mono."""

import asyncio
import logging
import socket
import ssl
import threading
from contextlib import ExitStack, suppress

from roomlight.server.limits import MAX_CLIENTS
from roomlight.server.ports import LOOPBACK
from roomlight.server.socket_owner import is_same_user

log = logging.getLogger(__name__)

_HANDSHAKE_TIMEOUT_S = 10.0
_ACCEPT_RETRY_INTERVAL_S = 0.1
_MAX_CONNECTION_COUNT = 2 * MAX_CLIENTS
_CHUNK_BYTES = 2**18
_TLS_HANDSHAKE_RECORD_TYPE = b"\x16"


class TlsProxy:
    """Relays TLS connections to `token_port`, and this user's plaintext connections to `plaintext_port`, if given."""

    def __init__(
        self, listener: socket.socket, context: ssl.SSLContext, token_port: int, plaintext_port: int | None = None
    ) -> None:
        self._listener, self._context = listener, context
        self._token_port, self._plaintext_port = token_port, plaintext_port
        self._has_logged_refusal = False
        listener.setblocking(False)
        self._loop = asyncio.SelectorEventLoop()  # The default loop on Windows has no `add_reader`.
        self._accept_task = self._loop.create_task(self._accept_connections())
        self._thread = threading.Thread(target=self._run_loop, name="roomlight tls", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._accept_task.cancel)
        self._thread.join(timeout=1)

    def _run_loop(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(asyncio.wait([self._accept_task]))

    async def _accept_connections(self) -> None:
        tasks: set[asyncio.Task[None]] = set()
        while True:
            try:
                connection, _ = await self._loop.sock_accept(self._listener)
            except OSError:  # The client has aborted, or the process is out of file descriptors.
                await asyncio.sleep(_ACCEPT_RETRY_INTERVAL_S)
                continue
            if len(tasks) >= _MAX_CONNECTION_COUNT:
                connection.close()
                continue
            tasks.add(task := asyncio.create_task(self._relay_connection(connection)))
            task.add_done_callback(tasks.discard)

    async def _relay_connection(self, connection: socket.socket) -> None:
        with suppress(OSError), ExitStack() as stack:
            async with asyncio.timeout(_HANDSHAKE_TIMEOUT_S):
                with ExitStack() as until_transport_exists:
                    until_transport_exists.enter_context(connection)
                    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    if (route := await self._select_route(connection)) is None:
                        return
                    until_transport_exists.pop_all()
                backend_port, context = route
                client_reader = asyncio.StreamReader(_CHUNK_BYTES)
                transport, protocol = await self._loop.connect_accepted_socket(
                    lambda: asyncio.StreamReaderProtocol(client_reader), connection, ssl=context
                )
            stack.callback(transport.abort)
            client_writer = asyncio.StreamWriter(transport, protocol, client_reader, self._loop)
            backend_reader, backend_writer = await asyncio.open_connection(LOOPBACK, backend_port, limit=_CHUNK_BYTES)
            stack.callback(backend_writer.transport.abort)
            directions = (client_reader, backend_writer), (backend_reader, client_writer)
            copy_tasks = [asyncio.create_task(_copy_stream(*direction)) for direction in directions]
            for task in copy_tasks:
                stack.callback(task.cancel)
            await asyncio.wait(copy_tasks, return_when=asyncio.FIRST_COMPLETED)

    async def _select_route(self, connection: socket.socket) -> tuple[int, ssl.SSLContext | None] | None:
        """Returns the backend port and the TLS context, or None to refuse the connection."""
        first_byte = await self._peek_first_byte(connection)
        if first_byte == _TLS_HANDSHAKE_RECORD_TYPE:
            return self._token_port, self._context
        addresses = connection.getpeername()[:2], connection.getsockname()[:2]
        if self._plaintext_port and await asyncio.to_thread(is_same_user, *addresses):
            return self._plaintext_port, None
        if first_byte and not self._has_logged_refusal:  # Clients retry several times a second.
            self._has_logged_refusal = True
            log.warning("Refused a client without TLS and the token. Run `roomlight pair PROJECT` and build it again.")
        return None

    async def _peek_first_byte(self, connection: socket.socket) -> bytes:
        is_readable = asyncio.Event()
        self._loop.add_reader(connection, is_readable.set)
        try:
            await is_readable.wait()
        finally:
            self._loop.remove_reader(connection)
        return connection.recv(1, socket.MSG_PEEK)


async def _copy_stream(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while data := await reader.read(_CHUNK_BYTES):
            writer.write(data)
            await writer.drain()
