@tool
extends "live_camera.gd"
## Pushes the camera's frames to the sidecar, with the headset's depth.

const EnvironmentDepth := preload("environment_depth.gd")
const LatestValueQueue := preload("../link/latest_value_queue.gd")
const Schema := preload("../link/schema.gd")

const JPEG_QUALITY := 0.85

var _depth := EnvironmentDepth.new()
var _outbox: LatestValueQueue
var _encode_task_id := -1


func _init(tracking: Tracking) -> void:
	super(tracking)
	add_child(_depth)
	frame_captured.connect(_push_frame)


## Call once per frame while the sidecar requests frames.
func push_frames(outbox: LatestValueQueue, now_s: float) -> void:
	_outbox = outbox
	if is_running():
		_depth.poll(now_s)
	poll(now_s, _is_encoder_idle())


func stop() -> void:
	if is_running():
		_depth.stop()
	super()


func discard_frames() -> void:
	super()
	_depth.discard_maps()
	_finish_encoding()


func _push_frame(frame: Frame) -> void:
	var view := {"encoding": Schema.Encoding.JPEG}
	var message := {"id": frame.id, "capture_time_s": frame.time_s, "views": [view]}
	var depth := _depth.take_message(frame.time_s + delay_s)
	if frame.pose != null:
		view.camera_to_world = frame.pose
		message.hands = frame.hands
		if depth:
			message.depth = depth
	if get_lens():
		view.intrinsics = get_lens().get_intrinsics(frame.image.get_size())
	if includes_hands:
		message.image = frame.image
	_encode_task_id = WorkerThreadPool.add_task(_encode_frame.bind(frame.image, message, _outbox))


static func _encode_frame(image: Image, frame: Dictionary, outbox: LatestValueQueue) -> void:
	var view: Dictionary = frame.views[0]
	view.width = image.get_width()
	view.height = image.get_height()
	view.data = image.save_jpg_to_buffer(JPEG_QUALITY)
	outbox.put("frame", frame)


func _is_encoder_idle() -> bool:
	if _encode_task_id >= 0 and WorkerThreadPool.is_task_completed(_encode_task_id):
		_finish_encoding()
	return _encode_task_id < 0


func _finish_encoding() -> void:
	if _encode_task_id >= 0:
		WorkerThreadPool.wait_for_task_completion(_encode_task_id)
		_encode_task_id = -1
