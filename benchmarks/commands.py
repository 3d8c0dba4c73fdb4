"""Times `composite`, `estimate --write`, `evaluate` and loading a known room, on small and large inputs.

OPENBLAS_NUM_THREADS=1 python -m benchmarks.commands, since the command line sets that variable too.
"""

import itertools
import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path

import cv2
from PIL import Image

from roomlight.bundled import DEMO_CAPTURE
from roomlight.cli.composite import composite
from roomlight.cli.estimate import estimate
from roomlight.cli.evaluate import evaluate
from roomlight.color import encode_srgb
from roomlight.images import write_image
from roomlight.output.video import write_video
from roomlight.pipeline import Pipeline
from roomlight.server.known_light import open_known_room
from roomlight.sources import open_source
from roomlight.sources.hdr import read_hdr_panorama

DURATION_S, FPS = 5, 30


def print_duration(label: str, run: Callable[[], object]) -> None:
    start_s, start_cpu_s = time.perf_counter(), time.process_time()
    with redirect_stdout(StringIO()):
        run()
    print(f"{label:55} {time.perf_counter() - start_s:5.1f} s, {time.process_time() - start_cpu_s:5.1f} s of CPU")


def time_commands(directory: Path) -> None:
    images = [frame.rgb for frame in open_source(DEMO_CAPTURE).frames()]
    output_paths = (directory / str(index) for index in itertools.count())
    Pipeline()  # Loads the graphs, which the later pipelines share.
    for size in (640, 360), (1280, 720), (1920, 1080):
        label, video = "{} s of {}x{}".format(DURATION_S, *size), next(output_paths).with_suffix(".mp4")
        timed_images = ((i / FPS, cv2.resize(images[i % len(images)], size)) for i in range(DURATION_S * FPS))
        write_video(video, timed_images, iter([]))
        print_duration(f"composite, {label}", partial(composite, video, next(output_paths).with_suffix(".mp4")))
        print_duration(f"estimate --write gltf, {label}", partial(estimate, video, next(output_paths), "gltf"))
    for size in (640, 480), (4000, 3000):
        write_image(photo := next(output_paths).with_suffix(".jpg"), cv2.resize(images[0], size))
        run = partial(composite, photo, next(output_paths).with_suffix(".jpg"))
        print_duration("composite, a photo of {}x{}".format(*size), run)
    room = read_hdr_panorama(DEMO_CAPTURE / "truth.hdr")
    for width in 512, 8192:
        write_image(panorama := directory / f"room_{width}.hdr", cv2.resize(room, (width, width // 2)))
        image = Image.fromarray(cv2.resize(encode_srgb(room), (width, width // 2)))
        image.save(photo := panorama.with_suffix(".jpg"), xmp=b'GPano:ProjectionType="equirectangular"')
        print_duration(f"evaluate, {panorama.name}", partial(evaluate, panorama))
        for path in panorama, photo:
            print_duration(f"serve's start, {path.name}", partial(open_known_room, path, Pipeline))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        time_commands(Path(temporary_directory))
