// For a mesh that is not flat: black, with an alpha equal to the fraction of light that the shadow
// map removes. Godot's shadow_to_opacity ignores that fraction, and all shadows in Compatibility.
shader_type spatial;
render_mode depth_draw_never, fog_disabled, specular_occlusion_disabled;

#include "alpha.gdshaderinc"

// The key light in the world: w is 0 for a direction and 1 for a position.
uniform vec4 key;
// In x, the fraction of light that a full shadow removes.
uniform vec2 darkness;

varying vec3 to_key;

void fragment() {
	to_key = normalize((VIEW_MATRIX * key).xyz - VERTEX * key.w);
	if (darkness.x <= 0.0) {
		discard;
	}
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	// Compatibility samples shadows after the alpha is written, so a fragment can only be
	// discarded. An invisible reflection marks the earlier, unshadowed light passes.
	ALPHA = get_alpha(darkness.x, FRAGCOORD.xy);
	ALBEDO = vec3(1.0);
	METALLIC = 1.0;
	RADIANCE = vec4(vec3(5e-4), 1.0);
#else
	ALPHA = 0.0;
	ALBEDO = vec3(0.0);
	RADIANCE = vec4(vec3(0.0), 1.0);
#endif
}

void light() {
	bool is_key = dot(LIGHT, to_key) > 0.999 && LIGHT_IS_DIRECTIONAL == (key.w == 0.0);
	// An omni light's range window attenuates slightly even without an occluder.
	float occlusion = is_key ? clamp(1.0 - ATTENUATION / 0.98, 0.0, 1.0) : 0.0;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	if (SPECULAR_LIGHT.g == 0.0 && occlusion <= get_dither_noise(FRAGCOORD.xy)) {
		discard;
	}
#else
	ALPHA = max(ALPHA, get_alpha(occlusion * darkness.x, FRAGCOORD.xy));
#endif
}
