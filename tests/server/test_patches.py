from dataclasses import replace

import cv2
import numpy as np
import pytest
from pytest import approx
from scipy.ndimage import map_coordinates

from roomlight.camera import Intrinsics
from roomlight.frame import Depth, Frame, HandJoints, View
from roomlight.host.sizes import MAX_PATCH_COUNT
from roomlight.pipeline import Result
from roomlight.server import decode, updates
from roomlight.server.encode_patches import encode_patches
from roomlight.v1 import lighting_pb2 as pb
from roomlight.xr.poses import create_pose, transform_points
from tests.light import demo
from tests.server.scripted import SKIN, create_lamp_lighting

INTRINSICS = Intrinsics.from_fov(643, 481)
POSE = create_pose(np.array([0.3, 1, 0]), np.array([1, 1.5, -2]))


def render_sphere_matte(intrinsics, centre, radius_m=0.04):
    """`centre` is in the camera frame."""
    projection = intrinsics.rays(intrinsics.pixel_centres()) @ np.array(centre)
    return (np.dot(centre, centre) - projection**2 < radius_m**2).astype(np.uint8) * 255


def render_image(matte):
    return np.where(matte[..., None] > 0, SKIN, (10, 200, 10)).astype(np.uint8)


def encode_test_patches(matte, intrinsics=INTRINSICS, **fields):
    return encode_patches(Frame(render_image(matte), intrinsics, POSE, **fields), (matte,))


def composite_patch(patch, field="alpha_png"):
    """Returns the full image with the patch drawn on it, as an engine would."""
    flags = cv2.IMREAD_UNCHANGED if field == "alpha_png" else cv2.IMREAD_COLOR_RGB
    pixels = cv2.resize(
        cv2.imdecode(np.frombuffer(getattr(patch, field), np.uint8), flags), (patch.width, patch.height)
    )
    image = np.zeros((patch.intrinsics.height, patch.intrinsics.width, *pixels.shape[2:]), np.uint8)
    image[patch.y : patch.y + patch.height, patch.x : patch.x + patch.width] = pixels
    return image


def compute_iou(a, b):
    return np.count_nonzero((a > 127) & (b > 127)) / np.count_nonzero((a > 127) | (b > 127))


def test_patches_sum_to_the_matte_even_where_their_boxes_overlap():
    matte = np.zeros((481, 643), np.uint8)
    cv2.line(matte, (100, 480), (400, 100), 255, 50)
    cv2.line(matte, (330, 480), (642, 150), 255, 50)
    matte = cv2.GaussianBlur(matte, (0, 0), 2)
    patches = encode_test_patches(matte)
    assert len(patches) == 2
    assert (sum(composite_patch(patch).astype(int) for patch in patches) == matte).all()
    assert decode.decode_pose(patches[0].camera_to_world) == approx(POSE, abs=1e-5)


def test_colour_excludes_the_background():
    matte = cv2.line(np.zeros((481, 643), np.uint8), (100, 400), (400, 100), 255, 50)
    color = composite_patch(encode_test_patches(matte)[0], "color_jpeg")
    assert color[250, 250] == approx(SKIN, abs=4)
    assert color[120, 120] == approx([0, 0, 0], abs=4)


def test_small_components_are_ignored_and_the_patch_count_is_bounded():
    matte = np.zeros((481, 643), np.uint8)
    assert not encode_test_patches(matte)
    matte[100:106, 100:106] = 255
    assert not encode_test_patches(matte)
    matte[(np.arange(481) % 80 < 20)[:, None] & (np.arange(643) % 80 < 20)] = 255
    assert len(encode_test_patches(matte)) == MAX_PATCH_COUNT


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (481, 643)])
def test_a_full_matte_stays_within_the_image_bounds(shape):
    for patch in encode_test_patches(np.full(shape, 255, np.uint8), None):
        assert (composite_patch(patch) == 255).all() and patch.distance_m > 0


@pytest.mark.parametrize("model", [((0.05, -0.02), True), ((-0.2, 0.05, 0.002), False)])
def test_a_distorted_lens_gives_the_patch_that_a_pinhole_would(model):
    intrinsics, centre = Intrinsics(400, 400, 190, 185, 205, 195, *model), (0.25, -0.15, -0.35)
    (patch,) = encode_test_patches(render_sphere_matte(intrinsics, centre, 0.06), intrinsics)
    pinhole = decode.decode_intrinsics(patch.intrinsics)
    assert pinhole.is_pinhole
    assert compute_iou(composite_patch(patch), render_sphere_matte(pinhole, centre, 0.06)) > 0.96
    assert np.median(composite_patch(patch, "color_jpeg")[composite_patch(patch) == 255], 0) == approx(SKIN, abs=4)


def test_a_large_image_is_downscaled_over_the_same_region():
    matte = cv2.circle(np.zeros((2160, 3840), np.uint8), (3000, 1500), 400, 255, -1)
    (patch,) = encode_patches(Frame(np.zeros((2160, 3840, 3), np.uint8)), (matte,))
    assert cv2.imdecode(np.frombuffer(patch.alpha_png, np.uint8), 0).shape[1] < patch.width / 2
    assert compute_iou(composite_patch(patch), matte) > 0.99


