import errno
import json
import os
import socket
import ssl
from functools import partial
from types import SimpleNamespace

import grpc
import psutil
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from roomlight.cli import network_options
from roomlight.cli.pair import pair
from roomlight.errors import RoomlightError
from roomlight.server import encode, ports
from roomlight.server import pairing as pairing_module
from roomlight.server.client import read_next_update
from roomlight.server.pairing import FILE_NAME, Pairing, get_pairing_directory
from tests.cli.command import read_directory
from tests.server.scripted import ScriptedPipeline, ScriptedSidecar, create_hand_frame, wait_until


@pytest.fixture(scope="module")
def pairing(tmp_path_factory):
    return Pairing.ensure(tmp_path_factory.mktemp("home") / "pairing")


@pytest.fixture
def paired(pairing):
    with ScriptedSidecar(pairing=pairing) as sidecar:
        sidecar.submit_frame()
        yield sidecar


@pytest.fixture
def godot_project(tmp_path):
    (tmp_path / "project.godot").touch()
    return tmp_path


def read_project_file(godot_project):
    return json.loads((godot_project / ".roomlight" / FILE_NAME).read_text())


def assert_all_calls_fail(sidecar, client, code):
    health = health_pb2_grpc.HealthStub(client.channel)
    for call in (
        lambda: next(client.subscribe()),
        lambda: client.push(encode.encode_frame(create_hand_frame())),
        client.measure_clock_offset_s,
        lambda: health.Check(health_pb2.HealthCheckRequest(), timeout=30),
    ):
        with pytest.raises(grpc.RpcError) as error:
            call()
        assert error.value.code() == code
    assert sidecar.pushed_frames.empty()


def test_a_paired_client_round_trips_a_large_frame(paired, pairing, connect):
    client = connect(paired, certificate=pairing.certificate, token=pairing.token)
    stream = client.subscribe()
    read_next_update(stream, "lighting")
    assert not client.push(encode.encode_frame(create_hand_frame(size=(1280, 960)), 8)).error
    assert read_next_update(stream, "hands").frame.id == 8
    client.close()
    wait_until(lambda: not paired.streams.default.subscribers)


@pytest.mark.parametrize("token", [None, "wrong"])
def test_a_wrong_token_fails_every_call(paired, pairing, connect, token):
    client = connect(paired, certificate=pairing.certificate, token=token)
    assert_all_calls_fail(paired, client, grpc.StatusCode.UNAUTHENTICATED)


def test_a_wrong_or_missing_certificate_fails_every_call(paired, pairing, connect, tmp_path):
    for certificate in Pairing.ensure(tmp_path / "other").certificate, None:
        client = connect(paired, certificate=certificate, token=pairing.token)
        assert_all_calls_fail(paired, client, grpc.StatusCode.UNAVAILABLE)


def test_a_client_without_alpn_connects_while_another_is_idle(paired, pairing):
    context, address = ssl.create_default_context(cadata=pairing.certificate), ("127.0.0.1", paired.port)
    with (
        socket.create_connection(address, 30),
        context.wrap_socket(socket.create_connection(address, 30), server_hostname="roomlight") as connection,
    ):
        connection.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0")
        assert connection.selected_alpn_protocol() is None
        assert connection.recv(9)[3] == 4  # SETTINGS


def test_a_paired_port_is_not_shared_and_is_free_after_closing(pairing, connect):
    with ScriptedSidecar(pairing=pairing) as first:
        stream = connect(first, certificate=pairing.certificate, token=pairing.token).subscribe()
        next(stream)
        with pytest.raises(RoomlightError, match="in use"):
            ScriptedSidecar(port=first.port)
    with pytest.raises(grpc.RpcError):
        next(stream)
    ScriptedSidecar(pairing=pairing, port=first.port).close()


def test_nothing_listens_beyond_loopback_without_a_pairing(pairing, monkeypatch, tmp_path):
    monkeypatch.setattr(ports, "create_listener", lambda *_: pytest.fail("It tried to listen."))
    with pytest.raises(RoomlightError, match="needs TLS and a token"):
        ScriptedSidecar(host="0.0.0.0")
    with pytest.raises(RoomlightError, match="needs TLS and a token"):
        ScriptedSidecar(host="0.0.0.0", pairing=pairing, allow_plaintext=True)
    with pytest.raises(RoomlightError, match="roomlight pair"):
        Pairing.load(tmp_path / "none")


def test_an_empty_token_file_is_rejected(tmp_path):
    (Pairing.ensure(tmp_path / "pairing").directory / "token").write_text("")
    with pytest.raises(RoomlightError, match="damaged"):
        Pairing.load(tmp_path / "pairing")


