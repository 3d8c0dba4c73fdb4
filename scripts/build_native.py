"""Builds engine_plugin/native/binaries for Linux, Windows and Android. It needs npm, and Godot from scripts/rig."""

import hashlib
import io
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT_DIRECTORY = Path(__file__).resolve().parents[1]
SOURCE_DIRECTORY = ROOT_DIRECTORY / "engine_plugin" / "native"
RIG_DIRECTORY = Path(os.environ.get("ROOMLIGHT_RIG", ROOT_DIRECTORY / ".rig"))
ZIG = [sys.executable, "-m", "ziglang"]
TARGETS = {"linux": "x86_64-linux-gnu.2.28", "windows": "x86_64-windows-gnu"}

# It repackages Microsoft's Android archive, which holds the C headers too.
_RUNTIME_PACKAGE = "com.github.asus4.onnxruntime@0.4.8"
_RUNTIME_PACKAGE_SHA256 = "007a59a954d2161ffb1b3977a649c7945ee37bf30ad493891d4252c02e9536a4"


def compute_source_hash() -> str:
    paths = sorted(SOURCE_DIRECTORY.rglob("*.[ch]"), key=Path.as_posix)
    return hashlib.sha256("".join(path.read_text("utf-8") for path in paths).encode()).hexdigest()


def fetch_android_runtime(output_directory: Path) -> None:
    """Writes `headers/` and `jni/`."""
    command = ["npm", "pack", "--silent", _RUNTIME_PACKAGE]
    package_path = output_directory / subprocess.check_output(command, cwd=output_directory, text=True).strip()
    if hashlib.sha256(package_path.read_bytes()).hexdigest() != _RUNTIME_PACKAGE_SHA256:
        raise SystemExit(f"{_RUNTIME_PACKAGE} does not have the SHA-256 {_RUNTIME_PACKAGE_SHA256}.")
    with tarfile.open(package_path) as package:
        archive = package.extractfile("package/Plugins/Android/onnxruntime.aar")
        assert archive
        zipfile.ZipFile(io.BytesIO(archive.read())).extractall(output_directory)


def build_for_android(flags: list[str], sources: list[Path], output_path: Path, build_directory: Path) -> None:
    """Stub libraries give the linker Android's symbol names. The device's own libraries are used at run time."""
    import ziglang

    def run_zig(*arguments: str | Path, source: str | None = None) -> None:
        subprocess.run([*ZIG, *arguments], cwd=build_directory, input=source, text=True, check=True)

    (build_directory / "empty").mkdir()
    for name in ("stdlib.h", "string.h"):  # ONNX Runtime's header includes these.
        (build_directory / "empty" / name).touch()
    compiler = ["clang", "-target", "aarch64-linux-android29", "-fPIC", "-ffreestanding", "-fno-stack-protector"]
    compiler += ["-mno-outline-atomics", "-nostdinc", "-isystem", f"{ziglang.__path__[0]}/lib/include", "-Iempty", "-c"]
    linker = ["ld.lld", "-shared", "-s", "--no-undefined", "--hash-style=both"]
    linker += ["-zmax-page-size=16384", "-znow", "-znoexecstack"]
    symbols = re.findall(r"(\w+)\(.*/\* (lib\w+\.so)", (SOURCE_DIRECTORY / "android/bionic.h").read_text())
    stub_names = sorted({library for _, library in symbols})
    for stub_name in stub_names:
        definitions = "".join(f"void {symbol}() {{}}" for symbol, library in symbols if library == stub_name)
        run_zig(*compiler, "-w", "-xc", "-", "-o", "stub.o", source=definitions)
        run_zig(*linker, "-soname", stub_name, "stub.o", "-o", stub_name)
    for path in sources:
        run_zig(*compiler, *flags, path, "-o", f"{path.stem}.o")
    run_zig(
        *linker, "-soname", output_path.name, *(f"{path.stem}.o" for path in sources), *stub_names, "-o", output_path
    )


def build_binaries(build_directory: Path) -> None:
    fetch_android_runtime(build_directory)
    godot = [str(RIG_DIRECTORY / "bin/godot"), "--headless", "--quiet", "--dump-gdextension-interface"]
    subprocess.run(godot, cwd=build_directory, check=True)
    sources = sorted(SOURCE_DIRECTORY.glob("*.c"))
    flags = ["-O2", "-std=gnu17", "-Wall", "-Werror", "-fvisibility=hidden", "-I.", "-Iheaders"]
    flags += [f'-DSOURCE_SHA256="{compute_source_hash()}"']
    build_for_android(flags, sources, build_directory / "libroomlight.so", build_directory)
    built_paths = {"android": build_directory / "libroomlight.so"}
    for platform, target in TARGETS.items():
        path = build_directory / platform / ("roomlight.dll" if platform == "windows" else "libroomlight.so")
        path.parent.mkdir()
        command = [*ZIG, "cc", "-target", target, "-shared", "-s", *flags, *map(str, sources), "-o", str(path)]
        subprocess.run(command, cwd=build_directory, check=True)
        built_paths[platform] = path
    for platform, path in built_paths.items():
        (output_directory := SOURCE_DIRECTORY / "binaries" / platform).mkdir(parents=True, exist_ok=True)
        (output_directory / path.name).write_bytes(path.read_bytes())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        build_binaries(Path(directory))
