@tool
extends EditorPlugin
## Adds the project setting that turns off the network and the camera.

const SETTING := preload("roomlight.gd").ENABLED_SETTING


func _enter_tree() -> void:
	if not ProjectSettings.has_setting(SETTING):
		ProjectSettings.set_setting(SETTING, true)
	ProjectSettings.set_initial_value(SETTING, true)
	ProjectSettings.set_as_basic(SETTING, true)
