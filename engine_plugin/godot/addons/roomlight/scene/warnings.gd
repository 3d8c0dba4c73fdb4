@tool
extends RefCounted
## The warnings of a Roomlight node, in the editor and at run time.

const STAGE := 1
## Exists only with the OpenXR vendors plugin.
const META_PASSTHROUGH_SETTING := "xr/openxr/extensions/meta/passthrough"
const INACTIVE_NODE := "Another Roomlight node is active. This one waits until that one is removed."


## Returns "" unless the current camera culls the hands or the key light.
static func get_layer_warning(viewport: Viewport, hand_layers: int, key_light: Variant) -> String:
	var camera := viewport.get_camera_3d()
	if camera and hand_layers and not hand_layers & camera.cull_mask:
		return "The hands are invisible: the camera's cull_mask excludes hand_layers."
	if camera and is_instance_valid(key_light) and not key_light.layers & camera.cull_mask:
		return "The camera's cull_mask excludes the layers of the light %s." % key_light.name
	return ""


static func list_warnings(
	node: Node, light: Light3D, saved_lighting_error: String, uses_passthrough_camera: bool
) -> PackedStringArray:
	var scene := node.owner if node.owner else node
	var get_setting := ProjectSettings.get_setting
	var duplicates := scene.find_children("*", "", true, false).filter(
		func(other: Node) -> bool: return other != node and other.get_script() == node.get_script()
	)
	var space := int(get_setting.call("xr/openxr/reference_space", STAGE))  # It may be a String.
	var conditions := {
		saved_lighting_error: saved_lighting_error != "",
		"This scene has another Roomlight node. Only the first one is active.":
		not duplicates.is_empty(),
		"Light must be a DirectionalLight3D or an OmniLight3D.": light is SpotLight3D,
		"Light is hidden, so the room's key light will not show.": light and not light.visible,
		"Light's bake mode is Static, so lightmaps will not follow the room. Set it to Dynamic.":
		light and light.light_bake_mode == Light3D.BAKE_STATIC,
		"A LightmapGI replaces the room's ambient light on whatever it lights.":
		not scene.find_children("*", "LightmapGI").is_empty(),
		"Turn off physical light units: the room's light is in the camera's units, where 1 is white.":
		get_setting.call("rendering/lights_and_shadows/use_physical_light_units", false),
		"A sidecar with an OpenXR session of its own needs the project's reference space to be Stage.":
		get_setting.call("xr/openxr/enabled", false) and space != STAGE,
		"Meta requires passthrough for camera access. Turn on %s." % META_PASSTHROUGH_SETTING:
		uses_passthrough_camera and not get_setting.call(META_PASSTHROUGH_SETTING, true),
	}
	return conditions.keys().filter(func(text: String) -> bool: return conditions[text])
