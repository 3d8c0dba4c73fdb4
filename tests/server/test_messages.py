import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from roomlight.camera import Intrinsics
from roomlight.frame import Depth, Frame, HandJoints, View
from roomlight.server import decode, encode
from roomlight.v1 import lighting_pb2 as pb
from roomlight.xr.poses import create_pose

vectors = st.tuples(*[st.floats(-4, 4)] * 3).map(np.array)


@given(vectors | st.sampled_from(list(np.pi * np.eye(3))), vectors)
def test_a_pose_survives_a_round_trip(rotation_vector, translation):
    pose = create_pose(rotation_vector, translation)
    assert decode.decode_pose(encode.encode_pose(pose)) == approx(pose, abs=1e-4)


def test_a_quarter_turn_about_y_looks_along_minus_x():
    assert -decode.decode_pose(pb.Pose(rotation=pb.Quat(y=0.5**0.5, w=0.5**0.5)))[:3, 2] == approx([-1, 0, 0], abs=1e-6)


def test_rgb9e5_has_the_bits_that_engines_expect():
    texels = np.array([[[1, 0.5, 0], [0, 0, 0], [1.9999, 0, 0], [np.inf, np.nan, -1]]], np.float32)
    words = np.frombuffer(encode.encode_panorama(texels).rgb9e5, "<u4").tolist()
    assert words == [256 | 128 << 9 | 16 << 27, 0, 256 | 17 << 27, 511 | 31 << 27]


def test_rgb9e5_keeps_nine_bits_of_the_largest_channel():
    radiance = np.exp(np.random.default_rng(0).uniform(-9, 11, (64, 128, 3))).astype(np.float32)
    error = np.abs(decode.decode_panorama(encode.encode_panorama(radiance)) - radiance)
    assert (error <= radiance.max(-1, keepdims=True) / 511).all()


@pytest.mark.parametrize("encoding", pb.Encoding.values())
@pytest.mark.parametrize("size", [(64, 48), (65, 47), (1, 1)])
def test_a_frame_survives_a_round_trip(encoding, size):
    x, y = np.meshgrid(*map(np.arange, size))
    rgb = np.stack([250 - 2 * x, 3 * y, 20 + x], -1).astype(np.uint8)
    intrinsics = Intrinsics(640, 480, 400, 410, 320, 240, (0.125, -0.25), fisheye=True)
    pose, hand = create_pose(np.ones(3), np.ones(3)), HandJoints("right", np.arange(78.0).reshape(26, 3))
    depth = Depth(np.array([[0.25, np.nan], [99, 2]], np.float32), intrinsics, np.eye(4), 4.5)
    sent = Frame(rgb, intrinsics, pose, 5.0, depth, View(rgb[::-1].copy(), None, np.eye(4)), 0.5, (hand,))
    received = decode.decode_frame(encode.encode_frame(sent, 1, encoding))
    for expected, actual in zip(sent.views, received.views, strict=True):
        assert np.abs(expected.rgb.astype(int) - actual.rgb).mean() < 2
        assert actual.intrinsics == expected.intrinsics
        assert actual.camera_to_world == approx(expected.camera_to_world, abs=1e-6)
    assert received.depth.metres == approx(np.array([[0.25, 0], [0, 2]]))
    assert (received.time_s, received.exposure, received.depth.time_s, received.depth.intrinsics) == (
        5,
        0.5,
        4.5,
        intrinsics,
    )
    assert [(h.side, h.positions.tolist()) for h in received.joints] == [("right", hand.positions.tolist())]


def test_ycbcr_is_full_range_with_cb_first():
    view = pb.View(encoding=pb.ENCODING_YCBCR, width=2, height=2, data=bytes([76] * 4), chroma=bytes([85, 255]))
    assert decode.decode_frame(pb.Frame(views=[view])).rgb[0, 0] == approx([255, 0, 0], abs=2)


@pytest.mark.parametrize("joints", [None, ()])
def test_no_tracking_differs_from_no_hands_found(joints):
    assert decode.decode_joints(encode.encode_joints(joints)) == joints
