import json
import math

import cv2
import numpy as np
import pytest

from roomlight.camera import Intrinsics
from roomlight.errors import RoomlightError
from roomlight.frame import Frame
from roomlight.sources import open_source
from tests.sources.samples import (
    INTRINSICS,
    LEVEL_POSE,
    are_images_close,
    create_image,
    read_frames,
    save_image,
    write_capture,
)

EXPECTED_INTRINSICS = Intrinsics(64, 48, 50, 52, 31, 23)
EXPECTED_POSE = np.array([[1, 0, 0, 0.25], [0, 1, 0, 1.5], [0, 0, 1, -2], [0, 0, 0, 1]])


def read_first_frame(path):
    return next(open_source(path).frames())


def edit_frames(directory, edit):
    document = json.loads((directory / "transforms.json").read_text())
    edit(document["frames"])
    (directory / "transforms.json").write_text(json.dumps(document))


def assert_expected_frame(frame):
    assert frame.lens == EXPECTED_INTRINSICS
    assert frame.camera_to_world == pytest.approx(EXPECTED_POSE)
    assert are_images_close(frame.rgb, create_image())


@pytest.mark.parametrize(
    ("top", "fields"),
    [
        (INTRINSICS, {}),
        ({}, INTRINSICS),
        (INTRINSICS | {"fl_x": 99}, {"fl_x": 50}),
        (INTRINSICS, {"fl_x": None, "depth_file_path": None, "time": None}),
        ({field: str(value) for field, value in INTRINSICS.items()}, {}),
        ({field: 2.0 * value for field, value in INTRINSICS.items()}, {}),
        (INTRINSICS | {"camera_model": "PINHOLE", "k1": 0, "k4": 0.0, "aabb_scale": 16}, {"colmap_im_id": 3}),
        (INTRINSICS, {"file_path": ".\\images\\frame_0.png"}),
        (INTRINSICS, {"file_path": "./images/frame_0"}),
        (INTRINSICS, {"transform_matrix": LEVEL_POSE[:3]}),
        ({field: 4 * INTRINSICS[field] for field in ("fl_x", "fl_y", "cx", "cy")}, {}),
    ],
)
def test_each_way_to_write_a_camera_gives_the_same_frame(tmp_path, top, fields):
    assert_expected_frame(read_first_frame(write_capture(tmp_path, top, **fields)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_unicode_encoding_is_read(tmp_path, encoding):
    file = write_capture(tmp_path, file_path="é.png") / "transforms.json"
    save_image(tmp_path / "é.png")
    text = json.dumps(json.loads(file.read_text()), indent=2, ensure_ascii=False)
    file.write_text(text, encoding=encoding, newline="\r\n")
    assert_expected_frame(read_first_frame(file))


@pytest.mark.parametrize(
    ("top", "lens"),
    [
        ({}, None),
        ({"camera_angle_x": math.pi / 2}, (32 / math.tan(math.pi / 4),) * 2 + (32, 24)),
        (INTRINSICS | {"k1": 0.1, "p2": 0.01, "k3": 0.3}, (50, 52, 31, 23, (0.1, 0, 0, 0.01, 0.3))),
        (INTRINSICS | {"distortion_params": [0.1, 0, 0.3, 0, 0, 0.01]}, (50, 52, 31, 23, (0.1, 0, 0, 0.01, 0.3))),
        (INTRINSICS | {"camera_model": "OPENCV_FISHEYE", "k4": 0.4}, (50, 52, 31, 23, (0, 0, 0, 0.4), True)),
        (INTRINSICS | {"k1": 0.1, "k4": 0.01}, (50, 52, 31, 23, (0.1,), False, (0.01,))),
        (INTRINSICS | {"is_fisheye": True, "p2": 0.01}, (50, 52, 31, 23, (), True, (0, 0.01))),
    ],
)
def test_lens_models(tmp_path, top, lens):
    assert read_first_frame(write_capture(tmp_path, top)).intrinsics == (lens and Intrinsics(64, 48, *lens))


def test_frames_play_by_time_or_else_by_name(tmp_path):
    edit_frames(write_capture(tmp_path, count=11), list.reverse)
    assert [(f.name, f.time_s) for f in open_source(tmp_path).frames()] == [(f"frame_{n}", n / 30) for n in range(11)]
    edit_frames(tmp_path, lambda frames: [frame.update(time=n) for n, frame in enumerate(frames)])
    assert [f.name for f in open_source(tmp_path).frames()] == [f"frame_{10 - n}" for n in range(11)]


def test_w_and_h_select_whether_the_exif_rotation_applies(tmp_path):
    write_capture(tmp_path, file_path="a.jpg")
    save_image(tmp_path / "a.jpg", np.rot90(create_image()), orientation=6)
    assert_expected_frame(read_first_frame(tmp_path))
    save_image(tmp_path / "a.jpg", create_image(), orientation=6)
    assert_expected_frame(read_first_frame(tmp_path))
    save_image(tmp_path / "a.jpg", create_image(), orientation=3)
    with pytest.raises(RoomlightError, match=r"a\.jpg is rotated by its EXIF"):
        read_first_frame(tmp_path)


def test_depth_is_millimetres_at_any_resolution_and_masks_may_be_zero_and_one(tmp_path):
    save_image(tmp_path / "depth.png", np.full((6, 8), 1234, np.uint16))
    save_image(tmp_path / "mask.png", np.ones((24, 32), np.uint8))
    frame = read_first_frame(write_capture(tmp_path, depth_file_path="depth.png", hand_mask_path="mask.png"))
    assert frame.depth.metres == pytest.approx(np.full((6, 8), 1.234))
    assert np.array_equal(frame.hand_mask, np.full((48, 64), 255))


@pytest.mark.parametrize(
    ("fields", "expected_message"),
    [
        ({"file_path": "gone.png"}, "file_path.*gone.png"),
        ({"file_path": 3}, "file_path"),
        ({"fl_x": "50,5"}, "fl_x"),
        ({"fl_y": 0}, "fl_y"),
        ({"cx": True}, "cx"),
        ({"w": 48, "h": 64}, "w and h"),
        ({"camera_model": "EQUIRECTANGULAR"}, "camera_model"),
        ({"fl_x": 0.78, "fl_y": 1.08, "cx": 0.5, "cy": 0.5}, "fl_x is 0.78.*177.2°"),
        ({"fl_x": 5e5, "fl_y": 5e5}, "fl_x.*field of view of 0.007"),
        ({"fl_y": 400}, "fl_y is 400.*6.9°"),
        ({"cx": 0.5, "cy": 0.5}, "cx is 0.5"),
        ({"cx": 64, "cy": 48}, "cx is 64"),
        ({"k1": 50}, "k1 is 50.*field of view of 2.°"),
        ({"k1": -5}, "k1 is -5.*field of view"),
        ({"p1": 3}, "p1 is 3.*field of view"),
        ({"depth_path": "transforms.json"}, "depth_path.*damaged"),
        ({"time": "noon"}, "time"),
        ({"exposure": -1}, "exposure"),
        ({"transform_matrix": np.transpose(LEVEL_POSE).tolist()}, "transform_matrix"),
        ({"transform_matrix": np.diag([2, 2, 2, 1]).tolist()}, "transform_matrix"),
        ({"transform_matrix": [[math.nan] * 4] * 4}, "transform_matrix"),
        ({"transform_matrix": [[1, 2], [3]]}, "transform_matrix"),
        ({"depth_file_path": "images/frame_0.png"}, "depth_file_path.*16-bit"),
        ({"depth_file_path": "tall.png"}, "depth_file_path.*transposed"),
        ({"hand_mask_path": "tall.png"}, "hand_mask_path"),
        ({"joints": {"left": [1, 2, 3]}}, "joints: left"),
        ({"right_eye": "a.png"}, "right_eye"),
    ],
)
def test_a_bad_field_is_named_with_its_file_and_frame(tmp_path, fields, expected_message):
    save_image(tmp_path / "tall.png", np.ones((64, 48), np.uint16))
    with pytest.raises(RoomlightError, match=rf"transforms\.json, frames\[0\].*{expected_message}"):
        read_first_frame(write_capture(tmp_path, **fields))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not valid JSON"),
        (b'{"frames": [{},]}', "line 1"),
        (b"[" * 100_000, "not valid JSON"),
        ('{"é": 1}'.encode("cp1252"), "UTF-8"),
        (b"[]", "frames"),
        (b'{"frames": []}', "frames"),
        (b'{"roomlight_version": 2}', "newer roomlight"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, content, cause):
    (tmp_path / "transforms.json").write_bytes(content)
    with pytest.raises(RoomlightError, match=rf"transforms\.json.*{cause}"):
        open_source(tmp_path)


def test_times_on_only_some_frames_are_refused(tmp_path):
    edit_frames(write_capture(tmp_path, count=2), lambda frames: frames[0].update(time=0))
    with pytest.raises(RoomlightError, match=r"frames\[1\]: time is missing"):
        open_source(tmp_path)


def test_the_rational_model_matches_opencv(tmp_path):
    coefficients = {"k1": 0.5, "k2": -2.6, "p1": 0.001, "p2": -0.001, "k3": 1.5, "k4": 0.38, "k5": -2.4, "k6": 1.42}
    intrinsics = read_first_frame(write_capture(tmp_path, INTRINSICS | coefficients)).intrinsics
    rays = intrinsics.rays(intrinsics.pixel_centres().reshape(-1, 2)).astype(float) * (1, -1, -1)
    matrix = np.array([[50.0, 0, 31], [0, 52, 23], [0, 0, 1]])
    pixels, _ = cv2.projectPoints(rays, np.zeros(3), np.zeros(3), matrix, np.array(list(coefficients.values())))
    assert pixels.reshape(48, 64, 2) == pytest.approx(intrinsics.pixel_centres(), abs=0.05)


def test_repeated_file_names_become_paths(tmp_path):
    paths = ["rig/cam0/0.png", "rig/cam1/0.png", "rig/cam0/1.png", "rig/cam0/1.png"]
    for path in paths:
        save_image(tmp_path / path)
    (tmp_path / "capture").mkdir()
    (tmp_path / "capture/transforms.json").write_text(json.dumps({"frames": [{"file_path": f"../{p}"} for p in paths]}))
    assert [frame.name for frame in read_frames(tmp_path / "capture")] == ["cam0/0", "cam1/0", "cam0/1", "cam0/1~2"]


def test_missing_files_are_skipped_with_one_warning(tmp_path, caplog):
    write_capture(tmp_path, count=4, depth_file_path="no depth.png")
    for index in (0, 2):
        (tmp_path / f"images/frame_{index}.png").unlink()
    assert [(frame.name, frame.depth) for frame in read_frames(tmp_path)] == [("frame_1", None), ("frame_3", None)]
    (warning,) = caplog.messages
    assert "2 of 4 frames" in warning
    assert "frame_0.png" in warning


@pytest.mark.parametrize(
    ("field", "name", "values", "top"),
    [
        ("depth_file_path", "d.npy", np.full((6, 8), 1500, np.uint16), {}),
        ("depth_file_path", "d.npy", np.full((6, 8, 1), 1500.0), {}),
        ("depth_file_path", "d.npy", np.full((1, 6, 8), 1.5, np.float16), {}),
        ("depth_file_path", "d.tiff", np.full((6, 8), 1.5, np.float32), {}),
        ("depth_path", "d.png", np.full((6, 8), 1500, np.uint16), {}),
        ("depth_path", "d.png", np.full((6, 8), 7500, np.uint16), {"integer_depth_scale": 0.0002}),
    ],
)
def test_each_depth_encoding_gives_the_same_metres(tmp_path, field, name, values, top):
    (np.save if name.endswith(".npy") else save_image)(tmp_path / name, values)
    frame = read_first_frame(write_capture(tmp_path, INTRINSICS | top, **{field: name}))
    assert frame.depth.metres == pytest.approx(np.full((6, 8), 1.5))


@pytest.mark.parametrize("has_hand", [True, False])
@pytest.mark.parametrize(
    ("background", "hand", "dtype"),
    [
        (0, 255, np.uint8),
        (0, 60, np.uint8),
        (0, 1, np.uint16),
        (0, 255, np.uint16),
        (0, 65535, np.uint16),
        ((0, 0, 0), (1, 1, 1), np.uint16),
        ((0, 0, 0), (0, 0, 128), np.uint8),
        ((0, 0, 0, 255), (255, 255, 255, 255), np.uint8),
        ((255, 255, 255, 0), (255, 255, 255, 255), np.uint8),
        ((0, 0, 0, 0), (0, 0, 0, 255), np.uint8),
    ],
)
def test_each_mask_file_encoding_gives_the_same_mask(tmp_path, background, hand, dtype, has_hand):
    is_hand = (create_image()[..., :1] > 100) & has_hand
    cv2.imwrite(str(tmp_path / "mask.png"), np.where(is_hand, hand, background).astype(dtype))
    frame = read_first_frame(write_capture(tmp_path, hand_mask_path="mask.png"))
    assert np.array_equal(frame.hand_mask, 255 * is_hand[..., 0])


@pytest.mark.parametrize(
    ("hand", "dtype"), [(1, bool), (1, np.uint8), (2, int), (1, np.float32), (255, float), (65535, np.uint16)]
)
def test_each_mask_dtype_gives_the_same_mask(hand, dtype):
    is_hand = create_image()[..., 0] > 100
    mask = Frame(create_image(), hand_mask=(hand * is_hand).astype(dtype)).hand_mask
    assert mask.dtype == np.uint8
    assert np.array_equal(mask, 255 * is_hand)


@pytest.mark.parametrize("probability", [0.004, 0.2])
def test_low_probabilities_do_not_become_a_hand(probability):
    mask = Frame(create_image(), hand_mask=np.full((48, 64), probability)).hand_mask
    assert Frame(create_image(), hand_mask=mask).hand_mask.max() < 128
