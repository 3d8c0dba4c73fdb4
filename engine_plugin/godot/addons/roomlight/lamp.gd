@tool
class_name RoomlightLamp
extends Resource
## One light source of a [RoomlightLighting], in that lighting's space.

## A unit vector towards the light.
@export var direction := Vector3.UP
## The position for a point light, in metres.
@export var position := Vector3(0.0, 2.0, 0.0)
## Linear RGB, normalized so that the largest channel is 1.
@export var color := Vector3.ONE
## Irradiance, before [member RoomlightLighting.gain].
@export var intensity := 0.0
@export var kelvin := 6500.0
## The angular diameter of a disc light with equally soft shadows.
@export var angular_size_deg := 0.0
@export var confidence := 0.0
## From 1 to 4, and the same in every update while this lamp lasts. 0 means unassigned.
@export var slot := 0


## The linear RGB radiance of a white diffuse surface that faces this lamp.
func get_radiance(gain: Vector3) -> Vector3:
	return color * gain * (intensity / PI)
