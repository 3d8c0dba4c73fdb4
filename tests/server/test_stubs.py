import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def read_schema_lines(path):
    """Another release of grpcio-tools writes other boilerplate around the same contract."""
    markers = ("AddSerializedFile", "/roomlight.v1.", "__slots__", "_FIELD_NUMBER")
    return [line for line in path.read_text("utf-8").splitlines() if any(marker in line for marker in markers)]


def test_the_python_stubs_are_those_of_the_proto(tmp_path):
    outputs = [f"--{kind}_out={tmp_path}" for kind in ("python", "pyi", "grpc_python")]
    command = [sys.executable, "-m", "grpc_tools.protoc", "-Iprotos", *outputs, "roomlight/v1/lighting.proto"]
    subprocess.run(command, cwd=ROOT, check=True, timeout=60)
    for name in ("lighting_pb2.py", "lighting_pb2.pyi", "lighting_pb2_grpc.py"):
        generated, committed = (
            read_schema_lines(root / "roomlight" / "v1" / name) for root in (tmp_path, ROOT / "sidecar")
        )
        assert generated and generated == committed, "The stubs are stale: docs/protocol.md gives the command."
