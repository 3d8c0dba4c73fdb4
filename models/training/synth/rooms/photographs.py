"""Real HDR panoramas at the path tracer's resolution, packed as 16-bit JPEG 2000 images of log radiance."""

import csv
import re
import zlib
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

PHOTOGRAPHS_FILE = "panoramas.npz"
"""Beside the asset bundle."""
_HEIGHT = 320
_BLACK_LEVEL, _CODES_PER_NAT, _ZERO_CODE = 0.02, 2500, 32768
_RGB_TO_OPPONENT = np.array([[1, 1, 1], [1, 0, -1], [-0.5, 1, -0.5]], np.float32) / 3
_BYTES_PER_THOUSAND = {"indoor": 65, "outdoor": 25}


class RealPanoramas(NamedTuple):
    """Each is (N, 3, H, 2H), with a mean radiance near 1."""

    train: Tensor
    validation: Tensor
    outdoor: Tensor


def _read_panorama(data_directory: Path, name: str) -> np.ndarray:
    """The HDR file as RGB, with the finer detail of its photograph in backgrounds/ if there is one."""
    source = np.asarray(cv2.imread(str(data_directory / f"panoramas/{name}.hdr"), cv2.IMREAD_UNCHANGED))
    height = min(_HEIGHT, 2 * len(source))
    size = (2 * height, height)
    radiance = cv2.resize(source, size, interpolation=cv2.INTER_AREA if len(source) >= height else cv2.INTER_LINEAR)
    if (path := data_directory / f"backgrounds/{name}.jpg").exists():
        photo = (np.asarray(cv2.imread(str(path))) / np.float32(255)) ** 2.2 + 0.002
        coarse = cv2.resize(cv2.resize(photo, source.shape[1::-1], interpolation=cv2.INTER_AREA), size)
        radiance *= (cv2.resize(photo, size, interpolation=cv2.INTER_AREA) / coarse).clip(0.5, 2)
    return radiance[..., ::-1]


def pack_photographs(data_directory: Path, output_path: Path) -> None:
    arrays = {}
    index = (data_directory / "panoramas/index.tsv").read_text("utf-8").splitlines()
    for row in csv.DictReader(index, delimiter="\t"):
        radiance, kind = _read_panorama(data_directory, row["name"]), "indoor" if row["kind"] == "indoor" else "outdoor"
        log_radiance = np.log(radiance / (np.median(radiance) + 1e-9) + _BLACK_LEVEL)
        codes = (log_radiance @ _RGB_TO_OPPONENT.T * _CODES_PER_NAT + _ZERO_CODE).clip(0, 65535).astype(np.uint16)
        settings = [cv2.IMWRITE_JPEG2000_COMPRESSION_X1000, _BYTES_PER_THOUSAND[kind]]
        arrays[f"{kind}/{row['name']}"] = cv2.imencode(".jp2", codes, settings)[1]
    np.savez(output_path, allow_pickle=False, **arrays)


def _choose_split(kind: str, name: str) -> str:
    """A fifth of the buildings is held out. A building is the first word of a name, so its shots stay together."""
    if kind == "outdoor":
        return "outdoor"
    return "train" if zlib.crc32(re.split(r"[_\d]", name)[0].encode()) % 5 else "validation"


def load_photographs(path: Path, device: torch.device) -> RealPanoramas:
    with np.load(path) as bundle:
        encoded = dict(bundle)
    splits: dict[str, list[Tensor]] = {field: [] for field in RealPanoramas._fields}
    for key, data in encoded.items():
        codes = np.asarray(cv2.imdecode(data, cv2.IMREAD_UNCHANGED), np.float32)
        log_radiance = (codes - _ZERO_CODE) / _CODES_PER_NAT @ np.linalg.inv(_RGB_TO_OPPONENT).T
        radiance = torch.from_numpy(np.exp(log_radiance) - _BLACK_LEVEL).clamp_min(1e-4).permute(2, 0, 1)
        splits[_choose_split(*key.split("/"))].append(radiance / radiance.mean())
    return RealPanoramas(*(torch.stack(panoramas).to(device) for panoramas in splits.values()))


def _blur_to_height(panoramas: Tensor, height: int) -> Tensor:
    small = functional.adaptive_avg_pool2d(panoramas, (height, 2 * height))
    return functional.interpolate(small, panoramas.shape[2:], mode="bilinear")


def build_tracer_images(real: RealPanoramas) -> Tensor:
    """Window views without the sun, doorway views and albedo textures, in the order that `RoomBuilder` expects."""
    outdoor, indoor = real.outdoor.clamp(max=12), real.train.clamp(max=2)
    outdoor = outdoor / outdoor[:, :, : outdoor.shape[2] // 2].mean((1, 2, 3), keepdim=True)
    indoor = indoor / indoor.mean((1, 2, 3), keepdim=True)
    albedo = (indoor / (_blur_to_height(indoor.mean(1, keepdim=True), 20) + 0.01)).clamp(0.05, 2.5)
    images = torch.cat([outdoor, indoor, albedo])
    return torch.cat([images, _blur_to_height(images, 8)], 1).permute(0, 2, 3, 1).contiguous()
