import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from models.estimator.geometry.crop import Crop, compute_look_rotation, sample_crop
from models.estimator.lights.peaks import PeakFinder
from roomlight import Depth, Frame, Intrinsics, View, sphere
from roomlight.color import compute_kelvin, decode_srgb, encode_srgb
from roomlight.host.outputs import describe_panorama
from roomlight.host.resampling import resample_depth, resample_image
from roomlight.xr.poses import create_pose

LENSES = [
    Intrinsics(640, 480, 400, 410, 315, 244),
    Intrinsics(640, 480, 400, 410, 315, 244, (-0.08, 0.02, 0.002, -0.001)),
    Intrinsics(640, 480, 330, 330, 315, 244, (0.03, -0.01), fisheye=True),
]
vectors = st.tuples(*[st.floats(-1, 1)] * 3).map(np.array)
directions = vectors.filter(lambda v: np.linalg.norm(v) > 0.2).map(sphere.normalize_vectors)
rotations = vectors.map(lambda v: cv2.Rodrigues(3 * v)[0])


@st.composite
def generate_panoramas(draw):
    lamps = draw(st.lists(st.tuples(directions, st.floats(20, 2000), st.floats(0.1, 30)), max_size=4))
    grey = (
        draw(st.floats(0.001, 1)) + sum(power * sphere.make_lobe(d, k) for d, k, power in lamps) + np.zeros((128, 256))
    )
    return (grey[..., None] * (1, 0.8, 0.6)).astype(np.float32)


def compute_power(panorama):
    return sphere.get_solid_angles(len(panorama)).ravel() @ panorama.reshape(-1, 3)


def make_lamp(direction):
    return np.repeat(0.01 + 5 * sphere.make_lobe(np.array(direction, float), 400)[..., None], 3, 2)


@pytest.mark.parametrize("lens", LENSES)
@given(st.floats(0, 640), st.floats(0, 480))
def test_a_pixels_ray_projects_back_to_it(lens, x, y):
    assert lens.project(lens.rays(np.array([[x, y]])))[0] == approx([x, y], abs=0.1)


@pytest.mark.parametrize("lens", LENSES)
def test_a_crop_shows_what_it_faces_in_its_middle(lens):
    image = np.zeros((480, 640, 3), np.uint8)
    image[96:104, 496:504] = 255
    pinhole = (
        torch.tensor(resample_image(Frame(image, lens), image[..., 0].copy(), 504, 378)).permute(2, 0, 1)[None].float()
    )
    rotation = compute_look_rotation(torch.tensor(lens.rays(np.array([[500.0, 100]]))), torch.tensor([[0.0, 1, 0]]))
    intrinsics = torch.tensor([[lens.fx / 640, lens.fy / 480, lens.cx / 640, lens.cy / 480]])
    for crop in sample_crop([pinhole], intrinsics, Crop(rotation, torch.tensor([[0.1]])), 96, 64)[0][0].numpy():
        assert np.average(np.indices(crop.shape).reshape(2, -1), 1, crop.ravel()) == approx([47.5, 31.5], abs=0.3)


@pytest.mark.parametrize("lens", LENSES)
def test_an_image_and_a_smaller_depth_map_are_resampled_alike(lens):
    columns = lens.pixel_centres()[..., 0] / 640
    depth = Depth(np.float32(1 + lens.resized(100, 60).pixel_centres()[..., 0] / 100))
    frame = Frame(np.uint8(np.rint(255 * columns))[..., None].repeat(3, 2), lens, depth=depth)
    image = resample_image(frame, frame.rgb[..., 0].copy(), 504, 378)
    assert resample_depth(frame)[:, 9:-9] - 1 == approx(image[:, 9:-9, 0] / 255, abs=0.006)


