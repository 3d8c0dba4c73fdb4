"""docs/python.md against the package."""

import re
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np
import pytest

import roomlight
from tests.sources.samples import write_video

PAGE = (Path(__file__).parents[2] / "docs/python.md").read_text("utf-8")


def test_the_example_runs(tmp_path, monkeypatch):
    write_video(tmp_path / "video.mp4", count=2)
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], variables := {})
    assert variables["radiance"].shape == (128, 256, 3)
    assert [point.name for point in variables["lighting"].points] == ["table"]


@pytest.mark.parametrize("position", [[1, 2], [1, 2, np.nan]])
def test_an_invalid_point_is_rejected(position):
    with pytest.raises(roomlight.RoomlightError, match="'table' must be three finite numbers"):
        roomlight.Pipeline(["room"]).set_points({"table": position})


@pytest.mark.parametrize("old_to_new", [np.eye(3), np.diag([2.0, 2, 2, 1]), np.diag([1.0, 1, -1, 1])])
def test_a_recentring_that_is_not_rigid_is_rejected(old_to_new):
    with pytest.raises(roomlight.RoomlightError, match="old_to_new must be"):
        roomlight.Pipeline(["room"]).recentre(old_to_new)


def test_an_unknown_hand_side_is_rejected():
    with pytest.raises(roomlight.RoomlightError, match="not 'Left'"):
        roomlight.HandJoints("Left", np.zeros((26, 3)))


def test_every_public_name_is_described_and_every_described_member_exists():
    sections = dict(re.findall(r"^#+ `(\w+)`\n(.*?)(?=^#|\Z)", PAGE, re.DOTALL | re.MULTILINE))
    assert {*sections, "RoomlightError"} == set(roomlight.__all__)
    for name, text in sections.items():
        owner = roomlight.Pipeline() if name == "Pipeline" else getattr(roomlight, name)
        members = {*dir(owner), *(field.name for field in (fields(owner) if is_dataclass(owner) else ()))}
        first_cells = " ".join(re.findall(r"^\| (`[^|]*)", text, re.MULTILINE))
        assert set(re.findall(r"`(\w+)", first_cells)) <= members, name
