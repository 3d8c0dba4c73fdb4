"""Steadiness on real footage, under light that does not change."""

from dataclasses import replace
from itertools import cycle, islice, pairwise

import numpy as np
import pytest

from roomlight import Pipeline, open_source
from roomlight.host.graph import load_graph
from roomlight.host.session import Session
from tests.light import demo, rooms


@pytest.fixture(scope="module")
def walked():
    """One lap at 2 frames a second, and the pipeline after it."""
    pipeline = Pipeline()
    return demo.process_frames(rooms.load_walk(), pipeline, fps=2), pipeline


@pytest.fixture(scope="module")
def cooking():
    frames, pipeline = open_source(rooms.get_data_path("clips/cooking_white_sleeves.mp4")).frames(), Pipeline()
    frames = [replace(frame, hand_mask=pipeline.compute_mattes(frame)[0]) for frame in frames]
    return frames, demo.process_frames(frames, fps=30)


def test_a_walk_keeps_its_key_and_its_coverage(walked):
    lightings = walked[0]
    assert (
        sum(demo.compute_key_error_deg(after, before.key.direction) > 45 for before, after in pairwise(lightings[10:]))
        <= 1
    )
    assert all(after.coverage >= before.coverage for before, after in pairwise(lightings))
    assert lightings[-1].switch_count == 0


def test_the_light_is_right_three_seconds_after_a_dark_spell(walked):
    frames = [
        demo.scale_exposure(frame, 0.001) if 20 <= index < 28 else frame
        for index, frame in enumerate(rooms.load_walk()[:34])
    ]
    lightings = demo.process_frames(frames, fps=2)
    assert lightings[27].confidence < 0.1 and lightings[27].room_level < 0.01
    assert rooms.compute_stops_between(lightings[-1], walked[0][33]) < 0.3 and lightings[-1].switch_count == 2


def test_the_gain_does_not_drift_in_eight_hours():
    """The `frame` graph alone sets the gain. Once it repeats from lap to lap, further laps change nothing."""
    lap, session, graph, inputs = rooms.load_walk(), Session(["room"], "cpu"), load_graph("frame"), []
    for index, frame in enumerate(lap):
        session.estimate(frame, frame.hand_mask, index / 2, {}, wait=True)
        inputs.append({name: session.tensors[name] for name in ("thumbnail", "camera_to_world", "camera_position")})
    tensors, gains, lap_count = dict(session.tensors), [], 30
    for frame_inputs in islice(cycle(inputs), lap_count * len(lap)):
        graph.step(tensors := tensors | frame_inputs)
        gains.append(np.log2(tensors["gain"][0]))
    means, laps_in_eight_hours = np.reshape(gains, (lap_count, -1, 3)).mean(1), 8 * 3600 * 2 / len(lap)
    assert np.abs(means[-1] - means[0]).max() + np.abs(means[-1] - means[-2]).max() * laps_in_eight_hours < 0.1
    assert tensors["switch_count"].item() == 0


def test_a_nearly_still_head_gives_steady_lights(cooking):
    lightings = cooking[1]
    intensities = [lighting.key.intensity * (lighting.key.color * lighting.gain).max() for lighting in lightings]
    assert np.abs(np.diff(np.log(intensities))).max() < np.log(1.2)
    assert len({len(lighting.lesser) for lighting in lightings}) == 1


def test_timestamps_do_not_change_the_colour(cooking):
    frames, lightings = cooking
    assert abs(demo.process_frames(frames[4::5], fps=0.5)[-1].key.kelvin - lightings[-1].key.kelvin) < 250
