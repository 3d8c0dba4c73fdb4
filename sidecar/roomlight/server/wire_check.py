"""Bounds the memory that parsing a message can take, by counting its fields first.

An empty element of a repeated field is 2 bytes on the wire and dozens of bytes once parsed.
"""

from google.protobuf.descriptor import Descriptor
from google.protobuf.message import DecodeError

from roomlight.errors import RoomlightError
from roomlight.server.limits import MAX_FIELD_COUNT

_VARINT, _LENGTH_DELIMITED = 0, 2
_SIZE_BY_FIXED_WIRE_TYPE = {1: 8, 5: 4}
_MAX_VARINT_BYTES = 10


def check_field_count(message: bytes, descriptor: Descriptor) -> None:
    """Raises `RoomlightError` above `MAX_FIELD_COUNT`, nested fields included, and `DecodeError` if malformed."""
    field_count, pending = 0, [(memoryview(message), descriptor)]
    while pending:
        data, descriptor = pending.pop()
        while data:
            if (field_count := field_count + 1) > MAX_FIELD_COUNT:
                raise RoomlightError(f"The message exceeds the limit of {MAX_FIELD_COUNT} fields.")
            tag, data = _read_varint(data)
            field_number, wire_type = divmod(tag, 8)
            if wire_type == _VARINT:
                _, data = _read_varint(data)
            elif wire_type == _LENGTH_DELIMITED:
                size, data = _read_varint(data)
                if (field := descriptor.fields_by_number.get(field_number)) and field.message_type:
                    pending.append((data[:size], field.message_type))
                data = data[size:]
            elif wire_type in _SIZE_BY_FIXED_WIRE_TYPE:
                data = data[_SIZE_BY_FIXED_WIRE_TYPE[wire_type] :]
            else:
                raise DecodeError(f"Wire type {wire_type} is not used by proto3.")


def _read_varint(data: memoryview) -> tuple[int, memoryview]:
    """Returns the value and the remaining data."""
    value = 0
    for index, byte in enumerate(data[:_MAX_VARINT_BYTES]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, data[index + 1 :]
    raise DecodeError("A varint is truncated or too long.")
