import errno
import socket
import threading
import time
from dataclasses import replace

import grpc
import numpy as np
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from pytest import approx

from roomlight.errors import RoomlightError
from roomlight.server import decode, encode, updates
from roomlight.server.client import read_next_update
from roomlight.v1 import lighting_pb2 as pb
from roomlight.xr.poses import create_pose
from tests.server.scripted import ScriptedHeadset, ScriptedSidecar, create_hand_frame, create_lamp_lighting, wait_until

ROTATED_POSE = create_pose(np.array([0.1, 0.7, 0]), np.array([1, 1.6, 2]))


def subscribe_and_skip_greeting(client, **fields):
    stream = client.subscribe(**fields)
    assert next(stream).HasField("greeting")
    return stream


def test_an_empty_request_gets_a_greeting_light_and_hands(sidecar, connect):
    stream = connect(sidecar).subscribe(protocol_version=0)
    greeting = next(stream).greeting
    assert (greeting.protocol_version, greeting.wants_frames, greeting.wants_poses) == (1, True, False)
    sidecar.submit_frame(create_lamp_lighting((0, 1, 0)), create_hand_frame(camera_to_world=ROTATED_POSE, time_s=12.5))
    hands, lighting = next(stream).hands, next(stream).lighting
    assert hands.frame == lighting.frame
    assert (hands.frame.capture_time_s, hands.frame.space) == (12.5, pb.SPACE_STAGE)
    assert decode.decode_pose(hands.frame.camera_to_world) == approx(ROTATED_POSE, abs=1e-5)
    assert len(hands.patches) == 1
    assert lighting.key.direction.y == approx(1, abs=0.01)


def test_health_checks_and_reflection_respond(sidecar, connect):
    channel, name = connect(sidecar).channel, "roomlight.v1.LightingService"
    for service_name in ("", name):
        reply = health_pb2_grpc.HealthStub(channel).Check(
            health_pb2.HealthCheckRequest(service=service_name), timeout=30
        )
        assert reply.status == reply.SERVING
    database = ProtoReflectionDescriptorDatabase(channel)
    assert name in database.get_services()
    assert len(database.FindFileContainingSymbol(name).service[0].method) == 3


def test_each_subscriber_gets_each_panorama_once(sidecar, connect):
    early, without_panoramas = (
        subscribe_and_skip_greeting(connect(sidecar)),
        subscribe_and_skip_greeting(connect(sidecar), skip_panoramas=True),
    )
    first, second = create_lamp_lighting((1, 0, 0)), create_lamp_lighting((0, 0, 1))
    for light, is_new in (first, True), (replace(first, gain=np.full(3, 2.0)), False), (second, True), (second, False):
        sidecar.submit_frame(light)
        message = read_next_update(early, "lighting")
        assert message.HasField("panorama") == message.HasField("remainder_panorama") == is_new
        assert message.gain.r == light.gain[0]
        assert not read_next_update(without_panoramas, "lighting").HasField("panorama")
    late = read_next_update(connect(sidecar).subscribe(), "lighting")
    assert decode.decode_panorama(late.panorama) == approx(second.panorama, rel=0.005)


def test_skipped_kinds_are_not_sent(sidecar, connect):
    hands, light = (
        subscribe_and_skip_greeting(connect(sidecar), skip_lighting=True),
        subscribe_and_skip_greeting(connect(sidecar), skip_hands=True),
    )
    for _ in range(2):
        sidecar.submit_frame(frame=create_hand_frame())
        assert next(hands).HasField("hands") and next(light).HasField("lighting")


def test_a_frame_is_encoded_once_for_all_subscribers(sidecar, connect, monkeypatch):
    calls = []
    for module, name in (updates, "encode_patches"), (encode, "encode_lighting"):
        original = getattr(module, name)
        monkeypatch.setattr(
            module, name, lambda *args, original=original: calls.append(original.__name__) or original(*args)
        )
    streams = [subscribe_and_skip_greeting(connect(sidecar)) for _ in range(20)]
    sidecar.submit_frame(frame=create_hand_frame())
    assert all(next(stream).hands.patches and next(stream).lighting.panorama.rgb9e5 for stream in streams)
    assert calls == ["encode_patches", "encode_lighting"]


def test_colour_is_omitted_only_for_the_pushing_client(sidecar, connect):
    pusher = connect(sidecar, client_id="quest")
    own, other = subscribe_and_skip_greeting(pusher), subscribe_and_skip_greeting(connect(sidecar))
    assert pusher.push(encode.encode_frame(create_hand_frame(time_s=3.0), 77)) == pb.PushReply(frame_id=77)
    own_hands, other_hands = read_next_update(own, "hands"), read_next_update(other, "hands")
    assert (own_hands.frame.id, own_hands.frame.capture_time_s) == (77, 3.0)
    assert own_hands.patches[0].alpha_png == other_hands.patches[0].alpha_png
    assert other_hands.patches[0].color_jpeg and not own_hands.patches[0].color_jpeg


