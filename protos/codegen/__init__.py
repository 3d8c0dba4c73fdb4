"""Writes the plugins' message codecs from the proto: `python -m protos.codegen`.

A backend is a module of this package with `generate(schema) -> {path from the repository's root: text}`.
"""

import importlib
import pkgutil
from collections.abc import Callable
from pathlib import Path

from protos.codegen.schema import ROOT, Schema, read_schema

Backend = Callable[[Schema], dict[str, str]]
NOTICE = "Generated from protos/roomlight/v1/lighting.proto by `python -m protos.codegen`. Do not edit."


def get_backends() -> list[Backend]:
    names = [found.name for found in pkgutil.iter_modules(__path__) if not found.name.startswith("_")]
    modules = [importlib.import_module(f"{__name__}.{name}") for name in names]
    return [module.generate for module in modules if hasattr(module, "generate")]


def find_stale_files(backend: Backend) -> dict[Path, str]:
    """The backend's files that differ from those on disk, with the text that they should have."""
    expected = {ROOT / name: text for name, text in backend(read_schema()).items()}
    return {path: text for path, text in expected.items() if not path.exists() or path.read_text("utf-8") != text}
