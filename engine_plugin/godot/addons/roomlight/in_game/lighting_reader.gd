@tool
extends RefCounted
## Converts an estimator's tensors to a Lighting message, and decodes that as the link would.

const Estimator := preload("estimator.gd")
const Frame := preload("../headset/frame.gd")
const Lighting := preload("../lighting.gd")
const LightingDecoder := preload("../link/lighting_decoder.gd")
const Schema := preload("../link/schema.gd")

var _estimator: Estimator
var _decoder := LightingDecoder.new()
var _shape_id := 0


func _init(estimator: Estimator) -> void:
	_estimator = estimator


## Null while there is no lighting. [param frame] is null for a restored room.
func read_lighting(frame: Frame, points: Array) -> Lighting:
	if not _estimator.get_shape_id():
		return null
	var message := _read_common_fields(Estimator.ROOM_SCOPE)
	for name: String in ["panorama", "remainder_panorama"]:
		message[name] = _read_panorama(name) if _estimator.get_shape_id() != _shape_id else {}
	_shape_id = _estimator.get_shape_id()
	for name: String in ["coverage", "confidence", "room_level", "switch_count"]:
		message[name] = _estimator.get_scalar(name)
	message.gain = _read_vector("gain", Estimator.ROOM_SCOPE, 0)
	message.frame = {
		"id": frame.id if frame else 0,
		"capture_time_s": frame.time_s if frame else 0.0,
		"camera_to_world": frame.pose if frame else null,
		"space":
		Schema.Space.STAGE if _estimator.get_scalar("is_up_known") else Schema.Space.CAMERA,
	}
	message.points = []
	for index in points.size():
		if _estimator.get_tensor("harmonics", index):
			message.points.append(_read_common_fields(index).merged({"name": points[index].name}))
	return _decoder.decode(message)


## The fields that a Lighting and a PointLighting share.
func _read_common_fields(scope: int) -> Dictionary:
	var lights := []
	var slots := _estimator.get_tensor("light_slot", scope)
	for index in slots.size() - slots.count(0.0):  # Absent lights are last.
		var light := {"slot": slots[index], "confidence": _estimator.get_scalar("key_confidence")}
		for name: String in ["direction", "position", "color"]:
			light[name] = _read_vector("light_" + name, scope, index)
		for name: String in ["intensity", "kelvin"]:
			light[name] = _estimator.get_tensor("light_" + name, scope)[index]
		light.angular_size_deg = _estimator.get_tensor("light_size_deg", scope)[index]
		lights.append(light)
	var fields := {"key": lights.pop_front(), "lesser": lights}
	for name: String in ["harmonics", "remainder_harmonics"]:
		fields[name] = {"coefficients": _estimator.get_tensor(name, scope)}
	return fields


func _read_vector(name: String, scope: int, index: int) -> Vector3:
	var values := _estimator.get_tensor(name, scope)
	return Vector3(values[3 * index], values[3 * index + 1], values[3 * index + 2])


func _read_panorama(name: String) -> Dictionary:
	var bytes := _estimator.get_tensor_bytes(name)
	var height := roundi(sqrt(bytes.size() / 24.0))  # Each texel is three 4-byte floats.
	var image := Image.create_from_data(2 * height, height, false, Image.FORMAT_RGBF, bytes)
	image.convert(Image.FORMAT_RGBE9995)
	return {"width": 2 * height, "height": height, "rgb9e5": image.get_data()}
