"""The asset bundle, split for training and validation."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

PANORAMA_HEIGHT = 64
COLOR_GRID = 32
HELD_OUT_EVERY = 9
VALIDATION_PREFIX = "validation-"
"""Items named with this prefix are always held out, so that a whole source can be."""

Item = dict[str, np.ndarray]


@dataclass(frozen=True)
class Assets:
    indoor: list[np.ndarray]
    outdoor: list[np.ndarray]
    photos: list[np.ndarray]
    """Panoramic photographs, sRGB."""
    stills: list[np.ndarray]
    """Ordinary photographs with none of the wearer's hands in them."""
    clothes: list[np.ndarray]
    """Photographs of garments that fill the image's centre."""
    real_hands: list[tuple[np.ndarray, np.ndarray]]
    objects: list[Item]
    people: list[Item]
    arms: list[Item]
    arm_rig: Item


def load_assets(path: Path, validation: bool = False) -> Assets:
    kinds: dict[str, dict[str, Item]] = defaultdict(lambda: defaultdict(dict))
    with np.load(path) as bundle:
        for key in bundle:
            kind, name, field = key.split("/")
            kinds[kind][name][field] = bundle[key]

    def select_split(kind: str) -> list[Item]:
        # Frames of one clip, named CLIP_NUMBER, stay on one side of the split.
        group = {name: name.rpartition("_")[0] if kind == "real" else name for name in kinds[kind]}
        reserved = {name for name in group.values() if name.startswith(VALIDATION_PREFIX)}
        held_out = reserved.union(sorted(set(group.values()) - reserved)[1::HELD_OUT_EVERY])
        return [item for name, item in kinds[kind].items() if (group[name] in held_out) == validation]

    def decode_image(item: Item) -> np.ndarray:
        return np.asarray(cv2.imdecode(item["jpeg"], cv2.IMREAD_COLOR_RGB))

    return Assets(
        indoor=[item["radiance"].astype(np.float32) for item in select_split("indoor")],
        outdoor=[item["radiance"].astype(np.float32) for item in select_split("outdoor")],
        photos=[decode_image(item) for item in select_split("photo")],
        stills=[decode_image(item) for item in select_split("still")],
        clothes=[decode_image(item) for item in select_split("cloth")],
        real_hands=[(decode_image(item), item["mask"]) for item in select_split("real")],
        objects=select_split("object"),
        people=select_split("person"),
        arms=select_split("arm"),
        arm_rig=kinds["rig"]["arm"],
    )
