// The room's light for unshaded and custom shaders. Directions are in world space. Colours are the
// linear radiance of a white matte surface, where 1 is white.

// A unit vector towards the key light, and its light on a surface that faces it.
global uniform vec3 roomlight_key_direction;
global uniform vec3 roomlight_key_color;
// All other light, averaged over all directions.
global uniform vec3 roomlight_ambient_color;
// The same light as spherical harmonics: one quadratic form of vec4(normal, 1) for each channel.
global uniform mat4 roomlight_harmonics_red;
global uniform mat4 roomlight_harmonics_green;
global uniform mat4 roomlight_harmonics_blue;
// The room's brightness relative to when it was first seen.
global uniform float roomlight_room_level;

// All light but the key, on a surface with this unit normal.
vec3 roomlight_get_ambient(vec3 normal) {
	vec4 n = vec4(normal, 1.0);
	vec3 ambient = vec3(
		dot(n, roomlight_harmonics_red * n),
		dot(n, roomlight_harmonics_green * n),
		dot(n, roomlight_harmonics_blue * n)
	);
	return max(ambient, 0.0);
}

// All light on a surface with this unit normal, without shadows.
vec3 roomlight_get_diffuse(vec3 normal) {
	return roomlight_get_ambient(normal) + roomlight_key_color * max(dot(normal, roomlight_key_direction), 0.0);
}

// All light, averaged over all normals.
vec3 roomlight_get_tint() {
	return roomlight_ambient_color + roomlight_key_color / 4.0;
}

// The ALBEDO of an unshaded surface under this light. In Compatibility, ALBEDO is in sRGB.
vec3 roomlight_apply_light(vec3 albedo, vec3 radiance) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	return max((albedo + 0.055) * pow(radiance, vec3(1.0 / 2.4)) - 0.055, 0.0);
#else
	return albedo * radiance;
#endif
}
