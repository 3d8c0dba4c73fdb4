// The room as a sky. Godot multiplies by the environment's energy twice, on baking and on looking
// up, so the baked radiance is divided by it twice and is stored between 0 and 1.
shader_type sky;

uniform sampler2D remainder_panorama : hint_default_black, filter_linear, repeat_enable;
uniform sampler2D whole_panorama : hint_default_black, filter_linear, repeat_enable;
uniform vec3 backdrop;
uniform float cap;
uniform vec4 lobes[5]; // Direction and sharpness.
uniform vec3 peaks[5];
uniform vec3 gain;
uniform vec3 fill_radiance;
uniform float energy = 1.0;

#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
// This renderer expects sRGB, and decodes it with a cubic that is far too dark near black.
vec3 invert_cubic(vec3 target) {
	vec3 x = pow(target, vec3(0.45));
	for (int i = 0; i < 3; i++) {
		vec3 value = x * (x * (x * 0.305306011 + 0.682171111) + 0.012522878);
		x -= (value - target) / (x * (x * 0.915918033 + 1.364342222) + 0.012522878);
	}
	return x;
}

// A baked sky is decoded by that cubic, encoded to sRGB, and decoded by the cubic again.
vec3 encode_radiance(vec3 radiance, bool is_baked) {
	vec3 code = invert_cubic(radiance);
	return is_baked ? invert_cubic(pow((code + 0.055) / 1.055, vec3(2.4))) : code;
}
#else
vec3 encode_radiance(vec3 radiance, bool is_baked) {
	return radiance;
}
#endif

vec3 sample_panorama(sampler2D panorama, vec3 direction) {
	float edge = 0.5 / float(textureSize(panorama, 0).y); // Only the columns wrap around.
	float row = clamp(acos(clamp(direction.y, -1.0, 1.0)) / PI, edge, 1.0 - edge);
	return textureLod(panorama, vec2(atan(direction.x, -direction.z) / TAU + 0.5, row), 0.0).rgb;
}

void sky() {
	if (AT_CUBEMAP_PASS) {
		vec3 radiance = min(sample_panorama(remainder_panorama, EYEDIR), vec3(cap));
		for (int i = 0; i < 5; i++) {
			radiance += peaks[i] * exp(lobes[i].w * (dot(EYEDIR, lobes[i].xyz) - 1.0));
		}
		COLOR = encode_radiance((radiance * gain + fill_radiance) / energy, true) / energy;
	} else {
		COLOR = encode_radiance(sample_panorama(whole_panorama, EYEDIR) * gain + backdrop, false) / energy;
	}
}