def test_pair_gives_both_engines_the_same_secret_and_keeps_it_out_of_git(tmp_path):
    godot, unity = tmp_path / "my gäme", tmp_path / "unity"
    (unity / "Assets").mkdir(parents=True)
    godot.mkdir()
    (godot / "project.godot").touch()
    (godot / ".roomlight").mkdir()
    (godot / ".roomlight" / ".gitignore").write_text(".godot/")
    (godot / FILE_NAME).write_text("the first release's file")
    output_directories = godot / ".roomlight", unity / "Assets" / "Resources"
    for project in godot, godot, unity:
        pair(project, "127.0.0.1", 5)
    files = [json.loads((directory / FILE_NAME).read_text()) for directory in output_directories]
    stored = Pairing.load(get_pairing_directory())
    credentials = {"token": stored.token, "certificate": stored.certificate, "server_name": "roomlight"}
    assert files == [{"host": "127.0.0.1", "port": 5, **credentials}] * 2
    assert not (godot / FILE_NAME).exists()
    assert (godot / ".roomlight" / ".gitignore").read_text().split() == [".godot/", "roomlight_pairing.json*"]
    private_paths = [
        stored.directory,
        *stored.directory.iterdir(),
        *(directory / FILE_NAME for directory in output_directories),
    ]
    assert os.name == "nt" or all(path.stat().st_mode & 0o077 == 0 for path in private_paths)
    with pytest.raises(RoomlightError, match="not a project"):
        pair(tmp_path)


def test_pair_prefers_the_home_network(godot_project, monkeypatch):
    interfaces = {
        "lo": "127.0.0.1",
        "wsl": "172.20.0.1",
        "vm": "192.168.56.1",
        "wifi": "192.168.1.23",
        "off": "192.168.0.9",
    }
    addresses = {
        interface: [SimpleNamespace(family=socket.AF_INET, address=address)]
        for interface, address in interfaces.items()
    }
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
    monkeypatch.setattr(
        psutil,
        "net_if_stats",
        lambda: {interface: SimpleNamespace(isup=interface != "off") for interface in interfaces},
    )
    pair(godot_project)
    assert read_project_file(godot_project)["host"] == "192.168.1.23"


def test_pair_without_a_network_pairs_for_usb(godot_project, monkeypatch, capsys):
    monkeypatch.setattr(psutil, "net_if_addrs", dict)
    pair(godot_project)
    assert read_project_file(godot_project)["host"] == "127.0.0.1"
    assert "only USB" in capsys.readouterr().out


def test_a_failed_write_leaves_the_previous_file(godot_project, monkeypatch):
    def raise_disk_full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    pair(godot_project, "127.0.0.1", 5)
    expected = read_directory(godot_project)
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(RoomlightError, match="No space left"):
        pair(godot_project, "127.0.0.1", 6)
    assert read_directory(godot_project) == expected


def test_the_default_port_accepts_both_plaintext_and_a_paired_project(connect):
    pairing = Pairing.ensure(get_pairing_directory())
    with network_options.run_sidecar(ScriptedPipeline, None, port=0) as sidecar:
        for credentials in {}, {"certificate": pairing.certificate, "token": pairing.token}:
            assert next(connect(sidecar, **credentials).subscribe()).HasField("greeting")
        with pytest.raises(grpc.RpcError, match="token is wrong or missing"):
            next(connect(sidecar, certificate=pairing.certificate).subscribe())


def test_a_first_release_pairing_is_also_served_on_its_old_port(monkeypatch, connect, caplog):
    pairing = Pairing.ensure(get_pairing_directory())
    monkeypatch.setattr(network_options, "DEFAULT_PORT", 0)
    serve = partial(network_options.run_sidecar, ScriptedPipeline, None, port=0, host=ports.LOOPBACK, paired=True)
    with ports.create_listener(ports.LOOPBACK, 0) as listener:
        old_address = SimpleNamespace(port=listener.getsockname()[1])
        monkeypatch.setattr(pairing_module, "FIRST_RELEASE_PORT", old_address.port)
        with serve():
            assert not caplog.text
        (pairing.directory / "version").unlink()
        with serve():
            assert f"Port {old_address.port} is unavailable" in caplog.text
    with serve():
        client = connect(old_address, certificate=pairing.certificate, token=pairing.token)
        assert next(client.subscribe()).HasField("greeting")
        with pytest.raises(grpc.RpcError):
            next(connect(old_address).subscribe())
