"""Invalid input and failures, after each of which the server keeps serving."""

import itertools
import logging
import struct
import tracemalloc

import grpc
import numpy as np
import pytest

from roomlight.frame import Frame
from roomlight.server import encode, limits
from roomlight.server.client import read_next_update
from roomlight.sources import open_source
from roomlight.v1 import lighting_pb2 as pb
from roomlight.v1.lighting_pb2_grpc import LightingServiceStub
from tests.server.scripted import ScriptedSidecar, create_hand_frame, create_lamp_lighting, wait_until
from tests.sources.network_camera import NetworkCamera

NAN = float("nan")
JPEG = encode.encode_jpeg(create_hand_frame().rgb)
_SIZE_OFFSET = JPEG.index(b"\xff\xc0") + 5
HUGE_JPEG = JPEG[:_SIZE_OFFSET] + struct.pack(">HH", 30000, 30000) + JPEG[_SIZE_OFFSET + 4 :]


def create_valid_frame(frame_id=1, **fields):
    return encode.encode_frame(create_hand_frame(**fields), frame_id)


def create_frame_with_view(**fields):
    return pb.Frame(views=[pb.View(**{"width": 320, "height": 240, "data": JPEG, **fields})])


def create_frame_with_fields(**fields):
    return pb.Frame(views=create_frame_with_view().views, **fields)


