@tool
extends RefCounted
## The light that no Light3D represents: a lighting's remainder plus the lamps folded into it.

const Harmonics := preload("harmonics.gd")
const Lamp := preload("../lamp.gd")
const Lighting := preload("../lighting.gd")
const Part := preload("../part.gd")
const Settings := preload("light_settings.gd")

var lighting: Lighting
var folded: Array[Lamp] = []
## Scales the lighting's values to scene units.
var gain: Vector3
## Uniform radiance added in all directions.
var fill_radiance: Vector3
## The mean radiance, without [member fill_radiance].
var mean: Vector3

var _is_whole: bool


func _init(source_lighting: Lighting, part: Part, settings: Settings) -> void:
	var fold_key := not settings.key.enabled
	var fold_lesser := settings.is_lesser_folded()
	lighting = source_lighting
	_is_whole = fold_key and fold_lesser
	if fold_key and source_lighting.key:
		folded.append(source_lighting.key)
	if fold_lesser:
		folded.append_array(source_lighting.lesser.slice(0, Lighting.MAX_LESSER))
	mean = Harmonics.get_mean(source_lighting.remainder_harmonics) * source_lighting.gain
	for lamp in folded:
		mean += lamp.get_radiance(source_lighting.gain) / 4.0
	var factor := part.get_factor(mean)
	gain = source_lighting.gain * factor
	fill_radiance = part.get_fill_radiance(mean)
	fill_radiance += Vector3.ONE * maxf(settings.min_brightness - lighting.get_brightness(), 0.0)
	mean *= factor


## The radiance of a white diffuse surface with this normal.
func evaluate_diffuse(normal: Vector3) -> Vector3:
	var sum := (
		Harmonics.evaluate_diffuse(lighting.remainder_harmonics, normal) * gain + fill_radiance
	)
	for lamp in folded:
		sum += lamp.get_radiance(gain) * maxf(lamp.direction.dot(normal), 0.0)
	return sum


## The ambient harmonics at a named point, or globally if [param local_lighting] is [member
## lighting].
func get_harmonics_at(local_lighting: Lighting) -> PackedVector3Array:
	var result := Harmonics.scale(
		local_lighting.harmonics if _is_whole else local_lighting.remainder_harmonics, gain
	)
	result[0] += fill_radiance / Harmonics.BAND_0
	if _is_whole:
		return result
	var shared_key := lighting.key
	for lamp in folded:
		if lamp == lighting.key:
			shared_key = null
		else:
			Harmonics.add_lamp(result, lamp.direction, lamp.get_radiance(gain))
	if local_lighting.key:
		# The global key light also applies here, so only the local key's excess is added.
		var excess := local_lighting.key.get_radiance(gain)
		if shared_key:
			excess -= (
				shared_key.get_radiance(gain)
				* maxf(shared_key.direction.dot(local_lighting.key.direction), 0.0)
			)
		Harmonics.add_lamp(result, local_lighting.key.direction, excess.maxf(0.0))
	return result
