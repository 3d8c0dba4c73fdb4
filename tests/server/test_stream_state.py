"""The estimate and the override that a stream stores, and which clients receive them."""

import threading
import time

import pytest
from pytest import approx

from roomlight.server import decode, encode
from roomlight.server.client import read_next_update
from roomlight.v1 import lighting_pb2 as pb
from tests.server.scripted import ScriptedSidecar, create_hand_frame, create_lamp_lighting, wait_until


def push_frame(client, frame_id):
    wait_until(lambda: not client.push(encode.encode_frame(create_hand_frame(), frame_id)).error)


def subscribe_to_lighting(client):
    updates = client.subscribe(skip_hands=True)
    assert next(updates).HasField("greeting")
    return updates


def push_frame_and_disconnect(sidecar, client):
    push_frame(client, 1)
    client.send(points=pb.Points(points=[pb.NamedPoint(name="desk")]))
    wait_until(lambda: sidecar.streams.default.latest_lighting and sidecar.pipeline.points)
    client.close()
    wait_until(lambda: not sidecar.pipeline.points)


@pytest.mark.parametrize(("first_id", "second_id"), [("first", "second"), ("first", ""), ("", "second"), ("", "")])
def test_a_new_client_does_not_inherit_the_previous_room(sidecar, connect, first_id, second_id):
    push_frame_and_disconnect(sidecar, connect(sidecar, client_id=first_id))
    client = connect(sidecar, client_id=second_id)
    updates = subscribe_to_lighting(client)
    for frame_id in 2, 3:
        push_frame(client, frame_id)
        assert next(updates).lighting.frame.id == frame_id
    assert sidecar.pipeline.recentrings == [None]


def test_a_reconnecting_client_keeps_its_room(sidecar, connect):
    push_frame_and_disconnect(sidecar, connect(sidecar, client_id="quest"))
    client = connect(sidecar, client_id="quest")
    assert next(subscribe_to_lighting(client)).lighting.frame.id == 1
    push_frame(client, 2)
    assert sidecar.pipeline.recentrings == []


def test_a_suspended_clients_room_is_not_sent_to_another_client(sidecar, connect):
    suspended = connect(sidecar, client_id="first")
    push_frame(suspended, 1)
    assert read_next_update(connect(sidecar).subscribe(), "lighting").frame.id == 1
    updates = subscribe_to_lighting(connect(sidecar, client_id="second"))
    push_frame(suspended, 2)
    assert next(updates).lighting.frame.id == 2


def test_an_estimate_in_flight_is_discarded_when_the_client_changes(connect):
    started, released, lighting = threading.Event(), threading.Event(), create_lamp_lighting()
    with ScriptedSidecar(lambda frame: (started.set(), released.wait(60), lighting)[-1]) as sidecar:
        first, second = connect(sidecar, client_id="first"), connect(sidecar, client_id="second")
        push_frame(first, 1)
        assert started.wait(30)
        first.close()
        wait_until(lambda: not sidecar.streams._call_counts)
        updates = subscribe_to_lighting(second)
        second.send(frame=encode.encode_frame(create_hand_frame(), 2))
        wait_until(lambda: sidecar.streams.default.latest_job is None)
        released.set()
        assert next(updates).lighting.frame.id == 2


def test_ending_an_override_without_frames_removes_its_light(sidecar, connect):
    stream, updates = sidecar.streams.default, subscribe_to_lighting(connect(sidecar))
    stream.set_override(None)
    stream.set_override(create_lamp_lighting((0, 1, 0)))
    assert next(updates).lighting.key.direction.y == approx(1, abs=0.01)
    stream.set_override(None)
    lighting = next(updates).lighting
    assert not lighting.HasField("key") and lighting.confidence == 0
    assert decode.decode_panorama(lighting.remainder_panorama) == approx(0.18, rel=0.01)
    assert lighting.harmonics.coefficients[0] * 0.282095 == approx(0.18, rel=0.01)
    assert stream.latest_lighting is None


def test_ending_an_override_restores_the_estimate_only_for_its_client(sidecar, connect):
    push_frame_and_disconnect(sidecar, connect(sidecar, client_id="first"))
    sidecar.streams.default.set_override(create_lamp_lighting((0, 1, 0)))
    owner, other = (subscribe_to_lighting(connect(sidecar, client_id=name)) for name in ("first", "second"))
    assert all(next(updates).lighting.key.direction.y > 0.99 for updates in (owner, other))
    sidecar.streams.default.set_override(None)
    assert next(owner).lighting.key.direction.x == approx(1, abs=0.01)
    assert not next(other).lighting.HasField("key")


def test_the_arrival_time_of_the_last_frame_is_recorded(sidecar, connect):
    assert sidecar.streams.default.last_frame_time_s is None
    start_time_s = time.perf_counter()
    push_frame(connect(sidecar), 1)
    assert start_time_s < sidecar.streams.default.last_frame_time_s < time.perf_counter()
