@tool
extends "background_estimator.gd"
## Estimates the light in the background. Its outputs are lightings.

const LightingReader := preload("lighting_reader.gd")

const MIN_FRAME_INTERVAL_S := 0.2

var _reader := LightingReader.new(_estimator)
## Calls that change the estimator's state. They run, in order, at the start of the next job.
var _commands: Array[Callable] = []
var _pending_room := PackedByteArray()
var _frame_time_s := -INF
## Written by each job, and read only while none runs.
var _frame_interval_s := 0.0


func _init() -> void:
	super(false)


## Whether the CPU budget allows a frame now.
func is_frame_due(now_s: float) -> bool:
	return is_idle() and now_s >= _frame_time_s + maxf(_frame_interval_s, MIN_FRAME_INTERVAL_S)


func has_pending_room() -> bool:
	return not _pending_room.is_empty()


## [param get_frame] is called on the thread. [param points] are NamedPoint messages.
func submit_frame(get_frame: Callable, now_s: float, points: Array, cpu_budget: float) -> void:
	_frame_time_s = now_s
	_start_update(_estimate_light.bind(get_frame, now_s, cpu_budget), points)


## Publishes the restored room's lighting without waiting for a frame.
func submit_pending_room(points: Array) -> void:
	_start_update(func() -> Dictionary: return {}, points)


func recentre(old_to_new: Variant) -> void:
	discard_output()
	_commands.append(_estimator.recentre.bind(old_to_new))


func restore_room(room: PackedByteArray) -> void:
	discard_output()
	_pending_room = room.duplicate()
	_commands.append(_estimator.restore_room.bind(_pending_room))


## Blocks until the job in progress has finished.
func save_room() -> PackedByteArray:
	if has_pending_room() or not is_loaded():
		return _pending_room
	_worker.wait_for_job()
	return _estimator.save_room()


func _start_update(estimate: Callable, points: Array) -> void:
	points = points.slice(0, Estimator.MAX_POINT_COUNT)
	_commands.push_front(_estimator.set_points.bind(points))
	_worker.start_job(_update_lighting.bind(_commands, estimate, points))
	_commands = []
	_pending_room = PackedByteArray()


func _update_lighting(commands: Array[Callable], estimate: Callable, points: Array) -> Dictionary:
	var error := ""
	for command in commands:
		error += command.call()
	var result: Dictionary = estimate.call()
	error += result.get("error", "")
	if error:
		return {"error": error}
	return {"output": _reader.read_lighting(result.get("frame"), points)}


func _estimate_light(get_frame: Callable, time_s: float, cpu_budget: float) -> Dictionary:
	var frame: Frame = get_frame.call()
	if not frame:
		return {"error": UNREADABLE_FRAME}
	var error := _estimator.estimate_light(frame, time_s, cpu_budget)
	_frame_interval_s = _estimator.get_scalar("frame_interval_s")
	return {"error": error, "frame": frame}
