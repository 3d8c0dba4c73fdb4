"""Small inputs for the tests of sources and commands."""

import json
from fractions import Fraction

import av
import cv2
import numpy as np
from PIL import ExifTags, Image

from roomlight.sources import open_source

INTRINSICS = {"w": 64, "h": 48, "fl_x": 50.0, "fl_y": 52.0, "cx": 31.0, "cy": 23.0}
# In a Z-up world: 1.5 m up and looking along +Y, which is our -Z.
LEVEL_POSE = [[1, 0, 0, 0.25], [0, 0, -1, 2], [0, 1, 0, 1.5], [0, 0, 0, 1]]


def create_image(width=64, height=48, blue=40):
    """Red grows to the right and green downwards, so any rotation or channel swap is visible."""
    red, green = np.meshgrid(np.linspace(0, 250, width), np.linspace(0, 250, height))
    return np.stack([red, green, np.full_like(red, blue)], -1).astype(np.uint8)


def save_image(path, pixels=None, orientation=None, **exif_tags):
    path.parent.mkdir(parents=True, exist_ok=True)
    exif = Image.Exif()
    if orientation:
        exif[ExifTags.Base.Orientation] = orientation
    if exif_tags:
        exif[ExifTags.IFD.Exif] = {ExifTags.Base[name]: value for name, value in exif_tags.items()}
    Image.fromarray(create_image() if pixels is None else pixels).save(path, quality=98, exif=exif.tobytes())
    return path


def are_images_close(a, b, tolerance=3):
    return a.shape == b.shape and np.abs(a.astype(int) - b).mean() < tolerance


def write_capture(directory, top=INTRINSICS, count=1, **fields):
    """A capture whose frames all have these fields."""
    frames = []
    for index in range(count):
        save_image(directory / f"images/frame_{index}.png", create_image(blue=40 + 10 * index))
        frames.append({"file_path": f"images/frame_{index}.png", "transform_matrix": LEVEL_POSE} | fields)
    (directory / "transforms.json").write_text(json.dumps(top | {"frames": frames}))
    return directory


def create_texture(width=256, height=192, seed=0):
    """Smooth noise, which block matching can lock on to."""
    noise = np.random.default_rng(seed).integers(0, 256, (height // 8, width // 8, 3), np.uint8)
    return cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)


def write_video(path, count=6, fps=10, codec="mpeg4", images=None, start_s=0, audio_s=0, configure=None, **options):
    """`configure` edits the stream before encoding, and `options` are the muxer's."""
    images = [create_image(blue=4 * index % 256) for index in range(count)] if images is None else images
    with av.open(path, "w", container_options=options) as container:
        stream = container.add_stream(codec, fps, width=images[0].shape[1], height=images[0].shape[0])
        encoder = stream.codec_context
        encoder.pix_fmt, encoder.bit_rate = "yuvj420p" if codec == "mjpeg" else "yuv420p", 2_000_000
        audio = container.add_stream("pcm_s16le", 8000, layout="mono") if audio_s else None
        if configure:
            configure(stream)
        for index, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image))
            frame.pts, frame.time_base = start_s * fps + index, Fraction(1, fps)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
        if audio:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * audio_s), np.int16), layout="mono")
            silence.sample_rate, silence.pts = 8000, 8000 * start_s
            container.mux(audio.encode(silence))
    return path


def read_frames(path, **options):
    return list(open_source(path, **options).frames())
