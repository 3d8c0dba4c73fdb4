@tool
extends RefCounted
## The sky that provides ambient light and reflections. Baking is expensive, so it is rate-limited.

const Ambient := preload("ambient.gd")
const SHADER := preload("room_sky.gdshader")

const MAX_LOBE_COUNT := 5
## Limits a folded lamp's lobe to about 15 degrees or wider, to fit the sky's dynamic range.
const MAX_SHARPNESS := 40.0
## A smaller relative change of the mean radiance triggers no bake.
const MIN_RELATIVE_CHANGE := 0.02

var sky := Sky.new()
## The sky holds radiance divided by this, which brings it between 0 and 1.
var energy := 1.0
## The mean radiance that was baked.
var mean := Vector3.ZERO

var _material := ShaderMaterial.new()
var _panorama: Image
var _panorama_texture: ImageTexture
var _baked: Ambient
var _backdrop: Variant
var _age_s := INF


func _init() -> void:
	_material.shader = SHADER
	sky.sky_material = _material
	sky.radiance_size = Sky.RADIANCE_SIZE_64
	# The other modes spread a bake over frames, during which it would not match [member energy].
	sky.process_mode = Sky.PROCESS_MODE_QUALITY


## [param backdrop] is the visible background: a linear Vector3, or null for the room's panorama.
func update(ambient: Ambient, backdrop: Variant, interval_s: float, delta: float) -> void:
	_age_s += delta
	if _age_s >= interval_s and (backdrop != _backdrop or _has_changed(ambient)):
		_age_s = 0.0
		_baked = ambient
		_backdrop = backdrop
		_bake()


## Exempts the next bake from the rate limit.
func request_immediate_bake() -> void:
	_age_s = INF


func _has_changed(ambient: Ambient) -> bool:
	if not _baked or ambient.lighting.sky_map != _baked.lighting.sky_map:
		return true
	var change := (
		(ambient.mean - _baked.mean).length()
		+ (ambient.fill_radiance - _baked.fill_radiance).length()
	)
	return (
		ambient.folded.size() != _baked.folded.size()
		or change > MIN_RELATIVE_CHANGE * mean.length()
	)


func _bake() -> void:
	var lighting := _baked.lighting
	var map := lighting.sky_map
	var lobes := PackedVector4Array()
	var peaks := PackedVector3Array()
	_add_lobe(lobes, peaks, map.overflow_direction, map.overflow_sharpness, map.overflow_power)
	for lamp in _baked.folded:
		var sharpness := 2.0 / maxf(1.0 - cos(deg_to_rad(lamp.angular_size_deg) / 2.0), 1e-6)
		_add_lobe(lobes, peaks, lamp.direction, sharpness, lamp.color * lamp.intensity)
	var max_radiance := Vector3.ZERO
	for index in lobes.size():
		var direction := Vector3(lobes[index].x, lobes[index].y, lobes[index].z)
		var sum := Vector3.ZERO
		for other in lobes.size():
			var lobe := lobes[other]
			sum += (
				peaks[other] * exp(lobe.w * (direction.dot(Vector3(lobe.x, lobe.y, lobe.z)) - 1.0))
			)
		max_radiance = max_radiance.max(sum)
	max_radiance = (max_radiance + Vector3.ONE * map.cap) * _baked.gain + _baked.fill_radiance
	energy = maxf(max_radiance[max_radiance.max_axis_index()], 1e-4)
	mean = _baked.mean + _baked.fill_radiance
	lobes.resize(MAX_LOBE_COUNT)
	peaks.resize(MAX_LOBE_COUNT)
	var uniforms := {
		&"remainder_panorama": map.get_texture(),
		&"whole_panorama": _get_panorama_texture(lighting.panorama if _backdrop == null else null),
		&"backdrop": Vector3.ZERO if _backdrop == null else _backdrop,
		&"cap": map.cap,
		&"lobes": lobes,
		&"peaks": peaks,
		&"gain": _baked.gain,
		&"fill_radiance": _baked.fill_radiance,
		&"energy": energy,
	}
	for uniform: StringName in uniforms:
		_material.set_shader_parameter(uniform, uniforms[uniform])


func _get_panorama_texture(image: Image) -> ImageTexture:
	if image != _panorama:
		_panorama = image
		_panorama_texture = ImageTexture.create_from_image(image) if image else null
	return _panorama_texture


static func _add_lobe(
	lobes: PackedVector4Array,
	peaks: PackedVector3Array,
	direction: Vector3,
	sharpness: float,
	power: Vector3
) -> void:
	sharpness = clampf(sharpness, 0.01, MAX_SHARPNESS)
	lobes.append(Vector4(direction.x, direction.y, direction.z, sharpness))
	peaks.append(power * sharpness / (TAU * (1.0 - exp(-2.0 * sharpness))))
