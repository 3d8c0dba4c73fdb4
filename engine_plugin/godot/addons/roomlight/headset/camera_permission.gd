@tool
extends RefCounted
## Android's runtime permissions for the camera. Other platforms have none.

const CAMERA := "android.permission.CAMERA"
## On Horizon OS, Godot activates a feed only with all three, and otherwise opens the dialog again.
const HORIZON_OS_PERMISSIONS: Array[String] = [
	CAMERA, "horizonos.permission.AVATAR_CAMERA", "horizonos.permission.HEADSET_CAMERA"
]

var _required: Array[String] = []


func _init() -> void:
	if OS.get_name() == "Android":
		_required.assign(HORIZON_OS_PERMISSIONS if OS.has_feature("horizonos") else [CAMERA])


## Names the permissions that are missing. Empty when all are granted.
func get_problem() -> String:
	var granted := _get_granted()
	var missing := _required.filter(func(name: String) -> bool: return name not in granted)
	if missing.is_empty():
		return ""
	var status := "only partly granted" if missing.size() < _required.size() else "not granted"
	return (
		"The camera permission is %s: %s missing. " % [status, ", ".join(missing)]
		+ "Allow every camera in the app's settings, and tick Camera in the export preset."
	)


## Opens the system's dialog for all the required permissions.
func request() -> void:
	OS.request_permission("CAMERA")


func _get_granted() -> PackedStringArray:
	return OS.get_granted_permissions() if _required else PackedStringArray()
