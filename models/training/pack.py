"""Packs public assets into the one small bundle that every recipe reads."""

import csv
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import trimesh
import typer
from rich.progress import track
from scipy.spatial import KDTree

from models.training.assets import COLOR_GRID, PANORAMA_HEIGHT
from roomlight import sphere

Arrays = dict[str, np.ndarray]
BODY_COUNT = 24
ARM_BONES = ("upperarm", "lowerarm", "wrist", "metacarpal", "finger")


def read_image(path: Path, flags: int = cv2.IMREAD_COLOR_RGB) -> np.ndarray:
    image = cv2.imdecode(np.fromfile(path, np.uint8), flags)
    if image is None:
        raise ValueError(f"{path} is not an image")
    return image


def limit_image_size(image: np.ndarray, max_length: int) -> np.ndarray:
    scale = min(1, max_length / max(image.shape[:2]))
    return cv2.resize(image, None, None, scale, scale, cv2.INTER_AREA)


def encode_jpeg(path: Path, max_length: int) -> np.ndarray:
    return cv2.imencode(
        ".jpg", limit_image_size(read_image(path, cv2.IMREAD_COLOR), max_length), [cv2.IMWRITE_JPEG_QUALITY, 82]
    )[1]


def pack_panoramas(directory: Path) -> Arrays:
    arrays = {}
    for row in csv.DictReader((directory / "index.tsv").read_text("utf-8").splitlines(), delimiter="\t"):
        radiance = read_image(directory / f"{row['name']}.hdr", cv2.IMREAD_UNCHANGED)[..., ::-1]
        small = sphere.resize_panorama(radiance, PANORAMA_HEIGHT)
        kind = "indoor" if row["kind"] == "indoor" else "outdoor"
        arrays[f"{kind}/{row['name']}/radiance"] = (small / small.mean()).astype(np.float16)
    return arrays


def simplify_mesh(mesh: trimesh.Trimesh, faces: int, prefix: str) -> Arrays:
    welded = trimesh.Trimesh(mesh.vertices, mesh.faces)
    small = trimesh.graph.smooth_shade(welded.simplify_quadric_decimation(face_count=faces), angle=np.radians(50))
    return {f"{prefix}/vertices": small.vertices.astype(np.float32), f"{prefix}/faces": small.faces.astype(np.int32)}


def pack_object(path: Path) -> Arrays:
    """Y up, in a box from -1 to 1. Its colours go in a small volume, which is independent of mesh simplification."""
    mesh = trimesh.load_mesh(path)
    if not isinstance(mesh.visual, trimesh.visual.TextureVisuals):
        raise ValueError(f"{path} has no texture")
    mesh.visual.material = mesh.visual.material.to_simple()
    points, _, colors = trimesh.sample.sample_surface(mesh, 20000, sample_color=True, seed=0)
    center, half = mesh.bounds.mean(0), mesh.extents.max() / 2
    z_up_to_y_up = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
    mesh.vertices, points = ((p - center) / half @ z_up_to_y_up for p in (mesh.vertices, points))
    cells = np.moveaxis(np.indices((COLOR_GRID,) * 3) + 0.5, 0, -1) * 2 / COLOR_GRID - 1
    nearest = KDTree(points).query(cells, distance_upper_bound=0.15)[1]
    volume = np.vstack([colors[:, :3], [128] * 3])[nearest].astype(np.uint8)
    return simplify_mesh(mesh, 900, f"object/{path.stem}") | {f"object/{path.stem}/colors": volume}


def pack_bodies() -> Arrays:
    """Rigged right arms of varied adults, and whole bodies to stand in the background."""
    import anny
    import torch

    model, rng = anny.Anny().to(dtype=torch.float32), np.random.default_rng(0)
    bones = [i for i, name in enumerate(model.bone_labels) if name.endswith(".R") and name.startswith(ARM_BONES)]
    weights = np.zeros((len(model.template_vertices), model.bone_count), np.float32)
    owners = np.arange(len(weights))[:, None]
    np.add.at(weights, (owners, model.vertex_bone_indices.numpy()), model.vertex_bone_weights.numpy())
    on_arm = weights[:, bones].sum(1) > 0.6
    all_faces = model.faces.numpy()
    faces = (np.cumsum(on_arm) - 1)[all_faces[on_arm[all_faces].all(1)]]
    arm_weights = weights[on_arm][:, bones]
    parents = [int(model.bone_parents[bone]) for bone in bones]
    arrays = {
        "rig/arm/faces": faces.astype(np.int32),
        "rig/arm/weights": arm_weights / arm_weights.sum(1, keepdims=True),
        "rig/arm/names": np.array([model.bone_labels[bone].removesuffix(".R") for bone in bones]),
        "rig/arm/parents": np.array([bones.index(parent) if parent in bones else -1 for parent in parents]),
    }
    for body in range(BODY_COUNT):
        shape = {label: rng.uniform(0.1, 0.9) for label in model.phenotype_labels}
        rest = model(phenotype_kwargs=shape | {"age": rng.uniform(0.45, 0.9), "height": rng.uniform(0.35, 0.65)})
        vertices = rest["rest_vertices"][0].numpy()
        arrays[f"arm/{body}/vertices"] = vertices[on_arm]
        arrays[f"arm/{body}/bones"] = rest["rest_bone_poses"][0, bones].numpy()
        if body < 8:
            arrays |= simplify_mesh(
                trimesh.Trimesh(vertices[:, [0, 2, 1]] * [1, 1, -1], all_faces), 3000, f"person/{body}"
            )
    return arrays


def pack_assets(
    data: Annotated[Path, typer.Argument(help="The directory of assets that docs/training.md describes.")],
    out: Path = Path("runs/assets.npz"),
) -> None:
    """Pack the training assets into one file."""
    arrays = pack_panoramas(data / "panoramas") | pack_bodies()
    for path in track(sorted(data.glob("objects/*.glb")), "Objects"):
        arrays |= pack_object(path)
    for path in sorted(data.glob("backgrounds/*.jpg")):
        arrays[f"photo/{path.stem}/jpeg"] = encode_jpeg(path, 1024)
    for path in sorted(data.glob("stills/*.jpg")):
        arrays[f"still/{path.stem}/jpeg"] = encode_jpeg(path, 400)
    for path in sorted(data.glob("clothes/*.jpg")):
        arrays[f"cloth/{path.stem}/jpeg"] = encode_jpeg(path, 320)
    for path in sorted(data.glob("real_hands/images/*")):
        mask = read_image(data / "real_hands/hands" / f"{path.stem}.png", cv2.IMREAD_GRAYSCALE)
        arrays |= {
            f"real/{path.stem}/jpeg": encode_jpeg(path, 512),
            f"real/{path.stem}/mask": limit_image_size(mask, 512),
        }
    out.parent.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(out, allow_pickle=False, **arrays)
    print(f"{out}: {out.stat().st_size / 1e6:.1f} MB")
