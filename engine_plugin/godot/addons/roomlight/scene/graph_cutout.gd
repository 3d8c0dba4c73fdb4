@tool
extends RefCounted
## Converts the outputs of the matte's graphs, run in the game, to a cut-out. Thread-safe.

const Cutout := preload("cutout.gd")
const Schema := preload("../link/schema.gd")

const MAP_SIZE := Vector2i(160, 112)
const SIDES: Array[int] = [Schema.Side.LEFT, Schema.Side.RIGHT]
const FLOATS_PER_HAND := 26 * 3


## [param tensors] maps patch_boxes, patch_logits, patch_distances_m, matte_coefficients and joints
## to PackedFloat32Arrays. [param intrinsics] holds fx, fy, cx and cy as fractions of the size of
## [param image]. [param camera_to_world] is a Transform3D, or null for a frame without a pose.
static func create_cutout(
	tensors: Dictionary, image: Image, intrinsics: Vector4, camera_to_world: Variant
) -> Cutout:
	var space := Schema.Space.CAMERA if camera_to_world == null else Schema.Space.STAGE
	var frame := {"space": space, "camera_to_world": camera_to_world}
	var cutout := Cutout.new({"frame": frame, "patches": []}, {})
	var size := Vector2(image.get_size())
	var coefficients: Image
	for slot in SIDES.size():
		var corners := _get_slot(tensors.patch_boxes, slot, 4)
		var start := Vector2i((Vector2(corners[0], corners[1]) * size).round())
		var box := Rect2i(start, Vector2i((Vector2(corners[2], corners[3]) * size).round()) - start)
		if not box.has_area():
			continue
		var patch := Cutout.Patch.new()
		var distances_m := _get_slot(tensors.patch_distances_m, slot, Cutout.VERTEX_COUNT ** 2)
		patch.set_geometry(box, size, intrinsics, distances_m)
		patch.camera_to_world = cutout.camera_to_world
		var joints := _get_slot(tensors.joints, slot, FLOATS_PER_HAND)
		if joints.count(0.0) < joints.size():
			patch.side = SIDES[slot]
			patch.palm = cutout.camera_to_world * Vector3(joints[0], joints[1], joints[2])
		var logits := _get_slot(tensors.patch_logits, slot, MAP_SIZE.x * MAP_SIZE.y)
		patch.alpha = _create_map(logits, Image.FORMAT_RF, Image.FORMAT_RH)
		if not coefficients:
			coefficients = _create_map(
				tensors.matte_coefficients, Image.FORMAT_RGBAF, Image.FORMAT_RGBAH
			)
		patch.coefficients = coefficients
		patch.color = image.get_region(box)
		cutout.add_patch(patch)
	return cutout


static func _get_slot(values: PackedFloat32Array, slot: int, length: int) -> PackedFloat32Array:
	return values.slice(slot * length, (slot + 1) * length)


## Converts to half precision, since some mobile GPUs cannot filter 32-bit floats.
static func _create_map(
	values: PackedFloat32Array, format: Image.Format, half_format: Image.Format
) -> Image:
	var map := Image.create_from_data(MAP_SIZE.x, MAP_SIZE.y, false, format, values.to_byte_array())
	map.convert(half_format)
	return map
