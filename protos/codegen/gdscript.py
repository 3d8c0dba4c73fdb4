"""The Godot backend: the tables that drive the addon's protobuf reader and writer."""

from protos.codegen import NOTICE
from protos.codegen.schema import Enum, Field, Message, Schema

PATH = "engine_plugin/godot/addons/roomlight/link/schema.gd"


def generate(schema: Schema) -> dict[str, str]:
    lines = ["@tool", "extends RefCounted", "## The wire contract.", "", f"# {NOTICE}", ""]
    lines += [_format_enum(enum) for enum in schema.enums]
    lines += ["", "const PATHS := {", *(f'\t"{method.name}": "{method.path}",' for method in schema.methods), "}"]
    lines += ["", "## For each message, by field number: [name, type, whether it repeats, default if optional]."]
    lines += ["const MESSAGES := {"]
    for message in schema.messages:
        lines += _format_message(message)
    return {PATH: "\n".join([*lines, "}", ""])}


def _format_enum(enum: Enum) -> str:
    prefix = f"{enum.name.upper()}_"
    values = ", ".join(f"{name.removeprefix(prefix)} = {number}" for name, number in enum.values.items())
    return f"enum {enum.name} {{ {values} }}"


def _format_message(message: Message) -> list[str]:
    return [f'\t"{message.name}":', "\t{", *map(_format_field, message.fields), "\t},"]


def _format_field(field: Field) -> str:
    if field.packed and field.kind != "float":
        raise ValueError(f"The Godot addon cannot read {field.name}: the only numbers that may repeat are floats.")
    kind = field.type_name if field.kind == "message" else field.kind
    default = "" if field.default is None else f", {field.default}"
    return f'\t\t{field.number}: ["{field.name}", "{kind}", {str(field.repeated).lower()}{default}],'
