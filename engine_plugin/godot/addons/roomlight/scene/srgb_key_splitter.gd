@tool
extends Node3D
## Splits a shadowed key light in two, for the Compatibility renderer.
##
## That renderer adds a shadowed light in sRGB, which is up to 30 % too bright at a slant even when
## it is exact on a facing surface. Moving part of the key to an unshadowed light, which is added
## linearly, brings that within 5 %. The cost is a lighter shadow.

const KeyShadow := preload("key_shadow.gd")
const LightInterpolator := preload("light_interpolator.gd")

## For a point lamp and for the widest, whose shadow is fainter as it cannot be blurred.
const MIN_UNSHADOWED_FRACTION := 0.39
const MAX_UNSHADOWED_FRACTION := 0.44
## The sum is exact at this cosine of incidence, which centres the error.
const EXACT_COSINE := 0.85

var _unshadowed := LightInterpolator.new()


## [param other_radiance] is all other light on a surface that faces the key.
func apply(key: LightInterpolator, to_game: Transform3D, other_radiance: Vector3) -> void:
	if not _unshadowed.light or _unshadowed.light.get_class() != key.light.get_class():
		release()
		_unshadowed.light = ClassDB.instantiate(key.light.get_class())
		add_child(_unshadowed.light)
		if _unshadowed.light is DirectionalLight3D:
			_unshadowed.light.sky_mode = DirectionalLight3D.SKY_MODE_LIGHT_ONLY
	var softness := KeyShadow.get_softness(key.angular_size_deg)
	var linear_part := (
		key.radiance * lerpf(MIN_UNSHADOWED_FRACTION, MAX_UNSHADOWED_FRACTION, softness)
	)
	_unshadowed.direction = key.direction
	_unshadowed.position = key.position
	_unshadowed.apply_to_node(to_game, false, linear_part)
	_unshadowed.set_if_changed(&"visible", key.light.is_visible_in_tree())
	for property: StringName in [&"layers", &"light_cull_mask", &"light_specular"]:
		_unshadowed.set_if_changed(property, key.light.get(property))
	var expected := _to_srgb(other_radiance + key.radiance * EXACT_COSINE)
	var srgb_part := expected - _to_srgb(other_radiance + linear_part * EXACT_COSINE)
	srgb_part = srgb_part.srgb_to_linear() / EXACT_COSINE
	key.apply_to_node(to_game, true, Vector3(srgb_part.r, srgb_part.g, srgb_part.b))


func release() -> void:
	if _unshadowed.light:
		_unshadowed.light.hide()
		_unshadowed.light.queue_free()
		_unshadowed.light = null


static func _to_srgb(rgb: Vector3) -> Color:
	return Color(rgb.x, rgb.y, rgb.z).linear_to_srgb()
