import os
import sys
from fractions import Fraction

import av
import numpy as np
import pytest
from av.video.reformatter import ColorPrimaries, ColorTrc

from roomlight.errors import RoomlightError
from roomlight.sources import open_source
from tests.sources.samples import are_images_close, create_image, read_frames, write_video


def assert_first_image(path, expected):
    assert are_images_close(read_frames(path)[0].rgb, expected, tolerance=6)


def truncate_file(path, kept_fraction):
    path.write_bytes(path.read_bytes()[: int(kept_fraction * path.stat().st_size)])


def test_a_video_keeps_its_timestamps_and_can_be_replayed(tmp_path):
    source = open_source(write_video(tmp_path / "vidéo 1.MP4"))
    assert not source.live
    for _ in range(2):
        frames = list(source.frames())
        assert [frame.name for frame in frames] == [f"00000{index}" for index in range(6)]
        assert [frame.time_s for frame in frames] == pytest.approx(np.arange(6) / 10)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {"codec": "libx264", "start_s": 5}),
        ("a.mp4", {"codec": "libx264", "movflags": "frag_keyframe+empty_moov"}),
        ("a.mov", {"codec": "libx264", "audio_s": 2}),
        ("a.mp4", {"codec": "libsvtav1"}),
        ("a.mkv", {"codec": "libx264", "audio_s": 2}),
        ("a.mkv", {"codec": "libx264", "start_s": 5}),
        ("a.webm", {"codec": "libvpx-vp9", "live": "1"}),
        ("a.avi", {"codec": "libx264"}),
        ("a.avi", {"codec": "mpeg4", "configure": lambda s: setattr(s.codec_context, "max_b_frames", 2)}),
        ("a.avi", {"codec": "mjpeg", "audio_s": 2}),
        ("a.flv", {"codec": "libx264", "start_s": 5}),
        ("a.wmv", {"codec": "wmv2"}),
        ("a.mts", {"codec": "libx264", "configure": lambda s: s.codec_context.options.update(flags="+ildct+ilme")}),
    ],
)
def test_an_intact_video_plays_every_frame_without_a_warning(tmp_path, name, options, caplog):
    image = create_image(64, 64)
    frames = read_frames(write_video(tmp_path / name, images=[image] * 10, **options))
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(10) / 10)
    assert are_images_close(frames[-1].rgb, image, tolerance=6)
    assert not caplog.messages


@pytest.mark.parametrize("is_mirrored", [False, True])
@pytest.mark.parametrize("quarter_turn_count", range(4))
def test_the_display_matrix_is_applied(tmp_path, quarter_turn_count, is_mirrored):
    def configure(stream):
        stream.set_display_rotation(90 * quarter_turn_count, hflip=is_mirrored)

    expected = np.rot90(create_image(blue=0), quarter_turn_count)
    assert_first_image(write_video(tmp_path / "a.mp4", configure=configure), expected[:, :: -1 if is_mirrored else 1])


def test_anamorphic_pixels_become_square(tmp_path):
    def configure(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    assert_first_image(write_video(tmp_path / "a.mp4", configure=configure), create_image(96, 48, blue=0))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only Unicode names")
def test_a_path_that_is_not_utf_8_plays(tmp_path):
    path = write_video(tmp_path / "a.mp4").rename(tmp_path / os.fsdecode(b"caf\xe9.mp4"))
    assert_first_image(path, create_image(blue=0))


def test_a_damaged_packet_costs_only_its_frame_and_one_warning(tmp_path, caplog):
    path = write_video(tmp_path / "a.mp4", count=30)
    with av.open(path) as container:
        packet = list(container.demux())[10]
    with path.open("r+b") as file:
        file.seek(packet.pos)
        file.write(bytes(packet.size))
    source = open_source(path)
    assert [len(list(source.frames())) for _ in range(2)] == [29, 29]
    (warning,) = caplog.messages
    assert "1 of 30 frames could not be decoded" in warning


@pytest.mark.parametrize("kept_fraction", [0.5, 0.95, 0.98])
@pytest.mark.parametrize(("name", "options"), [("a.avi", {}), ("a.mkv", {}), ("a.mp4", {"movflags": "faststart"})])
def test_a_truncated_video_raises_after_its_frames(tmp_path, name, options, kept_fraction):
    path = write_video(tmp_path / name, count=60, codec="mjpeg", **options)
    truncate_file(path, kept_fraction)
    frames = []
    with pytest.raises(RoomlightError, match=r"cut short: \d+ of 60 frames"):
        frames.extend(open_source(path).frames())
    assert len(frames) > 10


@pytest.mark.parametrize("kept_fraction", [0, 0.02, 0.7])
def test_a_video_without_its_index_is_refused_by_name(tmp_path, kept_fraction):
    truncate_file(write_video(tmp_path / "cut.mp4"), kept_fraction)
    with pytest.raises(RoomlightError, match=r"cut\.mp4 is damaged"):
        read_frames(tmp_path / "cut.mp4")


def test_a_playlist_with_a_video_extension_is_not_followed(tmp_path, monkeypatch):
    monkeypatch.chdir(write_video(tmp_path / "other.avi").parent)
    (tmp_path / "a.mp4").write_text("ffconcat version 1.0\nfile other.avi\n")
    with pytest.raises(RoomlightError, match="not a video"):
        read_frames(tmp_path / "a.mp4")


def test_a_video_above_the_limit_is_refused_on_opening(tmp_path):
    path = write_video(tmp_path / "a.avi", codec="mjpeg", images=[np.zeros((4400, 7680, 3), np.uint8)])
    with pytest.raises(RoomlightError, match=r"a\.avi is larger than the limit"):
        open_source(path)


def test_a_transport_stream_that_ends_inside_a_packet_is_cut_short(tmp_path):
    path = write_video(tmp_path / "a.ts", count=30, codec="libx264")
    path.write_bytes(path.read_bytes()[:-1001])
    with pytest.raises(RoomlightError, match="cut short"):
        read_frames(path)


# 203 cd/m² is 58 % of the PQ signal and 75 % of the HLG signal.
@pytest.mark.parametrize(("transfer", "code"), [(ColorTrc.SMPTE2084, 148), (ColorTrc.ARIB_STD_B67, 191)])
def test_hdr_reference_white_is_read_as_white(tmp_path, transfer, code):
    def configure(stream):
        stream.codec_context.color_trc, stream.codec_context.color_primaries = transfer, ColorPrimaries.BT2020

    reference_white = np.full((48, 64, 3), code, np.uint8)
    path = write_video(tmp_path / "a.mp4", codec="libx264", images=[reference_white], configure=configure)
    assert read_frames(path)[0].rgb.min() > 240
