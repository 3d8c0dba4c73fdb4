// An unshaded surface multiplied by the room's light.
shader_type spatial;
render_mode unshaded;

#include "roomlight.gdshaderinc"

uniform vec3 albedo_color : source_color = vec3(1.0);
uniform sampler2D albedo_texture : source_color, hint_default_white, filter_linear_mipmap;
// 0 tints the whole surface evenly, which suits textures with painted or baked shading.
uniform float directionality : hint_range(0.0, 1.0) = 1.0;

varying vec3 radiance;

void vertex() {
	vec3 diffuse = roomlight_get_diffuse(normalize(MODEL_NORMAL_MATRIX * NORMAL));
	radiance = mix(roomlight_get_tint(), diffuse, directionality);
}

void fragment() {
	ALBEDO = roomlight_apply_light(albedo_color * texture(albedo_texture, UV).rgb, radiance);
}
