"""The C# protobuf and HTTP/2 code, against Python's protobuf and against malformed input."""

import base64
import random
import struct
from dataclasses import replace

import numpy as np
import pytest

from protos.codegen.schema import read_schema
from roomlight.lighting import PointLighting
from roomlight.server import encode
from roomlight.v1 import lighting_pb2 as pb
from tests.server.scripted import create_lamp_lighting
from tests.unity.game import GameError

pytestmark = pytest.mark.unity
SCHEMA = {message.name: message for message in read_schema().messages}
DATA, HEADERS, RESET, SETTINGS, PING, GO_AWAY, WINDOW, CONTINUATION = 0, 1, 3, 4, 6, 7, 8, 9


def generate_message(name, rng):
    generators = {
        "bool": lambda: rng.random() < 0.5,
        "enum": lambda: rng.randrange(2),
        "uint32": lambda: rng.getrandbits(rng.choice([0, 7, 32])),
        "uint64": lambda: rng.getrandbits(rng.choice([0, 8, 64])),
        "float": lambda: rng.uniform(-9, 9),
        "double": lambda: rng.uniform(-1e9, 1e9),
        "string": lambda: rng.choice(["", "room", "Küche ☀", "long" * 400]),
        "bytes": lambda: rng.randbytes(rng.choice([0, 5, 20000])),
    }
    values = {}
    for field in SCHEMA[name].fields:
        count = rng.randrange(3 if field.repeated else 2)
        items = [
            generate_message(field.type_name, rng) if field.kind == "message" else generators[field.kind]()
            for _ in range(count)
        ]
        if items:
            values[field.name] = items if field.repeated else items[0]
    return getattr(pb, name)(**values)


def reencode(game, name, *messages):
    return getattr(pb, name).FromString(base64.b64decode(game.Reencode(name, messages)))


def encode_frame(kind, flags, stream, payload=b""):
    return struct.pack(">IBI", len(payload) << 8 | kind, flags, stream) + payload


def encode_message(message):
    return struct.pack(">BI", 0, len(message)) + message


def encode_header(name, value):
    return b"\0" + bytes([len(name)]) + name + bytes([len(value)]) + value


REJECTION_TRAILERS = (
    b"\x20\x88"
    + encode_header(b"grpc-status", b"8")
    + b"\x5f\x81\x00"
    + encode_header(b"grpc-message", b"K%C3%BCche is full.")
)
SERVER_FRAMES = [
    encode_frame(SETTINGS, 0, 0, struct.pack(">HIHI", 4, 1000, 3, 10)),
    encode_frame(WINDOW, 0, 0, struct.pack(">I", 9)),
    encode_frame(HEADERS, 4, 1, b"\x88"),
    encode_frame(DATA, 0, 1, encode_message(b"one") + encode_message(b"") + encode_message(b"three")[:3]),
    encode_frame(PING, 0, 0, b"12345678"),
    encode_frame(0xEE, 0, 1, b"an extension"),
    encode_frame(DATA, 8, 1, b"\2" + encode_message(b"three")[3:] + b"\0\0"),
    encode_frame(DATA, 0, 3, encode_message(b"time")),
    encode_frame(HEADERS, 5, 3, encode_header(b"grpc-status", b"0")),
    encode_frame(RESET, 0, 3, bytes(4)),
    encode_frame(HEADERS, 0x29, 1, b"\1" + bytes(5) + REJECTION_TRAILERS[:9] + b"\0"),
    encode_frame(CONTINUATION, 4, 1, REJECTION_TRAILERS[9:]),
]


def test_every_message_survives_a_round_trip_through_a_used_object(game):
    rng = random.Random(1)
    for name in SCHEMA:
        for _ in range(8):
            earlier, message = generate_message(name, rng), generate_message(name, rng)
            assert reencode(game, name, earlier.SerializeToString(), message.SerializeToString()) == message


def test_a_newer_sidecars_fields_are_skipped_and_unpacked_floats_are_read(game):
    unknown = b"\x78\xff\x01" + b"\x79" + bytes(8) + b"\x7a\x02hi" + b"\x7d" + bytes(4)
    assert reencode(game, "Harmonics", unknown + b"\x0d" + struct.pack("<f", 1.5)).coefficients == [1.5]


def test_an_oversized_list_and_another_protocol_version_are_rejected(game):
    with pytest.raises(GameError, match="more than 1024 items"):
        game.Reencode("Lighting", [b"\x6a\x00" * 100_000])
    with pytest.raises(GameError, match="protocol 2"):
        game.CreateSavedFile(pb.Update(greeting=pb.Greeting(protocol_version=2)).SerializeToString())


def test_split_padded_and_continued_frames_are_read(game):
    result = game.ReadServerBytes(b"".join(SERVER_FRAMES))
    assert [base64.b64decode(message) for message in result["messages"]] == [b"one", b"", b"three", b"time"]
    assert "Küche is full. (gRPC status 8)" in result["error"]


@pytest.mark.parametrize(
    ("server_bytes", "cause"),
    [
        (encode_frame(DATA, 0, 1, struct.pack(">BI", 0, 2**32 - 1)), "over 64 MB"),
        (encode_frame(DATA, 0, 1, struct.pack(">BI", 0, 60 << 20)), "closed the connection"),
        (encode_frame(HEADERS, 1, 1) + encode_frame(CONTINUATION, 0, 1, bytes(1000)) * 100, "too long"),
        (encode_frame(PING, 0, 0, bytes(8)) * 10_000, "does not read"),
        (encode_frame(GO_AWAY, 0, 0, bytes(8)), "closing"),
    ],
    ids=["too large", "only claimed", "endless headers", "endless pings", "going away"],
)
def test_a_peer_cannot_make_the_client_allocate_without_bound(game, server_bytes, cause):
    result = game.ReadServerBytes(server_bytes)
    assert cause in result["error"] and result["allocated"] < 1e6


def test_damaged_http2_only_ever_ends_the_connection(game):
    outcomes = game.FuzzHttp2([b"".join(SERVER_FRAMES)], 1, 10_000)
    assert len(outcomes) > 15, "the mutations reach many of the checks"


def test_damaged_messages_are_refused_or_make_a_finite_light(game):
    light, small = create_lamp_lighting(), np.ones((2, 4, 3), np.float32)
    point = PointLighting("cup", np.ones(3), light.key, light.harmonics, light.remainder_harmonics)
    light = replace(light, lesser=(light.key,) * 2, points=(point,), panorama=small, remainder_panorama=small)
    lens = pb.Intrinsics(width=64, height=48, fx=40, fy=40, cx=32, cy=24)
    patch = pb.HandPatch(
        intrinsics=lens, camera_to_world=encode.encode_pose(np.eye(4)), width=9, height=9, distance_m=0.4
    )
    updates = [
        pb.Update(lighting=encode.encode_lighting(light)),
        pb.Update(hands=pb.HandCutout(patches=[patch] * 2)),
        pb.Update(greeting=pb.Greeting(protocol_version=1, cues=["hands", "room"])),
    ]
    outcomes = game.FuzzUpdates([update.SerializeToString() for update in updates], 1, 60_000)
    assert outcomes["accepted"] > 1000 and len(outcomes) > 10
