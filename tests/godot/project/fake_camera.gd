extends CameraFeed
## A two-plane feed like the Quest's, and permissions that a test controls.

var luma: Image
var chroma: Image


class Permission:
	extends "res://addons/roomlight/headset/camera_permission.gd"

	var granted := PackedStringArray()
	var request_count := 0

	func _init() -> void:
		_required = HORIZON_OS_PERMISSIONS

	func request() -> void:
		request_count += 1

	func _get_granted() -> PackedStringArray:
		return granted


func load_planes(size: Vector2i, y: String, cbcr: String) -> void:
	luma = Image.create_from_data(
		size.x, size.y, false, Image.FORMAT_R8, Marshalls.base64_to_raw(y)
	)
	var pairs := Marshalls.base64_to_raw(cbcr)
	chroma = Image.create_from_data(size.x / 2, size.y / 2, false, Image.FORMAT_RG8, pairs)


func deliver() -> void:
	set_ycbcr_images(luma, chroma)
