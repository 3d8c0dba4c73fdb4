import threading

import grpc
import pytest
from pytest import approx

from roomlight.server import decode, encode
from roomlight.server.subscription import Subscription
from roomlight.v1 import lighting_pb2 as pb
from tests.server.scripted import ScriptedSidecar, create_lamp_lighting, wait_until


class FakeCall:
    """Yields `updates`, then sets `is_drained`."""

    def __init__(self, updates):
        self._updates, self.is_drained = iter(updates), threading.Event()

    def __iter__(self):
        yield from self._updates
        self.is_drained.set()

    def __next__(self):
        return next(self._updates)

    def cancel(self):
        pass


def test_a_stalled_consumer_gets_the_latest_of_each_kind_with_its_panoramas():
    updates = [pb.Update(greeting=pb.Greeting())]
    lightings = [create_lamp_lighting((1, 0, 0)), create_lamp_lighting((0, 1, 0))]
    for frame_id in range(10):
        info = pb.FrameInfo(id=frame_id)
        updates.append(pb.Update(hands=pb.HandCutout(frame=info)))
        updates.append(pb.Update(lighting=encode.encode_lighting(lightings[frame_id // 5], info, frame_id % 5 == 0)))
    subscription = Subscription(call := FakeCall(updates))
    assert call.is_drained.wait(30)
    greeting, hands, lighting = subscription
    assert greeting.HasField("greeting") and hands.hands.frame.id == lighting.lighting.frame.id == 9
    assert decode.decode_panorama(lighting.lighting.panorama) == approx(lightings[1].panorama, rel=0.005)
    assert lighting.lighting.HasField("remainder_panorama")


def test_a_stalled_client_has_no_backlog(connect):
    with ScriptedSidecar() as sidecar:
        stalled, reading = (connect(sidecar).subscribe(skip_hands=True) for _ in range(2))
        sidecar.wait_for_subscribers(2)
        for frame_id in range(1, 21):
            sidecar.submit_frame()
            assert any(update.lighting.frame.id == frame_id for update in reading)
    received = []
    with pytest.raises(grpc.RpcError):
        received.extend(stalled)
    assert 2 <= len(received) <= 4


def test_a_discarded_subscription_ends_its_call(sidecar, connect):
    subscription = connect(sidecar).subscribe()
    sidecar.wait_for_subscribers()
    del subscription
    wait_until(lambda: not sidecar.streams.default.subscribers)
