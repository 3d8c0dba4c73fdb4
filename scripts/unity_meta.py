"""Gives each file and directory of the Unity package the .meta that Unity needs in a read-only package.

A new one gets a GUID made from its path. Move a .meta with its file: users' scenes refer to that GUID.
"""

import hashlib
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "engine_plugin/unity"


def list_assets() -> list[Path]:
    """Unity does not see a directory that ends in ~, and copies a sample's contents out of it."""
    paths = [path for path in PACKAGE.rglob("*") if path.suffix != ".meta"]
    return [path for path in paths if not path.name.endswith("~") and not path.parent.name.endswith("~")]


def format_meta_file(asset: Path) -> Path:
    return asset.with_name(asset.name + ".meta")


if __name__ == "__main__":
    for asset in list_assets():
        if not format_meta_file(asset).exists():
            guid = hashlib.sha256(f"roomlight/{asset.relative_to(PACKAGE).as_posix()}".encode()).hexdigest()[:32]
            flag = "folderAsset: yes\n" if asset.is_dir() else ""
            format_meta_file(asset).write_text(f"fileFormatVersion: 2\nguid: {guid}\n{flag}", "utf-8", newline="\n")
