"""The manifest: the graphs' files and hashes, in the order in which a host loads and runs them."""

import json
from pathlib import Path
from typing import NamedTuple

MANIFEST_FILE, MANIFEST_VERSION = "manifest.json", 1


class GraphEntry(NamedTuple):
    name: str
    file: str
    sha256: str
    data_file: str
    """The graph's external data, or empty."""
    data_sha256: str
    step_file: str
    tolerance: float
    """The largest error that a host may have on the recorded step."""


def read_manifest(weights_directory: Path) -> list[GraphEntry]:
    return [GraphEntry(**entry) for entry in json.loads((weights_directory / MANIFEST_FILE).read_bytes())["graphs"]]


def write_manifest(weights_directory: Path, entries: list[GraphEntry]) -> None:
    manifest = {"version": MANIFEST_VERSION, "graphs": [entry._asdict() for entry in entries]}
    (weights_directory / MANIFEST_FILE).write_text(json.dumps(manifest, indent=1) + "\n", newline="\n")
