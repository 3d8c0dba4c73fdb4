"""C# messages that are cleared and filled again, so that a warm client allocates nothing."""

import re
import textwrap
from html import escape

from protos.codegen import NOTICE
from protos.codegen.schema import FIXED32, Enum, Field, Message, Schema

OUTPUT = "engine_plugin/unity/Runtime/Core/Wire/Messages.cs"

# For each plain kind: its C# type, and the method of ProtoReader and ProtoWriter.
_PLAIN = {
    "bool": ("bool", "Bool"),
    "uint32": ("uint", "UInt32"),
    "uint64": ("ulong", "UInt64"),
    "float": ("float", "Float"),
    "double": ("double", "Double"),
}


def generate(schema: Schema) -> dict[str, str]:
    paths = [f'public const string {method.name} = "{method.path}";' for method in schema.methods]
    types = [
        _format_block("public static class Methods", paths),
        *map(_format_enum, schema.enums),
        *map(_format_message, schema.messages),
    ]
    return {OUTPUT: f"// {NOTICE}\n\n" + _format_block("namespace Roomlight.Wire", ["\n\n".join(types)]) + "\n"}


def _format_block(head: str, lines: list[str]) -> str:
    return "\n".join([head, "{", textwrap.indent("\n".join(lines), "    "), "}"])


def _to_pascal_case(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


def _format_summary(comment: str) -> list[str]:
    text = f"<summary>{escape(comment, quote=False)}</summary>" if comment else ""
    return [f"/// {line}" for line in textwrap.wrap(text, 108)]


def _format_enum(enum: Enum) -> str:
    values = [
        f"{re.sub(f'^{enum.name}', '', _to_pascal_case(name))} = {number}," for name, number in enum.values.items()
    ]
    return _format_block(f"public enum {enum.name}", values)


def _format_message(message: Message) -> str:
    members, clear, read, write = [], [], [], []
    for field in message.fields:
        # C# lets no member share its class's name.
        name = "Items" if _to_pascal_case(field.name) == message.name else _to_pascal_case(field.name)
        declared, cleared, reading, written = (_format_repeated_field if field.repeated else _format_singular_field)(
            field, name
        )
        members += [*_format_summary(field.comment), *declared]
        clear.append(cleared)
        read += [f"case {tag}: {statement} break;" for tag, statement in reading.items()]
        write.append(written)
    cases = _format_block("switch (tag)", [*read, "default: reader.Skip(tag); break;"])
    methods = [
        _format_block("public void Clear()", clear),
        _format_block(
            "public void Merge(ProtoReader reader)", [_format_block("while (reader.Next(out uint tag))", [cases])]
        ),
        _format_block("public void Write(ProtoWriter writer)", write),
    ]
    body = _format_block(f"public sealed class {message.name} : IMessage", [*members, "", "\n\n".join(methods)])
    return "\n".join([*_format_summary(message.comment), body])


_Code = tuple[list[str], str, dict[int, str], str]
"""A field's declarations, and the statements that clear it, read it (by tag) and write it."""


def _format_singular_field(field: Field, name: str) -> _Code:
    tag, kind = field.tag, field.type_name
    match field.kind:
        case "message":
            return (
                [
                    f"public {kind} {name} = new {kind}();",
                    f"public bool Has{name};",
                    f"public {kind} Edit{name}() {{ Has{name} = true; return {name}; }}",
                ],
                f"Has{name} = false; {name}.Clear();",
                {tag: f"Edit{name}().Merge(reader.Message());"},
                f"if (Has{name}) writer.Message({tag}, {name});",
            )
        case "string":
            return (
                [f'public string {name} = "";', f'string last{name} = "";'],
                f'{name} = "";',
                {tag: f"{name} = last{name} = reader.String(last{name});"},
                f"if ({name}.Length > 0) writer.String({tag}, {name});",
            )
        case "bytes":
            return (
                [f"public readonly ByteBuffer {name} = new ByteBuffer();"],
                f"{name}.Clear();",
                {tag: f"{name}.Set(reader.Bytes());"},
                f"if ({name}.Length > 0) writer.Bytes({tag}, {name}.Span);",
            )
        case "enum":
            read, write = f"({kind})reader.UInt32()", f"writer.UInt32({tag}, (uint){name})"
        case _:
            kind, method = _PLAIN[field.kind]
            read, write = f"reader.{method}()", f"writer.{method}({tag}, {name})"
    default = "default" if field.default is None else f"{field.default}f"
    return (
        [f"public {kind} {name};" if field.default is None else f"public {kind} {name} = {default};"],
        f"{name} = {default};",
        {tag: f"{name} = {read};"},
        f"if ({name} != {default}) {write};",
    )


def _format_repeated_field(field: Field, name: str) -> _Code:
    tag, each = field.tag, f"for (int i = 0; i < {name}.Count; i++)"
    match field.kind:
        case "message":
            kind = f"Repeated<{field.type_name}>"
            made = f"new {kind}(() => new {field.type_name}())"
            read, write = {tag: f"{name}.Add().Merge(reader.Message());"}, f"{each} writer.Message({tag}, {name}[i]);"
        case "string":
            kind = "System.Collections.Generic.List<string>"
            made = f"new {kind}()"
            read, write = {tag: f"reader.AddString({name});"}, f"{each} writer.String({tag}, {name}[i]);"
        case "float":
            kind = "System.Collections.Generic.List<float>"
            made = f"new {kind}()"
            read = {tag: f"reader.AddFloats({name});", field.number << 3 | FIXED32: f"{name}.Add(reader.Float());"}
            write = f"if ({name}.Count > 0) writer.Floats({tag}, {name});"
        case _:
            raise ValueError(f"{field.name}: the C# codec has no repeated {field.kind}.")
    return [f"public readonly {kind} {name} = {made};"], f"{name}.Clear();", read, write