BAD_FRAMES = [
    (pb.Frame(), "one view or two"),
    (pb.Frame(views=[*create_frame_with_view().views] * 3), "one view or two"),
    (create_frame_with_view(data=JPEG[: len(JPEG) // 2]), "damaged"),
    (create_frame_with_view(data=JPEG[:20]), "damaged"),
    (create_frame_with_view(data=b""), "not a JPEG"),
    (create_frame_with_view(data=HUGE_JPEG), "larger than the limit"),
    (create_frame_with_view(width=100), "its view says 100x240"),
    (create_frame_with_view(data=HUGE_JPEG, width=30000, height=30000), "33,177,600 pixels"),
    (create_frame_with_view(width=0), "0x240"),
    (create_frame_with_view(data=HUGE_JPEG, width=0, height=0), "larger than the limit"),
    (create_frame_with_view(encoding=pb.ENCODING_RGB8, width=0, height=0), "0x0"),
    (create_frame_with_view(encoding=pb.ENCODING_RGB8), "needs 230400"),
    (create_frame_with_view(encoding=pb.ENCODING_YCBCR, data=bytes(320 * 240)), "CbCr plane"),
    (create_frame_with_view(encoding=9), "encoding 9"),
    (create_frame_with_view(camera_to_world=pb.Pose(rotation=pb.Quat(w=NAN))), "quaternion"),
    (create_frame_with_view(camera_to_world=pb.Pose()), "quaternion"),
    (create_frame_with_view(camera_to_world=pb.Pose(position=pb.Vec3(x=NAN), rotation=pb.Quat(w=1))), "finite"),
    (create_frame_with_view(intrinsics=pb.Intrinsics(width=320, height=240)), "focal"),
    (create_frame_with_view(intrinsics=pb.Intrinsics(width=1, height=1, fx=1, fy=1, distortion=[0] * 9)), "at most 5"),
    (create_frame_with_fields(capture_time_s=NAN), "finite"),
    (create_frame_with_fields(exposure=-1), "exposure"),
    (create_frame_with_fields(depth=pb.Depth(width=4, height=4, millimetres=bytes(31))), "depth map has 31 bytes"),
    (create_frame_with_fields(depth=pb.Depth(width=9000, height=9000)), "9000x9000"),
    (create_frame_with_fields(hands=[pb.HandJoints(side=pb.SIDE_LEFT, positions=[0] * 77)]), "78 numbers"),
    (create_frame_with_fields(hands=[pb.HandJoints(side=pb.SIDE_LEFT, positions=[NAN] * 78)]), "finite"),
    (create_frame_with_fields(hands=[pb.HandJoints(positions=[0] * 78)]), "left hand"),
]


def test_invalid_frames_are_rejected_with_a_cause_and_little_memory(sidecar, connect):
    client = connect(sidecar)
    tracemalloc.start()
    try:
        for frame_id, (frame, expected_error) in enumerate(BAD_FRAMES, 1):
            frame.id = frame_id
            reply = client.push(frame)
            assert reply.frame_id == frame_id and expected_error in reply.error
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()
    assert sidecar.pushed_frames.empty()
    assert not client.push(create_valid_frame(99)).error
    assert read_next_update(client.subscribe(), "lighting").frame.id == 99


def test_a_truncated_message_does_not_end_the_call(sidecar, connect):
    message = pb.PushRequest(frame=create_valid_frame(5)).SerializeToString()
    push = connect(sidecar).channel.stream_stream("/roomlight.v1.LightingService/Push", None, pb.PushReply.FromString)
    replies = push(iter([message[:-9], message, b"\xff", message]), timeout=60)
    assert [(reply.frame_id, bool(reply.error)) for reply in replies] == [(0, True), (5, False)] * 2


def test_corrupt_frames_always_get_a_reply(connect, caplog):
    rng = np.random.default_rng(1)
    frame = create_hand_frame((2, 2, 9, 9), (16, 16), time_s=1.0)
    messages = [
        pb.PushRequest(frame=encode.encode_frame(frame, 1, encoding)).SerializeToString()
        for encoding in pb.Encoding.values()
    ]
    corrupt_messages = []
    for message in messages * 60:
        data = np.frombuffer(message, np.uint8).copy()
        data[rng.integers(1, len(data), 3)] = rng.integers(0, 256, 3)
        corrupt_messages.append(data.tobytes())
    with ScriptedSidecar() as sidecar:
        channel = connect(sidecar).channel
        push = channel.stream_stream("/roomlight.v1.LightingService/Push", None, pb.PushReply.FromString)
        assert len(list(push(iter(corrupt_messages), timeout=60))) == len(corrupt_messages)
    assert not [record for record in caplog.records if record.exc_info]


def test_a_backward_timestamp_drops_only_that_frame(sidecar, connect):
    client = connect(sidecar)
    errors = [
        bool(client.push(create_valid_frame(time_s=time_s)).error) for time_s in (10, 10.5, 3, 3.25, 1e300, 4, 4.5)
    ]
    assert errors == [False, False, True, False, False, True, False]
    steps = np.diff([sidecar.pushed_frames.get().time_s for _ in range(5)])
    assert steps == pytest.approx([0.5, 0.25, 60, 0.5])


def test_one_client_pushes_to_a_stream_until_it_disconnects(sidecar, connect):
    first, second = connect(sidecar, client_id="ann"), connect(sidecar, client_id="bo")
    wait_until(
        lambda: not first.push(create_valid_frame()).error and "stream name" in second.push(create_valid_frame()).error
    )
    reconnected = connect(sidecar, client_id="ann")
    wait_until(lambda: not reconnected.push(create_valid_frame(time_s=1.0)).error)
    reconnected.close()
    wait_until(lambda: not second.push(create_valid_frame(time_s=0.5)).error)
    assert (np.diff([frame.time_s for frame in sidecar.pushed_frames.queue]) > 0).all()


def test_the_image_size_may_change_between_frames(sidecar, connect):
    client = connect(sidecar)
    stream = client.subscribe(skip_lighting=True)
    next(stream)
    for size in (320, 240), (641, 359), (320, 240):
        client.push(create_valid_frame(size=size))
        assert next(stream).hands.patches[0].intrinsics.width == size[0]


def test_a_jpeg_view_needs_no_size(sidecar, connect):
    assert not connect(sidecar).push(create_frame_with_view(width=0, height=0)).error
    assert sidecar.pushed_frames.get(timeout=30).rgb.shape == (240, 320, 3)


def test_a_message_past_the_limit_ends_only_its_call(sidecar, connect):
    with pytest.raises(grpc.RpcError):
        connect(sidecar).push(create_frame_with_view(data=bytes(limits.MAX_MESSAGE_BYTES)))
    assert not connect(sidecar).push(create_valid_frame(size=(3840, 2160))).error


@pytest.mark.parametrize(
    "request_fields",
    [
        {"frame": pb.Frame(views=[pb.View()] * 5000)},
        {"frame": pb.Frame(hands=[pb.HandJoints()] * 5000)},
        {"tracking": pb.Tracking(hands=[pb.HandJoints()] * 5000)},
        {"points": pb.Points(points=[pb.NamedPoint()] * 5000)},
    ],
)
def test_too_many_fields_are_rejected_before_parsing(sidecar, connect, request_fields):
    client = connect(sidecar)
    client.send(**request_fields)
    assert f"{limits.MAX_FIELD_COUNT} fields" in client.read_reply().error
    assert not client.push(create_valid_frame()).error


def test_a_compressed_message_is_rejected(sidecar, connect):
    stub = LightingServiceStub(connect(sidecar).channel)
    with pytest.raises(grpc.RpcError) as error:
        list(
            stub.Push(iter([pb.PushRequest(frame=create_valid_frame())]), compression=grpc.Compression.Gzip, timeout=60)
        )
    assert error.value.code() == grpc.StatusCode.UNIMPLEMENTED


def test_a_stalled_subscriber_delays_no_other_and_resumes_at_the_latest_update(sidecar, connect):
    options = [("grpc.http2.bdp_probe", 0), ("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
    with grpc.insecure_channel(f"127.0.0.1:{sidecar.port}", options) as channel:
        stalled = LightingServiceStub(channel).Subscribe(pb.SubscribeRequest(), timeout=60)
        reading = connect(sidecar).subscribe()
        sidecar.wait_for_subscribers(2)
        lights = [create_lamp_lighting((1, 0, 0)), create_lamp_lighting((0, 1, 0))]
        for frame_id in range(1, 41):
            sidecar.submit_frame(lights[frame_id % 2], create_hand_frame())
            assert read_next_update(reading, "lighting").frame.id == frame_id
        backlog = list(itertools.takewhile(lambda update: update.lighting.frame.id != 40, stalled))
    assert len(backlog) < 12


def test_calls_past_the_limit_are_rejected_until_one_ends(sidecar, connect):
    client = connect(sidecar)
    streams = [client.subscribe() for _ in range(limits.MAX_CLIENTS)]
    sidecar.wait_for_subscribers(limits.MAX_CLIENTS)
    with pytest.raises(grpc.RpcError, match="limit"):
        next(client.subscribe())
    assert abs(client.measure_clock_offset_s()) < 60
    streams[0].cancel()
    wait_until(lambda: sidecar.streams._call_counts.total() < limits.MAX_CLIENTS)
    assert next(client.subscribe()).HasField("greeting")


def test_an_unused_stream_is_evicted_at_the_limit(sidecar, connect):
    client = connect(sidecar)
    streams = [client.subscribe(stream=str(index)) for index in range(limits.MAX_STREAMS - 1)]
    sidecar.wait_for_subscribers(len(streams))
    with pytest.raises(grpc.RpcError, match="streams in use"):
        next(client.subscribe(stream="one more"))
    streams[3].cancel()
    wait_until(lambda: sidecar.streams._call_counts.total() < len(streams))
    assert next(client.subscribe(stream="one more")).greeting.stream == "one more"
    assert {stream.name for stream in sidecar.streams} == {"", "0", "1", "2", "4", "5", "6", "one more"}


def test_invalid_points_and_names_are_rejected(sidecar, connect):
    client = connect(sidecar)
    for points, expected_error in (
        ([pb.NamedPoint(name=str(index)) for index in range(65)], "limit is 64"),
        ([pb.NamedPoint(position=pb.Vec3(y=NAN))], "finite"),
        ([pb.NamedPoint(name="x" * 300)], "limit is 256"),
    ):
        client.send(points=pb.Points(points=points))
        assert expected_error in client.read_reply().error
    assert not sidecar.pipeline.points
    with pytest.raises(grpc.RpcError, match="limit is 256"):
        next(client.subscribe(client_name="x" * 300))


def test_a_name_cannot_write_escape_codes_to_the_terminal(sidecar, connect, caplog):
    with caplog.at_level(logging.INFO, "roomlight"):
        next(connect(sidecar).subscribe(client_name="\x1b[2Jgame"))
    assert "game" in caplog.messages[0] and "\x1b" not in caplog.messages[0]


def test_a_pipeline_exception_drops_one_frame(connect, caplog):
    light = create_lamp_lighting()
    with ScriptedSidecar(lambda frame: light if frame.name != "bad" else 1 / 0) as sidecar:
        sidecar.submit_frame(frame=Frame(create_hand_frame().rgb, name="bad"))
        wait_until(lambda: "A frame was dropped" in caplog.text)
        sidecar.submit_frame()
        assert read_next_update(connect(sidecar).subscribe(), "lighting").frame.id == 2


def test_subscribers_outlive_an_unplugged_camera(connect):
    dim, bright = create_lamp_lighting(intensity=1), create_lamp_lighting(intensity=9)
    with NetworkCamera() as camera:
        source = open_source(camera.url)
        with ScriptedSidecar(lambda frame: bright if frame.rgb.mean() > 100 else dim, source) as sidecar:
            stream = connect(sidecar).subscribe()
            assert read_next_update(stream, "lighting").shape_id == dim.shape_id
            camera.is_connected = False
            wait_until(lambda: not camera.client_count)
            camera.brightness, camera.is_connected = 200, True
            assert any(update.lighting.shape_id == bright.shape_id for update in stream)