def test_a_blocked_cue_does_not_delay_the_hands_and_resumes_at_the_latest_frame(connect):
    is_blocked, is_released, light = threading.Event(), threading.Event(), create_lamp_lighting()
    with ScriptedSidecar(lambda frame: (is_blocked.set(), is_released.wait(60), light)[-1]) as sidecar:
        stream = subscribe_and_skip_greeting(connect(sidecar))
        for frame_id in range(1, 6):
            sidecar.submit_frame(frame=create_hand_frame())
            assert next(stream).hands.frame.id == frame_id
            assert is_blocked.wait(30)
        is_released.set()
        frame_ids = [next(stream).lighting.frame.id]
        while frame_ids[-1] != 5:
            frame_ids.append(next(stream).lighting.frame.id)
    assert not {2, 3} & set(frame_ids)


def test_two_headsets_get_their_own_light_and_hands(connect):
    left, right = create_lamp_lighting((-1, 0, 0)), create_lamp_lighting((1, 0, 0))
    with ScriptedSidecar(lambda frame: left if frame.rgb[120, 50, 0] > 200 else right) as sidecar:
        clients = [connect(sidecar, stream=name) for name in ("ann", "bo")]
        streams = [subscribe_and_skip_greeting(client) for client in clients]
        for _ in range(3):
            for client, x in zip(clients, (20, 220), strict=True):
                assert not client.push(encode.encode_frame(create_hand_frame((x, 100, 60, 60)))).error
            for stream, side in zip(streams, (-1, 1), strict=True):
                (patch,) = next(stream).hands.patches
                assert np.sign(patch.x - 160) == side
                assert next(stream).lighting.key.direction.x == approx(side, abs=0.01)
        assert len({id(stream.pipeline) for stream in sidecar.streams}) == 3


def test_points_are_removed_when_their_client_disconnects(sidecar, connect):
    clients = {name: connect(sidecar) for name in ("desk", "door")}
    for name, client in clients.items():
        client.send(points=pb.Points(points=[pb.NamedPoint(name=name, position=pb.Vec3(x=2))]))
    wait_until(lambda: len(sidecar.pipeline.points) == 2)
    clients["door"].close()
    wait_until(lambda: len(sidecar.pipeline.points) == 1)
    sidecar.submit_frame()
    (point,) = read_next_update(clients["desk"].subscribe(), "lighting").points
    assert (point.name, point.position.x, len(point.harmonics.coefficients)) == ("desk", 2, 27)


def test_recentring_reaches_the_pipeline_and_the_old_light_is_not_sent_again(sidecar, connect):
    client = connect(sidecar)
    client.push(encode.encode_frame(create_hand_frame(), 1))
    read_next_update(client.subscribe(), "lighting")
    client.send(recentre=pb.Recentre(old_to_new=encode.encode_pose(ROTATED_POSE)))
    client.send(recentre=pb.Recentre())
    wait_until(lambda: len(sidecar.pipeline.recentrings) == 2)
    assert sidecar.pipeline.recentrings == [approx(ROTATED_POSE, abs=1e-5), None]
    stream = subscribe_and_skip_greeting(client)
    client.push(encode.encode_frame(create_hand_frame(), 2))
    assert read_next_update(stream, "lighting").frame.id == 2


def test_a_headset_source_requests_and_receives_poses(connect):
    headset = ScriptedHeadset()
    with ScriptedSidecar(source=headset) as sidecar:
        client = connect(sidecar)
        greeting = next(client.subscribe()).greeting
        assert greeting.wants_poses and not greeting.wants_frames
        client.send(
            tracking=pb.Tracking(
                time_s=4, head_to_world=encode.encode_pose(ROTATED_POSE), hands=encode.encode_joints(())
            )
        )
        client.send(recentre=pb.Recentre())
        assert headset.tracking.get(timeout=30) == (4, approx(ROTATED_POSE, abs=1e-5), ())
        assert headset.recentrings.get(timeout=30) is None
        assert "source of its own" in client.push(encode.encode_frame(create_hand_frame())).error
        assert next(client.subscribe(stream="other")).greeting.wants_frames


def test_the_clock_exchange_finds_the_offset(sidecar, connect):
    start_time_s = time.perf_counter()
    assert abs(connect(sidecar).measure_clock_offset_s()) <= time.perf_counter() - start_time_s


def test_a_newer_protocol_is_told_to_update_the_sidecar(sidecar, connect):
    with pytest.raises(grpc.RpcError, match="Update roomlight"):
        next(connect(sidecar).subscribe(protocol_version=2))


def test_any_bind_failure_names_the_port_option(monkeypatch):
    def raise_access_denied(*_):
        raise PermissionError(errno.EACCES, "Permission denied")  # As for a port that Hyper-V has reserved.

    monkeypatch.setattr(socket.socket, "bind", raise_access_denied)
    with pytest.raises(RoomlightError, match=r"Permission denied.*--port"):
        ScriptedSidecar()


def test_a_port_is_exclusive_and_reusable_immediately_after_closing(connect):
    with ScriptedSidecar() as first:
        stream = subscribe_and_skip_greeting(connect(first))
        with pytest.raises(RoomlightError, match=f"Port {first.port} is in use"):
            ScriptedSidecar(port=first.port)
    with pytest.raises(grpc.RpcError):
        next(stream)
    with ScriptedSidecar(port=first.port) as second:
        subscribe_and_skip_greeting(connect(second))
