import json
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

from roomlight.calibration.model import Calibration, Lens
from roomlight.camera import Intrinsics
from roomlight.errors import RoomlightError
from roomlight.frame import Frame
from roomlight.images import write_image
from roomlight.sources.calibrated import open_calibrated
from roomlight.xr.poses import create_pose

FISHEYE = Intrinsics(96, 96, 40, 41, 48, 47, (0.1, -0.01), fisheye=True)
STEREO = Calibration(tuple(Lens(FISHEYE, create_pose([0, 0.1, 0], [x, 0, 0])) for x in (-0.06, 0.06)), 0.04)


@pytest.fixture
def path(tmp_path):
    STEREO.save(tmp_path / "camera.json")
    return tmp_path / "camera.json"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_saved_calibration_loads_the_same(path, encoding):
    path.write_text(path.read_text(), encoding)
    loaded = Calibration.load(path)
    assert loaded.delay_s == STEREO.delay_s
    assert [lens.intrinsics for lens in loaded.lenses] == [FISHEYE, FISHEYE]
    assert loaded.lenses[1].camera_to_head == approx(STEREO.lenses[1].camera_to_head)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 2"),
        ({"delay_s": 40}, "in seconds"),
        ({"lenses": []}, "one lens or two"),
        ({"lenses": [{"intrinsics": None}]}, "no field 'camera_to_head'"),
        ({"lenses": [{"intrinsics": None, "camera_to_head": (2 * np.eye(4)).tolist()}]}, "no scale"),
        ({"lenses": [{"intrinsics": {"fx": 1}, "camera_to_head": []}]}, "width"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(path, change, message):
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(RoomlightError, match=rf"camera\.json.*{message}"):
        Calibration.load(path)


def test_a_side_by_side_source_gives_a_view_for_each_eye(path, tmp_path):
    write_image(tmp_path / "both.png", np.hstack([np.full((48, 48, 3), grey, np.uint8) for grey in (10, 200)]))
    (frame,) = open_calibrated(str(tmp_path / "both.png"), path).frames()
    assert [(view.rgb.shape, view.rgb.mean()) for view in frame.views] == [((48, 48, 3), 10), ((48, 48, 3), 200)]


def test_an_image_with_another_aspect_ratio_is_refused():
    with pytest.raises(RoomlightError, match="96x96, but this camera's are 32x48"):
        STEREO.apply(Frame(np.zeros((48, 64, 3), np.uint8)))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file sizes")
def test_a_failed_write_leaves_no_partial_file(tmp_path):
    program = """
import pathlib, resource, sys
from roomlight.calibration.model import Calibration
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
Calibration().save(pathlib.Path(sys.argv[1], "camera.json"))
"""
    run = subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True, text=True, timeout=60)
    assert f"File too large: '{tmp_path / 'camera.json'}'" in run.stderr
    assert not list(tmp_path.iterdir())
