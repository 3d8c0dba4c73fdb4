"""A grpcio server with the lighting service, health checks and reflection."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from roomlight.server import ports
from roomlight.server.interceptors import SameUserInterceptor, TokenInterceptor
from roomlight.server.limits import MAX_CLIENTS, MAX_MESSAGE_BYTES
from roomlight.server.service import SERVICE_NAME, LightingService

_MAX_CALL_COUNT = MAX_CLIENTS + 16  # Health checks and SyncClock still succeed at the client limit.
_CHANNEL_OPTIONS = [
    ("grpc.so_reuseport", 0),
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    # A compressed message within the size limit can inflate a thousandfold.
    ("grpc.compression_enabled_algorithms_bitset", 1 << grpc.Compression.NoCompression),
    # A suspended headset does not close its connection.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.ping_timeout_ms", 20_000),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.max_pings_without_data", 0),
    # Clients may ping at any rate, to detect a dead connection.
    ("grpc.http2.max_ping_strikes", 0),
]


@contextmanager
def run_grpc_server(
    service: LightingService, host: str = ports.LOOPBACK, port: int = 0, token: str | None = None
) -> Iterator[int]:
    """Yields the bound plaintext port. Callers need `token` or, without one, must be this process's user."""
    same_user_interceptor = SameUserInterceptor()
    server = grpc.server(
        ThreadPoolExecutor(_MAX_CALL_COUNT, "roomlight call"),
        handlers=[service.create_handler()],
        interceptors=[TokenInterceptor(token) if token else same_user_interceptor],
        options=_CHANNEL_OPTIONS,
        maximum_concurrent_rpcs=_MAX_CALL_COUNT,
    )
    health_service = health.HealthServicer()
    health_service.set(SERVICE_NAME, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(health_service, server)
    reflection.enable_server_reflection([SERVICE_NAME, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    try:
        port = server.add_insecure_port(f"[{host}]:{port}" if ":" in host else f"{host}:{port}")
    except RuntimeError as error:
        raise ports.create_port_in_use_error(port) from error
    same_user_interceptor.server_address = host, port
    server.start()
    try:
        yield port
    finally:
        server.stop(None).wait(1)
