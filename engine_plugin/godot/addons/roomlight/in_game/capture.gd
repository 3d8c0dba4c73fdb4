@tool
extends RefCounted
## Reads a capture directory as `roomlight record` writes it: a pinhole camera in a Z-up world.

const DepthPng := preload("depth_png.gd")
const Frame := preload("../headset/frame.gd")
const Schema := preload("../link/schema.gd")

const FORMAT_VERSION := 1
const DEFAULT_FPS := 30.0
const Z_UP_TO_Y_UP := Basis(Vector3.RIGHT, Vector3.FORWARD, Vector3.UP)
const MAX_ROLL := deg_to_rad(20.0)
const MAX_PITCH := deg_to_rad(65.0)
const NOT_Z_UP := "its poses do not look Z up. Run `roomlight record SOURCE --out DIRECTORY`"
const PINHOLE_MODELS := ["OPENCV", "PINHOLE", "SIMPLE_PINHOLE"]
const NUMBER_FIELDS := ["w", "h", "fl_x", "fl_y", "cx", "cy", "time", "exposure"]
const JOINT_SIDES := {"left": Schema.Side.LEFT, "right": Schema.Side.RIGHT}

## The reason that the capture cannot be read; empty if it can.
var problem := ""

var _directory: String
var _entries: Array[Dictionary] = []
var _times_s := PackedFloat64Array()


func _init(directory: String) -> void:
	_directory = directory
	var path := directory.path_join("transforms.json")
	var reason := _parse_document(path) if FileAccess.file_exists(path) else "it does not exist"
	if reason:
		problem = "Cannot read the capture %s: %s." % [path, reason]
		_entries.clear()
	_entries.sort_custom(_is_earlier)
	for index in _entries.size():
		_times_s.append(
			_entries[index].get("time", index / DEFAULT_FPS) - _entries[0].get("time", 0.0)
		)


func get_frame_count() -> int:
	return _entries.size()


## The first frame's time is 0.
func get_time_s(index: int) -> float:
	return _times_s[index]


## The duration of one loop, which includes an average interval for the last frame.
func get_duration_s() -> float:
	return maxf(_times_s[-1] * _times_s.size() / maxi(_times_s.size() - 1, 1), 1.0 / DEFAULT_FPS)


## The last frame at or before [param time_s].
func find_index(time_s: float) -> int:
	return maxi(_times_s.bsearch(time_s, false) - 1, 0)


func get_image_path(index: int) -> String:
	return _resolve_path(_entries[index].file_path)


## Any thread may call it. Null if the image cannot be read.
func read_frame(index: int) -> Frame:
	var entry := _entries[index]
	var path := get_image_path(index)
	var frame := Frame.new()
	frame.image = Image.load_from_file(path) if FileAccess.file_exists(path) else null
	if not frame.image:
		return null
	frame.id = index + 1
	frame.name = path.get_file().get_basename()
	frame.time_s = _times_s[index]
	frame.exposure = entry.get("exposure", 0.0)
	frame.set_intrinsics(_parse_intrinsics(entry, frame.image.get_size()))
	if "transform_matrix" in entry:
		frame.pose = _parse_pose(entry.transform_matrix)
	for side: String in entry.get("joints", {}):
		var positions := PackedFloat32Array()
		for row: Array in entry.joints[side]:
			var position := Z_UP_TO_Y_UP * _parse_vector(row)
			positions.append_array([position.x, position.y, position.z])
		frame.hands.append({"side": JOINT_SIDES[side], "positions": positions})
	var is_depth_aligned := "depth_camera" not in entry and "integer_depth_scale" not in entry
	if entry.get("depth_file_path") is String and is_depth_aligned:
		frame.depth = DepthPng.read_depth(_resolve_path(entry.depth_file_path))
	return frame


