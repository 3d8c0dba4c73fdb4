@tool
extends RefCounted
## The Roomlight node's properties that control how a lighting is applied. The node documents them.

const Part := preload("../part.gd")

var light: Light3D
var is_quest: bool
var key: Part
var lesser: Part
var ambient: Part
var reflections: Part
var shadows: bool
var glide_s: float
var reflection_interval_s: float
var replace_sky: bool
var frozen: bool
var hold_saved_lighting: bool
var min_brightness: float
var max_brightness: float
var light_cull_mask: int


func is_lesser_folded() -> bool:
	return is_quest or not lesser.enabled


## For the key, the lesser lamps, the ambient light and the reflections. A folded lamp is part of
## the ambient light, and so is the sky while reflections are disabled.
func list_frozen_flags() -> Array[bool]:
	return [
		frozen or (key if key.enabled else ambient).frozen,
		frozen or (ambient if is_lesser_folded() else lesser).frozen,
		frozen or ambient.frozen,
		frozen or (reflections if reflections.enabled else ambient).frozen,
	]
