// The camera's pixels of a hand, over the virtual scene.
shader_type spatial;
render_mode unshaded, cull_disabled, depth_draw_always, fog_disabled;

#include "hand.gdshaderinc"

uniform sampler2D color_image : source_color, filter_linear, repeat_disable;

void fragment() {
	vec2 uv = homogeneous_uv.xy / homogeneous_uv.z;
	ALBEDO = texture(color_image, uv).rgb;
	ALPHA = get_coverage(uv, int(VIEW_INDEX));
	if (ALPHA < MIN_COVERAGE) {
		discard;
	}
}
