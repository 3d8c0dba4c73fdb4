"""`roomlight composite` and its video writer."""

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from roomlight import RoomlightError
from roomlight.cli.composite import composite
from roomlight.images import read_image
from roomlight.output import video
from tests.cli.command import expect_success, read_directory
from tests.sources.samples import are_images_close, create_image, create_texture, read_frames, save_image, write_video


def test_a_video_keeps_its_size_times_and_audio(tmp_path):
    source = write_video(tmp_path / "in.mov", images=[create_image(160, 120)] * 10, start_s=2, audio_s=1)
    assert "10 frames" in expect_success("composite", source, "--out", tmp_path / "new/out.mp4", "--at", "80,100")
    for before, after in zip(read_frames(source), read_frames(tmp_path / "new/out.mp4"), strict=True):
        assert after.time_s == pytest.approx(before.time_s)
        assert are_images_close(after.rgb[:60], before.rgb[:60])
        assert cv2.absdiff(after.rgb, before.rgb)[90:100, 75:85].mean() > 20
    with av.open(tmp_path / "new/out.mp4") as container:
        assert container.duration / av.time_base == pytest.approx(1, abs=0.05)
        assert sum(frame.samples / frame.rate for frame in container.decode(audio=0)) == pytest.approx(1, abs=0.05)


def test_compare_puts_a_fixed_light_beside_the_same_image(tmp_path):
    source = save_image(tmp_path / "in.png", create_image(161, 121))
    composite(source, tmp_path / "one.PNG")
    composite(source, tmp_path / "two.png", compare=True)
    fixed, estimated = np.split(read_image(tmp_path / "two.png")[20:], 2, axis=1)
    assert np.array_equal(estimated, read_image(tmp_path / "one.PNG")[20:])
    assert cv2.absdiff(fixed, estimated).max() > 30


def test_both_eyes_of_a_stereo_image_get_balls(tmp_path):
    texture = create_texture(264)
    packed = np.hstack([texture[:, :256], texture[:, 8:]])
    composite(save_image(tmp_path / "in.png", packed), tmp_path / "out.png")
    is_changed = cv2.absdiff(read_image(tmp_path / "out.png"), packed).max(2) > 40
    left, right = (np.nonzero(half)[1].mean() for half in np.split(is_changed, 2, axis=1))
    assert 5 < left - right < 25


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv"])
def test_the_writer_keeps_odd_sizes_colours_and_a_variable_frame_rate(tmp_path, suffix):
    times_s, image, path = [5, 5.1, 5.15, 5.6], create_image(65, 49), tmp_path / f"out{suffix}"
    images = [image] * 3 + [create_image(20, 60)]
    assert video.write_video(path, zip(times_s, images, strict=True), iter([])) == 4
    frames = read_frames(path)
    assert [frame.time_s + 5 for frame in frames] == pytest.approx(times_s)
    assert are_images_close(frames[0].rgb, image)
    assert frames[-1].rgb.shape == image.shape


@pytest.mark.parametrize(
    ("source", "out", "at", "cause"),
    [
        ("in.mp4", "in.mp4", None, "exists"),
        ("in.mp4", "out.txt", None, r"\.mp4"),
        ("in.mp4", "out.mp4", "1;2", "--at takes"),
        ("in.mp4", "out.mp4", "nan,-2", "--at takes"),
        ("in.mp4", "out.mp4", "500,2", "64x48"),
        ("room.jpg", "out.mp4", None, "equirectangular"),
        ("truncated.mp4", "out.mp4", None, "cut short"),
    ],
)
def test_bad_input_is_refused_and_leaves_no_file(tmp_path, source, out, at, cause):
    data = write_video(tmp_path / "in.mp4", count=12, movflags="faststart").read_bytes()
    (tmp_path / "truncated.mp4").write_bytes(data[:-200])
    Image.fromarray(create_image(96)).save(tmp_path / "room.jpg", xmp=b'GPano:ProjectionType="equirectangular"')
    original_contents = read_directory(tmp_path)
    with pytest.raises(RoomlightError, match=cause):
        composite(tmp_path / source, tmp_path / out, at)
    assert read_directory(tmp_path) == original_contents
