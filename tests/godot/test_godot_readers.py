"""The HTTP/2 and protobuf code: it agrees with Google's, and malformed input never hangs or crashes it.

Any script error fails a test, and a hang reaches the driver's timeout.
"""

import base64

import cv2
import numpy as np
import pytest
from pytest import approx

from roomlight.server import encode
from roomlight.v1 import lighting_pb2 as pb
from tests.server.scripted import create_lamp_lighting

pytestmark = pytest.mark.godot

PRELUDE = """
const Channel = preload("res://addons/roomlight/link/grpc_channel.gd")
const LatestValueQueue = preload("res://addons/roomlight/link/latest_value_queue.gd")
const Session = preload("res://addons/roomlight/link/session.gd")
const Writer = preload("res://addons/roomlight/link/protobuf_writer.gd")
const Fuzz = preload("res://fuzz.gd")
var bytes := Marshalls.base64_to_raw(data)
var channel := Channel.new()
var inbox := LatestValueQueue.new()
var session := Session.new(channel, {}, inbox)
"""
GREETING = pb.Update(greeting=pb.Greeting(protocol_version=1)).SerializeToString()


def run_with_bytes(godot, script, data):
    return godot(PRELUDE + script, data=base64.b64encode(data).decode())


def create_small_lighting():
    message = encode.encode_lighting(create_lamp_lighting())
    message.frame.space = pb.SPACE_STAGE
    message.lesser.append(message.key)
    message.points.add(name="table", key=message.key, harmonics=message.harmonics)
    for panorama in (message.panorama, message.remainder_panorama):
        panorama.CopyFrom(pb.Panorama(width=4, height=2, rgb9e5=panorama.rgb9e5[:32]))
    return pb.Update(lighting=message).SerializeToString()


def create_small_hands():
    png, jpeg = (cv2.imencode(kind, np.full((8, 8), 200, np.uint8))[1].tobytes() for kind in (".png", ".jpg"))
    lens = pb.Intrinsics(width=64, height=48, fx=40, fy=40, cx=32, cy=24)
    patch = pb.HandPatch(intrinsics=lens, width=8, height=8, alpha_png=png, color_jpeg=jpeg, distance_m=0.4)
    return pb.Update(hands=pb.HandCutout(frame=pb.FrameInfo(id=1), patches=[patch])).SerializeToString()


def encode_frame(kind, flags, stream, payload=b""):
    return len(payload).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4) + payload


def encode_message(payload):
    return len(payload).to_bytes(5) + payload


def create_server_bytes():
    """With padding, priorities, a split message, split trailers and a frame of an unknown kind."""
    body = encode_message(GREETING) + encode_message(create_small_hands())
    trailers = b"\x20\x88\x00\x0bgrpc-status\x018\x40\x0cgrpc-message\x0ctoo%20many+."
    return b"".join(
        [
            encode_frame(4, 0, 0, b"\x00\x04\x00\x40\x00\x00"),
            encode_frame(8, 0, 0, (1000).to_bytes(4)),
            encode_frame(6, 0, 0, b"12345678"),
            encode_frame(1, 4 | 8 | 32, 1, b"\x02" + bytes(5) + b"\x88" + bytes(2)),
            encode_frame(99, 0, 1, b"?"),
            encode_frame(0, 8, 1, b"\x03" + body[:7] + bytes(3)),
            encode_frame(0, 0, 1, body[7:]),
            encode_frame(1, 1, 1, trailers[:9]),
            encode_frame(9, 4, 1, trailers[9:]),
        ]
    )


def test_a_reencoded_message_equals_the_original(headless):
    request = pb.PushRequest(stream="café", frame=pb.Frame(id=2**64 - 2, capture_time_s=1e9 + 0.001, exposure=0.5))
    request.frame.views.add(encoding=pb.ENCODING_YCBCR, width=70_000, data=bytes(range(256)))
    request.frame.hands.add(side=pb.SIDE_RIGHT, positions=[1, -2.5, 3])
    unknown_field = b"\xfa\x07\x02hi"
    reencoded = run_with_bytes(
        headless,
        'return Writer.write("PushRequest", Reader.new().read("PushRequest", bytes))',
        unknown_field + request.SerializeToString(),
    )
    assert pb.PushRequest.FromString(base64.b64decode(reencoded)) == request


