import av
import numpy as np
import pytest

from roomlight import RoomlightError, open_source
from roomlight.images import write_image
from roomlight.sources.hdr import read_hdr_panorama


def write_exr(path, rgb, precision):
    encoder = av.CodecContext.create("exr", "w")
    encoder.height, encoder.width = rgb.shape[:2]
    encoder.pix_fmt, encoder.options = "gbrpf32le", {"format": precision}
    path.write_bytes(bytes(encoder.encode(av.VideoFrame.from_ndarray(rgb, "gbrpf32le"))[0]))


@pytest.mark.parametrize(("precision", "height"), [(None, 50), ("half", 130), ("float", 1100)])
def test_every_encoding_keeps_the_colours_and_the_dynamic_range(tmp_path, precision, height):
    radiance = np.tile(np.float32([4, 2, 1]), (height, 2 * height, 1))
    radiance[: height // 20] *= 1000
    if precision:
        radiance[-1, :2] = [np.nan], [-1]
        write_exr(path := tmp_path / "room.EXR", radiance, precision)
    else:
        write_image(path := tmp_path / "room.hdr", radiance)
    panorama = read_hdr_panorama(path)
    wall = panorama[len(panorama) // 2, 0]
    assert wall == pytest.approx(np.array([4, 2, 1]) * 0.085, rel=0.02)
    assert panorama[0, 0] == pytest.approx(1000 * wall, rel=0.02)
    assert panorama.min() >= 0


def test_unusable_panoramas_are_refused_with_the_cause(tmp_path):
    write_image(tmp_path / "black.hdr", np.zeros((8, 16, 3)))
    (tmp_path / "huge.hdr").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 8192 +X 16384\n" + bytes(100))
    (tmp_path / "empty.exr").touch()
    for name, cause in {"black.hdr": "is black", "huge.hdr": "8192 pixels", "empty.exr": "damaged"}.items():
        with pytest.raises(RoomlightError, match=cause):
            read_hdr_panorama(tmp_path / name)
    with pytest.raises(RoomlightError, match="`serve`"):
        open_source(tmp_path / "black.hdr")
