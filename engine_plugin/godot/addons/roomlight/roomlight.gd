@tool
class_name Roomlight
extends Node
## Lights the scene like the room the player stands in, and shows their real hands in it.
##
## Add one anywhere in the scene. It estimates in the game, or uses [code]roomlight serve[/code].
## The scene keeps its own lighting until the first update, and removing the node restores it.

## Emitted when the sidecar's greeting arrives.
signal connected
## Emitted when the connection is lost. The scene keeps its last lighting, and the node reconnects.
signal disconnected
## Emitted when [member lighting] changes.
signal lighting_changed(lighting: Lighting)
## Emitted when the room's light changes suddenly, as when a lamp is switched, even while frozen.
signal light_switched
## Emitted for each frame's cut-out, which has no patches when no hand is in view.
signal hands_changed(cutout: Cutout)
## Emitted when [member problem] changes.
signal problem_changed(problem: String)

enum Mode { AUTOMATIC, IN_GAME, SIDECAR }
enum Preset { AUTO, DESKTOP, QUEST }
enum HandStyle { AUTO, CAMERA_PIXELS, PASSTHROUGH, OFF }

const Activation := preload("scene/activation.gd")
const Client := preload("link/client.gd")
const Cutout := preload("scene/cutout.gd")
const Hands := preload("scene/hands.gd")
const InGameHost := preload("in_game/host.gd")
const Lens := preload("lens.gd")
const Lighting := preload("lighting.gd")
const LightingSelector := preload("scene/lighting_selector.gd")
const LightSettings := preload("scene/light_settings.gd")
const Part := preload("part.gd")
const RealTimeClock := preload("scene/real_time_clock.gd")
const SceneLight := preload("scene/scene_light.gd")
const Tracking := preload("headset/tracking.gd")
const Warnings := preload("scene/warnings.gd")

## The project setting that disables the network and the camera when it is false.
const ENABLED_SETTING := "roomlight/enabled"
## The interval at which properties are read, and hand joints too while no hands are drawn.
const POLL_INTERVAL_S := 0.05

## Where the light is estimated. Automatic uses a sidecar if one answers, and otherwise the game.
## In a release build it opens no socket, unless the build is paired.
@export var mode := Mode.AUTOMATIC:
	set(value):
		mode = value
		update_configuration_warnings()
## The fraction of one CPU core that estimating the light in the game may use.
@export_range(0.02, 1.0, 0.01) var cpu_budget := 0.25
## The DirectionalLight3D or OmniLight3D to move. Empty: the scene's first sun, or a new one.
@export var light: Light3D:
	set(value):
		light = value
		update_configuration_warnings()
## Quest has one light, with the rest folded into ambient, and reflections once a second.
## Auto is Quest on Android.
@export var preset := Preset.AUTO
## Passthrough cuts a hole where the hands are. Auto does so when the viewport is transparent.
@export var hands := HandStyle.AUTO
## Lights the scene until live light arrives, or with no sidecar at all.
@export var saved_lighting: Lighting:
	set(value):
		saved_lighting = value
		update_configuration_warnings()
		if is_inside_tree():
			_load_saved_lighting(not is_connected_to_sidecar())
## Displays [member saved_lighting] even while live light arrives.
@export var hold_saved_lighting := false
## Keeps [member lighting] as it is. [member live_lighting] is still updated.
@export var frozen := false
## Shows the room's light in the editor's viewport. None of it is saved into the scene.
@export var preview_in_editor := false
@export_tool_button("Keep the live light") var keep_button := keep_lighting

@export_group("Light")
## When disabled, the scene's light is unchanged and the room's key light is folded into ambient.
@export var key := Part.new():
	set(value):
		key = value if value else Part.new()
## Up to three more lights, without shadows. When off they are folded into ambient.
@export var lesser := Part.new():
	set(value):
		lesser = value if value else Part.new()
## When disabled, the scene keeps its own ambient light.
@export var ambient := Part.new():
	set(value):
		ambient = value if value else Part.new()
## The room's specular reflections.
@export var reflections := Part.new():
	set(value):
		reflections = value if value else Part.new()
