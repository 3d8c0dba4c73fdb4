@tool
extends RefCounted
## Copies, in a private world, of the meshes that can cast a shadow on one plane.

const NodeIndex := preload("../scene/node_index.gd")

## Meshes without a proxy are checked in rotation, so a large scene has a bounded cost per frame.
const CHECK_COUNT_PER_FRAME := 32
## Ambient occlusion and penumbras are negligible beyond this multiple of a caster's height.
const REACH_PER_HEIGHT := 1.5
## Geometry that rises less than this above the plane, such as a virtual floor, casts no shadow.
const MIN_HEIGHT := 0.002

## The part of the plane that the casters can darken, in its X and Z.
var bounds := Rect2()
var max_height := 0.0
## The middle of the casters' bounding box, in the plane's space.
var centre := Vector3.ZERO

var _scenario: RID
var _material: RID
var _index: NodeIndex
var _unchecked: Array = []
var _proxies: Dictionary[int, Proxy] = {}


class Proxy:
	var instance := RenderingServer.instance_create()
	var base: RID
	var transform: Variant

	func _notification(what: int) -> void:
		if what == NOTIFICATION_PREDELETE:
			RenderingServer.free_rid(instance)


func _init(tree: SceneTree, scenario: RID, material: Material) -> void:
	_scenario = scenario
	_material = material.get_rid()
	_index = NodeIndex.new(tree, "GeometryInstance3D")
	_index.node_added.connect(_on_node_added)


## [param area] is the receiver's extent. A point at height h has its shadow at -h * [param slope]
## from it. Returns whether any proxy changed.
func update(world: World3D, world_to_plane: Transform3D, area: Rect2, slope: Vector2) -> bool:
	if _unchecked.is_empty():
		_unchecked.assign(_index.list_nodes().map(func(node: Node): return node.get_instance_id()))
	var ids := _proxies.keys()
	for count in mini(CHECK_COUNT_PER_FRAME, _unchecked.size()):
		ids.append(_unchecked.pop_back())
	var has_changed := false
	var total_box := AABB()
	max_height = 0.0
	for id: int in ids:
		var node := instance_from_id(id) as GeometryInstance3D
		var box := AABB()
		if _is_caster(node, world):
			box = world_to_plane * node.global_transform * node.get_aabb()
		var shadow := _get_shadow_bounds(box, slope)
		if box.end.y > MIN_HEIGHT and shadow.intersects(area):
			bounds = bounds.merge(shadow) if max_height else shadow
			total_box = total_box.merge(box) if max_height else box
			max_height = total_box.end.y
			has_changed = _update_proxy(node) or has_changed
		else:
			has_changed = _proxies.erase(id) or has_changed
	centre = total_box.get_center()
	return has_changed


## Returns whether the proxy changed. A skinned mesh or a MultiMesh may change on any frame.
func _update_proxy(node: GeometryInstance3D) -> bool:
	var proxy: Proxy = _proxies.get(node.get_instance_id())
	if not proxy or proxy.base != node.get_base():
		proxy = Proxy.new()
		proxy.base = node.get_base()
		_proxies[node.get_instance_id()] = proxy
		RenderingServer.instance_set_base(proxy.instance, proxy.base)
		RenderingServer.instance_set_scenario(proxy.instance, _scenario)
		RenderingServer.instance_geometry_set_material_override(proxy.instance, _material)
		RenderingServer.instance_set_ignore_culling(proxy.instance, true)
	var skin: SkinReference = node.get_skin_reference() if node is MeshInstance3D else null
	if skin:
		RenderingServer.instance_attach_skeleton(proxy.instance, skin.get_skeleton())
	var transform := node.get_global_transform_interpolated()
	if proxy.transform == transform:
		return skin != null or node is MultiMeshInstance3D
	proxy.transform = transform
	RenderingServer.instance_set_transform(proxy.instance, transform)
	return true


func _on_node_added(node: Node) -> void:
	if _unchecked:
		_unchecked.append(node.get_instance_id())


static func _is_caster(node: GeometryInstance3D, world: World3D) -> bool:
	if not (node is MeshInstance3D or node is MultiMeshInstance3D or node is CSGShape3D):
		return false
	if not (node.cast_shadow and node.is_inside_tree() and node.get_base().is_valid()):
		return false
	if node is MeshInstance3D and node.mesh.get_surface_count() == 1:
		var material := node.get_active_material(0) as BaseMaterial3D
		if material and material.transparency == BaseMaterial3D.TRANSPARENCY_ALPHA:
			return false
	return node.is_visible_in_tree() and node.get_world_3d() == world


static func _get_shadow_bounds(box: AABB, slope: Vector2) -> Rect2:
	var footprint := Rect2(box.position.x, box.position.z, box.size.x, box.size.z)
	var height := maxf(box.end.y, 0.0)
	var projected := Rect2(footprint.position - height * slope, footprint.size)
	return footprint.merge(projected).grow(height * REACH_PER_HEIGHT)
