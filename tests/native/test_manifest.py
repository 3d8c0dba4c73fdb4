"""The committed manifest, recorded steps and binaries match their sources."""

import gzip
import hashlib
import subprocess
import sys

import numpy as np
import pytest

from roomlight.bundled import NATIVE_BINARIES, WEIGHTS
from roomlight.host.graph import load_graph
from roomlight.host.manifest import read_manifest
from roomlight.host.steps import compute_step_error, read_step_inputs
from roomlight.host.tensor_file import decode_tensors, encode_tensors
from scripts.build_native import compute_source_hash

ENTRIES = read_manifest(WEIGHTS)


def check_step(name, step):
    graph = load_graph(name)
    return compute_step_error(graph.run(read_step_inputs(graph, step)), step)


def corrupt_step(entry, output_name):
    """The step, with one expected output 10 % too large."""
    tensors = decode_tensors(gzip.decompress((WEIGHTS / entry.step_file).read_bytes()))
    arrays = {name: np.frombuffer(contents, np.uint8) for name, contents in tensors.items()}
    return gzip.compress(encode_tensors(arrays | {output_name: arrays[output_name].view(np.float32) * 1.1}))


def test_the_manifest_lists_every_graph_with_its_hash():
    assert {entry.file for entry in ENTRIES} == {path.name for path in WEIGHTS.glob("*.onnx")}
    for entry in ENTRIES:
        for name, expected in (entry.file, entry.sha256), (entry.data_file, entry.data_sha256):
            actual = hashlib.sha256((WEIGHTS / name).read_bytes()).hexdigest() if name else ""
            assert actual == expected, f"{name} has changed. Run `python -m models graphs {entry.name}`."
    assert sum((WEIGHTS / entry.step_file).stat().st_size for entry in ENTRIES) < 1e6


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)
def test_the_python_host_reproduces_the_recorded_step(entry):
    assert check_step(entry.name, (WEIGHTS / entry.step_file).read_bytes()) <= entry.tolerance


def test_a_wrong_output_exceeds_the_tolerance():
    entry = next(entry for entry in ENTRIES if entry.name == "lights")
    assert check_step("lights", corrupt_step(entry, "harmonics")) > entry.tolerance


def test_the_binaries_were_built_from_the_present_source():
    paths = list(NATIVE_BINARIES.glob("*/*"))
    assert {path.parent.name for path in paths} == {"android", "linux", "windows"}
    for path in paths:
        assert compute_source_hash().encode() in path.read_bytes(), "Run `python scripts/build_native.py`."


def test_onnx_runtime_opens_no_socket_in_either_host(rig, tmp_path):
    """scripts/rig installs strace."""
    program = (
        "from roomlight import Pipeline, open_source\n"
        "from roomlight.bundled import DEMO_CAPTURE\n"
        "from tests.native.library import NativeEstimator\n"
        "Pipeline().process(frame := next(open_source(DEMO_CAPTURE).frames()))\n"
        "(estimator := NativeEstimator()).load_manifest()\n"
        "estimator.estimate_light(frame)\n"
        "import socket; socket.socket(socket.AF_UNIX)\n"  # Shows that the trace records sockets.
    )
    trace_path = tmp_path / "trace"
    command = ["strace", "-f", "--seccomp-bpf", "-e", "trace=socket", "-o", trace_path, sys.executable, "-c", program]
    subprocess.run(command, check=True, cwd=WEIGHTS.parents[1])
    calls = [line for line in trace_path.read_text().splitlines() if "socket(" in line]
    assert len(calls) == 1 and "AF_UNIX" in calls[0], calls
