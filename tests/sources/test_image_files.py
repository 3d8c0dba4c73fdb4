import math
import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms

from roomlight.camera import Intrinsics
from roomlight.errors import RoomlightError
from roomlight.sources import open_source
from tests.sources.samples import are_images_close, create_image, read_frames, save_image


@pytest.mark.parametrize(
    "name", ["a.png", "A.JPG", "a.jpeg", "a.webp", "a.bmp", "a.tif", "a.avif", "salón de thé/ça va 光.jpg"]
)
def test_any_common_format_and_name_gives_the_image(tmp_path, name):
    path = save_image(tmp_path / name)
    (frame,) = read_frames(str(path))
    assert are_images_close(frame.rgb, create_image())
    assert (frame.name, frame.time_s) == (path.stem, 0)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".avif"])
@pytest.mark.parametrize(("orientation", "quarter_turn_count"), [(3, 2), (6, 1), (8, 3)])
def test_a_photo_is_rotated_by_its_exif_orientation(tmp_path, suffix, orientation, quarter_turn_count):
    path = save_image(tmp_path / f"a{suffix}", np.rot90(create_image(), quarter_turn_count), orientation)
    assert are_images_close(read_frames(path)[0].rgb, create_image())


def test_grey_rgba_palette_cmyk_and_16_bits_become_rgb(tmp_path):
    rgb = create_image(33, 17)
    save_image(tmp_path / "grey.png", rgb[..., 0])
    save_image(tmp_path / "grey16.png", rgb[..., 0].astype(np.uint16) * 257)
    save_image(tmp_path / "rgba.png", np.dstack([rgb, np.full(rgb.shape[:2], 255, np.uint8)]))
    cv2.imwrite(str(tmp_path / "deep.png"), rgb[..., ::-1].astype(np.uint16) * 257)
    Image.fromarray(rgb).quantize().save(tmp_path / "palette.png")
    Image.fromarray(rgb).convert("CMYK").save(tmp_path / "cmyk.jpg", quality=98)
    frames = read_frames(tmp_path)
    assert len(frames) == 6
    for frame in frames:
        assert are_images_close(frame.rgb, rgb[..., [0, 0, 0]] if "grey" in frame.name else rgb), frame.name


def test_a_directory_plays_in_natural_order_and_ignores_other_files(tmp_path):
    for name in ("frame_10.png", "Frame_2.JPG", "frame_1.png", "out.png/inner.png"):
        save_image(tmp_path / name)
    for name in ("._frame_1.png", ".DS_Store", "Thumbs.db", "notes.txt", "frame_1.HEIC"):
        (tmp_path / name).write_text("not an image")
    assert [(f.name, f.time_s) for f in read_frames(tmp_path)] == [
        ("frame_1", 0),
        ("Frame_2", 1 / 30),
        ("frame_10", 2 / 30),
    ]


def test_heic_photos_play_with_their_orientation_and_focal_length(tmp_path):
    import pillow_heif

    pillow_heif.register_heif_opener()
    save_image(tmp_path / "a.png")
    save_image(tmp_path / "b.HEIC", np.rot90(create_image()), orientation=6, FocalLengthIn35mmFilm=26)
    (tmp_path / "c.jpg").write_bytes((tmp_path / "b.HEIC").read_bytes())  # Messaging apps rename them.
    frames = read_frames(tmp_path)
    assert [frame.name for frame in frames] == ["a", "b", "c"]
    assert all(are_images_close(frame.rgb, create_image()) for frame in frames)
    assert frames[1].lens.fx == pytest.approx(48, rel=0.01)


@pytest.mark.parametrize(
    ("tags", "expected_focal_length"),
    [
        ({"FocalLengthIn35mmFilm": 13}, 13 * 80 / math.hypot(36, 24)),
        # A sensor 32 mm and 6400 pixels wide, downscaled to 64.
        (
            {"FocalLength": 50.0, "FocalPlaneXResolution": 2000.0, "FocalPlaneResolutionUnit": 3}
            | {"ExifImageWidth": 6400, "ExifImageHeight": 4800},
            100,
        ),
        ({"FocalLengthIn35mmFilm": 0, "FocalLength": 4.2}, Intrinsics.from_fov(64, 48).fx),
    ],
)
def test_the_exif_focal_length_sets_the_intrinsics_unless_fov_is_given(tmp_path, tags, expected_focal_length):
    path = save_image(tmp_path / "a.jpg", **tags)
    assert read_frames(path)[0].lens.fx == pytest.approx(expected_focal_length)
    assert read_frames(path, fov_deg=90)[0].lens.fx == pytest.approx(32)