def test_each_eye_has_its_own_patch_and_pose():
    mattes = render_sphere_matte(INTRINSICS, (0.03, 0, -0.4)), render_sphere_matte(INTRINSICS, (-0.03, 0, -0.4))
    frame = Frame(
        render_image(mattes[0]), INTRINSICS, np.eye(4), right_eye=View(render_image(mattes[1]), INTRINSICS, POSE)
    )
    left, right = encode_patches(frame, mattes)
    assert (left.eye, right.eye, right.camera_to_world.position.y) == (pb.EYE_LEFT, pb.EYE_RIGHT, 1.5)
    assert (composite_patch(right) == mattes[1]).all()


def measure_distance_errors(frame, has_depth):
    """Returns the log ratio of the patches' distance to the true one, at each pixel of the arms."""
    matte, errors = 255 * demo.load_true_matte(frame).astype(np.uint8), []
    true_depth_m = cv2.resize(frame.depth.metres, matte.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    for patch in encode_patches(frame if has_depth else replace(frame, depth=None), (matte,)):
        rows, columns = np.nonzero((composite_patch(patch) > 127) & (true_depth_m > 0))
        indices = [8 * (rows + 0.5 - patch.y) / patch.height, 8 * (columns + 0.5 - patch.x) / patch.width]
        distances_m = map_coordinates(np.reshape(patch.distances_m, (9, 9)), indices, order=1)
        errors.append(np.log(distances_m / true_depth_m[rows, columns]))
    return np.concatenate(errors)


def test_distance_follows_sensor_depth_along_the_arm():
    for frame in demo.load_frames()[::12]:
        assert np.median(np.abs(measure_distance_errors(frame, has_depth=True))) < 0.05


def test_distance_from_the_silhouette_follows_the_arm_and_errs_towards_the_camera():
    for frame in demo.load_frames()[::12]:
        errors = measure_distance_errors(frame, has_depth=False)
        assert -0.3 < np.median(errors) < 0
        assert np.median(np.abs(errors - np.median(errors))) < 0.1


def test_a_larger_silhouette_is_nearer():
    far, near = (encode_test_patches(render_sphere_matte(INTRINSICS, (0, 0, -z)))[0] for z in (0.5, 0.25))
    assert near.distance_m < 0.8 * far.distance_m
    assert near.side == pb.SIDE_UNKNOWN


def test_joints_without_a_pose_are_ignored():
    matte, joints = render_sphere_matte(INTRINSICS, (0, 0, -0.4)), np.tile([0, 0, -0.9], (26, 1))
    frame = Frame(render_image(matte), INTRINSICS)
    tracked = replace(frame, joints=(HandJoints("left", joints),))
    assert encode_patches(tracked, (matte,)) == encode_patches(frame, (matte,))


@pytest.mark.parametrize("coordinate", [0, 1e30, -1e300])
def test_joints_that_miss_the_hand_do_not_change_its_distances(coordinate):
    matte = render_sphere_matte(INTRINSICS, (0, 0, -0.4))
    joints = (HandJoints("left", np.full((26, 3), float(coordinate))),)
    assert encode_test_patches(matte, joints=joints)[0].distances_m == encode_test_patches(matte)[0].distances_m


def test_depth_from_another_camera_takes_priority_over_size():
    matte, depth_intrinsics = render_sphere_matte(INTRINSICS, (0, 0, -0.6), 0.1), Intrinsics.from_fov(120, 120, 70)
    metres = np.where(render_sphere_matte(depth_intrinsics, (-0.15, 0, -0.7), 0.1) > 0, 0.7, 3).astype(np.float32)
    depth_pose = POSE @ create_pose(np.zeros(3), np.array([0.15, 0, 0.1]))
    assert encode_test_patches(matte, depth=Depth(metres, depth_intrinsics, depth_pose))[0].distance_m == approx(
        0.6, abs=0.01
    )


@pytest.mark.parametrize("value", [0, np.nan, np.inf, 2.5])
def test_depth_that_misses_the_hand_is_not_used(value):
    matte = render_sphere_matte(INTRINSICS, (0, 0, -0.4))
    assert (
        encode_test_patches(matte, depth=Depth(np.full((30, 40), value, np.float32)))[0].distance_m
        == encode_test_patches(matte)[0].distance_m
    )


def test_joints_take_priority_over_depth_and_set_the_side():
    palms = {"left": (-0.15, 0, -0.35), "right": (0.2, -0.1, -0.55)}
    joints = tuple(HandJoints(side, transform_points(POSE, np.tile(palm, (26, 1)))) for side, palm in palms.items())
    matte = render_sphere_matte(INTRINSICS, palms["left"]) | render_sphere_matte(INTRINSICS, palms["right"])
    left, right = encode_test_patches(matte, joints=joints, depth=Depth(np.full((30, 40), 0.8, np.float32)))
    assert (left.side, right.side) == (pb.SIDE_LEFT, pb.SIDE_RIGHT)
    assert (left.distance_m, right.distance_m) == approx((0.35, 0.55))
    assert (left.distances_m[40], right.distances_m[40]) == approx((0.35, 0.55), abs=0.02)
    assert decode.decode_vec3(right.palm_position) == approx(joints[1].positions[0], abs=1e-5)


def test_serialize_gives_what_a_subscriber_gets():
    matte, light = render_sphere_matte(INTRINSICS, (0, 0, -0.4)), create_lamp_lighting()
    for known_shape_id, is_new in (None, True), (light.shape_id, False):
        sent = updates.serialize_updates(Frame(render_image(matte)), Result((matte,), light), known_shape_id)
        hands, lighting = map(pb.Update.FromString, sent)
        assert hands.hands.patches[0].color_jpeg and lighting.lighting.HasField("panorama") == is_new