## White ambient light is added until the mean luminance of the whole light reaches this.
@export_range(0.0, 1.0, 0.01, "or_greater") var min_brightness := 0.0
## The whole light is scaled down until its mean luminance is at most this.
@export_range(0.0, 16.0, 0.01, "or_greater") var max_brightness := 8.0
## Whether the key light casts shadows.
@export var shadows := true
## The time constant of the exponential smoothing of lights and ambient.
@export_range(0.0, 2.0, 0.01, "suffix:s") var glide_s := 0.15
## The minimum interval between two bakes of the sky.
@export_range(0.0, 5.0, 0.01, "suffix:s") var reflection_interval_s := 0.2
## Replaces the scene's visible sky with the room. Otherwise a visible sky is also reflected.
@export var replace_sky := false

@export_group("Layers")
## The render layers of the hands. With none set, they use the current camera's first layer.
@export_flags_3d_render var hand_layers := 0
## The layers that the lights made by this node illuminate, within the key light's own cull mask.
@export_flags_3d_render var light_cull_mask := 0xFFFFF

@export_group("Camera", "camera_")
## Opens the camera: to estimate in the game, or for a sidecar that has no source.
@export var camera_enabled := true:
	set(value):
		camera_enabled = value
		update_configuration_warnings()
## Reads 30 larger frames per second for hand cut-outs, instead of 5 for lighting only.
@export var camera_hands := false
## The latency from capture to arrival. Adjust it if hands slide as the head turns.
@export_range(0.0, 0.3, 0.001, "suffix:s") var camera_delay_s := 0.06
## A substring of a CameraFeed's name. Empty selects only the Quest's passthrough camera.
@export var camera_name := "":
	set(value):
		camera_name = value
		update_configuration_warnings()
## Intrinsics and mount for a camera whose characteristics Android does not report.
@export var camera_lens: Lens
## Any texture, such as a video's or a viewport's, in place of the camera.
@export var camera_texture: Texture2D
## A capture directory that plays in a loop, in place of the camera, when estimating in the game.
@export_global_dir var camera_capture := ""

@export_group("Sidecar")
## On this machine, or forwarded by adb. A pairing file adds a second address.
@export_range(1, 65535) var port := 47051
## The stream's name. Each headset that shares a sidecar needs a distinct one.
@export var stream := ""

## The displayed lighting; null before the first. An assigned value is treated as a live one.
var lighting: Lighting:
	get:
		return _selector.displayed
	set(value):
		_selector.set_live(value)
		_update_selection()
## The latest estimate, even while frozen or holding the saved lighting; null before the first.
var live_lighting: Lighting:
	get:
		return _selector.live
## The room's brightness relative to when it was first seen. It follows [member live_lighting].
var room_level: float:
	get:
		var source := live_lighting if live_lighting else lighting
		return source.room_level if source else 1.0
## The current error, as one human-readable line; empty when there is none.
var problem := ""
## While true, no sidecar or camera is used, and a script assigns [member lighting].
var is_driven_externally := false

var _client := Client.new()
var _in_game := InGameHost.new(_client.tracking)
var _scene_light := SceneLight.new()
var _hands := Hands.new()
var _selector := LightingSelector.new()
var _clock := RealTimeClock.new()
var _settings := LightSettings.new()
var _poll_age_s := INF


func _init() -> void:
	process_mode = PROCESS_MODE_ALWAYS  # Real hands do not pause.
	process_priority = 1000  # After the game has moved its XR origin.
	physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	for child: Node in [_client, _in_game, _scene_light, _hands]:
		add_child(child, false, INTERNAL_MODE_BACK)
	_client.connected.connect(connected.emit)
	_client.disconnected.connect(disconnected.emit)
	_client.lighting_received.connect(func(received: Lighting) -> void: lighting = received)
	_client.hands_received.connect(_hands.show_cutout)
	_client.hands_received.connect(hands_changed.emit)
	_in_game.lighting_estimated.connect(_client.lighting_received.emit)
	_in_game.hands_estimated.connect(_client.hands_received.emit)
	_client.tracking.recentred.connect(_on_recentred)
	_selector.displayed_changed.connect(lighting_changed.emit)
	_selector.light_switched.connect(light_switched.emit)


