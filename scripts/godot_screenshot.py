"""Saves what the Godot demo shows while `roomlight serve SOURCE` runs. It needs the rig that scripts/test installs.

python -m scripts.godot_screenshot kitchen.mp4 demo.png --wait 3 --wait 2
"""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from roomlight.images import write_image
from tests.conftest import RIG
from tests.godot.remote import start_remote_godot
from tests.godot.serving import serve_source

# Software rendering takes seconds, so the node is paused for it.
SHOT = """
var start_ms := Time.get_ticks_msec()
while Time.get_ticks_msec() - start_ms < 1000 * wait_s:
    OS.delay_msec(16)
    await advance_frames()
room.process_mode = Node.PROCESS_MODE_DISABLED
var image = await capture_image(3)
room.process_mode = Node.PROCESS_MODE_ALWAYS
return image
"""


def main(
    source: str,
    out: Path,
    wait: Annotated[list[float] | None, typer.Option(help="Seconds before a shot. Several are numbered.")] = None,
    width: int = 960,
    height: int = 540,
    renderer: str = "forward_plus",
) -> None:
    waits = wait or [3.0]
    source = str(Path(source).resolve()) if Path(source).exists() else source
    with tempfile.TemporaryDirectory() as directory, start_remote_godot(RIG, Path(directory), renderer) as godot:
        with serve_source(source) as port:
            godot(
                "build_demo(port, Vector2i(width, height))\nuse_high_quality()\n"
                "await wait_until(func(): return room.lighting)",
                port=port,
                width=width,
                height=height,
            )
            for number, wait_s in enumerate(waits, 1):
                path = out if len(waits) == 1 else out.with_stem(f"{out.stem}_{number}")
                path.unlink(missing_ok=True)
                write_image(path, godot(SHOT, wait_s=wait_s)[..., :3])
                print(path)
        godot("clear_scene()")


if __name__ == "__main__":
    typer.run(main)
