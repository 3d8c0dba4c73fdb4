"""Placement, tracking and shading, under known light and camera motion."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from roomlight import Depth, Frame, Intrinsics, Result, RoomlightError, sphere
from roomlight.color import decode_srgb
from roomlight.composite.placement import BALL_CENTRES
from roomlight.composite.scene import create_scenes
from roomlight.host.outputs import describe_panorama
from tests.sources.samples import create_texture

INTRINSICS = Intrinsics.from_fov(400, 300)
GREY = np.full((300, 400, 3), 160, np.uint8)
TABLE_TEXTURE = create_texture(1024, 1024)


@cache
def create_lighting(direction=(1, 1, 0), sharpness=500):
    return describe_panorama(
        np.repeat(
            0.05 + 3 * sphere.make_lobe(sphere.normalize_vectors(np.array(direction)), sharpness)[..., None], 3, 2
        )
    )


def render_table(yaw_deg=0, pitch_deg=-45, position=(0, 0.5, 0), intrinsics=INTRINSICS):
    """A textured plane at y = 0, with exact depth."""
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = Rotation.from_euler("YX", [yaw_deg, pitch_deg], degrees=True).as_matrix(), position
    camera_rays = intrinsics.rays(intrinsics.pixel_centres())
    rays = camera_rays @ pose[:3, :3].T
    distances = position[1] / np.maximum(-rays[..., 1], 1e-3)
    texels = np.float32((position + rays * distances[..., None])[..., ::2] * 250)
    rgb = cv2.remap(TABLE_TEXTURE, texels, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    return Frame(rgb, intrinsics, pose, depth=Depth(np.float32(distances * -camera_rays[..., 2] * (distances < 5))))


def build_scenes(frames, lighting=None, position=None, matte=None):
    mattes = [np.zeros(frame.rgb.shape[:2], np.uint8) if matte is None else matte for frame in frames]
    results = [Result((matte,), lighting or create_lighting()) for matte in mattes]
    return list(create_scenes(zip(frames, results, strict=True), position))


def get_world_origin(scene):
    return (scene.frame.pose @ [*scene.placement.origin_m, 1])[:3]


def project_point(scene, point):
    return scene.frame.lens.project(scene.placement.to_camera(np.float32([point])))[0]


def sample_radiance(scene, point):
    x, y = project_point(scene, point).astype(int)
    return decode_srgb(scene.draw_image(72))[y, x].mean()


@pytest.mark.parametrize("side", [-1, 1])
def test_the_lit_side_and_the_shadow_follow_the_light(side):
    (scene,) = build_scenes([replace(render_table(), rgb=GREY)], create_lighting((side, 1, 0)))
    lit, unlit = (sample_radiance(scene, BALL_CENTRES[0] + (0.8 * x, 0, 0.6)) for x in (side, -side))
    shadowed, clear = (sample_radiance(scene, (x * 4.2, 0, 0)) for x in (-side, side))
    assert lit > 2 * unlit
    assert shadowed < 0.3 * clear
    assert clear == pytest.approx(decode_srgb(GREY).mean(), rel=0.05)


def test_a_wider_lamp_casts_a_wider_penumbra():
    def count_penumbra_pixels(sharpness):
        (scene,) = build_scenes([replace(render_table(), rgb=GREY)], create_lighting(sharpness=sharpness))
        left_of_balls = scene.draw_image(72)[:, : int(project_point(scene, (-3.7, 1, 0))[0]), 0]
        return ((left_of_balls > 90) & (left_of_balls < 150)).sum()

    assert count_penumbra_pixels(20) > 2 * count_penumbra_pixels(2000) > 0


def test_the_balls_follow_the_gain_when_the_shading_is_reused():
    frame, matte = replace(render_table(), rgb=GREY * 0), np.zeros((300, 400), np.uint8)
    lightings = [replace(create_lighting(), gain=np.full(3, gain, np.float32)) for gain in (1, 0.25)]
    scenes = list(create_scenes([(frame, Result((matte,), lighting)) for lighting in lightings], None))
    bright, dim = (sample_radiance(scene, BALL_CENTRES[0] + (0, 1, 0)) for scene in scenes)
    assert scenes[0].light.baked is scenes[1].light.baked
    assert dim == pytest.approx(bright / 4, rel=0.05)


def test_hands_and_nearer_surfaces_hide_the_balls():
    frame, matte = render_table(), np.zeros((300, 400), np.uint8)
    matte[:, :190] = 255
    depth_m = frame.depth.metres.copy()
    depth_m[:, 215:] = 0.2
    image = build_scenes([frame, replace(frame, depth=Depth(depth_m))], None, (200, 200), matte)[1].draw_image(72)
    changed_columns = np.flatnonzero((image != frame.rgb).any((0, 2)))
    assert changed_columns[0] == 190
    assert 212 <= changed_columns[-1] <= 218


@pytest.mark.parametrize("intrinsics", [INTRINSICS, Intrinsics(400, 300, 200, 200, 200, 150, fisheye=True)])
def test_with_depth_and_poses_the_balls_stand_on_the_surface_and_stay_there(intrinsics):
    frames = [render_table(8 * step, -40, (0.05 * step, 0.5, 0), intrinsics) for step in range(3)]
    origins = np.array([get_world_origin(scene) for scene in build_scenes(frames)])
    assert origins[:, 1] == pytest.approx(0, abs=0.01)
    assert np.ptp(origins, axis=0).max() < 1e-5


def test_depth_without_a_pose_gives_the_surfaces_normal():
    frame = render_table(pitch_deg=-65)
    (scene,) = build_scenes([replace(frame, camera_to_world=None)])
    assert sphere.compute_angle_deg(scene.placement.rotation[:, 1], frame.pose[1, :3]) < 3


@pytest.mark.parametrize("has_poses", [False, True])
def test_without_depth_the_balls_follow_the_image(has_poses):
    truths = [render_table(1.4 * step, -50 + step / 3, (-0.004 * step, 0.5 - 0.003 * step, 0)) for step in range(20)]
    frames = [Frame(truth.rgb, INTRINSICS, truth.pose if has_poses else None) for truth in truths]
    actual, expected = (build_scenes(sequence, position=(0.45, 0.6))[-1] for sequence in (frames, truths))
    assert np.linalg.norm(project_point(expected, (0, 0, 0)) - (180, 180)) > 30
    assert project_point(actual, (0, 0, 0)) == pytest.approx(project_point(expected, (0, 0, 0)), abs=2)
    distances = [np.linalg.norm(scene.placement.camera_position) for scene in (actual, expected)]
    assert distances[0] == pytest.approx(distances[1], rel=0.05)


def test_balls_that_leave_the_view_are_placed_again_unless_the_position_is_given():
    frames = [render_table(yaw_deg) for yaw_deg in (0, 150)]
    assert build_scenes(frames)[1].placement.is_in_view(INTRINSICS)
    first, second = build_scenes(frames, position=(0.5, 0.5))
    assert get_world_origin(second) == pytest.approx(get_world_origin(first), abs=1e-5)
    assert np.array_equal(second.draw_image(72), frames[1].rgb)


@pytest.mark.parametrize("position", [(100, 225), (0.25, 0.75)])
def test_the_position_is_in_pixels_or_fractions(position):
    (scene,) = build_scenes([Frame(GREY)], position=position)
    assert project_point(scene, (0, 0, 0)) == pytest.approx((100, 225), abs=0.01)
    with pytest.raises(RoomlightError, match="400x300"):
        build_scenes([Frame(GREY)], position=(100, 301))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [(1, 1), (2, 500), (500, 3), (64, 48)])
@pytest.mark.parametrize("position", [None, (0, 0), (1, 1)])
def test_degenerate_frames_are_drawn(size, position):
    frames = [Frame(np.full((*size, 3), value, np.uint8)) for value in (0, 0, 255)]
    frames += [render_table(pitch_deg=pitch_deg) for pitch_deg in (90, 0, -90)]
    for scene in build_scenes(frames, describe_panorama(np.zeros((128, 256, 3), np.float32)), position):
        height, width, _ = scene.frame.rgb.shape
        assert scene.draw_comparison(72).shape == (height, 2 * width, 3)
