@tool
extends RefCounted
## A box in which dynamic objects take their ambient light from one set of harmonics.
##
## It is a lightmap with no texture and one probe: the only way to give standard materials spherical
## harmonics in all three renderers.

const TETRAHEDRON_CORNERS: PackedVector3Array = [
	Vector3(3, 3, 3), Vector3(3, -3, -3), Vector3(-3, 3, -3), Vector3(-3, -3, 3)
]
## One plane, with the first tetrahedron on both sides.
const BSP_TREE: PackedInt32Array = [0, 0, 0, 0, -1, -1]

var _lightmap := RenderingServer.lightmap_create()
var _instance := RenderingServer.instance_create()
var _scenario: RID


## A local probe takes precedence over a global one.
func _init(world: World3D, is_local: bool) -> void:
	RenderingServer.lightmap_set_probe_interior(_lightmap, is_local)
	RenderingServer.lightmap_set_probe_bounds(_lightmap, AABB(-Vector3.ONE, 2 * Vector3.ONE))
	RenderingServer.instance_set_base(_instance, _lightmap)
	_scenario = world.scenario
	RenderingServer.instance_set_scenario(_instance, _scenario)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		RenderingServer.free_rid(_instance)
		RenderingServer.free_rid(_lightmap)


func set_bounds(centre: Vector3, reach: float) -> void:
	var box := Transform3D(Basis.from_scale(Vector3.ONE * reach), centre)
	RenderingServer.instance_set_transform(_instance, box)


## The harmonics are of radiance, in the game's axes.
func set_harmonics(harmonics: PackedVector3Array) -> void:
	var colors := PackedColorArray()
	for rgb in harmonics:
		colors.append(Color(rgb.x, rgb.y, rgb.z) / PI)
	colors += colors
	RenderingServer.lightmap_set_probe_capture_data(
		_lightmap, TETRAHEDRON_CORNERS, colors + colors, [0, 1, 2, 3], BSP_TREE
	)
	# Toggling the visibility makes objects resample the probe.
	RenderingServer.instance_set_visible(_instance, false)
	if Engine.time_scale < 1.0:
		# Godot blends harmonics in scaled time. A query flushes the unpairing, which skips the blend.
		RenderingServer.instances_cull_aabb(AABB(), _scenario)
	RenderingServer.instance_set_visible(_instance, true)
