import subprocess
import sys
from dataclasses import replace
from itertools import cycle, islice, pairwise

import numpy as np
import pytest
from pytest import approx

from roomlight import Depth, Frame, Pipeline, RoomlightError, sphere
from roomlight.color import LUMA
from tests.light import demo

QUARTER_TURN = np.array([[0.0, 0, 1, 0.3], [0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 0, 1]])


@pytest.fixture
def settled():
    """A pipeline that has watched the room for 4 s, and its last answer."""
    pipeline = Pipeline()
    return pipeline, demo.process_frames(demo.load_frames()[::2], pipeline, fps=6)[-1]


def on_table(panorama):
    return (panorama @ LUMA * sphere.get_solid_angles(128) * sphere.get_directions(128)[..., 1].clip(0)).sum()


def test_the_light_is_the_rooms_in_the_images_units(settled):
    lighting = settled[1]
    assert demo.compute_key_error_deg(lighting) < 10 and lighting.confidence > 0.7
    assert 0.1 < lighting.coverage < 0.3
    assert (
        abs(
            np.log2(
                on_table(lighting.panorama * lighting.gain) / on_table(demo.load_true_panorama(demo.load_frames()[-2]))
            )
        )
        < 0.7
    )


def test_the_key_holds_still_and_the_panorama_is_seldom_new(settled):
    lightings = demo.process_frames(demo.load_frames(), settled[0], 4)
    assert max(demo.compute_key_error_deg(b, a.key.direction) for a, b in pairwise(lightings)) < 2
    assert len({lighting.shape_id for lighting in lightings}) < len(lightings) / 4


def test_a_switched_lamp_is_followed_within_a_second(settled):
    lightings = demo.process_frames(map(demo.mirror_frame, demo.load_frames()[:13]), settled[0], 4)
    assert demo.compute_key_error_deg(lightings[-1], demo.LAMP * (-1, 1, 1)) < 15


@pytest.mark.parametrize("gain", [(0.25, 0.25, 0.25), (4, 4, 4), (1.25, 1, 0.7)])
def test_exposure_and_white_balance_change_only_the_gain(settled, gain):
    pipeline, before = settled
    after = demo.process_frames(
        [demo.scale_exposure(frame, np.array(gain)) for frame in demo.load_frames()[:18]], pipeline, 4
    )[-1]
    drift = demo.TRUTH["exposure"]["000017"] / demo.TRUTH["exposure"]["000046"]
    assert after.gain / before.gain == approx(drift * np.array(gain), rel=0.12)
    assert demo.compute_key_error_deg(after, before.key.direction) < 5
    assert after.harmonics[0] == approx(before.harmonics[0], rel=0.2)


def test_a_nearly_black_image_gives_nearly_black_light_and_low_confidence(settled):
    dark = replace(demo.scale_exposure(demo.load_frames()[0], 0.002), time_s=4)
    for pipeline in (settled[0], Pipeline()):
        lighting = pipeline.process(dark).lighting
        assert (lighting.panorama * lighting.gain).mean() < 0.01 and lighting.confidence < 0.2


def test_the_light_carries_on_when_the_hands_go(settled):
    lighting = demo.process_frames(
        [replace(demo.mask_out_hands(frame), depth=None) for frame in demo.load_frames()[:24]], settled[0], 4
    )[-1]
    assert lighting.hands is None and demo.compute_key_error_deg(lighting) < 12


def test_after_recentring_the_light_still_comes_from_the_real_lamp(settled):
    pipeline, before = settled
    pipeline.recentre(QUARTER_TURN)
    frame = demo.load_frames()[0]
    after = pipeline.process(replace(frame, camera_to_world=QUARTER_TURN @ frame.pose, time_s=4)).lighting
    assert demo.compute_key_error_deg(after, QUARTER_TURN[:3, :3] @ before.key.direction) < 3
    assert after.coverage == approx(before.coverage, rel=0.1)


def test_the_light_holds_through_a_short_loss_of_tracking(settled):
    pipeline, before = settled
    lost = pipeline.process(replace(demo.load_frames()[0], camera_to_world=None, time_s=4.5)).lighting
    assert (lost.space, lost.shape_id) == ("stage", before.shape_id)


