@tool
extends RefCounted
## Makes all of a world's geometry sample lightmap probes, without changing any node's gi_mode.

const NodeIndex := preload("node_index.gd")

var _world: World3D
var _index: NodeIndex


func _init(viewport: Viewport) -> void:
	_world = viewport.find_world_3d()
	_index = NodeIndex.new(viewport.get_tree(), "GeometryInstance3D")
	_index.node_added.connect(_set_flag.bind(true))
	for node in _index.list_nodes():
		_set_flag(node, true)


func release() -> void:
	for node: GeometryInstance3D in _index.list_nodes():
		_set_flag(node, node.gi_mode == GeometryInstance3D.GI_MODE_DYNAMIC)


func _set_flag(node: GeometryInstance3D, is_enabled: bool) -> void:
	if node.is_inside_tree() and node.get_viewport().find_world_3d() == _world:
		RenderingServer.instance_geometry_set_flag(
			node.get_instance(), RenderingServer.INSTANCE_FLAG_USE_DYNAMIC_GI, is_enabled
		)
