@tool
extends Node3D
## Applies each part of a lighting to the scene, according to the Roomlight node's settings.

const Ambient := preload("ambient.gd")
const Lighting := preload("../lighting.gd")
const Lights := preload("lights.gd")
const Probes := preload("probes.gd")
const Settings := preload("light_settings.gd")
const ShaderGlobals := preload("shader_globals.gd")
const Shadows := preload("shadows.gd")
const EnvironmentDriver := preload("environment_driver.gd")

const QUEST_REFLECTION_INTERVAL_S := 1.0
const UPDATES_PER_TIME_CONSTANT := 3.0

var lights := Lights.new()

var _environment_driver := EnvironmentDriver.new()
var _probes := Probes.new()
var _shader_globals := ShaderGlobals.new()
var _shadows := Shadows.new()
var _latest: Lighting
var _ambient: Ambient
## The time since all parts but the key light were applied, and the basis that they used.
var _age_s := 0.0
var _applied_basis: Basis
## The tracking space's origin at the key light's last update.
var _key_origin: Vector3
## The lighting from before a recentring, and the transform into the new space.
var _before_recentre: Lighting
var _recentre_transform := Transform3D.IDENTITY


func _init() -> void:
	add_child(lights)


func _enter_tree() -> void:
	ShaderGlobals.declare_uniforms()


func _notification(what: int) -> void:
	if what in [NOTIFICATION_EXIT_TREE, NOTIFICATION_EDITOR_PRE_SAVE]:
		release()


func apply(settings: Settings, lighting: Lighting, to_game: Transform3D, delta: float) -> void:
	if _before_recentre and lighting != _before_recentre:
		lights.transform_poses(_recentre_transform)
		_shader_globals.rotate_ambient(_recentre_transform.basis)
		_environment_driver.sky.request_immediate_bake()
		_before_recentre = null
	if _before_recentre:
		to_game *= _recentre_transform
	_latest = lighting
	_age_s += delta
	# Small steps are visible only at shadow edges, so only a moving key updates on every frame.
	var is_update_due := (
		_age_s >= settings.glide_s / UPDATES_PER_TIME_CONSTANT
		or to_game.basis != _applied_basis
		or is_outdated()
	)
	if not is_update_due and lights.key.has_converged and to_game.origin == _key_origin:
		return
	lighting = _limit_brightness(lighting, settings.max_brightness)
	if is_update_due:
		_apply_all_but_key(settings, lighting, to_game, _age_s)
		_age_s = 0.0
		_applied_basis = to_game.basis
	if settings.key.enabled:
		lights.acquire_key(settings.light)
		var weight := _get_smoothing_weight(settings, delta)
		lights.update_key(lighting, settings.key, _ambient, to_game, settings.shadows, weight)
	else:
		lights.release_key()
	_key_origin = to_game.origin
	_shader_globals.update_key(lights.key, to_game.basis.orthonormalized())
	if is_update_due:
		lights.update_layers(settings.light_cull_mask)
		lights.update_key_shadow(to_game.basis.x.length())
	if not settings.shadows:
		_shadows.release()
	elif is_update_due:
		_shadows.update_key_fractions(lights, _ambient, to_game)


## True if the scene has no lighting yet, or has replaced its environment or its sun.
func is_outdated() -> bool:
	return not _ambient or _environment_driver.is_outdated(get_viewport()) or lights.is_key_outdated


## Call just before a frame is drawn, after all scripts and tweens.
func prepare_draw() -> void:
	_environment_driver.resend()
	_shadows.prepare_draw(lights)


## Restores the scene's original lighting.
func release() -> void:
	if _ambient:
		_ambient = null
		_environment_driver.release()
		_probes.release()
		_shader_globals.release()
		_shadows.release()
		lights.release()


## Compensates the current lighting for a recentring, until the next lighting arrives.
func transform_lighting(old_to_new: Transform3D) -> void:
	_recentre_transform = old_to_new * _recentre_transform if _before_recentre else old_to_new
	_before_recentre = _latest


func _apply_all_but_key(
	settings: Settings, lighting: Lighting, to_game: Transform3D, delta: float
) -> void:
	var weight := _get_smoothing_weight(settings, delta)
	var rotation := to_game.basis.orthonormalized()
	var lesser_lighting := null if settings.is_lesser_folded() else lighting
	lights.update_lesser(lesser_lighting, settings.lesser, to_game, weight)
	_ambient = Ambient.new(lighting, settings.ambient, settings)
	_shader_globals.update_ambient(_ambient, lights.lesser, rotation, weight)
	var ambient := _ambient if settings.ambient.enabled else null
	var reflections: Ambient
	if settings.reflections.enabled:
		reflections = Ambient.new(lighting, settings.reflections, settings)
	var min_interval_s := QUEST_REFLECTION_INTERVAL_S if settings.is_quest else 0.0
	_environment_driver.interval_s = maxf(settings.reflection_interval_s, min_interval_s)
	_environment_driver.replace_sky = settings.replace_sky
	_environment_driver.apply(get_viewport(), ambient, reflections, rotation, weight, delta)
	var folds_lamps := settings.is_lesser_folded() or not settings.key.enabled
	var lights_all_meshes := folds_lamps or not _environment_driver.uses_room_sky
	_probes.update(get_viewport(), ambient, lights_all_meshes, rotation, delta)


static func _limit_brightness(lighting: Lighting, max_brightness: float) -> Lighting:
	var brightness := lighting.get_brightness()
	if brightness <= max_brightness:
		return lighting
	var limited: Lighting = lighting.duplicate()
	limited.sky_map = lighting.sky_map
	limited.gain *= max_brightness / brightness
	return limited


## The exponential smoothing weight for a time step of [param delta].
static func _get_smoothing_weight(settings: Settings, delta: float) -> float:
	return 1.0 - exp(-delta / settings.glide_s) if settings.glide_s > 0.0 else 1.0
