import cv2
import numpy as np

from roomlight.bundled import DEMO_CAPTURE
from roomlight.calibration.model import Calibration, Lens
from roomlight.camera import Intrinsics
from roomlight.frame import Frame
from roomlight.images import read_image
from roomlight.pipeline import Pipeline
from roomlight.sources import open_source


def test_a_side_by_side_fisheye_camera_gives_a_matte_for_each_eye():
    source_frame = next(open_source(DEMO_CAPTURE).frames())
    hands = read_image(DEMO_CAPTURE / "hands" / f"{source_frame.name}.png")[..., 0]
    lenses = [Intrinsics(480, 360, 260, 260, cx, 180, (0.05,), fisheye=True) for cx in (244, 236)]

    def reproject(lens, image):
        coordinates = source_frame.lens.project(lens.rays(lens.pixel_centres())) - 0.5
        return cv2.remap(image, coordinates, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    eyes = [reproject(lens, source_frame.rgb) for lens in lenses]
    for eye, lens in zip(eyes, lenses, strict=True):
        eye[np.linalg.norm(lens.pixel_centres() - (lens.cx, lens.cy), axis=-1) > 240] = 0
    frame = Calibration(tuple(map(Lens, lenses))).apply(Frame(np.hstack(eyes)))
    for view, matte in zip(frame.views, Pipeline().process(frame).mattes, strict=True):
        assert view.lens.is_pinhole and view.rgb.max(-1).min() > 0, "no rim is left"
        assert cv2.absdiff(view.rgb, reproject(view.lens, source_frame.rgb)).mean() < 1
        actual, expected = matte > 127, reproject(view.lens, hands) > 127
        assert (actual & expected).sum() / (actual | expected).sum() > 0.6
