// Projects a caster along the key light onto the plane. The left half of the target gets the lowest
// surface on each ray, and the right half the highest, as the square root of the relative height.
shader_type spatial;
render_mode unshaded, cull_disabled, skip_vertex_transform, fog_disabled;

#include "height_code.gdshaderinc"

// To the map's UV in x and z, and to the relative height in y.
uniform mat4 world_to_map;
uniform bool is_highest;

varying vec3 map_position;

void vertex() {
	map_position = (world_to_map * MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	float depth = is_highest ? -map_position.y : map_position.y;
	VERTEX = vec3(map_position.x - float(!is_highest), 0.5 - map_position.z, -CAMERA_DEPTH - depth);
}

void fragment() {
	// The tolerance keeps the underside of an object that rests on the plane.
	if (map_position.y < -0.01 || abs(map_position.x - 0.5) > 0.5) {
		discard;
	}
	float code = encode_height(max(map_position.y, 0.0));
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	ALBEDO = vec3(code);
#else
	ALBEDO = vec3(pow((code + 0.055) / 1.055, 2.4)); // The viewport encodes this to sRGB.
#endif
}
