@tool
class_name RoomlightBackdrop
extends Camera3D
## Plays a capture or a video behind the scene, with the real camera's pose, lens and light.
##
## Each frame's light is estimated before that frame is drawn, so Movie Maker records them together.
## The editor shows a capture's first frame, for placing objects.

## Emitted at the end of the footage, which then restarts. Under Movie Maker the game quits instead.
signal finished

const BlockingEstimator := preload("in_game/blocking_estimator.gd")
const CaptureFootage := preload("footage/capture_footage.gd")
const Frame := preload("headset/frame.gd")
const Room := preload("roomlight.gd")
const Tracking := preload("headset/tracking.gd")
const VideoFootage := preload("footage/video_footage.gd")

## The image's distance, as a fraction of [member Camera3D.far].
const IMAGE_DISTANCE_FRACTION := 0.9

## A capture directory or its transforms.json, or an Ogg Theora video.
@export_global_file("*.json", "*.ogv") var source := "":
	set(value):
		source = value
		_close_footage()

## The current error, as one human-readable line; empty when there is none.
var problem := ""
## The displayed frame's [member RoomlightLighting.frame_id], from 1; 0 before the first.
var frame_id := 0

var _footage: Node
var _estimator: BlockingEstimator
var _room: Room
var _quad := MeshInstance3D.new()
var _material := StandardMaterial3D.new()
var _texture := ImageTexture.new()


func _init() -> void:
	physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	_material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	_material.disable_fog = true
	_material.texture_repeat = false
	_quad.mesh = QuadMesh.new()
	_quad.material_override = _material
	_quad.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	_quad.visible = false
	add_child(_quad, false, INTERNAL_MODE_BACK)


func _ready() -> void:
	_report_problem(_open_footage())


func _exit_tree() -> void:
	if is_instance_valid(_room):
		_room.is_driven_externally = false
	_room = null


func _process(delta: float) -> void:
	var is_running := not Engine.is_editor_hint()
	if not _footage:
		_report_problem(_open_footage())
	if not _footage:
		return
	var frame: Frame = _footage.take_frame(delta if is_running else 0.0)
	if frame:
		_show_frame(frame)
		if is_running:
			_light_scene(frame)
	_report_problem(_footage.problem if _footage.problem or not _estimator else _estimator.problem)


func _get_configuration_warnings() -> PackedStringArray:
	return [problem] if problem else []


## Returns the reason that [member source] cannot be opened, or "".
func _open_footage() -> String:
	_close_footage()
	if DirAccess.dir_exists_absolute(source) and source:
		_footage = CaptureFootage.new(source)
	elif not FileAccess.file_exists(source):
		return 'source must be an existing capture or video, but is "%s".' % source
	elif source.get_extension() == "json":
		_footage = CaptureFootage.new(source.get_base_dir())
	else:
		_footage = VideoFootage.new(source)
	_footage.finished.connect(_on_footage_finished, CONNECT_DEFERRED)
	add_child(_footage, false, INTERNAL_MODE_BACK)
	return _footage.problem


func _close_footage() -> void:
	if _footage:
		_footage.queue_free()
	_footage = null
	_quad.visible = false
	frame_id = 0


## The image fills the viewport's height.
func _show_frame(frame: Frame) -> void:
	frame_id = frame.id
	if frame.pose != null:
		global_transform = (
			(Tracking.get_stage_to_game(get_viewport()) * frame.pose).orthonormalized()
		)
	# The image's size and centre on a plane at unit distance.
	var extent := Vector2(1.0 / frame.intrinsics.x, 1.0 / frame.intrinsics.y)
	var centre := Vector2(0.5 - frame.intrinsics.z, frame.intrinsics.w - 0.5) * extent
	keep_aspect = KEEP_HEIGHT
	set_frustum(extent.y * near, centre * near, near, far)
	var distance := far * IMAGE_DISTANCE_FRACTION
	_quad.position = Vector3(centre.x, centre.y, -1.0) * distance
	_quad.scale = Vector3(extent.x, extent.y, 1.0) * distance
	_quad.layers = cull_mask
	_quad.visible = true
	_texture.set_image(frame.image)
	_material.albedo_texture = _texture


func _light_scene(frame: Frame) -> void:
	if not is_instance_valid(_room) or not _room.is_inside_tree():
		if not Room.find_active(self):
			add_child(Room.new(), false, INTERNAL_MODE_BACK)
		_room = Room.find_active(self)
		_room.is_driven_externally = true
	if not _estimator:
		_estimator = BlockingEstimator.new()
	var lighting := _estimator.estimate_light(frame)
	if lighting:
		_room.lighting = lighting


func _on_footage_finished() -> void:
	finished.emit()
	if OS.has_feature("movie"):
		get_tree().quit()


func _report_problem(text: String) -> void:
	if text != problem:
		problem = text
		update_configuration_warnings()
		if text and not Engine.is_editor_hint():
			push_warning("roomlight: " + text)
