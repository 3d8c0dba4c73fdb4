extends Object
## Stands in for the OpenXR vendors plugin's depth singleton. Like the plugin, it publishes depth in
## global shader uniforms, and on Vulkan as a D16 texture that cannot be copied.

const SINGLETON := &"OpenXRMetaEnvironmentDepthExtension"
const PREFIX := "META_ENVIRONMENT_DEPTH_"

var is_started := false
var start_count := 0

var _texture: RID
var _device_texture: RID


func _init() -> void:
	Engine.register_singleton(SINGLETON, self)


func publish_map(size: Vector2i, depth16: PackedByteArray, projection_view: Projection) -> void:
	var device := RenderingServer.get_rendering_device()
	if device:
		var format := RDTextureFormat.new()
		format.texture_type = RenderingDevice.TEXTURE_TYPE_2D_ARRAY
		format.format = RenderingDevice.DATA_FORMAT_D16_UNORM
		format.width = size.x
		format.height = size.y
		format.array_layers = 2
		format.usage_bits = RenderingDevice.TEXTURE_USAGE_SAMPLING_BIT
		_device_texture = device.texture_create(format, RDTextureView.new(), [depth16, depth16])
		_texture = RenderingServer.texture_rd_create(_device_texture)
	else:
		var image := Image.create_from_data(size.x, size.y, false, Image.FORMAT_R16, depth16)
		_texture = RenderingServer.texture_2d_layered_create(
			[image, image], RenderingServer.TEXTURE_LAYERED_2D_ARRAY
		)
	RenderingServer.global_shader_parameter_set(PREFIX + "AVAILABLE", true)
	RenderingServer.global_shader_parameter_set(PREFIX + "TEXTURE", _texture)
	RenderingServer.global_shader_parameter_set(PREFIX + "PROJECTION_VIEW_LEFT", projection_view)


func unregister() -> void:
	Engine.unregister_singleton(SINGLETON)
	RenderingServer.global_shader_parameter_set(PREFIX + "AVAILABLE", false)
	RenderingServer.global_shader_parameter_set(PREFIX + "TEXTURE", RID())
	if _texture:
		RenderingServer.free_rid(_texture)
	if _device_texture:
		RenderingServer.get_rendering_device().free_rid(_device_texture)


func is_environment_depth_supported() -> bool:
	return true


func is_environment_depth_started() -> bool:
	return is_started


func start_environment_depth() -> void:
	is_started = true
	start_count += 1


func stop_environment_depth() -> void:
	is_started = false
