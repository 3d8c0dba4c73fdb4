from contextlib import closing
from types import SimpleNamespace

import grpc
import pytest

from roomlight.cli.network_options import run_sidecar
from roomlight.errors import RoomlightError
from roomlight.server import adb
from roomlight.server.pairing import Pairing, get_pairing_directory
from tests.server.fake_adb import install_fake_adb
from tests.server.scripted import ScriptedPipeline, wait_until


@pytest.fixture
def forward_file(tmp_path, monkeypatch):
    monkeypatch.setattr(adb, "_POLL_INTERVAL_S", 0.02)
    return install_fake_adb(tmp_path, monkeypatch)


def test_the_forward_is_restored_whenever_it_is_missing_or_wrong(forward_file, tmp_path, caplog):
    def wait_for_forward():
        wait_until(lambda: forward_file.exists() and forward_file.read_text() == "tcp:47051 tcp:40001")

    (tmp_path / "devices").write_text("QUEST\tunauthorized\n")
    with closing(adb.AdbReverse(adb.find_adb(), 47051, 40001)):
        wait_until(lambda: "allow USB debugging" in caplog.text)
        assert not forward_file.exists()
        (tmp_path / "booting").touch()
        (tmp_path / "devices").write_text("QUEST\tdevice\n")
        wait_for_forward()
        forward_file.unlink()  # As after `adb reverse --remove-all`, a replug or a restart of adb.
        wait_for_forward()
        forward_file.write_text("tcp:47051 tcp:47051")
        wait_for_forward()
    assert not forward_file.exists()


def test_the_forwarded_port_requires_tls_and_the_token(forward_file, connect, caplog):
    pairing = Pairing.ensure(get_pairing_directory())
    with run_sidecar(ScriptedPipeline, None, port=0, adb=True) as sidecar:
        wait_until(forward_file.exists)
        device_port, host_port = (int(address.removeprefix("tcp:")) for address in forward_file.read_text().split())
        assert device_port == sidecar.port
        target = SimpleNamespace(port=host_port)
        for credentials in {}, {"token": pairing.token}, {"certificate": pairing.certificate}:
            with pytest.raises(grpc.RpcError):
                next(connect(target, **credentials).subscribe())
        assert caplog.text.count("roomlight pair") == 1
        client = connect(target, certificate=pairing.certificate, token=pairing.token)
        assert next(client.subscribe()).HasField("greeting")
        assert next(connect(sidecar).subscribe()).HasField("greeting")


def test_adb_requires_a_pairing(forward_file):
    with pytest.raises(RoomlightError, match="roomlight pair"), run_sidecar(ScriptedPipeline, None, port=0, adb=True):
        pass
    assert not forward_file.exists()


def test_the_forward_is_described_for_doctor(forward_file):
    assert "is not forwarded" in adb.describe_forward(adb.find_adb(), "QUEST", 47051)
    forward_file.write_text("tcp:47051 tcp:40001")
    assert "to tcp:40001" in adb.describe_forward(adb.find_adb(), "QUEST", 47051)
    forward_file.write_text("tcp:47051 tcp:47051")
    with pytest.raises(RoomlightError, match="need no token"):
        adb.describe_forward(adb.find_adb(), "QUEST", 47051)


def test_a_missing_adb_is_reported(tmp_path, monkeypatch):
    for name in "PATH", "ANDROID_HOME", "ANDROID_SDK_ROOT":
        monkeypatch.setenv(name, str(tmp_path))
    with pytest.raises(RoomlightError, match="platform-tools"):
        adb.find_adb()
