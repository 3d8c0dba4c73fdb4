@tool
extends RefCounted
## Preprocesses a panorama for Godot's skies, which have low range in Mobile and Compatibility.
##
## Radiance is clamped to [member cap], and the excess is fitted with one smooth lobe.

const SIZE := Vector2i(64, 32)
const MAX_CAP_TO_MEAN_RATIO := 12.0

var cap := 0.0
var overflow_direction := Vector3.UP
## Radiance summed over the sphere.
var overflow_power := Vector3.ZERO
var overflow_sharpness := 1.0

var _panorama: Image
var _texture: ImageTexture


func _init(panorama: Image) -> void:
	if not panorama:
		return
	_panorama = panorama
	var downscaled := Image.new()
	downscaled.copy_from(panorama)
	downscaled.convert(Image.FORMAT_RGBF)
	while downscaled.get_width() >= 2 * SIZE.x and downscaled.get_height() >= 2 * SIZE.y:
		downscaled.shrink_x2()
	downscaled.resize(SIZE.x, SIZE.y)
	var texels := downscaled.get_data().to_vector3_array()
	var mean := 0.0
	var peak := 0.0
	for row in SIZE.y:
		var weight := _get_solid_angle(row) / (4.0 * PI)
		for texel in texels.slice(row * SIZE.x, (row + 1) * SIZE.x):
			var brightest := texel[texel.max_axis_index()]
			mean += brightest * weight
			peak = maxf(peak, brightest)
	# Downscaling lowers peaks, so the cap leaves headroom above the downscaled peak.
	cap = minf(1.5 * peak, MAX_CAP_TO_MEAN_RATIO * mean)
	if peak > cap:
		_fit_overflow_lobe(texels)


## The unclamped panorama. The first call uploads it.
func get_texture() -> ImageTexture:
	if _panorama and not _texture:
		_texture = ImageTexture.create_from_image(_panorama)
	return _texture


func _fit_overflow_lobe(texels: PackedVector3Array) -> void:
	var weighted_direction := Vector3.ZERO
	for row in SIZE.y:
		for column in SIZE.x:
			var excess := (texels[row * SIZE.x + column] - Vector3.ONE * cap).maxf(0.0)
			if excess:
				excess *= _get_solid_angle(row)
				overflow_power += excess
				weighted_direction += _get_direction(row, column) * excess.dot(Vector3.ONE)
	# Banerjee's fit of a von Mises-Fisher lobe.
	var resultant_length := minf(
		weighted_direction.length() / maxf(overflow_power.dot(Vector3.ONE), 1e-20), 0.999
	)
	overflow_direction = weighted_direction.normalized()
	overflow_sharpness = (
		resultant_length
		* (3.0 - resultant_length * resultant_length)
		/ (1.0 - resultant_length * resultant_length)
	)


static func _get_solid_angle(row: int) -> float:
	return (cos(row * PI / SIZE.y) - cos((row + 1) * PI / SIZE.y)) * TAU / SIZE.x


static func _get_direction(row: int, column: int) -> Vector3:
	var polar := (row + 0.5) * PI / SIZE.y
	var azimuth := (column + 0.5) * TAU / SIZE.x - PI
	return Vector3(sin(polar) * sin(azimuth), cos(polar), -sin(polar) * cos(azimuth))
