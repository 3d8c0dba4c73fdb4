@tool
extends RefCounted
## Encodes dictionaries as protobuf, using the generated schema. Omits missing and null fields.

const Reader := preload("protobuf_reader.gd")
const Schema := preload("schema.gd")


static func write(type: String, value: Variant) -> PackedByteArray:
	var message := _to_fields(type, value)
	var fields: Dictionary = Schema.MESSAGES[type]
	var output := PackedByteArray()
	for number: int in fields:
		var field: Array = fields[number]
		var content: Variant = message.get(field[0])
		if content == null:
			continue
		if field[2] and field[1] == "float":
			_write_field(output, number, "bytes", PackedFloat32Array(content).to_byte_array())
			continue
		for item: Variant in content if field[2] else [content]:
			_write_field(output, number, field[1], item)
	return output


static func _to_fields(type: String, value: Variant) -> Dictionary:
	match type:
		"Vec3":
			return {"x": value.x, "y": value.y, "z": value.z}
		"Rgb":
			return {"r": value.x, "g": value.y, "b": value.z}
		"Quat":
			return {"x": value.x, "y": value.y, "z": value.z, "w": value.w}
		"Pose":
			return {"position": value.origin, "rotation": value.basis.get_rotation_quaternion()}
	return value


static func _write_field(
	output: PackedByteArray, number: int, type: String, value: Variant
) -> void:
	_write_varint(output, number << 3 | Reader.WIRE_TYPES.get(type, Reader.WireType.LENGTH))
	match type:
		"float":
			output.append_array(PackedFloat32Array([value]).to_byte_array())
		"double":
			output.append_array(PackedFloat64Array([value]).to_byte_array())
		"bool", "enum", "uint32", "uint64":
			_write_varint(output, int(value))
		"string":
			_write_length_delimited(output, value.to_utf8_buffer())
		"bytes":
			_write_length_delimited(output, value)
		_:
			_write_length_delimited(output, write(type, value))


static func _write_length_delimited(output: PackedByteArray, bytes: PackedByteArray) -> void:
	_write_varint(output, bytes.size())
	output.append_array(bytes)


static func _write_varint(output: PackedByteArray, value: int) -> void:
	while value < 0 or value > 0x7F:
		output.append(value & 0x7F | 0x80)
		value = (value >> 7) & 0x01FFFFFFFFFFFFFF  # GDScript's shift is arithmetic.
	output.append(value)
