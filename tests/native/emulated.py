"""The Android build under qemu and the Windows build under Wine. They are slow: scripts/test-emulated runs them."""

import gzip
import os
import re
import shutil
import subprocess
from pathlib import Path

import cv2
import pytest
from pytest import approx

from roomlight import Frame, Intrinsics, Pipeline
from roomlight.bundled import NATIVE_BINARIES, WEIGHTS
from roomlight.installer.in_game_files import RUNTIMES, read_runtime
from scripts.build_native import SOURCE_DIRECTORY, TARGETS, ZIG, fetch_android_runtime
from tests.light import demo
from tests.native.test_manifest import ENTRIES

pytestmark = pytest.mark.in_game

ARM_TARGET = "aarch64-linux-gnu.2.34"
SHIM_PATH = Path(__file__).with_name("bionic_shim.c")
CORTEX_A76_INFO = (
    "processor : {}\nFeatures : fp asimd asimddp\nCPU implementer : 0x41\nCPU architecture: 8\n"
    "CPU variant : 0x4\nCPU part : 0xd0b\nCPU revision : 1\n\n"
)
DATA_SYMBOLS = {"__sF", "stdin", "stdout", "stderr"}


def run_zig(directory, *arguments):
    subprocess.run([*ZIG, *map(str, arguments)], cwd=directory, check=True)


def check_build(directory, target, launcher, library_name, environment):
    host_path = Path(__file__).with_name("check_steps.c")
    run_zig(directory, "cc", "-target", target, "-O1", "-w", "-I", SOURCE_DIRECTORY, host_path, "-o", "host.exe")
    rgb = cv2.resize(demo.load_frames()[0].rgb, (640, 480))
    (directory / "image.rgba").write_bytes(cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA).tobytes())
    command = [*launcher, "./host.exe", library_name]
    for entry in ENTRIES:
        for name in filter(None, (entry.file, entry.data_file)):
            shutil.copy(WEIGHTS / name, directory)
        (directory / f"{entry.name}.step").write_bytes(gzip.decompress((WEIGHTS / entry.step_file).read_bytes()))
        command += [entry.name, entry.file, entry.data_file or "-", f"{entry.name}.step"]
    output = subprocess.check_output(command, cwd=directory, env=os.environ | environment, text=True, timeout=1800)
    print(output)
    values = {name: float(value) for name, value in map(str.split, output.splitlines())}
    assert [entry.name for entry in ENTRIES if not values[entry.name] <= entry.tolerance] == []
    expected = Pipeline().process(Frame(rgb, Intrinsics(640, 480, 384, 384, 320, 240))).lighting
    assert values["first_harmonic"] == approx(expected.harmonics[0, 0], rel=0.05)


def list_undefined_symbols(library_path):
    rows = map(
        str.split, subprocess.check_output(["readelf", "--dyn-syms", "-W", library_path], text=True).splitlines()
    )
    undefined_rows = (row for row in rows if len(row) > 7 and row[6] == "UND")
    return {row[7].split("@")[0] for row in undefined_rows if row[4] == "GLOBAL" or "@" in row[7]}


def build_bionic_shim(directory, library_paths):
    """Android's system libraries, as jumps into a glibc library. One library cannot both define and import a name."""

    def format_jump(name, target):
        return f".globl {name}\n.type {name},%function\n{name}: b {target}\n"

    functions = sorted(set().union(*map(list_undefined_symbols, library_paths)) - DATA_SYMBOLS)
    shimmed = set(re.findall(r"\bshim_(\w+)\(", SHIM_PATH.read_text()))
    forwards = [format_jump(f"shim_{name}", name) for name in functions if name not in shimmed]
    exports = [format_jump(name, f"shim_{name}") for name in functions] + [".bss\n"]
    exports += [f".globl {name}\n.type {name},%object\n{name}: .zero 512\n" for name in DATA_SYMBOLS]
    (directory / "forwards.s").write_text("".join(forwards))
    (directory / "exports.s").write_text("".join(exports))
    (directory / "versions.map").write_text("LIBC { global: *; };")
    shim_flags = ["-shared", "-O1", "-lm", "-Wl,-soname,libshim.so", "-o", "libshim.so"]
    run_zig(directory, "cc", "-target", ARM_TARGET, SHIM_PATH, "forwards.s", *shim_flags)
    run_zig(directory, "clang", "-target", "aarch64-linux-gnu", "-c", "exports.s", "-o", "exports.o")
    for name in "libc.so", "libm.so", "libdl.so", "liblog.so", "libandroid.so":
        flags = ["-shared", "-soname", name, "--version-script", "versions.map", "-o", name]
        run_zig(directory, "ld.lld", *flags, "exports.o", "libshim.so")


def test_the_android_build_gives_the_python_hosts_answers(tmp_path):
    fetch_android_runtime(tmp_path)
    sources = NATIVE_BINARIES / "android/libroomlight.so", tmp_path / "jni/arm64-v8a/libonnxruntime.so"
    build_bionic_shim(tmp_path, [shutil.copy(path, tmp_path) for path in sources])
    # ONNX Runtime parses /proc/cpuinfo, which qemu 7 passes through from the host unless its root has one.
    (tmp_path / "root/proc").mkdir(parents=True)
    (tmp_path / "root/proc/cpuinfo").write_text("".join(map(CORTEX_A76_INFO.format, range(os.cpu_count()))))
    (tmp_path / "root/lib").symlink_to("/usr/aarch64-linux-gnu/lib")
    launcher = ["qemu-aarch64", "-cpu", "cortex-a76", "-L", tmp_path / "root"]
    check_build(tmp_path, ARM_TARGET, [*launcher, "-E", f"LD_LIBRARY_PATH={tmp_path}"], "libroomlight.so", {})


def test_the_windows_build_gives_the_python_hosts_answers(tmp_path):
    (library_directory := tmp_path / "plugin").mkdir()
    shutil.copy(NATIVE_BINARIES / "windows/roomlight.dll", library_directory)
    runtime_path = library_directory / RUNTIMES["windows"].file_name
    runtime_path.write_bytes(read_runtime(RUNTIMES["windows"], runtime_path))
    # Without Mono and Gecko, a new prefix downloads nothing.
    environment = {"WINEPREFIX": str(tmp_path / "wine"), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml="}
    check_build(tmp_path, TARGETS["windows"], ["wine"], "plugin\\roomlight.dll", environment)