func _enter_tree() -> void:
	RenderingServer.frame_pre_draw.connect(_on_frame_pre_draw)


func _ready() -> void:
	_load_saved_lighting(false)
	_try_activate()


func _exit_tree() -> void:
	RenderingServer.frame_pre_draw.disconnect(_on_frame_pre_draw)
	Activation.deactivate(self, live_lighting)


func _process(scaled_delta: float) -> void:
	var delta := _clock.measure_delta(scaled_delta)
	var stage_to_game := Tracking.get_stage_to_game(get_viewport())
	_poll_age_s += delta
	var is_poll_due := _poll_age_s >= minf(POLL_INTERVAL_S, glide_s)
	if is_poll_due:
		_poll_age_s = 0.0
		_configure_sources()
	_try_activate()
	if _is_displayed() and _is_enabled() and not is_driven_externally:
		_update_sources(stage_to_game, delta)
	else:
		_client.close()
		_in_game.suspend()
	if is_poll_due:
		_update_selection()
	_apply_lighting(delta)
	if is_inside_tree() and not _hands.is_idle():  # A signal handler may have removed the node.
		_draw_hands(stage_to_game, delta)
	if is_inside_tree() and is_poll_due:
		_report_problem(_find_problem())


func _get_configuration_warnings() -> PackedStringArray:
	var warnings := Warnings.list_warnings(
		self, light, _get_saved_lighting_error(), camera_enabled and not camera_name
	)
	if mode != Mode.SIDECAR and not InGameHost.Estimator.is_installed():
		warnings.append(InGameHost.Estimator.NOT_INSTALLED)
	return warnings


## Returns the active node of the world that [param node] is in; null if there is none.
static func find_active(node: Node) -> Node:
	return Activation.find_active_node(node.get_viewport())


## The first node in a world is active. Any other waits until that one leaves the tree.
func is_active() -> bool:
	return is_in_group(Activation.ACTIVE_GROUP)


func is_connected_to_sidecar() -> bool:
	return _client.is_greeted()


## Copies [member lighting] to [member saved_lighting]. It includes a small panorama of the room.
func keep_lighting() -> void:
	if not lighting:
		push_warning(
			"roomlight: No light to keep yet. Start the sidecar and tick Preview In Editor."
		)
		return
	saved_lighting = lighting
	if Engine.is_editor_hint():
		Engine.get_singleton(&"EditorInterface").mark_scene_as_unsaved()


## The room as estimated in the game, for [method restore_room]. It includes a small panorama.
## Empty before the first estimate. It waits for the estimate in progress.
func save_room() -> PackedByteArray:
	return _in_game.save_room()


## Lights the scene as the saved room was lit. The camera's frames then correct it.
## An empty array does nothing.
func restore_room(room: PackedByteArray) -> void:
	_in_game.restore_room(room)


func _is_displayed() -> bool:
	return is_active() and (preview_in_editor or not Engine.is_editor_hint())


func _try_activate() -> void:
	if not is_active() and Activation.try_activate(self):
		var last_lighting := Activation.get_last_lighting(get_tree())
		if last_lighting:
			lighting = last_lighting


func _apply_lighting(delta: float) -> void:
	if not is_inside_tree() or not _is_displayed() or not lighting:
		_scene_light.release()
		return
	var to_game := Tracking.get_stage_to_game(get_viewport())
	if not lighting.world_locked:
		to_game *= _selector.update_anchor(to_game.affine_inverse() * _get_camera_to_game())
	_settings.light = light if is_instance_valid(light) else null
	_scene_light.apply(_settings, lighting, to_game, delta)


## Scene changes, tweens and deferred calls all run after _process, in the same frame.
func _on_frame_pre_draw() -> void:
	_try_activate()
	if lighting and _is_displayed() and _scene_light.is_outdated():
		_apply_lighting(0.0)
	_scene_light.prepare_draw()