def test_a_live_estimate_does_not_wait_for_the_scene_cue_and_gets_it_later(settled):
    pipeline, before = settled[0], settled[0].evidence["scene"]
    for index, frame in enumerate(islice(cycle(demo.load_frames()), 2000)):
        frame = replace(frame, time_s=4 + index / 30)
        lighting = pipeline.estimate_light(frame, (255 * demo.load_true_matte(frame).astype(np.uint8),))
        if not np.array_equal(pipeline.evidence["scene"].panorama, before.panorama):
            break
    assert 0 < index < 1999 and demo.compute_key_error_deg(lighting) < 10


def test_a_replay_gives_the_same_answer():
    first, second = (demo.process_frames(demo.load_frames()[:8])[-1] for _ in range(2))
    assert (first.panorama == second.panorama).all()


def test_stills_owe_nothing_to_each_other(settled):
    frame = demo.mirror_frame(demo.load_frames()[5])
    assert (settled[0].process_still(frame).lighting.panorama == Pipeline().process(frame).lighting.panorama).all()


def test_light_differs_from_point_to_point():
    frame, pipeline = demo.load_frames()[0], Pipeline()
    left = np.arange(frame.rgb.shape[1])[:, None] < 240
    half_shaded = demo.scale_exposure(frame, np.where(left, 0.2, 1))
    pipeline.set_points({"dim": [-0.22, 0.8, -0.7], "bright": [0.25, 0.77, -0.68], "behind": [0, 1, 2]})
    lighting = demo.process_frames([half_shaded] * 4, pipeline, fps=2)[-1]
    dim, bright, behind = lighting.points
    assert dim.harmonics[0, 1] < 0.7 * bright.harmonics[0, 1]
    assert behind.harmonics[0] == approx(lighting.harmonics[0], rel=0.01)
    assert sphere.compute_angle_deg(bright.key.direction, demo.LAMP) < 25


def test_a_point_forgets_a_lamp_that_was_switched():
    pipeline = Pipeline()
    pipeline.set_points({"ball": [-0.22, 0.8, -0.7]})
    demo.process_frames(demo.load_frames()[::2], pipeline, fps=6)
    point = demo.process_frames(map(demo.mirror_frame, demo.load_frames()[:13]), pipeline, 4)[-1].points[0]
    assert sphere.compute_angle_deg(point.key.direction, demo.LAMP * (-1, 1, 1)) < 25


@pytest.mark.parametrize(("fps", "held"), [(2, True), (0.2, False)])
def test_depth_with_its_own_pose_serves_the_next_second_of_frames(fps, held):
    frame, pipeline = demo.load_frames()[0], Pipeline(["objects"])
    far = Depth(4 * frame.depth.metres, camera_to_world=frame.pose)
    key = demo.process_frames([replace(frame, depth=far), replace(frame, depth=None)], pipeline, fps=fps)[-1].key
    assert (np.linalg.norm(pipeline._estimator.session.tensors["lit_position"] - frame.pose[:3, 3]) > 2) == held
    assert key is not None


@pytest.mark.parametrize("size", [(1, 1), (2, 700), (701, 3), (37, 53)])
@pytest.mark.parametrize("level", [0, 255, None])
@pytest.mark.parametrize("pose", [None, np.eye(4)])
def test_any_image_gives_sound_light(size, level, pose):
    noise = np.random.default_rng(0).integers(256, size=(*size, 3), dtype=np.uint8)
    frame, pipeline = Frame(noise if level is None else np.full_like(noise, level), None, pose), Pipeline()
    for mask in (None, np.full(size, 255, np.uint8)):
        result = pipeline.process_still(replace(frame, hand_mask=mask))
        assert result.mattes[0].shape == size and demo.is_valid(result.lighting)


def test_an_unknown_cue_is_refused_by_name():
    with pytest.raises(RoomlightError, match="feet"):
        Pipeline(["feet"])


def test_the_pipeline_loads_neither_pytorch_nor_telemetry():
    code = "import sys, roomlight; roomlight.Pipeline(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "onnxruntime" in modules and not [name for name in modules if "telemetry" in name or name == "torch"]
