// The distance from the height map's camera to the plane. occlusion_map.gd sets the far plane.
const float CAMERA_DEPTH = 64.0;

// Zero means no caster. The offset avoids dark values, which two of the renderers store coarsely.
float encode_height(float relative_height) {
	return 0.25 + 0.75 * sqrt(relative_height);
}