def test_floats_may_come_unpacked(headless):
    data = b"".join(b"\x0d" + np.float32(value).tobytes() for value in (1, 2))
    assert run_with_bytes(headless, 'return Reader.new().read("Harmonics", bytes).coefficients', data) == approx([1, 2])


@pytest.mark.parametrize(
    "data",
    [b"\x12\x02\x1a\x00" * 500_000, pb.Update(lighting=pb.Lighting(coverage=np.nan)).SerializeToString(), b"\xff" * 99],
    ids=["endless fields", "not a number", "endless varint"],
)
def test_oversized_and_non_finite_messages_are_rejected(headless, data):
    assert run_with_bytes(headless, 'return Reader.new().read("Update", bytes)', data) is None


def test_server_bytes_decode_the_same_when_split_into_single_bytes(headless):
    script = """
for byte in bytes:
    channel.receive([byte])
return [inbox.take_all().keys(), session.rejection_reason, channel.outgoing]
"""
    kinds, refusal, outgoing = run_with_bytes(headless, script, create_server_bytes())
    assert (kinds, refusal) == (["greeting", "hands"], "too many+")
    assert base64.b64decode(outgoing).endswith(encode_frame(4, 1, 0) + encode_frame(6, 1, 0, b"12345678"))


@pytest.mark.parametrize(
    "data",
    [
        b"HTTP/1.1 400 Bad Request\r\n\r\n",
        encode_frame(0, 0, 1, b"\0\xff\xff\xff\xff"),
        encode_frame(9, 0, 1, bytes(9000)) * 9,
    ],
    ids=["a web server", "a 4 GB message", "endless headers"],
)
def test_a_peer_that_is_no_sidecar_is_dropped(headless, data):
    assert run_with_bytes(headless, "channel.receive(bytes)\nreturn channel.error", data)


def test_an_image_with_a_huge_declared_size_is_not_decoded(headless):
    update = pb.Update.FromString(create_small_hands())
    patch = update.hands.patches[0]
    size_offset = patch.color_jpeg.index(b"\xff\xc0") + 5
    patch.color_jpeg = patch.color_jpeg[:size_offset] + b"\xff\x00\xff\x00" + patch.color_jpeg[size_offset + 4 :]
    data = encode_frame(0, 0, 1, encode_message(GREETING) + encode_message(update.SerializeToString()))
    assert run_with_bytes(
        headless, "channel.receive(bytes)\nreturn inbox.take_all().hands.patches[0].color == null", data
    )


def test_damaged_http2_never_hangs_or_crashes(headless):
    headless.engine_errors_expected = True  # Godot's PNG and JPEG decoders log errors.
    script = """
var fuzz := Fuzz.new(1)
var outcomes := {}
for attempt in 1500:
    channel = Channel.new()
    session = Session.new(channel, {}, inbox)
    for chunk in fuzz.split_randomly(fuzz.mutate_bytes(bytes) if attempt % 10 else fuzz.generate_noise(200)):
        channel.receive(chunk)
    outcomes[channel.error] = true
return outcomes.keys()
"""
    assert len(run_with_bytes(headless, script, create_server_bytes())) >= 4


@pytest.mark.parametrize("valid", [create_small_lighting, create_small_hands])
def test_damaged_messages_never_hang_or_crash_a_scene(headless, valid):
    headless.engine_errors_expected = True
    script = """
build_scene()
add_node(Catcher.new())
add_ball().add_child(Point.new())
room.glide_s = 0.15
var fuzz := Fuzz.new(2)
var applied := 0
session.is_greeted = true
for attempt in 1000:
    session._on_message(1, fuzz.mutate_bytes(bytes))
    var items := inbox.take_all()
    if "lighting" in items:
        room.lighting = items.lighting
    elif "hands" in items:
        room._hands.show_cutout(items.hands)
    applied += int("lighting" in items or "hands" in items)
    room._process(1.0 / 60)
    var key = room._scene_light.lights.key
    if not (key.direction.is_normalized() and key.position.is_finite() and key.radiance.is_finite()):
        return -1
return applied
"""
    assert 100 < run_with_bytes(headless, script, valid()) < 900
