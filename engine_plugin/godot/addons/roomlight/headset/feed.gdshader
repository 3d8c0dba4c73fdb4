// A camera feed as sRGB. Android's planes are full-range BT.601.
shader_type canvas_item;
render_mode blend_disabled, unshaded;

uniform sampler2D first_plane : filter_linear, repeat_disable;
uniform sampler2D chroma_plane : filter_linear, repeat_disable;
uniform bool two_planes;
// A bilinear tap covers 2x2 texels, so a larger reduction needs several.
uniform int taps_per_axis = 1;

vec3 sample_box(sampler2D plane, vec2 centre, vec2 box_size) {
	vec3 sum = vec3(0.0);
	for (int y = 0; y < taps_per_axis; y++) {
		for (int x = 0; x < taps_per_axis; x++) {
			vec2 offset = (vec2(float(x), float(y)) + 0.5) / float(taps_per_axis) - 0.5;
			sum += textureLod(plane, centre + offset * box_size, 0.0).rgb;
		}
	}
	return sum / float(taps_per_axis * taps_per_axis);
}

void fragment() {
	vec3 rgb = sample_box(first_plane, UV, SCREEN_PIXEL_SIZE);
	if (two_planes) {
		vec2 c = sample_box(chroma_plane, UV, SCREEN_PIXEL_SIZE).rg - 128.0 / 255.0;
		rgb = rgb.r + vec3(1.402 * c.y, -0.344136 * c.x - 0.714136 * c.y, 1.772 * c.x);
	}
	COLOR = vec4(rgb, 1.0);
}
