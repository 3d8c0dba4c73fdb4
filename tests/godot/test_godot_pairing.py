"""A paired project: which addresses it tries, and that it sends nothing without TLS."""

import hashlib
import json
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from roomlight.server.pairing import Pairing
from tests.godot.remote import FIRST_RELEASE_PAIRING_PATH, PAIRING_PATH, WAIT_UNTIL_LIT, write_pairing
from tests.godot.serving import find_free_port
from tests.server.scripted import ScriptedSidecar

pytestmark = pytest.mark.godot

TLS_HANDSHAKE_PREFIX = b"\x16\x03"


@pytest.fixture(scope="module")
def pairing(tmp_path_factory):
    return Pairing.ensure(tmp_path_factory.mktemp("home") / "pairing")


@pytest.mark.parametrize(
    ("host", "path", "encoding"),
    [("localhost", PAIRING_PATH, "utf-8"), ("127.0.0.1", FIRST_RELEASE_PAIRING_PATH, "utf-8-sig")],
)
def test_a_pairing_file_brings_light_over_tls(headless, pairing, host, path, encoding):
    with ScriptedSidecar(pairing=pairing) as sidecar:
        sidecar.submit_frame()
        write_pairing(headless.project, pairing.format_project_file(host, sidecar.port), path, encoding)
        assert headless(
            f"build_scene(port)\n{WAIT_UNTIL_LIT}\nreturn signals", port=find_free_port(), towards=(1, 0, 0)
        ) == ["connected"]
        headless("clear_scene()")


@pytest.mark.parametrize("allow_plaintext", [False, True], ids=["adb", "plain serve"])
def test_the_pairing_is_used_on_loopback(headless, pairing, allow_plaintext):
    with ScriptedSidecar(pairing=pairing, allow_plaintext=allow_plaintext) as sidecar:
        sidecar.submit_frame()
        write_pairing(headless.project, pairing.format_project_file("127.0.0.1", find_free_port()))
        script = f"build_scene(port)\nroom._client._is_android = true\n{WAIT_UNTIL_LIT}\nreturn signals"
        assert headless(script, port=sidecar.port, towards=(1, 0, 0)) == ["connected"]
        headless("clear_scene()")


@pytest.mark.parametrize("wrong_field", ["token", "certificate"])
def test_a_wrong_token_or_certificate_gets_no_light(headless, pairing, tmp_path, wrong_field):
    headless.engine_errors_expected = True
    with ScriptedSidecar(pairing=pairing) as sidecar:
        sidecar.submit_frame()
        fields = json.loads(pairing.format_project_file("127.0.0.1", sidecar.port))
        fields[wrong_field] = getattr(Pairing.ensure(tmp_path / "other"), wrong_field)
        write_pairing(headless.project, json.dumps(fields))
        headless("build_scene(port)", port=find_free_port())
        assert "roomlight pair" in headless.wait_for_problem(wrong_field)
        assert headless("return [room.lighting, signals]") == [None, []]


def test_a_paired_project_never_falls_back_to_plaintext(headless, pairing):
    headless.engine_errors_expected = True
    write_pairing(headless.project, pairing.format_project_file("127.0.0.1", find_free_port()))
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(30)
        headless("build_scene(port)\nawait advance_frames(2)", port=server.getsockname()[1])
        for _ in range(2):
            with server.accept()[0] as peer:
                peer.settimeout(30)
                assert peer.recv(2) == TLS_HANDSHAKE_PREFIX
        headless("clear_scene()")


@pytest.mark.parametrize(
    ("text", "is_android", "expected"), [('{"host": 3', False, "roomlight_pairing.json"), (None, True, "no pairing")]
)
def test_a_damaged_pairing_or_none_on_android_opens_no_connection(headless, text, is_android, expected):
    if text:
        write_pairing(headless.project, text)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(0.3)
        headless(
            "build_scene(port)\nroom._client._is_android = android", port=server.getsockname()[1], android=is_android
        )
        assert "roomlight pair" in headless.wait_for_problem(expected)
        with pytest.raises(TimeoutError):
            server.accept()


def test_tls_loses_no_bytes_that_are_queued_while_a_write_is_blocked(headless, pairing):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pairing.directory / "certificate.pem", pairing.directory / "key.pem")
    may_read = Event()

    def hash_received_bytes(server):
        connection = server.accept()[0]
        connection.settimeout(30)
        with context.wrap_socket(connection, server_side=True) as peer:
            may_read.wait(30)
            return hashlib.file_digest(peer.makefile("rb"), "sha256").hexdigest()

    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor() as pool:
        server.settimeout(30)
        port = server.getsockname()[1]
        write_pairing(headless.project, pairing.format_project_file("127.0.0.1", port))
        received_hash = pool.submit(hash_received_bytes, server)
        headless(
            """
            const Endpoint = preload("res://addons/roomlight/link/endpoint.gd")
            const Socket = preload("res://addons/roomlight/link/socket.gd")
            state.socket = Socket.new(Endpoint.list_candidates("res://" + path, port, false)[0])
            while state.socket.state < Socket.State.OPEN:
                state.socket.advance_state()
            state.hash = HashingContext.new()
            state.hash.start(HashingContext.HASH_SHA256)
            var chunk := Crypto.new().generate_random_bytes(1000)
            state.unsent = PackedByteArray()
            while state.unsent.size() < 10 * chunk.size():
                state.hash.update(chunk)
                state.unsent += chunk
                state.unsent = state.unsent.slice(state.socket.write(state.unsent))
            """,
            path=PAIRING_PATH,
            port=port,
        )
        may_read.set()
        sent_hash = headless(
            """
            while state.unsent:
                state.unsent = state.unsent.slice(state.socket.write(state.unsent))
            state.socket.read()  # Closing with an unread session ticket would reset the connection.
            state.socket.close()
            return state.hash.finish().hex_encode()
            """
        )
        assert received_hash.result() == sent_hash
