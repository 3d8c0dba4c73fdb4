// The left eye's environment depth, as 16-bit millimetres with the low byte in red.
// The extra last row holds the matrix of the same frame: 16 floats, each in two pixels.
shader_type canvas_item;
render_mode blend_disabled, unshaded;

// The OpenXR vendors plugin declares these while its Meta environment depth extension is on.
global uniform bool META_ENVIRONMENT_DEPTH_AVAILABLE;
global uniform highp sampler2DArray META_ENVIRONMENT_DEPTH_TEXTURE : filter_nearest, repeat_disable;
global uniform highp mat4 META_ENVIRONMENT_DEPTH_PROJECTION_VIEW_LEFT;

uniform ivec2 depth_size;

// Inverts OpenGL's projection, in which clip z is linear in the distance along the view axis.
uint to_millimetres(float stored, mat4 matrix) {
	mat4 rows = transpose(matrix);
	float slope = dot(rows[2].xyz, rows[3].xyz);
	float millimetres = 1000.0 * (rows[2].w - slope * rows[3].w) / (2.0 * stored - 1.0 - slope);
	bool is_known = stored > 0.0 && stored < 1.0 && millimetres > 0.0 && millimetres < 65535.0;
	return is_known ? uint(round(millimetres)) : 0u;
}

void fragment() {
	mat4 matrix = META_ENVIRONMENT_DEPTH_PROJECTION_VIEW_LEFT;
	ivec2 pixel = ivec2(UV * vec2(depth_size + ivec2(0, 1)));
	uint word = 0u;
	if (pixel.y == depth_size.y) {
		int index = min(pixel.x / 2, 15);
		word = floatBitsToUint(matrix[index / 4][index % 4]) >> uint(16 * (pixel.x % 2));
	} else if (META_ENVIRONMENT_DEPTH_AVAILABLE) {
		vec2 uv = (vec2(pixel) + 0.5) / vec2(depth_size);
		vec3 coordinate = vec3(uv.x, 1.0 - uv.y, 0.0); // Its first row is the bottom one.
		word = to_millimetres(textureLod(META_ENVIRONMENT_DEPTH_TEXTURE, coordinate, 0.0).r, matrix);
	}
	COLOR = vec4(float(word & 255u), float((word >> 8u) & 255u), 0.0, 255.0) / 255.0;
}