## Fills the entries. Returns the reason that the file is invalid, or "".
func _parse_document(path: String) -> String:
	var json := JSON.new()
	if json.parse(FileAccess.get_file_as_string(path)):
		return "%s on line %d" % [json.get_error_message(), json.get_error_line() + 1]
	var document: Dictionary = json.data if json.data is Dictionary else {}
	if document.get("roomlight_version") is float and document.roomlight_version > FORMAT_VERSION:
		return "a newer roomlight wrote it"
	var frames: Variant = document.get("frames")
	if frames is not Array or frames.is_empty():
		return "frames must be a list of one or more objects"
	document.erase("frames")
	for index: int in frames.size():
		var entry := {}
		for fields: Dictionary in [document, frames[index] if frames[index] is Dictionary else {}]:
			for field: String in fields:
				if fields[field] != null:
					entry[field] = fields[field]
		_entries.append(entry)
		var field := _find_invalid_field(entry, "time" in _entries[0])
		if field:
			return "frames[%d] has a missing or unsupported %s" % [index, field]
	return "" if "roomlight_version" in document or _is_z_up(_entries) else NOT_Z_UP


## Whether the cameras are about level and upright in a Z-up world. Other tools may write Y up.
static func _is_z_up(entries: Array[Dictionary]) -> bool:
	var posed := entries.filter(func(entry: Dictionary) -> bool: return "transform_matrix" in entry)
	var mean := Vector3.ZERO
	for entry: Dictionary in posed:
		# The vertical components of the camera's right, up and backward vectors.
		var vertical := _parse_vector(entry.transform_matrix[2])
		mean += Vector3(absf(vertical.x), vertical.y, vertical.z) / posed.size()
	return mean.x < sin(MAX_ROLL) and mean.y >= 0.0 and absf(mean.z) < sin(MAX_PITCH)


static func _find_invalid_field(entry: Dictionary, is_timed: bool) -> String:
	var joints: Variant = entry.get("joints", {})
	var are_joints_valid := func(side: String) -> bool:
		return side in JOINT_SIDES and _is_matrix(joints[side], XRHandTracker.HAND_JOINT_MAX, 3)
	var validities := {
		"file_path": entry.get("file_path") is String,
		"time": ("time" in entry) == is_timed,
		"camera_model": entry.get("camera_model", "PINHOLE") in PINHOLE_MODELS,
		"transform_matrix":
		"transform_matrix" not in entry or _is_matrix(entry.transform_matrix, 3, 4),
		"joints": joints is Dictionary and joints.keys().all(are_joints_valid),
	}
	for field: String in NUMBER_FIELDS:
		if entry.get(field, 0.0) is not float:
			return field
	return validities.find_key(false) if false in validities.values() else ""


static func _is_matrix(rows: Variant, min_row_count: int, column_count: int) -> bool:
	var is_number := func(value: Variant) -> bool: return value is float
	var is_row := func(row: Variant) -> bool:
		return row is Array and row.size() == column_count and row.all(is_number)
	return rows is Array and rows.size() >= min_row_count and rows.all(is_row)


static func _is_earlier(first: Dictionary, second: Dictionary) -> bool:
	if first.get("time") != second.get("time"):
		return first.time < second.time
	return first.file_path.naturalnocasecmp_to(second.file_path) < 0


static func _parse_intrinsics(entry: Dictionary, image_size: Vector2) -> Dictionary:
	if "fl_x" not in entry:
		return {}
	var size := Vector2(entry.get("w", image_size.x), entry.get("h", image_size.y))
	return {
		"width": size.x,
		"height": size.y,
		"fx": entry.fl_x,
		"fy": entry.get("fl_y", entry.fl_x),
		"cx": entry.get("cx", size.x / 2.0),
		"cy": entry.get("cy", size.y / 2.0),
	}


static func _parse_vector(row: Array) -> Vector3:
	return Vector3(row[0], row[1], row[2])


static func _parse_pose(rows: Array) -> Transform3D:
	var transposed := Basis(_parse_vector(rows[0]), _parse_vector(rows[1]), _parse_vector(rows[2]))
	var origin := Vector3(rows[0][3], rows[1][3], rows[2][3])
	return Transform3D(Z_UP_TO_Y_UP) * Transform3D(transposed.transposed(), origin)


func _resolve_path(path: String) -> String:
	return path if path.is_absolute_path() else _directory.path_join(path.replace("\\", "/"))
