"""What the server adds to a 1280x960 frame with two arms in it, without the pipeline.

python benchmarks/messages.py
"""

import timeit
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from roomlight.camera import Intrinsics
from roomlight.frame import Depth, Frame
from roomlight.host.outputs import describe_panorama
from roomlight.pipeline import Result
from roomlight.server import decode, encode
from roomlight.server.updates import serialize_updates
from roomlight.v1 import lighting_pb2 as pb


def main() -> None:
    rng = np.random.default_rng(0)
    matte = np.zeros((960, 1280), np.uint8)
    for elbow, hand in ((200, 1000), (480, 480)), ((1150, 1000), (820, 500)):
        cv2.line(matte, elbow, hand, 255, 170)
    rgb = cv2.resize(rng.integers(0, 256, (120, 160, 3), np.uint8), (1280, 960))
    frame = Frame(rgb, camera_to_world=np.eye(4), depth=Depth(np.full((240, 320), 0.5, np.float32)))
    fisheye = replace(frame, intrinsics=Intrinsics(1280, 960, 600, 600, 640, 480, (0.05,), fisheye=True))
    result = Result(
        (cv2.GaussianBlur(matte, (0, 0), 2),), describe_panorama(rng.random((128, 256, 3), np.float32) ** 8)
    )
    known = result.lighting.shape_id

    jobs: dict[str, Callable[[], object]] = {
        "hands and light out": partial(serialize_updates, frame, result, known),
        "  with new panoramas": partial(serialize_updates, frame, result),
        "  through a fisheye": partial(serialize_updates, fisheye, result, known),
    }
    for name, encoding in ("JPEG", pb.ENCODING_JPEG), ("RGB", pb.ENCODING_RGB8), ("YCbCr", pb.ENCODING_YCBCR):
        jobs[f"{name} frame in"] = partial(decode.decode_frame, encode.encode_frame(frame, 1, encoding))
    for name, job in jobs.items():
        print(f"{name:22} {np.median(timeit.repeat(job, number=1, repeat=50)) * 1000:6.2f} ms")


if __name__ == "__main__":
    main()
