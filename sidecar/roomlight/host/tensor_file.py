"""The file format of recorded steps and saved rooms, which `engine_plugin/native/tensor_file.c` also implements.

After `MAGIC`, each tensor is its name in `NAME_SIZE` bytes padded with zeros, its byte count as a uint32, and its
values. All numbers are little-endian.
"""

import struct
from collections.abc import Mapping

import numpy as np

MAGIC, NAME_SIZE = b"RLT1", 60
_HEADER = struct.Struct(f"<{NAME_SIZE}sI")


def encode_tensors(tensors: Mapping[str, np.ndarray]) -> bytes:
    records = (_HEADER.pack(name.encode(), values.nbytes) + values.tobytes() for name, values in tensors.items())
    return MAGIC + b"".join(records)


def decode_tensors(contents: bytes) -> dict[str, bytes]:
    tensors, offset = {}, len(MAGIC)
    while offset < len(contents):
        name, size = _HEADER.unpack_from(contents, offset)
        offset += _HEADER.size + size
        tensors[name.rstrip(b"\0").decode()] = contents[offset - size : offset]
    return tensors
