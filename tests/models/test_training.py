"""The commands of docs/training.md, on a tiny set of assets made here."""

import re
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import pytest
import torch
import trimesh
from PIL import Image

from models.estimator.weights import load_model
from models.training.export import load_recipe_weights
from models.training.synth import lights
from roomlight import Pipeline, sphere
from roomlight.bundled import WEIGHTS
from roomlight.host.graph import load_graph
from tests.light import demo


def run_models_command(*arguments, launcher=()):
    command = [sys.executable, *launcher, "-m", "models", *map(str, arguments)]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def assets(tmp_path_factory):
    data, rng = tmp_path_factory.mktemp("data"), np.random.default_rng(0)
    for directory in ("panoramas", "backgrounds", "objects", "real_hands/images", "real_hands/hands"):
        (data / directory).mkdir(parents=True)
    index = ["name\tkind"]
    for number, frame in enumerate(demo.load_frames()[:4]):
        index.append(f"{'cabd'[number]}\t{'indoor' if number < 2 else 'outdoor'}")
        cv2.imwrite(str(data / f"panoramas/{'cabd'[number]}.hdr"), 0.1 + lights.sample_light_source(rng, 32))
        cv2.imwrite(str(data / f"backgrounds/{number}.jpg"), cv2.resize(frame.rgb[:170, 150:380], (1024, 512)))
        cv2.imwrite(str(data / f"real_hands/images/clip{number}_0.jpg"), frame.rgb[..., ::-1])
        cv2.imwrite(
            str(data / f"real_hands/hands/clip{number}_0.png"), 255 * demo.load_true_matte(frame).astype(np.uint8)
        )
        ball = trimesh.creation.icosphere()
        ball.visual = trimesh.visual.TextureVisuals(ball.vertices[:, :2] / 2 + 0.5, image=Image.fromarray(frame.rgb))
        ball.export(data / f"objects/{number}.glb")
    (data / "panoramas/index.tsv").write_text("\n".join(index))
    run_models_command("pack", data, "--out", data / "assets.npz")
    return data / "assets.npz"


def train_model(model, assets, runs, minutes, launcher=()):
    run_models_command(
        "train",
        model,
        "--minutes",
        minutes,
        "--assets",
        assets,
        "--runs",
        runs,
        "--validate",
        6,
        "--from-shipped",
        launcher=launcher,
    )
    return torch.load(runs / f"{model}.pt")


@pytest.mark.parametrize("model", ["matte", "arm_distance", "objects", "scene"])
def test_each_recipe_has_gradients_and_changes_its_weights(model, assets, tmp_path):
    saved, shipped = train_model(model, assets, tmp_path, 0.001), load_recipe_weights(model, WEIGHTS).state_dict()
    assert saved["seen"] > 0 and all(value.isfinite().all() for value in saved["network"].values())
    assert any(state["velocities"].any() for state in saved["optimizers"][0].values())
    matrices = [name for name, value in shipped.items() if value.ndim > 1]
    assert np.mean([not torch.equal(saved["network"][name], shipped[name]) for name in matrices]) > 0.6


def test_two_processes_train_then_one_resumes_and_exports(assets, tmp_path):
    first = train_model(
        "hands",
        assets,
        tmp_path,
        0.001,
        ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"],
    )
    assert first["seen"] == 128
    second = train_model("hands", assets, tmp_path, first["spent_s"] / 60 + 0.001)
    assert second["seen"] == 192 and not torch.equal(
        first["network"]["shape.weight"], second["network"]["shape.weight"]
    )
    run_models_command("export", "hands", "--runs", tmp_path, "--out", tmp_path / "weights")
    stored = load_model("hands", tmp_path / "weights").state_dict()["shape.weight"]
    assert torch.equal(stored, second["network"]["shape.weight"])
    pipeline, session = Pipeline(["hands"]), onnxruntime.InferenceSession(tmp_path / "weights/hands.onnx")
    pipeline.process(demo.load_frames()[0])
    (direction,) = session.run(
        ["hands_direction"], load_graph("hands").gather_inputs(pipeline._estimator.session.tensors)
    )
    assert sphere.compute_angle_deg(direction[0], demo.LAMP) < 30


def test_the_ablation_prints_every_cue_and_the_baselines(assets):
    tables = run_models_command("ablate", "--sequences", 6, "--assets", assets).split("\n\n")
    render_errors = {
        name: float(error)
        for name, error in re.findall(r"^\| ([^|]+) \|[^|]+\|[^|]+\| ([\d.]+) \|", tables[3], re.MULTILINE)
    }
    assert len(tables) == 5 and len(render_errors) == 11
    assert render_errors["all cues"] < render_errors["a fixed overhead light"]
