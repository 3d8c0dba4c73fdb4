@tool
extends RefCounted
## Harmonics for objects whose GI mode is Dynamic: each RoomlightPoint's own, else the room's.
##
## All meshes get them when the sky cannot give the ambient light: while the scene keeps its own, or
## while lamps are folded in, for which its filter is up to 40 % off. Otherwise a scene with no
## point gets none, since any lightmap makes Forward+ compile many more shaders.

const Ambient := preload("ambient.gd")
const DynamicGiOverride := preload("dynamic_gi_override.gd")
const Harmonics := preload("harmonics.gd")
const Point := preload("../point.gd")
const Probe := preload("probe.gd")

## Godot interpolates between successive harmonics.
const INTERVAL_S := 0.1
const GLOBAL_REACH := 1e5
const POSITION_STEP_M := 0.05

var _probes: Dictionary[Point, Probe] = {}
var _global_probe: Probe
var _gi_override: DynamicGiOverride
var _next_index := 0
var _age_s := INF


static func _list_points(viewport: Viewport) -> Array[Node]:
	var world := viewport.find_world_3d()
	return viewport.get_tree().get_nodes_in_group(Point.GROUP).filter(
		func(point: Point) -> bool:
			return point.is_visible_in_tree() and point.get_world_3d() == world
	)


## Returns NamedPoint messages. Positions are quantized, so that jitter causes no resend.
static func list_named_points(viewport: Viewport, to_game: Transform3D) -> Array:
	var messages := []
	for point: Point in _list_points(viewport):
		var position := to_game.affine_inverse() * point.global_position
		messages.append({"name": point.get_id(), "position": position.snappedf(POSITION_STEP_M)})
	return messages


func update(
	viewport: Viewport, ambient: Ambient, lights_all_meshes: bool, rotation: Basis, delta: float
) -> void:
	if not ambient or not (lights_all_meshes or viewport.get_tree().has_group(Point.GROUP)):
		release()
		return
	# Round robin: one probe per update keeps the per-frame cost independent of the probe count.
	_age_s += delta
	if _global_probe and _age_s < INTERVAL_S / (_probes.size() + 1):
		return
	_age_s = 0.0
	if not _global_probe:
		_global_probe = Probe.new(viewport.find_world_3d(), false)
		_global_probe.set_bounds(Vector3.ZERO, GLOBAL_REACH)
		_update_probe(_global_probe, "", ambient, rotation)
	var points := _list_points(viewport)
	var active_probes: Dictionary[Point, Probe] = {}
	for point: Point in points:
		active_probes[point] = (
			_probes[point] if point in _probes else Probe.new(point.get_world_3d(), true)
		)
		active_probes[point].set_bounds(point.global_position, point.reach)
		if point not in _probes:
			_update_probe(active_probes[point], point.get_id(), ambient, rotation)
	if active_probes.size() < _probes.size():
		_gi_override = null  # A removed point resets its meshes' flags, so they are set again.
	if lights_all_meshes and not _gi_override:
		_gi_override = DynamicGiOverride.new(viewport)
	_probes = active_probes
	_next_index = (_next_index + 1) % (points.size() + 1)
	if _next_index == points.size():
		_update_probe(_global_probe, "", ambient, rotation)
	else:
		var point: Point = points[_next_index]
		_update_probe(_probes[point], point.get_id(), ambient, rotation)


func release() -> void:
	_probes.clear()
	_global_probe = null
	if _gi_override:
		_gi_override.release()
		_gi_override = null


static func _update_probe(probe: Probe, id: String, ambient: Ambient, rotation: Basis) -> void:
	var harmonics := ambient.get_harmonics_at(ambient.lighting.points.get(id, ambient.lighting))
	probe.set_harmonics(Harmonics.rotate(harmonics, rotation))
