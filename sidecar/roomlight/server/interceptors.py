"""Access control for gRPC calls: by the pairing token, or by the operating system user."""

import hmac
from collections.abc import Callable, Iterator
from urllib.parse import unquote, urlsplit

import grpc

from roomlight.server.service import SERVICE_NAME
from roomlight.server.socket_owner import Address, is_same_user


class TokenInterceptor(grpc.ServerInterceptor):
    """Requires the token on every call."""

    def __init__(self, token: str) -> None:
        self._expected = f"Bearer {token}".encode()

    def intercept_service(self, continuation: Callable, details: grpc.HandlerCallDetails) -> grpc.RpcMethodHandler:
        actual = dict(details.invocation_metadata).get("authorization", "")
        if hmac.compare_digest(actual.encode(), self._expected):
            return continuation(details)
        # A streaming handler fits any method, and runs before a message is read.
        return grpc.stream_stream_rpc_method_handler(_abort_unauthenticated)


class SameUserInterceptor(grpc.ServerInterceptor):
    """Restricts Subscribe and Push to this process's user.

    The other methods carry no camera data, and the lookup's latency would bias SyncClock.
    """

    server_address: Address
    """Set once the server is bound."""

    def intercept_service(self, continuation: Callable, details: grpc.HandlerCallDetails) -> grpc.RpcMethodHandler:
        handler = continuation(details)
        if handler is None or not (handler.response_streaming and SERVICE_NAME in details.method):
            return handler

        def handle_call(requests: Iterator, context: grpc.ServicerContext) -> Iterator:
            peer = urlsplit("//" + unquote(context.peer()).partition(":")[2])  # ipv4:HOST:PORT or ipv6:[HOST]:PORT
            if not (peer.hostname and peer.port and is_same_user((peer.hostname, peer.port), self.server_address)):
                context.abort(
                    grpc.StatusCode.PERMISSION_DENIED,
                    "Only the user who started the sidecar may connect without a token. Run the client as that user, "
                    "or run `roomlight pair PROJECT` and restart the sidecar.",
                )
            if handler.request_streaming:
                return handler.stream_stream(requests, context)
            return handler.unary_stream(next(requests), context)

        return grpc.stream_stream_rpc_method_handler(
            handle_call, handler.request_deserializer, handler.response_serializer
        )


def _abort_unauthenticated(requests: object, context: grpc.ServicerContext) -> None:
    context.abort(grpc.StatusCode.UNAUTHENTICATED, "The token is wrong or missing. Run `roomlight pair PROJECT`.")
