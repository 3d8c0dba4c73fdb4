@tool
extends RefCounted
## Keeps one Roomlight node active in each World3D, and passes the live lighting to the next one.

const Lighting := preload("../lighting.gd")

const ACTIVE_GROUP := &"roomlight_active"
## Metadata of the SceneTree, which outlives scenes but not the RenderingServer.
const LAST_LIGHTING_META := &"roomlight_last_lighting"


static func find_active_node(viewport: Viewport) -> Node:
	for node in viewport.get_tree().get_nodes_in_group(ACTIVE_GROUP):
		if node.get_viewport().find_world_3d() == viewport.find_world_3d():
			return node
	return null


## Returns whether [param node] became active.
static func try_activate(node: Node) -> bool:
	if find_active_node(node.get_viewport()):
		return false
	node.add_to_group(ACTIVE_GROUP)
	return true


static func deactivate(node: Node, live_lighting: Lighting) -> void:
	if node.is_in_group(ACTIVE_GROUP):
		node.remove_from_group(ACTIVE_GROUP)
		if not Engine.is_editor_hint():
			node.get_tree().set_meta(LAST_LIGHTING_META, live_lighting)


## The live lighting of the last node that left [param tree]; null if there is none.
static func get_last_lighting(tree: SceneTree) -> Lighting:
	return tree.get_meta(LAST_LIGHTING_META) if tree.has_meta(LAST_LIGHTING_META) else null
