extends Node3D
## A still life under the room's light, with a pin that points at the key light.
##
## On a screen the view follows the real camera. `--xr-mode on` runs it in a headset, and
## `-- --port=N` names the sidecar's port.

const Room := preload("res://addons/roomlight/roomlight.gd")

## The table's offset from the first camera pose: ahead of it, and below the hands.
const TABLE_AHEAD_M := 0.8
const TABLE_BELOW_M := 0.42

var _table_placed := false

@onready var _room: Room = $Roomlight
@onready var _camera: Camera3D = $Origin/Camera


func _ready() -> void:
	for argument in OS.get_cmdline_user_args():
		if argument.begins_with("--port="):
			_room.port = argument.trim_prefix("--port=").to_int()
	var xr := XRServer.find_interface("OpenXR")
	if xr and xr.is_initialized():
		get_viewport().use_xr = true
	else:
		_room.lighting_changed.connect(_follow_lighting)
		_room.hands_changed.connect(_follow_hands)


func _process(_delta: float) -> void:
	var lighting := _room.lighting
	var key := lighting.key if lighting else null
	$Table/Pointer.visible = key != null
	$Table/Pointer.global_basis = Basis(Quaternion(Vector3.UP, $Sun.global_basis.z.normalized()))
	if _room.problem or not lighting:
		$Status.text = _room.problem if _room.problem else "Waiting for light."
	elif key:
		$Status.text = "Key light: %d K, %d%% sure" % [key.kelvin, 100.0 * key.confidence]
	else:
		$Status.text = "Ambient light only"


func _follow_lighting(lighting: Room.Lighting) -> void:
	if lighting.world_locked and not _table_placed:
		_table_placed = true
		var pose := lighting.camera_to_world
		_camera.transform = pose
		$Table.position = pose * (Vector3.FORWARD * TABLE_AHEAD_M)
		$Table.position.y = minf($Table.position.y, pose.origin.y - TABLE_BELOW_M)
		$Table.rotation.y = pose.basis.get_euler().y


func _follow_hands(cutout: Room.Cutout) -> void:
	if cutout.world_locked:
		_camera.transform = cutout.camera_to_world
	if cutout.patches:
		_camera.fov = clampf(cutout.patches[0].fov_deg, 10.0, 150.0)
