"""Only the user who started the sidecar can reach its data without the token."""

import os
import socket
import subprocess
import sys
from contextlib import closing, contextmanager

import grpc
import pytest

from roomlight.dashboard.app import Dashboard
from roomlight.server import socket_owner
from roomlight.server.pairing import Pairing, get_pairing_directory
from tests.server.scripted import ScriptedSidecar

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="These tests use Linux's user ids and sock_diag.")
requires_root = pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="Switching users requires root.")

OTHER_UID = 65534
LOOKUPS = [socket_owner._query_sock_diag, socket_owner._search_connection_table, socket_owner._search_own_processes]

# Modules are imported before the switch, since the other user may be unable to read this Python installation.
GRPC_CLIENT = """
import grpc
from roomlight.server.client import Client
from roomlight.v1.lighting_pb2 import Frame
os.setuid(UID)
for call in lambda client: next(client.subscribe()), lambda client: client.push(Frame()):
    with Client(PORT, timeout_s=60) as client:
        try:
            call(client)
            print("OK")
        except grpc.RpcError as error:
            print(error.code().name)
"""
HTTP_CLIENT = """
import encodings.idna, http.client
os.setuid(UID)
for headers in {}, {"Upgrade": "websocket", "Connection": "Upgrade", "Origin": f"http://127.0.0.1:{PORT}"}:
    connection = http.client.HTTPConnection("127.0.0.1", PORT, timeout=60)
    connection.request("GET", "/", headers=headers)
    print(connection.getresponse().status)
"""
IDLE_CLIENT = """
import socket
os.setuid(UID)
connection = socket.socket()
connection.connect(("127.0.0.1", PORT))
input()
"""


@contextmanager
def start_client(source, port, uid=OTHER_UID):
    command = [sys.executable, "-c", f"import os\nPORT, UID = {port}, {uid}\n{source}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def run_client(source, port, uid=OTHER_UID):
    with start_client(source, port, uid) as process:
        return process.stdout.read().split()


@requires_root
def test_another_user_can_neither_subscribe_nor_push(sidecar):
    assert run_client(GRPC_CLIENT, sidecar.port) == ["PERMISSION_DENIED"] * 2
    assert run_client(GRPC_CLIENT, sidecar.port, os.geteuid()) == ["OK"] * 2


@requires_root
def test_another_user_is_refused_by_the_proxy_and_its_backends(monkeypatch):
    bound_ports = []
    add_port = grpc._server._Server.add_insecure_port
    monkeypatch.setattr(
        grpc._server._Server, "add_insecure_port", lambda *args: bound_ports.append(add_port(*args)) or bound_ports[-1]
    )
    with ScriptedSidecar(pairing=Pairing.ensure(get_pairing_directory()), allow_plaintext=True) as sidecar:
        results = [run_client(GRPC_CLIENT, port) for port in (sidecar.port, *bound_ports)]
    assert results == [["UNAVAILABLE"] * 2, ["UNAUTHENTICATED"] * 2, ["PERMISSION_DENIED"] * 2]


@requires_root
def test_another_user_cannot_open_the_dashboard(sidecar):
    with closing(Dashboard(sidecar.streams, 0)) as dashboard:
        assert run_client(HTTP_CLIENT, dashboard.url.rpartition(":")[2]) == ["403"] * 2


@requires_root
@pytest.mark.parametrize("lookup", LOOKUPS)
def test_each_lookup_rejects_another_users_socket(lookup):
    with socket.create_server(("127.0.0.1", 0)) as listener, start_client(IDLE_CLIENT, listener.getsockname()[1]):
        listener.settimeout(60)
        connection, client_address = listener.accept()
        with connection:
            assert not lookup(client_address, listener.getsockname())


@pytest.mark.parametrize("lookup", LOOKUPS)
@pytest.mark.parametrize("host", ["127.0.0.1", "::ffff:127.0.0.1"])
def test_each_lookup_accepts_this_users_socket_only_while_it_is_open(lookup, host):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server_address = listener.getsockname()
        with socket.create_connection((host, server_address[1])) as client, closing(listener.accept()[0]) as connection:
            client_address = connection.getpeername()
            assert lookup(client_address, server_address)
            assert not lookup(server_address, ("127.0.0.1", 1))
            client.close()
            assert not lookup(client_address, server_address)


def test_a_failed_lookup_refuses_the_call(sidecar, connect, monkeypatch, caplog):
    monkeypatch.setattr(socket_owner, "_NETLINK_SOCK_DIAG", 999)
    with pytest.raises(grpc.RpcError, match="Only the user who started"):
        next(connect(sidecar).subscribe())
    assert "owner could not be read" in caplog.text
