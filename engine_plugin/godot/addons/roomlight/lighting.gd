@tool
class_name RoomlightLighting
extends Resource
## The light of a room at one moment. Save it with [ResourceSaver] to use it without a sidecar.
##
## Colours are linear RGB. Lamps, harmonics and panoramas are independent of exposure; multiplied by
## [member gain], 1 is the camera's white. The key, the lesser lamps and the remainder sum to the
## whole.

const Harmonics := preload("scene/harmonics.gd")
const Lamp := preload("lamp.gd")
const Part := preload("part.gd")
const SkyMap := preload("scene/sky_map.gd")

const FORMAT_VERSION := 1
const MAX_LESSER := 3

## Zero in an empty resource. Godot does not save defaults, so the default cannot be the version.
@export_storage var format_version := 0
## Null when the light is ambient only.
@export var key: Lamp
## Strongest first.
@export var lesser: Array[Lamp] = []
## Radiance on nine spherical harmonics.
@export var harmonics := PackedVector3Array()
@export var remainder_harmonics := PackedVector3Array()
## Radiance. The top row is up, the middle column is -Z, and +X is to its right.
@export var panorama: Image
@export var remainder_panorama: Image
@export var gain := Vector3.ONE
## The fraction of all directions that the camera has observed.
@export var coverage := 0.0
@export var confidence := 0.0
## The room's brightness relative to when it was first seen, independent of the camera's exposure.
@export var room_level := 1.0
## The number of sudden changes of the room's light since it was first seen.
@export var switch_count := 0
## Whether directions are in the tracking space. If not, they are in the camera's axes.
@export var world_locked := true
## The real camera at the time of capture. Unless [member world_locked], the game camera's pose in
## the tracking space when this lighting was last live.
@export var camera_to_world := Transform3D.IDENTITY
@export var capture_time_s := 0.0
## The ID of the frame that this lighting was estimated from.
@export var frame_id := 0
## A [RoomlightLighting], with only a key and harmonics, for each [method RoomlightPoint.get_id].
@export var points := {}

## The remainder panorama, preprocessed for a sky. For live lighting the link thread computes it.
var sky_map: SkyMap:
	get:
		if not sky_map:
			sky_map = SkyMap.new(remainder_panorama)
		return sky_map


## The radiance of a white diffuse surface with this normal.
func evaluate_diffuse(normal: Vector3) -> Vector3:
	return Harmonics.evaluate_diffuse(harmonics, normal) * gain


## The luminance of the whole light, averaged over all directions; 1 is the camera's white.
func get_brightness() -> float:
	return (Harmonics.get_mean(harmonics) * gain).dot(Part.LUMA)


## Returns the reason that this resource cannot be applied, or "" if it is valid.
func get_validation_error() -> String:
	if format_version > FORMAT_VERSION:
		return "The saved lighting is from a newer roomlight. Run `roomlight install godot` again."
	var is_complete := (
		harmonics.size() == 9 and remainder_harmonics.size() == 9 and null not in lesser
	)
	if format_version < 1 or not is_complete:
		return "The saved lighting is empty or damaged. Save one from the live light."
	return ""
