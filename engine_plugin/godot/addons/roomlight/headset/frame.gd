@tool
extends RefCounted
## One camera image, with what is known about its capture.

const DEFAULT_FOV_DEG := 80.0

## Counts from 1. In a capture it is the frame's index plus 1.
var id := 0
var image: Image
## fx / width, fy / height, cx / width and cy / height.
var intrinsics: Vector4
## The camera-to-world [Transform3D], or null if the camera is not tracked.
var pose: Variant
var time_s := 0.0
## HandJoints messages, in the tracking space.
var hands := []
## Little-endian 16-bit millimetres over the image's field of view, as two 8-bit channels; or null.
var depth: Image
## Proportional to exposure time multiplied by ISO, or 0 if unknown.
var exposure := 0.0
## A capture's file name for the image, without its extension.
var name := ""


## From an Intrinsics message. An empty one selects [constant DEFAULT_FOV_DEG] across the image.
func set_intrinsics(message: Dictionary) -> void:
	if message:
		var size := Vector4(message.width, message.height, message.width, message.height)
		intrinsics = Vector4(message.fx, message.fy, message.cx, message.cy) / size
	else:
		var focal_length := 0.5 / tan(deg_to_rad(DEFAULT_FOV_DEG / 2.0))
		intrinsics = Vector4(focal_length, focal_length * image.get_size().aspect(), 0.5, 0.5)
