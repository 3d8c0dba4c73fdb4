@tool
extends Node
## Runs the estimator inside the game: passes frames to the threads, and emits their outputs.

signal lighting_estimated(lighting: Resource)
signal hands_estimated(cutout: RefCounted)

const Capture := preload("capture.gd")
const Estimator := preload("estimator.gd")
const Frame := preload("../headset/frame.gd")
const HandsEstimator := preload("hands_estimator.gd")
const LightEstimator := preload("light_estimator.gd")
const LiveCamera := preload("../headset/live_camera.gd")
const Probes := preload("../scene/probes.gd")
const Tracking := preload("../headset/tracking.gd")

const NO_INPUT := "There is no camera to estimate from. Set Camera Name, Texture or Capture."

## The room of the last host that used a camera, so that a change of scene keeps the estimate.
static var previous_room := PackedByteArray()

## Whether [method update] was called more recently than [method suspend].
var is_active := false
var cpu_budget := 0.25
## Whether [member camera] may be opened.
var camera_enabled := false
## When set, this capture plays in a loop in place of [member camera].
var capture_directory := "":
	set(value):
		if value != capture_directory:
			capture_directory = value
			_capture = Capture.new(value) if value else null
			_capture_start_s = NAN
			if _light.is_loaded():
				_light.recentre(null)
var camera: LiveCamera

var _light := LightEstimator.new()
var _hands := HandsEstimator.new()
var _capture: Capture
var _capture_start_s := NAN
var _camera_frame: Frame
var _is_paused := false


func _init(tracking: Tracking) -> void:
	camera = LiveCamera.new(tracking)
	add_child(camera)
	camera.frame_captured.connect(func(frame: Frame) -> void: _camera_frame = frame)
	tracking.recentred.connect(_on_recentred)


func _notification(what: int) -> void:
	match what:
		NOTIFICATION_APPLICATION_PAUSED, NOTIFICATION_APPLICATION_RESUMED:
			_is_paused = what == NOTIFICATION_APPLICATION_PAUSED
			suspend()
		NOTIFICATION_PREDELETE:
			if _light.is_loaded() and not _capture:
				previous_room = _light.save_room()
			_light.stop()
			_hands.stop()


func is_usable() -> bool:
	return Estimator.is_installed() and _has_work()


## Call once per frame while the game, and not a sidecar, estimates.
func update(now_s: float, stage_to_game: Transform3D) -> void:
	is_active = true
	if _is_paused or not _has_work() or _capture and _capture.problem:
		return
	if previous_room and _uses_camera() and not _light.has_pending_room():
		_light.restore_room(previous_room)
	previous_room = PackedByteArray()
	var lighting: Variant = _light.poll()
	var cutout: Variant = _hands.poll() if camera.includes_hands else null
	if _uses_camera() and _light.is_loaded():
		camera.light_width = _light.image_width
		camera.poll(now_s, camera.includes_hands or _light.is_frame_due(now_s))
	else:
		camera.stop()
	var get_frame := _take_frame(now_s)
	if _light.has_pending_room() and _light.is_idle():
		_light.submit_pending_room(_list_points(stage_to_game))
	elif get_frame and _light.is_frame_due(now_s):
		_light.submit_frame(get_frame, now_s, _list_points(stage_to_game), cpu_budget)
	if get_frame and camera.includes_hands and _hands.is_frame_due(now_s):
		_hands.submit_frame(get_frame, now_s)
	# Last, because a signal handler may remove the node from the tree.
	if cutout:
		hands_estimated.emit(cutout)
	if lighting:
		lighting_estimated.emit(lighting)


## Releases the camera. The room is kept.
func suspend() -> void:
	is_active = false
	camera.stop()
	_camera_frame = null


func get_problem() -> String:
	if _light.problem or _hands.problem:
		return _light.problem if _light.problem else _hands.problem
	if camera_enabled and not _has_work():
		return NO_INPUT
	return _capture.problem if _capture else camera.problem


func save_room() -> PackedByteArray:
	return _light.save_room()


func restore_room(room: PackedByteArray) -> void:
	if room:
		_light.restore_room(room)


func _has_work() -> bool:
	return _capture != null or _uses_camera() or _light.has_pending_room() or _light.is_loaded()


func _uses_camera() -> bool:
	return camera_enabled and not _capture and camera.has_source()


## A function that returns the current frame on any thread; invalid if there is no frame.
func _take_frame(now_s: float) -> Callable:
	if _capture and _light.is_loaded():
		if is_nan(_capture_start_s):
			_capture_start_s = now_s
		var time_s := fmod(now_s - _capture_start_s, _capture.get_duration_s())
		var capture := _capture  # Unlike a method's Callable, a lambda keeps it alive.
		return func() -> Frame: return capture.read_frame(capture.find_index(time_s))
	var frame := _camera_frame
	_camera_frame = null
	return (func() -> Frame: return frame) if frame else Callable()


func _list_points(stage_to_game: Transform3D) -> Array:
	return Probes.list_named_points(get_viewport(), stage_to_game)


func _on_recentred(old_to_new: Variant) -> void:
	if not _capture and _light.is_loaded():  # A capture's poses are its own.
		camera.discard_frames()
		_camera_frame = null
		_light.recentre(old_to_new)
		_hands.discard_output()
