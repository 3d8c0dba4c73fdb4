"""The wire contract as plain values, read from protoc's descriptors."""

import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from google.protobuf.descriptor_pb2 import DescriptorProto, FieldDescriptorProto, FileDescriptorProto, FileDescriptorSet
from grpc_tools import protoc

ROOT = Path(__file__).resolve().parents[2]
PROTO = ROOT / "protos/roomlight/v1/lighting.proto"

VARINT, FIXED64, LENGTH, FIXED32 = 0, 1, 2, 5
WIRE_TYPES = {
    **dict.fromkeys(["bool", "uint32", "uint64", "enum"], VARINT),
    **dict.fromkeys(["string", "bytes", "message"], LENGTH),
    "double": FIXED64,
    "float": FIXED32,
}
# What each `optional` field reads as when it is absent. proto3 has no syntax for a default.
_OPTIONAL_DEFAULTS = {"Lighting.room_level": 1.0}


@dataclass(frozen=True)
class Field:
    name: str
    number: int
    kind: str
    """A key of `WIRE_TYPES`."""
    type_name: str
    """The message or enum, without its package; empty for other kinds."""
    repeated: bool
    oneof: str
    """Empty outside a oneof."""
    comment: str
    default: float | None
    """The value of an absent `optional` field; None for every other field."""

    @property
    def packed(self) -> bool:
        return self.repeated and WIRE_TYPES[self.kind] != LENGTH

    @property
    def tag(self) -> int:
        """The varint that is written before the value."""
        return self.number << 3 | (LENGTH if self.packed else WIRE_TYPES[self.kind])


@dataclass(frozen=True)
class Message:
    name: str
    fields: tuple[Field, ...]
    comment: str


@dataclass(frozen=True)
class Enum:
    name: str
    values: dict[str, int]
    """By the proto's names, such as EYE_LEFT."""


@dataclass(frozen=True)
class Method:
    name: str
    path: str
    """HTTP/2's :path."""
    request: str
    reply: str


@dataclass(frozen=True)
class Schema:
    messages: tuple[Message, ...]
    enums: tuple[Enum, ...]
    methods: tuple[Method, ...]


@cache
def read_schema() -> Schema:
    file = _compile()
    comments = {tuple(at.path): " ".join(at.leading_comments.split()) for at in file.source_code_info.location}
    return Schema(
        messages=tuple(_parse_message(message, index, comments) for index, message in enumerate(file.message_type)),
        enums=tuple(Enum(enum.name, {value.name: value.number for value in enum.value}) for enum in file.enum_type),
        methods=tuple(
            Method(
                rpc.name,
                f"/{file.package}.{service.name}/{rpc.name}",
                _strip_package(rpc.input_type),
                _strip_package(rpc.output_type),
            )
            for service in file.service
            for rpc in service.method
        ),
    )


def _compile() -> FileDescriptorProto:
    with tempfile.TemporaryDirectory() as directory:
        out = Path(directory) / "descriptors"
        if protoc.main(["protoc", f"-I{ROOT / 'protos'}", "--include_source_info", f"-o{out}", str(PROTO)]):
            raise ValueError(f"protoc refused {PROTO}.")
        return FileDescriptorSet.FromString(out.read_bytes()).file[0]


def _parse_message(message: DescriptorProto, index: int, comments: dict[tuple[int, ...], str]) -> Message:
    place = (FileDescriptorProto.MESSAGE_TYPE_FIELD_NUMBER, index)
    fields = []
    for position, field in enumerate(message.field):
        kind = FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_").lower()
        if kind not in WIRE_TYPES or message.nested_type or message.enum_type:
            raise ValueError(f"{message.name}.{field.name} uses a part of protobuf that the plugins' codecs lack.")
        repeated = field.label == FieldDescriptorProto.LABEL_REPEATED
        oneof = message.oneof_decl[field.oneof_index].name if field.HasField("oneof_index") else ""
        comment = comments.get((*place, DescriptorProto.FIELD_FIELD_NUMBER, position), "")
        default = _OPTIONAL_DEFAULTS[f"{message.name}.{field.name}"] if field.proto3_optional else None
        fields.append(
            Field(field.name, field.number, kind, _strip_package(field.type_name), repeated, oneof, comment, default)
        )
    return Message(message.name, tuple(fields), comments.get(place, ""))


def _strip_package(full_name: str) -> str:
    return full_name.rpartition(".")[2]
