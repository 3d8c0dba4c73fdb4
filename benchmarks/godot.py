"""What the Godot addon costs the main thread at 60 updates a second: `python -m benchmarks.godot [RENDERER]`.

Every update has a new gain and two hands of a 1280x960 frame; five a second move four lamps. The scene has a
shadow catcher and a named point. Drawing is left out, as it is the GPU's work, but textures are really uploaded.
"""

import itertools
import tempfile
import threading
import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer

from roomlight.host.outputs import describe_panorama
from tests.conftest import RIG
from tests.godot.remote import start_remote_godot
from tests.server.scripted import ScriptedSidecar, create_hand_frame, create_lamp_lighting

BUDGET_MS = 0.5
RATE = 60
FRAMES = 600
MEASURE = """
build_scene(port, Vector2i(32, 32))
room.glide_s = 0.15
room.reflection_interval_s = 0.2
room.hands = Room.HandStyle.AUTO if with_hands else Room.HandStyle.OFF
set_head_pose(Transform3D.IDENTITY)
set_right_palm(Vector3(0, 0, -0.4))
add_node(Catcher.new())
add_ball(Vector3(0, 0.5, -1)).add_child(Point.new())
await wait_until(func(): return room.lighting)
await capture_image(2)
room.set_process(false)
state.updates = 0
room.lighting_changed.connect(func(_lighting): state.updates += 1)
var costs := []
var start_us := Time.get_ticks_usec()
for frame in frames:
    OS.delay_usec(maxi(start_us + int(1e6 * frame / rate) - Time.get_ticks_usec(), 0))
    var before := Time.get_ticks_usec()
    room._process(1.0 / rate)
    room._on_frame_pre_draw()
    RenderingServer.force_sync()  # What the link's thread has left for this one.
    costs.append(Time.get_ticks_usec() - before)
    await advance_frames()
return [costs, state.updates / ((Time.get_ticks_usec() - start_us) / 1e6)]
"""


def stream(sidecar: ScriptedSidecar, stop: threading.Event) -> None:
    lamps = np.array([(1, 2, 0), (-1, 1, 0), (0, 1, 2), (0, 1, -2)])
    shapes = [
        describe_panorama(sum(create_lamp_lighting(towards + shift).panorama for towards in lamps))
        for shift in (0.0, 0.1)
    ]
    frames = []
    for reach in range(0, 16, 4):  # The patches change size, as real ones do.
        matte = np.zeros((960, 1280), np.uint8)
        for elbow, hand in ((300, 960), (480, 600 - reach)), ((1000, 960), (820, 600 - reach)):
            cv2.line(matte, elbow, hand, 255, 150)
        frames.append(create_hand_frame(size=(1280, 960), hand_mask=matte))
    start = time.perf_counter()
    for count in itertools.count():
        if stop.wait(max(0.0, start + count / RATE - time.perf_counter())):
            return
        gain = np.full(3, 1 + 0.2 * np.sin(count / 30), np.float32)
        sidecar.submit_frame(replace(shapes[count // 12 % 2], gain=gain), frames[count % len(frames)])


def main(renderer: Annotated[str, typer.Argument()] = "forward_plus") -> None:
    stop = threading.Event()
    with (
        tempfile.TemporaryDirectory() as directory,
        ScriptedSidecar() as sidecar,
        start_remote_godot(RIG, Path(directory), renderer) as godot,
    ):
        threading.Thread(target=stream, args=(sidecar, stop), daemon=True).start()
        for name, with_hands in ("light", False), ("light and hands", True):
            costs_us, rate = godot(MEASURE, port=sidecar.port, with_hands=with_hands, frames=FRAMES, rate=RATE)
            costs = np.array(costs_us) / 1000
            print(
                f"{renderer}, {name}, {rate:.0f} updates a second: mean {costs.mean():.3f} ms a frame, median "
                f"{np.median(costs):.3f}, 99th percentile {np.percentile(costs, 99):.3f} (budget {BUDGET_MS})"
            )
        stop.set()
        godot("clear_scene()")


if __name__ == "__main__":
    typer.run(main)
