@tool
extends RefCounted
## Decodes protobuf bytes to dictionaries, using the generated schema.
##
## Every field is present, with its default; an absent message is null. Vec3 and Rgb become
## [Vector3] and Pose becomes [Transform3D]. Malformed input raises no error and takes bounded time.

enum WireType { VARINT = 0, FIXED64 = 1, LENGTH = 2, FIXED32 = 5 }

const Schema := preload("schema.gd")

const WIRE_TYPES := {
	"bool": WireType.VARINT,
	"enum": WireType.VARINT,
	"uint32": WireType.VARINT,
	"uint64": WireType.VARINT,
	"double": WireType.FIXED64,
	"float": WireType.FIXED32,
}
const DEFAULTS := {
	"bool": false,
	"enum": 0,
	"uint32": 0,
	"uint64": 0,
	"double": 0.0,
	"float": 0.0,
	"string": "",
	"Vec3": Vector3.ZERO,
	"Rgb": Vector3.ZERO,
}
## The limit for one message. Real messages hold a few thousand values at most.
const MAX_VALUE_COUNT := 20_000
## Products of larger floats would overflow. Real values are far smaller.
const MAX_FLOAT := 1e12

var _bytes: PackedByteArray
var _offset := 0
var _value_count := 0
var _is_malformed := false


## Returns the decoded message, or null if [param bytes] is malformed.
func read(type: String, bytes: PackedByteArray) -> Variant:
	_bytes = bytes
	_offset = 0
	_value_count = 0
	_is_malformed = false
	var message: Variant = _read_message(type, bytes.size())
	return null if _is_malformed else message


func _read_message(type: String, end: int) -> Variant:
	var fields: Dictionary = Schema.MESSAGES[type]
	var message := {}
	for field: Array in fields.values():
		if field[2]:
			message[field[0]] = []
		elif field.size() > 3:
			message[field[0]] = field[3]
		else:
			message[field[0]] = PackedByteArray() if field[1] == "bytes" else DEFAULTS.get(field[1])
	while _offset < end and not _is_malformed:
		var tag := _read_varint(end)
		var wire_type := tag & 7
		var number := _read_varint(end) if wire_type == WireType.VARINT else 0
		var size := _read_size(wire_type, end)
		_value_count += 1
		_is_malformed = (
			_is_malformed
			or tag < 8
			or size < 0
			or size > end - _offset
			or _value_count > MAX_VALUE_COUNT
		)
		if _is_malformed:
			break
		var field_end := _offset + size
		var field: Array = fields.get(tag >> 3, [])
		if field and wire_type == WIRE_TYPES.get(field[1], WireType.LENGTH):
			var value: Variant = _read_value(field[1], number, field_end)
			if field[2]:
				message[field[0]].append(value)
			else:
				message[field[0]] = value
		elif field and field[2] and wire_type == WireType.LENGTH:
			_read_packed_floats(message[field[0]], field_end)
		_offset = field_end
	return _to_native_type(type, message)


func _read_size(wire_type: int, end: int) -> int:
	match wire_type:
		WireType.VARINT:
			return 0
		WireType.FIXED64:
			return 8
		WireType.FIXED32:
			return 4
		WireType.LENGTH:
			return _read_varint(end)
	return -1


func _read_value(type: String, number: int, end: int) -> Variant:
	var value: Variant = number
	match type:
		"float":
			value = _validate_float(_bytes.decode_float(_offset))
		"double":
			value = _validate_float(_bytes.decode_double(_offset))
		"bool":
			value = number != 0
		"enum", "uint32":
			value = number & 0xFFFFFFFF
		"uint64":
			pass
		"string":
			value = _bytes.slice(_offset, end).get_string_from_utf8()
		"bytes":
			value = _bytes.slice(_offset, end)
		_:
			value = _read_message(type, end)
	return value


func _read_packed_floats(destination: Array, end: int) -> void:
	_value_count += (end - _offset) >> 2
	if (end - _offset) % 4 != 0 or _value_count > MAX_VALUE_COUNT:
		_is_malformed = true
		return
	for offset in range(_offset, end, 4):
		destination.append(_validate_float(_bytes.decode_float(offset)))


func _to_native_type(type: String, message: Dictionary) -> Variant:
	match type:
		"Vec3":
			return Vector3(message.x, message.y, message.z)
		"Rgb":
			return Vector3(message.r, message.g, message.b)
		"Quat":
			var rotation := Quaternion(message.x, message.y, message.z, message.w)
			return (
				rotation.normalized() if rotation.length_squared() > 1e-6 else Quaternion.IDENTITY
			)
		"Pose":
			var rotation: Quaternion = message.rotation if message.rotation else Quaternion.IDENTITY
			return Transform3D(Basis(rotation), message.position)
	return message


func _validate_float(value: float) -> float:
	if absf(value) <= MAX_FLOAT:
		return value
	_is_malformed = true
	return 0.0


func _read_varint(end: int) -> int:
	var value := 0
	var shift := 0
	while _offset < end and shift < 64:
		var byte := _bytes[_offset]
		_offset += 1
		value |= (byte & 0x7F) << shift
		if byte < 0x80:
			return value
		shift += 7
	_is_malformed = true
	return 0
