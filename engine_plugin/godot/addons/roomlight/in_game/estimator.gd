@tool
extends RefCounted
## One estimator of the native library. Its calls block, and one thread may use it at a time.
##
## A function that returns a String returns an error message, or "" on success.

const Frame := preload("../headset/frame.gd")
const Manifest := preload("manifest.gd")
const Schema := preload("../link/schema.gd")

## Named only by this string, so that the addon works without the library.
const NATIVE_CLASS := &"RoomlightNative"
const NOT_INSTALLED := (
	"In-game lighting is not installed for this platform. "
	+ "Run `roomlight install godot PROJECT --platform NAME`, and restart the editor."
)
const ROOM_SCOPE := -1
const MAX_POINT_COUNT := 64

## Another thread may set it, to end [method load_graphs] after the current graph.
var is_cancelled := false

var _native: RefCounted


static func is_installed() -> bool:
	return ClassDB.class_exists(NATIVE_CLASS)


## With [param only_matte], it can estimate hands but not light.
func load_graphs(only_matte := false) -> String:
	if not is_installed():
		return NOT_INSTALLED
	var manifest := Manifest.new()
	if not manifest.entries:
		return manifest.describe_invalid_file(Manifest.FILE_NAME)
	_native = ClassDB.instantiate(NATIVE_CLASS)
	var error := _get_error(_native.load_runtime())
	for entry: Dictionary in manifest.entries:
		if error or is_cancelled or only_matte and entry.name == "frame":
			break
		var model := manifest.read_file(entry.file, entry.sha256)
		var data := PackedByteArray()
		if entry.data_file:
			data = manifest.read_file(entry.data_file, entry.data_sha256)
		if not model or entry.data_file and not data:
			return manifest.describe_invalid_file(entry.data_file if model else entry.file)
		error = _get_error(_native.load_graph(entry.name, model, entry.data_file, data))
	return error


func get_image_size() -> Vector2i:
	return _native.get_image_size()


## [param time_s] must not decrease. A [param cpu_budget] of 0 means no limit.
func estimate_light(frame: Frame, time_s: float, cpu_budget: float) -> String:
	return _get_error(_native.callv(&"estimate_light", _list_arguments(frame, time_s, cpu_budget)))


func estimate_hands(frame: Frame, time_s: float) -> String:
	return _get_error(_native.callv(&"estimate_hands", _list_arguments(frame, time_s, 0.0)))


## Empty if the tensor has no value yet. [param scope] is the index of a point, or the room.
func get_tensor_bytes(name: String, scope := ROOM_SCOPE) -> PackedByteArray:
	return _native.get_tensor(scope, name)


func get_tensor(name: String, scope := ROOM_SCOPE) -> PackedFloat32Array:
	return get_tensor_bytes(name, scope).to_float32_array()


func get_scalar(name: String) -> float:
	var values := get_tensor(name)
	return values[0] if values else 0.0


## 0 while there is no lighting. Otherwise it changes whenever the panoramas do.
func get_shape_id() -> int:
	return _native.get_shape_id()


## [param points] are NamedPoint messages.
func set_points(points: Array) -> String:
	var ids := PackedInt32Array()
	var positions := PackedFloat32Array()
	for point: Dictionary in points:
		ids.append(point.name.hash())
		positions.append_array([point.position.x, point.position.y, point.position.z])
	return _get_error(_native.set_points(ids.to_byte_array(), positions.to_byte_array()))


## [param old_to_new] is a [Transform3D], or null to reset the state.
func recentre(old_to_new: Variant) -> String:
	return _get_error(_native.recentre(_pack_transform(old_to_new)))


## Empty while there is no lighting.
func save_room() -> PackedByteArray:
	var result: Variant = _native.save_room()
	return result if result is PackedByteArray else PackedByteArray()


func restore_room(room: PackedByteArray) -> String:
	return _get_error(_native.restore_room(room))


## Returns [code][relative error, time in seconds][/code], or an error message.
func check_step(name: String, step: PackedByteArray) -> Variant:
	var result: Variant = _native.check_step(name, step)
	return result if result is String else result.to_float32_array()


static func _get_error(result: Variant) -> String:
	return result if result is String else ""


static func _pack_transform(transform: Variant) -> PackedByteArray:
	var values := PackedFloat32Array()
	if transform != null:
		var rows: Basis = transform.basis.transposed()
		for vector: Vector3 in [rows.x, rows.y, rows.z, transform.origin]:
			values.append_array([vector.x, vector.y, vector.z])
	return values.to_byte_array()


static func _list_arguments(frame: Frame, time_s: float, cpu_budget: float) -> Array:
	var image := frame.image
	if image.get_format() != Image.FORMAT_RGBA8:
		image = image.duplicate()  # Another thread may be reading the frame.
		image.convert(Image.FORMAT_RGBA8)
	var depth := frame.depth if frame.depth else Image.new()
	var joints := {Schema.Side.LEFT: PackedByteArray(), Schema.Side.RIGHT: PackedByteArray()}
	for hand: Dictionary in frame.hands:
		joints[hand.side] = hand.positions.to_byte_array()
	var lens := frame.intrinsics
	return [
		image.get_data(),
		image.get_width(),
		image.get_height(),
		depth.get_data(),
		depth.get_width(),
		depth.get_height(),
		PackedFloat32Array([lens.x, lens.y, lens.z, lens.w]).to_byte_array(),
		_pack_transform(frame.pose),
		joints[Schema.Side.LEFT],
		joints[Schema.Side.RIGHT],
		time_s,
		frame.exposure,
		cpu_budget,
	]
