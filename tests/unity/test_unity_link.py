import json
import queue
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from roomlight.server.pairing import Pairing
from tests.server.scripted import ScriptedHeadset, ScriptedSidecar, create_lamp_lighting, wait_until
from tests.unity.game import Game, reserve_port, sample_cubemap, stream_updates

pytestmark = pytest.mark.unity
GREY = (4, 4, bytes([128]) * 64)


def is_lit_from(axis):
    return lambda state: any(light["towards"][axis] > 0.99 for light in state["scene"]["lights"])


@contextmanager
def run_sidecar_process(port):
    with subprocess.Popen([sys.executable, "-m", "tests.server.scripted", str(port)], stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout.readline()
            yield
        finally:
            child.kill()


def test_it_waits_for_the_sidecar_and_outlives_it(game):
    with reserve_port() as (_, port):
        game.start(port)
        assert "roomlight serve" in game.wait_until_state(lambda state: state["problem"])["problem"]
    for run in (1, 2):
        with run_sidecar_process(port):
            state = game.wait_until_state(lambda state: state["connected"] and state["hands"] and is_lit_from(0)(state))
            assert state["problem"] is None
        state = game.wait_until_state(lambda state: not state["connected"])
        assert is_lit_from(0)(state), "the scene keeps its last light"
        assert (state["events"]["connected"], state["events"]["disconnected"]) == (run, run)


def test_waking_makes_a_new_connection_and_names_the_points_again(game, sidecar):
    game.AddPoint([1, 2, 3])
    game.connect(sidecar)
    game.wait_until_state(lambda _: sidecar.pipeline.points)
    first = sidecar.pipeline.points
    game.ResumeApplication()
    wait_until(lambda: (points := sidecar.pipeline.points) and points is not first)
    game.wait_until_state(lambda state: state["events"]["connected"] == 2)


def test_messages_of_several_megabytes_go_both_ways(game, sidecar):
    game.connect(sidecar, key=False, lesserLights=0)
    large = np.ones((512, 1024, 3), np.float32)
    large[256:] = 3
    sidecar.submit_frame(replace(create_lamp_lighting(), panorama=large, remainder_panorama=large))
    assert [sample_cubemap(game.wait_for_cubemap(), (0, y, 0))[0] for y in (1, -1)] == [1, 3]

    grey = np.random.default_rng(0).integers(0, 256, (1500, 2000), np.uint8)
    game.SetCameraImage(2000, 1500, grey[::-1].repeat(4, 1).tobytes())
    assert game.PushFrame(2000)
    game.step()
    assert np.array_equal(sidecar.pushed_frames.get(timeout=60).rgb[..., 1], grey)


def test_a_stalled_sidecar_gets_the_newest_frame_next(game):
    taken, resume = queue.Queue(), threading.Event()
    with ScriptedSidecar(on_frame=lambda _, frame: (taken.put(frame.rgb[0, 0, 0]), resume.wait(60))) as sidecar:
        game.connect(sidecar)
        for shade in range(30):
            game.SetCameraImage(4, 4, bytes([shade]) * 64)
            game.PushFrame(4)
            game.step()
            time.sleep(0.01)
        resume.set()
        assert len(list(iter(lambda: taken.get(timeout=60), 29))) <= 2


def test_a_refused_frame_is_reported(game, sidecar, compiler, program):
    game.connect(sidecar)
    game.SetCameraImage(*GREY)
    game.wait_until_state(lambda _: game.PushFrame(4) and sidecar.pushed_frames.qsize())
    with Game(compiler, program) as second:
        second.connect(sidecar)
        second.SetCameraImage(*GREY)
        state = second.wait_until_state(
            lambda state: game.PushFrame(4) and game.step() and second.PushFrame(4) and state["log"]
        )
        assert state["connected"] and "stream" in state["log"][0]


def test_an_invalid_message_is_skipped(game, sidecar):
    game.connect(sidecar)
    sidecar.submit_frame(replace(create_lamp_lighting(), gain=np.full(3, np.nan)))
    state = game.wait_until_state(lambda state: state["problem"])
    assert "not finite" in state["problem"] and state["connected"] and not state["events"]["lightingChanged"]
    sidecar.submit_frame(create_lamp_lighting((0, 1, 0)))
    game.wait_until_state(lambda state: state["events"]["lightingChanged"] and is_lit_from(1)(state))


@pytest.mark.parametrize(
    ("wrong", "cause"), [(None, None), ("token", "gRPC status 16"), ("certificate", "not the paired one")]
)
def test_pairing(game, tmp_path, wrong, cause):
    pairing = Pairing.ensure(tmp_path / "ours")
    with ScriptedSidecar(pairing=pairing) as sidecar:
        file = json.loads(pairing.format_project_file("127.0.0.1", sidecar.port))
        if wrong:
            file[wrong] = getattr(Pairing.ensure(tmp_path / "theirs"), wrong)
        sidecar.submit_frame(create_lamp_lighting())
        game.Pair(json.dumps(file))
        game.SetCameraImage(*GREY)
        game.start(sidecar.port)
        if wrong:
            state = game.wait_until_state(lambda state: state["problem"])
            assert cause in state["problem"] and file["token"] not in state["problem"]
            assert not game.PushFrame(4) and not state["events"]["lightingChanged"] and sidecar.pushed_frames.empty()
        else:
            game.wait_until_state(
                lambda state: is_lit_from(0)(state) and game.PushFrame(4) and sidecar.pushed_frames.qsize()
            )


@pytest.mark.parametrize("route", ["adb", "plain serve", "wifi"])
def test_a_paired_headset_finds_the_sidecar_at_either_address(game, pairing, route):
    with (
        ScriptedSidecar(pairing=pairing, allow_plaintext=route == "plain serve") as sidecar,
        reserve_port() as (_, closed_port),
    ):
        loopback_port, paired_port = (sidecar.port, closed_port) if route != "wifi" else (closed_port, sidecar.port)
        sidecar.submit_frame(create_lamp_lighting())
        game.UseAndroid()
        game.Pair(pairing.format_project_file("127.0.0.1", paired_port))
        game.start(loopback_port)
        assert game.wait_until_state(is_lit_from(0))["problem"] is None


def test_a_paired_project_never_falls_back_to_plaintext(game, pairing):
    with reserve_port() as (listener, port), reserve_port() as (_, closed_port):
        listener.listen()
        game.Pair(pairing.format_project_file("127.0.0.1", closed_port))
        game.start(port)
        game.step()
        for _ in range(2):
            with listener.accept()[0] as peer:
                peer.settimeout(30)
                assert peer.recv(2) == b"\x16\x03", "a TLS handshake record"


def test_an_unpaired_android_build_opens_no_connection(game, sidecar):
    game.UseAndroid()
    game.start(sidecar.port)
    assert game.step()["problem"] is None
    game.Set("room", {"mode": "Sidecar"})
    assert "roomlight pair" in game.step()["problem"]
    assert not sidecar.streams.default.subscribers


@pytest.mark.parametrize("request_kind", ["mode", "pairing"])
def test_a_release_build_connects_when_asked(game, pairing, request_kind):
    with ScriptedSidecar(pairing=pairing, allow_plaintext=True) as sidecar:
        game.UseReleaseBuild()
        if request_kind == "mode":
            game.Set("room", {"mode": "Sidecar"})
        else:
            game.Pair(pairing.format_project_file("127.0.0.1", sidecar.port))
        game.start(sidecar.port)
        assert game.wait_until_state(lambda state: state["connected"])["problem"] is None


def test_a_damaged_pairing_file_is_named_and_never_falls_back_to_plain_text(game, sidecar):
    no_certificate = {"host": "127.0.0.1", "port": sidecar.port, "token": "secret", "server_name": "roomlight"}
    for text, cause in [(json.dumps(no_certificate), '"certificate"'), ("{oops", "JSON")]:
        game.Pair(text)
        game.start(sidecar.port)
        state = game.step()
        assert "roomlight_pairing.json" in state["problem"] and cause in state["problem"]
        game.Disable()
    assert not sidecar.streams.default.subscribers


def test_a_peer_that_is_not_a_sidecar_is_reported(game):
    with reserve_port() as (listener, port):
        listener.listen()
        game.start(port)
        game.step()
        with listener.accept()[0] as peer:
            peer.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
            assert "Is that a roomlight sidecar?" in game.wait_until_state(lambda state: state["problem"])["problem"]


def test_disposing_stops_every_thread_within_200_ms(game, sidecar):
    with reserve_port() as (_, refusing), reserve_port() as (listener, silent):
        listener.listen()
        for port in (sidecar.port, refusing, silent):
            tries = [game.DisposeAfter(port, wait_ms) for wait_ms in (0, 100, 300)]
            assert not any(done["running"] for done in tries)
            # The best of the two that were under way: a busy machine can delay any one.
            assert min(done["ms"] for done in tries[1:]) < 200
    wait_until(lambda: not sidecar.streams.default.subscribers)


def test_poses_go_up_on_the_sidecars_clock_when_it_wants_them(game):
    headset = ScriptedHeadset()

    def next_tracking(condition):
        while True:
            game.wait_until_state(lambda _: headset.tracking.qsize())
            if condition(*(sent := headset.tracking.get())):
                return sent

    with ScriptedSidecar(source=headset) as sidecar:
        game.Move("origin", [9, 9, 9], [0, 45, 0], 2)
        game.SetTracking([1, 2, 3], [0, 90, 0], [0.1, 1, 0.4], 0)
        started_s = time.perf_counter()
        game.connect(sidecar)
        time_s, head, (left,) = next_tracking(lambda *_: True)
        assert started_s - 0.5 < time_s < time.perf_counter() + 0.5
        assert head[:3, 3] == approx([1, 2, -3]) and -head[:3, 2] == approx([1, 0, 0], abs=1e-5)
        assert left.side == "left"
        assert left.positions[:3] == approx(np.array([[0.1, 1, -0.4], [0.09, 1, -0.4], [0.11, 1, -0.4]]))

        game.SetTracking(None, None, None, 2)
        next_tracking(lambda _, head, joints: head is None and joints == ())
        game.Recentre()
        assert headset.recentrings.get(timeout=60) is None


def test_nothing_is_allocated_once_warm(game, sidecar):
    game.AddPoint([0, 1, 0])
    game.SetTracking([0, 1, 0], [0, 0, 0], [0, 1, 1], 0)
    game.SetCameraImage(*GREY)
    game.connect(sidecar, reflectionSeconds=0.1)
    with stream_updates(sidecar, 30):
        assert any(game.Measure(60)["bytes"] == 0 for _ in range(8))
    assert sidecar.pushed_frames.qsize() > 10


def test_an_offline_release_opens_no_socket_and_no_camera(start_variant):
    game = start_variant("Roomlight", ["ROOMLIGHT_OFFLINE", "ROOMLIGHT_WEBCAM"])
    assert "UnityEngine.WebCamTexture" not in game.ListReferences("Roomlight")["types"]
    with reserve_port() as (listener, port):
        listener.listen()
        game.start(port)
        game.step(20)
        listener.settimeout(1)
        with pytest.raises(TimeoutError):
            listener.accept()
