"""Copies a plugin into a project, and updates it there without overwriting the user's edits."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from roomlight.errors import RoomlightError

# Holds the hash of each file as last installed. Both engines ignore hidden files.
MANIFEST_NAME = ".roomlight-installed.json"
# The engines rewrite these files, and the user's scenes refer to the ids in them.
_ENGINE_MANAGED_SUFFIXES = (".uid", ".import", ".meta")


def copy_plugin(source_directory: Path, target_directory: Path, generated: Mapping[str, bytes] = {}) -> list[str]:
    """Returns the edited files that were kept. If one has also changed in the plugin, raises before any write.

    The `generated` files are added to the plugin's. A change to one counts as damage, and is overwritten.
    """
    sources = {
        path.relative_to(source_directory).as_posix(): path.read_bytes()
        for path in sorted(source_directory.rglob("*"))
        if path.is_file()
    } | dict(generated)
    source_hashes = {name: _hash_contents(contents) for name, contents in sources.items()}
    installed_hashes = _read_manifest(target_directory / MANIFEST_NAME)
    # Manifest entries outside the target directory are ignored.
    existing_names = {path.relative_to(target_directory).as_posix() for path in target_directory.rglob("*")}
    current_hashes = {
        name: _hash_file(target_directory / name)
        for name in source_hashes.keys() | (installed_hashes.keys() & existing_names)
    }
    differing_names = [
        name
        for name, file_hash in sorted(current_hashes.items())
        if file_hash != source_hashes.get(name)
        and not (file_hash and name in source_hashes and name.endswith(_ENGINE_MANAGED_SUFFIXES))
    ]
    edited_names = [
        name
        for name in differing_names
        if name not in generated and current_hashes[name] not in (None, installed_hashes.get(name))
    ]
    if conflicts := [
        name for name in edited_names if name in source_hashes and source_hashes[name] != installed_hashes.get(name)
    ]:
        raise RoomlightError(
            f"Nothing was installed, because it would overwrite your changes in {target_directory}: "
            f"{', '.join(conflicts)}. Move those files away and run this again."
        )
    for name in differing_names:
        if name in edited_names:
            continue
        if name in source_hashes:
            _write_atomically(target_directory / name, sources[name])
        else:
            (target_directory / name).unlink()
    _write_atomically(target_directory / MANIFEST_NAME, json.dumps(source_hashes, indent=1).encode())
    return edited_names


def _hash_contents(contents: bytes) -> str:
    # Git on Windows changes line endings, which does not count as an edit.
    return hashlib.sha256(contents.replace(b"\r\n", b"\n")).hexdigest()


def _hash_file(path: Path) -> str | None:
    return _hash_contents(path.read_bytes()) if path.exists() else None


def _read_manifest(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}  # Then any file that differs counts as edited.


def _write_atomically(path: Path, data: bytes) -> None:
    """A partial file would count as an edit on the next run."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{path.name}.new")
    temporary_path.write_bytes(data)
    temporary_path.replace(path)
