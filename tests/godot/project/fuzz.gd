extends RefCounted
## Seeded byte mutations for fuzzing the decoders.

var _random := RandomNumberGenerator.new()


func _init(seed_number: int) -> void:
	_random.seed = seed_number


## Mutations are biased towards the start, which holds the headers.
func mutate_bytes(valid: PackedByteArray) -> PackedByteArray:
	var bytes := valid.duplicate()
	for change in _random.randi_range(1, 6):
		var offset := int(pow(_random.randf(), 2.0) * bytes.size()) % maxi(bytes.size(), 1)
		match _random.randi() % 8 if bytes else 0:
			0:
				bytes = (
					bytes.slice(0, offset)
					+ generate_noise(_random.randi() % 12)
					+ bytes.slice(offset)
				)
			1:
				bytes = bytes.slice(0, offset) + bytes.slice(offset + _random.randi() % 12)
			2:
				bytes[offset] = [0, 0x7F, 0x80, 0xFF][_random.randi() % 4]
			3:
				bytes = bytes.slice(0, offset) if _random.randf() < 0.2 else bytes
			_:
				bytes[offset] ^= 1 << _random.randi() % 8
	return bytes


func generate_noise(size: int) -> PackedByteArray:
	var bytes := PackedByteArray()
	for index in size:
		bytes.append(_random.randi() % 256)
	return bytes


func split_randomly(bytes: PackedByteArray) -> Array[PackedByteArray]:
	var result: Array[PackedByteArray] = []
	var offset := 0
	while offset < bytes.size():
		var size := _random.randi_range(1, 300)
		result.append(bytes.slice(offset, offset + size))
		offset += size
	return result
