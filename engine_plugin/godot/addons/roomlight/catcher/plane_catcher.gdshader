// Black, with an alpha equal to the fraction of light that the occlusion map removes.
shader_type spatial;
render_mode unshaded, depth_draw_never, fog_disabled;

#include "alpha.gdshaderinc"

// The fraction of the map's width over which occlusion fades out at its border.
const float BORDER = 0.12;

uniform sampler2D occlusion_map : hint_default_black, filter_linear, repeat_disable;
uniform mat4 world_to_map;
// The fractions of light that full occlusion of the key light, and of all other light, removes.
uniform vec2 darkness;
// Without casters, the map is stale.
uniform bool has_casters = false;

varying vec2 map_uv;

void vertex() {
	map_uv = (world_to_map * MODEL_MATRIX * vec4(VERTEX, 1.0)).xz;
}

void fragment() {
	// Four bilinear samples weight the four pixels of every block of rays equally.
	vec2 offset = 0.5 / vec2(textureSize(occlusion_map, 0));
	vec2 flipped = vec2(offset.x, -offset.y);
	vec2 occlusion = 0.25 * (
		texture(occlusion_map, map_uv + offset).rg + texture(occlusion_map, map_uv - offset).rg
		+ texture(occlusion_map, map_uv + flipped).rg + texture(occlusion_map, map_uv - flipped).rg
	);
	vec2 fade = smoothstep(0.0, BORDER, 0.5 - abs(map_uv - 0.5));
	ALBEDO = vec3(0.0);
	ALPHA = get_alpha(dot(occlusion, darkness) * fade.x * fade.y * float(has_casters), FRAGCOORD.xy);
}
