"""Makes the README's picture: `pip install scikit-image`, then `python -m scripts.comparison`.

It is what `roomlight composite --compare` draws on scikit-image's `coffee`, a CC0 photograph by Rachel Michetti. The
light is estimated from the photograph alone. The balls are positioned here, since a level row does not fit beside the
saucer.
"""

from pathlib import Path

import cv2
import numpy as np
import typer
from scipy.spatial.transform import Rotation
from skimage.data import coffee

from roomlight import Frame, Intrinsics, Pipeline
from roomlight.composite.balls import SurfaceLight
from roomlight.composite.depth import DepthSampler
from roomlight.composite.placement import Placement
from roomlight.composite.scene import Scene
from roomlight.composite.shading import BakedShading
from roomlight.images import write_image

INTRINSICS = Intrinsics.from_fov(900, 600, 40)
"""An estimate, since the file has no EXIF focal length."""
PITCH_DEG = 52
"""From the ellipse of the cup's rim."""
ROW_YAW_DEG = -107
MIDDLE_BALL_PIXEL = (792, 385)
RADIUS_OVER_DISTANCE = 0.04


def main(out: Path = Path("docs/comparison.jpg")) -> None:
    frame = Frame(
        cv2.resize(coffee(), (INTRINSICS.width, INTRINSICS.height), interpolation=cv2.INTER_CUBIC), INTRINSICS
    )
    result = Pipeline().process_still(frame)
    rotation = Rotation.from_euler("XY", [PITCH_DEG, ROW_YAW_DEG], degrees=True).as_matrix()
    placement = Placement(rotation, INTRINSICS.rays(np.array(MIDDLE_BALL_PIXEL)), RADIUS_OVER_DISTANCE)
    light = SurfaceLight(result.lighting, rotation, BakedShading(result.lighting, rotation))
    image = Scene(frame, result.mattes, DepthSampler(frame), placement, light).draw_comparison(max_size_px=256)
    out.unlink(missing_ok=True)
    write_image(out, image, [cv2.IMWRITE_JPEG_QUALITY, 88])


if __name__ == "__main__":
    typer.run(main)
