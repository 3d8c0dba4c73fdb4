"""`serve` and `demo` as processes, with the real pipeline."""

import json
import os
import re
import signal
import subprocess
import urllib.request
from contextlib import contextmanager
from functools import partial

import cv2
import grpc
import numpy as np
import pytest
from PIL import Image

from roomlight import Pipeline, sphere
from roomlight.color import encode_srgb
from roomlight.images import write_image
from roomlight.server import encode, ports
from roomlight.server.client import Client, read_next_update
from roomlight.server.known_light import open_known_room
from roomlight.server.pairing import FILE_NAME, Pairing, get_pairing_directory
from roomlight.v1 import lighting_pb2 as pb
from tests.cli.command import ROOMLIGHT, expect_error, expect_success
from tests.light.rooms import LAMP, make_patterned_room
from tests.server.fake_adb import install_fake_adb
from tests.server.programs import write_program
from tests.server.scripted import create_hand_frame, wait_until
from tests.sources import samples

posix_only = pytest.mark.skipif(os.name == "nt", reason="Ctrl-C cannot be sent to one process on Windows.")


@contextmanager
def run_command(*arguments):
    """The process, with the `port` that it serves on."""
    command = [*ROOMLIGHT, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stdout.readline()
            assert line, process.stderr.read()
            process.port = int(re.search(r"127\.0\.0\.1:(\d+)", line)[1])
            yield process
        finally:
            process.kill()


def interrupt_process(process, signal_number=signal.SIGINT):
    process.send_signal(signal_number)
    assert process.wait(20) == 0
    assert "Traceback" not in process.stderr.read()


@posix_only
def test_a_video_is_served_in_a_loop_until_ctrl_c(tmp_path, connect):
    samples.write_video(tmp_path / "clip.mp4", count=3, fps=30)
    with run_command("serve", tmp_path / "clip.mp4", "--port", 0, "--cues", "room,hands", "--dashboard") as serve:
        stream = connect(serve).subscribe()
        assert next(stream).greeting.cues == ["hands", "room"]
        assert any(update.lighting.frame.id > 6 for update in stream)
        assert serve.stdout.readline().startswith("Dashboard: http://127.0.0.1:")
        interrupt_process(serve)


def test_an_hdr_panorama_is_served_as_its_own_constant_light(tmp_path, connect):
    radiance = 500 * make_patterned_room()
    write_image(tmp_path / "room.hdr", radiance)
    with run_command("serve", tmp_path / "room.hdr", "--port", 0) as serve:
        client = connect(serve)
        stream = client.subscribe()
        first = read_next_update(stream, "lighting")
        client.send(points=pb.Points(points=[pb.NamedPoint(name="desk", position=pb.Vec3(x=1))]))
        later = next(update.lighting for update in stream if update.lighting.points)
    direction = first.key.direction
    assert sphere.compute_angle_deg(np.array([direction.x, direction.y, direction.z]), LAMP) < 2
    assert (later.shape_id, later.key, later.points[0].key) == (first.shape_id, first.key, first.key)


def test_an_equirectangular_photo_is_a_room_and_another_photo_is_not(tmp_path):
    panorama = cv2.GaussianBlur(encode_srgb(0.2 * make_patterned_room()), (0, 0), 1)
    Image.fromarray(panorama).save(tmp_path / "room.jpg", xmp=b'GPano:ProjectionType="equirectangular"')
    room = open_known_room(tmp_path / "room.jpg", partial(Pipeline, ["room"]))
    assert sphere.compute_angle_deg(room.lighting.key.direction, LAMP) < 15
    assert (room.lighting.panorama * room.lighting.gain).max() > 2, "The clipped lamp is restored."
    assert open_known_room(samples.save_image(tmp_path / "photo.jpg"), Pipeline) is None


@posix_only
@pytest.mark.parametrize("signal_name", ["SIGTERM", "SIGHUP"])
def test_a_termination_signal_removes_the_adb_forward(tmp_path, monkeypatch, signal_name):
    forward_file = install_fake_adb(tmp_path, monkeypatch)
    Pairing.ensure(get_pairing_directory())
    with run_command("serve", "--adb", "--port", 0, "--cues", "room") as serve:
        wait_until(forward_file.exists)
        interrupt_process(serve, signal.Signals[signal_name])
    assert not forward_file.exists()


def test_a_killed_sidecar_restarts_on_the_same_port():
    port = 0
    for frame_id in 1, 2:
        with run_command("serve", "--port", port) as serve, Client(port := serve.port, timeout_s=60) as client:
            stream = client.subscribe()
            assert next(stream).greeting.wants_frames
            client.push(encode.encode_frame(create_hand_frame(), frame_id))
            assert read_next_update(stream, "lighting").frame.id == frame_id
            serve.kill()
            with pytest.raises(grpc.RpcError):
                list(stream)


def test_each_usage_error_prints_one_line(tmp_path, sidecar):
    (tmp_path / "broken.png").write_bytes(b"not a picture")
    assert f"Port {sidecar.port} is in use" in expect_error("serve", "--port", sidecar.port)
    assert "missing.mp4" in expect_error("serve", tmp_path / "missing.mp4", "--port", 0)
    assert "broken.png" in expect_error("serve", tmp_path / "broken.png", "--port", 0)
    assert "--cues" in expect_error("serve", "--cues", "feet", "--port", 0)
    assert "roomlight pair" in expect_error("serve", "--paired", "--host", ports.LOOPBACK, "--port", 0)


def test_the_pairing_file_authenticates_to_a_paired_sidecar(tmp_path, connect):
    (tmp_path / "project.godot").touch()
    output = expect_success("pair", tmp_path, "--host", ports.LOOPBACK)
    project_pairing = json.loads((tmp_path / ".roomlight" / FILE_NAME).read_text())
    assert "serve --paired" in output and project_pairing["token"] not in output
    with run_command("serve", "--paired", "--host", ports.LOOPBACK, "--port", 0) as serve:
        with pytest.raises(grpc.RpcError):
            next(connect(serve).subscribe())
        client = connect(serve, certificate=project_pairing["certificate"], token=project_pairing["token"])
        assert next(client.subscribe()).HasField("greeting")


@posix_only
def test_demo_opens_the_dashboard_and_godot_and_cleans_up(tmp_path, monkeypatch, connect):
    log_arguments_source = (
        "(HERE / 'draft{0}').write_text('\\n'.join(sys.argv[1:])); (HERE / 'draft{0}').rename(HERE / '{0}.txt')\n"
    )
    monkeypatch.setenv(
        "GODOT", str(write_program(tmp_path, "godot", log_arguments_source.format("godot") + "time.sleep(100)"))
    )
    monkeypatch.setenv("BROWSER", str(write_program(tmp_path, "browser", log_arguments_source.format("browser"))))
    with run_command("demo", "--port", 0) as demo:
        assert read_next_update(connect(demo).subscribe(), "lighting").panorama.rgb9e5
        wait_until(lambda: (tmp_path / "godot.txt").exists() and (tmp_path / "browser.txt").exists(), 60)
        _, project, _, port = (tmp_path / "godot.txt").read_text().splitlines()
        assert port == f"--port={demo.port}" and "project.godot" in os.listdir(project)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open((tmp_path / "browser.txt").read_text(), timeout=30) as page:
            assert b"<html" in page.read(1000)
        assert any(line.startswith("Key light: ") for line in demo.stdout)
        interrupt_process(demo)
    assert not os.path.exists(project)
