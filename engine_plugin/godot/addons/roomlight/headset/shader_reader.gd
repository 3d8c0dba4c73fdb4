@tool
extends SubViewport
## Renders a canvas shader on request, and reads the result back to the CPU.

var material := ShaderMaterial.new()

var _canvas := ColorRect.new()
var _callback := Callable()


func _init(shader: Shader) -> void:
	disable_3d = true
	render_target_update_mode = UPDATE_DISABLED
	material.shader = shader
	_canvas.material = material
	add_child(_canvas)


func is_busy() -> bool:
	return _callback.is_valid()


## Calls back with an Image: some frames later, if the renderer can read back without a stall.
func read_image(image_size: Vector2i, callback: Callable) -> void:
	_callback = callback
	size = image_size
	_canvas.size = size
	render_target_update_mode = UPDATE_ONCE
	RenderingServer.frame_post_draw.connect(_on_drawn, CONNECT_ONE_SHOT)


func _on_drawn() -> void:
	if RenderingServer.get_rendering_device():
		RenderingServer.call_on_render_thread(_request_bytes.bind(get_texture().get_rid()))
	else:
		_deliver_image(get_texture().get_image())


func _request_bytes(texture: RID) -> void:
	var device_texture := RenderingServer.texture_get_rd_texture(texture)
	RenderingServer.get_rendering_device().texture_get_data_async(device_texture, 0, _on_bytes)


func _on_bytes(bytes: PackedByteArray) -> void:
	var image := Image.create_from_data(size.x, size.y, false, Image.FORMAT_RGBA8, bytes)
	_deliver_image.call_deferred(image)


func _deliver_image(image: Image) -> void:
	var callback := _callback
	_callback = Callable()
	callback.call(image)
