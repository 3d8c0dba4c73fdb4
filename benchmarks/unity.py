"""What the Unity package costs for each message and each frame: `python -m benchmarks.unity`.

It runs on .NET 8 against stand-ins, so Unity's own share (blits and texture uploads) is not in the figures.
"""

import tempfile
from pathlib import Path

from tests.conftest import RIG
from tests.light import demo
from tests.server.scripted import ScriptedSidecar, create_lamp_lighting
from tests.unity.compiler import Compiler
from tests.unity.game import Game, encode_update, stream_updates
from tests.unity.in_game import add_graph_resources, install_native_library, set_camera_image

SIDECAR_LIGHTING_COUNT, IN_GAME_LIGHTING_COUNT = 300, 50


def print_frame_cost(game: Game, label: str, lighting_count: int) -> None:
    game.Measure(lighting_count)
    cost = game.Measure(lighting_count)
    print(
        f"{label}: {cost['frameMs']:.3f} ms of the main thread's CPU a frame, "
        f"{cost['bytes'] / lighting_count:g} bytes allocated a lighting on all threads"
    )


def measure_sidecar(game: Game) -> None:
    for has_panoramas in (False, True):
        update = encode_update(create_lamp_lighting(), has_panoramas)
        cost = game.TimeReceiving(update, 5000)
        print(f"decode a {len(update)}-byte lighting: {cost['us']:.1f} us, {cost['bytes']:g} bytes allocated")
    with ScriptedSidecar() as sidecar:
        game.connect(sidecar, glideSeconds=0.15, reflectionSeconds=0.1)
        with stream_updates(sidecar, 60):
            print_frame_cost(game, "a sidecar, up to 60 lightings and cut-outs a second", SIDECAR_LIGHTING_COUNT)


def measure_in_game(game: Game) -> None:
    add_graph_resources(game)
    set_camera_image(game, demo.load_frames()[0].rgb)
    game.AddTexturePusher()
    game.Set("room", {"mode": "InGame"})
    game.start(glideSeconds=0.15, reflectionSeconds=0.1)
    for label, has_hands in [("in the game", False), ("in the game, with hands", True)]:
        game.Set("inGame", {"hands": has_hands})
        print_frame_cost(game, label, IN_GAME_LIGHTING_COUNT)


def main() -> None:
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        compiler = Compiler(RIG, directory)
        compiler.env["DOTNET_TieredCompilation"] = "0"  # Unity has no tiers to warm up through.
        (directory / "build").mkdir()
        program = install_native_library(compiler.build_all(directory / "build"), directory / "player")
        for measure in (measure_sidecar, measure_in_game):
            with Game(compiler, program) as game:
                measure(game)


if __name__ == "__main__":
    main()
