"""Compiles the package as Unity would: a C# 9, netstandard2.1 assembly for each .asmdef, seeing what it names."""

import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path

from scripts.unity_meta import PACKAGE

TESTS_DIRECTORY = Path(__file__).parent
ENGINE_ASSEMBLIES = ["Roomlight", "Roomlight.Meta", "Roomlight.Editor", "Roomlight.Meta.Editor", "Roomlight.Sample"]
ASSEMBLIES = ["Roomlight.Core", *ENGINE_ASSEMBLIES]
OPTIONAL_SYMBOLS = ["ROOMLIGHT_XR_HANDS", "ROOMLIGHT_WEBCAM"]


def list_sources(directory):
    """A subdirectory with its own .asmdef belongs to another assembly."""
    excluded = {path.parent for path in directory.glob("*/**/*.asmdef")}
    return sorted(path for path in directory.rglob("*.cs") if excluded.isdisjoint(path.parents))


class Compiler:
    """It calls Roslyn itself, which takes a fraction of MSBuild's time and leaves no server running."""

    def __init__(self, rig, cache):
        self.root, self.cache = rig / "dotnet/lib/dotnet", cache
        self.dotnet = self.root / "dotnet"
        self.env = {**os.environ, "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", "DOTNET_EnableDiagnostics": "0"}

    def build_all(self, output_directory):
        """Returns the program that `Game` runs."""
        self.build_stand_ins(output_directory, [])
        for name in ASSEMBLIES:
            self.build_assembly(name, output_directory, OPTIONAL_SYMBOLS)
        visible = [*self._list_pack_assemblies("Microsoft.NETCore.App.Ref"), *sorted(output_directory.glob("*.dll"))]
        program = output_directory / "Roomlight.Checks.dll"
        self._compile(program, list_sources(TESTS_DIRECTORY / "checks"), visible, ["-target:exe", "-langversion:12"])
        runtime = {"framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"}}
        program.with_suffix(".runtimeconfig.json").write_text(json.dumps({"runtimeOptions": runtime}))
        return program

    def build_stand_ins(self, output_directory, defines, extra_sources=()):
        sources = [*list_sources(TESTS_DIRECTORY / "stand_ins"), *extra_sources]
        options = ["-unsafe", *(f"-define:{symbol}" for symbol in defines)]
        self._compile(
            output_directory / "UnityEngine.dll",
            sources,
            self._list_pack_assemblies("NETStandard.Library.Ref"),
            options,
        )

    def build_assembly(self, name, output_directory, defines):
        (path,) = PACKAGE.rglob(f"{name}.asmdef")
        definition = json.loads(path.read_text())
        visible = [other for other in definition["references"] if other in ASSEMBLIES]
        visible += [] if definition.get("noEngineReferences") else ["UnityEngine"]
        references = [
            *self._list_pack_assemblies("NETStandard.Library.Ref"),
            *(output_directory / f"{other}.dll" for other in visible),
        ]
        options = [f"-define:{symbol}" for symbol in defines]
        options += ["-unsafe"] if definition.get("allowUnsafeCode") else []
        self._compile(output_directory / f"{name}.dll", list_sources(path.parent), references, options)

    def _list_pack_assemblies(self, name):
        return sorted((self.root / "packs" / name).glob("*/ref/*/*.dll"))

    def _compile(self, output, sources, references, options):
        inputs = [*sources, *(path for path in references if path.parent == output.parent)]
        digest = hashlib.sha256(repr(options).encode() + b"".join(path.read_bytes() for path in inputs))
        cached = self.cache / digest.hexdigest()[:20] / output.name
        if not cached.exists():
            cached.parent.mkdir(exist_ok=True)
            csc = max(self.root.glob("sdk/*/Roslyn/bincore/csc.dll"))
            base_options = ["-nologo", "-noconfig", "-deterministic", "-optimize", "-warnaserror", "-langversion:9"]
            command = [self.dotnet, csc, *base_options, "-target:library", *options, f"-out:{output}", *sources]
            command += [f"-r:{path}" for path in references]
            result = subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=600)
            assert result.returncode == 0, result.stdout + result.stderr
            shutil.copy(output, cached)
        shutil.copy(cached, output)
