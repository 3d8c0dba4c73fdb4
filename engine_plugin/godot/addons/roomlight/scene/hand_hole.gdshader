// Clears the hand's pixels to transparent, so that the system's passthrough shows.
shader_type spatial;
render_mode unshaded, blend_mul, cull_disabled, depth_draw_always, fog_disabled;

#include "hand.gdshaderinc"

// Mobile stores colours halved, so its multiplicative identity is 2.
uniform float white = 1.0;

void fragment() {
	float coverage = get_coverage(homogeneous_uv.xy / homogeneous_uv.z, int(VIEW_INDEX));
	if (coverage < MIN_COVERAGE) {
		discard;
	}
	float transmittance = 1.0 - coverage;
	ALBEDO = vec3(transmittance * white);
	ALPHA = transmittance;
}
