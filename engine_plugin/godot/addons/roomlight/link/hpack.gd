@tool
extends RefCounted
## The subset of HPACK (RFC 7541) that a gRPC client needs with the dynamic table disabled.
##
## It decodes only literal names and values, which is how grpcio sends its status and message.

var _block: PackedByteArray
var _offset := 0


static func encode(headers: Dictionary) -> PackedByteArray:
	var block := PackedByteArray()
	for header: String in headers:
		block.append(0)
		for text: String in [header, headers[header]]:
			var bytes := text.to_utf8_buffer()
			var size := bytes.size()
			block.append(mini(size, 127))
			if size >= 127:
				size -= 127
				while size >= 128:
					block.append(size & 127 | 128)
					size >>= 7
				block.append(size)
			block.append_array(bytes)
	return block


func decode(block: PackedByteArray) -> Dictionary:
	_block = block
	_offset = 0
	var headers := {}
	while _offset < block.size():
		var first_byte := block[_offset]
		if first_byte & 0x80:
			_read_integer(127)  # An indexed header field.
		elif first_byte & 0x60 == 0x20:
			_read_integer(31)  # A dynamic table size update.
		else:
			var header := "" if _read_integer(63 if first_byte & 0x40 else 15) else _read_string()
			headers[header] = _read_string()
	return headers


func _read_integer(mask: int) -> int:
	if _offset >= _block.size():
		return 0
	var value := _block[_offset] & mask
	var has_continuation := value == mask
	var shift := 0
	_offset += 1
	while has_continuation and _offset < _block.size() and shift < 28:
		value += (_block[_offset] & 127) << shift
		has_continuation = _block[_offset] >= 128
		shift += 7
		_offset += 1
	return value


func _read_string() -> String:
	var is_huffman_coded := _offset < _block.size() and _block[_offset] >= 128
	var size := _read_integer(127)
	_offset += size
	if is_huffman_coded or _offset > _block.size():
		return ""
	return _block.slice(_offset - size, _offset).get_string_from_ascii()
