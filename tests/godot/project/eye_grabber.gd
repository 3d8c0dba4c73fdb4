extends CompositorEffect
## Copies each eye's image before submission, since the runtime's swapchain cannot be read back.

const SOURCE := """#version 450
layout(local_size_x = 1) in;
layout(binding = 0) uniform sampler2DArray eyes;
layout(binding = 1, std430) writeonly buffer Out { uint pixels[]; };
void main() {
	uvec3 at = gl_GlobalInvocationID, size = gl_NumWorkGroups;
	vec3 rgb = 2.0 * texelFetch(eyes, ivec3(at), 0).rgb;  // Mobile stores colours halved.
	pixels[(at.z * size.y + at.y) * size.x + at.x] = packUnorm4x8(vec4(pow(rgb, vec3(1.0 / 2.2)), 1));
}"""

var _device := RenderingServer.get_rendering_device()
var _size: Vector2i
var _buffer: RID
var _shader: RID
var _sampler := _device.sampler_create(RDSamplerState.new())


func _init() -> void:
	var source := RDShaderSource.new()
	source.source_compute = SOURCE
	_shader = _device.shader_create_from_spirv(_device.shader_compile_spirv_from_source(source))


## The left eye's image is above the right eye's.
func capture_eyes() -> Image:
	enabled = true
	await RenderingServer.frame_post_draw
	enabled = false
	var bytes := _device.buffer_get_data(_buffer)
	return Image.create_from_data(_size.x, 2 * _size.y, false, Image.FORMAT_RGBA8, bytes)


func _render_callback(_type: int, data: RenderData) -> void:
	var buffers := data.get_render_scene_buffers() as RenderSceneBuffersRD
	_size = buffers.get_internal_size()
	_buffer = _device.storage_buffer_create(_size.x * _size.y * 8)
	var eyes := RDUniform.new()
	eyes.uniform_type = RenderingDevice.UNIFORM_TYPE_SAMPLER_WITH_TEXTURE
	eyes.add_id(_sampler)
	eyes.add_id(buffers.get_color_texture())
	var out := RDUniform.new()
	out.uniform_type = RenderingDevice.UNIFORM_TYPE_STORAGE_BUFFER
	out.binding = 1
	out.add_id(_buffer)
	var pipeline := _device.compute_pipeline_create(_shader)
	var uniforms := _device.uniform_set_create([eyes, out], _shader, 0)
	var list := _device.compute_list_begin()
	_device.compute_list_bind_compute_pipeline(list, pipeline)
	_device.compute_list_bind_uniform_set(list, uniforms, 0)
	_device.compute_list_dispatch(list, _size.x, _size.y, 2)
	_device.compute_list_end()
