"""What estimating in a Godot game costs: `python -m benchmarks.in_game [RENDERER] [--minutes 60]`.

The main thread's time is at 72 frames a second, for a 1280x960 texture that changes four times a second. It includes
the readback's callbacks, but not drawing, which is the GPU's work.
Memory is the growth of the resident set, with the demo capture at 5 frames a second.
"""

import tempfile
import zlib
from pathlib import Path
from typing import Annotated

import numpy as np
import psutil
import typer

from roomlight.bundled import DEMO_CAPTURE
from roomlight.installer.in_game_files import collect_files
from tests.conftest import RIG
from tests.godot.in_game import start_in_game_godot
from tests.godot.remote import Godot

RATE, FRAME_COUNT = 72, 720
MEASURE_MAIN_THREAD = """
build_scene(1, Vector2i(8, 8))
room.mode = Room.Mode.IN_GAME
room.glide_s = 0.15
room.reflection_interval_s = 0.2
room.preset = Room.Preset.QUEST
room.camera_hands = with_hands
var images := []
for index in 12:
    images.append(Image.load_from_file(directory + "/images/%06d.jpg" % (3 * index)))
    images[-1].resize(1280, 960)
room.camera_texture = ImageTexture.create_from_image(images[0])
set_head_pose(Transform3D.IDENTITY)
set_right_palm(Vector3(0, 0, -0.4))
RenderingServer.render_loop_enabled = true
await wait_until(func(): return room.lighting)
room.set_process(false)
state.update_count = 0
room.lighting_changed.connect(func(_lighting): state.update_count += 1)
var mark := func(): state.drawn_us = Time.get_ticks_usec()
RenderingServer.frame_post_draw.connect(mark)
var costs := []
var start_us := Time.get_ticks_usec()
for frame in int(frame_count):
    if frame % 18 == 0:
        room.camera_texture.update(images[frame / 18 % images.size()])
    OS.delay_usec(maxi(start_us + int(1e6 * frame / rate) - Time.get_ticks_usec(), 0))
    var before_us := Time.get_ticks_usec()
    room._process(1.0 / rate)
    var cost_us := Time.get_ticks_usec() - before_us
    await RenderingServer.frame_post_draw
    costs.append(cost_us + Time.get_ticks_usec() - state.drawn_us)
    await advance_frames()
RenderingServer.frame_post_draw.disconnect(mark)
var update_rate: float = state.update_count * 1e6 / (Time.get_ticks_usec() - start_us)
set_drawing(false)
clear_scene()
return [costs, update_rate]
"""
PLAY_ONE_MINUTE = """
const IN_GAME := "res://addons/roomlight/in_game/"
if "estimator" not in state:
    state.estimator = load(IN_GAME + "estimator.gd").new()
    state.estimator.load_graphs()
    state.reader = load(IN_GAME + "lighting_reader.gd").new(state.estimator)
var capture = load(IN_GAME + "capture.gd").new(directory)
for index in 300:
    var frame = capture.read_frame(index % capture.get_frame_count())
    state.estimator.estimate_light(frame, 60.0 * minute + index / 5.0, 1.0)
    state.reader.read_lighting(frame, [])
"""


def report_download_sizes(directory: Path) -> None:
    for platform in "linux", "windows", "android":
        files = collect_files("godot", [platform], directory)
        size_mb = sum(len(zlib.compress(contents)) for contents in files.values()) / 1e6
        note = ", and Gradle adds the runtime" if platform == "android" else ""
        print(f"download, {platform}: {size_mb:.1f} MB compressed{note} (budget 50)")


def report_main_thread(godot: Godot) -> None:
    for name, with_hands in ("light", False), ("light and hands", True):
        costs_us, update_rate = godot(
            MEASURE_MAIN_THREAD, directory=str(DEMO_CAPTURE), with_hands=with_hands, frame_count=FRAME_COUNT, rate=RATE
        )
        costs_ms = np.array(costs_us) / 1000
        print(
            f"main thread, {godot.renderer}, {name}, {update_rate:.1f} lightings a second: mean {costs_ms.mean():.3f} "
            f"ms a frame, median {np.median(costs_ms):.3f}, 99th percentile {np.percentile(costs_ms, 99):.3f} "
            "(budget 0.3)"
        )


def report_memory(godot: Godot, minute_count: int) -> None:
    process = psutil.Process(int(godot("return OS.get_process_id()")))
    baseline, start_s, sizes_mb = process.memory_info().rss, sum(process.cpu_times()[:2]), []
    for minute in range(minute_count):
        godot(PLAY_ONE_MINUTE, directory=str(DEMO_CAPTURE), minute=minute)
        sizes_mb.append((process.memory_info().rss - baseline) / 1e6)
    core_fraction = (sum(process.cpu_times()[:2]) - start_s) / (60 * minute_count)
    print(
        f"memory: {sizes_mb[0]:.0f} MB after 1 minute of frames, {sizes_mb[-1]:.0f} after {minute_count}, at most "
        f"{max(sizes_mb):.0f} (budget 200); {core_fraction:.0%} of a core, decoding included"
    )


def main(renderer: Annotated[str, typer.Argument()] = "mobile", minutes: int = 60) -> None:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        report_download_sizes(directory)
        with start_in_game_godot(RIG, directory / "drawn", renderer) as godot:
            report_main_thread(godot)
        with start_in_game_godot(RIG, directory / "headless") as godot:
            report_memory(godot, minutes)


if __name__ == "__main__":
    typer.run(main)
