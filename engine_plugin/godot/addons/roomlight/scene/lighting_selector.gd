@tool
extends RefCounted
## Selects the displayed lighting from the live one, the saved one and the frozen parts.

signal displayed_changed(lighting: Lighting)
signal light_switched

const Harmonics := preload("harmonics.gd")
const Lamp := preload("../lamp.gd")
const Lighting := preload("../lighting.gd")
const Settings := preload("light_settings.gd")

## Keeps a division by a colour channel's gain finite.
const MIN_GAIN := 1e-6

var live: Lighting
var displayed: Lighting

var _saved: Lighting
## True from an assignment of the saved lighting until the next live one.
var _is_saved_newer := false
## The lightings that supply the key, the lesser lamps, the ambient light and the reflections.
var _sources: Array[Lighting] = [null, null, null, null]
var _is_tracking_camera := false


func set_live(lighting: Lighting) -> void:
	var has_switched := live and lighting and lighting.switch_count > live.switch_count
	live = lighting
	_is_saved_newer = false
	if has_switched:
		light_switched.emit()


## With [param replaces_live], it is displayed until the next live lighting arrives.
func set_saved(lighting: Lighting, replaces_live: bool) -> void:
	_saved = lighting
	_is_saved_newer = replaces_live


func update(settings: Settings) -> void:
	var prefers_saved := settings.hold_saved_lighting or _is_saved_newer or not live
	var newest := _saved if _saved and prefers_saved else live
	var frozen_flags := settings.list_frozen_flags()
	var previous_sources := _sources.duplicate()
	for index in _sources.size():
		if not (frozen_flags[index] and _sources[index] and newest):
			_sources[index] = newest
	_is_tracking_camera = newest != _saved and (true not in frozen_flags or not displayed)
	if _sources != previous_sources:
		var is_one_source := _sources.count(_sources[0]) == _sources.size()
		var previous := displayed
		displayed = _sources[0] if is_one_source else _combine_sources(newest)
		if previous and displayed and displayed != _saved and not displayed.world_locked:
			displayed.camera_to_world = previous.camera_to_world
		displayed_changed.emit(displayed)


## For a displayed lighting without a pose, the transform from its space to the tracking space. It
## follows [param camera_to_stage] while the lighting is live, and keeps the last pose afterwards.
func update_anchor(camera_to_stage: Transform3D) -> Transform3D:
	if _is_tracking_camera:
		displayed.camera_to_world = camera_to_stage
	return displayed.camera_to_world


## The result has the gain of the reflections' source, so that no panorama needs rescaling.
func _combine_sources(newest: Lighting) -> Lighting:
	var ambient := _sources[2]
	var reflections := _sources[3]
	var gain := reflections.gain.maxf(MIN_GAIN)
	var result: Lighting = newest.duplicate()
	result.gain = gain
	result.panorama = reflections.panorama
	result.remainder_panorama = reflections.remainder_panorama
	result.sky_map = reflections.sky_map
	_copy_diffuse_light(result, ambient, ambient.gain / gain)
	result.key = _scale_lamp(_sources[0].key, _sources[0].gain / gain)
	result.lesser = []
	for lamp in _sources[1].lesser:
		result.lesser.append(_scale_lamp(lamp, _sources[1].gain / gain))
	result.harmonics = result.remainder_harmonics.duplicate()
	for lamp: Lamp in result.lesser + [result.key]:
		if lamp:
			Harmonics.add_lamp(result.harmonics, lamp.direction, lamp.get_radiance(Vector3.ONE))
	result.points = {}
	for id: String in ambient.points:
		result.points[id] = ambient.points[id].duplicate()
		_copy_diffuse_light(result.points[id], ambient.points[id], ambient.gain / gain)
	return result


static func _copy_diffuse_light(target: Lighting, source: Lighting, factor: Vector3) -> void:
	target.key = _scale_lamp(source.key, factor)
	target.harmonics = Harmonics.scale(source.harmonics, factor)
	target.remainder_harmonics = Harmonics.scale(source.remainder_harmonics, factor)


static func _scale_lamp(lamp: Lamp, factor: Vector3) -> Lamp:
	if not lamp:
		return null
	var result: Lamp = lamp.duplicate()
	var rgb := lamp.color * factor
	var peak := maxf(rgb[rgb.max_axis_index()], MIN_GAIN)
	result.color = rgb / peak
	result.intensity *= peak
	return result
