"""python -m models: pack the assets, train a model, export it, and measure what each part earns."""

import importlib
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from roomlight.bundled import WEIGHTS

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

Model = StrEnum("Model", ["matte", "arm_distance", "hands", "objects", "scene"])


@app.command("pack")
def pack_assets(
    data: Annotated[Path, typer.Argument(help="The directory of assets that docs/training.md describes.")],
    out: Path = Path("runs/assets.npz"),
) -> None:
    """Pack the training assets into one file, and the real panoramas into another beside it."""
    from models.training.pack import pack_assets
    from models.training.synth.rooms.photographs import PHOTOGRAPHS_FILE, pack_photographs

    pack_assets(data, out)
    pack_photographs(data, out.with_name(PHOTOGRAPHS_FILE))


@app.command()
def train(
    model: Model,
    minutes: Annotated[float, typer.Option(help="The whole budget. Run again to resume, or with more to go on.")] = 60,
    assets: Path = Path("runs/assets.npz"),
    runs: Annotated[Path, typer.Option(help="Where checkpoints are kept.")] = Path("runs"),
    workers: Annotated[int, typer.Option(help="Processes that make samples; with a GPU, one for each core.")] = 0,
    from_shipped: Annotated[bool, typer.Option(help="Start from the weights that ship, not from nothing.")] = False,
    validate: Annotated[int | None, typer.Option(help="How many held-out samples to report on.")] = None,
) -> None:
    """Train a model."""
    from models.training import trainer
    from models.training.export import load_recipe_weights

    recipe = importlib.import_module(f"models.training.recipes.{model}").RECIPE
    network = load_recipe_weights(model, WEIGHTS) if from_shipped else recipe.network()
    trainer.train_network(
        recipe, network, assets, runs / f"{model}.pt", minutes, workers, validate or recipe.validation_size
    )


@app.command()
def export(model: Model, runs: Path = Path("runs"), out: Path = WEIGHTS) -> None:
    """Turn a checkpoint into the weights and graphs that ship."""
    from models.training.export import export_graph, save_checkpoint_weights
    from models.training.manifest_export import export_manifest

    for name in (names := save_checkpoint_weights(model, runs / f"{model}.pt", out)):
        export_graph(name, out)
    if out.resolve() == WEIGHTS.resolve():
        export_manifest(names)


@app.command()
def graphs(
    names: Annotated[list[str] | None, typer.Argument(help="By default, all.")] = None,
) -> None:
    """Export graphs, their manifest and their recorded steps again, after a change to models/estimator."""
    from models.estimator.graphs import GRAPHS
    from models.training.export import export_graph
    from models.training.manifest_export import export_manifest

    for name in names or GRAPHS:
        export_graph(name, WEIGHTS)
    export_manifest(names or GRAPHS)


@app.command("encoder")
def download_encoder() -> None:
    """Download the scene cue's encoder, quantise it into the weights that ship, and export its graph."""
    from models.estimator.scene.encoder import create_encoder
    from models.estimator.weights import save_model

    save_model("encoder", create_encoder(pretrained=True).state_dict(), WEIGHTS)
    graphs(["scene"])


@app.command()
def demo(out: Path, assets: Path = Path("runs/assets.npz")) -> None:
    """Render the demo capture into a new directory."""
    from models.training.assets import load_assets
    from models.training.demo_capture import render_demo

    render_demo(load_assets(assets), out)


@app.command()
def ablate(
    sequences: Annotated[int, typer.Option(min=6, help="How many sequences to simulate.")] = 252,
    assets: Path = Path("runs/assets.npz"),
) -> None:
    """Print what each cue earns on held-out scenes."""
    from models.training import ablation

    for line in ablation.report_ablation(ablation.make_ablation_batch(assets, sequences)):
        print(line, flush=True)


app()
