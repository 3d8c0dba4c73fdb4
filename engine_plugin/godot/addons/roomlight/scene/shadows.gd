@tool
extends RefCounted
## Passes the key light and its share of the irradiance to each shadow catcher.

const Ambient := preload("ambient.gd")
const Catcher := preload("../shadow_catcher.gd")
const Lights := preload("lights.gd")
const Part := preload("../part.gd")

var _catchers := []


func update_key_fractions(lights: Lights, ambient: Ambient, to_game: Transform3D) -> void:
	_catchers.clear()
	var has_key := lights.key.light and lights.key.light.is_visible_in_tree()
	var key_luminance := lights.key.radiance.dot(Part.LUMA) if has_key else 0.0
	for catcher: Catcher in lights.get_tree().get_nodes_in_group(Catcher.GROUP):
		if catcher.mesh and catcher.get_world_3d() == lights.get_world_3d():
			var normal := (catcher.global_basis.y * to_game.basis).normalized()
			var direct := key_luminance * maxf(lights.key.direction.dot(normal), 0.0)
			var other := lights.get_shadow_radiance(ambient, normal).dot(Part.LUMA)
			var key_fraction := direct / maxf(direct + other, 1e-9)
			catcher.set_light_fractions(key_fraction, 1.0 - key_fraction)
			_catchers.append(catcher)


## Call just before a frame is drawn, when the casters have their final transforms.
func prepare_draw(lights: Lights) -> void:
	var key_light := lights.key.light if is_instance_valid(lights.key.light) else null
	for catcher: Variant in _catchers:
		if is_instance_valid(catcher) and catcher.is_inside_tree() and catcher.is_visible_in_tree():
			catcher.update_shadows(key_light, lights.key.angular_size_deg)


func release() -> void:
	for catcher: Variant in _catchers:
		if is_instance_valid(catcher):
			catcher.set_light_fractions(0.0, 0.0)
	_catchers.clear()
