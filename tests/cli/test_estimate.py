import json
import os
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from roomlight import sphere
from roomlight.frame import Frame, View
from roomlight.host.outputs import describe_panorama
from roomlight.images import read_image
from roomlight.lighting import HandsReading
from roomlight.output.results import create_lighting_row, estimate_into
from roomlight.pipeline import Pipeline, Result
from roomlight.sources import open_source
from tests.cli.command import ROOMLIGHT, expect_error, expect_success, read_directory
from tests.sources.samples import create_image, save_image, write_capture, write_video


def read_rows(out):
    return [json.loads(line) for line in (out / "lights.jsonl").read_text().splitlines()]


def test_the_files_hold_the_pipelines_results(tmp_path):
    source, out = write_capture(tmp_path / "in", count=3), tmp_path / "new" / "out"
    original_contents = read_directory(source)
    expect_success("estimate", source, "--out", out, "--debug", "--point", "my table=0,0.8,-0.5")
    assert read_directory(source) == original_contents
    pipeline = Pipeline()
    pipeline.set_points({"my table": np.array([0, 0.8, -0.5])})
    for frame, row in zip(open_source(source).frames(), read_rows(out), strict=True):
        result = pipeline.process(frame)
        light = result.lighting
        assert (row["frame"], row["time_s"], row["space"]) == (frame.name, frame.time_s, "stage")
        assert [(point["name"], point["position"]) for point in row["points"]] == [("my table", [0, 0.8, -0.5])]
        assert np.array(row["harmonics"]) == pytest.approx(light.harmonics * light.gain, rel=1e-3, abs=1e-4)
        panorama = cv2.imread(str(out / "env" / f"{frame.name}.hdr"), cv2.IMREAD_UNCHANGED)[..., ::-1]
        expected = light.panorama * light.gain
        assert (np.abs(panorama - expected) <= 0.01 * expected.max(-1, keepdims=True) + 1e-9).all()
        matte = cv2.imread(str(out / "matte" / f"{frame.name}.png"), cv2.IMREAD_UNCHANGED)
        assert np.array_equal(matte, result.mattes[0])
        assert read_image(out / "debug" / f"{frame.name}.png").any()


def test_a_videos_frames_are_numbered_and_stills_are_unrelated(tmp_path):
    clip = write_video(tmp_path / "clip.mp4", count=3)
    save_image(tmp_path / "last.png", list(open_source(clip).frames())[-1].rgb)
    expect_success("estimate", clip, "--out", tmp_path / "all", "--stills", "--cues", "room, Objects")
    expect_success("estimate", tmp_path / "last.png", "--out", tmp_path / "one", "--stills", "--cues", "objects,room")
    assert [row["frame"] for row in read_rows(tmp_path / "all")] == ["000000", "000001", "000002"]
    assert read_rows(tmp_path / "one")[0]["space"] == "camera"
    assert (tmp_path / "all/env/000002.hdr").read_bytes() == (tmp_path / "one/env/last.hdr").read_bytes()


def test_write_selects_the_files(tmp_path):
    expect_success(
        "estimate", write_capture(tmp_path / "in", count=2), "--out", tmp_path / "out", "--write", "gltf,matte"
    )
    expected = {"light.gltf", "light_remainder.hdr", "matte/frame_0.png", "matte/frame_1.png"}
    assert read_directory(tmp_path / "out").keys() == expected


@pytest.mark.parametrize("direction", [(0.6, 0.8, 0), (0, 0.6, -0.8), None])
def test_the_gltf_and_its_panorama_add_up_to_the_last_light(tmp_path, direction):
    panorama = 0.1 + 0.2 * sphere.get_directions(128)[..., :1].clip(0) * np.float32([0, 0, bool(direction)])
    if direction:
        panorama += 3 * sphere.make_lobe(np.array(direction), 200)[..., None] * np.float32([1, 0.8, 0.5])
    lighting = replace(describe_panorama(panorama), gain=np.float32([2, 1.5, 1]))
    pipeline = SimpleNamespace(process=lambda _: Result((), lighting))
    list(estimate_into(tmp_path, iter([Frame(create_image())]), pipeline, outputs=["gltf"]))
    document = json.loads((tmp_path / "light.gltf").read_text())
    remainder = cv2.imread(str(tmp_path / "light_remainder.hdr"), cv2.IMREAD_UNCHANGED)[..., ::-1].reshape(-1, 3)
    normals, directions = sphere.get_lattice(20), sphere.get_directions(128).reshape(-1, 3)
    x, y, z = directions.T
    actual, expected = (
        (normals @ texels.T).clip(0) * sphere.get_solid_angles(128).ravel() @ radiance
        # The file's middle column is +X.
        for texels, radiance in ((np.c_[-z, y, x], remainder), (directions, panorama.reshape(-1, 3) * lighting.gain))
    )
    assert ("nodes" in document) == bool(direction)
    for node in document.get("nodes", []):
        light = document["extensions"]["KHR_lights_punctual"]["lights"][
            node["extensions"]["KHR_lights_punctual"]["light"]
        ]
        cosines = (normals @ Rotation.from_quat(node["rotation"]).apply([0, 0, 1])).clip(0)
        actual += np.outer(cosines, light["color"]) * light["intensity"] / 683
    assert actual == pytest.approx(expected, abs=0.04 * float(expected.max()))


