@tool
extends Node
## Reads frames from a camera feed or a texture, each with the pose and joints at capture time.

signal frame_captured(frame: RefCounted)

const CameraOpener := preload("camera_opener.gd")
const FeedReader := preload("feed_reader.gd")
const Frame := preload("frame.gd")
const Lens := preload("../lens.gd")
const Tracking := preload("tracking.gd")

## The frame rate, and the head's angular speed above which frames are skipped:
## [member delay_s] is approximate, so the pose error grows with that speed.
const LIGHT_PROFILE := {"rate": 5.0, "max_angular_speed_deg_s": 100.0}
const HANDS_PROFILE := {"rate": 30.0, "max_angular_speed_deg_s": 240.0}
const HANDS_WIDTH := 960
const RETRY_INTERVAL_S := 0.5
const STALL_TIMEOUT_S := 3.0
const ANGULAR_SPEED_WINDOW_S := 0.03

var feed_name := ""
## When set, it is read in place of a feed.
var texture: Texture2D
var lens: Lens
var delay_s := 0.06
var includes_hands := false
## The image width without [member includes_hands].
var light_width := 640
## The reason that there are no frames; empty while there are, or while none are requested.
var problem := ""
var opener := CameraOpener.new()

var _tracking: Tracking
var _reader: FeedReader
var _source_options := []
var _last_attempt_s := -INF
var _last_frame_s := 0.0
var _next_read_s := 0.0
var _has_new_frame := false
var _frame_id := 0
var _pending_frame: Frame


func _init(tracking: Tracking) -> void:
	_tracking = tracking


func _exit_tree() -> void:
	stop()


## Without a name or a texture, only Android has a camera to select: the passthrough one.
func has_source() -> bool:
	return texture != null or feed_name != "" or OS.get_name() == "Android"


func is_running() -> bool:
	return _reader != null


## Call once per frame while frames are needed. A readback starts only if [param is_ready].
func poll(now_s: float, is_ready: bool) -> void:
	var profile := HANDS_PROFILE if includes_hands else LIGHT_PROFILE
	var width := HANDS_WIDTH if includes_hands else light_width
	var has_new_frame := _has_new_frame or texture != null
	_has_new_frame = false
	if has_new_frame:
		_last_frame_s = now_s
		problem = ""
	if is_running() and now_s - _last_frame_s > STALL_TIMEOUT_S:
		stop()
		problem = "No frames from the camera for %d s. Starting it again." % STALL_TIMEOUT_S
	if _source_options != [feed_name, texture, width]:
		stop()
		_source_options = [feed_name, texture, width]
	if not is_running():
		_open_source(width, now_s)
	elif has_new_frame and is_ready and now_s >= _next_read_s and _reader.can_read():
		_pending_frame = _create_frame(now_s - delay_s, profile.max_angular_speed_deg_s)
		if _pending_frame:
			_next_read_s = maxf(_next_read_s + 1.0 / profile.rate, now_s + 0.5 / profile.rate)
			_reader.read_frame(width, _on_image.bind(_pending_frame))


func stop() -> void:
	problem = ""
	discard_frames()
	if opener.feed:
		opener.feed.frame_changed.disconnect(_on_frame_changed)
		opener.close()
	if _reader:
		_reader.queue_free()
		_reader = null


## Drops the frame in flight, whose pose is in the previous tracking space.
func discard_frames() -> void:
	_pending_frame = null


## Null when neither the developer nor the system has described the camera.
func get_lens() -> Lens:
	return lens if lens or texture else opener.lens


func _open_source(width: int, now_s: float) -> void:
	if not texture:
		if now_s - _last_attempt_s < RETRY_INTERVAL_S:
			return
		_last_attempt_s = now_s
		var error := opener.open(feed_name, width)
		if error:
			problem = error
			return
		opener.feed.frame_changed.connect(_on_frame_changed)
	_reader = FeedReader.new(opener.feed, texture)
	add_child(_reader)
	_last_frame_s = now_s


func _on_frame_changed() -> void:
	_has_new_frame = true


## Returns a frame without an image, or null if the pose is unreliable.
func _create_frame(capture_time_s: float, max_angular_speed_deg_s: float) -> Frame:
	var frame := Frame.new()
	_frame_id += 1
	frame.id = _frame_id
	frame.time_s = capture_time_s
	if Tracking.has_head():
		var at_capture := _tracking.interpolate_sample(capture_time_s)
		var earlier := _tracking.interpolate_sample(capture_time_s - ANGULAR_SPEED_WINDOW_S)
		if not at_capture or not earlier:
			return null
		if (
			Tracking.get_angle_deg(earlier.head, at_capture.head)
			> max_angular_speed_deg_s * ANGULAR_SPEED_WINDOW_S
		):
			return null
		frame.pose = at_capture.head * get_lens().camera_to_head if get_lens() else at_capture.head
		frame.hands = at_capture.hands
	return frame


func _on_image(image: Image, frame: Frame) -> void:
	if image and frame == _pending_frame:
		frame.image = image
		frame.set_intrinsics(get_lens().get_intrinsics(image.get_size()) if get_lens() else {})
		frame_captured.emit(frame)