func _draw_hands(stage_to_game: Transform3D, delta: float) -> void:
	var draws_holes := hands == HandStyle.PASSTHROUGH
	draws_holes = draws_holes or hands == HandStyle.AUTO and get_viewport().transparent_bg
	var camera := get_viewport().get_camera_3d()
	var camera_layers := camera.cull_mask if camera else 1
	_hands.layers = hand_layers if hand_layers else camera_layers & -camera_layers
	_hands.draw(
		stage_to_game if _hands.is_world_locked() else _get_camera_to_game(), draws_holes, delta
	)


func _find_problem() -> String:
	if not is_active() and not Engine.is_editor_hint():
		return Warnings.INACTIVE_NODE
	var source: Node = _in_game if _in_game.is_active else _client
	for text: String in [source.get_problem(), _get_saved_lighting_error()]:
		if text:
			return text
	return Warnings.get_layer_warning(get_viewport(), hand_layers, _scene_light.lights.key.light)


func _update_sources(stage_to_game: Transform3D, delta: float) -> void:
	var now_s := Client.Session.get_time_s()
	_client.tracking.record_sample(now_s)
	var uses_sidecar := mode == Mode.SIDECAR or mode == Mode.AUTOMATIC and _client.is_allowed()
	if uses_sidecar:
		_client.exchange_messages(stage_to_game, delta)
	else:
		_client.close()
	var is_fallback := mode == Mode.AUTOMATIC and _client.has_failed() and _in_game.is_usable()
	if is_inside_tree() and (is_fallback or not uses_sidecar):
		_in_game.update(now_s, stage_to_game)
	else:
		_in_game.suspend()


func _configure_sources() -> void:
	_client.port = port
	_client.stream = stream
	_client.skip_hands = hands == HandStyle.OFF
	_client.camera_enabled = camera_enabled
	_in_game.camera_enabled = camera_enabled and not Engine.is_editor_hint()
	_in_game.capture_directory = camera_capture
	_in_game.cpu_budget = cpu_budget
	for camera: InGameHost.LiveCamera in [_client.camera, _in_game.camera]:
		camera.feed_name = camera_name
		camera.texture = camera_texture
		camera.lens = camera_lens
		camera.delay_s = camera_delay_s
	_client.camera.includes_hands = camera_hands
	_in_game.camera.includes_hands = camera_hands and hands != HandStyle.OFF
	var places_hands := camera_hands or not _hands.is_idle()
	_client.tracking.hands_interval_s = 0.0 if places_hands else POLL_INTERVAL_S


func _update_selection() -> void:
	_settings.is_quest = (
		preset == Preset.QUEST or preset == Preset.AUTO and OS.get_name() == "Android"
	)
	_settings.key = key
	_settings.lesser = lesser
	_settings.ambient = ambient
	_settings.reflections = reflections
	_settings.shadows = shadows
	_settings.glide_s = glide_s
	_settings.reflection_interval_s = reflection_interval_s
	_settings.replace_sky = replace_sky
	_settings.frozen = frozen
	_settings.hold_saved_lighting = hold_saved_lighting
	_settings.min_brightness = min_brightness
	_settings.max_brightness = max_brightness
	_settings.light_cull_mask = light_cull_mask
	_selector.update(_settings)


func _is_enabled() -> bool:
	if not ProjectSettings.has_setting(ENABLED_SETTING):
		return true
	return ProjectSettings.get_setting_with_override(ENABLED_SETTING)


func _load_saved_lighting(replaces_live: bool) -> void:
	_selector.set_saved(null if _get_saved_lighting_error() else saved_lighting, replaces_live)
	_update_selection()


func _get_saved_lighting_error() -> String:
	return saved_lighting.get_validation_error() if saved_lighting else ""


## The transform for results in camera space, whose frames had no pose.
func _get_camera_to_game() -> Transform3D:
	var camera := get_viewport().get_camera_3d()
	var pose := camera.global_transform if camera else Transform3D.IDENTITY
	return pose.scaled_local(Vector3.ONE * XRServer.world_scale)


func _on_recentred(old_to_new: Variant) -> void:
	_hands.show_cutout(null)
	if old_to_new != null and lighting and lighting.world_locked:
		_scene_light.transform_lighting(old_to_new)


func _report_problem(text: String) -> void:
	if text != problem:
		problem = text
		if text:
			push_warning("roomlight: " + text)
		problem_changed.emit(text)
