// Marches rays from each point of the plane through the height map. Red is the occluded fraction of
// the key light's disc, and green that of a uniform sky. Each 2x2 block shares one set of rays.
shader_type canvas_item;
render_mode blend_disabled, unshaded;

#include "height_code.gdshaderinc"

const int RAY_COUNT = 24;
const int STEP_COUNT = 8;
const float GOLDEN_ANGLE = 2.39996323;

uniform sampler2D height_map : filter_nearest, repeat_disable;
// In the plane's axes, where Y is the normal.
uniform vec3 to_key;
uniform float tan_key_radius;
// The horizontal offset per unit of height of the height map's projection.
uniform vec2 projection_slope;
// The casters' maximum height, in units of the map's width.
uniform float height_to_uv;
// The relative height of the first step.
uniform float min_height;

float get_ray_occlusion(vec2 origin, vec3 direction, float jitter) {
	vec2 slope = (direction.xz / max(direction.y, 0.01) - projection_slope) * height_to_uv;
	float half_step_ratio = pow(min_height, -0.5 / float(STEP_COUNT - 1));
	float height = min_height * pow(half_step_ratio, 2.0 * jitter - 1.0);
	for (int index = 0; index < STEP_COUNT; index++) {
		vec2 uv = origin + slope * height;
		if (max(abs(uv.x - 0.5), abs(uv.y - 0.5)) >= 0.5) {
			break;
		}
		uv.x *= 0.5;
		float step_bottom = encode_height(index == 0 ? 0.0 : height / half_step_ratio) - 0.01;
		float step_top = encode_height(height * half_step_ratio);
		if (textureLod(height_map, uv + vec2(0.5, 0.0), 0.0).r >= step_bottom) {
			if (textureLod(height_map, uv, 0.0).r <= step_top) {
				return 1.0;
			}
		}
		height *= half_step_ratio * half_step_ratio;
	}
	return 0.0;
}

void fragment() {
	ivec2 cell = ivec2(FRAGCOORD.xy) % 2;
	vec3 right = normalize(cross(to_key, abs(to_key.y) < 0.9 ? vec3(0, 1, 0) : vec3(1, 0, 0)));
	vec3 up = cross(to_key, right);
	vec2 occlusion = vec2(0.0);
	float key_weight_sum = 1e-6;
	for (int ray = 0; ray < RAY_COUNT; ray++) {
		// Vogel's spiral, turned by a quarter for each pixel of the block.
		float cell_fraction = float(cell.x + 2 * cell.y) / 4.0;
		float angle = GOLDEN_ANGLE * float(ray) + TAU * cell_fraction;
		float area = (float(ray) + cell_fraction + 0.125) / float(RAY_COUNT);
		vec2 disc = sqrt(area) * vec2(cos(angle), sin(angle));
		float jitter = fract(0.4142 * float(ray) + cell_fraction);
		vec3 key_ray = normalize(to_key + tan_key_radius * (disc.x * right + disc.y * up));
		float key_weight = max(key_ray.y, 0.0);
		key_weight_sum += key_weight;
		occlusion.x += key_weight * get_ray_occlusion(UV, key_ray, jitter);
		occlusion.y += get_ray_occlusion(UV, vec3(disc.x, sqrt(1.0 - area), disc.y), jitter);
	}
	COLOR = vec4(occlusion / vec2(key_weight_sum, float(RAY_COUNT)), 0.0, 1.0);
}
