@tool
extends RefCounted
## Publishes the displayed light as the global uniforms of shaders/roomlight.gdshaderinc.

const Ambient := preload("ambient.gd")
const Harmonics := preload("harmonics.gd")
const LightInterpolator := preload("light_interpolator.gd")

const WHITE_HARMONICS := Projection(Vector4.ZERO, Vector4.ZERO, Vector4.ZERO, Vector4(0, 0, 0, 1))
const HARMONICS_UNIFORMS: Array[StringName] = [
	&"roomlight_harmonics_red", &"roomlight_harmonics_green", &"roomlight_harmonics_blue"
]
## With no lighting, a shader that multiplies by the light is unchanged.
const DEFAULTS := {
	&"roomlight_key_direction": Vector3.UP,
	&"roomlight_key_color": Vector3.ZERO,
	&"roomlight_ambient_color": Vector3.ONE,
	&"roomlight_harmonics_red": WHITE_HARMONICS,
	&"roomlight_harmonics_green": WHITE_HARMONICS,
	&"roomlight_harmonics_blue": WHITE_HARMONICS,
	&"roomlight_room_level": 1.0,
}
## The type's name in the project settings, and in the RenderingServer.
const SHADER_TYPES := {
	TYPE_FLOAT: ["float", RenderingServer.GLOBAL_VAR_TYPE_FLOAT],
	TYPE_VECTOR3: ["vec3", RenderingServer.GLOBAL_VAR_TYPE_VEC3],
	TYPE_PROJECTION: ["mat4", RenderingServer.GLOBAL_VAR_TYPE_MAT4],
}

## The smoothed ambient light, in the lighting's space; empty before the first update.
var _harmonics := PackedVector3Array()
var _room_level := 1.0


## The editor also saves them in project.godot, since it compiles shaders before it runs any node.
static func declare_uniforms() -> void:
	var has_added := false
	for uniform: StringName in DEFAULTS:
		var setting := "shader_globals/" + uniform
		if not ProjectSettings.has_setting(setting):
			var value: Variant = DEFAULTS[uniform]
			var type: Array = SHADER_TYPES[typeof(value)]
			ProjectSettings.set_setting(setting, {"type": type[0], "value": value})
			RenderingServer.global_shader_parameter_add(uniform, type[1], value)
			has_added = true
	if has_added and Engine.is_editor_hint():
		ProjectSettings.save()


func update_key(key: LightInterpolator, rotation: Basis) -> void:
	var radiance := key.radiance if key.light else Vector3.ZERO
	RenderingServer.global_shader_parameter_set(&"roomlight_key_color", radiance)
	RenderingServer.global_shader_parameter_set(
		&"roomlight_key_direction", rotation * key.direction
	)


func update_ambient(
	ambient: Ambient, lesser: Array[LightInterpolator], rotation: Basis, weight: float
) -> void:
	var target := ambient.get_harmonics_at(ambient.lighting)
	if _harmonics.is_empty():
		_harmonics.resize(9)
		weight = 1.0
	for index in 9:
		_harmonics[index] = _harmonics[index].lerp(target[index], weight)
	_room_level = lerpf(_room_level, ambient.lighting.room_level, weight)
	var total := _harmonics.duplicate()
	for interpolator in lesser:
		if interpolator.light.visible:
			Harmonics.add_lamp(total, interpolator.direction, interpolator.radiance)
	var to_game := Projection(Transform3D(rotation))
	var from_game := Projection(Transform3D(rotation.transposed()))
	for channel in 3:
		var form := to_game * Harmonics.get_diffuse_quadratic_form(total, channel) * from_game
		RenderingServer.global_shader_parameter_set(HARMONICS_UNIFORMS[channel], form)
	RenderingServer.global_shader_parameter_set(
		&"roomlight_ambient_color", Harmonics.get_mean(total)
	)
	RenderingServer.global_shader_parameter_set(&"roomlight_room_level", _room_level)


## Applies a change of the lighting's space to the smoothed light.
func rotate_ambient(old_to_new: Basis) -> void:
	if _harmonics:
		_harmonics = Harmonics.rotate(_harmonics, old_to_new)


func release() -> void:
	_harmonics.clear()
	for uniform: StringName in DEFAULTS:
		RenderingServer.global_shader_parameter_set(uniform, DEFAULTS[uniform])
