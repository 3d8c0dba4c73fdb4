@tool
extends RefCounted
## Applies ambient light and reflections to the scene's environment.
##
## It calls the RenderingServer and never modifies the Environment resource. So the editor saves
## none of it, scripts can still change the resource, and [method release] restores it.

const Ambient := preload("ambient.gd")
const ReflectionProbeOverride := preload("reflection_probe_override.gd")
const RoomSky := preload("room_sky.gd")

## The sky contribution stays this far from 1, where the ambient colour would have no effect.
const MIN_CONTRIBUTION_MARGIN := 1.0 / 64.0
const MAX_SKY_CONTRIBUTION := 8.0

var replace_sky := false
var interval_s := 0.1
var sky := RoomSky.new()
## False while the scene's own sky is visible.
var uses_room_sky := false

var _environment: Environment
var _fallback := Environment.new()
var _world: World3D
var _reflection_probes: ReflectionProbeOverride
var _mean := Vector3.INF
var _fill_radiance := Vector3.ZERO
var _has_ambient := false
var _has_reflections := false
var _rotation: Basis


func _init() -> void:
	if not RenderingServer.get_rendering_device():  # Matches having no environment in Compatibility.
		_fallback.ambient_light_source = Environment.AMBIENT_SOURCE_DISABLED


## A null [param ambient] keeps the scene's ambient light; null [param reflections] disables them.
func apply(
	viewport: Viewport,
	ambient: Ambient,
	reflections: Ambient,
	rotation: Basis,
	weight: float,
	delta: float
) -> void:
	if not ambient and not reflections:
		release()
		return
	_acquire_environment(viewport)
	var shows_sky := (
		_environment.background_mode == Environment.BG_SKY and not viewport.transparent_bg
	)
	# An environment has one sky. While the scene's sky is visible, reflections must match it.
	var use_room_sky := replace_sky or not shows_sky or not _environment.sky
	if uses_room_sky and not use_room_sky:
		_restore_environment()
	uses_room_sky = use_room_sky
	if use_room_sky:
		var backdrop: Variant = (
			null if shows_sky else _to_vector(_get_background_color().srgb_to_linear())
		)
		sky.update(reflections if reflections else ambient, backdrop, interval_s, delta)
	_reflection_probes.set_suspended(use_room_sky and reflections != null)
	_rotation = rotation
	_has_ambient = ambient != null
	_has_reflections = reflections != null
	if ambient:
		var is_first := not _mean.is_finite()
		_mean = ambient.mean if is_first else _mean.lerp(ambient.mean, weight)
		_fill_radiance = _fill_radiance.lerp(ambient.fill_radiance, 1.0 if is_first else weight)
	else:
		_mean = Vector3.INF
	resend()


func is_outdated(viewport: Viewport) -> bool:
	return _environment != null and _environment != _find_environment(viewport)


## Each setter of an Environment overwrites a group of the server's values, with no signal.
func resend() -> void:
	if not _environment:
		return
	if uses_room_sky:
		_apply_sky(_rotation)
	var reflection_source := _environment.reflected_light_source as int
	if uses_room_sky:
		reflection_source = RenderingServer.ENV_REFLECTION_SOURCE_DISABLED
		if _has_reflections:
			reflection_source = RenderingServer.ENV_REFLECTION_SOURCE_SKY
	if _has_ambient:
		_apply_ambient(reflection_source)
	else:
		_apply_scene_ambient(reflection_source)


func release() -> void:
	if not _environment:
		return
	_restore_environment()
	_reflection_probes.set_suspended(false)
	_reflection_probes = null
	# Without any environment, Compatibility would retain the previous one's ambient light.
	if _world.fallback_environment == _fallback and RenderingServer.get_rendering_device():
		_world.fallback_environment = null
	_environment = null
	_mean = Vector3.INF


