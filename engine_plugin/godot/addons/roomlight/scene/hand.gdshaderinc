// Hands are the first transparent surface to be drawn, and they write depth. Other transparent
// surfaces are therefore hidden behind them and visible in front, whatever their priority.

const int VERTEX_COUNT = 9; // Along each side.
const float MIN_COVERAGE = 0.1; // Fainter pixels would write depth and show nothing.

uniform sampler2D matte : filter_linear, repeat_disable;
uniform int eye = 0; // 0 is both, 1 is left and 2 is right.
uniform float opacity = 1.0;
// The patch's left, top, width and height on the camera's image plane at 1 m, with Y down.
uniform vec4 tangents;
uniform float distances_m[81];

// With `has_logits`, `matte` and `coefficients` are the graph's outputs for the whole image.
uniform bool has_logits = false;
uniform vec4 image_window;
uniform sampler2D coefficients : filter_linear, repeat_disable;
uniform sampler2D srgb_image : filter_linear, repeat_disable;

// Divided by z for each pixel, so that the image is projected onto the surface from the camera.
varying vec3 homogeneous_uv;

// `grid_position` spans -0.5 to 0.5, with Y up.
vec3 compute_homogeneous_uv(vec2 grid_position) {
	vec2 uv = vec2(0.5 + grid_position.x, 0.5 - grid_position.y);
	ivec2 index = ivec2(round(uv * float(VERTEX_COUNT - 1)));
	return vec3(uv, 1.0) * distances_m[index.y * VERTEX_COUNT + index.x];
}

void vertex() {
	homogeneous_uv = compute_homogeneous_uv(VERTEX.xy);
	vec2 offset_m = tangents.xy * homogeneous_uv.z + tangents.zw * homogeneous_uv.xy;
	VERTEX = vec3(offset_m.x, -offset_m.y, -homogeneous_uv.z);
}

float refine_logit(vec2 uv) {
	vec2 image_uv = image_window.xy + uv * image_window.zw;
	float logit = texture(matte, image_uv).r;
	float offset = dot(texture(coefficients, image_uv), vec4(texture(srgb_image, uv).rgb, 1.0));
	return abs(logit) < 3.0 ? logit + offset : logit;
}

float get_coverage(vec2 uv, int view_index) {
	float alpha = has_logits ? clamp(0.5 + 0.4 * refine_logit(uv), 0.0, 1.0) : texture(matte, uv).r;
	return eye == 0 || eye == view_index + 1 ? alpha * opacity : 0.0;
}
