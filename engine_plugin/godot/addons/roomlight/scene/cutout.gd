@tool
extends RefCounted
## A HandCutout message with its images decoded. The link thread constructs it.

const Schema := preload("../link/schema.gd")

const MAX_PATCHES := 8
const MAX_PIXELS := 7680 * 4320
## Along each side of a patch.
const VERTEX_COUNT := 9

var world_locked := false
var camera_to_world := Transform3D.IDENTITY
var patches: Array[Patch] = []


class Patch:
	## The capturing camera's pose in the cut-out's space.
	var camera_to_world := Transform3D.IDENTITY
	## The patch as fractions of the full image.
	var image_window: Rect2
	## The patch on the camera's image plane at 1 m, with Y down.
	var tangents: Rect2
	## Along the view axis at each vertex, row by row from the top left corner.
	var distances_m: PackedFloat32Array
	## The full image's vertical field of view.
	var fov_deg: float
	var eye: int
	var side: int
	var palm: Vector3
	## With [member coefficients], this holds logits instead, and both span the full image.
	var alpha: Image
	var coefficients: Image
	## Null when this client pushed the frame and its image is no longer cached.
	var color: Image
	var alpha_texture: ImageTexture
	var coefficients_texture: ImageTexture
	var color_texture: ImageTexture

	## [param intrinsics] holds fx, fy, cx and cy as fractions of [param image_size].
	func set_geometry(
		box: Rect2, image_size: Vector2, intrinsics: Vector4, vertex_distances_m: PackedFloat32Array
	) -> void:
		var focal_length := Vector2(intrinsics.x, intrinsics.y)
		image_window = Rect2(box.position / image_size, box.size / image_size)
		var offset := image_window.position - Vector2(intrinsics.z, intrinsics.w)
		tangents = Rect2(offset / focal_length, image_window.size / focal_length)
		distances_m = vertex_distances_m
		fov_deg = rad_to_deg(2.0 * atan(0.5 / focal_length.y))

	func upload_textures(with_color: bool) -> void:
		if not alpha_texture:
			alpha_texture = ImageTexture.create_from_image(alpha)
		if coefficients and not coefficients_texture:
			coefficients_texture = ImageTexture.create_from_image(coefficients)
		if (with_color or coefficients) and color and not color_texture:
			color_texture = ImageTexture.create_from_image(color)


## [param pushed_images] holds the images that this client pushed, by frame id.
func _init(message: Dictionary, pushed_images: Dictionary) -> void:
	if not message.frame:
		return
	world_locked = message.frame.space == Schema.Space.STAGE
	if message.frame.camera_to_world != null:
		camera_to_world = message.frame.camera_to_world
	for message_patch: Dictionary in message.patches.slice(0, MAX_PATCHES):
		var patch := _decode_patch(message_patch, pushed_images.get(message.frame.id))
		if patch:
			add_patch(patch)


func add_patch(patch: Patch) -> void:
	if patch.color:
		patch.color.convert(Image.FORMAT_RGBA8)  # Avoids a conversion on the main thread.
	if RenderingServer.get_rendering_device():  # OpenGL uploads only on the main thread.
		patch.upload_textures(true)
	patches.append(patch)


## Returns null for a patch that cannot be drawn.
static func _decode_patch(message: Dictionary, pushed_image: Image) -> Patch:
	var lens: Variant = message.intrinsics
	var box := Rect2i(message.x, message.y, message.width, message.height)
	if not lens or minf(lens.fx, lens.fy) < 1.0 or not lens.width or not lens.height:
		return null
	var patch := Patch.new()
	patch.alpha = _decode_png(message.alpha_png)
	if not patch.alpha or not box.has_area() or message.distance_m <= 0.0:
		return null
	var distances_m := PackedFloat32Array(message.distances_m)
	if distances_m.size() != VERTEX_COUNT ** 2:
		distances_m.resize(VERTEX_COUNT ** 2)
		distances_m.fill(message.distance_m)
	var size := Vector2(lens.width, lens.height)
	var intrinsics := Vector4(lens.fx, lens.fy, lens.cx, lens.cy)
	patch.set_geometry(box, size, intrinsics / Vector4(size.x, size.y, size.x, size.y), distances_m)
	if message.camera_to_world != null:
		patch.camera_to_world = message.camera_to_world
	patch.eye = message.eye
	patch.side = message.side
	patch.palm = message.palm_position
	if message.color_jpeg:
		patch.color = _decode_jpeg(message.color_jpeg)
	elif pushed_image and Rect2i(Vector2i.ZERO, pushed_image.get_size()).encloses(box):
		patch.color = pushed_image.get_region(box)
	return patch


# Godot's decoders allocate whatever a header asks for, so the size is checked first.
static func _decode_png(bytes: PackedByteArray) -> Image:
	if bytes.size() < 24 or bytes.slice(12, 16) != "IHDR".to_ascii_buffer():
		return null
	if (
		_read_uint16(bytes, 16)
		or _read_uint16(bytes, 20)
		or _read_uint16(bytes, 18) * _read_uint16(bytes, 22) > MAX_PIXELS
	):
		return null
	var image := Image.new()
	return image if image.load_png_from_buffer(bytes) == OK else null


static func _decode_jpeg(bytes: PackedByteArray) -> Image:
	var offset := 2
	while offset + 9 <= bytes.size() and bytes[offset] == 0xFF:
		if bytes[offset + 1] in [0xC0, 0xC1, 0xC2]:
			var image := Image.new()
			var is_within_limit := (
				_read_uint16(bytes, offset + 5) * _read_uint16(bytes, offset + 7) <= MAX_PIXELS
			)
			return image if is_within_limit and image.load_jpg_from_buffer(bytes) == OK else null
		if bytes[offset + 1] not in [0xC4, 0xDB, 0xDD, 0xFE] and bytes[offset + 1] >> 4 != 0xE:
			break
		offset += 2 + _read_uint16(bytes, offset + 2)
	return null


static func _read_uint16(bytes: PackedByteArray, offset: int) -> int:
	return bytes[offset] << 8 | bytes[offset + 1]
