"""Stereo pairs and equirectangular panoramas."""

import json

import cv2
import numpy as np
import pytest
from PIL import Image

from roomlight.calibration.board import draw_board
from roomlight.output.results import estimate_into
from roomlight.pipeline import Pipeline
from roomlight.sources import open_source
from tests.sources.samples import are_images_close, create_texture, read_frames, save_image, write_video

LEFT = create_texture()
RIGHT = np.roll(LEFT, (1, -12), (0, 1))


def create_panorama():
    """Each texel's colour encodes its direction, as `compute_color` does."""
    polar, azimuth = np.meshgrid(
        np.linspace(0, np.pi, 513)[1::2], np.linspace(-np.pi, np.pi, 1025)[1::2], indexing="ij"
    )
    return compute_color(np.dstack([np.sin(polar) * np.sin(azimuth), np.cos(polar), -np.sin(polar) * np.cos(azimuth)]))


def compute_color(directions):
    return (128 + 100 * directions + 25 * np.sin(15 * directions[..., :1] + 15 * directions[..., 2:])).astype(np.uint8)


def get_world_rays(frame):
    return frame.lens.rays(frame.lens.pixel_centres()) @ frame.pose[:3, :3].T


@pytest.mark.parametrize("axis", [0, 1])
def test_a_stereo_video_gives_two_eyes_after_a_fade_in(tmp_path, axis, caplog):
    both = np.concatenate([LEFT, RIGHT], axis)
    *_, frame = read_frames(write_video(tmp_path / "a.avi", codec="mjpeg", images=[0 * both, both, both]), fov_deg=90)
    assert are_images_close(frame.rgb, LEFT, tolerance=8)
    assert are_images_close(frame.right_eye.rgb, RIGHT, tolerance=8)
    assert [view.lens.fx for view in frame.views] == pytest.approx([128, 128])
    assert len(caplog.messages) == 1


def test_a_stereo_photo_gives_two_eyes(tmp_path):
    (frame,) = read_frames(save_image(tmp_path / "a.png", np.hstack([LEFT, RIGHT])))
    assert np.array_equal(frame.right_eye.rgb, RIGHT)


@pytest.mark.parametrize("fov_deg", [None, 60])
def test_eyes_squeezed_to_half_height_get_non_square_pixels(tmp_path, fov_deg):
    both = cv2.resize(np.vstack([LEFT, RIGHT]), (640, 360))
    (frame,) = read_frames(save_image(tmp_path / "a.png", both), fov_deg=fov_deg)
    assert [view.lens.fx / view.lens.fy for view in frame.views] == pytest.approx([2, 2])


@pytest.mark.parametrize(
    "image",
    [
        create_texture(512, 192),
        create_texture(512, 256),
        np.tile(create_texture(64, 64), (3, 8, 1)),
        cv2.copyMakeBorder(create_texture(480, 224), 16, 16, 16, 16, cv2.BORDER_CONSTANT),
        draw_board(60),
    ],
    ids=["wide", "2:1", "tiles", "black border", "calibration board"],
)
def test_a_single_view_is_not_split_or_reprojected(tmp_path, image):
    (frame,) = read_frames(save_image(tmp_path / "a.png", image))
    assert frame.rgb.shape[:2] == image.shape[:2]


def test_a_panorama_becomes_posed_views_that_cover_the_sphere(tmp_path):
    frames = read_frames(save_image(tmp_path / "room.jpg", create_panorama()))
    directions = np.random.default_rng(0).normal(size=(2000, 3))
    is_seen = np.zeros(len(directions), bool)
    for frame in frames:
        pixels = frame.lens.project(frame.to_camera(directions))
        is_seen |= ((pixels >= 0) & (pixels <= (frame.lens.width, frame.lens.height))).all(-1)
    assert is_seen.all()
    assert all(are_images_close(frame.rgb, compute_color(get_world_rays(frame))) for frame in frames[::3])
    assert len({frame.name for frame in frames}) == len(frames)
    assert frames[-1].name == "room"
    assert frames[-1].pose == pytest.approx(np.eye(4))
    assert len(read_frames(tmp_path / "room.jpg", fov_deg=100)) == 1


def test_xmp_identifies_a_panorama_with_cropped_poles(tmp_path):
    tags = {"CroppedAreaImageWidth": 512, "FullPanoWidth": 512, "FullPanoHeight": 256, "CroppedAreaTop": 20}
    xmp = "".join(f'GPano:{name}Pixels="{value}" ' for name, value in tags.items())
    xmp += "><GPano:ProjectionType>equirectangular</GPano:ProjectionType>"
    Image.fromarray(create_panorama()[20:190]).save(tmp_path / "a.jpg", quality=98, xmp=xmp.encode())
    frame = read_frames(tmp_path / "a.jpg")[-1]
    assert are_images_close(frame.rgb, compute_color(get_world_rays(frame)))


def test_a_panoramic_video_gives_one_view_for_each_frame(tmp_path):
    frames = read_frames(write_video(tmp_path / "a.avi", codec="mjpeg", images=[create_panorama()] * 3))
    assert [are_images_close(frame.rgb, compute_color(get_world_rays(frame)), 6) for frame in frames] == [True] * 3
    assert not np.allclose(frames[0].pose, frames[1].pose)


def test_a_panorama_is_one_still_and_is_unrelated_to_the_next_image(tmp_path):
    save_image(tmp_path / "in/a.png", create_panorama())
    save_image(tmp_path / "in/b.png")
    frames = list(estimate_into(tmp_path / "out", open_source(tmp_path / "in").frames(), Pipeline(), stills=True))
    rows = {row["frame"]: row for row in map(json.loads, (tmp_path / "out/lights.jsonl").read_text().splitlines())}
    assert rows["a"]["coverage"] > 0.9
    assert frames[-2].tracking_space_index != frames[-1].tracking_space_index