@pytest.mark.parametrize("lens", LENSES)
def test_depth_points_lie_where_the_depth_camera_saw_them(lens):
    metres = np.full((48, 64), np.nan, np.float32)
    metres[10, 20], metres[12, 20], metres[14, 20] = 2, 0, np.inf
    pose = create_pose(np.array([0.1, 0.2, 0.3]), np.array([1, 2, 3]))
    frame = Frame(np.zeros((4, 4, 3), np.uint8), None, np.eye(4), depth=Depth(metres, lens, pose))
    (point,) = View(frame.rgb, None, pose).to_camera(frame.depth_points(frame, step=2))
    assert (*lens.project(point[None])[0], point[2]) == approx((205, 105, -2), abs=0.01)


def test_panoramas_are_laid_out_as_the_conventions_say():
    directions = sphere.get_directions(128)
    assert np.array([directions[0, 0], directions[64, 128], directions[64, 192]]) == approx(
        np.array([[0, 1, 0], [0, 0, -1], [1, 0, 0]]), abs=0.02
    )


@given(generate_panoramas())
def test_shrinking_a_panorama_keeps_its_power(panorama):
    assert compute_power(sphere.resize_panorama(panorama, 16)) == approx(compute_power(panorama), rel=1e-3)


@given(generate_panoramas(), st.booleans())
def test_lights_and_remainder_add_up_to_the_whole(panorama, up_known):
    lighting = describe_panorama(panorama, up_known=up_known)
    lights = sum(light.color * light.intensity for light in filter(None, (lighting.key, *lighting.lesser)))
    assert lights + compute_power(lighting.remainder_panorama) == approx(compute_power(panorama), rel=0.005)


@given(directions, rotations)
def test_turning_the_room_turns_the_key(direction, rotation):
    key = describe_panorama(sphere.rotate_panorama(make_lamp(direction), rotation), up_known=False).key
    assert sphere.compute_angle_deg(key.direction, rotation @ direction) < 2


@given(directions)
def test_no_normal_gets_negative_light_under_a_hard_lamp(direction):
    harmonics = describe_panorama(make_lamp(direction) - 0.01).harmonics
    assert sphere.evaluate_sh_irradiance(harmonics, sphere.get_lattice(3000)).min() > -1e-3
    assert sphere.evaluate_sh_irradiance(harmonics, direction) == approx(5 / np.pi, rel=0.06)


def test_even_light_has_no_key_and_shows_as_itself():
    lighting = describe_panorama(np.full((128, 256, 3), 0.7, np.float32))
    assert lighting.key is None
    assert sphere.evaluate_sh_irradiance(lighting.harmonics, sphere.get_lattice(20)) == approx(0.7, rel=0.01)


def test_the_key_is_above_the_horizon_when_up_is_known():
    room = 3 * make_lamp((0, -1, 0)) + make_lamp((0.6, 0.8, 0))
    assert describe_panorama(room).key.direction == approx([0.6, 0.8, 0], abs=0.03)
    assert describe_panorama(room, up_known=False).key.direction == approx([0, -1, 0], abs=0.03)


@given(directions)
def test_a_key_is_read_more_finely_than_its_map(direction):
    density = torch.tensor(sphere.make_lobe(direction, 100, 32))[None, None]
    key, confidence = PeakFinder().find_key(density)
    assert sphere.compute_angle_deg(key[0].numpy(), direction) < 0.5 and confidence > 0.99


def test_two_equal_lamps_do_not_take_turns():
    finder, (left, right) = PeakFinder(), np.float32([[-0.8, 0.6, 0], [0.8, 0.6, 0]])
    density = torch.tensor(sphere.make_lobe(left, 40, 32) + 1.1 * sphere.make_lobe(right, 40, 32))[None, None]
    assert finder.find_key(density)[0][0].numpy() == approx(right, abs=0.02)
    assert finder.find_key(density, finder.favor_directions(torch.tensor(left)[None, None]))[0][0].numpy() == approx(
        left, abs=0.02
    )


def test_colour():
    codes = np.arange(256, dtype=np.uint8)[None]
    assert (encode_srgb(decode_srgb(codes)) == codes).all()
    assert compute_kelvin(np.ones(3)) == approx(6504, abs=30)
    assert compute_kelvin(np.array([1, 0.448, 0.126])) == approx(2856, abs=100)  # Illuminant A.
