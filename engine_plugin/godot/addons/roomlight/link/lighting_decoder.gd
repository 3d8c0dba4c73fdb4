@tool
extends RefCounted
## Converts Lighting messages to resources. It caches the panoramas, which are sent only on change.

const Lamp := preload("../lamp.gd")
const Lighting := preload("../lighting.gd")
const Schema := preload("schema.gd")
const SkyMap := preload("../scene/sky_map.gd")

const MAX_PANORAMA_SIDE := 2048

var _panorama: Image
var _remainder: Image
var _sky_map: SkyMap


func decode(message: Dictionary) -> Lighting:
	if message.panorama or message.remainder_panorama:
		_panorama = _decode_panorama(message.panorama)
		_remainder = _decode_panorama(message.remainder_panorama)
		_sky_map = SkyMap.new(_remainder)
		if RenderingServer.get_rendering_device():  # OpenGL uploads only on the main thread.
			_sky_map.get_texture()
	var lighting := _decode_common_fields(message)
	for light: Dictionary in message.lesser.slice(0, Lighting.MAX_LESSER):
		lighting.lesser.append(_decode_lamp(light))
	lighting.panorama = _panorama
	lighting.remainder_panorama = _remainder
	lighting.sky_map = _sky_map
	lighting.gain = message.gain.maxf(0.0)
	lighting.coverage = message.coverage
	lighting.confidence = message.confidence
	lighting.room_level = maxf(message.room_level, 0.0)
	lighting.switch_count = message.switch_count
	if message.frame:
		lighting.frame_id = message.frame.id
		lighting.capture_time_s = message.frame.capture_time_s
		lighting.world_locked = message.frame.space == Schema.Space.STAGE
		if message.frame.camera_to_world != null:
			lighting.camera_to_world = message.frame.camera_to_world
	for point: Dictionary in message.points:
		lighting.points[point.name] = _decode_common_fields(point)
	return lighting


## The fields that a Lighting and a PointLighting share.
static func _decode_common_fields(message: Dictionary) -> Lighting:
	var lighting := Lighting.new()
	lighting.format_version = Lighting.FORMAT_VERSION
	lighting.key = _decode_lamp(message.key) if message.key else null
	lighting.harmonics = _decode_harmonics(message.harmonics)
	lighting.remainder_harmonics = _decode_harmonics(message.remainder_harmonics)
	return lighting


static func _decode_lamp(message: Dictionary) -> Lamp:
	var lamp := Lamp.new()
	if message.direction.length_squared() > 1e-6:
		lamp.direction = message.direction.normalized()
	lamp.position = message.position
	lamp.color = message.color.clampf(0.0, 1.0)
	lamp.intensity = maxf(message.intensity, 0.0)
	lamp.kelvin = message.kelvin
	lamp.angular_size_deg = clampf(message.angular_size_deg, 0.0, 180.0)
	lamp.confidence = message.confidence
	lamp.slot = message.slot
	return lamp


static func _decode_harmonics(message: Variant) -> PackedVector3Array:
	var coefficients := PackedFloat32Array(message.coefficients if message else [])
	var triples := PackedVector3Array()
	triples.resize(9)
	if coefficients.size() == 27:
		for index in 9:
			var offset := 3 * index
			triples[index] = Vector3(
				coefficients[offset], coefficients[offset + 1], coefficients[offset + 2]
			)
	return triples


static func _decode_panorama(message: Variant) -> Image:
	if not message or not message.rgb9e5 or maxi(message.width, message.height) > MAX_PANORAMA_SIDE:
		return null
	if message.rgb9e5.size() != 4 * message.width * message.height:
		return null
	return Image.create_from_data(
		message.width, message.height, false, Image.FORMAT_RGBE9995, message.rgb9e5
	)