func _find_environment(viewport: Viewport) -> Environment:
	var world := viewport.find_world_3d()
	var camera := viewport.get_camera_3d()
	var current := camera.environment if camera and camera.environment else world.environment
	if current:
		return current
	return world.fallback_environment if world.fallback_environment else _fallback


func _acquire_environment(viewport: Viewport) -> void:
	var world := viewport.find_world_3d()
	var current := _find_environment(viewport)
	if current != _environment:
		release()
		_environment = current
		_world = world
		_reflection_probes = ReflectionProbeOverride.new(viewport)
		if current == _fallback:
			world.fallback_environment = _fallback


## Each setter resends the resource's value to the RenderingServer.
func _restore_environment() -> void:
	_environment.sky = _environment.sky
	_environment.sky_rotation = _environment.sky_rotation
	_environment.background_mode = _environment.background_mode
	_environment.background_color = _environment.background_color
	_environment.background_energy_multiplier = _environment.background_energy_multiplier
	_environment.ambient_light_energy = _environment.ambient_light_energy


func _get_background_color() -> Color:
	var color := _environment.background_color
	if _environment.background_mode == Environment.BG_CLEAR_COLOR:
		color = RenderingServer.get_default_clear_color()
	return Color(color * _environment.background_energy_multiplier, color.a)


func _apply_sky(rotation: Basis) -> void:
	var rid := _environment.get_rid()
	RenderingServer.environment_set_sky(rid, sky.sky.get_rid())
	RenderingServer.environment_set_sky_orientation(rid, rotation)
	RenderingServer.environment_set_bg_energy(rid, sky.energy, 1.0)
	if _environment.background_mode <= Environment.BG_COLOR:
		# The energy also scales a solid background, so the colour is divided by it.
		var color := _get_background_color()
		RenderingServer.environment_set_background(rid, RenderingServer.ENV_BG_COLOR)
		RenderingServer.environment_set_bg_color(rid, Color(color / sky.energy, color.a))


## Between bakes, the sky contribution and a uniform colour interpolate the mean radiance exactly.
func _apply_ambient(reflection_source: int) -> void:
	var target := _mean + _fill_radiance
	var sky_contribution := 0.0
	if uses_room_sky:
		var ratio := (target + Vector3.ONE * 1e-9) / (sky.mean + Vector3.ONE * 1e-9)
		sky_contribution = minf(ratio[ratio.min_axis_index()], MAX_SKY_CONTRIBUTION)
		if absf(sky_contribution - 1.0) < MIN_CONTRIBUTION_MARGIN:
			sky_contribution = 1.0 - MIN_CONTRIBUTION_MARGIN
	var uniform_radiance := (target - sky.mean * sky_contribution).maxf(0.0)
	var source := RenderingServer.ENV_AMBIENT_SOURCE_COLOR
	if uses_room_sky:
		source = RenderingServer.ENV_AMBIENT_SOURCE_SKY
	var color := Color(uniform_radiance.x, uniform_radiance.y, uniform_radiance.z).linear_to_srgb()
	RenderingServer.environment_set_ambient_light(
		_environment.get_rid(),
		color,
		source,
		1.0 / (1.0 - sky_contribution),
		sky_contribution,
		reflection_source
	)


func _apply_scene_ambient(reflection_source: int) -> void:
	var source := _environment.ambient_light_source as int
	var color := _environment.ambient_light_color
	var energy := _environment.ambient_light_energy
	var has_solid_background := _environment.background_mode <= Environment.BG_COLOR
	if source == Environment.AMBIENT_SOURCE_BG and has_solid_background:
		source = Environment.AMBIENT_SOURCE_COLOR
		color = _get_background_color()
		energy = 1.0
	var sky_contribution := _environment.ambient_light_sky_contribution
	RenderingServer.environment_set_ambient_light(
		_environment.get_rid(), color, source, energy, sky_contribution, reflection_source
	)


static func _to_vector(color: Color) -> Vector3:
	return Vector3(color.r, color.g, color.b)
