@tool
extends RefCounted
## Interpolates a Light3D towards one lamp of the room.

const KeyShadow := preload("key_shadow.gd")
const Lamp := preload("../lamp.gd")

## Saved by [method acquire_light] and restored by [method release_light].
const DRIVEN_PROPERTIES: Array[StringName] = [
	&"transform",
	&"light_color",
	&"light_energy",
	&"light_size",
	&"light_angular_distance",
	&"shadow_enabled",
	&"shadow_bias",
	&"shadow_blur",
	&"shadow_opacity",
	&"directional_shadow_pancake_size",
	&"directional_shadow_split_1",
	&"directional_shadow_split_2",
	&"directional_shadow_split_3",
	&"omni_range",
	&"omni_attenuation",
]
## The distance from a lamp's position to the lit point.
const LAMP_DISTANCE_M := 2.0
const OMNI_RANGE_M := 20.0
## The relative error of the radiance, and the angle in radians, below which steps are invisible.
const CONVERGED_ERROR := 0.01

var light: Light3D
## In the lighting's space, as is [member position].
var direction := Vector3.UP
var position := Vector3.UP * LAMP_DISTANCE_M
## The radiance of a white diffuse surface that faces the light.
var radiance := Vector3.ZERO
var angular_size_deg := 0.0
## Whether the last interpolation ended within CONVERGED_ERROR of its target.
var has_converged := false

var _is_initialized := false
var _original_values := {}


func acquire_light(node: Light3D) -> void:
	release_light()
	light = node
	for property in DRIVEN_PROPERTIES:
		if property in node:
			_original_values[property] = node.get(property)


func release_light() -> void:
	if is_instance_valid(light):
		for property: StringName in _original_values:
			light.set(property, _original_values[property])
	light = null
	_original_values.clear()


## Interpolates by [param weight]. With a null [param lamp], only the radiance changes.
func interpolate_towards(lamp: Lamp, target_radiance: Vector3, weight: float) -> void:
	if lamp:
		# A nearly black light casts no visible shadow, so its pose snaps to the target.
		var pose_weight := 1.0 if radiance.length() <= 0.01 * target_radiance.length() else weight
		# The light orbits the lit point, and never passes through it.
		var lit_point := position - LAMP_DISTANCE_M * direction
		if direction.dot(lamp.direction) > 0.9:  # slerp is imprecise at small angles.
			direction = direction.lerp(lamp.direction, pose_weight).normalized()
		else:
			var rotation := Quaternion.IDENTITY.slerp(
				Quaternion(direction, lamp.direction), pose_weight
			)
			direction = (rotation * direction).normalized()
		lit_point = lit_point.lerp(lamp.position - LAMP_DISTANCE_M * lamp.direction, pose_weight)
		position = lit_point + LAMP_DISTANCE_M * direction
		angular_size_deg = lerpf(angular_size_deg, lamp.angular_size_deg, pose_weight)
	radiance = radiance.lerp(target_radiance, weight if _is_initialized else 1.0)
	_is_initialized = true
	has_converged = (
		radiance.distance_to(target_radiance) <= CONVERGED_ERROR * radiance.length()
		and (not lamp or direction.distance_to(lamp.direction) <= CONVERGED_ERROR)
	)


## Applies a change of space to the position and direction.
func transform_pose(old_to_new: Transform3D) -> void:
	direction = (old_to_new.basis * direction).normalized()
	position = old_to_new * position


## Updates the node. [param rgb] is the part of [member radiance] that it gives.
func apply_to_node(to_game: Transform3D, shadows: bool, rgb: Vector3) -> void:
	var to_light := (to_game.basis * direction).normalized()
	var up := Vector3.UP if absf(to_light.y) < 0.99 else Vector3.BACK
	var light_to_game := Transform3D(Basis.looking_at(-to_light, up), to_game * position)
	if not light_to_game.is_equal_approx(light.global_transform):  # A move redraws shadows.
		light.global_transform = light_to_game
		light.force_update_transform()  # The tree may have flushed this frame's transforms already.
	var energy := rgb[rgb.max_axis_index()]
	light.light_energy = energy
	if energy > 0.0:
		light.light_color = Color(rgb.x / energy, rgb.y / energy, rgb.z / energy).linear_to_srgb()
	set_if_changed(&"shadow_enabled", shadows)
	var world_scale := to_game.basis.x.length()
	if light is OmniLight3D:
		# The real lamp's distance is unknown, so attenuation is disabled.
		set_if_changed(&"omni_attenuation", 0.0)
		set_if_changed(&"omni_range", OMNI_RANGE_M * world_scale)


func apply_shadow_settings(world_scale: float) -> void:
	var properties := KeyShadow.compute_properties(
		light, angular_size_deg, LAMP_DISTANCE_M * world_scale, world_scale
	)
	for property: StringName in properties:
		set_if_changed(property, properties[property])


## Some setters are costly even when nothing changes.
func set_if_changed(property: StringName, value: Variant) -> void:
	var current: Variant = light.get(property)
	if not (is_equal_approx(current, value) if value is float else current == value):
		light.set(property, value)
