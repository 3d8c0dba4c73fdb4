"""One lighting as each plugin of release 0.1.0 saved it. Never regenerate these files with later code."""

from pathlib import Path

from roomlight.v1 import lighting_pb2 as pb

FIRST_RELEASE_DIRECTORY = Path(__file__).with_name("first_release")
UNITY_FILE = FIRST_RELEASE_DIRECTORY / "lighting.bytes"
UNITY_HEADER_BYTES = 12


def parse_unity_file(content):
    return pb.Lighting.FromString(content[UNITY_HEADER_BYTES:])


def read_expected_message():
    """Unity's file holds the `Lighting` message that both plugins were given."""
    return parse_unity_file(UNITY_FILE.read_bytes())
