@tool
extends RefCounted
## Reads the Camera2 characteristics that CameraFeed does not expose on Android.

const Lens := preload("../lens.gd")

## On Horizon OS, SOURCE is 0 for the passthrough cameras and POSITION is 0 for the left one.
const SOURCE := "com.meta.extra_metadata.camera_source"
const POSITION := "com.meta.extra_metadata.position"
const INTRINSICS := "android.lens.intrinsicCalibration"
const TRANSLATION := "android.lens.poseTranslation"
const ROTATION := "android.lens.poseRotation"
const SENSOR := "android.sensor.info.preCorrectionActiveArraySize"
## The left passthrough camera's id, for Horizon OS versions that do not list the vendor keys.
const LEFT_PASSTHROUGH_ID := "50"


## Returns the values of the keys above as arrays of numbers. Empty on other platforms.
static func read_characteristics(camera_id: String) -> Dictionary:
	if not Engine.has_singleton("AndroidRuntime"):
		return {}
	var context: Variant = Engine.get_singleton("AndroidRuntime").getApplicationContext()
	var camera: Variant = context.getSystemService("camera").getCameraCharacteristics(camera_id)
	if not camera:
		return {}
	var characteristics := {}
	var keys: Variant = camera.getKeys().iterator()
	while keys.hasNext():
		var key: Variant = keys.next()
		var key_name: String = key.getName()
		if key_name in [SOURCE, POSITION, INTRINSICS, TRANSLATION, ROTATION, SENSOR]:
			# Godot's Object.get() shadows Java's get(), so that is invoked by reflection.
			var value: Variant = camera.getClass().getMethod("get", [key.getClass()]).invoke(
				camera, [key]
			)
			if value:
				characteristics[key_name] = (
					[value.width(), value.height()]
					if key_name == SENSOR
					else _to_number_array(value)
				)
	return characteristics


## Parses a feed name such as "50 | BACK".
static func get_camera_id(feed: CameraFeed) -> String:
	return feed.get_name().get_slice(" | ", 0)


static func is_left_passthrough(camera_id: String, characteristics: Dictionary) -> bool:
	if SOURCE in characteristics and POSITION in characteristics:
		return characteristics[SOURCE][0] == 0 and characteristics[POSITION][0] == 0
	return camera_id == LEFT_PASSTHROUGH_ID and INTRINSICS in characteristics


## Null when the characteristics lack the intrinsics or the sensor size.
static func create_lens(characteristics: Dictionary) -> Lens:
	if not characteristics.has_all([INTRINSICS, SENSOR]):
		return null
	var lens := Lens.new()
	var calibration: Array = characteristics[INTRINSICS]
	lens.size = Vector2i(characteristics[SENSOR][0], characteristics[SENSOR][1])
	lens.focal_length = Vector2(calibration[0], calibration[1])
	lens.principal_point = Vector2(calibration[2], calibration[3])
	if characteristics.has_all([ROTATION, TRANSLATION]):
		var quaternion: Array = characteristics[ROTATION]
		var translation: Array = characteristics[TRANSLATION]
		# The rotation maps head axes to camera axes with +Y down and +Z forward.
		var head_to_camera := Basis(
			Quaternion(quaternion[0], quaternion[1], quaternion[2], quaternion[3]).normalized()
		)
		var rotation := head_to_camera.inverse() * Basis(Vector3.RIGHT, PI)
		lens.camera_to_head = Transform3D(
			rotation, Vector3(translation[0], translation[1], translation[2])
		)
	return lens


## A value declared as Object comes back as an opaque JavaObject, even an array or a number.
static func _to_number_array(value: Variant) -> Array:
	if not value.getClass().isArray():
		return [value.doubleValue()]
	var arrays: Variant = JavaClassWrapper.wrap("java.lang.reflect.Array")
	return range(arrays.getLength(value)).map(
		func(index: int) -> float: return arrays.getDouble(value, index)
	)
