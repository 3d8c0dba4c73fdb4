@tool
extends Node
## Plays a capture directory in a loop. It has the same interface as video_footage.gd.

signal finished

const Capture := preload("../in_game/capture.gd")
const Frame := preload("../headset/frame.gd")

var problem := ""

var _capture: Capture
var _time_s := 0.0
var _index := -1


func _init(directory: String) -> void:
	_capture = Capture.new(directory)
	problem = _capture.problem


## Returns the current frame, or null if it was returned before. Then advances by [param delta].
func take_frame(delta: float) -> Frame:
	if not _capture.get_frame_count():
		return null
	# Without the tolerance, rounding would repeat and skip frames at the capture's own rate.
	var time_s := _time_s + 1e-4
	var index := _capture.find_index(time_s)
	_time_s += delta
	if time_s + delta >= _capture.get_duration_s():
		_time_s = 0.0
		finished.emit()
	if index == _index:
		return null
	_index = index
	var frame := _capture.read_frame(index)
	problem = "" if frame else "Cannot read the image %s." % _capture.get_image_path(index)
	return frame
