"""Options of the commands that run the server, and the server that they configure."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from roomlight.errors import RoomlightError
from roomlight.server.limits import DEFAULT_PORT
from roomlight.server.ports import LOOPBACK, is_loopback

if TYPE_CHECKING:
    from roomlight.server.pusher import OnFrame
    from roomlight.server.sidecar import Sidecar
    from roomlight.server.stream import OnRecentre, StreamPipeline
    from roomlight.sources import Source

log = logging.getLogger(__name__)

Port = Annotated[int, typer.Option(min=0, max=65535, help="The gRPC port; 0 selects a free one.")]
Paired = Annotated[
    bool, typer.Option("--paired", help="Serve over the network, with the TLS and token from `roomlight pair`.")
]
Host = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Listen on this IP address alone. Beyond loopback it implies --paired."),
]
Adb = Annotated[bool, typer.Option("--adb", help="Serve paired projects on Android headsets over USB.")]


@contextmanager
def run_sidecar(
    make_pipeline: "Callable[[], StreamPipeline]",
    source: "Source | None",
    *,
    port: int = DEFAULT_PORT,
    host: str | None = None,
    paired: bool = False,
    adb: bool = False,
    on_frame: "OnFrame | None" = None,
    on_recentre: "OnRecentre | None" = None,
) -> "Iterator[Sidecar]":
    from roomlight.server.adb import AdbReverse, find_adb
    from roomlight.server.pairing import FIRST_RELEASE_PORT, Pairing, get_pairing_directory
    from roomlight.server.sidecar import Sidecar

    host = host or ("0.0.0.0" if paired else LOOPBACK)
    requires_tls = paired or not is_loopback(host)
    adb_path = find_adb() if adb else None
    # Paired projects use TLS on this PC too, so an existing pairing is always loaded.
    pairing = Pairing.load(get_pairing_directory()) if requires_tls or adb or get_pairing_directory().exists() else None
    with ExitStack() as stack:
        sidecar = Sidecar(
            make_pipeline,
            source,
            port=port,
            host=host,
            pairing=pairing,
            allow_plaintext=not requires_tls,
            on_frame=on_frame,
            on_recentre=on_recentre,
        )
        stack.enter_context(sidecar)
        if requires_tls and port == DEFAULT_PORT and pairing and pairing.is_from_first_release:
            try:
                sidecar.open_tls_port(host, FIRST_RELEASE_PORT)
            except RoomlightError:
                log.warning("Port %d is unavailable. Pair again any project that names it.", FIRST_RELEASE_PORT)
        if adb_path:
            # The adb server runs as this user, so its connections get a port that always requires the token.
            stack.enter_context(closing(AdbReverse(adb_path, sidecar.port, sidecar.open_tls_port())))
        clients = "paired projects, over TLS" if requires_tls else "this user's programs"
        print(f"Serving {clients} on {host}:{sidecar.port}. Ctrl-C stops.", flush=True)
        yield sidecar
