@tool
extends RefCounted
## Records head and hand poses in the tracking space, and detects recentring of that space.

## [param old_to_new] is a [Transform3D], or null when it is unknown.
signal recentred(old_to_new: Variant)

const Schema := preload("../link/schema.gd")

const HISTORY_S := 1.0
## OpenXR predicts poses for a frame's display, which is about this many refresh periods ahead.
const PREDICTION_FRAME_COUNT := 2.0
const DEFAULT_REFRESH_RATE_HZ := 90.0
const HAND_TRACKERS := {
	Schema.Side.LEFT: &"/user/hand_tracker/left", Schema.Side.RIGHT: &"/user/hand_tracker/right"
}
## A larger deviation from the extrapolated head pose counts as a change of tracking space.
const MIN_JUMP_M := 0.05
const MIN_JUMP_DEG := 3.0
## The jump may precede or follow the runtime's recentre notice by up to these durations.
const MAX_JUMP_LEAD_S := 0.1
const MAX_JUMP_LAG_S := 1.0

## The minimum time between readings of the hand joints, which cost more than the rest of a sample.
var hands_interval_s := 0.0

var _hands := []
var _hands_time_s := -INF
var _history: Array[Sample] = []
var _notice_s := -INF
var _interface: XRInterface


class Sample:
	var time_s: float
	## Null while tracking is lost.
	var head: Variant
	## HandJoints messages.
	var hands: Array


## Null unless the hand on [param side] is tracked.
static func get_hand_tracker(side: int) -> XRHandTracker:
	var tracker := XRServer.get_tracker(HAND_TRACKERS.get(side, &"")) as XRHandTracker
	return tracker if tracker and tracker.has_tracking_data else null


static func has_head() -> bool:
	return XRServer.get_tracker(&"head") != null


## The transform from tracking space to game space, as Godot applies it to the headset's poses.
static func get_stage_to_game(viewport: Viewport) -> Transform3D:
	var camera := viewport.get_camera_3d()
	var origin := XRServer.world_origin
	if camera and camera.get_parent() is XROrigin3D:
		origin = camera.get_parent().global_transform  # XRServer.world_origin lags by one frame.
	var world_scale := Vector3.ONE * XRServer.world_scale
	return (origin * XRServer.get_reference_frame()).scaled_local(world_scale)


## Call once a frame. The sample is stamped with the time that its poses predict.
func record_sample(now_s: float) -> void:
	var time_s := now_s + _get_prediction_s()
	if not _interface and XRServer.primary_interface:
		_interface = XRServer.primary_interface
		if _interface.has_signal(&"pose_recentered"):
			_interface.connect(&"pose_recentered", mark_recentre_notice)
	var sample := Sample.new()
	sample.time_s = time_s
	sample.head = _read_head()
	if absf(time_s - _hands_time_s) >= hands_interval_s:
		_hands = _read_hands()
		_hands_time_s = time_s
	sample.hands = _hands
	_history.append(sample)
	while _history.size() > 2 and _history[1].time_s < time_s - HISTORY_S:
		_history.pop_front()
	if time_s - _notice_s < MAX_JUMP_LAG_S:
		_detect_jump()


func get_latest_sample() -> Sample:
	return _history[-1]


## Godot's signal gives neither the reference space that changed nor the transform.
func mark_recentre_notice() -> void:
	if _history:
		_notice_s = _history[-1].time_s


## Returns the sample at [param time_s], or null if the head was not tracked then.
func interpolate_sample(time_s: float) -> Sample:
	for index in range(_history.size() - 1, 0, -1):
		var before := _history[index - 1]
		var after := _history[index]
		if before.time_s > time_s:
			continue
		if before.head == null or after.head == null:
			return null
		var weight := minf(inverse_lerp(before.time_s, after.time_s, time_s), 1.0)
		var sample := Sample.new()
		sample.time_s = time_s
		sample.head = before.head.interpolate_with(after.head, weight)
		sample.hands = before.hands if weight < 0.5 else after.hands
		return sample
	return null


static func get_angle_deg(a: Transform3D, b: Transform3D) -> float:
	return rad_to_deg(a.basis.get_rotation_quaternion().angle_to(b.basis.get_rotation_quaternion()))


func _detect_jump() -> void:
	for index in range(2, _history.size()):
		var first := _history[index - 2]
		var last := _history[index - 1]
		var sample := _history[index]
		if sample.time_s < _notice_s - MAX_JUMP_LEAD_S:
			continue
		if sample.head == null or last.head != null and first.head == null:
			continue
		# After tracking is regained, the transform between the spaces is unknown.
		var jump: Variant = null if last.head == null else _estimate_jump(first, last, sample)
		if last.head == null or jump != null:
			_notice_s = -INF
			_history = [_history[-1]]
			recentred.emit(jump)
			return


## The change of space that explains the head pose in [param sample]; null below the thresholds.
static func _estimate_jump(first: Sample, last: Sample, sample: Sample) -> Variant:
	var extrapolation := minf(inverse_lerp(first.time_s, last.time_s, sample.time_s), 3.0)
	var expected: Transform3D = first.head.interpolate_with(last.head, extrapolation)
	var head: Transform3D = sample.head
	var distance_m := expected.origin.distance_to(head.origin)
	if distance_m < MIN_JUMP_M and get_angle_deg(expected, head) < MIN_JUMP_DEG:
		return null
	# Recentring preserves gravity, so the transform is a yaw and a translation.
	var back := (head.basis * expected.basis.inverse()).z
	var rotation := Basis(Vector3.UP, atan2(back.x, back.z))
	return Transform3D(rotation, head.origin - rotation * expected.origin)


static func _get_prediction_s() -> float:
	var xr := XRServer.primary_interface
	if not xr or xr.get_name() != &"OpenXR":
		return 0.0
	var rate_hz: float = xr.display_refresh_rate
	return PREDICTION_FRAME_COUNT / (rate_hz if rate_hz > 0.0 else DEFAULT_REFRESH_RATE_HZ)


static func _read_head() -> Variant:
	var tracker := XRServer.get_tracker(&"head") as XRPositionalTracker
	var pose := tracker.get_pose(&"default") if tracker else null
	if pose and pose.has_tracking_data and pose.tracking_confidence:
		return pose.transform.orthonormalized()
	return null


## A hand that is not tracked has no positions.
static func _read_hands() -> Array:
	var hands := []
	for side: int in HAND_TRACKERS:
		var tracker := get_hand_tracker(side)
		var joints := PackedVector3Array()
		for joint in XRHandTracker.HAND_JOINT_MAX if tracker else 0:
			joints.append(tracker.get_hand_joint_transform(joint).origin)
		hands.append({"side": side, "positions": joints.to_byte_array().to_float32_array()})
	return hands
