"""The shipped graphs on photographs of rooms with measured light, so that a broken export fails on real input."""

import csv
from collections import defaultdict

import numpy as np
import pytest

from roomlight import Pipeline
from roomlight.evaluation.errors import LightErrors
from roomlight.evaluation.visits import measure_room
from roomlight.sources.hdr import read_hdr_panorama
from tests.light.rooms import get_data_path

ROOM_STRIDE = 17


@pytest.fixture(scope="module")
def median_errors():
    directory, pipeline, errors = get_data_path("panoramas"), Pipeline(), defaultdict(list)
    rows = csv.DictReader((directory / "index.tsv").read_text("utf-8").splitlines(), delimiter="\t")
    for name in [row["name"] for row in rows if row["kind"] == "indoor"][::ROOM_STRIDE]:
        for measurement in measure_room(pipeline, read_hdr_panorama(directory / f"{name}.hdr"), name):
            errors[measurement.stage, measurement.method].append(measurement.errors)
    return {key: LightErrors(*np.nanmedian(np.concatenate(values, 1), 1)) for key, values in errors.items()}


@pytest.mark.parametrize("stage", ["one frame", "after a look around", "after a full turn"])
@pytest.mark.parametrize("baseline", ["a fixed overhead light", "a stitched panorama"])
def test_the_light_renders_closer_to_the_truth_than_a_baseline(median_errors, stage, baseline):
    actual, expected = median_errors[stage, "roomlight"], median_errors[stage, baseline]
    assert actual.render < expected.render
    assert actual.stops < expected.stops


def test_a_look_around_halves_the_key_error_of_a_fixed_light(median_errors):
    stage = "after a look around"
    assert median_errors[stage, "roomlight"].key_deg < median_errors[stage, "a fixed overhead light"].key_deg / 2


def test_a_full_turn_finds_the_key_and_its_color(median_errors):
    errors = median_errors["after a full turn", "roomlight"]
    assert errors.key_deg < 15 and errors.color_deg < 8
