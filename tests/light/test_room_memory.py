"""The room is remembered: through switches, losses of tracking and long runs."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

from roomlight import Frame, Pipeline, sphere
from roomlight.color import LUMA, compute_kelvin
from tests.light import demo, rooms

ROOM = rooms.make_patterned_room()


@pytest.fixture
def turned():
    """A pipeline after a full turn that ends at 4.5 s, and its last lighting."""
    pipeline = Pipeline()
    return pipeline, demo.process_frames(rooms.render_full_turn(ROOM), pipeline, fps=2)[-1]


def test_a_full_turn_finds_the_lamp_and_counts_no_switch(turned):
    lighting = turned[1]
    assert demo.compute_key_error_deg(lighting, rooms.LAMP) < 6 and lighting.coverage > 0.6
    assert (lighting.room_level, lighting.switch_count) == (1, 0)


@pytest.mark.parametrize("unposed_count", [1, 6])
def test_the_room_survives_a_loss_of_tracking(turned, unposed_count):
    pipeline, before = turned
    frame = rooms.render_view(ROOM, 180)
    lost = demo.process_frames([replace(frame, camera_to_world=None)] * unposed_count, pipeline, 8.5, fps=2)[-1]
    after = pipeline.process(replace(frame, time_s=lost.time_s + 0.5)).lighting
    assert (lost.space, after.space) == ("camera", "stage")
    assert after.coverage >= before.coverage and demo.compute_key_error_deg(after, before.key.direction) < 3


@pytest.mark.parametrize("fps", [3, 30])
def test_dimming_changes_the_level_and_keeps_the_mosaic(turned, fps):
    pipeline, frame = turned[0], rooms.render_view(ROOM, 180)
    before = demo.process_frames([frame] * fps, pipeline, 5, fps)[-1]
    dimmed = demo.process_frames([demo.scale_exposure(frame, 0.25)] * 2 * fps, pipeline, 6, fps)[-1]
    assert dimmed.switch_count == 1 and dimmed.room_level == approx(0.25, rel=0.15)
    assert dimmed.coverage == before.coverage and rooms.compute_stops_between(dimmed, before) == approx(2, abs=0.3)
    restored = demo.process_frames([frame] * fps, pipeline, 8, fps)[-1]
    assert restored.switch_count == 2 and restored.room_level == approx(1, rel=0.15)


def test_the_light_is_right_straight_after_a_dark_spell(turned):
    pipeline, frames = turned[0], [rooms.render_view(ROOM, yaw) for yaw in (180, 140)]
    before = demo.process_frames(frames[::-1], pipeline, 5, fps=2)[-1]
    dark = demo.process_frames([demo.scale_exposure(frames[1], 0.001)] * 8, pipeline, 6, fps=2)[-1]
    after = demo.process_frames(frames[:1], pipeline, 10)[-1]
    assert dark.confidence < 0.1 and dark.room_level < 0.01
    assert rooms.compute_stops_between(after, before) < 0.3 and after.switch_count == before.switch_count + 2


def test_auto_exposure_after_a_switch_leaves_the_level_low():
    frame = rooms.render_view(ROOM, 180)
    gains = [1] * 10 + list(np.geomspace(0.25, 1, 30)) + [1] * 20
    lighting = demo.process_frames([demo.scale_exposure(frame, gain) for gain in gains], fps=20)[-1]
    assert lighting.switch_count == 1 and lighting.room_level == approx(0.25, rel=0.15)
    assert lighting.gain == approx(1, rel=0.1)


@pytest.mark.parametrize(
    ("exposure", "gain", "expected_level", "expected_count"), [(0.25, 0.25, 1, 0), (4, 1, 0.25, 1)]
)
def test_a_reported_exposure_separates_the_camera_from_the_room(exposure, gain, expected_level, expected_count):
    frame = replace(rooms.render_view(ROOM, 180), exposure=1.0)
    lighting = demo.process_frames([frame] * 3 + [replace(demo.scale_exposure(frame, gain), exposure=exposure)] * 3)[-1]
    assert lighting.switch_count == expected_count and lighting.room_level == approx(expected_level, rel=0.1)


def test_a_moved_lamp_keeps_the_detail_of_what_is_out_of_view():
    pipeline = Pipeline()
    turn = [replace(frame, camera_to_world=np.diag([-1.0, 1, -1, 1]) @ frame.pose) for frame in demo.load_frames()[:2]]
    before = demo.process_frames([*turn, *demo.load_frames()[::2]], pipeline, fps=6)[-1]
    after = demo.process_frames(map(demo.mirror_frame, demo.load_frames()[:13]), pipeline, before.time_s + 0.1)[-1]
    behind = np.s_[72:100, :20]
    details = (np.diff(np.log(lighting.panorama[behind] @ LUMA)).ravel() for lighting in (before, after))
    assert after.switch_count > before.switch_count and after.coverage >= before.coverage
    assert np.corrcoef(*details)[0, 1] > 0.8


def test_the_unseen_continues_the_room_without_a_hard_edge():
    frame = rooms.render_view(ROOM, 180)
    log_luminance = np.log(Pipeline().process(frame).lighting.panorama[52:76] @ LUMA)
    seen, unseen = log_luminance[:, :24], log_luminance[:, 60:200]
    assert np.abs(np.diff(unseen)).mean() > 0.25 * np.abs(np.diff(seen)).mean()
    # The frame's edge is at column 30.
    assert np.abs(np.diff(log_luminance[:, 22:40].mean(0))).max() < 0.25


@pytest.mark.parametrize("tint", [(0.6, 0.1, 1), (0.1, 1, 0.2)])
def test_a_coloured_room_gives_coloured_light(tint):
    frames = demo.load_frames()[:24:6]
    white, tinted = (
        demo.process_frames([demo.scale_exposure(frame, gain) for frame in frames], fps=2)[-1]
        for gain in (1, np.array(tint))
    )
    expected, found = (rooms.compute_table_irradiance(light.panorama * light.gain) for light in (white, tinted))
    assert sphere.compute_angle_deg(found, expected * tint) < 8
    assert sphere.compute_angle_deg(tinted.key.color * tinted.gain, white.key.color * white.gain * tint) < 10


def test_kelvin_is_the_colour_that_the_image_shows():
    frame = demo.load_frames()[0]
    before, after = demo.process_frames([frame, demo.scale_exposure(frame, np.array([1.3, 1, 0.6]))], fps=30)
    assert after.shape_id == before.shape_id and after.key.kelvin < before.key.kelvin - 800
    assert after.key.kelvin == approx(compute_kelvin(after.key.color * after.gain))


def test_each_of_several_unrelated_photos_gets_its_own_light():
    images = demo.load_frames()[0].rgb, rooms.render_view(ROOM, 0, 20).rgb, demo.load_frames()[0].rgb[::-1].copy()
    frames = [Frame(image, hand_mask=np.zeros(image.shape[:2], np.uint8)) for image in images]
    for frame, lighting in zip(frames, demo.process_frames(frames, fps=30), strict=True):
        assert (lighting.panorama == Pipeline().process_still(frame).lighting.panorama).all()


def test_a_pan_without_poses_is_not_a_cut():
    frames = [replace(rooms.render_view(ROOM, 180 + 3 * index), camera_to_world=None) for index in range(4)]
    assert len({lighting.shape_id for lighting in demo.process_frames(frames, fps=30)}) == 1


def test_lights_keep_their_slots_when_their_order_changes():
    left, right = sphere.normalize_vectors(np.array([[-0.7, 0.5, -0.6], [0.7, 0.5, -0.6]]))
    room = rooms.make_patterned_room(left) + rooms.make_patterned_room(right)
    lightings = demo.process_frames([rooms.render_view(room, yaw, 20) for yaw in range(70, -100, -20)], fps=2)
    for before, after in pairwise(lightings):
        previous = {light.slot: light.direction for light in (before.key, *before.lesser)}
        assert len(previous) == 1 + len(before.lesser) and set(previous) <= {1, 2, 3, 4}
        for light in (after.key, *after.lesser):
            slots = [
                slot
                for slot, direction in previous.items()
                if sphere.compute_angle_deg(direction, light.direction) < 10
            ]
            assert slots in ([], [light.slot])
    assert len(lightings[-1].lesser) >= 1
