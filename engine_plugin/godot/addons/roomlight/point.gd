@tool
class_name RoomlightPoint
extends Marker3D
## Requests the lighting at this position, and applies it to nearby objects.
##
## It lights its parent, the parent's descendants and all other geometry whose GI mode is Dynamic,
## while they are within [member reach]. The key light and its shadows remain global.

const GROUP := &"roomlight_points"

## The half-extent of the lit box along each axis, in game units.
@export_range(0.05, 5.0, 0.01, "or_greater") var reach := 0.5

var _lit_instances: Array[GeometryInstance3D] = []


func _enter_tree() -> void:
	add_to_group(GROUP)
	_enable_dynamic_gi_on_neighbours.call_deferred()  # Later siblings are not in the tree yet.


func _exit_tree() -> void:
	for index in _lit_instances.size():
		if is_instance_valid(_lit_instances[index]):
			_lit_instances[index].gi_mode = _lit_instances[index].gi_mode
	_lit_instances.clear()


func _get_configuration_warnings() -> PackedStringArray:
	if get_parent().find_children("*", "GeometryInstance3D") or get_parent() is GeometryInstance3D:
		return []
	return ["Put this under or beside the meshes that it should light."]


## Its key in [member RoomlightLighting.points], which is stable across runs of the same scene.
func get_id() -> String:
	var scene := (
		get_tree().edited_scene_root if Engine.is_editor_hint() else get_tree().current_scene
	)
	var path := scene.get_path_to(self) if scene else get_path()
	return "%s-%x" % [name.left(12), str(path).hash()]


func _enable_dynamic_gi_on_neighbours() -> void:
	if not is_inside_tree():
		return
	for node: Node in get_parent().find_children("*", "", true, false) + [get_parent()]:
		if node is GeometryInstance3D:
			_lit_instances.append(node)
			var flag := RenderingServer.INSTANCE_FLAG_USE_DYNAMIC_GI
			RenderingServer.instance_geometry_set_flag(node.get_instance(), flag, true)
