@tool
extends Node
## Meta's environment depth, when the OpenXR vendors plugin is installed.
##
## The plugin's texture cannot be copied to the CPU, so a shader samples it.

const ShaderReader := preload("shader_reader.gd")
const SHADER := preload("environment_depth.gdshader")

const SINGLETON := &"OpenXRMetaEnvironmentDepthExtension"
## The Quest 3's resolution. Any other is resampled to it.
const SIZE := Vector2i(320, 320)
const MATRIX_BYTES := 64
const INTERVAL_S := 1.0
const MAX_AGE_S := 0.5
## Depth is empty while it starts, so only this many empty maps in a row disable it.
const MAX_EMPTY_COUNT := 10
const EMPTY_WARNING := (
	"roomlight: Environment depth was empty %d times in a row, and is off until the app restarts. "
	+ "Check the app's spatial data permission."
)

var _reader: ShaderReader
var _owns_activation := false
var _polled_s := -INF
var _empty_count := 0
var _message := {}


func poll(now_s: float) -> void:
	if _empty_count >= MAX_EMPTY_COUNT or not Engine.has_singleton(SINGLETON):
		return
	if now_s - _polled_s < INTERVAL_S:
		return
	_polled_s = now_s
	var extension := Engine.get_singleton(SINGLETON)
	if extension.is_environment_depth_started():
		_request_map(now_s)
	elif extension.is_environment_depth_supported() and not _owns_activation:
		_owns_activation = true
		extension.start_environment_depth()


## The newest Depth message, once. Empty when there is none within [constant MAX_AGE_S].
func take_message(now_s: float) -> Dictionary:
	var message := _message
	_message = {}
	return message if message and now_s - message.capture_time_s < MAX_AGE_S else {}


## Drops the stored map and any readback in progress.
func discard_maps() -> void:
	_message = {}
	if _reader:
		_reader.queue_free()
		_reader = null


func stop() -> void:
	discard_maps()
	if _owns_activation and Engine.get_singleton(SINGLETON).is_environment_depth_started():
		Engine.get_singleton(SINGLETON).stop_environment_depth()
	_owns_activation = false


func _request_map(now_s: float) -> void:
	if not _reader:  # The shader compiles only once the plugin has declared its global uniforms.
		_reader = ShaderReader.new(SHADER)
		_reader.material.set_shader_parameter(&"depth_size", SIZE)
		add_child(_reader)
	if not _reader.is_busy():
		_reader.read_image(SIZE + Vector2i(0, 1), _on_image.bind(_reader, now_s))


func _on_image(image: Image, reader: ShaderReader, time_s: float) -> void:
	if reader != _reader:
		return
	image.convert(Image.FORMAT_RG8)
	var bytes := image.get_data()
	var millimetres := bytes.slice(0, 2 * SIZE.x * SIZE.y)
	if millimetres.count(0) == millimetres.size():
		_empty_count += 1
		if _empty_count == MAX_EMPTY_COUNT:
			push_warning(EMPTY_WARNING % MAX_EMPTY_COUNT)
			stop()
		return
	_empty_count = 0
	var matrix_bytes := bytes.slice(millimetres.size(), millimetres.size() + MATRIX_BYTES)
	_message = _decompose_projection_view(matrix_bytes.to_vector4_array())
	_message.merge({"millimetres": millimetres, "capture_time_s": time_s})


## A Depth message's size, intrinsics and pose, from the columns of OpenGL's projection * view.
static func _decompose_projection_view(columns: PackedVector4Array) -> Dictionary:
	var rows: Array[Vector3] = []
	for row in 4:
		rows.append(Vector3(columns[0][row], columns[1][row], columns[2][row]))
	var forward := rows[3]
	var shear := Vector2(rows[0].dot(forward), rows[1].dot(forward))
	var right := rows[0] - shear.x * forward
	var up := rows[1] - shear.y * forward
	var translation := Vector3(columns[3].x, columns[3].y, columns[3].w)
	var origin := -translation * Basis(rows[0], rows[1], forward).inverse()
	var size := {"width": SIZE.x, "height": SIZE.y}
	var intrinsics := {
		"fx": right.length() * SIZE.x / 2.0,
		"fy": up.length() * SIZE.y / 2.0,
		"cx": (1.0 + shear.x) * SIZE.x / 2.0,
		"cy": (1.0 - shear.y) * SIZE.y / 2.0,
	}
	var pose := Transform3D(Basis(right.normalized(), up.normalized(), -forward), origin)
	return size.merged({"intrinsics": intrinsics.merged(size), "camera_to_world": pose})
