@tool
extends RefCounted
## Computes a light's shadow settings, for objects of a few centimetres within the player's reach.

## Lamps of this diameter or more get the softest shadow.
const MAX_SOFTNESS_DIAMETER_DEG := 50.0
## Above this angular radius, Godot's soft shadows become noisy and leak light.
const MAX_RADIUS_DEG := 2.5
const MAX_BLUR := 3.0
## Godot multiplies the bias by a cascade's depth range, which includes the pancake's 20 m default.
const PANCAKE_M := 0.5
## In texels of a cascade. Godot also multiplies it by the blur's radius.
const BIAS_BY_RENDERER := {"forward_plus": 4.0, "mobile": 1.5, "gl_compatibility": 4.0}
const ATLAS_SIZE_SETTING := "rendering/lights_and_shadows/directional_shadow/size"
## The far ends of the nearer cascades. A default sun's first one ends at 10 m.
const CASCADE_ENDS_M := {
	&"directional_shadow_split_1": 1.5,
	&"directional_shadow_split_2": 4.0,
	&"directional_shadow_split_3": 15.0,
}


## From 0, for a point, to 1.
static func get_softness(angular_size_deg: float) -> float:
	return minf(angular_size_deg / MAX_SOFTNESS_DIAMETER_DEG, 1.0)


static func get_atlas_size() -> int:
	return ProjectSettings.get_setting_with_override(ATLAS_SIZE_SETTING)


## Returns values by property name. [param distance] is from an omni light to the lit point.
static func compute_properties(
	light: Light3D, angular_size_deg: float, distance: float, world_scale: float
) -> Dictionary:
	var renderer := RenderingServer.get_current_rendering_method()
	var softness := snappedf(get_softness(angular_size_deg), 0.02)
	var radius_deg := softness * MAX_RADIUS_DEG if renderer == "forward_plus" else 0.0
	var properties := {
		&"shadow_blur": lerpf(1.0, MAX_BLUR, softness) if renderer == "mobile" else 1.0,
		&"shadow_opacity": 1.0,
	}
	if light is not DirectionalLight3D:
		properties[&"light_size"] = distance * tan(deg_to_rad(radius_deg))
		return properties
	properties[&"light_angular_distance"] = radius_deg
	properties[&"directional_shadow_pancake_size"] = PANCAKE_M * world_scale
	properties[&"shadow_bias"] = 100.0 * BIAS_BY_RENDERER[renderer] / (get_atlas_size() / 2.0)
	var camera := light.get_viewport().get_camera_3d()
	var shadow_range := minf(light.directional_shadow_max_distance, camera.far if camera else INF)
	var max_split := 0.0
	for property: StringName in CASCADE_ENDS_M:
		max_split += 0.3
		properties[property] = minf(
			CASCADE_ENDS_M[property] * world_scale / shadow_range, max_split
		)
	return properties