def test_a_row_is_in_the_images_units():
    towards = sphere.normalize_vectors(np.array([1.0, 2, 0]))
    panorama = np.repeat(0.1 + 3 * sphere.make_lobe(towards, 200)[..., None], 3, -1)
    gain = np.array([4, 2, 1], np.float32)
    hands = HandsReading(towards, np.float32(0.5), np.False_, {5: np.int64(4), 100: 93})
    row = json.loads(json.dumps(create_lighting_row(replace(describe_panorama(panorama), gain=gain, hands=hands))))
    exposed = describe_panorama(panorama * gain)
    assert row["key"]["color"] == pytest.approx([1, 0.5, 0.25])
    assert row["key"]["intensity"] == pytest.approx(exposed.key.intensity, rel=1e-3)
    assert row["key"]["kelvin"] == pytest.approx(exposed.key.kelvin, rel=1e-3)
    assert np.array(row["remainder_harmonics"]) == pytest.approx(exposed.remainder_harmonics, abs=1e-3)
    assert (row["hands"]["classes"], row["hands"]["ambient_only"]) == ({"5": 4, "100": 93}, False)


def test_a_second_eye_gets_its_own_matte(tmp_path):
    frame = Frame(create_image(), right_eye=View(create_image(32, 24)), time_s=0, name="a")
    list(estimate_into(tmp_path, iter([frame]), Pipeline()))
    assert read_image(tmp_path / "matte_right/a.png").shape[:2] == (24, 32)


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("gone [red]\x1b[2J.mp4", [], r"gone [red]\x1b[2J.mp4"),
        ("broken.mp4", [], "broken.mp4 is damaged"),
        ("cut.png", [], "cut.png is damaged"),
        ("a.png", ["--cues", "feet"], "hands,objects,room"),
        ("a.png", ["--point", "1,2,3"], "NAME=X,Y,Z"),
        ("a.png", ["--fov", "1.4"], "--fov must be from 2 to 150 degrees"),
    ],
)
def test_bad_input_gives_one_line_and_writes_nothing(tmp_path, source, options, cause):
    (tmp_path / "cut.png").write_bytes(save_image(tmp_path / "a.png").read_bytes()[:-30])
    (tmp_path / "broken.mp4").write_bytes(b"not a video" * 100)
    assert cause in expect_error("estimate", tmp_path / source, "--out", tmp_path / "out", *options)
    assert not (tmp_path / "out").exists()


def test_it_never_writes_among_other_files(tmp_path):
    before = read_directory(write_capture(tmp_path))
    message = expect_error("estimate", tmp_path, "--out", tmp_path)
    assert "not an empty directory" in message
    assert "delete" not in message.lower()
    assert read_directory(tmp_path) == before


def test_a_run_that_fails_keeps_its_frames_but_does_not_look_finished(tmp_path):
    (write_capture(tmp_path / "in", count=3) / "images/frame_2.png").write_text("")
    assert "frame_2.png" in expect_error("estimate", tmp_path / "in", "--out", tmp_path / "out")
    files = read_directory(tmp_path / "out")
    assert "lights.jsonl" not in files
    assert len(files["lights.unfinished.jsonl"].splitlines()) == 2
    assert {"env/frame_1.hdr", "matte/frame_1.png"} <= files.keys()


def test_the_command_starts_without_its_heavy_libraries():
    program = "import sys, roomlight.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True, timeout=60).split()
    assert not {"cv2", "grpc", "onnxruntime", "torch", "viser"} & set(loaded)


def test_no_file_passes_through_the_temporary_directory(tmp_path):
    (temporary_directory := tmp_path / "temporary").mkdir()
    os.utime(temporary_directory, (0, 0))
    environment = os.environ | dict.fromkeys(("TMPDIR", "TMP", "OPENCV_TEMP_PATH"), str(temporary_directory))
    command = [*ROOMLIGHT, "estimate", save_image(tmp_path / "a.png"), "--out", tmp_path / "out"]
    subprocess.run(command, env=environment, check=True, timeout=180)
    assert (tmp_path / "out/env/a.hdr").exists()
    assert temporary_directory.stat().st_mtime == 0


def test_frames_named_by_path_are_written_to_subdirectories(tmp_path):
    frames = [Frame(create_image(), name=f"cam{index}/0") for index in range(2)]
    list(estimate_into(tmp_path, iter(frames), Pipeline()))
    assert {"env/cam0/0.hdr", "matte/cam1/0.png"} <= read_directory(tmp_path).keys()
