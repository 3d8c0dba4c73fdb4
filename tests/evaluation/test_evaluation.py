"""The error measures, the baselines and `roomlight evaluate`."""

import re

import numpy as np
import pytest
from pytest import approx

from roomlight import RoomlightError, sphere
from roomlight.cli.evaluate import evaluate
from roomlight.evaluation.baselines import compute_baselines
from roomlight.evaluation.errors import HEIGHT, compute_key_labels, measure_errors
from roomlight.images import write_image
from tests.cli.command import run_roomlight
from tests.light.rooms import make_patterned_room

DIRECTIONS = sphere.get_directions(HEIGHT)
LAMP, OTHER_LAMP = DIRECTIONS[8, 10], DIRECTIONS[8, 42]


def create_room(*lamps):
    radiance = sum((3 * sphere.make_lobe(lamp, 100, HEIGHT) for lamp in lamps), np.full((HEIGHT, 2 * HEIGHT), 0.05))
    return np.repeat(radiance.reshape(1, -1, 1), 3, 2).astype(np.float32)


def measure_room_errors(key, estimate, truth, convert=np.asarray):
    truth = convert(truth)
    errors = measure_errors(convert(key[None]), convert(estimate), truth, compute_key_labels(truth), convert([True]))
    return [float(error[0]) for error in errors]


def test_each_error_responds_to_its_own_fault():
    truth = create_room(LAMP)
    assert measure_room_errors(LAMP, truth, truth) == approx([0, 0, 0, 0], abs=0.05)
    assert measure_room_errors(LAMP, truth / 4, truth) == approx([0, 0, 2, 0], abs=0.05)
    assert measure_room_errors(LAMP, truth * np.float32([1, 1, 0]), truth)[3] == approx(35.26, abs=0.05)
    key_deg, render, stops, color_deg = measure_room_errors(OTHER_LAMP, create_room(OTHER_LAMP), truth)
    assert [key_deg, stops, color_deg] == approx([sphere.compute_angle_deg(LAMP, OTHER_LAMP), 0, 0], abs=0.05)
    assert render > 0.5


def test_the_key_may_be_either_of_two_equal_lamps_and_even_light_has_none():
    truth = create_room(LAMP, OTHER_LAMP)
    key_errors = [measure_room_errors(key, truth, truth)[0] for key in (LAMP, OTHER_LAMP, 0 * LAMP)]
    assert key_errors == approx([0, 0, 90], abs=0.05)
    assert np.isnan(measure_room_errors(LAMP, truth, create_room())[0])


def test_tensors_give_the_same_errors_as_arrays():
    torch = pytest.importorskip("torch")
    arguments = OTHER_LAMP, create_room(OTHER_LAMP) * np.float32([2, 1, 1]), create_room(LAMP)
    assert measure_room_errors(*arguments, torch.tensor) == approx(measure_room_errors(*arguments), rel=1e-3)


def test_the_stitched_baseline_uses_only_what_was_seen():
    truth = create_room(LAMP, LAMP, OTHER_LAMP)
    coverage = np.float32(DIRECTIONS.reshape(1, -1, 3) @ OTHER_LAMP > 0.5)[..., None]
    key, panorama = compute_baselines(truth, coverage)["a stitched panorama"]
    assert sphere.compute_angle_deg(key[0], OTHER_LAMP) < 3
    assert np.ptp(panorama[coverage[..., 0] == 0]) == 0


def test_the_command_reports_each_stage_and_skips_a_damaged_file(tmp_path):
    write_image(tmp_path / "room.hdr", make_patterned_room())
    (tmp_path / "damaged.exr").write_text("no image")
    process = run_roomlight("evaluate", tmp_path)
    assert process.returncode == 0
    assert "damaged.exr" in process.stderr
    rows = [
        (row[1].strip(), re.findall(r"([\d.]+) \(", row[0]))
        for row in re.finditer(r"\| ([^|]+)\| \d.*", process.stdout)
    ]
    assert [len(medians) for _, medians in rows] == [4] * 9
    after_turn = {method: list(map(float, medians)) for method, medians in rows}
    assert after_turn["roomlight"][0] < 20 < after_turn["a fixed overhead light"][0]
    assert after_turn["roomlight"][1] < after_turn["a fixed overhead light"][1]


def test_a_directory_without_a_readable_panorama_is_refused(tmp_path):
    with pytest.raises(RoomlightError, match="nor a directory that holds one"):
        evaluate(tmp_path)
    write_image(tmp_path / "square.hdr", np.ones((8, 8, 3)))
    with pytest.raises(RoomlightError, match="8x8"):
        evaluate(tmp_path)
