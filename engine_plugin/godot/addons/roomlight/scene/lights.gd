@tool
extends Node3D
## The key light and the lesser lights. It owns any Light3D that the scene does not supply.

const Ambient := preload("ambient.gd")
const LightInterpolator := preload("light_interpolator.gd")
const Lamp := preload("../lamp.gd")
const Lighting := preload("../lighting.gd")
const Part := preload("../part.gd")
const SrgbKeySplitter := preload("srgb_key_splitter.gd")

const SLOT_COUNT := 4
const ALL_LAYERS := 0xFFFFF
## A short distance gives hand-held objects high-resolution shadows.
const SHADOW_DISTANCE_M := 8.0
## A lesser light below this radiance is hidden, which saves its rendering cost.
const MIN_VISIBLE_RADIANCE := 1e-3

var key := LightInterpolator.new()
## One for each slot, so that lamps whose ranks cross keep their lights.
var lesser: Array[LightInterpolator] = []
## True when a sun has entered or left the tree since the key light was chosen.
var is_key_outdated := false

var _blends_in_srgb := RenderingServer.get_current_rendering_method() == "gl_compatibility"
var _fallback_key := DirectionalLight3D.new()
var _splitter := SrgbKeySplitter.new()


func _init() -> void:
	_fallback_key.visible = false
	_fallback_key.layers = ALL_LAYERS
	_fallback_key.directional_shadow_mode = DirectionalLight3D.SHADOW_PARALLEL_2_SPLITS
	add_child(_fallback_key)
	add_child(_splitter)
	for index in SLOT_COUNT:
		var node := DirectionalLight3D.new()
		node.sky_mode = DirectionalLight3D.SKY_MODE_LIGHT_ONLY
		node.visible = false
		add_child(node)
		lesser.append(LightInterpolator.new())
		lesser[index].acquire_light(node)


func _enter_tree() -> void:
	get_tree().node_added.connect(_on_node_added_or_removed)
	get_tree().node_removed.connect(_on_node_added_or_removed)


func _exit_tree() -> void:
	get_tree().node_added.disconnect(_on_node_added_or_removed)
	get_tree().node_removed.disconnect(_on_node_added_or_removed)


## A null [param node] selects the scene's first directional light, or else the fallback light.
func acquire_key(node: Light3D) -> void:
	if node and not node.is_inside_tree():
		node = null
	if is_instance_valid(key.light) and node in [null, key.light] and not is_key_outdated:
		return
	is_key_outdated = false
	if not node:
		node = _fallback_key
		var scene := get_tree().edited_scene_root if Engine.is_editor_hint() else get_viewport()
		for sun: Light3D in scene.find_children("*", "DirectionalLight3D", true, false):
			var is_own_child := is_ancestor_of(sun)
			if (
				not is_own_child
				and sun.is_visible_in_tree()
				and sun.get_world_3d() == get_world_3d()
			):
				node = sun
				break
	key.acquire_light(node)
	_fallback_key.visible = node == _fallback_key


func release() -> void:
	release_key()
	for interpolator in lesser:
		interpolator.light.visible = false


func release_key() -> void:
	is_key_outdated = false
	key.release_light()
	_splitter.release()
	_fallback_key.visible = false


func update_key(
	lighting: Lighting,
	part: Part,
	ambient: Ambient,
	to_game: Transform3D,
	shadows: bool,
	weight: float
) -> void:
	var radiance := lighting.key.get_radiance(lighting.gain) if lighting.key else Vector3.ZERO
	key.interpolate_towards(lighting.key, part.apply_limits(radiance), weight)
	if shadows and _blends_in_srgb:
		_splitter.apply(key, to_game, get_shadow_radiance(ambient, key.direction))
	else:
		_splitter.release()
		key.apply_to_node(to_game, shadows, key.radiance)


func update_key_shadow(world_scale: float) -> void:
	if key.light and key.light.shadow_enabled:
		_fallback_key.directional_shadow_max_distance = SHADOW_DISTANCE_M * world_scale
		key.apply_shadow_settings(world_scale)


## A null [param lighting] fades the lesser lights out.
func update_lesser(lighting: Lighting, part: Part, to_game: Transform3D, weight: float) -> void:
	var lamps_by_slot: Array[Lamp] = []
	lamps_by_slot.resize(SLOT_COUNT)
	for index in mini(lighting.lesser.size(), Lighting.MAX_LESSER) if lighting else 0:
		var lamp: Lamp = lighting.lesser[index]
		var has_slot := lamp.slot >= 1 and lamp.slot <= SLOT_COUNT
		lamps_by_slot[lamp.slot - 1 if has_slot else index] = lamp
	for index in SLOT_COUNT:
		var lamp := lamps_by_slot[index]
		var target := part.apply_limits(lamp.get_radiance(lighting.gain)) if lamp else Vector3.ZERO
		lesser[index].interpolate_towards(lamp, target, weight)
	for interpolator in lesser:
		interpolator.light.visible = interpolator.radiance.length() > MIN_VISIBLE_RADIANCE
		if interpolator.light.visible:
			interpolator.apply_to_node(to_game, false, interpolator.radiance)


## The lesser lights illuminate what the key light does, for the same cameras.
func update_layers(cull_mask: int) -> void:
	if _fallback_key.light_cull_mask != cull_mask:
		_fallback_key.light_cull_mask = cull_mask
	var reference := key.light if key.light else _fallback_key
	for interpolator in lesser:
		interpolator.set_if_changed(&"layers", reference.layers)
		interpolator.set_if_changed(&"light_cull_mask", reference.light_cull_mask & cull_mask)


## The radiance of a white diffuse surface with this normal, in the key light's shadow.
func get_shadow_radiance(ambient: Ambient, normal: Vector3) -> Vector3:
	var sum := ambient.evaluate_diffuse(normal)
	for interpolator in lesser:
		sum += interpolator.radiance * maxf(interpolator.direction.dot(normal), 0.0)
	return sum


func transform_poses(old_to_new: Transform3D) -> void:
	key.transform_pose(old_to_new)
	for interpolator in lesser:
		interpolator.transform_pose(old_to_new)


func _on_node_added_or_removed(node: Node) -> void:
	is_key_outdated = is_key_outdated or node is DirectionalLight3D or is_same(node, key.light)