def test_a_48_megapixel_photo_is_read_at_half_size(tmp_path):
    Image.new("L", (8000, 6000), 90).save(tmp_path / "a.jpg")
    (frame,) = read_frames(tmp_path)
    assert frame.rgb.shape == (3000, 4000, 3)
    assert (frame.rgb[::100, ::100] == 90).all()


@pytest.mark.parametrize(
    ("color_name", "auxiliary_name", "dtype"),
    [
        ("frame-{}.color.jpg", "frame-{}.depth.png", np.uint16),
        ("frame{}.jpg", "depth{}.png", np.uint16),
        ("{}.jpg", "{}.png", np.uint16),
        ("{}.jpg", "{}_mask.png", np.uint8),
    ],
)
def test_depth_maps_and_masks_beside_images_do_not_play(tmp_path, color_name, auxiliary_name, dtype):
    for index in range(2):
        save_image(tmp_path / color_name.format(index))
        save_image(tmp_path / auxiliary_name.format(index), np.ones((48, 64), dtype))
    save_image(tmp_path / "my mask.jpg")
    assert [are_images_close(frame.rgb, create_image()) for frame in read_frames(tmp_path)] == [True] * 3


def test_images_with_one_stem_get_distinct_names(tmp_path):
    for name in ("a.jpg", "A.png", "a~2.png"):
        save_image(tmp_path / name)
    assert sorted(frame.name for frame in read_frames(tmp_path)) == ["A", "a~2", "a~3"]


def test_a_misnamed_transforms_file_is_refused(tmp_path):
    save_image(tmp_path / "a.png")
    (tmp_path / "transforms.json.txt").write_text("")
    with pytest.raises(RoomlightError, match=r"transforms\.json\.txt"):
        open_source(tmp_path)


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
@pytest.mark.parametrize("kept_fraction", [0, 0.02, 0.7])
def test_a_truncated_image_is_refused_alone_and_skipped_among_others(tmp_path, suffix, kept_fraction, caplog):
    path = save_image(tmp_path / f"cut{suffix}")
    path.write_bytes(path.read_bytes()[: int(kept_fraction * path.stat().st_size)])
    with pytest.raises(RoomlightError, match=f"cut{suffix} is damaged"):
        read_frames(path)
    save_image(tmp_path / "whole.png")
    assert [frame.name for frame in read_frames(tmp_path)] == ["whole"]
    assert "Skipped 1 of 2" in caplog.text
    assert path.name in caplog.text


@pytest.mark.parametrize("side", [12_000, 60_000])
def test_an_image_above_the_limit_is_refused_from_its_header(tmp_path, side):
    data = bytearray(save_image(tmp_path / "a.png").read_bytes())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "a.png").write_bytes(data)
    with pytest.raises(RoomlightError, match="larger than the limit"):
        read_frames(tmp_path / "a.png")


def test_a_directory_named_after_a_date_is_not_a_camera_index(tmp_path, monkeypatch):
    monkeypatch.chdir(save_image(tmp_path / "20270104/a.png").parents[1])
    assert read_frames("20270104")[0].name == "a"


def test_a_colour_profile_is_converted_to_srgb_and_a_damaged_one_is_ignored(tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    # Swapping the red and blue primaries' tags gives a profile of BGR data.
    swapped = profile.replace(b"rXYZ", b"tXYZ").replace(b"bXYZ", b"rXYZ").replace(b"tXYZ", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "BGR ".encode("utf-16-be"))
    image = create_image()
    for icc_profile, expected in (swapped, image[..., ::-1]), (profile[:100], image):
        Image.fromarray(image).save(tmp_path / "a.png", icc_profile=icc_profile)
        assert are_images_close(read_frames(tmp_path / "a.png")[0].rgb, expected, tolerance=1)
