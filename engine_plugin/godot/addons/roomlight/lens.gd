@tool
class_name RoomlightLens
extends Resource
## A pinhole camera on the head.

## The sensor size in pixels. An image with another aspect ratio is assumed to be a centred crop.
@export var size := Vector2i(1280, 960)
## In the sensor's pixels.
@export var focal_length := Vector2(870.0, 870.0)
## In the sensor's pixels, from its top left corner.
@export var principal_point := Vector2(640.0, 480.0)
## The camera looks along its -Z, with +Y up.
@export var camera_to_head := Transform3D.IDENTITY


## Returns the Intrinsics message for an image of [param image_size].
func get_intrinsics(image_size: Vector2i) -> Dictionary:
	var scale := maxf(float(image_size.x) / size.x, float(image_size.y) / size.y)
	var centre := (principal_point - size / 2.0) * scale + image_size / 2.0
	return {
		"width": image_size.x,
		"height": image_size.y,
		"fx": focal_length.x * scale,
		"fy": focal_length.y * scale,
		"cx": centre.x,
		"cy": centre.y,
	}
