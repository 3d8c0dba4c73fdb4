@tool
class_name RoomlightPart
extends Resource
## Controls how one part of the room's light is applied.
##
## Brightness is the luminance of a white diffuse surface under this part alone; 1 is white.

const LUMA := Vector3(0.2126, 0.7152, 0.0722)

@export var enabled := true
@export_range(0.0, 4.0, 0.01, "or_greater") var scale := 1.0
## White light is added up to this brightness, so that a dark room stays playable.
@export_range(0.0, 1.0, 0.01, "or_greater") var minimum := 0.0
@export_range(0.0, 16.0, 0.01, "or_greater") var maximum := 16.0
## Ignores updates, keeping this part's current light.
@export var frozen := false


## The multiplier for [param rgb]: [member scale], limited by [member maximum].
func get_factor(rgb: Vector3) -> float:
	return minf(scale, maximum / maxf(rgb.dot(LUMA), 1e-9))


## The white light to add after scaling, to reach [member minimum].
func get_fill_radiance(rgb: Vector3) -> Vector3:
	return Vector3.ONE * maxf(minimum - rgb.dot(LUMA) * get_factor(rgb), 0.0)


func apply_limits(rgb: Vector3) -> Vector3:
	return rgb * get_factor(rgb) + get_fill_radiance(rgb)
