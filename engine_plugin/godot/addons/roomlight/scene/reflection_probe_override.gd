@tool
extends RefCounted
## Suspends the scene's ReflectionProbes, which would hide the room behind a capture of the
## background colour or of an earlier light. A probe whose interior property is on is left alone.

const NodeIndex := preload("node_index.gd")

var _world: World3D
var _index: NodeIndex


func _init(viewport: Viewport) -> void:
	_world = viewport.find_world_3d()
	_index = NodeIndex.new(viewport.get_tree(), "ReflectionProbe")


func set_suspended(is_suspended: bool) -> void:
	for probe: ReflectionProbe in _index.list_nodes():
		if probe.is_inside_tree() and probe.get_world_3d() == _world:
			var is_visible := probe.is_visible_in_tree() and (probe.interior or not is_suspended)
			RenderingServer.instance_set_visible(probe.get_instance(), is_visible)
