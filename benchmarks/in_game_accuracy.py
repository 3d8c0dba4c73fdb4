"""The angle between Godot's key and `estimate`'s: `python -m benchmarks.in_game_accuracy CAPTURE...`."""

import tempfile
from pathlib import Path

import numpy as np
import typer

from roomlight import Pipeline, open_source, sphere
from tests.conftest import RIG
from tests.godot.in_game import estimate_capture, start_in_game_godot


def main(capture_directories: list[Path]) -> None:
    angles_deg = []
    with tempfile.TemporaryDirectory() as name, start_in_game_godot(RIG, Path(name)) as godot:
        for directory in capture_directories:
            pipeline = Pipeline()
            expected = [pipeline.process(frame).lighting for frame in open_source(directory).frames()][-1].key
            key = estimate_capture(godot, directory.resolve())[-1]["key"]
            if key and expected:
                angles_deg.append(sphere.compute_angle_deg(np.array(key["direction"]), expected.direction))
            else:
                angles_deg.append(90.0 if key or expected else 0.0)
            print(f"{directory}: {angles_deg[-1]:.2f}° on the last frame", flush=True)
    print(f"median {np.median(angles_deg):.2f}°, largest {max(angles_deg):.2f}°")


if __name__ == "__main__":
    typer.run(main)
