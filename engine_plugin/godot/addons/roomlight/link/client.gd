@tool
extends Node
## The main thread's side of the link: once per frame it drains the inbox and fills the outbox.

signal connected
signal disconnected
signal lighting_received(lighting: Resource)
signal hands_received(cutout: RefCounted)

const CameraPusher := preload("../headset/camera_pusher.gd")
const Endpoint := preload("endpoint.gd")
const Link := preload("link.gd")
const PairingFile := preload("pairing_file.gd")
const Probes := preload("../scene/probes.gd")
const Session := preload("session.gd")
const Tracking := preload("../headset/tracking.gd")

const POINTS_INTERVAL_S := 0.5
## Updates are discarded for this long after a recentring, as they may be in the previous space.
const RECENTRE_DISCARD_S := 0.3
## An error from a connected sidecar expires after this long, unless it is repeated.
const ERROR_DURATION_S := 3.0
const INVALID_PAIRING := "%s is not a valid pairing file. Run `roomlight pair PROJECT` again."
const NOT_PAIRED := (
	"This build has no pairing, which Android requires. "
	+ "Run `roomlight pair PROJECT`, then export with debug."
)

var port := 0
var stream := ""
var skip_hands := false
var camera_enabled := false
var tracking := Tracking.new()
var camera := CameraPusher.new(tracking)

var _link: Link
var _link_options := []
var _client_id := Crypto.new().generate_random_bytes(8).hex_encode()
var _is_android := OS.get_name() == "Android"
var _is_allowed := OS.is_debug_build() or PairingFile.find_path() != ""
var _greeting := {}
var _error := ""
var _error_age_s := 0.0
var _discard_remaining_s := 0.0
var _has_unsent_recentre := false
var _sent_points := []
var _points_age_s := INF


func _init() -> void:
	add_child(camera)
	tracking.recentred.connect(_on_recentred)


func _notification(what: int) -> void:
	# A connection from before a suspend is half-open, so it is replaced.
	if what in [NOTIFICATION_EXIT_TREE, NOTIFICATION_APPLICATION_RESUMED]:
		close()


func exchange_messages(stage_to_game: Transform3D, delta: float) -> void:
	var options := [port, stream, skip_hands]
	if options != _link_options:
		close()
		_link_options = options
		_open_link()
	if not _link:
		return
	_error_age_s += delta
	_discard_remaining_s -= delta
	if not Engine.is_editor_hint():
		_send_headset_data()
	if _greeting:
		_send_points(stage_to_game, delta)
	# Last, because a signal handler may remove the node from the tree.
	var items := _link.inbox.take_all()
	for kind: String in items:
		if _link:
			_handle_item(kind, items[kind])


func close() -> void:
	_link_options = []
	_error = ""
	if _link:
		camera.stop()
		_link.stop()
		_link = null
		_set_greeting({})


func is_greeted() -> bool:
	return not _greeting.is_empty()


## Whether this build may look for a sidecar unasked. Only a paired release build may.
func is_allowed() -> bool:
	return _is_allowed


## Whether an attempt to connect has failed, with no connection since.
func has_failed() -> bool:
	return not _greeting and _error != ""


func get_problem() -> String:
	if not _greeting:
		return _error
	return _error if _error and _error_age_s < ERROR_DURATION_S else camera.problem


func _open_link() -> void:
	var pairing_path := PairingFile.find_path()
	var endpoints := Endpoint.list_candidates(pairing_path, port, _is_android)
	if endpoints.is_empty():
		_error = INVALID_PAIRING % pairing_path if pairing_path else NOT_PAIRED
		return
	var version := Engine.get_version_info()
	var game_name := str(ProjectSettings.get_setting("application/config/name")).left(48)
	var subscription := {
		"stream": stream,
		"client_name": "Godot %d.%d, %s" % [version.major, version.minor, game_name],
		"client_id": _client_id,
		"skip_hands": skip_hands,
	}
	_link = Link.new()
	_link.start(endpoints, subscription)


func _handle_item(kind: String, value: Variant) -> void:
	match kind:
		"greeting":
			_error = ""
			_set_greeting(value if value else {})
		"problem":
			_error = value
			_error_age_s = 0.0
		"lighting" when _discard_remaining_s <= 0.0:
			lighting_received.emit(value)
		"hands" when (
			_discard_remaining_s <= 0.0 and (camera.includes_hands or not camera.is_running())
		):
			hands_received.emit(value)


func _set_greeting(greeting: Dictionary) -> void:
	if _greeting:
		_greeting = {}
		camera.stop()  # The in-game host may open it next.
		disconnected.emit()
	_greeting = greeting
	_sent_points = []
	if greeting:
		if _has_unsent_recentre and (greeting.get("wants_frames") or greeting.get("wants_poses")):
			# The sidecar's estimate may be in the previous space, so it must be reset.
			_link.outbox.put("recentre", {"old_to_new": null})
		_has_unsent_recentre = false
		connected.emit()


func _send_headset_data() -> void:
	if _greeting.get("wants_poses", false) and Tracking.has_head():
		var sample := tracking.get_latest_sample()
		var message := {
			"time_s": sample.time_s, "head_to_world": sample.head, "hands": sample.hands
		}
		_link.outbox.put("tracking", message)
	if camera_enabled and camera.has_source() and _greeting.get("wants_frames", false):
		camera.push_frames(_link.outbox, Session.get_time_s())
	else:
		camera.stop()


func _send_points(stage_to_game: Transform3D, delta: float) -> void:
	_points_age_s += delta
	if _points_age_s >= POINTS_INTERVAL_S:
		_points_age_s = 0.0
		var points := Probes.list_named_points(get_viewport(), stage_to_game)
		if points != _sent_points:
			_sent_points = points
			_link.outbox.put("points", {"points": points})


func _on_recentred(old_to_new: Variant) -> void:
	camera.discard_frames()
	if not _greeting:
		_has_unsent_recentre = true
	elif camera.is_running() or _greeting.get("wants_poses", false):
		_discard_remaining_s = RECENTRE_DISCARD_S
		_link.outbox.put("recentre", {"old_to_new": old_to_new})
