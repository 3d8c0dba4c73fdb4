// Mobile keeps two bits of alpha unless the viewport is HDR.
uniform bool coarse_alpha = false;
// Compatibility blends with an opaque background in sRGB.
uniform bool blends_in_srgb = false;

float get_dither_noise(vec2 pixel) {
	return fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715))));
}

// The alpha of black that removes this fraction of the background's light.
float get_alpha(float removed_fraction, vec2 pixel) {
	float alpha = min(removed_fraction, 1.0);
	if (blends_in_srgb) {
		return 1.0 - pow(1.0 - alpha, 1.0 / 2.2);
	}
	return coarse_alpha ? floor(3.0 * alpha + get_dither_noise(pixel)) / 3.0 : alpha;
}
